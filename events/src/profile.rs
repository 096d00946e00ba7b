//! Where a run's work went.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub programs: Vec<ProgramProfile>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProgramProfile {
    pub total: Work,
    pub paragraphs: Vec<Work>,
}

/// A program's or a paragraph's own share, without what it performs or calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub entered: u64,
    pub statements: u64,
    pub calls: u64,
    #[serde(rename = "time_ns", with = "crate::nanoseconds")]
    pub time: Duration,
    /// The most bytes that a test held while it ran.
    pub peak_storage: u64,
}

impl Work {
    fn add(&mut self, other: &Self) {
        self.entered += other.entered;
        self.statements += other.statements;
        self.calls += other.calls;
        self.time += other.time;
        self.peak_storage = self.peak_storage.max(other.peak_storage);
    }
}

impl Profile {
    /// Keeps programs in order of name, and paragraphs in order of line.
    pub fn add(&mut self, program: ProgramProfile) {
        fn key(program: &ProgramProfile) -> (&str, &str) {
            (&program.total.name, &program.total.path)
        }
        let known = match self.programs.binary_search_by(|it| key(it).cmp(&key(&program))) {
            Ok(index) => &mut self.programs[index],
            Err(index) => return self.programs.insert(index, program),
        };
        known.total.add(&program.total);
        for work in program.paragraphs {
            let order =
                |it: &Work| (&it.path, it.line, &it.name).cmp(&(&work.path, work.line, &work.name));
            match known.paragraphs.binary_search_by(order) {
                Ok(index) => known.paragraphs[index].add(&work),
                Err(index) => known.paragraphs.insert(index, work),
            }
        }
    }
}
