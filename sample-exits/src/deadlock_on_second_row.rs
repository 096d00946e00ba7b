//! Occurrence: fail one call out of several.

use zreplay_exits::{Result, Test, exit};

#[exit(TEST_DEADLOCK_ON_SECOND_ROW)]
fn deadlock_on_second_row(test: &mut Test) -> Result {
    test.on(
        "DB2_OUTP_FETCH",
        |call| if call.occurrence() == 2 { call.respond(-911) } else { Ok(()) },
    )?;
    test.play("inquiry.zrec", 1)?;
    test.field("CA-RETURN-CODE")?.verify(90)?;
    test.field("MSGO")?.verify("The database is busy; try again")
}
