//! Random changes to a case, for whatever no comparison points to.

use zreplay_runtime::trials::{Answerer, Case, Made, Run, Store, When};

use super::Search;
use crate::values::Slot;

/// Often just beyond a page of a screen or a small table.
const ROW_COUNTS: [u32; 10] = [0, 2, 2, 3, 3, 5, 8, 11, 13, 21];

impl Search {
    pub(super) fn vary(&mut self, case: &mut Case, run: &Run) -> Option<()> {
        match self.random.u8(..12) {
            0 | 1 => {
                let made = self.random.choice(&run.calls)?;
                case.respond(made.when, self.random.choice(self.faults.responses(made))?);
            }
            2 => {
                let rows = self.random.choice(ROW_COUNTS)?;
                self.change_rows(case, run, rows);
            }
            3 => {
                _ = case
                    .choices
                    .remove(&self.random.choice(case.choices.keys().copied().collect::<Vec<_>>())?)
            }
            4 | 5 => {
                let other = &self.random.choice(&self.pool)?.case;
                let (&when, choice) = self.random.choice(&other.choices)?;
                if choice.stores.is_empty() || self.random.bool() {
                    case.choices.insert(when, choice.clone());
                } else {
                    let start = self.random.usize(..choice.stores.len());
                    let stores = choice.stores[start..].iter().take(self.random.usize(1..8));
                    stores.for_each(|store| case.store(when, store.clone()));
                }
            }
            6 | 7 => {
                let answers = run.calls.iter().map(|made| (made.when, &made.openings));
                let all = answers.chain([(When::Start, &run.start)]).filter(|it| !it.1.is_empty());
                let (when, openings) = self.random.choice(Vec::from_iter(all))?;
                let opening = self.random.choice(openings)?;
                let slot = self.random.choice(self.values.slots(when, opening))?;
                self.change_slot(case, &slot);
            }
            _ => {
                let slot = self.random.choice(&self.compared)?.clone();
                self.change_slot(case, &slot);
            }
        }
        Some(())
    }

    pub(super) fn change_slot(&mut self, case: &mut Case, slot: &Slot) -> bool {
        let Slot { record, offset, .. } = *slot;
        let bytes = self.values.any(slot, &mut self.random);
        bytes.is_some_and(|bytes| self.values.put(case, slot.when, Store { record, offset, bytes }))
    }

    /// For one of the sites that read on. The new rows are like the first, or are filled afresh.
    pub(super) fn change_rows(&mut self, case: &mut Case, run: &Run, rows: u32) -> bool {
        let reads_on = |made: &&Made| made.reads_on && made.answerer == Answerer::Case;
        let Some(made) = self.random.choice(Vec::from_iter(run.calls.iter().filter(reads_on)))
        else {
            return false;
        };
        let When::Call(site, _) = made.when else { return false };
        let first = When::Call(site, 1);
        let model = case.choices.get(&first).filter(|it| it.response.is_none()).cloned();
        let is_afresh = self.random.u8(..3) == 0;
        case.choices.retain(|&when, choice| match when {
            When::Call(own, number) if own == site => number <= rows && choice.response.is_none(),
            _ => true,
        });
        case.rows.insert(site, rows);
        for when in (1..=rows).map(|number| When::Call(site, number)) {
            match (&model, when) {
                _ if case.choices.contains_key(&when) => {}
                (_, When::Call(_, number)) if is_afresh => made
                    .openings
                    .iter()
                    .for_each(|opening| self.values.fill(case, when, opening, number)),
                (Some(model), _) => _ = case.choices.insert(when, model.clone()),
                _ => {}
            }
        }
        true
    }

    /// The case with typical values in the COMMAREA, the parameters and each answer that it leaves empty.
    pub(super) fn filled(&self, case: &Case, run: &Run) -> Case {
        let mut filled = case.clone();
        let whole = run.start.iter().filter(|opening| opening.item == opening.record);
        let answers = run.calls.iter().filter(|made| made.command.needs_answer).take(50);
        let answers = answers.flat_map(|made| made.openings.iter().map(|it| (made.when, it)));
        for (when, opening) in whole.map(|opening| (When::Start, opening)).chain(answers) {
            let stores = case.choices.get(&when).map_or(&[][..], |choice| &choice.stores);
            if stores.iter().all(|store| store.record != opening.record) {
                let row = if let When::Call(_, number) = when { number } else { 0 };
                self.values.fill(&mut filled, when, opening, row + opening.offset);
            }
        }
        filled
    }
}
