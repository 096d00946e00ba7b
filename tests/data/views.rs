//! Tables, REDEFINES and several records.

use super::{data, lines, refused, seen};
use crate::support::Project;

const PAYMENT: &str = "01 R.
    05 KIND PIC 9.
    05 BODY PIC X(3) VALUE 'TXT'.
    05 CARD REDEFINES BODY.
    10 DIGITS PIC 99 VALUE 42.
    05 CASH REDEFINES BODY PIC X(3) VALUE 'EUR'.
    05 FILLER PIC X VALUE '.'.";

const BATCH: &str =
    "01 HEAD PIC X(2) VALUE 'HD'.\n01 BODY.\n05 N PIC 9(3).\n01 TAIL PIC X VALUE 'T'.";

#[test]
fn the_redefined_item_is_filled_unless_a_rule_says_otherwise() {
    assert_eq!(seen(&lines(PAYMENT, 50, ""), 1..5), "TXT.");
    assert_eq!(seen(&lines(PAYMENT, 50, "USE CARD, CASH"), 1..5), "42 .|EUR.");
    let rules = "KIND FROM 1 TO 4\nUSE CARD WHEN KIND IS 2 THRU 3\nUSE CASH WHEN KIND = 4";
    assert_eq!(seen(&lines(PAYMENT, 50, rules), 0..5), "1TXT.|242 .|342 .|4EUR.");
    refused(PAYMENT, 1, "DIGITS IS 1", "DIGITS is never filled: add the rule USE CARD");
    refused(
        PAYMENT,
        1,
        "USE CARD WHEN DIGITS IS 1",
        "DIGITS must be a field that is filled before CARD",
    );
}

#[test]
fn one_of_several_records_must_be_chosen() {
    refused(BATCH, 1, "", "choose among its records with --record: HEAD, BODY, TAIL");
    let rules = "USE HEAD FIRST\nUSE BODY\nUSE TAIL LAST\nN SEQUENCE";
    assert_eq!(lines(BATCH, 4, rules), ["HD", "001", "002", "T"]);
    data(Project::new().copybook("R", BATCH), "r", 4, rules)
        .1
        .says(["4 records of 1 to 3 bytes, as rdw"]);
    let project = Project::new().copybook("R", BATCH);
    let run = project.zreplay(&["data", "R.cpy", "--records=3", "--out=r", "--record=tail"]);
    run.status(0).says(["3 records of 1 byte, as ebcdic"]);
}

#[test]
fn what_follows_a_varying_table_moves_with_it() {
    let copybook = "01 R.
        05 N PIC 9.
        05 ROW-OF OCCURS 0 TO 2 DEPENDING ON N.
        10 CELL PIC X VALUE 'C' OCCURS 2.
        05 ENDING PIC X VALUE '.'.";
    let all = std::collections::BTreeSet::from_iter(lines(copybook, 50, ""));
    assert_eq!(Vec::from_iter(all), ["0.", "1CC.", "2CCCC."]);
    assert_eq!(lines(copybook, 2, "N IS 2\nCELL SEQUENCE FROM 0"), ["20123.", "24567."]);
    refused(copybook, 1, "N IS 3", "N is 3, and ROW-OF occurs 0 to 2 times");
    refused(copybook, 1, "CELL(1, 1) IS 'A'", "leave out the subscript");
}
