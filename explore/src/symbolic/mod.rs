//! Symbolic execution along concrete runs: turns a decision round, asks Z3 for inputs, and runs them to confirm it.
//!
//! A [`Trace`](trace::Trace) is one run's decisions as facts about its inputs. `aim` picks those that lead to new
//! branches, and `paths` turns round every one. No answer of Z3's is believed until the machine has run it, and
//! only `paths` calls anything infeasible.

mod aim;
mod evaluate;
mod paths;
mod query;
mod shadow;
mod term;
mod trace;
mod tracer;
mod z3;

use std::path::PathBuf;

use zreplay_runtime::trials::{Case, Trials};

pub use paths::{Path, PathSummary, Paths, Route};
use z3::Z3;

/// Serves one exploration.
pub struct Solver {
    oracle: query::Oracle,
    aims: aim::Aims,
}

impl Solver {
    /// `None` if there is no working `z3` on PATH.
    pub fn find() -> Option<Self> {
        Self::with("z3".into())
    }

    pub fn with(program: PathBuf) -> Option<Self> {
        let oracle = query::Oracle { z3: Z3::start(program)?, solutions: <_>::default() };
        Some(Self { oracle, aims: aim::Aims::default() })
    }

    /// How many queries were skipped because Z3 died or hung. If any, another run may find other cases.
    pub fn failures(&self) -> u32 {
        self.oracle.z3.failures
    }
}

/// How the terms for one run compare with what the machine did.
#[derive(Debug)]
pub struct Agreement {
    /// How many stored bytes were terms over the inputs.
    pub compared: u64,
    /// The instructions at which a term's value was not the machine's.
    pub mismatches: Vec<u32>,
}

impl Agreement {
    pub fn of(trials: &mut Trials, case: Case) -> Self {
        let trace = trace::Trace::of(trials, case, false);
        Self { compared: trace.compared, mismatches: trace.mismatches }
    }
}
