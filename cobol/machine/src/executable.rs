//! A module made ready to run: its bytecode and its initial storage, shared by every machine and thread.

use std::sync::{Arc, OnceLock};

use zreplay_data::Numeric;
use zreplay_ir::{Base, BaseId, Length, Module, Passing, Program, SiteId, Storage};

use crate::counts::Counting;
use crate::fast::{Code, Mode, Template, lower};
use crate::fault::Outcome;
use crate::general::{Reader, Writes};

/// Each instance has a table of addresses: its static storage, the bytecode's computed addresses, then its bases.
pub(crate) const STATIC_SLOT: usize = 0;
pub(crate) const FIRST_BASE_SLOT: usize = 9;

#[inline]
pub(crate) fn base_slot(base: BaseId) -> usize {
    FIRST_BASE_SLOT + base.index()
}

/// The slot that holds a storage's address, and the offset from it.
#[inline]
pub(crate) fn slot_and_offset(storage: Storage) -> (usize, u32) {
    match storage {
        Storage::Static(offset) => (STATIC_SLOT, offset),
        Storage::Based(base, offset) => (base_slot(base), offset),
    }
}

/// What is known of an argument before its call is reached.
pub(crate) enum Prepared {
    /// Passed by reference, and always this far from what a slot holds.
    Place {
        slot: usize,
        offset: u32,
        len: u32,
    },
    Constant(Box<[u8]>),
    Computed,
}

impl Prepared {
    fn new(module: &Module, passing: &Passing) -> Prepared {
        match passing {
            Passing::Reference(place) => match (slot_and_offset(place.storage), &place.len) {
                ((slot, offset), &Length::Fixed(len)) if place.steps.is_empty() => {
                    Prepared::Place { slot, offset, len }
                }
                _ => Prepared::Computed,
            },
            Passing::Content { .. } => Reader::of_constants(module)
                .content(passing, &mut Writes::default())
                .map_or(Prepared::Computed, |bytes| Prepared::Constant(bytes.into())),
            Passing::Base(_) | Passing::Omitted => Prepared::Computed,
        }
    }
}

/// Where a program has its RETURN-CODE.
pub(crate) struct ReturnCode {
    pub slot: usize,
    pub offset: u32,
    pub numeric: Numeric,
}

impl ReturnCode {
    fn of(module: &Module, program: &Program) -> Option<ReturnCode> {
        let item = &module.layout[program.return_code];
        let (slot, offset) = slot_and_offset(module.records[program.return_code.0 as usize]);
        Some(ReturnCode { slot, offset: offset + item.offset, numeric: item.kind.numeric()? })
    }
}

pub struct Executable {
    module: Module,
    fast: Code,
    general: OnceLock<Code>,
    observed: OnceLock<Code>,
    /// Static storage with its VALUEs, by fill byte.
    images: Vec<OnceLock<Box<[u8]>>>,
    /// LOCAL-STORAGE's VALUEs, by base.
    locals: Vec<OnceLock<Option<Template>>>,
    /// By call site.
    arguments: Vec<OnceLock<Box<[Prepared]>>>,
    pub(crate) counting: Option<Counting>,
    /// By program.
    pub(crate) return_codes: Vec<Option<ReturnCode>>,
    pub(crate) stand_in: crate::stand_in::StandIn,
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.module.programs.iter().map(|program| &program.name)).finish()
    }
}

impl Executable {
    pub fn new(module: Module) -> Arc<Executable> {
        Self::lowered(module, Mode::Fast, false)
    }

    /// Runs the same, and counts what runs, in every mode. [`Machine::take_counts`](crate::Machine::take_counts) reads that.
    pub fn counting(module: Module) -> Arc<Executable> {
        Self::lowered(module, Mode::Fast, true)
    }

    /// Runs the same, only slowly, with no operation specialised: the reference that the bytecode is tested against.
    pub fn unspecialised(module: Module) -> Arc<Executable> {
        Self::lowered(module, Mode::General, false)
    }

    fn lowered(module: Module, mode: Mode, counts: bool) -> Arc<Executable> {
        Arc::new(Executable {
            fast: lower(&module, mode, counts),
            counting: counts.then(|| Counting::new(&module)),
            general: OnceLock::new(),
            observed: OnceLock::new(),
            images: vec![OnceLock::new(); 256],
            locals: module.bases.iter().map(|_| OnceLock::new()).collect(),
            arguments: module.sites.iter().map(|_| OnceLock::new()).collect(),
            return_codes: module.programs.iter().map(|it| ReturnCode::of(&module, it)).collect(),
            stand_in: Default::default(),
            module,
        })
    }

    pub(crate) fn into_module(self) -> Module {
        self.module
    }

    fn lower(&self, mode: Mode) -> Code {
        lower(&self.module, mode, self.counting.is_some())
    }

    #[inline]
    pub fn module(&self) -> &Module {
        &self.module
    }

    #[inline]
    pub(crate) fn code(&self, mode: Mode) -> &Code {
        match mode {
            Mode::Fast => &self.fast,
            Mode::Observed => self.observed.get_or_init(|| self.lower(mode)),
            Mode::General => self.general.get_or_init(|| self.lower(mode)),
        }
    }

    #[inline]
    pub(crate) fn arguments(&self, site: SiteId) -> &[Prepared] {
        self.arguments[site.index()].get_or_init(|| {
            let arguments = &self.module.sites[site.index()].arguments;
            arguments.iter().map(|it| Prepared::new(&self.module, &it.passing)).collect()
        })
    }

    pub(crate) fn image(&self, fill: u8) -> Outcome<&[u8]> {
        let cell = &self.images[usize::from(fill)];
        if let Some(image) = cell.get() {
            return Ok(image);
        }
        let mut image = vec![fill; self.module.static_len as usize];
        for program in &self.module.programs {
            Reader::of_constants(&self.module).initialize(&program.values, &mut image)?;
        }
        Ok(cell.get_or_init(|| image.into()))
    }

    /// `None` if the VALUEs cannot be worked out.
    pub(crate) fn local_values(&self, base: BaseId) -> Option<&Template> {
        let Base::Local { len, values } = &self.module.bases[base.index()] else { return None };
        self.locals[base.index()].get_or_init(|| Template::new(&self.module, values, *len)).as_ref()
    }
}
