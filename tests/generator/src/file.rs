//! COBOL's file statements.

use zreplay_calls::Command;

use crate::{Step, Value, fullword, text};

/// A statement on the file with that DD name, which leaves that status.
pub fn file(command: &'static Command, dd: &str, status: &str) -> Step {
    Step { resource: dd.to_owned(), ..Step::new(command) }.output("STATUS", text(status, 2))
}

impl Step {
    pub fn reads(self, record: Value) -> Self {
        self.output("LENGTH", fullword(record.bytes.len() as i32)).output("RECORD", record)
    }

    pub fn writes(self, record: Value) -> Self {
        self.input("LENGTH", fullword(record.bytes.len() as i32)).input("RECORD", record)
    }
}
