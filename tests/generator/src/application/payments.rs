//! The MQ server PAYMENTS.

use zreplay_calls::mq;

use crate::*;

const QUEUE: i32 = 3;
const REPLIES: &str = "BRANCH.REPLIES";

pub fn one_payment() -> Script {
    let payment = group([zoned(1001, 8), zoned(25_000, 9)]);
    let steps = [
        mqi(&mq::MQCONN, 0).input("QMGRNAME", text("QM01", 48)),
        mqopen("PAYMENTS.IN", 2, QUEUE),
        mqget(QUEUE, message_descriptor("", "", ""), 17, 0)
            .gets(message_descriptor("PAYMENT-1", "", REPLIES), payment),
        mqi(&mq::MQPUT1, 0)
            .input("OBJDESC", object_descriptor(REPLIES))
            .input("MSGDESC", message_descriptor("", "PAYMENT-1", REPLIES))
            .input("PUTMSGOPTS", put_options())
            .input("BUFFERLENGTH", fullword(8))
            .input("BUFFER", text("APPROVED", 8))
            .output("MSGDESC", message_descriptor("REPLY-1", "PAYMENT-1", REPLIES)),
        mqi(&mq::MQCMIT, 0),
        mqget(QUEUE, message_descriptor("", "", REPLIES), 17, 2033),
        mqi(&mq::MQCLOSE, 0).input("HOBJ", fullword(QUEUE)).input("OPTIONS", fullword(0)),
        mqi(&mq::MQDISC, 0),
    ];
    job_step("PAYMENTS", steps, 0)
}
