//! Job steps and the CALL statement.

use zreplay_calls::program;
use zreplay_recording::TaskKind;

use crate::step::by_position;
use crate::{Script, Step, Value, fullword, group, text};

pub(crate) fn entry(program: &str, steps: impl IntoIterator<Item = Step>) -> Step {
    let nested = steps.into_iter().collect();
    Step { resource: program.to_owned(), nested, ..Step::new(&program::CALL) }
}

pub fn job_step(program: &str, steps: impl IntoIterator<Item = Step>, return_code: i32) -> Script {
    Script::new(TaskKind::Batch, entry(program, steps).output("RETURN-CODE", fullword(return_code)))
}

/// A CALL that returns 0, with its parameters on entry and on exit.
pub fn call<const N: usize>(program: &str, before: [Value; N], after: [Value; N]) -> Step {
    Step { inputs: by_position(before), outputs: by_position(after), ..entry(program, []) }
        .output("RETURN-CODE", fullword(0))
}

impl Script {
    /// The job step's PARM.
    pub fn parm(mut self, parm: &str) -> Self {
        let parm = text(parm, parm.len());
        self.entry = self.entry.input("PARM", group([parm.length(), parm]));
        self
    }
}
