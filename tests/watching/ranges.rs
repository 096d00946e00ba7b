//! Subscripts and reference modifications beyond their items.

use crate::support::Project;

/// Statements from line 15 on.
fn project(statements: &str) -> Project {
    let data = "01 G.
        05 T PIC X OCCURS 3 INDEXED BY IX.
        05 NEIGHBOUR PIC X VALUE 'N'.
        05 X PIC X(10) VALUE SPACES.
        05 ROOM PIC X(20) VALUE SPACES.
        01 Y PIC X(20).
        01 I PIC S9(4) COMP VALUE 4.
        01 EIGHT PIC 99 VALUE 8.
        01 NONE PIC 99 VALUE 0.";
    Project::new()
        .program("P", data, &format!("{statements}\nGOBACK."))
        .scenario("TEST \"t\". RUN P. THEN VERIFY EIGHT = 8.")
}

#[test]
fn an_overlay_is_a_warning_once_and_happens_as_on_zos() {
    let run = project("PERFORM 3 TIMES\nMOVE 'Z' TO T(I)\nEND-PERFORM")
        .scenario("TEST \"t\". RUN P. THEN VERIFY NEIGHBOUR = 'Z'.")
        .test()
        .passed()
        .says([
            "warning: out-of-range: a subscript of T is 4, not from 1 to 3\n   --> P.cbl:16",
            "warning: P.cbl:16: out-of-range: a subscript of T is 4, not from 1 to 3 (1 test)",
        ]);
    assert_eq!(run.output.matches("--> P.cbl").count(), 1);
}

#[test]
fn every_kind_of_reference_is_watched() {
    let cases = [
        ("MOVE T(NONE) TO Y", "T is 0, not from 1 to 3"),
        ("SET IX TO 5 MOVE T(IX) TO Y", "T is 5, not from 1 to 3"),
        ("IF T(I + 2) = 'A' CONTINUE END-IF", "T is 6, not from 1 to 3"),
        ("IF FUNCTION ORD(T(I + 3)) = 1 CONTINUE END-IF", "T is 7, not from 1 to 3"),
        ("DISPLAY T(I * 2)", "T is 8, not from 1 to 3"),
        ("MOVE X(EIGHT:4) TO Y", "X(8:4) is not within its 10 characters"),
        ("MOVE X(4:EIGHT) TO Y", "X(4:8) is not within its 10 characters"),
        ("MOVE SPACES TO X(I + 1:EIGHT)", "X(5:8) is not within its 10 characters"),
        ("MOVE X(NONE:2) TO Y", "X(0:2) is not within its 10 characters"),
        ("STRING X(EIGHT:I + 1) DELIMITED SIZE INTO Y", "X(8:5) is not within its 10 characters"),
    ];
    let run = project(&cases.map(|it| it.0).join("\n")).test().passed();
    (15..)
        .zip(cases)
        .fold(run, |run, (line, (_, said))| run.says([&format!("{said}\n   --> P.cbl:{line}")]));
}

#[test]
fn what_stays_within_or_is_never_evaluated_is_not_reported() {
    let statements = "MOVE T(I - 1) TO Y
        MOVE X(EIGHT:3) TO Y
        MOVE X(3:EIGHT) TO Y
        MOVE X(EIGHT + 3:NONE) TO Y
        MOVE X(EIGHT + 3:) TO Y
        IF I <= 3 AND T(I) = 'A' CONTINUE END-IF
        SET IX TO 1
        SEARCH T WHEN T(IX) = '?' CONTINUE END-SEARCH";
    project(statements).test().passed().never_says("warning");
}

#[test]
fn linkage_that_is_declared_short_on_purpose_is_not_reported() {
    let data = "01 Y PIC X(20).
        01 N PIC 9 VALUE 9.
        LINKAGE SECTION.
        01 LIST.
        05 ENTRIES PIC X OCCURS 1.
        01 BYTES PIC X.
        01 FIXED PIC X(4).";
    let procedure = "USING LIST BYTES FIXED.
        MOVE ENTRIES(N) TO Y
        MOVE LIST(1:N) TO Y
        MOVE BYTES(N:N) TO Y
        MOVE FIXED(1:N) TO Y
        GOBACK.";
    let commarea = "01 Y PIC X(20).
        LINKAGE SECTION.
        01 DFHCOMMAREA.
        05 C PIC X OCCURS 1 TO 32767 DEPENDING ON EIBCALEN.";
    let run = Project::new()
        .program("MAIN", "01 A PIC X(30) VALUE SPACES.", "CALL 'SUB' USING A A A\nGOBACK.")
        .program("SUB", data, procedure)
        .program(
            "ONLINE",
            commarea,
            "MOVE DFHCOMMAREA(1:EIBCALEN) TO Y\nEXEC CICS RETURN END-EXEC.",
        )
        .scenario(
            "TEST \"a\". RUN MAIN. THEN VERIFY A = SPACES.
             TEST \"b\". RUN ONLINE. COMMAREA Y. THEN VERIFY EIBCALEN = 20.
             TEST \"c\". RUN ONLINE. NO COMMAREA. THEN VERIFY EIBCALEN = 0.",
        )
        .test()
        .passed()
        .says(["FIXED(1:9) is not within its 4 characters\n   --> SUB.cbl:16"]);
    assert_eq!(run.output.matches("-->").count(), 1);
}

#[test]
fn it_can_be_switched_off_or_fail_the_test() {
    let at = |level| {
        project("MOVE 'Z' TO T(I)")
            .element(&format!("<finding kind='out-of-range' level='{level}'/>"))
            .test()
    };
    at("off").passed().never_says("out-of-range");
    at("error").failed().says(["a subscript of T is 4", "P.cbl:15"]).never_says("warning");
}

#[test]
fn ssrange_still_abends() {
    for statement in ["MOVE 'Z' TO T(I)", "MOVE X(EIGHT:4) TO Y"] {
        let project =
            project(statement).edit("zreplay.xml", "copybooks", "options='SSRANGE' copybooks");
        project.test().failed().says(["abend U4038"]).never_says("warning");
        project.zreplay(&["run", "P"]).status(8).says(["abend U4038"]);
    }
}
