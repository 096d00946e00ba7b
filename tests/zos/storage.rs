//! A 31-bit, big-endian address space.

use super::{hex, main};

#[test]
fn a_pointer_takes_four_bytes_of_its_group() {
    let data = "01 G. 02 A PIC X. 02 P POINTER. 02 F FUNCTION-POINTER.
        02 Q PROCEDURE-POINTER. 02 I INDEX. 01 N PIC 99.";
    main(data, "MOVE LENGTH OF G TO N DISPLAY N").displays(&["21"]);
}

#[test]
fn adding_to_a_pointers_overlay_moves_it() {
    let data = "01 X PIC X(4) VALUE 'ABCD'. 01 P POINTER.
        01 N REDEFINES P PIC S9(9) COMP.\nLINKAGE SECTION.\n01 L PIC X.";
    main(data, "SET P TO ADDRESS OF X ADD 2 TO N\nSET ADDRESS OF L TO P DISPLAY L")
        .displays(&["C"]);
}

#[test]
fn every_binary_usage_is_big_endian() {
    let data = "01 G. 02 A PIC S9(4) COMP VALUE 258.
        02 B PIC S9(9) COMP-5 VALUE -2.
        02 C PIC 9(4) COMP-5 VALUE 258.";
    main(data, &hex("G")).displays(&["0102FFFFFFFE0102"]);
}

#[test]
fn an_item_without_value_starts_as_low_values_whatever_its_kind() {
    main("01 G. 02 X PIC X. 02 Z PIC 9. 02 P PIC 9 COMP-3. 02 E PIC Z.", &hex("G"))
        .displays(&["00000000"]);
}

#[test]
fn a_field_after_a_variable_table_slides() {
    let data = "01 G. 02 N PIC 9. 02 T PIC X OCCURS 1 TO 5 DEPENDING ON N.\n02 Z PIC X.";
    main(data, "MOVE 2 TO N MOVE 'A' TO T(1) T(2) MOVE 'Z' TO Z DISPLAY G").displays(&["2AAZ"]);
}

#[test]
fn address_zero_leads_to_the_jobs_name() {
    let data = "LINKAGE SECTION.
        01 PSA. 02 FILLER PIC X(540). 02 PSATOLD POINTER.
        01 TCB. 02 FILLER PIC X(12). 02 TCBTIO POINTER.
        01 TIOT. 02 NAMES PIC X(16). 02 PIC X(8). 02 FIRST-DD PIC X(4).";
    let procedure = "SET ADDRESS OF PSA TO NULL SET ADDRESS OF TCB TO PSATOLD
        SET ADDRESS OF TIOT TO TCBTIO DISPLAY NAMES"
        .to_owned()
        + &hex("FIRST-DD");
    main(data, &procedure).displays(&["ZREPLAY STEP1", "00000000"]);
}

/// The inner range passes the outer one's end, whose return point is still set.
#[test]
fn overlapping_ranges_return_at_the_first_end_that_is_reached() {
    let procedure = "PERFORM A THRU B DISPLAY 'BACK' GOBACK.
        A.\nDISPLAY 'A' PERFORM B THRU C DISPLAY 'AFTER'.
        B.\nDISPLAY 'B'.
        C.\nDISPLAY 'C'.";
    main("", procedure).displays(&["A", "B", "BACK"]);
}

#[test]
fn a_range_that_go_to_has_left_returns_when_its_end_is_next_reached() {
    let procedure = "PERFORM A THRU B DISPLAY 'BACK' GOBACK.
        A.\nGO TO C.
        B.\nDISPLAY 'B'.
        C.\nDISPLAY 'C' GO TO B.";
    main("", procedure).displays(&["C", "B", "BACK"]);
}

#[test]
fn the_tiot_lists_sysout_and_the_programs_files() {
    let source = "IDENTIFICATION DIVISION. PROGRAM-ID. P.
        ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
        SELECT F ASSIGN TO LEDGER.
        DATA DIVISION. FILE SECTION. FD F. 01 R PIC X.
        LINKAGE SECTION.
        01 PSA. 02 FILLER PIC X(540). 02 PSATOLD POINTER.
        01 TCB. 02 FILLER PIC X(12). 02 TCBTIO POINTER.
        01 TIOT. 02 PIC X(24). 02 DD OCCURS 3.
        03 LEN PIC X. 03 PIC X(3). 03 DDNAME PIC X(8). 03 PIC X(8).
        PROCEDURE DIVISION.
        SET ADDRESS OF PSA TO NULL SET ADDRESS OF TCB TO PSATOLD
        SET ADDRESS OF TIOT TO TCBTIO
        IF LEN(1) = X'14' AND LEN(3) = X'00'
        DISPLAY DDNAME(1) DDNAME(2) '.' END-IF GOBACK.";
    let project =
        crate::support::Project::new().file("P.cbl", crate::support::with_margins(source));
    project.zreplay(&["run", "P.cbl"]).says(["SYSOUT  LEDGER  ."]);
}
