//! The observed mode: the machine runs one instruction at a time, and tells an [`Observer`] of each, and of each write.
//!
//! An observer changes nothing, so a run is the same with one and without, but for its speed and its fuel.

use std::cell::RefCell;
use std::rc::Rc;

use zreplay_ir::{Op, Passing};

use super::{Machine, Stop, View};
use crate::fault::Outcome;
use crate::memory::Area;

pub trait Observer {
    /// The top frame is about to run [`View::instruction`]. If that abends, it writes nothing.
    fn before(&mut self, _view: View<'_>) {}

    /// Storage already holds the new bytes.
    fn wrote(&mut self, _view: View<'_>, _write: Write<'_>) {}

    /// The top frame is new, and has its parameters.
    fn entered(&mut self, _view: View<'_>) {}

    /// The top frame is about to be popped.
    fn leaving(&mut self, _view: View<'_>) {}

    /// The address space is fresh.
    fn reset(&mut self) {}
}

#[derive(Clone, Copy, Debug)]
pub struct Write<'a> {
    pub area: Area,
    /// What the area held. Empty for [`Writer::Fresh`] and [`Writer::Argument`].
    pub before: &'a [u8],
    pub by: Writer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// The one that the observer was last told of.
    Instruction,
    /// That instruction is a call, and this is its copy of the argument at this index.
    Argument(usize),
    /// The owner has set every byte, through [`Machine::overwrite`].
    Owner,
    /// The owner had the area from [`Machine::bytes_mut`], so a byte that is as it was may not have been set.
    Borrower,
    /// The owner has copied the bytes from this address.
    Copy(u32),
    /// It has been allocated, or given its VALUEs.
    Fresh,
}

pub(super) struct Observation {
    /// Shared, so that the owner can read what it has gathered.
    observer: Rc<RefCell<dyn Observer>>,
    /// Writes that the observer has yet to be told of, and what their areas held, one after the other.
    pending: Vec<(Area, Writer)>,
    before: Vec<u8>,
}

impl Observation {
    /// The area is about to be written.
    pub fn expect(&mut self, memory: &[u8], area: Area, by: Writer) {
        self.pending.push((area, by));
        self.before.extend_from_slice(&memory[area.range()]);
    }

    pub fn fresh(&mut self, area: Area) {
        self.pending.push((area, Writer::Fresh));
    }
}

impl Machine {
    /// Installs or removes the observer, while no program is entered. It stays through [`Self::reset`].
    /// While there is one, each instruction burns fuel.
    pub fn observe(&mut self, observer: Option<Rc<RefCell<dyn Observer>>>) {
        assert!(self.frames.is_empty(), "a frame is observed from its start or not at all");
        self.observation = observer.map(|observer| {
            Box::new(Observation { observer, pending: Vec::new(), before: Vec::new() })
        });
    }

    pub fn view(&self) -> View<'_> {
        View(self)
    }

    /// Tells the observer of the owner's last write. Otherwise it hears of that when the machine is next changed.
    #[inline]
    pub fn settle(&mut self) {
        if self.observation.is_some() {
            self.tell_pending();
        }
    }

    #[cold]
    fn tell_pending(&mut self) {
        let Some(mut observation) = self.observation.take() else { return };
        let mut rest = &observation.before[..];
        for (area, by) in observation.pending.drain(..) {
            let before;
            let has_past = !matches!(by, Writer::Fresh | Writer::Argument(_));
            (before, rest) = rest.split_at(if has_past { area.len as usize } else { 0 });
            observation.observer.borrow_mut().wrote(View(self), Write { area, before, by });
        }
        observation.before.clear();
        self.observation = Some(observation);
    }

    #[inline]
    pub(super) fn tell(&mut self, tell: impl FnOnce(&mut dyn Observer, View<'_>)) {
        self.settle();
        if let Some(observation) = &self.observation {
            tell(&mut *observation.observer.borrow_mut(), View(self));
        }
    }

    #[inline]
    pub(super) fn tell_fresh(&mut self, area: Area) {
        self.tell(|it, view| it.wrote(view, Write { area, before: &[], by: Writer::Fresh }));
    }

    #[cold]
    pub(super) fn expect_owners_write(&mut self, area: Area, by: Writer) {
        self.tell_pending();
        if self.is_writable(area)
            && let Some(observation) = &mut self.observation
        {
            observation.expect(&self.memory.bytes, area, by);
        }
    }

    #[cold]
    pub(super) fn run_observed(&mut self) -> Outcome<Stop> {
        self.tell_pending();
        loop {
            let frame = self.frames.last_mut().expect("a program has been entered");
            frame.at = frame.next;
            let Some(left) = self.fuel.checked_sub(1) else { return Ok(Stop::OutOfFuel) };
            self.fuel = left;
            self.tell(|observer, view| observer.before(view));
            let stop = self.run::<true>();
            self.tell_pending();
            if let Some(stop) = stop? {
                return Ok(stop);
            }
        }
    }

    /// The top frame has just stopped at a call.
    #[cold]
    pub(super) fn tell_arguments(&mut self) {
        self.tell(|observer, view| {
            let Some(module) = view.module() else { return };
            let Op::Call(site) = module.code[view.instruction()].op else { return };
            let arguments = module.sites[site.index()].arguments.iter().zip(view.0.arguments());
            for (index, (argument, &area)) in arguments.enumerate() {
                if let Passing::Content { .. } | Passing::Base(_) = argument.passing {
                    observer.wrote(view, Write { area, before: &[], by: Writer::Argument(index) });
                }
            }
        });
    }
}
