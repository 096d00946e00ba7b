use zreplay_analysis::Control;
use zreplay_ir::{Module, Op};

use crate::{check, check_all, compile, program};

const N: &str = "01 N PIC 9 VALUE 1.";

#[test]
fn a_dead_run_is_one_finding_and_an_exit_is_none() {
    let messages = check(
        N,
        "PERFORM A THRU A-END. PERFORM D. GOBACK.
         A. DISPLAY 1.
         A-MORE. DISPLAY 2.
         A-END. EXIT.
         B. DISPLAY 3. *> unreachable
         B-END. EXIT.
         C. PERFORM B.
         C-END. EXIT.
         D. DISPLAY 4.
         D-END. EXIT.",
    );
    assert_eq!(messages, ["nothing reaches B through C"]);
}

#[test]
fn every_kind_of_jump_reaches_its_paragraph() {
    check(
        &format!("{N} EXEC SQL INCLUDE SQLCA END-EXEC."),
        "EXEC CICS HANDLE CONDITION ERROR(HANDLED) END-EXEC.
         EXEC SQL WHENEVER SQLERROR GO TO FAILED END-EXEC.
         EXEC SQL DELETE FROM T END-EXEC.
         ALTER SWITCH TO ALTERED. GO TO CHOSEN DEPENDING ON N.
         SWITCH. GO TO WRITTEN.
         PASSED. DISPLAY 0. *> unreachable
         WRITTEN. DISPLAY 1. EXEC CICS RETURN END-EXEC.
         ALTERED. DISPLAY 2. EXEC CICS ABEND END-EXEC.
         CHOSEN. DISPLAY 3. STOP RUN.
         FAILED. DISPLAY 4. CALL 'CEE3ABD'.
         HANDLED. DISPLAY 5. GOBACK.
         SIDE. ENTRY 'SIDE'. DISPLAY 6. GOBACK.",
    );
}

#[test]
fn what_never_returns_ends_its_perform_too_unless_it_may_fail() {
    for (command, mark) in [("", "*> unreachable"), ("NOHANDLE", "")] {
        let procedure = format!(
            "PERFORM LEAVE.\nNEXT-ONE. DISPLAY 1. GOBACK. {mark}
             LEAVE. EXEC CICS XCTL PROGRAM('P') {command} END-EXEC."
        );
        check("", &procedure);
    }
}

#[test]
fn declaratives_and_sort_procedures_are_reached() {
    check_all(&["ID DIVISION. PROGRAM-ID. T. ENVIRONMENT DIVISION.
        INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT W ASSIGN W.
        SELECT F ASSIGN F FILE STATUS FS.
        DATA DIVISION. FILE SECTION. FD F. 01 R PIC X. SD W. 01 K PIC X.
        WORKING-STORAGE SECTION. 01 FS PIC XX.
        PROCEDURE DIVISION. DECLARATIVES.
        BAD SECTION. USE AFTER ERROR PROCEDURE ON F.
        TELL. DISPLAY 'BAD'.
        END DECLARATIVES.
        MAIN SECTION. OPEN INPUT F.
        SORT W ASCENDING K INPUT PROCEDURE I OUTPUT PROCEDURE O. GOBACK.
        I SECTION. RELEASE K FROM R.
        O SECTION. RETURN W AT END DISPLAY 1.
        DEAD SECTION. *> unreachable
        D. DISPLAY 2."
        .into()]);
}

/// Takes branches at random, with return points as `Op::Perform` defines them.
fn wander(module: &Module, random: &mut fastrand::Rng, mut visit: impl FnMut(usize)) {
    let mut armed = vec![None; module.paragraphs.len()];
    let mut saved = vec![None; module.code.len()];
    let (mut at, mut handlers) = (0, Vec::new());
    for _ in 0..300 {
        visit(at);
        at = match &module.code[at].op {
            Op::Perform { first, last, .. } => {
                saved[at] = armed[last.index()].replace(at);
                module.at(module.paragraphs[first.index()].start)
            }
            Op::EndParagraph(paragraph) => match armed[paragraph.index()] {
                Some(perform) => {
                    armed[paragraph.index()] = saved[perform];
                    perform + 1
                }
                None => at + 1,
            },
            Op::Jump(to) => module.at(*to),
            Op::Branch { to, .. } if random.bool() => module.at(*to),
            Op::Return => return,
            Op::Call(site) => {
                handlers.extend(module.sites[site.index()].handlers());
                let handler = random.choice(&handlers).filter(|_| random.bool());
                handler.map_or(at + 1, |label| module.at(*label))
            }
            _ => at + 1,
        };
    }
}

#[test]
fn no_run_of_a_tangled_program_meets_what_is_called_unreachable() {
    let (mut random, mut unreachable) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..1500 {
        let mut procedure = String::new();
        for paragraph in 0..9 {
            procedure += &format!("P{paragraph}.\n");
            for _ in 0..random.usize(..3) {
                let (a, b) = (random.usize(..9), random.usize(..9));
                let statement = match random.usize(..16) {
                    0..=4 => format!("PERFORM P{a}"),
                    5..=7 => format!("PERFORM P{a} THRU P{b}"),
                    8..=10 => format!("GO TO P{a}"),
                    11 => format!("EXEC CICS HANDLE ABEND LABEL(P{a}) END-EXEC"),
                    12 => "DISPLAY N".into(),
                    _ => "GOBACK".into(),
                };
                let guard = if random.usize(..3) == 0 { "IF N = 1" } else { "" };
                procedure += &format!("{guard} {statement}.\n");
            }
        }
        let module = compile(&program("T", N, &procedure));
        let control = Control::of(&module);
        for _ in 0..20 {
            wander(&module, &mut random, |at| assert!(control.reaches(at), "{at} in\n{procedure}"));
        }
        unreachable += usize::from((0..module.code.len() - 1).any(|at| !control.reaches(at)));
    }
    assert!(unreachable > 750, "only {unreachable} programs put it to the test");
}

#[test]
fn a_loop_needs_something_to_change_its_condition() {
    let messages = check(
        "01 G. 05 N PIC 9 VALUE 1. 01 H REDEFINES G PIC X.\n01 I PIC 9 VALUE 0.",
        "PERFORM SHOW UNTIL N = 2. *> endless-loop
         PERFORM VARYING I FROM 1 BY 1 UNTIL N > 5 *> endless-loop
           DISPLAY I END-PERFORM.
         PERFORM SHOW WITH TEST AFTER UNTIL N = 2. *> endless-loop
         PERFORM SHOW 3 TIMES.
         PERFORM SHOW VARYING I FROM 1 BY 1 UNTIL I > 5.
         PERFORM DEEP UNTIL N = 2.
         PERFORM MAY-STOP UNTIL N = 2.
         PERFORM UNTIL N = 2 IF I = 1 EXIT PERFORM END-IF END-PERFORM.
         PERFORM UNTIL N = 2 CALL 'ANY' END-PERFORM.
         PERFORM UNTIL FUNCTION CURRENT-DATE > '3' CONTINUE END-PERFORM.
         PERFORM MAY-JUMP UNTIL N = 2.
         AGAIN. DISPLAY 1.
         IF N = 1 GO TO AGAIN. *> endless-loop
         COUNTED. ADD 1 TO N. IF N < 5 GO TO COUNTED.
         DONE. GOBACK.
         SHOW. DISPLAY N.
         DEEP. PERFORM DEEPER.
         DEEPER. MOVE '2' TO H.
         MAY-STOP. IF I = 3 STOP RUN.
         MAY-JUMP. IF I = 3 GO TO DONE.",
    );
    assert_eq!(messages[0], "nothing in this loop changes N, so it cannot end once it repeats");
}
