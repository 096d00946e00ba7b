use zreplay_runtime::Response;
use zreplay_runtime::trials::{Answerer, Case, End, Opening, Store, Trials, When};

use crate::trials_of;

const INQUIRY: &str = "
    DATA DIVISION. WORKING-STORAGE SECTION.
    01 REC PIC X(2). 01 RC PIC S9(8) COMP.
    LINKAGE SECTION. 01 DFHCOMMAREA. 05 CA-KEY PIC X(2).
    PROCEDURE DIVISION.
    IF EIBCALEN = 0 EXEC CICS ABEND ABCODE('NONE') END-EXEC END-IF
    EXEC CICS READ FILE('F') INTO(REC) RIDFLD(CA-KEY) RESP(RC)
    END-EXEC
    IF RC = 0 DISPLAY CA-KEY REC ELSE DISPLAY 'FAILED' END-IF
    EXEC CICS RETURN END-EXEC.";

fn store(trials: &Trials, openings: &[Opening], name: &str, bytes: &[u8]) -> Store {
    let opening = openings.iter().find(|it| trials.module().layout.name(it.item) == name).unwrap();
    Store { record: opening.record, offset: opening.offset, bytes: bytes.into() }
}

#[test]
fn a_case_gives_the_commarea_and_each_answer() {
    let (mut trials, mut case) = (trials_of(INQUIRY, ""), Case::default());
    let empty = trials.run(&case);
    assert_eq!(empty.displayed, ["    "]);
    let read = &empty.calls[0];
    case.store(When::Start, store(&trials, &empty.start, "DFHCOMMAREA", b"\xF4\xF2"));
    case.store(read.when, store(&trials, &read.openings, "REC", b"\xC1\xC2"));
    assert_eq!(trials.run(&case).displayed, ["42AB"]);
    case.respond(read.when, Some(Response::Cics { resp: 13, resp2: 0 }));
    let failed = trials.run(&case);
    assert_eq!(failed.displayed, ["FAILED"]);
    assert_eq!(failed.counts.branches, [0, 1, 0, 1]);
}

#[test]
fn a_length_of_zero_takes_the_commarea_away() {
    let (mut trials, mut case) = (trials_of(INQUIRY, ""), Case::default());
    let start = trials.run(&case).start;
    case.store(When::Start, store(&trials, &start, "EIBCALEN", &[0, 0]));
    assert!(matches!(trials.run(&case).end, End::Abend { code, .. } if code == "NONE"));
}

#[test]
fn the_clauses_of_the_test_win_over_the_case() {
    let pins = "GIVEN MOVE '77' TO CA-KEY. INSTEAD OF CICS READ: MOVE 'XY' TO REC.";
    let (mut trials, mut case) = (trials_of(INQUIRY, pins), Case::default());
    let start = trials.run(&case).start;
    case.store(When::Start, store(&trials, &start, "DFHCOMMAREA", b"\xF4\xF2"));
    let run = trials.run(&case);
    assert_eq!(run.displayed, ["77XY"]);
    assert_eq!(run.calls[0].answerer, Answerer::Clause);
}

#[test]
fn a_cursor_ends_after_its_rows_and_a_runaway_is_halted() {
    let source = "
        DATA DIVISION. WORKING-STORAGE SECTION.
        EXEC SQL INCLUDE SQLCA END-EXEC. 01 N PIC S9(4) COMP.
        EXEC SQL DECLARE C CURSOR FOR SELECT N FROM T END-EXEC.
        PROCEDURE DIVISION.
        EXEC SQL OPEN C END-EXEC
        PERFORM UNTIL SQLCODE = 100
        EXEC SQL FETCH C INTO :N END-EXEC END-PERFORM GOBACK.";
    let (mut trials, mut case) = (trials_of(source, ""), Case::default());
    let first = trials.run(&case);
    assert_eq!(first.calls.len(), 3);
    let When::Call(fetch, _) = first.calls[1].when else { panic!("a call is not the start") };
    case.rows.insert(fetch, 5);
    assert_eq!(trials.run(&case).calls.len(), 7);
    case.rows.insert(fetch, u32::MAX);
    assert!(matches!(trials.run(&case).end, End::Halted { .. }));
}
