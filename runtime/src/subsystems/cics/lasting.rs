//! Storage that outlasts a task: the CWA, the TCTUA, and that of GETMAIN SHARED.
//!
//! Each task has an address space of its own, so the work areas go from one to the next as copies.

use zreplay_calls::{ArgKey, cics};

use crate::pass::{Pass, part};
use crate::responder::{Ending, Request, Responder};

/// What a task leaves in the work areas, without the zeros at their ends.
#[derive(Default)]
pub struct Lasting {
    cwa: Vec<u8>,
    tctua: Vec<u8>,
}

impl Lasting {
    pub(super) fn take(&mut self, key: ArgKey) -> Vec<u8> {
        match key {
            cics::CWA => std::mem::take(&mut self.cwa),
            cics::TCTUA => std::mem::take(&mut self.tctua),
            _ => Vec::new(),
        }
    }
}

impl Pass {
    /// The task has yet to ask for its work areas.
    pub fn inherit(&mut self, lasting: Lasting) {
        self.subsystems.cics.storage.inherited = lasting;
    }

    /// The task has ended.
    pub fn bequeath(&mut self) -> Result<Lasting, String> {
        self.check_shared_storage()?;
        let mut inherited = std::mem::take(&mut self.subsystems.cics.storage.inherited);
        let [cwa, tctua] = [cics::CWA, cics::TCTUA]
            .map(|key| self.work_area_contents(key).map_or_else(|| inherited.take(key), Vec::from));
        Ok(Lasting { cwa, tctua })
    }

    /// Ends a live task in its responder, which keeps the work areas that the task has asked for.
    pub fn end_live_task(
        &self,
        responder: &mut dyn Responder,
        ending: Ending,
    ) -> Result<(), String> {
        if ending == Ending::Halted {
            return responder.end(ending);
        } else if let Err(error) = self.check_shared_storage() {
            return responder.end(Ending::Halted).and(Err(error));
        }
        for key in [cics::CWA, cics::TCTUA] {
            self.work_area_contents(key).into_iter().for_each(|it| responder.keep(key, it));
        }
        responder.end(ending)
    }

    /// In another task, its address would lead to other storage.
    fn check_shared_storage(&self) -> Result<(), String> {
        let Some((_, spot)) = self.subsystems.cics.storage.shared.first() else { return Ok(()) };
        Err(format!(
            "the storage of GETMAIN SHARED at {spot} has not been freed, and other tasks cannot reach it here"
        ))
    }
}

impl Request<'_> {
    /// Other tasks are about to run.
    pub fn check_shared_storage(&self) -> Result<(), String> {
        self.pass.check_shared_storage()
    }

    /// Without the zeros at its end. `None` if the task has not asked for it.
    pub fn work_area(&self, key: ArgKey) -> Option<&[u8]> {
        self.pass.work_area_contents(key)
    }

    /// Whether it is the task's first ADDRESS of that work area.
    pub fn first_asks_for(&self, key: ArgKey) -> bool {
        self.call.is(&cics::ADDRESS)
            && self.call.output(key).is_some()
            && self.work_area(key).is_none()
    }

    /// Gives the area these contents, and zeros after them.
    pub fn set_work_area(&mut self, key: ArgKey, contents: &[u8]) -> Result<(), String> {
        let area =
            self.pass.work_area(key).map_err(|_| format!("there is no room for the {key}"))?;
        self.pass.put(area, contents);
        self.pass.bytes_mut(part(area, contents.len()..area.len as usize)).fill(0);
        Ok(())
    }

    /// The call has waited, and this is the CWA as other tasks have left it.
    pub fn refresh_cwa(&mut self, contents: &[u8]) -> Result<(), String> {
        let Some(own) = self.work_area(cics::CWA).filter(|it| *it != contents) else {
            return Ok(());
        };
        self.call.lent_cwa.get_or_init(|| own.into());
        self.set_work_area(cics::CWA, contents)
    }
}
