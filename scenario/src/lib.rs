//! Reads the scenario language into tests, and marks the fragments that they run.
//!
//! COBOL statements stay as pieces for the compiler, because what their names mean depends on who makes a call.
//! Runs nothing, and knows nothing of reports.
#![forbid(unsafe_code)]

pub mod baseline;
pub mod fragment;
mod model;
mod parse;
mod series;
pub mod table;

use std::path::Path;

use zreplay_compiler::{Diagnostics, Script};

pub use model::*;
pub use parse::{attention_key, beside, data_rules};
pub use series::DateFormat;

/// The most iterations that one test may have.
pub const MOST_ITERATIONS: usize = 10_000_000;

pub struct File {
    pub script: Script,
    /// Those that were read without error.
    pub tests: Vec<Test>,
    /// What is wrong with the others. No test may be run unless this is `None`.
    pub errors: Option<Diagnostics>,
}

impl File {
    pub fn free_form(path: &Path, text: String) -> Result<Self, Diagnostics> {
        Self::parse(Script::free_form(path, text)?, None)
    }

    /// The tests in a program's comments. Those with no RUN clause run a paragraph of `program`.
    pub fn embedded(path: &Path, text: String, program: &str) -> Result<Self, Diagnostics> {
        Self::parse(Script::embedded(path, text)?, Some(program))
    }

    fn parse(script: Script, program: Option<&str>) -> Result<Self, Diagnostics> {
        let (tests, errors) = parse::tests(&script, program);
        Ok(Self { errors: script.errors(errors).err(), script, tests })
    }
}
