//! Keeps the counters of each counting executable that a machine has loaded. They outlast [`Machine::reset`].

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use zreplay_ir::Op;

use super::{Machine, Stop};
use crate::counts::{Counter, Counts, is_backward};
use crate::executable::Executable;
use crate::fault::Outcome;
use crate::general::{Effect, Reader};

#[derive(Default)]
pub(super) struct Tallies {
    pub counters: Vec<u64>,
    modules: Vec<Tally>,
    by_address: BTreeMap<usize, usize>,
}

struct Tally {
    executable: Arc<Executable>,
    counters: Range<usize>,
    /// Since its counts were last taken.
    has_run: bool,
}

/// An executable's part of the tallies. It has no counters unless it counts.
#[derive(Clone, Default)]
pub(super) struct Share {
    module: usize,
    pub counters: Range<usize>,
}

impl Tallies {
    #[inline]
    pub fn are_kept(&self) -> bool {
        !self.modules.is_empty()
    }

    pub fn share(&mut self, executable: &Arc<Executable>) -> Share {
        let Some(counting) = &executable.counting else { return Share::default() };
        let module = *self.by_address.entry(Arc::as_ptr(executable).addr()).or_insert_with(|| {
            let counters = self.counters.len()..self.counters.len() + counting.len();
            self.counters.resize(counters.end, 0);
            let executable = Arc::clone(executable);
            self.modules.push(Tally { executable, counters, has_run: false });
            self.modules.len() - 1
        });
        Share { module, counters: self.modules[module].counters.clone() }
    }
}

#[inline(always)]
fn add(counters: &mut [u64], counter: u32, amount: i64) {
    let counter = &mut counters[counter as usize];
    *counter = counter.wrapping_add_signed(amount);
}

/// Does for an instruction that the general path has run what the bytecode's counting ops would have done.
#[inline(never)]
pub(super) fn count_general(
    executable: &Executable,
    counters: &mut [u64],
    at: u32,
    effect: &Effect,
    reader: &Reader,
) {
    let module = executable.module();
    match (&module.code[at as usize].op, effect) {
        (&Op::Branch { to, .. }, _) => {
            match (is_backward(module, at, to), matches!(effect, Effect::Jump(_))) {
                (true, true) => {
                    add(counters, Counter::Decided.of(at), 1);
                    add(counters, Counter::Arrived.of(module.labels[to.index()]), 1);
                }
                (false, false) => add(counters, Counter::Decided.of(at), 1),
                _ => {}
            }
        }
        (Op::Switch { selector, .. }, Effect::Jump(to)) => {
            add(counters, Counter::Left.of(at), 1);
            add(counters, Counter::Arrived.of(module.labels[to.index()]), 1);
            if let (Ok(number), Some(counting)) = (reader.small(selector), &executable.counting)
                && let Some(counter) = counting.selection(at, number as u32 - 1)
            {
                counters[counter] += 1;
            }
        }
        _ => {}
    }
}

impl Machine {
    /// Gives the counts of each [counting](Executable::counting) executable that has run since the last time, and
    /// clears them. Takes one pass over the code of those, and allocates nothing once `counts` has grown.
    pub fn take_counts(
        &mut self,
        counts: &mut Counts,
        mut take: impl FnMut(&Arc<Executable>, &Counts),
    ) {
        for Tally { executable, counters, has_run } in &mut self.tallies.modules {
            if let Some(counting) = executable.counting.as_ref().filter(|_| std::mem::take(has_run))
            {
                let counters = &mut self.tallies.counters[counters.clone()];
                counting.take(executable.module(), counters, counts);
                take(executable, counts);
            }
        }
    }

    /// The top frame is about to go on.
    pub(super) fn count_start(&mut self) {
        let Some(frame) = self.frames.last() else { return };
        let share = &self.instances[frame.instance.0 as usize].share;
        if !share.counters.is_empty() {
            self.tallies.modules[share.module].has_run = true;
            let counters = &mut self.tallies.counters[share.counters.start..];
            add(counters, Counter::Arrived.of(frame.next), 1);
        }
    }

    pub(super) fn count_stop(&mut self, stop: &Outcome<Stop>) {
        let Some(frame) = self.frames.last() else { return };
        let share = &self.instances[frame.instance.0 as usize].share;
        if !share.counters.is_empty() {
            let counters = &mut self.tallies.counters[share.counters.start..];
            match stop {
                // Control has come to an instruction that has not run, and may never.
                Ok(Stop::OutOfFuel) => add(counters, Counter::Arrived.of(frame.next), -1),
                _ => add(counters, Counter::Left.of(frame.at), 1),
            }
        }
    }
}
