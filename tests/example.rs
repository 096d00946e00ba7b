//! The example application, its sample exits, and the guide that uses it.

use std::fs;

use zreplay_generator::application;

use crate::support::{Project, guide_examples, library, repository};

/// The repository as it is after `cargo build --release`.
fn checkout() -> Project {
    let exits = library("sample_exits");
    let built = format!("target/release/{}", exits.file_name().unwrap().display());
    Project::new().copy(&repository().join("examples"), "examples").copy(&exits, &built)
}

const TEST: [&str; 3] = ["test", "-c", "examples/zreplay.xml"];

#[test]
fn the_recordings_are_what_the_generator_writes() {
    for (name, bytes) in application::recordings() {
        let committed = fs::read(repository().join("tests/generator/recordings").join(name)).unwrap();
        assert!(committed == bytes, "{name} is out of date: cargo run -p zreplay-generator");
    }
}

#[test]
fn the_example_passes_and_shows_its_what_ifs() {
    checkout().zreplay(&TEST).passed().says([
        "PASSED  inquiry.plbck task 1",
        "PASSED  sample_exits TEST_CUSTOMER_IS_GONE",
        "PASSED  a missing customer is reported",
        "what-if: ",
        "executed: CARDSTOP, CUSTINQ, CUSTMENU, INTEREST, LATEFEE, PAYMENTS",
        "played, not executed: AUDITLOG, DAYCOUNT",
    ]);
}

#[test]
fn the_regression_that_the_example_suggests_is_caught() {
    let project = checkout().edit(
        "examples/cobol/CUSTINQ.cbl",
        "ADD WS-BALANCE TO",
        "SUBTRACT WS-BALANCE FROM",
    );
    let run = project.zreplay(&TEST).status(4);
    run.says_in_order([
        "DIVERGED  inquiry.plbck task 1",
        "CA-TOTAL-BALANCE",
        "1174.75",
        "-1174.75",
    ]);
}

#[test]
fn each_suite_catches_a_fault_in_what_it_covers() {
    let faults = [
        ("cics.scenario", "CUSTMENU", " PF3(SIGN-OFF)", ""),
        ("db2.scenario", "CUSTINQ", "WHEN 100  ", "WHEN 101  "),
        ("ims.scenario", "CARDSTOP", "SET CARD-IS-STOPPED TO TRUE", "CONTINUE"),
        ("mq.scenario", "PAYMENTS", "> 5000", ">= 5000"),
        ("files.scenario", "INTEREST", "MOVE 4 TO", "MOVE 0 TO"),
        ("calls.scenario", "INTEREST", "RETURN-CODE NOT = 0", "RETURN-CODE > 8"),
        ("fragments.scenario", "CUSTINQ", "<= 5", "< 5"),
        ("tables.scenario", "INTEREST", " ROUNDED", ""),
        ("dates.scenario", "LATEFEE", "> 10", "> 11"),
        ("LATEFEE.cbl", "LATEFEE", "0.02, 50", "0.02, 51"),
    ];
    for (suite, program, old, new) in faults {
        let project = Project::example().edit(&format!("cobol/{program}.cbl"), old, new);
        let run = project.test();
        let is_its_failure = |line: &str| line.contains("--> ") && line.contains(suite);
        assert!(run.output.lines().any(is_its_failure), "{suite} missed {new:?}\n{}", run.output);
    }
}

#[test]
fn every_exit_of_the_guide_fires_and_its_assertions_hold() {
    assert!(guide_examples().count() > 0);
    for (name, code) in guide_examples() {
        let is_own_test = code.contains("test.play(") || code.contains("test.run(");
        let confined = if is_own_test { "" } else { "tests='inquiry.plbck task 1' " };
        let project = Project::example().exits(&name).edit(
            "zreplay.xml",
            "<testcase ",
            &format!("<testcase {confined}"),
        );
        project.test().passed().never_says(" 0 assertions");
    }
}
