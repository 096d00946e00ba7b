//! Files: inspect what is read, assert on what is written, and take a keyed record away.

use zreplay_exits::{Call, Decimal, Result, Test, exit};

#[exit(QSAM_OUTP_READ_INTEREST)]
fn trace_account(call: &mut Call) -> Result {
    match call.arg("STATUS")?.text()?.as_str() {
        "00" => call.message(format!("account {}", call.field("ACCOUNT-NUM")?.number()?)),
        status => call.message(format!("{} has status {status}", call.resource())),
    }
}

#[exit(QSAM_INPT_WRITE_INTEREST)]
fn interest_is_never_charged(call: &mut Call) -> Result {
    let amount = call.field("POSTING-AMOUNT")?.number()?;
    call.check(amount >= Decimal::from(0), "interest is not negative")
}

#[exit(TEST_RATE_IS_MISSING)]
fn rate_is_missing(test: &mut Test) -> Result {
    test.on("VSAM_INPT_READ", |call| match call.arg("KEY")?.text()?.as_str() {
        "SAVE" => call.respond("23"),
        _ => Ok(()),
    })?;
    test.play("interest.zrec", 1)?;
    test.field("WS-POSTED")?.verify(1)?;
    test.field("RETURN-CODE")?.verify(4)
}
