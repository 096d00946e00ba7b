//! One program entering another, by CALL, LINK or XCTL. A program with source is executed, and any other is played.

use zreplay_calls::{ArgKey, Direction, cics, program};
use zreplay_events::Finding;
use zreplay_machine::{Area, MAX_DEPTH};

use super::Engine;
use crate::call::{ArgSource, Call, Origin, Resident};
use crate::pass::{Activation, Flow, Reach, Unwind, difference_kind};
use crate::playback::Match;
use crate::programs::Target;
use crate::subsystems::cics::{Arrival, LARGEST_COMMAREA, Transfer};
use crate::subsystems::{self, Response};

/// Each XCTL that the recording lacks is a finding, so an endless chain of them is cut short.
const MOST_UNRECORDED_TRANSFERS: usize = 1000;

impl Engine {
    pub fn find_callee(&mut self, call: &Call) -> Flow<Option<Target>> {
        let neighbour =
            call.caller().and_then(|caller| caller.unit.neighbour(caller.program, &call.resource));
        if neighbour.is_some() && !self.programs.is_stubbed(&call.resource) {
            return Ok(neighbour);
        }
        let found = self.programs.find(&call.resource);
        self.or_abandon(found)
    }

    /// The program that a recorded entry enters, if it is to be executed.
    pub(super) fn find_recorded(
        &mut self,
        entry: &zreplay_recording::Call,
    ) -> Flow<Option<Target>> {
        if self.programs.is_stubbed(&entry.module) {
            return Ok(None);
        }
        let found = self.programs.find(&entry.program);
        self.or_abandon(found)
    }

    /// Gives the program its storage and parameters, so that exits can reach its fields before it runs.
    pub fn make_resident(&mut self, call: &Call, target: Target) -> Flow<Resident> {
        let resident @ Resident { instance, .. } = self.resident(target)?;
        let is_running = |it: &Activation| {
            it.resident.is_some_and(|it| (it.instance, it.program) == (instance, target.program))
        };
        // A recursive program's parameters are still those of the activation that is calling.
        if !self.pass.active.iter().any(is_running) {
            for (&record, area) in target.using().iter().zip(parameters(call)) {
                self.pass.machine.bind(instance, record, area.address);
            }
        }
        Ok(resident)
    }

    #[inline]
    pub(super) fn resident(&mut self, target: Target) -> Flow<Resident> {
        let instance = self.pass.machine.instance(&target.unit.executable);
        let instance = instance.ok_or_else(|| self.pass.out_of_storage())?;
        Ok(Resident { unit: target.unit, program: target.program, instance })
    }

    /// Answers a program's entry. Says whether the program was played.
    pub(super) fn enter(&mut self, call: &mut Call) -> Flow<bool> {
        if self.pass.active.len() >= MAX_DEPTH {
            return Err(self.pass.halt(format!("calls are nested {MAX_DEPTH} deep"), call.spot()));
        }
        let recorded = call.recorded.or_else(|| self.pass.link_without_entry(call));
        if let Some((playback, index)) = self.pass.playback.as_ref().zip(call.recorded)
            && playback.task.output(&playback.task.calls[index], program::NOT_FOUND).is_some()
        {
            if call.callee.is_none() {
                (call.response, call.answered) = (Some(Response::ModuleNotFound), true);
                return Ok(false);
            }
            let headline = format!("{} was not found in the recording, and now is", call.resource);
            self.pass.diverge(headline, call.spot());
        }
        let is_stub = call.callee.is_none() && self.programs.is_stubbed(&call.resource);
        if !is_stub && let Some(service) = self.service_to_run(call) {
            return self.run_service(call, service).map(|()| false);
        }
        if call.callee.is_none() && recorded.is_none() && !is_stub {
            return Ok(false);
        }
        call.answered = true;
        self.note_step_entry(call, recorded.is_some());
        let starts_level = call.input(cics::EIB).is_some();
        let (mut handlers, mut is_by_xctl) = Default::default();
        if starts_level {
            let commarea = call.input(cics::DFHCOMMAREA).map(|arg| arg.area).unwrap_or_default();
            let task = &mut self.pass.subsystems.cics;
            let arrival = task.arrival.take().unwrap_or_default();
            is_by_xctl = arrival.is_by_xctl;
            handlers = task.begin_level(&call.resource, commarea, arrival);
        }
        let scope = self.pass.open_scope(call.recorded);
        self.pass.active.push(Activation { name: call.resource.clone(), resident: None, handlers });
        let outcome = match call.callee {
            Some(target) => self.execute(call, target),
            None => self.play_program(call, recorded),
        };
        if let Some(recorded) = recorded.filter(|_| call.callee.is_some()) {
            self.compare_ending(call, recorded, &outcome);
        }
        let ends_run_unit = starts_level || self.pass.active.len() == 1;
        let outcome = match outcome {
            Err(Unwind::EndRunUnit) if ends_run_unit && !is_by_xctl => self.follow_transfers(),
            outcome => outcome,
        };
        self.pass.active.pop();
        let outcome = match outcome {
            Err(Unwind::EndRunUnit) if ends_run_unit => Ok(()),
            Err(Unwind::Abend(mut abend)) if starts_level && abend.reach != Reach::None => {
                abend.reach = Reach::Any;
                Err(Unwind::Abend(abend))
            }
            outcome => outcome.map_err(|unwind| suspend_handlers(unwind, call.callee)),
        };
        self.pass.close_scope(scope, &outcome);
        if outcome.is_ok() {
            match (call.callee, recorded) {
                (Some(_), _) => self.pass.compare_results(call),
                (None, Some(recorded)) => {
                    self.pass.hand_back(call, recorded);
                    self.pass.hand_back_work_areas(recorded)?;
                }
                (None, None) => {}
            }
        }
        if starts_level {
            self.pass.subsystems.cics.levels.pop();
            self.settle_next_task(&outcome);
        }
        outcome.map(|()| call.callee.is_none())
    }

    /// Notes an executed program's end, if it is not the recorded one and its caller could cover that up.
    fn compare_ending(&mut self, call: &Call, recorded: usize, outcome: &Flow) {
        let Some(task) = self.pass.playback.as_ref().map(|playback| &playback.task) else { return };
        let (name, came_back) = (&call.resource, super::start::has_returned(task, recorded));
        let (is_first, task_went_on) =
            (self.pass.active.len() == 1, (task.calls[recorded].end as usize) < task.calls.len());
        let is_cics = self.pass.subsystems.cics.is_cics_task;
        match outcome {
            Err(Unwind::Abend(abend)) if came_back && !is_first => {
                let headline = format!("{name} returned in the recording, and now abends");
                let finding = Finding::new(difference_kind(self.pass.changed), headline);
                self.pass.cut_off(finding.detail(format!("{}: {}", abend.code, abend.reason)));
            }
            Err(Unwind::EndRunUnit) if came_back && is_first && task_went_on && !is_cics => {
                let headline = format!("{name} returned in the recording, and now ends the run");
                self.pass.diverge(headline, None);
            }
            // An XCTL leaves the abend to its target.
            Ok(()) | Err(Unwind::EndRunUnit)
                if !came_back
                    && !is_first
                    && self.pass.abended_inside(recorded)
                    && self.pass.subsystems.cics.transfer.is_none() =>
            {
                let headline = format!("{name} abended in the recording, and now does not");
                self.pass.diverge(headline, None);
            }
            _ => {}
        }
    }

    /// A task that abends ends its pseudo-conversation.
    fn settle_next_task(&mut self, outcome: &Flow) {
        if !self.pass.active.is_empty() {
            return;
        }
        let next = &mut self.pass.subsystems.cics.next_task;
        next.take_if(|_| outcome.is_err());
        if let Some(next) = next.as_ref().filter(|_| self.options.trace).map(ToString::to_string) {
            self.trace(|_| format!("the next task is {next}"));
        }
    }

    pub fn cancel(&mut self, call: &Call) -> Flow {
        if let Some(target) = self.find_callee(call)? {
            let instance = self.resident(target)?.instance;
            self.pass.machine.cancel(instance, target.program);
        }
        Ok(())
    }

    /// Says whether the program was played.
    pub(super) fn link(&mut self, call: &mut Call) -> Flow<bool> {
        if let Some(recorded) = call.recorded.filter(|&recorded| self.pass.was_refused(recorded)) {
            self.pass.deliver(call, recorded)?;
            return Ok(false);
        }
        let (arrival, calls) = (self.pass.arrival(call), self.pass.calls);
        let entry = self.enter_level(call, self.pass.commarea(call), arrival)?;
        call.answered = entry.answered || entry.answered_by_exit;
        if entry.response == Some(Response::ModuleNotFound) {
            subsystems::cics::refuse(call, &mut self.pass, ("PGMIDERR", 1))?;
            return Ok(false);
        }
        if entry.callee.is_some() {
            self.pass.compare_results(call);
        }
        if entry.callee.is_none() || !entry.answered {
            let was_played = entry.answered && call.recorded.or(entry.recorded).is_some();
            self.pass.note_unexecuted_link(call, was_played && calls == self.pass.calls);
        }
        match call.recorded {
            Some(recorded) if call.answered => self.pass.deliver_status(call, recorded)?,
            _ => subsystems::succeed(call, &mut self.pass)?,
        }
        Ok(entry.callee.is_none())
    }

    /// Ends the program that has made an XCTL. Its target starts once its storage has been given back.
    pub(super) fn transfer(&mut self, call: &Call) -> Flow {
        if std::mem::take(&mut self.pass.subsystems.cics.is_transfer_answered) {
            return Err(Unwind::EndRunUnit);
        }
        let (mut commarea, mut copy) = (self.pass.commarea(call), None);
        let level = self.pass.subsystems.cics.levels.last().map(|level| level.commarea);
        let is_received = |it: Area| it.address == commarea.address && it.len >= commarea.len;
        if commarea.len > 0 && !level.is_some_and(is_received) {
            let area = *copy.insert(self.pass.allocate(LARGEST_COMMAREA)?);
            self.pass.machine.copy(commarea, area.address);
            commarea.address = area.address;
        }
        let handlers = self.pass.active.last_mut().map(|it| it.handlers.hand_on());
        let handlers = handlers.unwrap_or_default();
        let arrival = Arrival { handlers, is_by_xctl: true, ..self.pass.arrival(call) };
        let mut xctl = Call::new(call.command, call.origin, &call.program, &call.module);
        (xctl.resource, xctl.recorded) = (call.resource.clone(), call.recorded);
        xctl.answered_by_exit = call.response.is_some();
        self.pass.subsystems.cics.transfer =
            Some(Box::new(Transfer { xctl, commarea, copy, arrival }));
        Err(Unwind::EndRunUnit)
    }

    /// Runs the targets of a chain of XCTLs one after the other, so that no chain is too long.
    fn follow_transfers(&mut self) -> Flow {
        if self.pass.subsystems.cics.transfer.is_none() {
            return Ok(());
        }
        let first = self.pass.subsystems.cics.levels.pop();
        let (mut outcome, mut held, mut unrecorded) = (Ok(()), None, 0);
        while let (Ok(()), Some(transfer)) = (&outcome, self.pass.subsystems.cics.transfer.take()) {
            let Transfer { xctl, commarea, copy, arrival } = *transfer;
            if let Some(earlier) = copy.and_then(|copy| held.replace(copy)) {
                self.pass.machine.free(earlier);
            }
            unrecorded += usize::from(self.pass.playback.is_some() && xctl.recorded.is_none());
            if unrecorded > MOST_UNRECORDED_TRANSFERS {
                let error =
                    format!("more than {MOST_UNRECORDED_TRANSFERS} XCTLs are not in the recording");
                outcome = Err(self.pass.halt(error, xctl.spot()));
                break;
            }
            outcome = self
                .enter_level(&xctl, commarea, arrival)
                .and_then(|entry| self.require_target(&xctl, &entry));
        }
        self.pass.subsystems.cics.transfer = None;
        held.into_iter().for_each(|copy| self.pass.machine.free(copy));
        self.pass.subsystems.cics.levels.extend(first);
        outcome
    }

    fn require_target(&mut self, xctl: &Call, entry: &Call) -> Flow {
        if entry.response == Some(Response::ModuleNotFound) {
            let reason = format!("{} was not found", xctl.resource);
            return Err(Unwind::abend("AEI0", reason, xctl.spot()));
        }
        if entry.answered || entry.answered_by_exit || xctl.answered_by_exit {
            return Ok(());
        }
        let matched = if self.pass.playback.is_some() { Match::Missing } else { Match::Unrecorded };
        self.unanswered(xctl, matched)
    }

    /// Runs the program that `call` names in a run unit of its own, and gives back its entry.
    pub(super) fn enter_level(
        &mut self,
        call: &Call,
        commarea: Area,
        arrival: Arrival,
    ) -> Flow<Call> {
        let mut entry = Call::new(&program::CALL, Origin::System, &call.program, &call.module);
        entry.resource = call.resource.clone();
        if !self.programs.stubs_links() {
            entry.callee = self.find_callee(&entry)?;
        }
        entry.push(cics::EIB, Direction::InOut, self.pass.eib()?, ArgSource::Unknown);
        entry.push(cics::DFHCOMMAREA, Direction::InOut, commarea, ArgSource::Unknown);
        let callers_len = self.pass.set_commarea_len(commarea.len)?;
        let scope = self.pass.open_scope(call.recorded);
        self.pass.pass_work_areas(call, &entry)?;
        self.pass.machine.begin_run_unit();
        self.pass.subsystems.cics.arrival = Some(arrival);
        let outcome = self.dispatch(&mut entry);
        self.pass.subsystems.cics.arrival = None;
        let outcome = self.keep_named_storage().and(outcome);
        self.pass.machine.end_run_unit();
        self.pass.close_scope(scope, &outcome);
        self.pass.set_commarea_len(callers_len)?;
        outcome.map(|()| entry)
    }
}

/// A CALL of any but a nested program keeps its abend from the handlers of this logical level.
pub(super) fn suspend_handlers(mut unwind: Unwind, callee: Option<Target>) -> Unwind {
    if let Unwind::Abend(abend) = &mut unwind
        && abend.reach != Reach::None
        && callee.is_none_or(|callee| callee.definition().parent.is_none())
    {
        abend.reach = Reach::HigherLevels;
    }
    unwind
}

/// The areas that the called program takes for its USING items, in order.
pub fn parameters(call: &Call) -> impl Iterator<Item = Area> {
    let is_parameter =
        |key| matches!(key, ArgKey::Position(_)) || key == cics::EIB || key == cics::DFHCOMMAREA;
    call.inputs().filter(move |arg| is_parameter(arg.key)).map(|arg| arg.area)
}
