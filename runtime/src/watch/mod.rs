//! Answers "who set this?" and "where did the work go?", by running the machine observed.
//!
//! A pass has a [`Watcher`] only if an option needs one, or while a failed test is repeated. A probe never has.

mod deeds;
mod fields;
mod profile;
mod ranges;
mod rerun;
mod stack;
mod watcher;
mod writers;

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use zreplay_events::{LastWrite, Profile};
use zreplay_machine::Area;

pub use deeds::{Deed, Deeds};
pub use fields::check_traced_fields;
pub use rerun::{Explained, Reruns};
pub use stack::Stack;
pub use watcher::Watcher;
pub use writers::{Cause, Writers};

use crate::engine::Engine;
use crate::pass::Pass;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WatchOptions {
    /// Every statement goes into the trace.
    pub statements: bool,
    /// Every change to these does.
    pub fields: Vec<String>,
    pub profile: bool,
}

impl WatchOptions {
    pub fn traces(&self) -> bool {
        self.statements || !self.fields.is_empty()
    }
}

pub type Shared = Rc<RefCell<Watcher>>;

impl Engine {
    /// Installs the watcher that the options ask for, if any.
    pub fn begin_watching(&mut self) {
        let options = &self.options.watch;
        if options.traces() || options.profile {
            self.pass.set_watcher(Watcher::new(options));
            self.refuel();
        }
    }

    /// Moves the watcher's lines to the trace, so that they come before whatever is added next.
    #[inline]
    pub fn take_watched_lines(&mut self) {
        if let Some((lines, left_out)) = self.pass.watched(Watcher::take_lines) {
            lines.into_iter().for_each(|line| self.ledger.trace(line.depth.into(), || line.text));
            self.ledger.trace_left_out += left_out;
        }
    }

    /// A test, or a live run, is over.
    #[inline]
    pub fn end_watching(&mut self) -> Option<Profile> {
        self.pass.watched(Watcher::finish).flatten()
    }
}

impl Pass {
    fn set_watcher(&mut self, watcher: Watcher) {
        let watcher = Rc::new(RefCell::new(watcher));
        self.machine.observe(Some(watcher.clone()));
        self.watcher = Some(watcher);
    }

    /// Does something with the watcher, once it has heard of every write so far.
    #[inline]
    pub fn watched<T>(&mut self, action: impl FnOnce(&mut Watcher) -> T) -> Option<T> {
        let watcher = self.watcher.as_ref()?;
        self.machine.settle();
        Some(action(&mut watcher.borrow_mut()))
    }

    /// The runtime's writes are put down to `cause` until [`Self::end_blame`] is given what this gives.
    #[inline]
    pub fn blame(&mut self, cause: impl FnOnce() -> Cause) -> Option<Cause> {
        self.watched(|it| std::mem::replace(&mut it.cause, cause()))
    }

    #[inline]
    pub fn end_blame(&mut self, outer: Option<Cause>) {
        if let Some(outer) = outer {
            self.blame(|| outer);
        }
    }

    /// The runtime's writes in this area only take back or repeat a statement's, which stays their writer.
    #[inline]
    pub fn overlook(&mut self, area: Area) {
        self.watched(|it| it.overlooked = area);
    }

    /// Who wrote each byte of an area, if a failed test is being repeated.
    #[inline]
    pub fn writers(&mut self, area: Area) -> Option<Writers> {
        self.watched(|it| it.writers.as_ref().map(|all| all.within(area))).flatten()
    }

    pub fn last_write(&mut self, field: &str, area: Area) -> Option<LastWrite> {
        self.writers(area)?.last_write(field, area)
    }
}
