//! Gives values to the inputs that flow to outputs, since a move of blanks to blanks shows nothing.
//!
//! Each statement needs to be seen at work in just one test, so the others stay short.

use rustc_hash::{FxHashMap, FxHashSet};
use zreplay_data::{Decimal, read_number, write_number};
use zreplay_ir::{Op, SiteId};
use zreplay_runtime::trials::{Case, Run, Trials};

use super::draft::{Draft, contents};
use super::facts::{Fact, Subject, facts};
use super::fields::{Fields, Input, Slot};
use super::literals::is_empty;
use super::samples;
use super::trace::Trace;

/// A statement that has stayed unseen in this many tests is given up.
const MOST_ATTEMPTS: u32 = 2;
/// Of the fields of a group that is used as a whole.
const MOST_FIELDS: usize = 2;
const MOST_OPERANDS: usize = 4;

#[derive(Default)]
pub struct Enricher {
    /// By instruction.
    attempts: FxHashMap<u32, u32>,
    /// What goes straight from an input to a call.
    passed_on: FxHashSet<(Option<SiteId>, Subject)>,
}

/// Those that the case leaves empty.
pub fn free_slots(
    fields: &Fields,
    case: &Case,
    run: &Run,
    trace: &Trace,
    inputs: &[Input],
) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for &input in inputs {
        let named = fields.slots(input, &trace.used).into_iter();
        for slot in named.filter(|it| fields.layout[it.via].name.is_some()).take(MOST_FIELDS) {
            let is_here = |record, range| record == slot.record && slot.spot.overlaps(range);
            let mut stores = case.choices.get(&slot.when).into_iter().flat_map(|it| &it.stores);
            let kind = fields.kind(slot.spot.item, slot.spot.len);
            if fields.layout.name(slot.via) != "EIBAID"
                && contents(case, run, slot).is_some_and(|it| is_empty(kind, it.0))
                && !stores.any(|it| is_here(it.record, it.range()))
                && !slots
                    .iter()
                    .any(|it| it.when == slot.when && is_here(it.record, it.spot.range()))
            {
                slots.push(slot);
            }
        }
    }
    slots
}

/// With the first value for each that lets the draft do its duty.
pub fn fill(draft: &mut Draft, trials: &mut Trials, fields: &Fields, slots: Vec<Slot>) {
    let mut open =
        Vec::from_iter(slots.into_iter().map(|it| (it, samples::candidates(fields, it))));
    for choice in 0.. {
        open.retain(|it| choice < it.1.len());
        if open.is_empty() {
            break;
        }
        open = draft.try_each(trials, &open, &|case, (slot, values)| {
            case.store(slot.when, slot.holding(values[choice].clone()))
        });
    }
}

/// A result that a MIN or a MAX has capped shows nothing of its arithmetic, so this takes a value that still moves it.
fn keep_under_caps(draft: &mut Draft, trials: &mut Trials, fields: &Fields, slot: Slot) {
    let kind = fields.kind(slot.via, slot.spot.len);
    for value in samples::candidates(fields, slot) {
        let (Ok(number), mut larger) = (read_number(kind, &value), value.clone()) else { return };
        let more = Decimal { unscaled: number.unscaled + number.unscaled / 9 + 1, ..number };
        let _ = write_number(kind, &mut larger, more);
        let [results, others] = [&value, &larger].map(|value| {
            let mut case = draft.case.clone();
            case.store(slot.when, slot.holding(value.clone()));
            let (run, trace) = Trace::of(trials, &case);
            let results = facts(fields, &run, &trace).into_iter().filter(|it| it.inputs.is_empty());
            Vec::from_iter(results.map(|it| it.bytes))
        });
        if results != others {
            draft.try_to(trials, |case| case.store(slot.when, slot.holding(value)));
            return;
        }
    }
}

impl Enricher {
    /// The draft keeps its path.
    pub fn enrich(&mut self, draft: &mut Draft, trials: &mut Trials, fields: &Fields) {
        let (run, trace) = Trace::of(trials, &draft.case);
        let path = draft.duty.path.replace(run.counts.branches.clone());
        let (inputs, tried) = self.wanted(fields, &facts(fields, &run, &trace), &trace);
        let slots = free_slots(fields, &draft.case, &run, &trace, &inputs);
        fill(draft, trials, fields, slots.clone());
        let is_operand = |slot: &Slot| {
            let sums = trace.steps.iter().filter(|it| {
                matches!(
                    fields.module.code[it.instruction as usize].op,
                    Op::Store { .. } | Op::Let { .. }
                )
            });
            sums.flat_map(|it| &it.inputs).any(|it| (it.when, it.via) == (slot.when, slot.via))
        };
        for slot in slots.into_iter().filter(is_operand).take(MOST_OPERANDS) {
            keep_under_caps(draft, trials, fields, slot);
        }

        // An output that starts as the program sets it cannot show that it was set.
        let (run, trace) = Trace::of(trials, &draft.case);
        let outputs = facts(fields, &run, &trace);
        let changed = outputs.iter().filter(|fact| fact.has_changed);
        let steps = trace.slice(changed.flat_map(|fact| fact.steps.iter().copied()));
        let mut seen =
            FxHashSet::from_iter(steps.iter().filter(|it| it.has_changed).map(|it| it.instruction));
        let mut covered = Vec::new();
        for fact in outputs.iter().filter(|fact| !fact.covered.is_empty()) {
            let writer = fact.steps.last().map(|&it| trace.steps[it].instruction);
            if writer.is_some_and(|it| tried.contains(&it) && seen.insert(it)) {
                covered.extend(&fact.covered);
            }
        }
        fill(draft, trials, fields, free_slots(fields, &draft.case, &run, &trace, &covered));

        for instruction in tried {
            let is_seen = seen.contains(&instruction);
            *self.attempts.entry(instruction).or_default() +=
                if is_seen { MOST_ATTEMPTS } else { 1 };
        }
        draft.duty.path = path;
    }

    /// The inputs behind each output that has come by a statement which no test shows yet, and those statements.
    fn wanted(
        &mut self,
        fields: &Fields,
        facts: &[Fact],
        trace: &Trace,
    ) -> (Vec<Input>, FxHashSet<u32>) {
        let (mut inputs, mut tried) = (Vec::new(), FxHashSet::default());
        let mut previous = None;
        for fact in facts {
            let slice = trace.slice(fact.steps.iter().copied());
            let mut is_new = false;
            for step in &slice {
                let attempts = self.attempts.get(&step.instruction).copied().unwrap_or(0);
                is_new |= attempts < MOST_ATTEMPTS && tried.insert(step.instruction);
            }
            if let (Subject::Field(spot), Some(site), [], [_, ..]) =
                (fact.subject, fact.site.or(fact.answered_by()), &slice[..], &fact.inputs[..])
            {
                let area = Some((fact.call, fields.layout.record_of(spot.item)));
                let is_first = std::mem::replace(&mut previous, area) != area;
                let is_argument = fields.is_argument(site, spot.item);
                is_new = (is_first || is_argument) && self.passed_on.insert(fact.place());
            }
            if is_new {
                inputs.extend(slice.iter().flat_map(|step| &step.inputs).chain(&fact.inputs));
            }
        }
        inputs.sort_by_key(|it: &Input| (it.len, fields.layout[it.via].kind.numeric().is_none()));
        (inputs, tried)
    }
}

impl Fields {
    /// Whether the site names the item itself, and not just a group that it is in.
    fn is_argument(&self, site: SiteId, item: zreplay_data::ItemId) -> bool {
        let mut arguments = self.module.sites[site.index()].arguments.iter();
        arguments.any(|it| matches!(&it.passing, zreplay_ir::Passing::Reference(place) if place.item == Some(item)))
    }
}
