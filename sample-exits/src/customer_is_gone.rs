//! What if: give another answer than the recorded one, and assert on what the programs make of it.

use zreplay_exits::{Result, Test, exit};

#[exit(TEST_CUSTOMER_IS_GONE)]
fn customer_is_gone(test: &mut Test) -> Result {
    test.on("DB2_OUTP_SELECT_CUSTINQ", |call| call.respond(100))?;
    test.on("CICS_INPT_RETURN_CUSTINQ", |call| call.field("CA-RETURN-CODE")?.verify(1))?;
    test.play("inquiry.zrec", 1)?;
    test.field("MSGO")?.verify("No such customer")
}
