//! Gives a test with a REGION clause a region of its own, which lasts through its screens.

use zreplay_calls::{Subsystem, cics};
use zreplay_config::Config;
use zreplay_scenario::Seed;

use super::{Current, Ending as Ended};
use crate::engine::Engine;
use crate::responder::{Answer, Ending, Request, Responder};

/// Gives the responder for each task in one region.
pub type Tasks = Box<dyn Fn() -> Result<Box<dyn Responder>, String>>;

/// Makes a region that shares nothing with any other.
pub type OpenRegion = fn(&Config, &[Seed]) -> Result<Tasks, String>;

/// The console, the clock, the work areas and missing programs stay as they are in any other test.
struct DataOnly(Box<dyn Responder>);

impl Responder for DataOnly {
    fn attend(&mut self) -> Result<std::time::Duration, String> {
        self.0.attend()
    }

    fn answer(&mut self, request: &mut Request<'_>) -> Result<Answer, String> {
        if matches!(request.command().subsystem, Subsystem::System | Subsystem::Program)
            || *request.command() == cics::ADDRESS
        {
            return Ok(Answer::Declined);
        }
        self.0.answer(request)
    }

    fn end(&mut self, ending: Ending) -> Result<(), String> {
        self.0.end(ending)
    }
}

impl Engine {
    pub(super) fn join_region(&mut self, current: &Current) -> Result<(), String> {
        let Some(seeds) = &current.step.region else { return Ok(()) };
        let tasks = match &mut self.scenarios.region {
            Some(tasks) => tasks,
            none => {
                let open = self.scenarios.open_region.ok_or("this command has no region")?;
                none.insert(open(&self.project.config, seeds)?)
            }
        };
        self.responder = Some(Box::new(DataOnly(tasks()?)));
        Ok(())
    }

    /// Commits or rolls back, as the task's end does.
    pub(super) fn leave_region(&mut self) -> Result<(), String> {
        let ending = match self.pass.scenario.ending {
            Ended::Normal => Ending::Returned,
            Ended::Abend { .. } => Ending::Abended,
            Ended::Halted => Ending::Halted,
        };
        self.responder.take().map_or(Ok(()), |mut responder| responder.end(ending))
    }
}
