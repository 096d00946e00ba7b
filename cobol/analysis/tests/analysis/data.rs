use zreplay_analysis::Survey;
use zreplay_ir::Usage;

use crate::{check, check_all, compile, program};

#[test]
fn an_item_is_set_by_whatever_reaches_its_bytes() {
    check(
        "01 VALUED PIC X VALUE 'A'. 01 UNSET PIC X. 01 P POINTER.
         01 G. 05 IN-GROUP PIC X. 01 H. 05 H1 PIC X. 05 H2 PIC X.
         01 BASE PIC 9. 01 OTHER-VIEW REDEFINES BASE PIC X.
         01 POINTED PIC X. 01 SHARED PIC X EXTERNAL.
         01 PASSED. 05 HEAD PIC X. 05 TAIL PIC X.
         LINKAGE SECTION. 01 GIVEN PIC X.",
        "USING GIVEN.
         MOVE SPACES TO G H1. MOVE 1 TO BASE.
         SET P TO ADDRESS OF POINTED. CALL 'ANY' USING HEAD.
         DISPLAY VALUED IN-GROUP H OTHER-VIEW POINTED SHARED TAIL GIVEN.
         DISPLAY RETURN-CODE TALLY LENGTH OF UNSET.
         DISPLAY UNSET. *> never-set
         DISPLAY UNSET.
         CALL 'ANY' USING BY CONTENT H2. *> never-set",
    );
}

#[test]
fn a_length_must_fit_its_area() {
    let write = |area: &str, length: &str, is_wrong: bool| {
        let mark = if is_wrong { "*> length-beyond-area" } else { "" };
        format!("EXEC CICS WRITEQ TD QUEUE('Q') {mark}\nFROM({area}) LENGTH({length}) END-EXEC.\n")
    };
    let procedure = [
        write("R", "11", true),
        write("R", "10", false),
        write("A", "10", false),
        write("A", "5", true),
        write("R", "FIXED", true),
        write("R", "VARIED", false),
        write("L", "99", false),
        "MOVE 12 TO VARIED.\n".into(),
        write("R", "VARIED", true),
    ];
    let messages = check(
        "01 R VALUE SPACES. 05 A PIC X(4). 05 B PIC X(6).
         01 FIXED PIC S9(4) COMP VALUE 20.
         01 VARIED PIC S9(4) COMP VALUE 2. LINKAGE SECTION. 01 L PIC X.",
        &procedure.concat(),
    );
    assert_eq!(messages[2], "LENGTH is 20, but R has only 10 bytes");
}

#[test]
fn a_call_must_pass_what_its_target_uses() {
    let messages = check_all(&[
        program(
            "T",
            "01 SMALL PIC X(4). 01 ENOUGH PIC X(6). 01 N PIC X(8) VALUE 'SUB'.
             01 R. 05 HEAD PIC X. 05 TAIL PIC X(5).",
            "CALL 'SUB' USING ENOUGH SMALL.
             CALL 'SUB' USING HEAD SMALL.
             CALL 'SUB' USING ENOUGH. *> short-arguments
             CALL N USING SMALL SMALL. *> short-arguments
             CALL 'SUB' USING BY CONTENT HEAD SMALL. *> short-arguments
             EXEC CICS LINK PROGRAM('TRUSTS') *> short-arguments
               COMMAREA(SMALL) END-EXEC.
             EXEC CICS LINK PROGRAM('TRUSTS') COMMAREA(ENOUGH) END-EXEC.
             EXEC CICS LINK PROGRAM('CHECKS') COMMAREA(SMALL) END-EXEC.
             EXEC CICS XCTL PROGRAM('TRUSTS') *> short-arguments
               COMMAREA(ENOUGH) LENGTH(5) END-EXEC.",
        ),
        program(
            "SUB",
            "LINKAGE SECTION. 01 A. 05 USED PIC X(6). 05 SPARE PIC X(90).
             01 B PIC X. 01 UNUSED PIC X. 01 MAYBE PIC X.",
            "USING A B UNUSED MAYBE. MOVE B TO USED.
             IF ADDRESS OF MAYBE NOT = NULL DISPLAY MAYBE.",
        ),
        program("TRUSTS", COMMAREA, "DISPLAY DFHCOMMAREA. EXEC CICS RETURN END-EXEC."),
        program(
            "CHECKS",
            COMMAREA,
            "IF EIBCALEN > 5 DISPLAY DFHCOMMAREA.\nEXEC CICS RETURN END-EXEC.",
        ),
    ]);
    assert_eq!(messages[1], "SMALL has only 4 bytes, but SUB uses 6 of A at nowhere/T.cbl:6");
}

const COMMAREA: &str = "LINKAGE SECTION. 01 DFHCOMMAREA PIC X(6).";

#[test]
fn names_are_followed_through_values_moves_and_tables() {
    let module = compile(&program(
        "T",
        "01 ONE PIC X(8) VALUE 'one'. 01 NEXT-ONE PIC X(8). 01 I PIC 9.
         01 NAMES. 05 PIC X(4) VALUE 'A'. 05 PIC X(4) VALUE 'B'.
         01 REDEFINES NAMES. 05 NAME PIC X(4) OCCURS 2.
         01 G. 05 TYPED PIC X(8) VALUE 'USUAL'.",
        "MOVE ONE TO NEXT-ONE. IF I = 1 MOVE 'TWO' TO NEXT-ONE.
         CALL NEXT-ONE. CALL NAME(I). ACCEPT G. CALL TYPED.",
    ));
    let callers = Survey::of(&module).callers();
    let shown = callers[0].calls.iter().map(|it| format!("{:?} {:?}", it.names, it.unresolved));
    let expected = [r#"{"ONE", "TWO"} None"#, r#"{"A", "B"} None"#, r#"{"USUAL"} Some("TYPED")"#];
    assert_eq!(Vec::from_iter(shown), expected);
}

#[test]
fn a_field_is_mentioned_through_what_shares_its_bytes() {
    let module = compile(&program(
        "T",
        "01 G. 05 ROW OCCURS 2. 10 A PIC X. 10 B PIC X.\n01 H REDEFINES G PIC X(4). 01 I PIC 9.",
        "MOVE SPACES TO G.\nMOVE 'B' TO B(I).\nDISPLAY A(I).\nDISPLAY H.\nDISPLAY H(4:1).",
    ));
    let fields = Survey::of(&module).cross_reference(Some("a of g"));
    let mentions =
        fields[0].mentions.iter().map(|it| (it.spot.line, it.usage, it.through.as_deref()));
    assert_eq!((fields.len(), fields[0].declared.line), (1, 3));
    assert_eq!(
        Vec::from_iter(mentions),
        [(6, Usage::Set, Some("G")), (8, Usage::Read, None), (9, Usage::Read, Some("H"))]
    );
}
