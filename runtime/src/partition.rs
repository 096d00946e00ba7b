//! Shares a plan's tests among several runs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use zreplay_events::{Event, Part, Unfired};

use crate::plan::{Body, Plan, PlannedTest};

/// What a plan has been cut down to.
pub(crate) struct Share {
    /// Without what only the run can tell.
    part: Part,
    /// Of the names of all parts' tests.
    names: u32,
    /// The parts together are a whole run, and this is not the only one.
    defers_unfired: bool,
}

/// Whether the two must run in one process: one of IBM's suites runs in order, and only all of a test's iterations
/// can show that a clause never fires.
fn belong_together(earlier: &PlannedTest, later: &PlannedTest) -> bool {
    later.follows(earlier)
        || matches!((&earlier.body, &later.body), (Body::Scenario(a), Body::Scenario(b))
            if (a.file, a.test) == (b.file, b.test))
}

/// The part, from 0, of each group of tests. The largest go first, each to the part that has least so far.
fn deal(sizes: &[usize], parts: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&group| Reverse(sizes[group]));
    let mut loads: BinaryHeap<_> = (0..parts.min(sizes.len())).map(|it| Reverse((0, it))).collect();
    let mut dealt = vec![0; sizes.len()];
    for group in order {
        if let Some(mut least) = loads.peek_mut() {
            let Reverse((load, part)) = &mut *least;
            (*load, dealt[group]) = (*load + sizes[group], *part);
        }
    }
    dealt
}

impl Plan {
    /// Keeps part `index` of `count`, from 1. It depends on nothing but the list of tests.
    pub fn partition(&mut self, index: usize, count: usize) {
        let sizes: Vec<_> = self.tests.chunk_by(belong_together).map(<[_]>::len).collect();
        let parts = deal(&sizes, count).into_iter().zip(sizes);
        let wanted: Vec<_> =
            parts.flat_map(|(part, size)| std::iter::repeat_n(part + 1 == index, size)).collect();
        let mut names = crc32fast::Hasher::new();
        for test in &self.tests {
            names.update(test.name.as_bytes());
            names.update(&[0]);
        }
        let places = (0..).zip(&wanted).filter(|it| *it.1).map(|it| it.0).collect();
        self.share = Some(Share {
            part: Part { tests: self.tests.len(), places, ..Part::default() },
            names: names.finalize(),
            defers_unfired: !self.is_filtered && count > 1,
        });
        self.retain(wanted);
        self.is_filtered |= count > 1;
    }
}

impl Share {
    /// `unfired` has an error for each exit that has not fired in this part.
    pub fn event(&self, sources: u32, unfired: impl Iterator<Item = Event>) -> Event {
        let unfired = unfired.filter(|_| self.defers_unfired).filter_map(|event| match event {
            Event::RunError { name, finding } => Some(Unfired { name, finding }),
            _ => None,
        });
        Event::Part(Box::new(Part {
            sources_checksum: sources,
            tests_checksum: self.names,
            unfired: unfired.collect(),
            ..self.part.clone()
        }))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_part_is_ahead_of_another_by_more_than_its_smallest_group() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let sizes: Vec<_> = (0..random.usize(0..30)).map(|_| random.usize(1..20)).collect();
            let count = random.usize(1..8);
            let dealt = super::deal(&sizes, count);
            let groups =
                |part| sizes.iter().zip(&dealt).filter(move |it| *it.1 == part).map(|it| it.0);
            let loads: Vec<usize> = (0..count).map(|part| groups(part).sum()).collect();
            assert_eq!(loads.iter().sum::<usize>(), sizes.iter().sum::<usize>());
            for (part, load) in loads.iter().enumerate() {
                assert!(load - loads.iter().min().unwrap() <= *groups(part).min().unwrap_or(&0));
            }
        }
    }
}
