//! Finds the inputs and answers that take a program through its branches, and writes them as scenarios.
//!
//! Knows nothing of how its results are presented.
#![forbid(unsafe_code)]

mod exploration;

pub use exploration::{Exploration, Kept, Step};
