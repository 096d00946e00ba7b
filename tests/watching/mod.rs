//! Field and statement traces, last writers, stacks, profiles and ranges.
//!
//! A program's data starts on line 5, and its PROCEDURE DIVISION header follows that.

mod ranges;
mod traces;
mod writers;

use crate::support::Project;

/// Statements from line 12 on; BUMP's are on lines 8 and 9.
fn counter() -> Project {
    let data = "01 TOTALS.
        05 N PIC 99 VALUE 1.
        05 T PIC X OCCURS 2.
        01 RAW REDEFINES TOTALS PIC X(4).
        01 UNSET PIC 9 VALUE 5.";
    let procedure = "MAIN.
        PERFORM STEP 2 TIMES
        MOVE '07AB' TO RAW
        CALL 'BUMP' USING N
        MOVE 8 TO N
        MOVE ZEROS TO TOTALS
        GOBACK.
        STEP.
        ADD 2 TO N.";
    Project::new().program("COUNTER", data, procedure).program(
        "BUMP",
        "LINKAGE SECTION.\n01 L PIC 99.",
        "USING L.\nADD 1 TO L\nGOBACK.",
    )
}
