use crate::{check, check_all};

const SQLCA: &str = "EXEC SQL INCLUDE SQLCA END-EXEC. 01 N PIC 9 VALUE 1.";

#[test]
fn an_sqlcode_must_be_read_on_some_path_before_the_next_statement() {
    check(
        SQLCA,
        "EXEC SQL DELETE FROM A END-EXEC. *> unchecked-sqlcode
         EXEC SQL DELETE FROM B END-EXEC.
         IF N = 1 PERFORM LOOK.
         EXEC SQL DELETE FROM C END-EXEC.
         IF SQLSTATE = '02000' DISPLAY 1.
         EXEC SQL DELETE FROM D END-EXEC.
         CALL 'DSNTIAR' USING SQLCA.
         PERFORM ERASE. PERFORM LOOK.
         EXEC SQL DELETE FROM F END-EXEC. *> unchecked-sqlcode
         MOVE 0 TO SQLCODE. INITIALIZE N. MOVE SPACES TO SQLCA.
         EXEC SQL WHENEVER SQLERROR GO TO DONE END-EXEC.
         EXEC SQL DELETE FROM G END-EXEC.
         EXEC SQL WHENEVER SQLERROR CONTINUE END-EXEC.
         DONE. GOBACK.
         ERASE. EXEC SQL DELETE FROM E END-EXEC.
         LOOK. IF SQLCODE NOT = 0 DISPLAY 2.",
    );
}

#[test]
fn a_path_through_a_paragraph_returns_to_the_perform_that_it_left() {
    check(
        SQLCA,
        "EXEC SQL DELETE FROM A END-EXEC.
         PERFORM LOG. DISPLAY SQLCODE.
         EXEC SQL DELETE FROM B END-EXEC. *> unchecked-sqlcode
         PERFORM LOG. GOBACK.
         LOG. DISPLAY 1.",
    );
}

#[test]
fn a_response_may_be_read_from_resp_or_the_eib() {
    check(
        "01 R PIC S9(8) COMP. 01 SHORT PIC 999.",
        "EXEC CICS DELETEQ TS QUEUE('A') RESP(R) *> unchecked-resp
         END-EXEC.
         EXEC CICS DELETEQ TS QUEUE('B') RESP(R) END-EXEC.
         EXEC CICS ASKTIME END-EXEC. DISPLAY R.
         EXEC CICS DELETEQ TS QUEUE('C') RESP(R) END-EXEC.
         DISPLAY EIBRESP.
         EXEC CICS DELETEQ TS QUEUE('D') RESP(SHORT) END-EXEC.
         DISPLAY SHORT.
         EXEC CICS DELETEQ TS QUEUE('E') RESP(SHORT) *> unchecked-resp
         END-EXEC.
         EXEC CICS ASKTIME END-EXEC. DISPLAY EIBRESP.
         EXEC CICS DELETEQ TS QUEUE('F') NOHANDLE END-EXEC.",
    );
}

#[test]
fn more_statuses_than_a_word_has_bits_are_told_apart() {
    let data: String = (0..300).map(|n| format!("01 R{n} PIC S9(8) COMP.\n")).collect();
    let command = |n| {
        let rest = if n % 7 == 0 { "*> unchecked-resp".into() } else { format!("\nDISPLAY R{n}.") };
        format!("EXEC CICS DELETEQ TS QUEUE('A') RESP(R{n}) END-EXEC. {rest}\n")
    };
    check(&data, &(0..300).map(command).collect::<String>());
}

#[test]
fn a_conditional_phrase_looks_at_a_file_status_and_into_does_not() {
    check_all(&["ID DIVISION. PROGRAM-ID. T. ENVIRONMENT DIVISION.
        INPUT-OUTPUT SECTION. FILE-CONTROL. SELECT G ASSIGN G.
        SELECT F ASSIGN F FILE STATUS FS.
        DATA DIVISION. FILE SECTION. FD F. 01 R PIC X. FD G. 01 S PIC X.
        WORKING-STORAGE SECTION. 01 FS PIC XX. 88 OK VALUE '00'.
        01 W PIC X. PROCEDURE DIVISION.
        OPEN INPUT G.
        OPEN INPUT F. *> unchecked-file-status
        READ F AT END CONTINUE END-READ.
        READ F NOT AT END DISPLAY R END-READ.
        READ F INTO W. *> unchecked-file-status
        READ F INTO W. IF OK DISPLAY W.
        CLOSE F. *> unchecked-file-status"
        .into()]);
}
