//! MQ: inspect a message, assert on the descriptor of its reply, and fill the queue that the reply goes to.

use zreplay_exits::{Call, Result, Test, exit};

#[exit(MQ_OUTP_MQGET_PAYMENTS)]
fn trace_message(call: &mut Call) -> Result {
    match call.arg("REASON")?.integer()? {
        0 => call.message(format!("{} gave {}", call.resource(), call.arg("BUFFER")?.text()?)),
        _ => Ok(()),
    }
}

#[exit(MQ_INPT_MQPUT1_PAYMENTS)]
fn reply_can_be_matched_to_its_request(call: &mut Call) -> Result {
    let correlation = call.field("MQMD-CORRELID")?.bytes()?;
    call.check(correlation != [0; 24], "a reply has a correlation identifier")
}

#[exit(TEST_REPLY_QUEUE_IS_FULL)]
fn reply_queue_is_full(test: &mut Test) -> Result {
    test.on("MQ_INPT_MQPUT1", |call| call.respond(2053))?;
    test.on("MQ_INPT_MQBACK", |call| call.message("the payment goes back on its queue"))?;
    test.play("payments.zrec", 1)?;
    test.field("RETURN-CODE")?.verify(8)
}
