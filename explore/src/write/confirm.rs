//! Runs the text as real scenarios, and mends or drops each test that fails or goes another way than its case.

use std::collections::BTreeMap;

use zreplay_events::Diagnostic;
use zreplay_runtime::trials::{Answerer, Made, Reached, Trials};

use super::clauses::{Pattern, Scene};
use super::document::{Document, Test};
use super::draft::Goal;
use super::{Observed, Written};

/// After this many, the tests that still have a fault are dropped without another try.
const MOST_MENDS: usize = 4;

/// A test, and the same with neither ON nor STUB.
pub struct Candidate<'a> {
    pub observed: &'a Observed,
    pub test: Test,
    pub plain: Option<Test>,
}

/// By test: each fault with its statement, if it has one.
type Faults = BTreeMap<usize, Vec<(Option<String>, String)>>;

fn document(trials: &Trials, heading: &str, candidates: &[Candidate<'_>], skips: bool) -> Document {
    let calls = || candidates.iter().flat_map(|it| &it.observed.run.calls);
    let is_harmless = |scene: &Scene| {
        let is_stubbed =
            |made: &Made| scene.stubs.iter().any(|it| made.resource.eq_ignore_ascii_case(it));
        let fits =
            |made: &Made, it: &Option<Pattern>| it.as_ref().is_some_and(|it| it.fits(trials, made));
        let is_answered = |made: &Made| scene.answers.iter().any(|it| fits(made, &it.1));
        // A test's own STUB does not come before a shared answer.
        let is_own_stub = |it: &Candidate<'_>| {
            let mut names = scene.answers.iter().filter_map(|it| it.1.as_ref()?.resource.as_ref());
            names.any(|name| it.test.scene.stubs.contains(name))
        };
        let mut by_default = calls().filter(|made| made.answerer == Answerer::Default);
        let is_narrow = scene.answers.iter().flat_map(|it| &it.1).all(|it| {
            it.resource.is_some()
                || !["CALL", "LINK", "XCTL"].contains(&if it.verb.is_empty() {
                    it.family
                } else {
                    it.verb
                })
        });
        is_narrow
            && !by_default.any(|made| is_stubbed(made) || is_answered(made))
            && !candidates.iter().any(is_own_stub)
    };
    let test = |it: &Candidate<'_>| Test {
        skip: it.test.skip.clone().filter(|_| skips),
        ..it.test.clone()
    };
    Document::new(heading, trials.set_up(), candidates.iter().map(test).collect(), &is_harmless)
}

/// What the tests that are not skipped reach, or else their faults.
fn rehearse(trials: &mut Trials, candidates: &[Candidate<'_>]) -> Result<Reached, Faults> {
    let Document { text, owners, .. } = document(trials, "", candidates, false);
    let owner = |line: Option<u32>| owners.get(line?.checked_sub(1)? as usize).cloned();
    let (mut faults, mut reached) = (Faults::new(), Reached::default());
    let rehearsals = trials.rehearse(text).unwrap_or_else(|errors| {
        for error in errors {
            let (line, message) = match error {
                Diagnostic::Source { line, message, .. } => (Some(line), message),
                Diagnostic::Message(message) => (None, message),
            };
            let (test, statement) = owner(line).unwrap_or_default();
            for test in test.map_or(0..candidates.len(), |it| it..it + 1) {
                faults.entry(test).or_default().push((statement.clone(), message.clone()));
            }
        }
        Vec::new()
    });
    for (index, (rehearsed, candidate)) in rehearsals.into_iter().zip(candidates).enumerate() {
        let is_missed = |goal: &Goal| !goal.is_in(&rehearsed.reached);
        let has_strayed = rehearsed.reached != Reached::of(&candidate.observed.run.counts)
            && (!rehearsed.faults.is_empty()
                || candidate.observed.draft.duty.goals.iter().any(is_missed));
        let own = rehearsed
            .faults
            .iter()
            .map(|(line, why)| (owner(*line).and_then(|it| it.1), why.clone()));
        let all =
            Vec::from_iter(own.chain(has_strayed.then(|| (None, "it takes another path".into()))));
        if !all.is_empty() {
            faults.insert(index, all);
        } else if candidate.test.skip.is_none() {
            reached.add(&rehearsed.reached);
        }
    }
    if faults.is_empty() { Ok(reached) } else { Err(faults) }
}

impl Candidate<'_> {
    /// Says whether there was anything to try.
    fn mend(&mut self, faults: &[(Option<String>, String)]) -> bool {
        let is_check = |it: &&String| it.starts_with("VERIFY") && !it.starts_with("VERIFY ABEND");
        let false_ones =
            Vec::from_iter(faults.iter().filter_map(|it| it.0.as_ref().filter(is_check)));
        if false_ones.len() < faults.len() {
            return self.plain.take().map(|plain| self.test = plain).is_some();
        }
        let checks = &mut self.test.checks;
        let clauses = checks.before.iter_mut().map(|it| &mut it.lines).chain([&mut checks.then]);
        clauses.for_each(|lines| lines.retain(|line| !false_ones.contains(&&line.text)));
        checks.before.retain(|clause| !clause.lines.is_empty());
        true
    }
}

pub fn confirm(trials: &mut Trials, heading: &str, mut candidates: Vec<Candidate<'_>>) -> Written {
    let mut written = Written::default();
    for round in 0.. {
        if candidates.is_empty() {
            return written;
        }
        let faults = match rehearse(trials, &candidates) {
            Ok(reached) => {
                written.reached = reached;
                break;
            }
            Err(faults) => faults,
        };
        for (index, faults) in faults.into_iter().rev() {
            let note = format!("{}: {}", candidates[index].test.title, faults[0].1);
            if round < MOST_MENDS && candidates[index].mend(&faults) {
                written.mended.push(note);
            } else {
                candidates.remove(index);
                written.dropped.push(note);
            }
        }
    }
    written.tests = candidates.iter().filter(|it| it.test.skip.is_none()).count();
    written.text = document(trials, heading, &candidates, true).text;
    written
}
