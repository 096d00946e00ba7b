//! Adds a test for each call whose failure the program handles, since one paragraph often checks many calls.

use rustc_hash::{FxHashMap, FxHashSet};
use zreplay_runtime::trials::{Run, Trials, When};

use super::draft::{Draft, Duty, Goal};
use super::fields::Fields;
use super::shrink::shrink;
use crate::exploration::is_sound;
use crate::faults::Faults;

const MOST_ADDED: usize = 12;
/// Of each call's.
const MOST_FAILURES: usize = 3;

fn taken(run: &Run) -> impl Iterator<Item = usize> {
    (0..run.counts.branches.len()).filter(|&id| run.counts.branches[id] > 0)
}

pub fn add(drafts: &mut Vec<Draft>, trials: &mut Trials, fields: &Fields) {
    let runs = Vec::from_iter(drafts.iter().map(|draft| trials.run(&draft.case)));
    // By site: the branches of the tests in which it fails.
    let mut known: FxHashMap<_, FxHashSet<usize>> = FxHashMap::default();
    for run in &runs {
        for made in run.calls.iter().filter(|made| made.response.is_some()) {
            let When::Call(site, _) = made.when else { continue };
            known.entry(site).or_default().extend(taken(run));
        }
    }
    let (faults, mut tried) = (Faults::new(fields.module), FxHashSet::default());
    for (index, run) in runs.iter().enumerate() {
        for made in run.calls.iter().filter(|made| made.response.is_none()) {
            let When::Call(site, _) = made.when else { continue };
            if drafts.len() >= runs.len() + MOST_ADDED || !tried.insert(site) {
                continue;
            }
            let is_new = |id: &usize| {
                run.counts.branches[*id] == 0 && known.get(&site).is_none_or(|it| !it.contains(id))
            };
            let mut responses = faults.responses(made).into_iter().take(MOST_FAILURES);
            let found = responses.find_map(|response| {
                let mut case = drafts[index].case.clone();
                case.respond(made.when, response);
                let failed = Some(trials.run(&case)).filter(is_sound)?;
                let goals = Vec::from_iter(taken(&failed).filter(is_new).map(Goal::Branch));
                let duty = Duty { goals, end: failed.end, fails: Some(site), ..Duty::default() };
                (!duty.goals.is_empty()).then(|| Draft { case, duty, ..Draft::default() })
            });
            if let Some(mut draft) = found {
                shrink(&mut draft, trials, fields);
                drafts.push(draft);
            }
        }
    }
}
