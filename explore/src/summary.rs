//! What an exploration has reached, found and left, with no reference to the program's module.

use std::collections::BTreeMap;
use std::path::PathBuf;

use zreplay_events::Location;
use zreplay_runtime::trials::End;

use crate::exploration::{Exploration, Step};
use crate::write::Written;

#[derive(Debug, Default)]
pub struct Summary {
    /// How many were aimed at.
    pub branches: usize,
    /// How many the tests that exist take.
    pub tested: usize,
    pub existing: crate::Existing,
    /// How many of the others each step was the first to take.
    pub reached: BTreeMap<Step, usize>,
    /// How many only the written tests take, with their simpler values.
    pub incidental: usize,
    pub unreached: Vec<Unreached>,
    pub crashes: Vec<Crash>,
    /// Why no case could be judged, if none could.
    pub obstacle: Option<(String, Option<Location>)>,
    /// How many were written, findings apart.
    pub tests: usize,
    /// The tests that did not do what their cases did, each with its first fault.
    pub mended: Vec<String>,
    pub dropped: Vec<String>,
    pub runs: u64,
    pub ran_out_of_time: bool,
    pub lacks_solver: bool,
    /// How many queries were skipped because Z3 died or hung.
    pub solver_failures: u32,
    /// If every path was asked for.
    pub paths: Option<crate::PathSummary>,
}

#[derive(Debug)]
pub struct Unreached {
    pub path: PathBuf,
    pub line: u32,
    pub label: &'static str,
    /// Why no run can take it.
    pub proof: Option<String>,
}

#[derive(Debug)]
pub struct Crash {
    pub path: String,
    pub line: u32,
    pub code: String,
    pub reason: String,
    pub inputs: Vec<String>,
}

impl Summary {
    pub(crate) fn of(exploration: &Exploration, written: &Written) -> Self {
        let module = exploration.module();
        let is_untested =
            exploration.corpus.is_empty() && !exploration.tested.statements.contains(&true);
        let mut summary = Self {
            runs: exploration.runs,
            obstacle: exploration.obstacle.clone().filter(|_| is_untested),
            tests: written.tests,
            mended: written.mended.clone(),
            dropped: written.dropped.clone(),
            ..Self::default()
        };
        for (id, branch) in module.branches.iter().enumerate().filter(|it| exploration.wanted[it.0])
        {
            summary.branches += 1;
            if exploration.tested.branches[id] {
                summary.tested += 1;
                continue;
            } else if written.reached.branches.get(id) == Some(&true) {
                match exploration.branches[id] {
                    Some(first) => {
                        *summary.reached.entry(exploration.corpus[first].step).or_default() += 1
                    }
                    None => summary.incidental += 1,
                }
                continue;
            }
            summary.unreached.push(Unreached {
                path: module.sources[branch.position.source as usize].path.clone(),
                line: branch.position.line,
                label: branch.label,
                proof: exploration.proofs[id].clone(),
            });
        }
        summary.unreached.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        for ((path, line), kept) in &exploration.crashes {
            if let End::Abend { code, reason, .. } = &kept.run.end {
                let inputs = written.crash_inputs[&(path.clone(), *line)].clone();
                let (path, code, reason) = (path.clone(), code.to_string(), reason.clone());
                summary.crashes.push(Crash { path, line: *line, code, reason, inputs });
            }
        }
        summary
    }
}
