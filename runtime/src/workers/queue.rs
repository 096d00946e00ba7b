//! Decides which worker runs which tests, so that a wide suite is compiled once and not once for each worker.
//!
//! Each small file of scenarios has an owner, which compiles it and runs its tests. All other tests are anyone's.
//! A worker that has run out takes another's, so no slow file keeps the rest waiting.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::plan::PlannedTest;

const LARGEST_BATCH: usize = 128;

pub(super) struct Queue {
    /// Indexes in the plan, rising: those of each worker, and last those that are anyone's.
    waiting: Vec<VecDeque<usize>>,
    /// By file of scenarios.
    owners: FxHashMap<u32, usize>,
}

impl Queue {
    pub fn new(tests: &[PlannedTest], jobs: usize) -> Self {
        let mut waiting = vec![VecDeque::new(); jobs + 1];
        let (mut owners, mut start) = (FxHashMap::default(), 0);
        for run in tests.chunk_by(|a, b| a.scenario_file() == b.scenario_file()) {
            let is_small = jobs > 1 && run.len() * 2 * jobs <= tests.len();
            let owner = run[0].scenario_file().filter(|_| is_small).map(|file| {
                let idlest = (0..jobs).min_by_key(|&worker| waiting[worker].len());
                *owners.entry(file).or_insert(idlest.unwrap_or_default())
            });
            waiting[owner.unwrap_or(jobs)].extend(start..start + run.len());
            start += run.len();
        }
        Self { waiting, owners }
    }

    pub fn has_owners(&self) -> bool {
        !self.owners.is_empty()
    }

    /// Whether the worker compiles the file before any test runs.
    pub fn starts_with(&self, worker: usize, file: u32) -> bool {
        self.owners.get(&file).is_none_or(|&owner| owner == worker)
    }

    pub fn clear(&mut self) {
        self.waiting.iter_mut().for_each(VecDeque::clear);
    }

    /// The earliest tests come first, since results are held until their turn.
    /// Batches shrink toward the end, so that workers finish together.
    pub fn next_batch(&mut self, worker: usize, tests: &[PlannedTest]) -> Option<VecDeque<usize>> {
        let jobs = self.waiting.len() - 1;
        let front = |queue: usize| Some((*self.waiting[queue].front()?, queue));
        let own = [worker, jobs].into_iter().filter_map(front).min();
        let (_, queue) = own.or_else(|| (0..jobs).filter_map(front).min())?;
        let left: usize = self.waiting.iter().map(VecDeque::len).sum();
        let waiting = &mut self.waiting[queue];
        let mut len = left.div_ceil(4 * jobs).min(LARGEST_BATCH).min(waiting.len());
        while len < waiting.len() && tests[waiting[len]].follows(&tests[waiting[len - 1]]) {
            len += 1;
        }
        Some(waiting.drain(..len).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Body;
    use crate::scenarios::Iteration;

    fn plan(sizes: &[u32]) -> Vec<PlannedTest> {
        let test = |file, test| PlannedTest {
            name: String::new(),
            suite: String::new(),
            body: Body::Scenario(Iteration { file, test, number: 0 }),
        };
        (0..).zip(sizes).flat_map(|(file, &size)| (0..size).map(move |it| test(file, it))).collect()
    }

    #[test]
    fn a_small_file_is_compiled_by_one_worker_and_a_large_one_by_all() {
        let queue = Queue::new(&plan(&[2, 2, 50, 2, 2]), 2);
        let files = |worker| (0..5).filter(|&it| queue.starts_with(worker, it)).collect::<Vec<_>>();
        assert_eq!([files(0), files(1)], [[0, 2, 3], [1, 2, 4]]);
    }

    #[test]
    fn every_test_is_given_out_once_even_if_only_one_worker_asks() {
        let tests = plan(&[3, 1, 400, 7, 7, 2, 90]);
        for (jobs, asking) in [(1, 1), (2, 1), (2, 2), (5, 3)] {
            let mut queue = Queue::new(&tests, jobs);
            let batches = (0..asking).cycle().map_while(|worker| queue.next_batch(worker, &tests));
            let mut given: Vec<_> = batches.flatten().collect();
            given.sort();
            assert!(given.into_iter().eq(0..tests.len()));
        }
    }
}
