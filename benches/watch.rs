//! What a test pays for having its subscripts and reference modifications watched.

use std::fs;

use tempfile::TempDir;

use crate::measure::{Bench, time, zreplay};

const PROGRAM: &str = "       IDENTIFICATION DIVISION.
       PROGRAM-ID. TABLES.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01 AMOUNTS.
          05 AMOUNT PIC S9(9) COMP-3 OCCURS 80 VALUE 1.
       01 CARD PIC X(80) VALUE SPACES.
       01 PART PIC X(80).
       01 I PIC S9(4) COMP.
       01 TOTAL PIC S9(11) COMP-3 VALUE 0.
       PROCEDURE DIVISION.
           PERFORM 50000 TIMES
              PERFORM VARYING I FROM 1 BY 1 UNTIL I > 80
                 ADD AMOUNT(I) TO TOTAL
                 IF CARD(I:1) = SPACE MOVE CARD(1:I) TO PART END-IF
              END-PERFORM
           END-PERFORM
           GOBACK.
";

pub fn ranges(bench: &Bench) {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("TABLES.cbl", PROGRAM);
    write("t.scenario", "TEST \"sums\". RUN TABLES. THEN VERIFY TOTAL = 4000000.");
    let [off, on] = ["off", "warning"].map(|level| {
        let finding = format!("<finding kind='out-of-range' level='{level}'/>");
        write(
            "zreplay.xml",
            &format!("<source programs='*.cbl'/><scenarios files='*.scenario'/>{finding}"),
        );
        time(zreplay().arg("test").current_dir(&folder), 7, "1 passed")
    });
    bench.report("12 million references, ranges off", &off, None);
    bench.report("12 million references, ranges watched", &on, None);
}
