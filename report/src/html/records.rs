//! The page's bulky data, as lines of JSON within a budget.

use indexmap::IndexSet;
use serde::Serialize;

use super::{Kept, LEFT_OUT};

/// Each has a budget of its own, so that early passes leave room for a late failure.
#[derive(Clone, Copy)]
pub enum Share {
    FailureDetails,
    FailureTimelines,
    OtherDetails,
    OtherTimelines,
    Source,
}

/// For each [`Share`], in its order.
const MEGABYTES: [usize; 5] = [16, 16, 4, 8, 32];

pub struct Records {
    lines: IndexSet<String>,
    room: [usize; MEGABYTES.len()],
}

impl Default for Records {
    fn default() -> Self {
        Self { lines: IndexSet::new(), room: MEGABYTES.map(|it| it * 1_000_000) }
    }
}

impl Records {
    /// One that is already there takes no room.
    pub fn keep(&mut self, share: Share, record: &impl Serialize) -> Kept {
        let line = inert_json(record);
        if let Some(place) = self.lines.get_index_of(&line) {
            return Kept::At(place);
        }
        let room = &mut self.room[share as usize];
        let Some(left) = room.checked_sub(line.len()) else { return LEFT_OUT };
        *room = left;
        Kept::At(self.lines.insert_full(line).0)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }
}

/// Only `<` can end a script element or change how it is read. JSON escapes X'00' and line ends.
pub fn inert_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("events are plain data").replace('<', "\\u003c")
}
