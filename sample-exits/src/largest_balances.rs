//! Set: change the data of an answer, here to the largest that the column holds.

use zreplay_exits::{Decimal, Result, Test, exit};

#[exit(TEST_LARGEST_BALANCES)]
fn largest_balances(test: &mut Test) -> Result {
    let largest: Decimal = "9999999.99".parse()?;
    test.on("DB2_OUTP_FETCH", move |call| call.field("WS-BALANCE")?.set(largest))?;
    test.play("inquiry.zrec", 1)?;
    test.field("CA-BALANCE OF CA-ACCOUNT(2)")?.verify(largest)?;
    test.field("CA-TOTAL-BALANCE")?.verify(largest * 2)?;
    test.field("BALANCEI")?.verify(" 19,999,999.98 ")
}
