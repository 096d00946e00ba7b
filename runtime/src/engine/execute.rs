//! Runs a program that has source, and makes a `Call` of each stop at a call site.

use smallvec::SmallVec;
use zreplay_calls::{cics, program};
use zreplay_ir::{CallSite, Detail};
use zreplay_machine::{Parameter, Stop};

use super::Engine;
use super::enter::parameters;
use crate::call::{Arg, ArgSource, Call, Origin, Resident};
use crate::pass::{Abend, Flow, Reach, Unwind};
use crate::programs::{Spot, Target};
use crate::subsystems::cics::{AbendExit, Arrival, HandledAbend, Scope};
use crate::subsystems::{self, sort};

/// Backward jumps between two looks at the clock: about a millisecond's worth.
const FUEL: u32 = 100_000;
/// Instructions, which are much slower when they are watched.
const WATCHED_FUEL: u32 = 200;

impl Engine {
    /// The program's activation has been pushed.
    pub(super) fn execute(&mut self, call: &mut Call, target: Target) -> Flow {
        let resident = self.make_resident(call, target)?;
        if let Some(activation) = self.pass.active.last_mut() {
            activation.resident = Some(resident);
        }
        if self.pass.active.len() == 1 {
            self.pass.subject = Some(resident);
        }
        self.ledger.executed(&target.definition().name);
        let parameters: SmallVec<[_; 8]> =
            parameters(call).map(|area| Parameter { area, bounded: false }).collect();
        let (outcome, code) =
            self.run_program(resident, target.entry, &parameters, call.spot(), Some(call))?;
        self.pass.set_return_code(call, code);
        outcome
    }

    /// Gives how the program ended, and its RETURN-CODE. Fails if it cannot be entered.
    /// `call` takes what it is RETURNING.
    #[inline]
    pub(super) fn run_program(
        &mut self,
        resident: Resident,
        entry: usize,
        parameters: &[Parameter],
        from: Option<Spot>,
        call: Option<&Call>,
    ) -> Flow<(Flow, i32)> {
        let entered =
            self.pass.machine.enter(resident.instance, resident.program, entry, parameters);
        entered.map_err(|abend| self.program_check(abend, resident, from))?;
        let begins_scenario = self.pass.active.len() == 1 && self.scenarios.is_running();
        let begun = if begins_scenario { self.begin_scenario(resident) } else { Ok(()) };
        if let Some(entry) = call.filter(|_| begins_scenario) {
            self.record_scene(entry);
            self.note_step_scene(entry);
        }
        let is_heard = self.listener.is_some() && self.hear_start(resident, entry, parameters);
        let outcome = loop {
            if begun.is_err() {
                break begun;
            }
            match self.run_until_it_ends(resident) {
                Err(Unwind::Abend(_)) if self.resume_here() => {}
                Err(Unwind::Abend(abend)) => match self.recover(abend) {
                    Ok(()) => {}
                    Err(mut unwind) => {
                        if let Unwind::Abend(abend) = &mut unwind {
                            self.pass.add_performs(&mut abend.stack, resident);
                        }
                        break Err(unwind);
                    }
                },
                outcome => break outcome,
            }
        };
        if let (Ok(()), Some(call)) = (&outcome, call) {
            self.pass.hand_over_result(call, resident);
        }
        self.pass.machine.leave();
        if is_heard {
            self.hear_end();
        }
        self.pass.subsystems.services.handling.leave(self.pass.active.len());
        Ok((outcome, self.pass.machine.return_code(resident.instance, resident.program)))
    }

    fn run_until_it_ends(&mut self, resident: Resident) -> Flow {
        let module = resident.unit.module();
        loop {
            match self.pass.machine.resume() {
                Stop::Call(site) => {
                    let site = &module.sites[site.index()];
                    match self.known_callee(site) {
                        Some(callee) => self.call_unheard(site, resident, callee)?,
                        None => self.call_from(site, resident)?,
                    }
                }
                Stop::Returned => return Ok(()),
                Stop::StopRun => return Err(Unwind::EndRunUnit),
                Stop::Abend(abend) => {
                    self.offer_fault(
                        &abend,
                        Spot { unit: resident.unit, statement: abend.statement },
                    )?;
                    return Err(self.program_check(abend, resident, None));
                }
                Stop::OutOfFuel => {
                    self.check_deadline(Some(Spot {
                        unit: resident.unit,
                        statement: self.pass.machine.statement(),
                    }))?;
                    self.refuel();
                }
            }
        }
    }

    pub fn refuel(&mut self) {
        let usual = if self.meter.is_some() { crate::mutation::LAP } else { FUEL };
        self.pass.machine.refuel(if self.pass.watcher.is_some() { WATCHED_FUEL } else { usual });
    }

    fn program_check(
        &self,
        abend: zreplay_machine::Abend,
        resident: Resident,
        spot: Option<Spot>,
    ) -> Unwind {
        let spot = spot.or(Some(Spot { unit: resident.unit, statement: abend.statement }));
        match abend.code.split_at(1) {
            _ if !self.pass.subsystems.cics.is_cics_task => {
                Unwind::abend(abend.code, abend.reason, spot)
            }
            ("U", code) => Unwind::abend(code, abend.reason, spot),
            _ => Unwind::abend("ASRA", format!("{}, {}", abend.code, abend.reason), spot),
        }
    }

    /// Gives an abend to the running program's HANDLE ABEND exit. `Ok` means that the program goes on.
    fn recover(&mut self, abend: Box<Abend>) -> Flow {
        let handlers = self.pass.active.last_mut().map(|activation| &mut activation.handlers);
        let exit = handlers
            .filter(|_| abend.reach == Reach::Any)
            .and_then(|handlers| handlers.take_abend_exit());
        let Some(exit) = exit else { return Err(Unwind::Abend(abend)) };
        if self.options.trace {
            self.trace(|_| format!("HANDLE ABEND takes {}: {}", abend.code, abend.reason));
        }
        let program = abend.spot.map(|spot| spot.unit.name.clone()).unwrap_or_default();
        let [first, latest] = &mut self.pass.subsystems.cics.abends;
        *latest = HandledAbend { code: abend.code, program };
        if first.code.is_empty() {
            *first = latest.clone();
        }
        match exit {
            AbendExit::Label(label) => {
                self.pass.machine.jump(label);
                Ok(())
            }
            AbendExit::Program(name) => {
                let mut link = Call::new(&cics::LINK, Origin::System, "", "");
                link.resource = name;
                let commarea = self.pass.subsystems.cics.levels.last().map(|level| level.commarea);
                let channels = Scope::given(self.pass.subsystems.cics.current_channel());
                let arrival = Arrival { channels, ..self.pass.arrival(&link) };
                let entry = self.enter_level(&link, commarea.unwrap_or_default(), arrival)?;
                if !entry.answered && !entry.answered_by_exit {
                    let error = format!(
                        "{}, which HANDLE ABEND names, has no source and is not recorded",
                        link.resource
                    );
                    return Err(self.pass.halt(error, abend.spot));
                }
                Err(Unwind::EndRunUnit)
            }
        }
    }

    /// The call that the running program has stopped at.
    #[inline(always)]
    pub fn call_at(&self, site: &'static CallSite, caller: Resident) -> Flow<Call> {
        let mut call = Call {
            program: caller.definition().name.clone(),
            module: caller.unit.name.clone(),
            resource: site.resource.clone(),
            args: self.spare_args.take(),
            ..Call::new(site.command, Origin::Site(site, caller), "", "")
        };
        call.args.clear();
        call.args.extend(site.arguments.iter().zip(self.pass.machine.arguments()).map(
            |(argument, &area)| Arg {
                key: argument.key,
                direction: argument.direction,
                area,
                source: ArgSource::Written(&argument.passing),
            },
        ));
        if call.is(&program::CALL) {
            self.pass.follow_pointer(&mut call)?;
        }
        subsystems::name_resource(&mut call, &self.pass);
        Ok(call)
    }

    #[inline(never)]
    pub fn call_from(&mut self, site: &'static CallSite, caller: Resident) -> Flow {
        if let Detail::Sort(step) = &site.detail {
            let spot = Some(Spot { unit: caller.unit, statement: site.statement });
            let outcome = self.pass.subsystems.sort.step(step, &mut self.pass.machine);
            return outcome.map_err(|failure| match failure {
                sort::Failure::Abend(reason) => Unwind::abend("U4038", reason, spot),
                sort::Failure::TooLarge => {
                    self.pass.halt("a sort can hold at most 3 GiB".into(), spot)
                }
            });
        }
        if let Detail::Request(_) = site.detail {
            return self.pass_mark(site, caller);
        }
        if self.stream_record(site, caller)? {
            return Ok(());
        }
        let mut call = self.call_at(site, caller)?;
        if call.is(&zreplay_calls::system::ENTRY) {
            return self.pass.give_entry_point(&call);
        }
        if call.is(&program::CALL) {
            call.callee = self.find_callee(&call)?;
            self.remember_callee(site, &call);
        }
        subsystems::prepare(&mut call, &mut self.pass)?;
        let outcome = match call.is(&program::CALL) {
            true => self.call_program(&mut call, caller),
            false => self.dispatch(&mut call),
        };
        let outcome = outcome.map_err(|it| it.through_call(|| call.title(), call.spot()));
        self.spare_args.set(call.args);
        outcome
    }

    fn call_program(&mut self, call: &mut Call, caller: Resident) -> Flow {
        let code = self.pass.add_return_code(call)?;
        let outcome = self.dispatch(call);
        match call.response {
            Some(subsystems::Response::ModuleNotFound) if outcome.is_ok() => {
                let is_caught = matches!(
                    call.site().map(|site| &site.detail),
                    Some(Detail::Call { has_exception_phrase: true })
                );
                if !is_caught {
                    return Err(Unwind::abend(
                        "S806",
                        format!("{} was not found", call.resource),
                        call.spot(),
                    ));
                }
                self.pass.machine.raise();
            }
            // A program shares the register with those that it contains, so this changes nothing for them.
            _ if call.output(program::RETURNING).is_none() => {
                let value = self.pass.integer(code) as i32;
                self.pass.machine.set_return_code(caller.instance, caller.program, value);
            }
            _ => {}
        }
        self.pass.machine.free(code);
        outcome
    }
}

impl crate::pass::Pass {
    /// Copies a program's RETURNING record to its caller's item.
    pub fn hand_over_result(&mut self, call: &Call, callee: Resident) {
        if let Some(item) = callee.definition().returning
            && let Some(arg) = call.output(program::RETURNING)
            && let Some(address) = self.machine.record(callee.instance, item)
        {
            let len = callee.unit.module().layout[item].len.min(arg.area.len);
            self.machine.copy(zreplay_machine::Area { address, len }, arg.area.address);
        }
    }
}
