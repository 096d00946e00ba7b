//! CICS tasks and commands, with the arguments that IBM's recorder keeps for each.

use zreplay_calls::cics;
use zreplay_recording::TaskKind;

use crate::program::entry;
use crate::{Script, Step, Value, text};

fn cics_entry(
    program: &str,
    commarea: Option<Value>,
    steps: impl IntoIterator<Item = Step>,
) -> Step {
    commarea
        .into_iter()
        .fold(entry(program, steps).unanswered(), |step, area| step.input("DFHCOMMAREA", area))
}

pub fn cics_task(
    program: &str,
    commarea: Option<Value>,
    steps: impl IntoIterator<Item = Step>,
) -> Script {
    Script::new(TaskKind::Cics, cics_entry(program, commarea, steps))
}

/// The linked program makes the calls in `steps`, and then returns with its COMMAREA as `after`.
pub fn link(
    program: &str,
    before: Value,
    steps: impl IntoIterator<Item = Step>,
    after: Value,
) -> Step {
    let steps = steps.into_iter().chain([cics_return(Some(after.clone()))]);
    Step {
        nested: vec![cics_entry(program, Some(before.clone()), steps)],
        ..Step::new(&cics::LINK)
    }
    .input("PROGRAM", text(program, 8))
    .with_length("COMMAREA", before)
    .output("LENGTH", after.length())
    .output("COMMAREA", after)
}

/// The target makes the calls in `steps`, its RETURN among them.
pub fn xctl(program: &str, commarea: Value, steps: impl IntoIterator<Item = Step>) -> Step {
    Step {
        nested: vec![cics_entry(program, Some(commarea.clone()), steps)],
        ..Step::new(&cics::XCTL)
    }
    .input("PROGRAM", text(program, 8))
    .with_length("COMMAREA", commarea)
    .unanswered()
}

/// `received` is the final state of the COMMAREA that the program was given.
pub fn cics_return(received: Option<Value>) -> Step {
    received
        .into_iter()
        .fold(Step::new(&cics::RETURN).unanswered(), |step, area| step.input("DFHCOMMAREA", area))
}

pub fn abend(code: &str) -> Step {
    Step::new(&cics::ABEND).input("ABCODE", text(code, 4)).unanswered()
}

pub fn handle_aid(keys: impl IntoIterator<Item = &'static str>) -> Step {
    keys.into_iter().fold(Step::new(&cics::HANDLE_AID), Step::option)
}

pub fn handle_condition(conditions: impl IntoIterator<Item = &'static str>) -> Step {
    conditions.into_iter().fold(Step::new(&cics::HANDLE_CONDITION), Step::option)
}

pub fn receive_map(map: &str, mapset: &str, into: Value) -> Step {
    Step::new(&cics::RECEIVE_MAP)
        .input("MAP", text(map, 7))
        .input("MAPSET", text(mapset, 7))
        .output("INTO", into)
}

pub fn send_map(map: &str, mapset: &str, from: Value) -> Step {
    Step::new(&cics::SEND_MAP)
        .input("MAP", text(map, 7))
        .with_length("FROM", from)
        .input("MAPSET", text(mapset, 7))
}

pub fn send_text(from: Value) -> Step {
    Step::new(&cics::SEND_TEXT).with_length("FROM", from)
}

pub fn write_td(queue: &str, from: Value) -> Step {
    Step::new(&cics::WRITEQ_TD).input("QUEUE", text(queue, 4)).with_length("FROM", from)
}

pub fn read(file: &str, key: Value, into: Value) -> Step {
    Step::new(&cics::READ)
        .input("FILE", text(file, 8))
        .input("LENGTH", into.length())
        .input("RIDFLD", key)
        .output("LENGTH", into.length())
        .output("INTO", into)
}

impl Step {
    /// The command raised this condition.
    pub fn condition(self, name: &str) -> Self {
        Self { response: cics::condition(name).expect("a CICS condition").resp.into(), ..self }
    }

    /// The TRANSID and COMMAREA of a pseudo-conversation's RETURN.
    pub fn next_task(self, transaction: &str, commarea: Value) -> Self {
        self.input("TRANSID", text(transaction, 4)).with_length("COMMAREA", commarea)
    }

    fn with_length(self, name: &'static str, area: Value) -> Self {
        let length = area.length();
        self.input(name, area).input("LENGTH", length)
    }
}
