//! The CICS commands that work on the region's data.
//!
//! The runtime has already refused those that the task's own state forbids, such as a REWRITE with no READ UPDATE.

pub mod children;
mod counters;
mod files;
mod queues;
pub mod starts;

use zreplay_calls::{ArgKey, cics};
use zreplay_runtime::{Answer, Request, Response};

use crate::Shared;
use crate::store::Store;
pub use starts::Start;

/// Why a command does not end normally.
pub(crate) enum Stop {
    /// With its RESP2.
    Condition(&'static str, i32),
    Error(String),
}

impl From<String> for Stop {
    fn from(error: String) -> Self {
        Self::Error(error)
    }
}

type Done<T = ()> = Result<T, Stop>;

fn raise<T>(condition: &'static str, resp2: i32) -> Done<T> {
    Err(Stop::Condition(condition, resp2))
}

/// What a task knows between its commands.
#[derive(Default)]
pub struct Session {
    files: files::Uses,
    /// The resources that it has enqueued on, and whether each lasts beyond a syncpoint.
    enqueued: Vec<(Vec<u8>, bool)>,
    /// What started it, until RETRIEVE has taken that.
    start: Option<Start>,
    /// What ASSIGN tells a task that no terminal started.
    start_code: Option<&'static str>,
}

/// One command.
struct Command<'a, 'b> {
    request: &'a mut Request<'b>,
    region: &'a Shared,
    store: &'a mut Store,
    session: &'a mut Session,
}

/// How a command is carried out.
#[derive(Clone, Copy)]
pub struct Service(fn(&mut Command) -> Done);

impl Service {
    pub fn of(verb: &str, session: &Session) -> Option<Self> {
        Some(Self(match verb {
            "READ" | "WRITE" | "REWRITE" | "DELETE" | "UNLOCK" | "STARTBR" | "RESETBR"
            | "READNEXT" | "READPREV" | "ENDBR" => files::answer,
            "WRITEQ TS" | "READQ TS" | "DELETEQ TS" => queues::temporary_storage,
            "WRITEQ TD" | "READQ TD" | "DELETEQ TD" => queues::transient_data,
            "START" => starts::start,
            "RETRIEVE" => starts::retrieve,
            "ASSIGN" if session.start_code.is_some() => starts::assign,
            "CANCEL" => starts::cancel,
            "ENQ" | "DEQ" => enqueue,
            _ if verb.ends_with("COUNTER") => counters::answer,
            _ => return None,
        }))
    }

    pub(crate) fn answer(
        self,
        request: &mut Request<'_>,
        region: &Shared,
        store: &mut Store,
        session: &mut Session,
    ) -> Result<Answer, String> {
        respond(self.0(&mut Command { request, region, store, session }))
    }
}

pub(crate) fn respond(done: Done) -> Result<Answer, String> {
    let (name, resp2) = match done {
        Ok(()) => ("NORMAL", 0),
        Err(Stop::Condition(name, resp2)) => (name, resp2),
        Err(Stop::Error(error)) => return Err(error),
    };
    let condition = cics::condition(name).ok_or_else(|| format!("{name} is no condition"))?;
    Ok(Answer::Response(Response::Cics { resp: condition.resp.into(), resp2 }))
}

impl Session {
    pub fn started_by(start: Start) -> Self {
        Self { start_code: Some(start.code()), start: Some(start), ..Self::default() }
    }

    pub fn end_unit(&mut self) {
        self.files = files::Uses::default();
        self.enqueued.retain(|it| it.1);
    }

    /// Whether it counts on other tasks being kept out.
    pub fn has_locks(&self) -> bool {
        !self.enqueued.is_empty() || self.files.holds_a_record()
    }
}

/// No other task can have the resource, because this one holds all the data until it has no locks.
fn enqueue(command: &mut Command) -> Done {
    const TASK: i64 = 233;
    let resource = command.data("RESOURCE")?;
    let lasts = command.has("TASK") || command.number("MAXLIFETIME") == Some(TASK);
    let (is_enq, enqueued) = (command.verb() == "ENQ", &mut command.session.enqueued);
    if is_enq {
        enqueued.push((resource, lasts));
    } else if let Some(index) = enqueued.iter().rposition(|it| it.0 == resource) {
        enqueued.remove(index);
    }
    Ok(())
}

impl Command<'_, '_> {
    fn verb(&self) -> &'static str {
        self.request.command().verb
    }

    /// With or without a value.
    fn has(&self, option: &'static str) -> bool {
        self.request.has_flag(option) || self.request.declared_len(option).is_some()
    }

    fn input(&self, option: &'static str) -> Option<&[u8]> {
        self.request.input(ArgKey::Named(option))
    }

    fn number(&self, option: &'static str) -> Option<i64> {
        self.request.integer(ArgKey::Named(option))
    }

    fn set_number(&mut self, option: &'static str, value: i64) {
        self.request.set_integer(ArgKey::Named(option), value);
    }

    /// As much as LENGTH says, or else as the option's item has.
    fn length(&self, option: &'static str) -> usize {
        let given = self.number("LENGTH").map(|len| len.max(0) as usize);
        given.or(self.request.declared_len(option)).unwrap_or(0)
    }

    fn data(&mut self, option: &'static str) -> Done<Vec<u8>> {
        let len = self.length(option);
        Ok(self.request.storage(option, len)?.to_vec())
    }

    /// Through INTO or SET. If INTO is too short, it gets the front, and the condition is LENGERR.
    fn deliver(&mut self, data: &[u8], resp2_if_cut: i32) -> Done {
        let mut len = data.len();
        if self.has("SET") {
            self.request.set_pointer(data)?;
        } else if self.has("INTO") {
            len = len.min(self.length("INTO"));
            self.request.storage("INTO", len)?.copy_from_slice(&data[..len]);
        }
        self.set_number("LENGTH", data.len() as i64);
        if len < data.len() { raise("LENGERR", resp2_if_cut) } else { Ok(()) }
    }
}
