//! Files, queues, storage and time, with no recorded answer.

use zreplay_calls::cics;
use zreplay_generator::*;

use super::main_program;

const VIEWS: &str = "LINKAGE SECTION.\n01 GOTTEN PIC X(4).\n01 QUEUED PIC X(4).";

#[test]
fn browse_commands_need_a_browse_with_their_reqid() {
    let procedure = "?READNEXT FILE('F') RIDFLD(WS-KEY) INTO(WS-DATA)
        ?RESETBR FILE('F') RIDFLD(WS-KEY)
        ?STARTBR FILE('F') RIDFLD(WS-KEY)
        ?STARTBR FILE('F') RIDFLD(WS-KEY)
        ?READNEXT FILE('F') RIDFLD(WS-KEY) INTO(WS-DATA)
        ?ENDBR FILE('F') REQID(1)
        ?ENDBR FILE('G')
        ?ENDBR FILE('F') REQID(0)
        !ENDBR FILE('F')";
    let run = main_program("", procedure).task("RECORDS_EXIST").failed().says(["AEIP"]);
    run.displayed("016/034|016/036|000/000|016/033|000/000|016/035|016/035|000/000");
}

#[test]
fn rewrite_and_delete_need_a_record_that_is_held() {
    let read = "READ FILE('F') RIDFLD(WS-KEY) INTO(WS-DATA)";
    let rewrite = "?REWRITE FILE('F') FROM(WS-DATA)";
    let procedure = format!(
        "!{read}\n{rewrite}
         !{read} UPDATE\n?{read} UPDATE\n{rewrite}\n?DELETE FILE('F')
         !{read} UPDATE\n!SYNCPOINT\n{rewrite}
         !{read} UPDATE TOKEN(WS-WORD)\n{rewrite} TOKEN(WS-WORD)\n{rewrite} TOKEN(WS-WORD)
         ?DELETE FILE('F') RIDFLD(WS-KEY)"
    );
    let run = main_program("", &procedure).task("RECORDS_EXIST").passed();
    run.displayed("016/030|016/028|000/000|016/031|016/030|000/000|016/047|000/000");
}

#[test]
fn after_a_what_if_a_recorded_endbr_is_refused_if_its_browse_never_started() {
    let on_file = |command| Step::new(command).input("FILE", text("F", 8)).option("RESP");
    let steps = [
        on_file(&cics::STARTBR).input("RIDFLD", text("K1", 2)),
        on_file(&cics::ENDBR),
        cics_return(None),
    ];
    let procedure = "MOVE '016' TO WS-EXPECTED
        ?STARTBR FILE('F') RIDFLD(WS-KEY)\n?ENDBR FILE('F')\nMOVE R1 TO WS-RESULT";
    let project = main_program("", procedure).tasks([cics_task("MAIN", None, steps)]);
    project.task("BROWSE_FAILS").passed().displayed("013/080|016/035");
}

#[test]
fn queue_items_are_numbered_and_a_deleted_queue_is_gone() {
    let write = "WRITEQ TS QUEUE('Q') FROM(WS-DATA) ITEM(WS-HALF)";
    let procedure = format!(
        "!DELETEQ TS QUEUE('Q')\n?READQ TS QUEUE('Q') INTO(WS-DATA)
         !{write}\n!{write}\nMOVE WS-HALF TO R1\nDISPLAY R1
         ?{write} REWRITE\nMOVE 3 TO WS-HALF\n?{write} REWRITE\n?{write} LENGTH(0)
         !READQ TS QUEUE('Q') INTO(WS-DATA)"
    );
    let run = main_program("", &procedure).task("PLAIN").errored().says(["nothing answers READQ"]);
    run.displayed("044/000|002|000/000|026/000|022/000");
}

#[test]
fn getmain_and_readq_set_have_storage_behind_them() {
    let procedure = "!GETMAIN SET(ADDRESS OF GOTTEN) FLENGTH(4) INITIMG(WS-KEY)
        !READQ TS QUEUE('Q') SET(ADDRESS OF QUEUED) LENGTH(WS-HALF)
        MOVE QUEUED TO GOTTEN(1:WS-HALF - 1)
        DISPLAY GOTTEN
        ?FREEMAIN DATA(GOTTEN)
        ?FREEMAIN DATA(GOTTEN)
        ?FREEMAIN DATA(WS-DATA)";
    let run = main_program(VIEWS, procedure).task("HAS_AN_ITEM").passed();
    run.displayed("ITEK|000/000|016/001|016/001");
}

#[test]
fn a_getmain_that_fails_gives_a_null_pointer() {
    let getting = |len| {
        let procedure = format!(
            "SET WS-POINTER TO ADDRESS OF WS-DATA\n?GETMAIN SET(WS-POINTER) FLENGTH({len})
             IF WS-POINTER = NULL DISPLAY 'null' END-IF"
        );
        main_program("", &procedure)
    };
    getting(0).task("PLAIN").passed().displayed("022/001|null");
    getting(8).task("NO_STORAGE").passed().displayed("042/000|null");
}

/// Each loop would pass the limit of storage if nothing were given back.
#[test]
fn storage_is_given_back_by_freemain_and_by_the_next_set() {
    let procedure = "!PUT CONTAINER('ONE') CHANNEL('TALK') FROM(WS-DATA)
        PERFORM 40000 TIMES
        !GETMAIN SET(WS-POINTER) FLENGTH(32000)
        !FREEMAIN DATAPOINTER(WS-POINTER)
        !GET CONTAINER('ONE') CHANNEL('TALK') SET(WS-POINTER) FLENGTH(WS-WORD)
        END-PERFORM";
    let project = main_program("", procedure).exits("cics_tasks");
    project.zreplay(&["test", "PLAIN", "--timeout", "120"]).passed();
}

#[test]
fn the_work_areas_are_the_same_at_every_level() {
    for area in ["CWA", "TWA", "TCTUA"] {
        let address = format!("!ADDRESS {area}(ADDRESS OF GOTTEN)");
        let other = format!(
            "{address}\nDISPLAY GOTTEN\n!ADDRESS COMMAREA(WS-POINTER)
             IF WS-ADDRESS = X'FF000000' DISPLAY 'none' END-IF"
        );
        main_program(VIEWS, &format!("{address}\nMOVE 'SEEN' TO GOTTEN\n!LINK PROGRAM('TARGET')"))
            .cics("TARGET", VIEWS, &other)
            .task("PLAIN")
            .passed()
            .displayed("SEEN|none");
    }
}

#[test]
fn a_delay_moves_the_clock_unless_it_is_out_of_range() {
    let procedure = "?DELAY FOR HOURS(1) MINUTES(60)\n?DELAY INTERVAL(60)\n?DELAY FOR MINUTES(90)
        !ASKTIME ABSTIME(NOW)\n!FORMATTIME ABSTIME(NOW) TIME(WS-RESULT) TIMESEP\nDISPLAY WS-RESULT
        MOVE -1 TO NOW\n?FORMATTIME ABSTIME(NOW) TIME(WS-RESULT)";
    let run = main_program("01 NOW PIC S9(15) COMP-3.", procedure).task("PLAIN").passed();
    run.displayed("016/005|016/006|000/000|13:30:00|016/001");
}

#[test]
fn an_abstime_keeps_its_eight_bytes_however_its_item_is_declared() {
    let procedure =
        "!ASKTIME ABSTIME(NOW)\n!FORMATTIME ABSTIME(NOW) YYYYMMDD(WS-RESULT)\nDISPLAY WS-RESULT";
    for picture in ["S9(8) COMP", "S9(15) COMP", "X(8)", "S9(15) COMP-3"] {
        let data = format!("01 NOW PIC {picture}.");
        main_program(&data, procedure).task("PLAIN").passed().displayed("20250115");
    }
}

#[test]
fn deedit_keeps_digits_and_a_sign_and_leaves_one_byte_alone() {
    let edit = |(value, len)| {
        format!(
            "MOVE '{value}' TO WS-RESULT\n!BIF DEEDIT FIELD(WS-RESULT) LENGTH({len})\nDISPLAY WS-RESULT\n"
        )
    };
    let procedure: String = [("$1,2.50", 8), ("4-5/B", 5), ("12-", 3), ("*", 1)].map(edit).concat();
    main_program("", &procedure).task("PLAIN").passed().displayed("00001250|0045B|01K|*");
}

#[test]
fn a_terminal_is_no_session_with_another_system() {
    let procedure = "?ASSIGN PRINSYSID(WS-DATA) PROGRAM(WS-RESULT)\nDISPLAY WS-RESULT";
    main_program("", procedure).task("PLAIN").passed().displayed("016/005|MAIN");
}

#[test]
fn a_timers_event_is_posted_once_it_has_been_waited_for() {
    let procedure = "!POST INTERVAL(5) SET(WS-POINTER)
        !ADDRESS SET(ADDRESS OF GOTTEN) USING(WS-POINTER)
        IF GOTTEN = LOW-VALUES DISPLAY 'pending' END-IF
        !WAIT EVENT ECADDR(WS-POINTER)
        IF GOTTEN = X'40008000' DISPLAY 'posted' END-IF";
    main_program(VIEWS, procedure).task("PLAIN").passed().displayed("pending|posted");
}
