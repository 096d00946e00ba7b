//! Totals over a run's events, and the exit status that follows from them.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Event, TestResult, Verdict};

#[derive(Debug, Default)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub diverged: usize,
    pub errors: usize,
    pub skipped: usize,
    /// Errors that belong to no one test.
    pub run_errors: usize,
    /// Failures that belong to no one test, such as too little coverage.
    pub run_failures: usize,
    pub with_effects: usize,
    pub with_accepted_gaps: usize,
    pub with_accepted_changes: usize,
    pub calls: u64,
    pub assertions: u64,
    pub executed: BTreeSet<String>,
    pub played: BTreeSet<String>,
    pub not_compared: BTreeSet<String>,
    /// By file and line: the first warning's headline, and how many tests had one there.
    pub warnings: BTreeMap<(String, u32), (String, usize)>,
}

impl Summary {
    /// The exit status of a run that could not start.
    pub const COULD_NOT_START: u8 = 16;

    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Test(test) => self.add_test(test),
            Event::RunError { finding, .. } => {
                *match finding.kind.verdict() {
                    Verdict::Error => &mut self.run_errors,
                    _ => &mut self.run_failures,
                } += 1;
            }
            Event::Started { .. }
            | Event::Part(_)
            | Event::Coverage(_)
            | Event::Profile(_)
            | Event::Finished { .. } => {}
        }
    }

    fn add_test(&mut self, test: &TestResult) {
        *match test.verdict {
            Verdict::Passed => &mut self.passed,
            Verdict::Failed => &mut self.failed,
            Verdict::Diverged => &mut self.diverged,
            Verdict::Error => &mut self.errors,
            Verdict::Skipped => &mut self.skipped,
        } += 1;
        self.with_effects += usize::from(test.had_effects);
        self.with_accepted_gaps += usize::from(test.gaps.iter().any(|gap| gap.accepted));
        self.with_accepted_changes += usize::from(test.has_accepted_changes);
        for warning in &test.warnings {
            let place = warning.location.as_ref().map(|it| (it.path.clone(), it.line));
            let known = self.warnings.entry(place.unwrap_or_default());
            known.or_insert_with(|| (warning.headline.clone(), 0)).1 += 1;
        }
        self.calls += test.calls;
        self.assertions += test.assertions;
        for (known, names) in [
            (&mut self.executed, &test.executed),
            (&mut self.played, &test.played),
            (&mut self.not_compared, &test.not_compared),
        ] {
            for name in names {
                if !known.contains(name) {
                    known.insert(name.clone());
                }
            }
        }
    }

    pub fn tests(&self) -> usize {
        self.passed + self.failed + self.diverged + self.errors + self.skipped
    }

    /// The worst verdict decides.
    pub fn exit_status(&self) -> u8 {
        if self.errors + self.run_errors > 0 {
            8
        } else if self.failed + self.diverged + self.run_failures > 0 {
            4
        } else {
            0
        }
    }
}
