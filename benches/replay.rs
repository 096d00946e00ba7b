//! `zreplay test` on the example's inquiry: from its source, map and recording to the verdicts.

use std::fs;
use std::time::Duration;

use tempfile::TempDir;
use zreplay_generator::application::inquiry::known_customer;
use zreplay_generator::recording;

use crate::measure::{Bench, Times, time, zreplay};

pub fn one_task(bench: &Bench) {
    bench.report(
        "one task, source to verdict",
        &replay(1, 2, 100),
        Some(Duration::from_millis(10)),
    );
}

pub fn many_tasks(bench: &Bench) {
    bench.report("10,000 tasks, two workers", &replay(10_000, 2, 9), Some(Duration::from_secs(1)));
    bench.report("10,000 tasks, one worker", &replay(10_000, 1, 9), None);
}

pub fn timelines(bench: &Bench) {
    for options in [&[][..], &["--json", "e.json"], &["--json", "e.json", "--trace"]] {
        let what = format!("100,000 tasks {}", options.join(" "));
        bench.report(&what, &replay_with(options, 100_000, 2, 3), None);
    }
}

/// The programs are copies, which a benchmark may change.
pub fn project(tasks: usize) -> TempDir {
    let folder = TempDir::new().unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
    for name in ["CUSTINQ.cbl", "CUSTMENU.cbl"] {
        fs::copy(format!("{example}/cobol/{name}"), folder.path().join(name)).unwrap();
    }
    let configuration = format!(
        "<source programs='*.cbl' copybooks='{example}/copy' maps='{example}/bms'/>
         <playback files='tasks.plbck'/>"
    );
    fs::write(folder.path().join("zreplay.xml"), configuration).unwrap();
    fs::write(
        folder.path().join("tasks.plbck"),
        recording(std::iter::repeat_n(known_customer(), tasks)),
    )
    .unwrap();
    folder
}

fn replay(tasks: usize, workers: usize, runs: usize) -> Times {
    replay_with(&[], tasks, workers, runs)
}

fn replay_with(options: &[&str], tasks: usize, workers: usize, runs: usize) -> Times {
    let folder = project(tasks);
    let mut command = zreplay();
    command.args(["test", "--jobs", &workers.to_string()]).args(options).current_dir(&folder);
    time(&mut command, runs, &format!(": {tasks} passed"))
}
