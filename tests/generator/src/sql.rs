//! SQL statements, each with its input and its output host variables.

use zreplay_calls::sql::{self, sqlca};
use zreplay_calls::{ArgKey, Command};

use crate::step::by_position;
use crate::{Step, Value, fullword, text};

/// The statements of one cursor, or of one prepared statement, share a section.
pub fn statement(
    command: &'static Command,
    section: u16,
    inputs: impl IntoIterator<Item = Value>,
    outputs: impl IntoIterator<Item = Value>,
) -> Step {
    let (inputs, outputs) = (by_position(inputs), by_position(outputs));
    Step { handle: section, inputs, outputs, ..Step::new(command) }
}

/// The precompiler numbers a program's cursors first, so other statements get a section beyond theirs.
const SINGLETON_SECTION: u16 = 9;

pub fn select(
    inputs: impl IntoIterator<Item = Value>,
    into: impl IntoIterator<Item = Value>,
) -> Step {
    statement(&sql::SELECT, SINGLETON_SECTION, inputs, into)
}

/// Cursors are numbered from 1.
pub fn open(cursor: u16, inputs: impl IntoIterator<Item = Value>) -> Step {
    statement(&sql::OPEN, cursor, inputs, [])
}

pub fn fetch(cursor: u16, into: impl IntoIterator<Item = Value>) -> Step {
    statement(&sql::FETCH, cursor, [], into)
}

pub fn close(cursor: u16) -> Step {
    statement(&sql::CLOSE, cursor, [], [])
}

impl Step {
    /// The recorder keeps the output variables whatever the SQLCODE, so give them as they were before the call.
    pub fn sqlcode(self, sqlcode: i32) -> Self {
        Self { response: sqlcode, ..self }
    }

    /// SQLERRD(3).
    pub fn rows(self, rows: i32) -> Self {
        Self { rows, ..self }
    }

    /// The indicator of the output at that position, from 1.
    pub fn indicator(mut self, position: u16, indicator: Value) -> Self {
        self.outputs.push((ArgKey::Indicator(position), indicator));
        self
    }
}

pub(crate) fn communication_area(step: &Step) -> Vec<u8> {
    let (mut area, sqlcode) = (vec![0; sqlca::LEN], step.response);
    for (range, value) in [
        (sqlca::SQLCAID, text("SQLCA", 8)),
        (sqlca::SQLCABC, fullword(sqlca::LEN as i32)),
        (sqlca::SQLCODE, fullword(sqlcode)),
        (sqlca::SQLERRMC, text("", 70)),
        (sqlca::SQLERRP, text("DSN", 8)),
        (sqlca::ROWS, fullword(step.rows)),
        (sqlca::SQLWARN, text("", 11)),
        (sqlca::SQLSTATE, text(sql::sqlstate(sqlcode).expect("a usual SQLCODE"), 5)),
    ] {
        area[range].copy_from_slice(&value.bytes);
    }
    area
}
