//! Program calls: inspect a parameter, assert on a result, and change that result.

use zreplay_exits::{Call, Decimal, Result, Test, exit};

#[exit(PGM_INPT_DAYCOUNT)]
fn trace_month(call: &mut Call) -> Result {
    call.message(format!("{} asks about {}", call.program(), call.arg(1)?.text()?))
}

#[exit(PGM_OUTP_DAYCOUNT)]
fn month_has_a_real_length(call: &mut Call) -> Result {
    call.check((28..=31).contains(&call.arg(2)?.integer()?), "a month has 28 to 31 days")
}

#[exit(TEST_MONTH_IS_LONGER)]
fn month_is_longer(test: &mut Test) -> Result {
    let interest: Decimal = "0.22".parse()?;
    test.on("PGM_OUTP_DAYCOUNT", |call| call.field("WS-DAYS")?.set(31))?;
    test.play("interest.zrec", 1)?;
    test.field("POSTING-AMOUNT")?.verify(interest)
}
