//! Storage that outlasts a task. Each task that has used it still replays alone.

use super::main;
use super::storage::cics;
use crate::support::Project;

const AREA: &str = "01 TOKEN PIC X(16).\nLINKAGE SECTION.\n01 W PIC XXX.";

fn with_other(first: &str, other: &str) -> Project {
    main(AREA, &cics(first))
        .program("SECOND", AREA, &cics(other))
        .element("<region><transaction id='T' program='SECOND'/></region>")
}

#[test]
fn a_later_task_finds_the_cwa_and_its_terminals_tctua() {
    for (area, start, found) in [
        ("CWA", "", "FOUND"),
        ("TCTUA", "TERMID(EIBTRMID)", "FOUND"),
        ("TCTUA", "", "EMPTY"),
        ("TWA", "TERMID(EIBTRMID)", "EMPTY"),
    ] {
        let address = format!("!ADDRESS {area}(ADDRESS OF W)");
        let project = with_other(
            &format!(
                "!START TRANSID('T') {start}\n{address}\nMOVE 'ONE' TO W\n!SYNCPOINT ROLLBACK"
            ),
            &format!("{address}\nIF W = 'ONE' DISPLAY 'FOUND' ELSE DISPLAY 'EMPTY' END-IF"),
        );
        project.zreplay(&["run", "MAIN"]).status(0).says([found]);
        project.records("run MAIN", 0).replay().says(["2 passed"]);
    }
}

#[test]
fn a_task_that_waits_shares_the_cwa_with_those_that_run_meanwhile() {
    let address = "!ADDRESS CWA(ADDRESS OF W)";
    for wait in [
        "!START TRANSID('T')\n!DELAY FOR SECONDS(0)",
        "!RUN TRANSID('T') CHILD(TOKEN)\n!FETCH CHILD(TOKEN) COMPSTATUS(DONE)",
    ] {
        let project = with_other(
            &format!("{address}\nMOVE 'A-Z' TO W\n{wait}\nDISPLAY '<' W(1:2) '>'"),
            &format!("{address}\nMOVE 'B' TO W(2:1) MOVE LOW-VALUE TO W(3:)"),
        );
        let project = project.edit("MAIN.cbl", "01 TOKEN", "01 DONE PIC S9(8) COMP. 01 TOKEN");
        project.zreplay(&["run", "MAIN"]).status(0).says(["<AB>"]);
        let project = project.records("run MAIN", 0);
        project.notices("MAIN.cbl", "'A-Z'", "'A+Z'").notices("SECOND.cbl", "'B'", "'C'");
    }
}

#[test]
fn the_next_screen_keeps_them_and_the_next_test_does_not() {
    for (area, region) in [("CWA", ""), ("TCTUA", ""), ("CWA", "REGION.")] {
        let procedure = format!(
            "IF EIBAID = X'7D'\n!ADDRESS {area}(ADDRESS OF W)\nADD 1 TO W MOVE W TO N END-IF\n!RETURN TRANSID('T')"
        );
        let project = || main("01 N PIC 9.\nLINKAGE SECTION.\n01 W PIC 9 COMP.", &cics(&procedure));
        let steps = "NEXT SCREEN. GIVEN MOVE X'6D' TO EIBAID. NEXT SCREEN. THEN VERIFY N =";
        project().proves(&format!(
            "RUN MAIN. {region} TEST. {steps} {{2|1}}. TEST. THEN VERIFY N = {{1|3}}."
        ));
        let scenario = format!("TEST 'a'. RUN MAIN. {region} {steps} 2.");
        project().scenario(&scenario).records("test", 0).replay().says(["3 passed"]);
    }
}

#[test]
fn shared_storage_that_another_task_could_ask_for_is_an_error() {
    let get = "!GETMAIN SET(ADDRESS OF W) FLENGTH(3) SHARED";
    let error = ["GETMAIN SHARED at", "MAIN.cbl:"];
    for rest in ["", "!ABEND ABCODE('X')", "!DELAY\n!FREEMAIN DATA(W)"] {
        let project = with_other(&format!("{get}\n!START TRANSID('T')\n{rest}"), "");
        project.zreplay(&["run", "MAIN"]).status(8).says(error);
    }
    main(AREA, &cics(&format!("{get}\n!FREEMAIN DATA(W)"))).zreplay(&["run", "MAIN"]).status(0);
    let project = main(AREA, &cics(&format!("{get}\n!RETURN TRANSID('T')")));
    let scenario = "TEST 'a'. RUN MAIN. NEXT SCREEN. THEN VERIFY EIBCALEN = 0.";
    project.scenario(scenario).test().errored().says(error);
}
