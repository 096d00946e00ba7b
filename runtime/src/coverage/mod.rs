//! Gathers what the tests reached.
//!
//! A worker's machine counts, and the worker sends those counts on ahead of the results that they belong to. The run's
//! own process compiles every program once more, so that it knows the lines of those that no test reaches.

mod collector;
mod outline;

use serde::{Deserialize, Serialize};
use zreplay_machine::Counts;

pub(crate) use collector::Collector;

use crate::engine::Engine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoverageDetail {
    Counts,
    /// Also each file's text, and the tests that reach each line.
    SourceAndTests,
}

/// The counts of one compiled file that are not 0, each after its id.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reach {
    /// Its place among the configuration's programs.
    pub file: usize,
    pub statements: Vec<(u32, u64)>,
    branches: Vec<(u32, u64)>,
    paragraphs: Vec<(u32, u64)>,
}

impl Engine {
    /// For a worker's own engine, before it compiles anything.
    pub(crate) fn counting_if_asked(mut self) -> Self {
        if self.options.coverage.is_some() {
            self.programs.start_counting();
        }
        self
    }

    /// What has run since the last time. A probe has a machine of its own, which is never asked.
    pub(crate) fn take_reaches(&mut self) -> Vec<Reach> {
        let sparse =
            |counts: &[u64]| (0..).zip(counts.iter().copied()).filter(|it| it.1 > 0).collect();
        let mut reaches = Vec::new();
        self.pass.machine.take_counts(&mut Counts::default(), |executable, counts| {
            reaches.extend(self.programs.counted_file(executable).map(|file| Reach {
                file,
                statements: sparse(&counts.statements),
                branches: sparse(&counts.branches),
                paragraphs: sparse(&counts.paragraphs),
            }));
        });
        reaches
    }
}
