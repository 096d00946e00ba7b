//! MQI calls. Their structures are of version 1, with the initial values that IBM documents.

use zreplay_calls::{Command, mq};

use crate::{Step, Value, fullword, group, nulls, text};

pub const CONNECTION: i32 = 7;

/// A call on [`CONNECTION`] that succeeds, or fails for that reason.
pub fn mqi(command: &'static Command, reason: i32) -> Step {
    let step = Step::new(command)
        .output("COMPCODE", fullword(if reason == 0 { 0 } else { 2 }))
        .output("REASON", fullword(reason));
    match *command == mq::MQCONN {
        true => step.output("HCONN", fullword(CONNECTION)),
        false => step.input("HCONN", fullword(CONNECTION)),
    }
}

fn words<const N: usize>(numbers: [i32; N]) -> Value {
    group(numbers.map(fullword))
}

pub fn object_descriptor(queue: &str) -> Value {
    let names = [text(queue, 48), text("", 48), text("CSQ.*", 48), text("", 12)];
    group([text("OD", 4), words([1, 1]), group(names)])
}

/// An empty identifier is nulls.
pub fn message_descriptor(id: &str, correlation: &str, reply_to: &str) -> Value {
    let identifier = |id: &str| if id.is_empty() { nulls(24) } else { text(id, 24) };
    group([
        group([text("MD", 4), words([1, 0, 8, -1, 0, 785, 0]), text("", 8), words([-1, 2])]),
        group([identifier(id), identifier(correlation), fullword(0), text(reply_to, 48)]),
        group([text("", 60), nulls(32), text("", 32), fullword(0), text("", 48)]),
    ])
}

pub fn get_options() -> Value {
    group([text("GMO", 4), words([1, 0, 0, 0, 0]), text("", 48)])
}

pub fn put_options() -> Value {
    group([text("PMO", 4), words([1, 0, -1, 0, 0, 0, 0]), text("", 96)])
}

/// An MQGET into a buffer of `room` bytes, which selects by the identifiers in `descriptor`.
pub fn mqget(handle: i32, descriptor: Value, room: i32, reason: i32) -> Step {
    mqi(&mq::MQGET, reason)
        .input("HOBJ", fullword(handle))
        .input("MSGDESC", descriptor)
        .input("GETMSGOPTS", get_options())
        .input("BUFFERLENGTH", fullword(room))
}

pub fn mqopen(queue: &str, options: i32, handle: i32) -> Step {
    mqi(&mq::MQOPEN, 0)
        .input("OBJDESC", object_descriptor(queue))
        .input("OPTIONS", fullword(options))
        .output("HOBJ", fullword(handle))
}

impl Step {
    pub fn gets(self, descriptor: Value, message: Value) -> Self {
        self.output("MSGDESC", descriptor)
            .output("DATALENGTH", fullword(message.bytes.len() as i32))
            .output("BUFFER", message)
    }
}
