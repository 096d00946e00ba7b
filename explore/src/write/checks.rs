//! Chooses what each test verifies: what no earlier test has, and the little that says how its own run came out.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use zreplay_calls::{ArgKey, cics};
use zreplay_ir::SiteId;
use zreplay_runtime::trials::{End, Made, Run, Trials, When};

use super::Observed;
use super::clauses::{Clause, Pattern, numbered};
use super::facts::{Fact, Subject};
use super::fields::Fields;
use super::literals::{Line, quoted};

/// In each test: of the fields that are empty here and not elsewhere, and of those that tell its outcome.
const MOST_OF_A_SORT: usize = 2;
/// Of a site's later calls, only what new statements have set is verified.
const FIRST_CALLS: u32 = 3;
const LONGEST_DISPLAY: usize = 100;

type Place = (Option<SiteId>, Subject);

/// A test's BEFORE clauses, and then its THEN.
#[derive(Clone, Default)]
pub struct Checks {
    pub before: Vec<Clause>,
    pub then: Vec<Line>,
}

pub struct Checker<'a> {
    trials: &'a Trials,
    fields: &'a Fields,
    /// Those that a statement sets in some test, each with whether its value differs among the tests.
    written: FxHashMap<Place, bool>,
    families: BTreeSet<Pattern>,
    /// Each with the instruction that set it.
    verified: FxHashSet<(Place, Vec<u8>, Option<u32>)>,
    /// Instructions whose work some VERIFY shows.
    shown: FxHashSet<u32>,
    counted: FxHashSet<(Pattern, When)>,
}

/// They only steer the program, or end it.
fn is_dull(made: &Made) -> bool {
    let verb = made.command.verb;
    [&cics::RETURN, &cics::ABEND].contains(&made.command)
        || ["HANDLE", "IGNORE", "ASKTIME", "FORMATTIME", "DISPLAY"]
            .iter()
            .any(|it| verb.starts_with(it))
}

impl<'a> Checker<'a> {
    pub fn new(trials: &'a Trials, fields: &'a Fields, all: &[&Observed]) -> Self {
        let facts = || all.iter().flat_map(|it| &it.facts);
        let (mut written, mut first) = (FxHashMap::default(), FxHashMap::default());
        written.extend(facts().filter(|it| it.is_written).map(|it| (it.place(), false)));
        for fact in facts() {
            if let Some(varies) = written.get_mut(&fact.place()) {
                *varies |= *first.entry(fact.place()).or_insert(&fact.bytes) != &fact.bytes;
            }
        }
        let patterns =
            all.iter().flat_map(|it| &it.run.calls).filter_map(|it| Pattern::of(it, true));
        let family =
            |it: Pattern| if it.family.is_empty() { it } else { Pattern { verb: "", ..it } };
        let families = patterns.map(family).collect();
        let (verified, shown, counted) = Default::default();
        Self { trials, fields, written, families, verified, shown, counted }
    }

    pub fn check(&mut self, test: &Observed, is_plain: bool) -> Checks {
        let (run, mut then) = (&test.run, Vec::new());
        match &run.end {
            End::Abend { code, .. } => then.push(format!("VERIFY ABEND {}", quoted(code)).into()),
            _ if self.fields.module.programs[self.trials.program().index()].cics => {}
            _ => then.push(format!("VERIFY RETURN-CODE = {}", run.return_code).into()),
        }
        let mut by_call: BTreeMap<usize, Vec<Line>> = BTreeMap::new();
        for fact in self.choose(test) {
            let lines = match fact.call.filter(|_| fact.subject != Subject::Displayed) {
                Some(call) => by_call.entry(call).or_default(),
                None => &mut then,
            };
            for line in self.lines(fact) {
                lines.extend(Some(line).filter(|line| !lines.contains(line)));
            }
        }
        let clause = |(call, lines): (usize, Vec<Line>)| {
            let pattern = Pattern::of(&run.calls[call], is_plain).filter(|_| !lines.is_empty())?;
            let calls = pattern.calls(self.trials, run);
            let at = calls.iter().position(|&it| it == call)?;
            Some(Clause {
                head: format!("BEFORE {}:", numbered(&pattern, at, at, calls.len())),
                lines,
            })
        };
        let before = by_call.into_iter().filter_map(clause).collect();
        then.extend(self.counts(run, is_plain));
        Checks { before, then }
    }

    /// Each call where it is new, and then totals, which notice any call that is added or left out.
    fn counts(&mut self, run: &Run, is_plain: bool) -> Vec<Line> {
        let mut patterns = Vec::new();
        for made in run.calls.iter().filter(|it| !is_dull(it)) {
            let When::Call(site, number) = made.when else { continue };
            let when = When::Call(site, number.min(FIRST_CALLS));
            let is_new = |it: &Pattern| self.counted.insert((it.clone(), when));
            patterns.extend(
                Pattern::of(made, is_plain).filter(is_new).filter(|it| !patterns.contains(it)),
            );
        }
        let count =
            |pattern: &Pattern| (pattern.to_string(), pattern.calls(self.trials, run).len());
        let mut counts = Vec::from_iter(patterns.iter().map(count));
        for family in self.families.iter().filter(|it| !patterns.contains(it)) {
            counts.push(count(family));
        }
        counts
            .into_iter()
            .map(|(call, count)| format!("VERIFY CALLS {call} = {count}").into())
            .collect()
    }

    fn choose<'f>(&mut self, test: &'f Observed) -> Vec<&'f Fact> {
        let (trace, facts) = (&test.trace, &test.facts);
        let (mut chosen, mut outcomes, mut empties) = (BTreeSet::new(), Vec::new(), 0);
        // What a statement has set by name shows that statement best.
        let mut order = Vec::from_iter(facts.iter().enumerate());
        order.sort_by_key(|(_, fact)| (fact.is_private, !fact.is_written, fact.is_empty()));
        for (index, fact) in order {
            let slice = trace.slice(fact.steps.iter().copied());
            let varies = self.written.get(&fact.place()).copied();
            let is_early = fact
                .call
                .is_none_or(|it| matches!(test.run.calls[it].when, When::Call(_, ..=FIRST_CALLS)));
            let is_in_table = matches!(fact.subject, Subject::Field(it) if !self.fields.subscripts(it).is_empty());
            let mut is_wanted = false;
            for step in slice.iter().filter(|step| fact.has_changed && step.has_changed) {
                is_wanted |= self.shown.insert(step.instruction);
            }
            if fact.is_private {
                chosen.extend(is_wanted.then_some(index));
                continue;
            }
            let writer = fact.steps.last().filter(|_| fact.is_written);
            let key =
                (fact.place(), fact.bytes.clone(), writer.map(|&it| trace.steps[it].instruction));
            let is_constant = fact.inputs.is_empty() && slice.iter().all(|it| it.inputs.is_empty());
            if is_early && !self.verified.contains(&key) {
                let is_sent =
                    fact.call.is_some() || fact.has_changed || fact.answered_by().is_some();
                if !fact.is_empty() && is_sent || fact.is_written && is_constant {
                    is_wanted = true;
                } else if varies == Some(true)
                    && empties < MOST_OF_A_SORT
                    && !fact.is_written
                    && !is_in_table
                {
                    (is_wanted, empties) = (true, empties + 1);
                }
            }
            if is_wanted {
                self.verified.insert(key);
                chosen.insert(index);
            }
            if fact.is_written && is_constant && varies == Some(true) {
                outcomes.push((!fact.is_empty(), fact.call.is_none(), writer, index));
            }
        }
        outcomes.sort_unstable();
        chosen.extend(outcomes.iter().rev().take(MOST_OF_A_SORT).map(|it| it.3));
        chosen.extend(&test.contrasts);
        chosen.into_iter().map(|index| &facts[index]).collect()
    }

    fn lines(&self, fact: &Fact) -> Vec<Line> {
        let text = match fact.subject {
            Subject::Field(spot) => return self.fields.verifies(spot, fact.via, &fact.bytes),
            Subject::Argument(key) => {
                self.fields.literal(&fact.kind, &fact.bytes).map(|value| match key {
                    ArgKey::Position(position) => format!("VERIFY ARG {position} = {value}"),
                    _ => format!("VERIFY ARG {key} = {value}"),
                })
            }
            Subject::Displayed => {
                let parts = fact.bytes.split(|&byte| !self.fields.is_printable(byte));
                let parts = parts.map(|part| self.fields.module.options.codepage.decode(part));
                let longest = parts.rev().max_by_key(|part| part.trim().len()).unwrap_or_default();
                let text = String::from_iter(longest.trim().chars().take(LONGEST_DISPLAY));
                (!text.is_empty()).then(|| format!("VERIFY DISPLAYED {}", quoted(text.trim_end())))
            }
        };
        text.into_iter().map(Line::from).collect()
    }
}
