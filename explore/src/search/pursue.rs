//! Follows one aim over several runs: to turn a decision, or to bring a run to a sound end.

use rustc_hash::FxHashSet;
use zreplay_runtime::trials::End;

use super::steer::Change;
use super::{Search, Traced};
use crate::exploration::{Exploration, is_sound};

/// How many changes may be spent on one run that crashes or runs away.
const MOST_REPAIRS: u32 = 12;

impl Search {
    /// Gives up after `patience` changes that reverse nothing that it has not reversed before.
    pub(super) fn pursue(
        &mut self,
        exploration: &mut Exploration,
        start: &Traced,
        index: usize,
        mut patience: u32,
    ) {
        let goal = &start.trace.decisions[index];
        let find = |traced: &Traced| {
            let decisions = &traced.trace.decisions;
            decisions.iter().rposition(|it| it.point == goal.point && it.repeat <= goal.repeat)
        };
        let (mut latest, mut index, mut reversed) = (None, index, FxHashSet::default());
        while patience > 0 && !exploration.is_over() {
            let from = latest.as_ref().unwrap_or(start);
            let mut change = Change::of(&from.case);
            if !self.reverse(from, index, &mut change) || change.case == from.case {
                patience -= 1;
                continue;
            }
            let mut next = self.trace(exploration, change.case);
            if find(&next).is_none() {
                next = self.rejoin(exploration, from, next, &change.reversed);
            }
            let Some(found) = find(&next) else {
                patience -= 1;
                continue;
            };
            if next.trace.decisions[found].outcome != goal.outcome {
                return self.mend(exploration, &next);
            }
            let points = change.reversed.iter().map(|&it| from.trace.decisions[it].point);
            let is_progress =
                !change.is_guess && points.filter(|&it| reversed.insert(it)).count() > 0;
            patience -= u32::from(!is_progress);
            if !change.is_guess {
                (latest, index) = (Some(next), found);
            }
        }
    }

    /// A change has led away from the goal. Turns back the first decision that it was not meant to reverse.
    fn rejoin(
        &mut self,
        exploration: &mut Exploration,
        from: &Traced,
        astray: Traced,
        meant: &[usize],
    ) -> Traced {
        let was_otherwise = |new: &super::trace::Decision| {
            let old = from
                .trace
                .decisions
                .iter()
                .position(|it| (it.point, it.repeat) == (new.point, new.repeat));
            old.is_some_and(|old| {
                from.trace.decisions[old].outcome != new.outcome && !meant.contains(&old)
            })
        };
        let decisions = &astray.trace.decisions;
        let common = decisions
            .iter()
            .zip(&from.trace.decisions)
            .take_while(|(a, b)| (a.point, a.outcome) == (b.point, b.outcome))
            .count();
        let turned = decisions[common..].iter().position(was_otherwise).map(|it| it + common);
        // Or else it has come to a new check, and failed that.
        let index = turned
            .filter(|_| self.random.u8(..4) > 0)
            .or_else(|| self.random.choice(common + 1..decisions.len().min(common + 4)));
        let mut change = Change::of(&astray.case);
        match index {
            Some(index) if self.reverse(&astray, index, &mut change) => {
                self.trace(exploration, change.case)
            }
            _ => astray,
        }
    }

    /// If the run has crashed or run away, and would have been of use, looks for one like it that does not.
    pub(super) fn mend(&mut self, exploration: &mut Exploration, broken: &Traced) {
        let mut latest = None;
        for _ in 0..MOST_REPAIRS {
            let from: &Traced = latest.as_ref().unwrap_or(broken);
            let is_of_use =
                exploration.corpus.is_empty() || exploration.takes_open_branch(&from.run);
            if is_sound(&from.run) || !is_of_use || exploration.is_over() {
                return;
            }
            let mut change = Change::of(&from.case);
            let decisions = &from.trace.decisions;
            let is_repaired =
                matches!(from.run.end, End::Abend { .. }) && self.random.u8(..4) > 0 && {
                    self.tracer.borrow_mut().failing = Some(from.trace.last);
                    let again = self.trace(exploration, from.case.clone());
                    self.tracer.borrow_mut().failing = None;
                    again
                        .trace
                        .repairs
                        .iter()
                        .filter(|need| self.meet(&again, decisions.len(), need, &mut change))
                        .count()
                        > 0
                };
            if !is_repaired {
                // A way out of the loop, or one of the last turns before the end.
                let last = decisions.len().saturating_sub(1 + self.random.usize(..6));
                let Some(point) = decisions.get(last).map(|it| it.point) else { return };
                let is_loop = decisions[last].repeat > 8;
                let early = self.random.u32(..4);
                let index = decisions
                    .iter()
                    .position(|it| is_loop && it.point == point && it.repeat == early);
                if !self.reverse(from, index.unwrap_or(last), &mut change) {
                    continue;
                }
            }
            let next = self.trace(exploration, change.case);
            if is_sound(&next.run) && !exploration.takes_open_branch(&broken.run) {
                return;
            } else if !is_sound(&next.run) && next.trace.last != from.trace.last {
                latest = Some(next);
            }
        }
    }
}
