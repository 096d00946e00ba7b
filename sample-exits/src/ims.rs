//! IMS: inspect a segment, assert on its replacement, and make it disappear.

use zreplay_exits::{Call, Result, Test, exit};

#[exit(IMS_OUTP_GHU_CARDSTOP)]
fn trace_segment(call: &mut Call) -> Result {
    let (segment, status) = (call.resource(), call.field("CARD-STATUS")?.text()?);
    call.message(format!("{segment} was read with status '{status}'"))
}

#[exit(IMS_INPT_REPL_CARDSTOP)]
fn card_is_only_ever_stopped(call: &mut Call) -> Result {
    call.field("CARD-STATE")?.verify("S")
}

#[exit(TEST_CARD_IS_UNKNOWN)]
fn card_is_unknown(test: &mut Test) -> Result {
    test.on("IMS_OUTP_GHU", |call| call.respond("GE"))?;
    test.play("cards.zrec", 1)?;
    test.field("REPLY-TEXT")?.verify("NO SUCH CARD")
}
