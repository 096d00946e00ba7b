//! What each subsystem's calls and responses mean to the program that makes them.
//!
//! A response lives in the program's storage (the EIB, the SQLCA, a PCB, a status), where exits may also change it.
//! Nothing here knows who gave an answer.

pub mod cics;
pub mod dli;
pub mod file;
pub mod mq;
pub mod program;
pub mod services;
pub mod sort;
pub mod sql;
pub mod system;

use std::fmt;

use compact_str::CompactString;
use zreplay_calls::{self as calls, ArgKey, Command, Role, Subsystem};
use zreplay_loader as loader;
use zreplay_machine::Area;
use zreplay_recording::Task;

use crate::call::Call;
use crate::pass::{Flow, Pass, part};
use crate::playback::Match;

#[derive(Default)]
pub struct State {
    pub cics: cics::Task,
    pub dli: dli::Pcbs,
    pub files: file::Files,
    pub mq: mq::Handles,
    pub services: services::State,
    pub sort: sort::Sort,
    pub sql: sql::Thread,
    pub system: system::Environment,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Response {
    Cics { resp: i32, resp2: i32 },
    Sql(i32),
    Dli(#[serde(with = "as_text")] CompactString),
    Mq(i32),
    File(#[serde(with = "as_text")] CompactString),
    ReturnCode(i32),
    ModuleNotFound,
    Abend(#[serde(with = "as_text")] CompactString),
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(text)
    }

    pub fn deserialize<'a, D: Deserializer<'a>, T: From<String>>(from: D) -> Result<T, D::Error> {
        String::deserialize(from).map(T::from)
    }
}

impl Response {
    /// What an exit's words mean for this call.
    pub(crate) fn parse(call: &Call, given: loader::Response<'_>) -> Result<Self, String> {
        let (word, resp2) = match given {
            loader::Response::Abend(code) if (1..=5).contains(&code.len()) => {
                return Ok(Self::Abend(code.to_uppercase().into()));
            }
            loader::Response::Abend(code) => {
                return Err(format!("\"{code}\" is not an abend code such as AD2Z or S0C7"));
            }
            loader::Response::Number { code, resp2 } => (code.to_string(), resp2),
            loader::Response::Text { name, resp2 } => (name.trim().to_uppercase(), resp2),
        };
        let number = || word.parse::<i32>().ok();
        let (response, expected) = match call.subsystem() {
            Subsystem::Cics => return cics::parse_response(call, &word, resp2),
            _ if resp2.is_some() => return Err(format!("{} has no RESP2", call.title())),
            Subsystem::Db2 => (number().map(Self::Sql), "an SQLCODE"),
            Subsystem::Mq => {
                (number().filter(|reason| *reason >= 0).map(Self::Mq), "an MQ reason code")
            }
            Subsystem::Ims => (dli::parse_status(&word).map(Self::Dli), "a DL/I status such as GE"),
            Subsystem::Qsam | Subsystem::Vsam => {
                (file::parse_status(&word).map(Self::File), "a file status such as 23")
            }
            Subsystem::Program if word == "NOTFOUND" => (Some(Self::ModuleNotFound), ""),
            Subsystem::Program | Subsystem::System => {
                (number().map(Self::ReturnCode), "a return code or NOTFOUND")
            }
        };
        response
            .ok_or_else(|| format!("{} is answered with {expected}, not \"{word}\"", call.title()))
    }

    pub(crate) fn success(subsystem: Subsystem) -> Self {
        match subsystem {
            Subsystem::Cics => Self::Cics { resp: 0, resp2: 0 },
            Subsystem::Db2 => Self::Sql(0),
            Subsystem::Ims => Self::Dli("".into()),
            Subsystem::Mq => Self::Mq(0),
            Subsystem::Qsam | Subsystem::Vsam => Self::File("00".into()),
            Subsystem::Program | Subsystem::System => Self::ReturnCode(0),
        }
    }

    pub fn is_success(&self) -> bool {
        match self {
            Self::Cics { resp: code, .. }
            | Self::Sql(code)
            | Self::Mq(code)
            | Self::ReturnCode(code) => *code == 0,
            Self::Dli(status) => status.is_empty(),
            Self::File(status) => status == "00",
            Self::ModuleNotFound | Self::Abend(_) => false,
        }
    }

    /// Whether the real system leaves the call's data outputs as they were.
    pub(crate) fn withholds_outputs(&self, call: &Call, pass: &Pass) -> bool {
        match self {
            Self::Cics { resp, .. } => cics::withholds_outputs(call, *resp),
            Self::Sql(code) => sql::withholds_outputs(*code, call, pass),
            Self::Dli(status) => dli::withholds_outputs(status),
            Self::Mq(reason) => mq::withholds_outputs(*reason),
            Self::File(status) => !file::is_successful(status),
            Self::ReturnCode(_) => false,
            Self::ModuleNotFound | Self::Abend(_) => true,
        }
    }
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cics { resp, resp2 } => {
                match calls::cics::condition_by_resp(*resp) {
                    Some(condition) => f.write_str(condition.name)?,
                    None => write!(f, "RESP {resp}")?,
                }
                if *resp2 == 0 { Ok(()) } else { write!(f, " with RESP2 {resp2}") }
            }
            Self::Sql(0) => f.write_str("SQLCODE 0"),
            Self::Sql(code) => write!(f, "SQLCODE {code:+}"),
            Self::Dli(status) => write!(f, "status \"{status:2}\""),
            Self::Mq(reason) => write!(f, "reason {reason}"),
            Self::File(status) => write!(f, "status {status}"),
            Self::ReturnCode(code) => write!(f, "return code {code}"),
            Self::ModuleNotFound => f.write_str("NOTFOUND"),
            Self::Abend(code) => write!(f, "abend {code}"),
        }
    }
}

/// Takes the resource's name from the argument that holds it.
pub fn name_resource(call: &mut Call, pass: &Pass) {
    let names_it = |parameter: &&calls::Parameter| parameter.role == Role::Resource;
    let named = call
        .command
        .parameters
        .iter()
        .filter(names_it)
        .find_map(|parameter| call.named(parameter.name));
    match (named, call.subsystem()) {
        (Some(area), Subsystem::Program | Subsystem::System) => {
            call.resource = system::program_named(call, pass, area)
        }
        (Some(area), _) => call.resource = pass.text(area),
        (None, Subsystem::Ims) => dli::name_resource(call, pass),
        (None, Subsystem::Mq) => mq::name_resource(call, pass),
        _ => {}
    }
}

/// Makes a CALL of a system's stub the call that it stands for, and adds the arguments that are implied.
pub fn prepare(call: &mut Call, pass: &mut Pass) -> Flow {
    match call.subsystem() {
        Subsystem::Cics => cics::prepare(call, pass),
        Subsystem::Program
            if call.is(&calls::program::CALL) && call.callee.is_none() && call.site().is_some() =>
        {
            if dli::recognise(call, pass)? || mq::recognise(call, pass)? {
                prepare(call, pass)?;
            }
            Ok(())
        }
        Subsystem::Db2 if call.site().is_some() => sql::prepare(call, pass),
        Subsystem::Ims => dli::prepare(call, pass).map(|()| dli::name_resource(call, pass)),
        Subsystem::Mq => {
            mq::prepare(call, pass);
            mq::name_resource(call, pass);
            Ok(())
        }
        Subsystem::Qsam | Subsystem::Vsam => {
            file::prepare(call, pass);
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Whether the output says how a call went, and so is set even when it fails.
#[inline]
pub fn is_status(key: ArgKey) -> bool {
    matches!(
        key,
        ArgKey::Named(
            "EIB"
                | "RESP"
                | "RESP2"
                | "SQLCA"
                | "PCB"
                | "AIB"
                | "DIB"
                | "STATUS"
                | "COMPCODE"
                | "REASON"
        )
    )
}

/// The response that the program would see now.
pub fn response(call: &Call, pass: &Pass) -> Option<Response> {
    match call.subsystem() {
        _ if matches!(call.response, Some(Response::Abend(_) | Response::ModuleNotFound)) => {
            call.response.clone()
        }
        Subsystem::Cics => cics::response(pass),
        Subsystem::Db2 => sql::code(call, pass).map(Response::Sql),
        Subsystem::Ims => dli::status(call, pass).map(Response::Dli),
        Subsystem::Mq => mq::code(call, pass).map(Response::Mq),
        Subsystem::Qsam | Subsystem::Vsam => {
            Some(Response::File(pass.text(call.output(calls::file::STATUS)?.area)))
        }
        Subsystem::Program => Some(Response::ReturnCode(
            pass.integer(call.output(calls::program::RETURN_CODE)?.area) as i32,
        )),
        Subsystem::System => None,
    }
}

/// The response that an exit has given by writing to `written`, if that is where the call's status goes.
pub fn response_written(call: &Call, pass: &Pass, written: Area) -> Option<Response> {
    let field = match call.subsystem() {
        Subsystem::Db2 => part(call.named("SQLCA")?, calls::sql::sqlca::SQLCODE),
        Subsystem::Ims => match call.named("DIB") {
            Some(block) => part(block, calls::dli::dib::STATUS),
            None => part(call.named("PCB")?, calls::dli::PCB_STATUS),
        },
        Subsystem::Mq => call.named("REASON")?,
        Subsystem::Qsam | Subsystem::Vsam => call.named("STATUS")?,
        _ => return None,
    };
    match call.subsystem() {
        _ if (field.address, field.len) != (written.address, written.len) => None,
        Subsystem::Ims => Some(Response::Dli(pass.text(field))),
        _ => response(call, pass),
    }
}

pub fn set_status(call: &Call, pass: &mut Pass, response: &Response) -> Flow {
    match response {
        Response::Cics { resp, resp2 } => return cics::set_status(call, pass, *resp, *resp2),
        Response::Sql(code) => sql::set_status(call, pass, *code),
        Response::Dli(status) => dli::set_status(call, pass, status),
        Response::Mq(reason) => mq::set_status(call, pass, *reason),
        Response::File(status) => call
            .output(calls::file::STATUS)
            .into_iter()
            .for_each(|arg| pass.put_text(arg.area, status)),
        Response::ReturnCode(code) => pass.set_return_code(call, *code),
        Response::ModuleNotFound | Response::Abend(_) => {}
    }
    Ok(())
}

pub fn succeed(call: &Call, pass: &mut Pass) -> Flow {
    set_status(call, pass, &Response::success(call.subsystem()))
}

/// Answers a call that has had no answer yet.
pub fn respond(call: &mut Call, pass: &mut Pass, response: &Response) -> Flow {
    if !response.withholds_outputs(call, pass) {
        answer_by_default(call, pass)?;
    }
    set_status(call, pass, response)
}

/// Success, with fixed handles and identifiers, and no business data.
pub fn answer_by_default(call: &mut Call, pass: &mut Pass) -> Flow {
    call.answered = true;
    succeed(call, pass)?;
    match call.subsystem() {
        Subsystem::Cics => cics::answer_by_default(call, pass)?,
        Subsystem::Mq => mq::answer_by_default(call, pass),
        Subsystem::System => system::answer(call, pass)?,
        _ => {}
    }
    Ok(())
}

/// What to make of a cursor, file, handle or PCB that no call so far has touched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    Closed,
    /// It may have been opened where the test could not see it.
    Trusted,
}

/// How the real system would turn the call down, because of the calls before it.
///
/// A recorded answer stands until a what-if has changed something.
pub fn refusal(call: &Call, pass: &Pass, matched: Match) -> Option<Response> {
    let is_recorded = matches!(matched, Match::Same(_));
    if call.site().is_none() || is_recorded && !pass.changed {
        return None;
    }
    let starts_midway = pass.starts_midway();
    let unseen = if is_recorded || starts_midway { Unseen::Trusted } else { Unseen::Closed };
    match call.subsystem() {
        Subsystem::Db2 => sql::refusal(call, pass, unseen).map(Response::Sql),
        Subsystem::Ims => dli::refusal(call, pass, unseen).map(|it| Response::Dli(it.into())),
        Subsystem::Mq => mq::refusal(call, pass, unseen).map(Response::Mq),
        Subsystem::Qsam | Subsystem::Vsam => {
            file::refusal(call, pass, unseen).map(|it| Response::File(it.into()))
        }
        _ => None,
    }
}

/// Whether what selects the answer, besides the call's key arguments, is as it was recorded.
pub fn selects_as_recorded(call: &Call, pass: &Pass, task: &Task, index: usize) -> bool {
    match call.subsystem() {
        Subsystem::Db2 => sql::has_recorded_text(call, pass),
        Subsystem::Mq => mq::has_recorded_selection(call, pass, task, &task.calls[index]),
        Subsystem::Ims => {
            let names = task.input(&task.calls[index], calls::dli::PCB_NAME);
            let names = names.zip(call.input(calls::dli::PCB_NAME));
            names.is_none_or(|(then, now)| then == pass.bytes(now.area))
        }
        Subsystem::Vsam => file::has_recorded_key(call, pass, task, &task.calls[index]),
        _ => true,
    }
}

/// Between the answer and the after-exits.
pub fn complete_answer(call: &mut Call, pass: &mut Pass) {
    if call.subsystem() == Subsystem::Ims {
        dli::mirror(call, pass);
        dli::name_returned_segment(call, pass);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkEnd {
    Commit,
    Rollback,
    /// A commit in IMS after which another user may follow, so that no cursor or queue stays open.
    NextMessage,
}

/// A unit of work ends in every subsystem at once.
pub fn end_work(pass: &mut Pass, end: WorkEnd) {
    pass.subsystems.sql.end_work(end);
    pass.subsystems.dli.end_work();
    if end == WorkEnd::NextMessage {
        pass.subsystems.mq.close_objects();
    }
}

/// Does what depends on the program's own storage or inputs. Says whether that leaves nothing for a recording to add.
pub fn do_own_work(call: &Call, pass: &mut Pass) -> Flow<bool> {
    if call.subsystem() == Subsystem::Cics { cics::do_own_work(call, pass) } else { Ok(false) }
}

/// After the after-exits, which may have changed one of two places that hold the same response.
pub fn reconcile(call: &Call, pass: &mut Pass, before: Option<Response>) {
    if call.subsystem() == Subsystem::Cics && cics::response(pass) != before {
        cics::copy_response_to_options(call, pass);
    }
    match before {
        Some(Response::Sql(before)) => sql::reconcile(call, pass, before),
        Some(Response::Dli(before)) => dli::reconcile(call, pass, &before),
        Some(Response::Mq(before)) => {
            if let Some(reason) = mq::code(call, pass).filter(|&reason| reason != before) {
                mq::set_status(call, pass, reason);
            }
        }
        _ => {}
    }
}

/// The response takes effect: a handler is entered, the task abends, or the run unit ends.
pub fn conclude(call: &Call, pass: &mut Pass) -> Flow {
    program::clear_return_code_after_stub(call, pass);
    if call.is(&calls::cics::SYNCPOINT) {
        let rolls_back = call.site().is_some_and(|site| site.flags.contains(&"ROLLBACK"))
            || response(call, pass).is_some_and(|it| !it.is_success());
        end_work(pass, if rolls_back { WorkEnd::Rollback } else { WorkEnd::Commit });
    }
    match call.subsystem() {
        Subsystem::Cics => return cics::conclude(call, pass),
        Subsystem::Db2 => sql::conclude(call, pass),
        Subsystem::Ims => dli::conclude(call, pass)?,
        Subsystem::Mq => mq::conclude(call, pass),
        Subsystem::Qsam | Subsystem::Vsam => file::conclude(call, pass)?,
        Subsystem::Program => program::conclude(call, pass)?,
        Subsystem::System => {}
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequence {
    /// Its answer is the one after that of the call before it on the same file, queue, cursor or PCB.
    Follows,
    Alone,
}

pub fn sequence(call: &Call) -> Sequence {
    let follows = match call.subsystem() {
        Subsystem::Db2 => call.is(&calls::sql::FETCH),
        Subsystem::Ims => call.command.needs_answer && !positions(call.command),
        Subsystem::Mq => call.is(&calls::mq::MQGET),
        Subsystem::Program => false,
        _ => {
            call.command.needs_answer
                && !call.enters_a_program()
                && !call.inputs().any(|arg| call.is_key(arg.key))
        }
    };
    let browses = call.is(&calls::cics::READNEXT) || call.is(&calls::cics::READPREV);
    if follows || browses { Sequence::Follows } else { Sequence::Alone }
}

/// Whether the command decides where later calls follow on from.
pub fn positions(command: &Command) -> bool {
    use calls::{cics, dli, file, sql};
    [
        &sql::OPEN,
        &cics::STARTBR,
        &cics::RESETBR,
        &dli::GU,
        &dli::GHU,
        &file::qsam::OPEN,
        &file::vsam::OPEN,
        &file::vsam::START,
    ]
    .contains(&command)
}

/// Whether the calls that follow on from this one depend on its inputs.
pub fn moves_position(call: &Call) -> bool {
    positions(call.command)
        || call.is(&calls::dli::GN)
        || call.is(&calls::dli::GHN)
        || call.is(&calls::file::vsam::READ) && call.input(calls::file::KEY).is_some()
}

/// Names the position that the call uses or sets.
pub fn stream(call: &Call, pass: &Pass) -> CompactString {
    match call.subsystem() {
        Subsystem::Ims => {
            compact_str::format_compact!("{}", call.named("PCB").unwrap_or_default().address)
        }
        Subsystem::Cics => {
            let browse = call.named("REQID").unwrap_or_default();
            compact_str::format_compact!("{} {}", call.resource, pass.integer(browse))
        }
        _ => call.resource.clone(),
    }
}

/// IBM's recorder does not say whether a sequential file is a VSAM one.
pub fn is_same_verb(ours: &Command, recorded: &Command) -> bool {
    ours == recorded
        || (ours.subsystem, recorded.subsystem) == (Subsystem::Vsam, Subsystem::Qsam)
            && ours.verb == recorded.verb
}

/// A call's data outputs as they were before it was answered.
#[derive(Default)]
pub struct SavedOutputs {
    areas: Vec<Area>,
    bytes: Vec<u8>,
}

impl Pass {
    /// `saved` is taken for its buffers.
    pub fn save_outputs(&self, call: &Call, mut saved: SavedOutputs) -> SavedOutputs {
        saved.areas.clear();
        saved.bytes.clear();
        for arg in call.outputs().filter(|arg| !is_status(arg.key)) {
            let bytes = self.bytes(arg.area);
            saved.areas.push(Area { len: bytes.len() as u32, ..arg.area });
            saved.bytes.extend_from_slice(bytes);
        }
        saved
    }

    pub fn restore_outputs(&mut self, saved: &SavedOutputs) {
        let mut rest = &saved.bytes[..];
        for &area in &saved.areas {
            self.put(area, rest);
            rest = &rest[area.len as usize..];
        }
    }
}
