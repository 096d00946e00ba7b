//! Takes one program through the steps, within a budget, and says what came of them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use zreplay_config::Config;
use zreplay_events::Diagnostic;
use zreplay_runtime::trials::{Case, Trials};
use zreplay_runtime::{Diagnostics, with_deep_stack};

use crate::exploration::{Budget, Exploration, Step};
use crate::faults::Faults;
use crate::summary::Summary;

#[derive(Clone, Debug)]
pub struct Options {
    pub seed: u64,
    pub runs: u64,
    /// The last resort: what it cuts short is not repeatable.
    pub time_limit: Duration,
    pub last_step: Step,
    /// The end of a source file's path, and a line.
    pub target: Option<(PathBuf, u32)>,
    pub paragraph: Option<String>,
    /// Every path, and not only every branch.
    pub paths: bool,
    /// A scenario of one test, whose clauses every case keeps.
    pub pin: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 1,
            runs: 100_000,
            time_limit: Duration::from_secs(60),
            last_step: Step::Solver,
            target: None,
            paragraph: None,
            paths: false,
            pin: None,
        }
    }
}

pub struct Generated {
    /// The scenario file.
    pub text: String,
    pub summary: Summary,
}

pub fn generate(
    config: Config,
    program: &str,
    options: &Options,
) -> Result<Generated, Diagnostics> {
    with_deep_stack(|| {
        let started = Instant::now();
        let (path, test) = base_test(program, options)?;
        let mut exploration = Exploration::new(Trials::new(config, &path, test)?);
        if let Some((file, line)) = &options.target {
            exploration.aim_at(file, *line).map_err(|message| vec![Diagnostic::new(message)])?;
        }
        // The rest of the time is for writing.
        let deadline = started.checked_add(options.time_limit.mul_f32(0.8));
        exploration.budget = Budget { runs: options.runs, deadline };
        explore(&mut exploration, options);
        let summary = Summary::of(&exploration);
        Ok(Generated { text: String::new(), summary })
    })?
}

/// The test that each case adds to.
fn base_test(program: &str, options: &Options) -> Result<(PathBuf, String), Diagnostics> {
    if let Some(path) = &options.pin {
        let text = std::fs::read_to_string(path)
            .map_err(|error| vec![Diagnostic::new(format!("{}: {error}", path.display()))])?;
        return Ok((path.clone(), text));
    }
    let part = options.paragraph.iter().map(|name| format!(" PARAGRAPH {}", name.to_uppercase()));
    let run = format!("RUN {}{}.", program.to_uppercase(), String::from_iter(part));
    Ok(("generate".into(), format!("TEST \"generated\".\n    {run}\n")))
}

fn explore(exploration: &mut Exploration, options: &Options) {
    let empty = Case::default();
    let (run, _) = exploration.offer(&empty, Step::Seeds);
    if options.last_step >= Step::Faults {
        Faults::new(exploration.module()).inject(exploration, &empty, &run, Step::Faults);
    }
}
