//! A worker's side: puts a mutant in its program's place, and runs tests until one goes wrong.

use std::collections::BTreeMap;

use zreplay_events::mutation::{Notice, Sign};
use zreplay_events::{Event, Verdict};
use zreplay_ir::Mutant;

use super::{Docket, Effort, Firing, Measure, Measures, Meter, MutantId};
use crate::Diagnostics;
use crate::engine::Engine;
use crate::exits::Faults;
use crate::plan::Body;

pub struct Judge<'a> {
    engine: Engine,
    docket: &'a Docket,
    /// By subject.
    mutants: Vec<Vec<Mutant>>,
    measures: Measures,
    usual: Tally,
}

/// Sums of [`Firing`]s.
#[derive(Default)]
struct Tally {
    /// The tests that fire each exit.
    exits: BTreeMap<usize, isize>,
    /// By file, test and clause: the iterations that do not fire it.
    unfired: BTreeMap<(u32, u32, u32), isize>,
}

impl Tally {
    fn add(&mut self, body: &Body, firing: &Firing, times: isize) {
        firing.exits.iter().for_each(|&exit| *self.exits.entry(exit).or_default() += times);
        if let Body::Scenario(it) = body {
            for &clause in &firing.unfired_clauses {
                *self.unfired.entry((it.file, it.test, clause)).or_default() += times;
            }
        }
    }
}

impl<'a> Judge<'a> {
    /// The engine counts what runs, and has its scenarios ready.
    pub fn new(mut engine: Engine, docket: &'a Docket) -> Result<Self, Diagnostics> {
        let mutants = docket.files.iter().map(|&file| {
            // It must be there to be mutated, even if a test is the first to call it only later.
            engine.programs.unit(file)?;
            Ok(engine.programs.mutants(file)?.1)
        });
        let mutants = mutants.collect::<Result<_, Diagnostics>>()?;
        Ok(Self { engine, docket, mutants, measures: Measures::default(), usual: Tally::default() })
    }

    pub fn measure(&mut self, test: usize) -> Result<Measure, Diagnostics> {
        let Ok((effort, firing)) = self.run(test, None) else {
            let name = &self.docket.tests[test].name;
            return Err(crate::diagnostic(format!(
                "\"{name}\" passed once and not twice, so it cannot judge mutants"
            )));
        };
        let mut reached = Vec::new();
        for reach in self.engine.take_reaches() {
            let subject = self.docket.files.iter().position(|&file| file == reach.file);
            reached.extend(reach.statements.iter().filter_map(|it| Some((subject?, it.0))));
        }
        Ok(Measure { effort, firing, reached })
    }

    pub fn learn(&mut self, measures: Measures) {
        for (test, (_, firing)) in self.docket.tests.iter().zip(&measures.tests) {
            self.usual.add(&test.body, firing, 1);
        }
        self.measures = measures;
    }

    /// `None` if no test notices it. `between` is called before each test.
    pub fn judge(
        &mut self,
        (subject, index): MutantId,
        between: &mut dyn FnMut(),
    ) -> Option<Notice> {
        let mutant = &self.mutants[subject][index];
        let (file, tests) =
            (self.docket.files[subject], self.measures.reaching(subject, mutant).to_vec());
        // A machine that still held the last mutant would keep its module from being used again.
        self.engine.release_programs();
        self.engine.programs.mutate(file, Some(&mutant.edits));
        let notice = self.first_notice(&tests, between);
        self.engine.programs.mutate(file, None);
        notice
    }

    fn first_notice(&mut self, tests: &[u32], between: &mut dyn FnMut()) -> Option<Notice> {
        let mut change = Tally::default();
        for index in tests.iter().map(|&test| test as usize) {
            between();
            let test = &self.docket.tests[index];
            let firing = match self.run(index, Some(self.measures.tests[index].0)) {
                Ok((_, firing)) => firing,
                Err(sign) => return Some(Notice { by: test.name.clone(), sign }),
            };
            change.add(&test.body, &self.measures.tests[index].1, -1);
            change.add(&test.body, &firing, 1);
            // An iteration that does not reach the mutant fires what it always does, but a later one that does may yet fire more.
            let Body::Scenario(it) = test.body else { continue };
            let next = tests.get(tests.partition_point(|&other| other as usize <= index));
            let goes_on = next.is_some_and(|&next| {
                matches!(self.docket.tests[next as usize].body, Body::Scenario(next) if (next.file, next.test) == (it.file, it.test))
            });
            let iterations = self.engine.scenarios.iterations(it) as isize;
            let mut clauses =
                change.unfired.range((it.file, it.test, 0)..=(it.file, it.test, u32::MAX));
            if !goes_on
                && clauses.any(|(clause, more)| {
                    self.usual.unfired.get(clause).unwrap_or(&0) + more == iterations
                })
            {
                return Some(Notice { by: test.name.clone(), sign: Sign::Verdict });
            }
        }
        self.silenced_exit(&change).map(|by| Notice { by, sign: Sign::Verdict })
    }

    /// One that must fire in a run of all the tests, and no longer does.
    fn silenced_exit(&self, change: &Tally) -> Option<String> {
        let listed = &self.engine.project.exits;
        let fires = |exit| {
            [&self.usual, change].iter().filter_map(|it| it.exits.get(&exit)).sum::<isize>() > 0
        };
        let fired: Vec<_> = (0..listed.exits.len()).map(fires).collect();
        match Faults::new(listed).never_fired(&fired).find(|_| !self.docket.is_filtered)? {
            Event::RunError { name, .. } => Some(format!("{name}, which never fires")),
            _ => None,
        }
    }

    /// Fails if the test goes wrong.
    fn run(&mut self, test: usize, usual: Option<Effort>) -> Result<(Effort, Firing), Sign> {
        let engine = &mut self.engine;
        engine.beacon.set_test(Some(test));
        engine.meter = Some(Meter { usual, ..Meter::default() });
        let result = engine.run_test(self.docket.tests[test].clone());
        let (meter, exits) = (engine.meter.take().unwrap_or_default(), engine.chain.take_fired());
        match result {
            _ if meter.has_run_away => Err(Sign::Runaway),
            Ok(result) if matches!(result.verdict, Verdict::Passed | Verdict::Skipped) => {
                let firing = Firing { exits, unfired_clauses: result.unfired_clauses };
                Ok((Effort { laps: meter.laps, calls: result.calls }, firing))
            }
            _ => Err(Sign::Verdict),
        }
    }
}
