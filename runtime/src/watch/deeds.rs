//! What a test's native exits did, so that the test can be repeated without calling them again.
//!
//! A pass's journal serves its probe. This one spans the whole test, and has what `TEST_` exits ask for too.

use std::ops::Range;

use compact_str::CompactString;
use zreplay_events::Finding;
use zreplay_loader::{CallPoint, Callback};
use zreplay_machine::Area;

use crate::exits::Action;
use crate::programs::Spot;
use crate::subsystems::Response;

/// A test that does more than this is not repeated.
const MOST_DEEDS: usize = 1 << 20;
const MOST_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub enum Deed {
    /// The range is of [`Deeds::bytes`].
    Write(Area, Range<usize>),
    Respond(Response),
    /// It named a field at a program's entry, which gave that program its storage early.
    Reach,
    Note(Box<Finding>, Option<Spot>),
    /// The note before was about this field, which held these bytes.
    Blame(CompactString, Area, Vec<u8>),
    Stop,
    Play(String, u32),
    Load(String),
    Run,
    Add(Box<(CallPoint, Callback)>),
}

#[derive(Default)]
pub struct Deeds {
    /// Each with the turn in which it was done.
    done: Vec<(u64, Deed)>,
    pub bytes: Vec<u8>,
    /// Counts the times that a native exit has been called.
    pub turn: u64,
    /// How many have been repeated, while that goes on.
    pub(super) repeated: Option<usize>,
}

impl Deeds {
    #[inline]
    pub fn clear(&mut self) {
        self.done.clear();
        self.bytes.clear();
        (self.turn, self.repeated) = (0, None);
    }

    pub fn is_full(&self) -> bool {
        self.done.len() >= MOST_DEEDS || self.bytes.len() >= MOST_BYTES
    }

    #[inline]
    pub fn is_repeating(&self) -> bool {
        self.repeated.is_some()
    }

    #[inline]
    pub fn record(&mut self, turn: u64, deed: Deed) {
        if !self.is_repeating() && !self.is_full() {
            self.done.push((turn, deed));
        }
    }

    #[inline]
    pub fn record_action(&mut self, turn: u64, action: &Action) {
        match action {
            Action::Write(area, bytes) if !self.is_repeating() && !self.is_full() => {
                let start = self.bytes.len();
                self.bytes.extend_from_slice(bytes);
                self.done.push((turn, Deed::Write(*area, start..self.bytes.len())));
            }
            Action::Write(..) => {}
            Action::Respond(response) => self.record(turn, Deed::Respond(response.clone())),
        }
    }

    /// The next of that turn.
    pub fn repeat(&mut self, turn: u64) -> Option<Deed> {
        let next = self.repeated.as_mut()?;
        let (_, deed) = self.done.get(*next).filter(|it| it.0 == turn)?;
        *next += 1;
        Some(deed.clone())
    }
}
