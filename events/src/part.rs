//! What is needed in order to join the parts of a partitioned run.

use serde::{Deserialize, Serialize};

use crate::Finding;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// How many all the parts have together.
    pub tests: usize,
    /// Where each of this part's tests stands among those, from 0.
    pub places: Vec<u32>,
    /// Of the names of all those tests.
    pub tests_checksum: u32,
    /// Of every program and of what it copies.
    pub sources_checksum: u32,
    /// Each is an error only if it has fired in no other part either.
    pub unfired: Vec<Unfired>,
}

/// An exit that never fired, as a `RunError` would tell of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unfired {
    pub name: String,
    pub finding: Finding,
}
