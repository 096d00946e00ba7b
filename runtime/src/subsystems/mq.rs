//! MQI calls: the connection, the queue behind each object handle, and a message's identifiers and length.

use std::ops::Range;

use compact_str::CompactString;
use zreplay_calls::mq::{self, field, option, reason};
use zreplay_calls::{ArgKey, Subsystem};
use zreplay_machine::Area;
use zreplay_recording::{Call as Recorded, Task};

use super::Unseen;
use crate::call::Call;
use crate::pass::{Flow, Pass, integer, part};

const DEFAULT_CONNECTION: i64 = 1;
/// Clear of the small numbers that a recording may hand out later.
const FIRST_DEFAULT_OBJECT: i64 = 1001;
const UNUSABLE: i64 = -1;

#[derive(Default)]
pub struct Handles {
    /// `None` until a call has shown whether there is one.
    connection: Option<i64>,
    objects: Vec<Object>,
    identifiers: u64,
    dynamic_queues: u64,
    /// What the current call's HOBJ and DATALENGTH held when it was made.
    given_object: i64,
    given_length: i64,
}

struct Object {
    handle: i64,
    queue: CompactString,
    /// `None` once it is closed, or if it could not be opened.
    options: Option<i64>,
}

impl Handles {
    pub fn close_objects(&mut self) {
        self.objects.iter_mut().for_each(|object| object.options = None);
    }

    fn object(&self, handle: i64) -> Option<&Object> {
        self.objects.iter().find(|object| object.handle == handle)
    }
}

fn area(call: &Call, name: &'static str) -> Area {
    call.named(name).unwrap_or_default()
}

/// Makes a CALL of an MQI stub that call.
pub fn recognise(call: &mut Call, pass: &mut Pass) -> Flow<bool> {
    let commands = Subsystem::Mq.commands();
    let Some(command) = commands.iter().find(|command| command.verb == call.resource) else {
        return Ok(false);
    };
    call.command = command;
    call.args.retain(|arg| matches!(arg.key, ArgKey::Position(_)));
    let (given, taken) = (call.args.len(), command.parameters.len());
    if given != taken {
        let error = format!("{} takes {taken} parameters, and is given {given}", command.verb);
        return Err(pass.halt(error, call.spot()));
    }
    for (arg, parameter) in call.args.iter_mut().zip(command.parameters) {
        (arg.key, arg.direction) = (ArgKey::Named(parameter.name), parameter.direction);
    }
    Ok(true)
}

pub fn prepare(call: &mut Call, pass: &mut Pass) {
    pass.subsystems.mq.given_object = pass.integer(area(call, "HOBJ"));
    if call.site().is_none() {
        return;
    }
    // MQ knows a buffer by its address and its length, and not by its declaration.
    for (name, length) in [("BUFFER", "BUFFERLENGTH"), ("CHARATTRS", "CHARATTRLENGTH")] {
        let len = pass.integer(area(call, length)).max(0) as u32;
        for arg in call.args.iter_mut().filter(|arg| arg.key == ArgKey::Named(name)) {
            if pass.machine.bytes(Area { len, ..arg.area }).is_some() {
                arg.area.len = len;
            }
        }
    }
    // The mark shows afterwards whether an answer has given the length.
    let length = area(call, "DATALENGTH");
    pass.subsystems.mq.given_length = pass.integer(length);
    if length.address != area(call, "BUFFERLENGTH").address {
        pass.put_integer(length, UNUSABLE);
    }
}

pub fn name_resource(call: &mut Call, pass: &Pass) {
    let opened = call.named("HOBJ").and_then(|it| pass.subsystems.mq.object(pass.integer(it)));
    call.resource = match (call.named("OBJDESC"), opened) {
        (Some(descriptor), _) => pass.text(part(descriptor, field::OBJECT_NAME)),
        (None, Some(object)) => object.queue.clone(),
        (None, None) if call.site().is_none() => return,
        (None, None) => CompactString::default(),
    };
}

/// What an MQGET asks of a message, field by field. Nulls in an identifier match any.
fn selection<'a>(descriptor: &'a [u8], options: &[u8]) -> [Option<&'a [u8]>; 5] {
    let word = |range: Range<usize>| options.get(range).map(integer);
    let chosen = word(field::MATCH_OPTIONS).filter(|_| word(field::VERSION) >= Some(2));
    std::array::from_fn(|bit| {
        let value = descriptor.get(field::SELECTING[bit].clone())?;
        let is_any = value.len() > 4 && value.iter().all(|&byte| byte == 0);
        (chosen.unwrap_or(0b11) >> bit & 1 == 1 && !is_any).then_some(value)
    })
}

/// Whether the call is about the same message as the recorded one.
pub fn has_recorded_selection(call: &Call, pass: &Pass, task: &Task, recorded: &Recorded) -> bool {
    let then = |name| task.input(recorded, ArgKey::Named(name)).unwrap_or_default();
    let now = |name| {
        let arg = call.input(ArgKey::Named(name));
        arg.map_or(&[][..], |arg| pass.bytes(pass.reach(call, arg, then(name))))
    };
    !call.is(&mq::MQGET)
        || selection(then("MSGDESC"), then("GETMSGOPTS"))
            == selection(now("MSGDESC"), now("GETMSGOPTS"))
}

pub fn withholds_outputs(code: i32) -> bool {
    code != 0 && !reason::is_warning(code) || code == reason::SIGNAL_REQUEST_ACCEPTED
}

pub fn code(call: &Call, pass: &Pass) -> Option<i32> {
    Some(pass.integer(call.named("REASON")?) as i32)
}

pub fn set_status(call: &Call, pass: &mut Pass, code: i32) {
    let completion = if reason::is_warning(code) { 1 } else { 2 * i64::from(code != 0) };
    pass.put_integer(area(call, "COMPCODE"), completion);
    pass.put_integer(area(call, "REASON"), code.into());
}

fn connects(call: &Call) -> bool {
    call.is(&mq::MQCONN) || call.is(&mq::MQCONNX)
}

fn get_options(call: &Call, pass: &Pass) -> i64 {
    pass.integer(part(area(call, "GETMSGOPTS"), field::OPTIONS))
}

pub fn refusal(call: &Call, pass: &Pass, unseen: Unseen) -> Option<i32> {
    let (handles, is_cics) = (&pass.subsystems.mq, pass.subsystems.cics.is_cics_task);
    let is_strict = unseen == Unseen::Closed;
    if connects(call) {
        return handles.connection.filter(|&it| it != UNUSABLE).map(|_| reason::ALREADY_CONNECTED);
    }
    let given = pass.integer(area(call, "HCONN"));
    // Under CICS the task has a connection, whatever handle is passed.
    if !is_cics && handles.connection.map_or(is_strict, |it| it != given || it == UNUSABLE) {
        return Some(reason::HCONN_ERROR);
    }
    let (needed, otherwise) = match call.command.verb {
        "MQOPEN"
            if is_strict && dynamic_name(call, pass).is_some_and(|it| !is_dynamic_name(&it)) =>
        {
            return Some(reason::DYNAMIC_Q_NAME_ERROR);
        }
        "MQCMIT" | "MQBACK" if is_cics => return Some(reason::ENVIRONMENT_ERROR),
        _ if pass.integer(area(call, "BUFFERLENGTH")) < 0 => {
            return Some(reason::BUFFER_LENGTH_ERROR);
        }
        "MQGET" if get_options(call, pass) & option::GET_BROWSE != 0 => {
            (option::OPEN_BROWSE, reason::NOT_OPEN_FOR_BROWSE)
        }
        "MQGET" => (option::OPEN_INPUT, reason::NOT_OPEN_FOR_INPUT),
        "MQPUT" => (option::OPEN_OUTPUT, reason::NOT_OPEN_FOR_OUTPUT),
        "MQINQ" => (option::OPEN_INQUIRE, reason::NOT_OPEN_FOR_INQUIRE),
        "MQSET" => (option::OPEN_SET, reason::NOT_OPEN_FOR_SET),
        "MQCLOSE" => (!0, reason::HOBJ_ERROR),
        _ => return None,
    };
    match handles.object(pass.integer(area(call, "HOBJ"))).map(|object| object.options) {
        Some(Some(options)) => (options & needed == 0).then_some(otherwise),
        None if !is_strict => None,
        _ => Some(reason::HOBJ_ERROR),
    }
}

pub fn answer_by_default(call: &Call, pass: &mut Pass) {
    let handles = &pass.subsystems.mq;
    match call.command.verb {
        "MQCONN" | "MQCONNX" => {
            let known = handles.connection.filter(|&it| it != UNUSABLE);
            pass.put_integer(area(call, "HCONN"), known.unwrap_or(DEFAULT_CONNECTION));
        }
        "MQOPEN" => {
            let free = (FIRST_DEFAULT_OBJECT..)
                .find(|&it| handles.object(it).is_none_or(|object| object.options.is_none()));
            pass.put_integer(area(call, "HOBJ"), free.unwrap_or(UNUSABLE));
            name_dynamic_queue(call, pass);
        }
        "MQCLOSE" => pass.put_integer(area(call, "HOBJ"), UNUSABLE),
        "MQDISC" => pass.put_integer(area(call, "HCONN"), UNUSABLE),
        "MQPUT" | "MQPUT1" => describe_message(call, pass),
        _ => {}
    }
}

/// The name asked for, if a model queue is being opened. No definitions are at hand, so its own name must say so.
fn dynamic_name(call: &Call, pass: &Pass) -> Option<CompactString> {
    let is_model = call.resource.split('.').any(|qualifier| qualifier == "MODEL");
    is_model.then(|| pass.text(part(area(call, "OBJDESC"), field::DYNAMIC_Q_NAME)))
}

/// An asterisk may only end it, and must leave room for what takes its place.
fn is_dynamic_name(name: &str) -> bool {
    const LONGEST_PREFIX: usize = 32;
    !name.is_empty() && name.find('*').is_none_or(|at| at + 1 == name.len() && at <= LONGEST_PREFIX)
}

fn name_dynamic_queue(call: &Call, pass: &mut Pass) {
    let Some(name) = dynamic_name(call, pass) else { return };
    pass.subsystems.mq.dynamic_queues += 1;
    let name = name.replace('*', &format!("{:016X}", pass.subsystems.mq.dynamic_queues));
    pass.put_text(part(area(call, "OBJDESC"), field::OBJECT_NAME), &name);
}

/// Gives a message that is put what the queue manager would: identifiers, a date and a time.
fn describe_message(call: &Call, pass: &mut Pass) {
    let descriptor = area(call, "MSGDESC");
    let options = pass.integer(part(area(call, "PUTMSGOPTS"), field::OPTIONS));
    let has_no_id = pass.bytes(part(descriptor, field::MSG_ID)).iter().all(|&byte| byte == 0);
    for (range, is_new) in [
        (field::MSG_ID, has_no_id || options & option::PUT_NEW_MSG_ID != 0),
        (field::CORREL_ID, options & option::PUT_NEW_CORREL_ID != 0),
    ] {
        if is_new {
            pass.subsystems.mq.identifiers += 1;
            let identifier = format!("CSQ ZREPLAY     {:08}", pass.subsystems.mq.identifiers);
            pass.put_text(part(descriptor, range), &identifier);
        }
    }
    if options & option::PUT_OWN_CONTEXT == 0 {
        let (clock, hundredths) = (pass.clock, pass.clock.millisecond() / 10);
        let put_at = format!("{}{hundredths:02}", clock.strftime("%Y%m%d%H%M%S"));
        pass.put_text(part(descriptor, field::PUT_AT), &put_at);
    }
}

/// Makes the reason and the message's length agree with each other and with the buffer.
fn settle_length(call: &Call, pass: &mut Pass, code: i32) {
    let (length, room) = (area(call, "DATALENGTH"), pass.integer(area(call, "BUFFERLENGTH")));
    let given = pass.integer(length);
    let is_cut = matches!(code, reason::TRUNCATED_MSG_ACCEPTED | reason::TRUNCATED_MSG_FAILED);
    match given {
        _ if length.address == area(call, "BUFFERLENGTH").address => {}
        UNUSABLE if withholds_outputs(code) => {
            pass.put_integer(length, pass.subsystems.mq.given_length)
        }
        _ if withholds_outputs(code) => {}
        _ if is_cut && given <= room && call.answered_by_exit => pass.put_integer(length, room + 1),
        UNUSABLE => pass.put_integer(length, room),
        _ if code == 0 && given > room => {
            let accepts = get_options(call, pass) & option::GET_ACCEPT_TRUNCATED != 0;
            let code =
                if accepts { reason::TRUNCATED_MSG_ACCEPTED } else { reason::TRUNCATED_MSG_FAILED };
            set_status(call, pass, code);
        }
        _ => {}
    }
}

pub fn conclude(call: &Call, pass: &mut Pass) {
    let code = code(call, pass).unwrap_or_default();
    let (succeeded, is_open) = (!withholds_outputs(code), call.is(&mq::MQOPEN));
    if call.is(&mq::MQGET) && call.site().is_some() {
        return settle_length(call, pass, code);
    }
    let handle = area(call, if is_open { "HOBJ" } else { "HCONN" });
    // An exit has turned a recorded failure into a success, which has no handle yet.
    if (is_open || connects(call))
        && succeeded
        && call.answered_by_exit
        && matches!(pass.integer(handle), 0 | UNUSABLE)
    {
        answer_by_default(call, pass);
    }
    let (handle, options) = (pass.integer(handle), pass.integer(area(call, "OPTIONS")));
    let handles = &mut pass.subsystems.mq;
    match call.command.verb {
        "MQCONN" | "MQCONNX" if succeeded => handles.connection = Some(handle),
        "MQCONN" | "MQCONNX" => handles.connection = handles.connection.or(Some(UNUSABLE)),
        "MQOPEN" if succeeded || handles.object(handle).is_none() => {
            handles.objects.retain(|object| object.handle != handle);
            let (queue, options) = (call.resource.clone(), succeeded.then_some(options));
            handles.objects.push(Object { handle, queue, options });
        }
        "MQCLOSE" | "MQDISC" if succeeded => {
            let (all, closed) = (call.is(&mq::MQDISC), handles.given_object);
            for object in handles.objects.iter_mut().filter(|it| all || it.handle == closed) {
                object.options = None;
            }
            handles.connection = if all { Some(UNUSABLE) } else { handles.connection };
        }
        _ => {}
    }
}
