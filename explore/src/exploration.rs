//! What a search has found so far. Every step offers its cases here, so all share one corpus and one budget.

use std::collections::BTreeMap;

use zreplay_ir::Module;
use zreplay_runtime::trials::{Case, End, Run, Trials};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The empty case, and those of the tests that exist.
    Seeds,
    Faults,
    Search,
    Solver,
}

pub struct Kept {
    pub case: Case,
    pub run: Run,
    pub step: Step,
}

pub struct Exploration {
    pub trials: Trials,
    /// Each reached something that none before it had. Any of them can be written as a test that passes.
    pub corpus: Vec<Kept>,
    /// By branch: the first of the corpus to take it.
    pub branches: Vec<Option<usize>>,
    /// By statement: whether one of the corpus ran it.
    pub statements: Vec<bool>,
    /// The first case to end in a program check at each line.
    pub crashes: BTreeMap<(String, u32), Kept>,
    pub runs: u64,
}

impl Exploration {
    pub fn new(trials: Trials) -> Self {
        let module = trials.module();
        Self {
            branches: vec![None; module.branches.len()],
            statements: vec![false; module.statements.len()],
            trials,
            corpus: Vec::new(),
            crashes: BTreeMap::new(),
            runs: 0,
        }
    }

    pub fn module(&self) -> &'static Module {
        self.trials.module()
    }

    /// Runs the case, and says whether it has joined the corpus.
    pub fn offer(&mut self, case: &Case, step: Step) -> (Run, bool) {
        self.runs += 1;
        let run = self.trials.run(case);
        let kept = |run: &Run| Kept { case: case.clone(), run: run.clone(), step };
        match &run.end {
            End::Halted { .. } => return (run, false),
            End::Abend { code, location: Some(at), .. } if is_program_check(code) => {
                self.crashes.entry((at.path.clone(), at.line)).or_insert_with(|| kept(&run));
                return (run, false);
            }
            End::Abend { .. } | End::Returned => {}
        }
        let mut is_new = false;
        for (first, _) in self.branches.iter_mut().zip(&run.counts.branches).filter(|it| *it.1 > 0)
        {
            is_new |= first.is_none();
            first.get_or_insert(self.corpus.len());
        }
        for (has_run, _) in
            self.statements.iter_mut().zip(&run.counts.statements).filter(|it| *it.1 > 0)
        {
            is_new |= !std::mem::replace(has_run, true);
        }
        self.corpus.extend(is_new.then(|| kept(&run)));
        (run, is_new)
    }
}

/// An abend that the program did not ask for, and that no failed call explains.
fn is_program_check(code: &str) -> bool {
    code == "ASRA" || code.starts_with("S0C")
}
