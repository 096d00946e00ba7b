//! Listens to every call, whoever answers it, and makes a task with no gaps of each first program's run.
//!
//! Inputs are taken as the program gave them, before any exit, and outputs as it gets them, after every exit.

mod arguments;
mod file;
mod rehearsal;
mod repeats;

use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use zreplay_calls::{Command, Subsystem, cics, program};
use zreplay_data::CodePage;
use zreplay_ir::CallSite;
use zreplay_machine::Area;
use zreplay_recording::{Encoder, Frame, Problem, Site, SiteId, Task, TaskKind};

pub use file::{Encoded, RecordingFile};
pub use rehearsal::{NOT_RECORDED, Rehearser};

use crate::call::{Arg, ArgSource, Call, Origin};
use crate::engine::Engine;
use crate::pass::{Flow, Pass, Unwind, part};
use crate::subsystems;

#[derive(Default)]
pub struct Recorder {
    encoder: Encoder,
    /// All of the task but its calls, and its first program.
    task: Task,
    program: CompactString,
    /// The depths of the open calls that have had their answers.
    answered: Vec<usize>,
    /// What each statement's last call was, on what, and with which PCB.
    sites: FxHashMap<*const CallSite, (&'static Command, CompactString, u16, SiteId)>,
    forms: FxHashMap<*const CallSite, SmallVec<[repeats::Known; 1]>>,
    /// An exit's own call is under way, or the task has outgrown a recording.
    is_deaf: bool,
    /// The first program's COMMAREA, where a scenario has given it another.
    commarea: Option<Area>,
    finished: Vec<(Result<Frame, Problem>, CodePage)>,
    /// `None` in a worker, which sends its tasks on.
    file: Option<Arc<RecordingFile>>,
}

impl Recorder {
    pub fn writing_to(file: &Arc<RecordingFile>) -> Box<Self> {
        Box::new(Self { file: Some(Arc::clone(file)), ..Self::default() })
    }

    /// Appends the tasks that have ended.
    pub fn write(&mut self) -> Result<(), String> {
        let Some(file) = &self.file else { return Ok(()) };
        self.finished.drain(..).try_for_each(|(frame, codepage)| {
            file.append_frame(&frame.map_err(|error| file.error(error))?, codepage.number())
        })
    }

    fn hears(&self, call: &Call, pass: &Pass) -> bool {
        let running = pass.active.last().and_then(|it| it.resident);
        let is_an_exits = |caller: crate::call::Resident| {
            running.is_none_or(|running| !std::ptr::eq(running.unit, caller.unit))
        };
        match self.encoder.depth() == 0 {
            _ if self.is_deaf || pass.is_probe => false,
            true => call.is(&program::CALL) && call.site().is_none(),
            false => !call.caller().is_some_and(is_an_exits) && !self.encoder.is_too_large(),
        }
    }

    fn begin_task(&mut self, entry: &Call, pass: &Pass) {
        let eib = entry.input(cics::EIB).map(|arg| arg.area);
        let kind = match eib {
            Some(_) => TaskKind::Cics,
            None if pass.subsystems.dli.is_ims_program => TaskKind::Ims,
            None => TaskKind::Batch,
        };
        (self.encoder, self.task, self.commarea) = (Encoder::new(), Task::default(), None);
        self.file.iter().for_each(|file| file.spool(&mut self.encoder));
        (self.task.kind, self.task.clock) = (kind, Some(pass.clock));
        self.program = entry.resource.clone();
        self.answered.clear();
        if let Some(eib) = eib {
            let text = |field| pass.text(part(eib, field));
            let number = pass.bytes(part(eib, cics::eib::TASKN));
            let digits = number.iter().flat_map(|byte| [byte >> 4, byte & 15]).take(7);
            let number = digits.fold(0, |number, digit| 10 * number + u32::from(digit));
            self.task.number = number;
            self.task.transaction = text(cics::eib::TRNID);
            self.task.terminal = text(cics::eib::TRMID);
        }
        self.sites.clear();
        self.forms.clear();
    }

    fn site_of(&mut self, call: &Call, pass: &Pass) -> SiteId {
        let is_dli = call.subsystem() == Subsystem::Ims && call.site().is_some();
        let handle = is_dli.then(|| subsystems::dli::pcb_number(call, pass)).flatten().unwrap_or(0);
        let is_entry = call.is(&program::CALL);
        // An entry's module may follow from the recording that is being played.
        let key = call.site().filter(|_| !is_entry).map(std::ptr::from_ref);
        if let Some(last) = key.and_then(|key| self.sites.get(&key))
            && (last.0, &last.1, last.2) == (call.command, &call.resource, handle)
        {
            return last.3;
        }
        let (module, program) = match is_entry {
            true => (&pass.load_module_of(call), &call.resource),
            false => (&call.module, &call.program),
        };
        let options: SmallVec<[_; 8]> =
            call.site().into_iter().flat_map(crate::playback::valueless).collect();
        let mut site = Site {
            command: call.command,
            module,
            program,
            has_entry_name: true,
            resource: &call.resource,
            line: 0,
            handle,
            sql: call.sql().map_or("", |sql| &sql.text),
            options: &options,
        };
        match (call.origin, &pass.playback) {
            (Origin::Site(at, caller), _) => {
                site.line = caller.unit.module().statements[at.statement.index()].position.line
            }
            (Origin::Played(index), Some(playback)) => {
                let (task, recorded) = (&playback.task, &playback.task.calls[index]);
                (site.line, site.handle) = (recorded.line, recorded.handle);
                (site.sql, site.options) = (task.sql_text(recorded), task.options(recorded));
            }
            _ => {}
        }
        let id = self.encoder.site(&site);
        self.sites.extend(key.map(|key| (key, (call.command, call.resource.clone(), handle, id))));
        id
    }

    fn open_call(&mut self, call: &Call, pass: &Pass) {
        let site = self.site_of(call, pass);
        self.encoder.open(site);
        arguments::add_inputs(&mut self.encoder, call, pass);
        let switches = pass.machine.switches();
        if self.encoder.depth() == 1 && switches.contains(&true) {
            self.encoder.input(program::SWITCHES, &switches.map(u8::from), None, &[]);
        }
        if self.encoder.depth() == 1 && pass.fill != 0 {
            self.encoder.input(program::FILL, &[pass.fill], None, &[]);
        }
    }

    /// Closes the call at that depth, and those that an XCTL has kept open inside it.
    #[inline]
    fn close(&mut self, depth: usize) {
        for depth in (depth..self.encoder.depth()).rev() {
            self.encoder.close(self.answered.pop_if(|it| *it == depth).is_some());
        }
    }

    /// Control has left the call at that depth.
    fn leave(&mut self, depth: usize, pass: &Pass) {
        // An XCTL holds its target's entry, which comes only once the program that made it has ended.
        if depth == 0 || pass.subsystems.cics.transfer.is_none() {
            self.close(depth);
        }
    }

    fn end_task(&mut self, outcome: &Flow, pass: &Pass) {
        if let Err(Unwind::Abend(abend)) = outcome {
            (self.task.abended, self.task.abend_code) = (true, abend.code.as_str().into());
        }
        self.task.complete = !matches!(outcome, Err(Unwind::Halt));
        self.forms.clear();
        let frame = std::mem::take(&mut self.encoder).finish(&self.task, &self.program);
        self.finished.push((frame, pass.codepage));
    }
}

impl Engine {
    #[inline(never)]
    pub fn dispatch_recorded(&mut self, call: &mut Call) -> Flow {
        let Some(recorder) = &mut self.recorder else { return self.carry_out(call, None) };
        if !recorder.hears(call, &self.pass) {
            let was_deaf = std::mem::replace(&mut recorder.is_deaf, true);
            let outcome = self.carry_out(call, None);
            self.recorder.iter_mut().for_each(|recorder| recorder.is_deaf = was_deaf);
            return outcome;
        }
        let depth = recorder.encoder.depth();
        if depth == 0 {
            recorder.begin_task(call, &self.pass);
        }
        recorder.open_call(call, &self.pass);
        let outcome = self.carry_out(call, Some(depth));
        if let Some(recorder) = &mut self.recorder {
            recorder.leave(depth, &self.pass);
            if depth == 0 {
                recorder.end_task(&outcome, &self.pass);
            }
        }
        outcome
    }

    /// The call at that depth has its final response, which has yet to take effect.
    #[inline(never)]
    pub fn record_answer(&mut self, call: &Call, depth: usize) {
        let (Some(recorder), pass) = (&mut self.recorder, &self.pass) else { return };
        let response = subsystems::response(call, pass);
        let ends_program = [&cics::RETURN, &cics::XCTL, &cics::ABEND].contains(&call.command)
            && response.as_ref().is_some_and(|it| it.is_success());
        if ends_program
            || matches!(response, Some(subsystems::Response::Abend(_)))
            || pass.subsystems.cics.transfer.is_some()
            || !call.answered && !call.answered_by_exit
        {
            return;
        }
        recorder.close(depth + 1);
        recorder.answered.push(depth);
        let encoder = &mut recorder.encoder;
        arguments::add_late_inputs(encoder, call);
        let is_whole = response.as_ref().is_none_or(|it| arguments::gives_outputs(it, call, pass));
        match recorder.commarea.filter(|_| depth == 0) {
            Some(area) if area.len == 0 => {}
            Some(area) => encoder.output(cics::DFHCOMMAREA, pass.bytes(area), None, &[]),
            None => arguments::add_outputs(encoder, call, is_whole, pass),
        }
        for (key, bytes) in arguments::work_areas(call, pass) {
            if key != cics::TWA || depth > 0 {
                encoder.output(key, bytes, None, &[]);
            }
        }
        // A test that calls a program itself has no argument for its return code.
        if let Some(first) = pass.subject.filter(|_| depth == 0)
            && call.output(program::RETURN_CODE).is_none()
        {
            let code = pass.machine.return_code(first.instance, first.program);
            encoder.output(program::RETURN_CODE, &code.to_be_bytes(), None, &[]);
        }
        if is_whole {
            recorder.learn(call, pass);
        }
    }

    /// A scenario has set the scene, so the task starts here, with the parameters as they now are.
    pub fn record_scene(&mut self, entry: &Call) {
        let pass = &self.pass;
        let is_first = |it: &&mut Box<Recorder>| it.encoder.depth() == 1 && !it.is_deaf;
        let Some(recorder) = self.recorder.as_mut().filter(is_first) else { return };
        let commarea = pass.subsystems.cics.levels.last().map(|level| level.commarea);
        let given = |arg: &Arg| match commarea.filter(|_| arg.key == cics::DFHCOMMAREA) {
            Some(area) => Arg { area, source: ArgSource::Unknown, ..*arg },
            None => *arg,
        };
        let entry = Call {
            resource: entry.resource.clone(),
            callee: entry.callee,
            args: entry.args.iter().map(given).collect(),
            ..Call::new(entry.command, entry.origin, &entry.program, &entry.module)
        };
        recorder.begin_task(&entry, pass);
        recorder.open_call(&entry, pass);
        recorder.commarea = commarea;
    }
}
