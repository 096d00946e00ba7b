//! Each test's last run, kept in a folder beside the configuration.
//!
//! It is a convenience and decides no verdict, so a file that is damaged counts as none.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use zreplay_events::{TestResult, Verdict};

const FOLDER: &str = ".zreplay";

/// The suite, the name, the verdict's word, and the seconds since 1970.
type Row<'a> = (&'a str, &'a str, &'a str, i64);

/// The file as it was read: a checksum, then rows.
pub struct History(Vec<u8>);

#[derive(Clone, Copy)]
pub struct LastRun<'a> {
    pub verdict: &'a str,
    pub time: i64,
}

impl LastRun<'_> {
    pub fn went_wrong(self) -> bool {
        ![Verdict::Passed, Verdict::Skipped].iter().any(|it| it.word() == self.verdict)
    }
}

fn folder(config: &Path) -> PathBuf {
    config.with_file_name(FOLDER)
}

/// Configurations may share a folder.
fn file(config: &Path) -> PathBuf {
    folder(config).join(format!("{}.runs", config.file_name().unwrap_or_default().display()))
}

impl History {
    pub fn read(config: &Path) -> Self {
        Self(std::fs::read(file(config)).unwrap_or_default())
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let checked = self
            .0
            .split_first_chunk()
            .filter(|(sum, rows)| **sum == crc32fast::hash(rows).to_le_bytes());
        rows(checked.map_or(&[], |it| it.1))
    }

    /// By suite and name. Of tests that share both, one that went wrong stands for all.
    pub fn last_runs(&self) -> HashMap<(&str, &str), LastRun<'_>> {
        let mut runs = HashMap::new();
        for (suite, name, verdict, time) in self.rows() {
            let run = LastRun { verdict, time };
            let known = runs.entry((suite, name)).or_insert(run);
            if run.went_wrong() {
                *known = run;
            }
        }
        runs
    }
}

fn rows(mut bytes: &[u8]) -> impl Iterator<Item = Row<'_>> {
    std::iter::from_fn(move || {
        let row;
        (row, bytes) = postcard::take_from_bytes(bytes).ok()?;
        Some(row)
    })
}

/// The results of the run that is going on.
pub struct Results {
    rows: Vec<u8>,
    time: i64,
}

impl Results {
    pub fn new() -> Self {
        Self { rows: Vec::new(), time: jiff::Timestamp::now().as_second() }
    }

    pub fn add(&mut self, test: &TestResult) {
        let row: Row = (&test.suite, &test.name, test.verdict.word(), self.time);
        let _ = postcard::to_io(&row, &mut self.rows);
    }

    /// Unless the run had every test, the others keep their entries.
    pub fn save(self, config: &Path, had_every_test: bool) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let mut kept = Vec::new();
        if !had_every_test {
            let new: std::collections::HashSet<_> =
                rows(&self.rows).map(|row| (row.0, row.1)).collect();
            for row in History::read(config).rows().filter(|row| !new.contains(&(row.0, row.1))) {
                postcard::to_io(&row, &mut kept).map_err(io::Error::other)?;
            }
        }
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(&kept);
        checksum.update(&self.rows);
        let folder = folder(config);
        std::fs::create_dir_all(&folder)?;
        if !folder.join(".gitignore").exists() {
            std::fs::write(folder.join(".gitignore"), "*\n")?;
        }
        // The checksum stands in for waiting on the disk, which would take longer than a small suite does.
        zreplay_runtime::interrupt::uninterrupted(|| {
            let mut new = tempfile::NamedTempFile::new_in(&folder)?;
            new.write_all(&checksum.finalize().to_le_bytes())?;
            new.write_all(&kept)?;
            new.write_all(&self.rows)?;
            new.persist(file(config))?;
            Ok(())
        })
    }
}
