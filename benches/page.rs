//! The HTML report of 100,000 tests: its size, and its speed in Chromium.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::measure::{Bench, zreplay};

pub fn page(_: &Bench) {
    let folder = crate::replay::project(100_000);
    let measure = |what: &str, status: i32| {
        let (mut command, start) = (zreplay(), Instant::now());
        command.args(["test", "--html", "r.html"]).current_dir(&folder).stdout(Stdio::null());
        assert_eq!(command.status().unwrap().code(), Some(status));
        println!("a page of 100,000 tests that {what}, run and written in {:.1?}", start.elapsed());
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../report/browser/measure.js");
        let mut browser = Command::new("node");
        browser.args([script, "r.html", "task 99999"]).current_dir(&folder);
        assert!(browser.status().expect("Node starts").success());
    };
    measure("pass", 0);
    let program = folder.path().join("CUSTINQ.cbl");
    let broken = fs::read_to_string(&program).unwrap().replace("ADD 1 TO", "ADD 2 TO");
    fs::write(program, broken).unwrap();
    measure("diverge", 4);
}
