//! Where a run's work went.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub programs: Vec<ProgramProfile>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProgramProfile {
    pub total: Work,
    pub paragraphs: Vec<Work>,
}

/// A program's or a paragraph's own share, without what it performs or calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub entered: u64,
    pub statements: u64,
    pub calls: u64,
    #[serde(rename = "time_ns", with = "crate::nanoseconds")]
    pub time: Duration,
    /// The most bytes that a test held while it ran.
    pub peak_storage: u64,
}
