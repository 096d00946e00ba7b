//! Exits written in COBOL. They run on the program's own machine, and work on its storage directly.
//!
//! All their state is in the pass, so a probe runs them again where it would repeat a native exit's actions.
//! `parameters` builds IBM's parameter lists, `run` executes an exit, `services` answers its calls of the runner,
//! and `test_entry` lets a test call the program under test.

mod parameters;
mod run;
mod services;
mod test_entry;

use rustc_hash::FxHashMap;
use zreplay_loader::{ExitPoint, Side};
use zreplay_machine::{Area, Instance};

use self::run::Running;
use super::buffer::Buffer;
use super::host::{ExitHost, Moment};
use crate::call::Call;
use crate::engine::Engine;
use crate::pass::{Flow, Pass, part};
use crate::programs::{Target, Unit};
use crate::subsystems::{self, SavedOutputs};

pub use test_entry::TestEntry;

const NAME_LEN: usize = 80;
/// As in BZUITERC.
const INFO_LEN: usize = 260;
const ITER: std::ops::Range<usize> = 0..4;

/// What the COBOL exits of one pass share.
#[derive(Default)]
pub struct State {
    /// They belong to the outermost run unit, so a LINK does not give exits fresh storage.
    instances: Vec<(&'static Unit, Instance)>,
    test_name: Area,
    info: Area,
    /// By exit.
    occurrences: FxHashMap<usize, u32>,
    /// The recorded entry that the test has yet to call.
    pending: Option<Call>,
    /// The addresses that a test entry was given for PCBs.
    pcbs: Vec<u32>,
}

impl Pass {
    fn zeroed(&mut self, len: usize) -> Flow<Area> {
        let area = self.allocate(len)?;
        self.bytes_mut(area).fill(0);
        Ok(area)
    }
}

impl Engine {
    /// Runs a pass's body between the life-cycle entries of the COBOL modules that apply.
    pub fn with_cobol_exits(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let units = self.chain.cobol_units();
        if units.is_empty() {
            return body(self);
        }
        for unit in units {
            let instance = self.pass.machine.instance(&unit.executable);
            let instance = instance.ok_or_else(|| self.pass.out_of_storage())?;
            self.pass.cobol.instances.push((unit, instance));
        }
        let (name, info) = (self.pass.allocate(NAME_LEN)?, self.pass.zeroed(INFO_LEN)?);
        let id = self.pass.zeroed(NAME_LEN)?;
        let text = self.test_entry.map_or(&*self.ledger.result.name, |entry| entry.name());
        let known = |c: char| if c.is_ascii() { c } else { '?' };
        self.pass.put_text(name, &text.chars().map(known).collect::<String>());
        (self.pass.cobol.test_name, self.pass.cobol.info) = (name, info);

        let outcome = (self.life_cycle(&ExitPoint::TestInit).into_iter())
            .try_for_each(|init| {
                self.run_exit(&mut Running::new(init), &[name, id, info]).map(drop)
            })
            .and_then(|()| body(self));
        for term in self.life_cycle(&ExitPoint::TestTerm) {
            // What went wrong in it has been noted.
            let _ = self.run_exit(&mut Running::new(term), &[name, info]);
        }
        outcome
    }

    /// An entry that the configuration names takes the place of its module's own.
    fn life_cycle(&self, point: &ExitPoint) -> Vec<Target> {
        let named = self.test_entry.and_then(|test| test.life_cycle(point));
        let listed = self.life_cycle_exits(point).into_iter();
        let is_replaced =
            |it: &Target| named.is_some_and(|named| std::ptr::eq(named.unit, it.unit));
        let listed = listed.filter_map(|exit| self.chain.cobol_target(exit));
        listed.filter(|it| !is_replaced(it)).chain(named).collect()
    }

    pub(super) fn call_cobol_exit(
        &mut self,
        (exit, target): (usize, Target),
        call: &mut Call,
        side: Side,
        unanswered: Option<&SavedOutputs>,
    ) -> Flow {
        let is_open = side == Side::After && !call.answered && !call.answered_by_exit;
        if is_open {
            // So that a response which the exit stores shows as a change, whatever the call before left.
            subsystems::succeed(call, &mut self.pass)?;
        }
        let count = self.pass.cobol.occurrences.entry(exit).or_default();
        *count += 1;
        let count = *count;
        self.pass.put_integer(part(self.pass.cobol.info, ITER), count.into());

        let list = self.pass.parameter_list(call, side)?;
        let reachable = self.pass.reachable(call);
        let before: Vec<_> = reachable.iter().map(|it| self.pass.bytes(it.area).to_vec()).collect();
        let mut running = Running::new(target).at(call);
        let code = self.run_exit(&mut running, &list.areas);
        let changes = self.pass.take_back_changes(reachable, &before);
        let response = list.release(&mut self.pass);
        let code = code?;

        let is_specific = matches!(&self.project.exits.exits[exit].point, ExitPoint::Call(point) if point.names_function());
        if side == Side::After && is_specific && code == 0 {
            call.answered_by_exit |= is_open && self.pass.playback.is_none();
            // A test case's stub stands by a played program's results, whatever it was given.
            self.pass.journal.answers += u64::from(self.test_entry.is_some());
        }
        let mut host = ExitHost::new(self, exit, Moment::Call { call, side, unanswered });
        host.repeat_for_cobol(changes, response.as_deref());
        host.finish()
    }
}

/// Part of a buffer, and what an exit has left in it.
pub(super) struct Change {
    pub buffer: Buffer,
    pub area: Area,
    pub bytes: Vec<u8>,
}

impl Pass {
    /// Undoes what an exit stored, so that it can be stored again as a native exit would, as a what-if.
    fn take_back_changes(&mut self, buffers: Vec<Buffer>, before: &[Vec<u8>]) -> Vec<Change> {
        let mut changes = Vec::new();
        for (buffer, before) in buffers.iter().cloned().zip(before) {
            let now = self.bytes(buffer.area);
            let mut differing = (0..before.len()).filter(|&at| now[at] != before[at]);
            let Some(first) = (now != before).then(|| differing.next()).flatten() else { continue };
            let range = first..differing.next_back().unwrap_or(first) + 1;
            changes.push(Change {
                area: part(buffer.area, range.clone()),
                bytes: now[range].to_vec(),
                buffer,
            });
        }
        if !changes.is_empty() {
            for (buffer, before) in buffers.iter().zip(before) {
                self.overlook(buffer.area);
                self.put(buffer.area, before);
            }
            self.overlook(Area::default());
        }
        changes
    }
}
