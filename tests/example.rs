//! The example application, its sample exits, and the guide that uses it.

use std::fs;
use std::process::Command;

use zreplay_generator::application;

use crate::support::{Project, Run, guide_examples, library, repository};

/// The repository as it is after `cargo build --release`.
fn checkout() -> Project {
    let exits = library("sample_exits");
    let built = format!("target/release/{}", exits.file_name().unwrap().display());
    Project::new().copy(&repository().join("examples"), "examples").copy(&exits, &built)
}

const TEST: [&str; 3] = ["test", "-c", "examples/zreplay.xml"];

#[test]
fn the_generated_recordings_are_what_the_generator_writes() {
    for (name, bytes) in application::recordings() {
        let committed =
            fs::read(repository().join("tests/generator/recordings").join(name)).unwrap();
        assert!(committed == bytes, "{name} is out of date: cargo run -p zreplay-generator");
    }
}

#[test]
#[ignore = "needs s3270"]
fn remade_recordings_agree_with_the_committed_ones_and_replay() {
    let project = checkout();
    let (committed, remade) =
        (repository().join("examples/recordings"), project.path("examples/recordings"));
    fs::remove_dir_all(&remade).unwrap();
    fs::create_dir(&remade).unwrap();
    let script = project.path("examples/region/record.sh");
    Run::of(Command::new("bash").arg(script).arg(env!("CARGO_BIN_EXE_zreplay"))).passed();
    let paths = fs::read_dir(&committed).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "zrec")).collect();
    assert_eq!(paths.len(), fs::read_dir(&remade).unwrap().count());
    for old in paths {
        let new = remade.join(old.file_name().unwrap());
        let files = [old.to_str().unwrap(), new.to_str().unwrap()];
        project.zreplay(&["diff", files[0], files[1], "-c", "examples/zreplay.xml"]).passed();
    }
    project.zreplay(&TEST).passed();
}

#[test]
fn a_message_program_under_test_gets_the_psb_of_its_name() {
    let test = ["test", "a card is stopped", "-c", "region/zreplay.xml"];
    Project::example().zreplay(&test).passed();
    let project = Project::example().edit("region/cards.txt", "40001234A", "40001234S");
    project.zreplay(&test).failed().says(["ALREADY STOPPED"]);
    let project = Project::example().edit("region/CARDSTOP.psb", "=CARDSTOP", "=OTHER");
    project.zreplay(&test).errored().says(["has no PSB"]);
}

#[test]
fn the_example_passes_and_shows_its_what_ifs() {
    checkout().zreplay(&TEST).passed().says([
        "PASSED  inquiry.zrec task 1",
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
    run.says_in_order(["DIVERGED  inquiry.zrec task 1", "CA-TOTAL-BALANCE", "1174.75", "-1174.75"]);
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
        let confined = if is_own_test { "" } else { "tests='inquiry.zrec task 1' " };
        let project = Project::example().exits(&name).edit(
            "zreplay.xml",
            "<testcase ",
            &format!("<testcase {confined}"),
        );
        project.test().passed().never_says(" 0 assertions");
    }
}
