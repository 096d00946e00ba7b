//! Takes one program through the steps, within a budget, and says what came of them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use zreplay_config::Config;
use zreplay_events::Diagnostic;
use zreplay_runtime::trials::{Case, Trials};
use zreplay_runtime::{Diagnostics, with_deep_stack};

use crate::exploration::{Budget, Exploration, Step};
use crate::faults::Faults;
use crate::search::Search;
use crate::seeds;
use crate::summary::Summary;

/// The search gives up after so many runs in a row that add nothing, and more in a larger program.
const PATIENCE: u64 = 1500;
const PATIENCE_A_BRANCH: u64 = 15;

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
    /// The tests that exist are neither run nor counted.
    pub from_nothing: bool,
    /// The files that are about to be written, whose tests do not count as existing.
    pub replaced: Vec<PathBuf>,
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
            from_nothing: false,
            replaced: Vec::new(),
        }
    }
}

pub struct Generated {
    /// The scenario file. Empty if there is no test to write.
    pub text: String,
    pub summary: Summary,
}

pub fn generate(
    config: Config,
    program: &str,
    options: &Options,
) -> Result<Generated, Diagnostics> {
    with_deep_stack(|| {
        let (path, test) = base_test(program, options)?;
        let mut exploration = Exploration::new(Trials::new(config, &path, test)?);
        if let Some((file, line)) = &options.target {
            exploration.aim_at(file, *line).map_err(|message| vec![Diagnostic::new(message)])?;
        }
        let existing = seeds::start_from_tests(&mut exploration, options)?;
        let started = Instant::now();
        // The rest of the time is for writing.
        let deadline = started.checked_add(options.time_limit.mul_f32(0.8));
        exploration.budget = Budget { runs: options.runs, deadline };
        explore(&mut exploration, options);
        let ran_out_of_time = exploration.budget.is_late();
        let written = crate::write::write(&mut exploration, options.paths);
        let summary = Summary { existing, ran_out_of_time, ..Summary::of(&exploration, &written) };
        Ok(Generated { text: written.text, summary })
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
    let mut starts: Vec<_> =
        exploration.corpus.iter().map(|it| (it.case.clone(), it.run.clone())).collect();
    starts.push((Case::default(), exploration.offer(&Case::default(), Step::Seeds).0));
    let mut faults = Faults::new(exploration.module());
    starts.iter().for_each(|(case, run)| faults.inject(exploration, case, run, Step::Faults));
    if options.last_step < Step::Search {
        return;
    }
    let mut search = Search::new(exploration, faults, options.seed);
    let patience = PATIENCE + PATIENCE_A_BRANCH * exploration.branches.len() as u64;
    search.run(exploration, patience);
}
