//! Who last set the fields of a finding.

use super::counter;
use crate::support::{Project, inquiry};

#[test]
fn a_false_verify_names_the_last_writer_at_that_moment() {
    let text = "TEST \"t\". RUN COUNTER.
        AFTER CALL \"BUMP\": VERIFY N = 1 AND T(1) = 'X' AND UNSET = 1.
        THEN VERIFY N = 1.";
    counter().scenario(text).test().failed().says_in_order([
        "N was last set by ADD at BUMP.cbl:8\n    8 |     ADD 1 TO L",
        "T was last set by MOVE at COUNTER.cbl:13, in MAIN",
        "UNSET was never set, but for any VALUE clause",
        "N was last set by MOVE at COUNTER.cbl:16, in MAIN",
        "1 call, 2 assertions",
    ]);
}

#[test]
fn what_initialize_passes_over_keeps_its_writer() {
    let procedure = "MOVE 'A' TO X\nINITIALIZE G REPLACING NUMERIC BY 0\nGOBACK.";
    Project::new()
        .program("P", "01 G.\n05 X PIC X.\n05 N PIC 9(4) COMP.", procedure)
        .scenario("TEST \"t\". RUN P. THEN VERIFY X = 'B' OR N = 1.")
        .test()
        .says(["X was last set by MOVE at P.cbl:9", "N was last set by INITIALIZE at P.cbl:10"]);
}

#[test]
fn a_divergence_names_the_last_writer() {
    let project = inquiry::project("INQUIRY", [42]);
    let project = project.edit("INQUIRY.cbl", "WHEN 0 MOVE 0 TO", "WHEN 0 MOVE 5 TO");
    let line = project.place("INQUIRY.cbl", "WHEN 0 MOVE 5");
    project.test().diverged().says([&format!("CA-RETURN-CODE was last set by MOVE at {line}")]);
    let project = project.edit("INQUIRY.cbl", "MOVE CA-ID TO WS-ID", "COMPUTE WS-ID = CA-ID + 1");
    let line = project.place("INQUIRY.cbl", "COMPUTE");
    project.test().diverged().says([&format!("WS-ID was last set by COMPUTE at {line}")]);
}

#[test]
fn native_exits_are_not_called_again() {
    let project =
        Project::new().program("INQUIRY", inquiry::DATA, inquiry::PROCEDURE).exits("side_effects");
    let [other, writeq] = ["WHEN OTHER", "WRITEQ"].map(|it| project.place("INQUIRY.cbl", it));
    project.test().failed().says_in_order([
        &format!("CA-NAME was last set by the exit renames at {writeq}"),
        &format!("CA-RETURN-CODE was last set by MOVE at {other}"),
        "CA-ID was last set by the exit loads",
        "3 assertions",
    ]);
    assert_eq!(project.read("calls.log"), "init\ntest\nadded\ncall\n");
}

#[test]
fn a_changed_baseline_names_the_last_writer() {
    let project = counter().scenario("TEST \"t\". RUN COUNTER. BASELINE TOTALS.");
    project.test().failed();
    project.zreplay(&["review", "--accept"]).status(0);
    let project = project.edit("COUNTER.cbl", "MOVE ZEROS TO TOTALS", "MOVE '0011' TO RAW");
    project.test().failed().says(["T(1) and T(2) were last set by MOVE at COUNTER.cbl:16"]);
}

#[test]
fn only_the_first_hundred_failures_are_repeated_whatever_the_workers() {
    let tests: String =
        (1..=130).map(|n| format!("TEST \"t{n}\". RUN COUNTER. THEN VERIFY N = 1.\n")).collect();
    let project = counter().scenario(&tests);
    for jobs in ["1", "3"] {
        let run = project.zreplay(&["test", "-j", jobs]).failed();
        assert_eq!(run.output.matches("N was last set").count(), 100);
        run.says_in_order(["FAILED  t101", "after 100 failures", "FAILED  t102"]);
    }
}

#[test]
fn a_repeat_adds_nothing_to_coverage_and_watching_takes_nothing_from_it() {
    let project = counter().scenario("TEST \"t\". RUN COUNTER. THEN VERIFY N = 1.");
    let lcov = |options: &[&str]| {
        let run = project.zreplay(&[&["test", "--lcov", "c.info"], options].concat());
        run.failed().says(["N was last set"]);
        project.read("c.info")
    };
    let plain = lcov(&[]);
    assert!(plain.contains("DA:16,1\n") && plain.contains("DA:19,2\n"), "{plain}");
    assert_eq!(lcov(&["--profile", "--trace=statements"]), plain);
}

#[test]
fn one_tests_iterations_leave_repeats_for_the_next_test() {
    let text = "TEST \"many\". RUN COUNTER. VARYING N FROM 1 TO 50. VARYING UNSET OVER 1, 2, 3.
        THEN VERIFY N = 1.
        TEST \"next\". RUN COUNTER. THEN VERIFY T(1) = 'X'.";
    let run = counter().scenario(text).zreplay(&["test", "--trace", "-j", "2"]).failed();
    assert_eq!(run.output.matches("N was last set").count(), 5);
    run.says(["T was last set by MOVE at COUNTER.cbl:16"]);
}

#[test]
fn a_repeat_that_is_too_slow_leaves_the_verdict_alone() {
    let data = "01 N PIC 9 VALUE 0.\n01 G.\n05 E PIC 9 OCCURS 5000.";
    Project::new()
        .program("P", data, "PERFORM 30000 TIMES\nINITIALIZE G\nEND-PERFORM\nGOBACK.")
        .scenario("TEST \"t\". RUN P. THEN VERIFY N = 1.")
        .zreplay(&["test", "--timeout", "3"])
        .failed()
        .says(["the test is too long to repeat", "1 assertion"]);
}

#[test]
fn a_field_that_a_clause_or_the_answer_set_says_so() {
    let text = "TEST \"t\". RUN INQUIRY. PLAYING \"r.plbck\" TASK 1.
        BEFORE CICS WRITEQ TD: VERIFY CA-NAME = 'X' AND CA-ID = 1.
        BEFORE CICS RETURN: MOVE 3 TO CA-RETURN-CODE.
        THEN VERIFY CA-RETURN-CODE = 0.";
    let project = inquiry::project("INQUIRY", [42]).scenario(text);
    let select = project.place("INQUIRY.cbl", "EXEC SQL SELECT");
    project.test().failed().says_in_order([
        &format!("CA-NAME was last set by SELECT on CUSTOMER at {select}"),
        "CA-ID was last set by the test's input",
        "CA-RETURN-CODE was last set by MOVE at t.scenario:3",
    ]);
}
