//! Conditions: raise a CICS condition that no recording holds.

use zreplay_exits::{Result, Test, exit};

#[exit(TEST_LOG_IS_FULL)]
fn log_is_full(test: &mut Test) -> Result {
    test.on("CICS_OUTP_WRITEQTD_CUSTINQ", |call| call.respond("NOSPACE"))?;
    test.on("CICS_INPT_RETURN_CUSTINQ", |call| call.field("WS-RESP")?.verify(18))?;
    test.play("inquiry.zrec", 1)?;
    test.field("CUSTNMO")?.verify("Ada Lovelace")
}
