//! Where each byte of storage has come from, kept as runs so that a large area costs no more than a small one.

use std::collections::BTreeMap;
use std::ops::Range;

/// An index of a trace's steps.
pub type StepId = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    /// The write of the program's that has put it here.
    pub step: Option<StepId>,
    /// It is a given byte, or a plain copy of one: which opening's, and its offset in that record less its address.
    pub given: Option<(usize, u32)>,
    /// The system has put it here.
    pub is_foreign: bool,
}

pub type Runs = Vec<(Range<u32>, Mark)>;

pub fn within(runs: &[(Range<u32>, Mark)], range: Range<u32>) -> Runs {
    let first = runs.partition_point(|run| run.0.end <= range.start);
    let runs = runs[first..].iter().take_while(|run| run.0.start < range.end);
    runs.map(|(run, mark)| (run.start.max(range.start)..run.end.min(range.end), *mark)).collect()
}

/// By start: the end and the mark.
#[derive(Default)]
pub struct Shadow(BTreeMap<u32, (u32, Mark)>);

impl Shadow {
    /// They cover the range exactly, in order.
    pub fn runs(&self, range: Range<u32>) -> Runs {
        let first = self.0.range(..=range.start).next_back().map_or(range.start, |it| *it.0);
        let (mut runs, mut next) = (Runs::new(), range.start);
        for (&start, &(end, mark)) in self.0.range(first..range.end) {
            let (start, end) = (start.max(range.start), end.min(range.end));
            if start < end {
                runs.extend((next < start).then(|| (next..start, Mark::default())));
                runs.push((start..end, mark));
                next = end;
            }
        }
        runs.extend((next < range.end).then(|| (next..range.end, Mark::default())));
        runs
    }

    pub fn set(&mut self, range: Range<u32>, mark: Mark) {
        if range.is_empty() {
            return;
        }
        for cut in [range.start, range.end] {
            if let Some((_, run)) = self.0.range_mut(..cut).next_back().filter(|it| it.1.0 > cut) {
                let rest = (std::mem::replace(&mut run.0, cut), run.1);
                self.0.insert(cut, rest);
            }
        }
        while let Some((&start, _)) = self.0.range(range.clone()).next() {
            self.0.remove(&start);
        }
        self.0.insert(range.start, (range.end, mark));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_act_as_a_mark_for_each_byte() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let (mut shadow, mut expected) = (Shadow::default(), [None; 40]);
            for step in 0..8 {
                let start = random.u32(..30);
                let end = start + random.u32(..10);
                shadow.set(start..end, Mark { step: Some(step), ..Mark::default() });
                expected[start as usize..end as usize].fill(Some(step));
            }
            let (start, end) = (random.u32(..20), random.u32(20..40));
            let runs = shadow.runs(start..end).into_iter();
            let actual: Vec<_> = runs.flat_map(|(run, mark)| run.map(move |_| mark.step)).collect();
            assert_eq!(actual, expected[start as usize..end as usize]);
        }
    }
}
