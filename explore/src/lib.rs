//! Finds the inputs and answers that take a program through its branches, and writes them as scenarios.
//!
//! Knows nothing of how its results are presented.
#![forbid(unsafe_code)]

mod exploration;
mod faults;
mod generate;
mod summary;

pub use exploration::{Budget, Exploration, Kept, Step};
pub use generate::{Generated, Options, generate};
pub use summary::{Crash, Summary, Unreached};
