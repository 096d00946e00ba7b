//! IMS transactions and DL/I calls.

use zreplay_calls::Command;
use zreplay_recording::TaskKind;

use crate::program::entry;
use crate::{Script, Step, fullword, group, nulls, text};

pub fn ims_transaction(program: &str, steps: impl IntoIterator<Item = Step>) -> Script {
    Script::new(TaskKind::Ims, entry(program, steps).output("RETURN-CODE", fullword(0)))
}

/// A call on the I/O PCB, which is the first.
pub fn message_call(command: &'static Command, status: &str) -> Step {
    on_pcb(command, 1).output("PCB", group([text("T001", 8), nulls(2), text(status, 2)]))
}

/// A call on a database PCB, which it leaves at the root `segment`.
pub fn database_call(command: &'static Command, pcb: u16, segment: &str, status: &str) -> Step {
    let head = [text("DATABASE", 8), text("01", 2), text(status, 2), text("A", 4), nulls(4)];
    on_pcb(command, pcb).output("PCB", group([group(head), text(segment, 8), nulls(8)]))
}

/// A call on the PCB of that number, which is yet to be given as an output.
pub fn on_pcb(command: &'static Command, pcb: u16) -> Step {
    Step { handle: pcb, ..Step::new(command) }.input("FUNCTION", text(command.code, 4))
}
