//! What a run tells its reports.
//!
//! Everything here is already decoded to text, so a report needs no program, recording or machine.
#![forbid(unsafe_code)]

mod comparison;
mod coverage;
mod diagnostic;
mod profile;
mod result;
mod summary;
pub mod timeline;

use std::time::Duration;

pub use comparison::Comparison;
pub use coverage::{
    BranchCoverage, Coverage, FileCoverage, LineCoverage, ParagraphCoverage, ProgramCoverage,
    Reached,
};
pub use diagnostic::Diagnostic;
pub use profile::{Profile, ProgramProfile, Work};
pub use result::{
    FieldDifference, Finding, FindingKind, Gap, Iteration, LastWrite, Location, Review, ReviewKind,
    StackEntry, TestResult, TraceLine, Verdict,
};
pub use summary::Summary;

/// Tests arrive in the order in which they were planned, whatever the number of workers.
#[derive(Debug)]
pub enum Event {
    Started {
        tests: usize,
    },
    Test(Box<TestResult>),
    /// An error that belongs to no one test, such as an exit that never fired.
    RunError {
        name: String,
        finding: Finding,
    },
    /// These two come after the last test, if they were asked for.
    Coverage(Box<Coverage>),
    Profile(Box<Profile>),
    Finished {
        elapsed: Duration,
    },
}
