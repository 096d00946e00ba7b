//! The short way for a CALL of an executed program that no exit, recording or trace hears.
//!
//! A site's first CALL takes the whole way, which finds the program. Later ones make no `Call`, and take only the
//! steps of that way that a program can notice. The recorder takes them as repeats of an earlier one.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use zreplay_calls::{ArgKey, Subsystem, program};
use zreplay_ir::CallSite;
use zreplay_machine::{MAX_DEPTH, Parameter};

use super::Engine;
use super::enter::suspend_handlers;
use crate::call::{Call, Resident};
use crate::pass::{Activation, Flow};
use crate::programs::{Spot, Target};
use crate::subsystems;

/// What each site called last, and the bytes that named it if it has no literal.
pub type Callees = FxHashMap<*const CallSite, (Callee, SmallVec<[u8; 16]>)>;

#[derive(Clone)]
pub struct Callee {
    name: CompactString,
    target: Target,
    /// While recording.
    form: Option<zreplay_recording::FormId>,
}

impl Engine {
    #[inline]
    fn is_unheard(&self, site: &CallSite) -> bool {
        *site.command == program::CALL
            && self.pass.playback.is_none()
            && !self.options.trace
            && !self.options.timelines
            && self.listener.is_none()
            && !self.chain.hears(Subsystem::Program)
    }

    /// The item that names the program, if the site that the machine has stopped at has one.
    #[inline]
    fn name_in_storage(&self, site: &CallSite) -> &[u8] {
        match (site.arguments.first(), self.pass.machine.arguments().first()) {
            (Some(first), Some(&area)) if first.key == program::PROGRAM => self.pass.bytes(area),
            _ => &[],
        }
    }

    pub(super) fn remember_callee(&mut self, site: &'static CallSite, call: &Call) {
        let is_plain = |key| key == program::PROGRAM || matches!(key, ArgKey::Position(_));
        if let Some(target) = call.callee
            && self.is_unheard(site)
            && site.arguments.iter().all(|it| is_plain(it.key))
        {
            let callee = Callee { name: call.resource.clone(), target, form: None };
            let spelling = SmallVec::from_slice(self.name_in_storage(site));
            self.pass.callees.insert(site, (callee, spelling));
        }
    }

    #[inline]
    pub(super) fn known_callee(&self, site: &'static CallSite) -> Option<Callee> {
        if !self.is_unheard(site) || self.pass.active.len() >= MAX_DEPTH {
            return None;
        }
        let (callee, spelling) = self.pass.callees.get(&std::ptr::from_ref(site))?;
        let form = match &self.recorder {
            Some(recorder) => Some(recorder.form_of(site, Some(&callee.name), &self.pass)?),
            None => None,
        };
        spelling.iter().eq(self.name_in_storage(site)).then(|| Callee { form, ..callee.clone() })
    }

    #[inline]
    pub(super) fn call_unheard(
        &mut self,
        site: &'static CallSite,
        caller: Resident,
        callee: Callee,
    ) -> Flow {
        let Callee { name, target, form } = callee;
        let spot = Some(Spot { unit: caller.unit, statement: site.statement });
        self.count_call(spot)?;
        let recorded = match (&mut self.recorder, form) {
            // Playback takes a fullword for the return code, and addresses must be the same then.
            (Some(recorder), Some(form)) => {
                Some((self.pass.allocate(4)?, recorder.open_repeat(site, form, &self.pass)))
            }
            _ => None,
        };
        let resident = self.resident(target)?;
        let mut parameters = SmallVec::<[_; 8]>::new();
        for (argument, &area) in site.arguments.iter().zip(self.pass.machine.arguments()) {
            if let ArgKey::Position(_) = argument.key {
                parameters.push(Parameter { area, bounded: false });
            }
        }
        self.pass.active.push(Activation {
            name,
            resident: Some(resident),
            handlers: Default::default(),
        });
        let ended = self.run_program(resident, target.entry, &parameters, spot, None);
        self.pass.active.pop();
        let (outcome, code) = ended.unwrap_or_else(|unwind| (Err(unwind), 0));
        if let (Some(recorder), Some((fullword, depth))) = (&mut self.recorder, recorded) {
            let code = outcome.is_ok().then_some(code);
            recorder.close_repeat(site, depth, &parameters, code, &self.pass);
            self.pass.machine.free(fullword);
        }
        self.pass.machine.set_return_code(caller.instance, caller.program, code);
        let title =
            || crate::call::title(&program::CALL, &target.definition().entries[target.entry].name);
        let outcome = outcome.map_err(|it| it.through_call(title, spot));
        outcome.map_err(|unwind| suspend_handlers(unwind, Some(target)))?;
        subsystems::program::returned(target, &mut self.pass);
        Ok(())
    }
}
