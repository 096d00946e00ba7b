//! What can be said afterwards of how a run went, at no cost while it goes well.

use std::sync::Arc;

use zreplay_ir::{Op, StatementId};

use super::Machine;
use crate::executable::Executable;
use crate::general::Beyond;

/// The most strays that are kept until they are taken.
const MOST_STRAYS: usize = 100;

/// A subscript or reference modification beyond its item, in a module that watches ranges.
pub struct Stray {
    pub executable: Arc<Executable>,
    pub statement: StatementId,
    pub reason: String,
}

/// A PERFORM that has not come back.
pub struct Waiting {
    pub instruction: usize,
    /// Control is no longer in its range.
    pub is_left: bool,
}

/// Keeps the first of each statement.
#[cold]
pub(super) fn add_stray(
    strays: &mut Vec<Stray>,
    executable: &Arc<Executable>,
    at: u32,
    beyond: Beyond,
) {
    let statement = executable.module().code[at as usize].statement;
    let is_it = |it: &Stray| it.statement == statement && Arc::ptr_eq(&it.executable, executable);
    if strays.len() < MOST_STRAYS && !strays.iter().any(is_it) {
        let reason = beyond.describe(executable.module());
        strays.push(Stray { executable: Arc::clone(executable), statement, reason });
    }
}

impl Machine {
    #[inline]
    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// In the order in which they happened. They outlast [`Self::reset`].
    pub fn take_strays(&mut self) -> Vec<Stray> {
        std::mem::take(&mut self.strays)
    }

    /// The top frame's, innermost first. There is no stack of them, so they are ordered by which lies in which's range.
    pub fn performs(&self) -> Vec<Waiting> {
        let Some(frame) = self.frames.last() else { return Vec::new() };
        let executable = &self.loaded(frame.instance).executable;
        let (module, code) = (executable.module(), executable.code(frame.mode));
        let range = |perform: usize| match module.code[perform].op {
            Op::Perform { first, last } => {
                module.code_of(first, last).map_or(0..0, |it| it.start..it.end + 1)
            }
            _ => 0..0,
        };
        let waiting = code.waiting_performs(&self.return_points[frame.return_points..]);
        let mut waiting: Vec<_> = waiting.into_iter().map(|it| (it, range(it))).collect();
        let (mut ordered, mut at) = (Vec::new(), frame.at as usize);
        loop {
            let has_inner = |own: usize, range: &std::ops::Range<usize>| {
                waiting.iter().any(|it| it.0 != own && range.contains(&it.0))
            };
            let innermost = (0..waiting.len()).min_by_key(|&index| {
                let (own, range) = &waiting[index];
                (!range.contains(&at), has_inner(*own, range), range.len())
            });
            let Some((instruction, range)) = innermost.map(|it| waiting.remove(it)) else {
                return ordered;
            };
            ordered
                .push(Waiting { instruction, is_left: !range.is_empty() && !range.contains(&at) });
            at = instruction;
        }
    }
}
