//! Run units, and each module's storage within one.

use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;
use zreplay_data::{ItemId, Numeric};
use zreplay_ir::{Base, BaseId, Module, ProgramId, Storage};

use super::{Instance, Machine};
use crate::executable::{
    Executable, FIRST_BASE_SLOT, ReturnCode, STATIC_SLOT, base_slot, slot_and_offset,
};
use crate::memory::Area;

/// The heights of the machine's stacks when it began.
#[derive(Clone, Copy, Default)]
pub(super) struct RunUnit {
    pub frames: usize,
    instances: usize,
    externals: usize,
}

pub(super) struct Loaded {
    pub executable: Arc<Executable>,
    /// What its owner asked for, if `executable` is a mutant of that.
    original: Option<Arc<Executable>>,
    storage: Area,
    /// Into the machine's addresses.
    pub addresses: Range<usize>,
    /// Where its programs start among the machine's.
    pub programs: usize,
    pub share: super::tally::Share,
    /// Why none of its programs can be entered.
    pub defect: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct ProgramState {
    /// How many frames are running it.
    pub active: u32,
    /// It has been entered since its storage was last given its VALUEs.
    pub used: bool,
}

pub(super) struct External {
    name: CompactString,
    area: Area,
}

impl Machine {
    /// Programs get fresh storage until the matching [`Self::end_run_unit`], as after a CICS LINK.
    pub fn begin_run_unit(&mut self) {
        self.run_units.push(RunUnit {
            frames: self.frames.len(),
            instances: self.instances.len(),
            externals: self.externals.len(),
        });
    }

    /// Leaves any frames that the run unit still has, and frees its storage.
    pub fn end_run_unit(&mut self) {
        self.settle();
        self.heap.end_run_unit(&mut self.memory, self.run_units.len());
        let unit = self.run_units.pop().unwrap_or_default();
        while self.frames.len() > unit.frames {
            self.leave();
        }
        for external in self.externals.drain(unit.externals..).rev() {
            self.memory.free(external.area);
        }
        for loaded in self.instances.drain(unit.instances..).rev() {
            self.memory.free(loaded.storage);
            self.addresses.truncate(loaded.addresses.start);
            self.programs.truncate(loaded.programs);
        }
    }

    #[inline]
    pub(super) fn run_unit(&self) -> RunUnit {
        self.run_units.last().copied().unwrap_or_default()
    }

    /// This run unit's instance of a module, which gets its VALUEs on first use. `None` past the storage limit.
    #[inline]
    pub fn instance(&mut self, executable: &Arc<Executable>) -> Option<Instance> {
        self.loaded_instance(executable).or_else(|| self.load(executable))
    }

    /// The current run unit's instance, if it has one already.
    #[inline]
    pub fn loaded_instance(&self, executable: &Arc<Executable>) -> Option<Instance> {
        let first = self.run_unit().instances;
        let is_it = |loaded: &Loaded| {
            Arc::ptr_eq(loaded.original.as_ref().unwrap_or(&loaded.executable), executable)
        };
        self.instances[first..].iter().position(is_it).map(|found| Instance((first + found) as u32))
    }

    fn load(&mut self, asked: &Arc<Executable>) -> Option<Instance> {
        self.settle();
        let executable = asked.to_load();
        let module = executable.module();
        if !module.files.is_empty() {
            crate::control_blocks::add_files(&mut self.memory.bytes, &module.files);
        }
        let mut defect = None;
        for base in &module.bases {
            let Base::External { name, len } = base else { continue };
            let area = self.external(name, *len)?;
            if area.len != *len {
                defect = Some(format!(
                    "EXTERNAL {name} has {len} bytes here and {} in an earlier program",
                    area.len
                ));
            }
        }
        let storage = self.memory.reserve(module.static_len)?;
        match executable.image(self.memory.fill) {
            Ok(image) => self.memory.bytes[storage.range()].copy_from_slice(image),
            Err(fault) => {
                defect = Some(format!("a VALUE clause cannot be applied: {}", fault.reason))
            }
        }
        let first = self.addresses.len();
        self.addresses.resize(first + FIRST_BASE_SLOT + module.bases.len(), 0);
        self.addresses[first + STATIC_SLOT] = storage.address;
        for (id, base) in (0..).map(BaseId).zip(&module.bases) {
            if let Base::External { name, len } = base {
                self.addresses[first + base_slot(id)] = self.external(name, *len)?.address;
            }
        }
        let (addresses, programs) = (first..self.addresses.len(), self.programs.len());
        self.programs.resize(programs + module.programs.len(), ProgramState::default());
        self.instances.push(Loaded {
            original: (!Arc::ptr_eq(asked, &executable)).then(|| Arc::clone(asked)),
            share: self.tallies.share(&executable),
            executable,
            storage,
            addresses,
            programs,
            defect,
        });
        self.tell_fresh(storage);
        Some(Instance(self.instances.len() as u32 - 1))
    }

    fn external(&mut self, name: &CompactString, len: u32) -> Option<Area> {
        if let Some(known) =
            self.externals[self.run_unit().externals..].iter().find(|known| known.name == name)
        {
            return Some(known.area);
        }
        let area = self.allocate(len)?;
        let switch = name.strip_prefix("UPSI-").and_then(|number| number.parse::<usize>().ok());
        if let Some(&is_on) = switch.and_then(|number| self.switches.get(number)) {
            self.overwrite(area)?.fill(zreplay_data::ebcdic::ZERO + u8::from(is_on));
        }
        self.externals.push(External { name: name.clone(), area });
        Some(area)
    }

    #[inline]
    pub(super) fn loaded(&self, instance: Instance) -> &Loaded {
        &self.instances[instance.0 as usize]
    }

    /// Gives a program, and those that it contains, their VALUEs again. One that is running is left as it is.
    pub fn cancel(&mut self, instance: Instance, program: ProgramId) {
        self.settle();
        let loaded = &self.instances[instance.0 as usize];
        let module = loaded.executable.module();
        let Ok(image) = loaded.executable.image(self.memory.fill) else { return };
        if self.programs[loaded.programs + program.index()].active > 0 {
            return;
        }
        for member in family(module, program) {
            let range = &module.programs[member].storage;
            let area =
                Area { address: loaded.storage.address + range.start, len: range.len() as u32 };
            self.memory.bytes[area.range()]
                .copy_from_slice(&image[range.start as usize..range.end as usize]);
            self.programs[loaded.programs + member].used = false;
            self.observation.iter_mut().for_each(|it| it.fresh(area));
        }
        self.settle();
    }

    /// Gives a LINKAGE record storage, before or during a run. Does nothing to a record in static storage.
    #[inline]
    pub fn bind(&mut self, instance: Instance, record: ItemId, address: u32) {
        let loaded = &self.instances[instance.0 as usize];
        if let Storage::Based(base, _) = loaded.executable.module().records[record.0 as usize] {
            self.addresses[loaded.addresses.start + base_slot(base)] = address;
        }
    }

    /// The address of an item's record. `None` for a LINKAGE record that has none.
    pub fn record(&self, instance: Instance, item: ItemId) -> Option<u32> {
        let loaded = self.loaded(instance);
        let storage = loaded.executable.module().records[item.0 as usize];
        let (slot, offset) = slot_and_offset(storage);
        let passed = match storage {
            Storage::Based(base, _) => self.passed_address(instance, base),
            Storage::Static(_) => None,
        };
        let address = passed.unwrap_or(self.addresses[loaded.addresses.start + slot]);
        (address != 0).then(|| address.wrapping_add(offset))
    }

    #[inline]
    fn return_code_field(&self, instance: Instance, program: ProgramId) -> Option<(Numeric, Area)> {
        let loaded = self.loaded(instance);
        let &ReturnCode { slot, offset, numeric } =
            loaded.executable.return_codes[program.index()].as_ref()?;
        let address = self.addresses[loaded.addresses.start + slot] + offset;
        Some((numeric, Area { address, len: numeric.byte_len() }))
    }

    #[inline]
    pub fn return_code(&self, instance: Instance, program: ProgramId) -> i32 {
        let field = self.return_code_field(instance, program);
        field.and_then(|(numeric, area)| numeric.load(self.bytes(area)?)).unwrap_or(0) as i32
    }

    #[inline]
    pub fn set_return_code(&mut self, instance: Instance, program: ProgramId, code: i32) {
        if let Some((numeric, area)) = self.return_code_field(instance, program)
            && let Some(bytes) = self.overwrite(area)
        {
            numeric.store(bytes, code.into());
        }
    }
}

/// The indexes of a program and of those that it contains, which follow it directly.
fn family(module: &Module, program: ProgramId) -> Range<usize> {
    let contained = module.programs[program.index() + 1..]
        .iter()
        .take_while(|next| next.parent >= Some(program));
    program.index()..program.index() + 1 + contained.count()
}
