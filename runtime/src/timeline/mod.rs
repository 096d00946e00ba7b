//! Fills a result's timeline, when that is asked for.
//!
//! `listen` hears calls and changes, and copies their bytes. `capture` holds a bounded number of those steps. When the
//! test has ended, and only if its timeline is to be kept, `steps` chooses among them and `fields` decodes them.

mod capture;
mod fields;
mod listen;
mod steps;

use zreplay_calls::Command;
use zreplay_config::Config;
use zreplay_data::CodePage;
use zreplay_events::timeline::{Screen, Timeline};
use zreplay_events::{TestResult, Verdict};

pub use capture::{Author, Capture, Store};
pub use steps::Decoder;

/// A command for the terminal, which has succeeded.
pub struct TerminalCommand<'a> {
    pub command: &'static Command,
    pub resource: &'a str,
    pub codepage: CodePage,
    pub options: &'a [&'static str],
    /// The bytes of an option. Those of INTO are what came back.
    pub argument: &'a dyn Fn(&'static str) -> Option<&'a [u8]>,
}

/// One terminal's screen.
pub trait Screens {
    /// The next test starts.
    fn reset(&mut self);
    /// What it shows after the command, if that draws anything, or why it cannot be drawn.
    fn after(&mut self, command: &TerminalCommand<'_>) -> Result<Option<Screen>, String>;
}

pub type OpenScreens = fn(&Config) -> Box<dyn Screens>;

/// In steps, fields and spans: for tests that did not pass, and for those that did.
const BUDGETS: [usize; 2] = [400_000, 100_000];

/// Timelines are kept in plan order until their kind has spent its budget.
///
/// The run decides. A worker sees some of the same tests in the same order, so its own budget never runs out
/// before the run's, and only saves it from decoding what would be dropped.
#[derive(Default)]
pub struct Budget([usize; 2]);

impl Budget {
    fn has_room_for(&self, result: &TestResult) -> bool {
        self.0[purse(result)] < BUDGETS[purse(result)]
    }

    /// Pays for the result's timeline, or drops it.
    pub fn charge(&mut self, result: &mut TestResult) {
        let Some(timeline) = &result.timeline else { return };
        if self.has_room_for(result) {
            self.0[purse(result)] += weight(timeline);
        } else {
            (result.timeline, result.is_timeline_left_out) = (None, true);
        }
    }
}

fn purse(result: &TestResult) -> usize {
    usize::from(result.verdict == Verdict::Passed)
}

fn weight(timeline: &Timeline) -> usize {
    let weights = timeline.steps.iter().map(|step| {
        let fields: usize = step.arguments.iter().map(|it| it.fields.len()).sum();
        1 + fields + step.screen.as_ref().map_or(0, |screen| screen.spans.len())
    });
    weights.sum()
}
