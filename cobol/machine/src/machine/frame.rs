//! Enters and leaves programs. Whatever asks about the top frame needs there to be one.

use zreplay_ir::{Base, BaseId, Label, Passing, ProgramId, SiteId, StatementId, Storage};

use super::{Instance, Machine, Parameter};
use crate::executable::base_slot;
use crate::fast::{Mode, ReturnPoint};
use crate::fault::{Abend, Fault};
use crate::general::Bound;
use crate::memory::Area;

/// The most frames that may be open at once.
pub const MAX_DEPTH: usize = 10_000;

/// A place in a running program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u32);

pub(super) struct Frame {
    pub instance: Instance,
    pub program: ProgramId,
    pub mode: Mode,
    /// The instruction that it stopped at, and the one that it goes on with.
    pub at: u32,
    pub next: u32,
    /// The call that it is stopped at.
    pub call: Option<SiteId>,
    pub exception: bool,
    pub is_main: bool,
    /// It entered a program that was already running, whose addresses are saved.
    is_reentry: bool,
    local_storage: Option<Area>,
    /// Where its parts of the machine's stacks start.
    pub return_points: usize,
    pub arguments: usize,
    pub bounds: usize,
}

impl Machine {
    /// Pushes a frame at one of a program's entries. Parameters that are missing are null.
    pub fn enter(
        &mut self,
        instance: Instance,
        id: ProgramId,
        entry: usize,
        parameters: &[Parameter],
    ) -> Result<(), Abend> {
        self.settle();
        let loaded = self.loaded(instance);
        let state = self.programs[loaded.programs + id.index()];
        if state.used && loaded.executable.module().programs[id.index()].initial {
            self.cancel(instance, id);
        }
        let loaded = &self.instances[instance.0 as usize];
        let module = loaded.executable.module();
        let program = &module.programs[id.index()];
        let entry = &program.entries[entry];
        let start = module.labels[entry.start.index()];
        let refuse = |why: &str| {
            Fault::language(format!("{} cannot be entered: {why}", program.name))
                .at(module.code[start as usize].statement)
        };
        if let Some(defect) = &loaded.defect {
            return Err(refuse(defect));
        } else if state.active > 0 && !program.recursive {
            return Err(refuse("it is already running, and is not RECURSIVE"));
        } else if self.frames.len() >= MAX_DEPTH {
            return Err(refuse(&format!("calls are nested {MAX_DEPTH} deep")));
        }

        let mut local_storage = None;
        if let Some(base) = program.local_storage
            && let Base::Local { len, .. } = module.bases[base.index()]
        {
            let area = self
                .memory
                .allocate(len)
                .ok_or_else(|| refuse("there is no room for its LOCAL-STORAGE"))?;
            let values = loaded.executable.local_values(base);
            values
                .ok_or_else(|| refuse("a VALUE clause cannot be applied"))?
                .apply(&mut self.memory.bytes[area.range()]);
            local_storage = Some(area);
        }

        let addresses = &mut self.addresses[loaded.addresses.clone()];
        let is_reentry = state.active > 0;
        if is_reentry {
            self.saved_addresses.extend_from_slice(addresses);
        }
        if let Some((base, area)) = program.local_storage.zip(local_storage) {
            addresses[base_slot(base)] = area.address;
        }
        let bounds = self.bounds.len();
        for (position, record) in entry.using.iter().enumerate() {
            let Parameter { area, bounded } = parameters.get(position).copied().unwrap_or_default();
            if let Storage::Based(base, _) = module.records[record.0 as usize] {
                addresses[base_slot(base)] = area.address;
                if bounded {
                    self.bounds.push(Bound { base, area });
                }
            }
        }

        // Only the general path checks bounds, so they cost other frames nothing.
        let mode = match self.observation {
            Some(_) => Mode::Observed,
            None if self.bounds.len() > bounds => Mode::General,
            None => Mode::Fast,
        };
        let return_points = self.return_points.len();
        self.return_points.resize(
            return_points + loaded.executable.code(mode).return_points,
            ReturnPoint::default(),
        );
        self.programs[loaded.programs + id.index()].active += 1;
        self.programs[loaded.programs + id.index()].used = true;
        self.frames.push(Frame {
            instance,
            program: id,
            mode,
            at: start,
            next: start,
            call: None,
            exception: false,
            is_main: self.frames.len() == self.run_unit().frames,
            is_reentry,
            local_storage,
            return_points,
            arguments: self.arguments.len(),
            bounds,
        });
        if self.observation.is_some() {
            local_storage.into_iter().for_each(|area| self.tell_fresh(area));
            self.tell(|observer, view| observer.entered(view));
        }
        Ok(())
    }

    /// EXIT PROGRAM returns from the top frame, even if no other lies beneath it.
    pub fn make_subprogram(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.is_main = false;
        }
    }

    /// Pops the top frame, however it stopped. The instance's storage and LINKAGE addresses stay readable,
    /// and so does its LOCAL-STORAGE until something else is allocated.
    pub fn leave(&mut self) {
        if self.observation.is_some() && !self.frames.is_empty() {
            self.tell(|observer, view| observer.leaving(view));
        }
        self.finish_call();
        let Some(frame) = self.frames.pop() else { return };
        let loaded = &self.instances[frame.instance.0 as usize];
        self.programs[loaded.programs + frame.program.index()].active -= 1;
        if frame.is_reentry {
            let saved = self.saved_addresses.len() - loaded.addresses.len();
            self.addresses[loaded.addresses.clone()]
                .copy_from_slice(&self.saved_addresses[saved..]);
            self.saved_addresses.truncate(saved);
        }
        if let Some(area) = frame.local_storage {
            self.memory.free(area);
        }
        self.return_points.truncate(frame.return_points);
        self.bounds.truncate(frame.bounds);
    }

    /// Those of the call that the top frame is stopped at, parallel to `CallSite::arguments`.
    #[inline]
    pub fn arguments(&self) -> &[Area] {
        self.frames.last().map_or(&[], |frame| &self.arguments[frame.arguments..])
    }

    /// The top frame goes on at `label`, such as a CICS handler's, even after an abend.
    pub fn jump(&mut self, label: Label) {
        if let Some(frame) = self.frames.last_mut() {
            frame.next =
                self.instances[frame.instance.0 as usize].executable.module().labels[label.index()];
        }
    }

    /// Where the top frame would go on.
    pub fn mark(&self) -> Mark {
        Mark(self.frames.last().map_or(0, |frame| frame.next))
    }

    /// The top frame goes on at a mark of its own, even after an abend.
    pub fn go_back(&mut self, mark: Mark) {
        if let Some(frame) = self.frames.last_mut() {
            frame.next = mark.0;
        }
    }

    /// The top frame's LOCAL-STORAGE outlasts it, for whoever looks at it afterwards.
    pub fn keep_local_storage(&mut self) {
        self.frames.last_mut().into_iter().for_each(|frame| frame.local_storage = None);
    }

    /// The index of the instruction that the top frame stopped at.
    pub fn instruction(&self) -> usize {
        self.frames.last().map_or(0, |frame| frame.at as usize)
    }

    /// Raises the top frame's exception flag.
    pub fn raise(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.exception = true;
        }
    }

    /// Where the top frame stopped, or where it will start.
    pub fn statement(&self) -> StatementId {
        let frame = self.frames.last().expect("a program has been entered");
        self.loaded(frame.instance).executable.module().code[frame.at as usize].statement
    }

    /// What the top frame's unfinished call has made of `ADDRESS OF` a record, if it was passed that.
    pub(super) fn passed_address(&self, instance: Instance, base: BaseId) -> Option<u32> {
        let site = self.frames.last().filter(|frame| frame.instance == instance)?.call?;
        let arguments = &self.loaded(instance).executable.module().sites[site.index()].arguments;
        let position =
            arguments.iter().position(|a| matches!(a.passing, Passing::Base(b) if b == base))?;
        Some(super::resume::address_in(self.bytes(*self.arguments().get(position)?)?))
    }
}
