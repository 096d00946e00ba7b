//! The machine as its owner sees it: an address space, run units, instances and a stack of frames.
//!
//! Everything that belongs to a run unit or a frame lies on a stack that the machine keeps, so once those
//! have grown, neither a test nor a call allocates.

mod frame;
mod heap;
mod history;
mod instance;
mod observe;
mod resume;
mod tally;
mod view;

use zreplay_ir::SiteId;

use crate::fast::{Registers, ReturnPoint};
use crate::fault::Abend;
use crate::general::{Bound, Wide, Writes};
use crate::memory::{self, Area, Memory};
use frame::Frame;
pub use frame::{MAX_DEPTH, Mark};
pub use history::{Stray, Waiting};
use instance::{External, Loaded, ProgramState, RunUnit};
pub use observe::{Observer, Write, Writer};
pub use view::View;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    pub area: Area,
    /// Touching storage beyond the area through its LINKAGE record is an abend. Otherwise it reaches the neighbours.
    pub bounded: bool,
}

/// One module's storage within one run unit. It must not be used once that run unit has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance(u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Call(SiteId),
    Returned,
    StopRun,
    Abend(Abend),
    OutOfFuel,
}

pub struct Machine {
    memory: Memory,
    run_units: Vec<RunUnit>,
    instances: Vec<Loaded>,
    /// Each instance's table of addresses.
    addresses: Vec<u32>,
    /// Each instance's programs.
    programs: Vec<ProgramState>,
    externals: Vec<External>,
    heap: heap::Heap,
    tallies: tally::Tallies,
    /// The UPSI switches as each run unit first finds them.
    switches: [bool; 8],

    frames: Vec<Frame>,
    /// Each frame's PERFORM return points.
    return_points: Vec<ReturnPoint>,
    /// Those of the call that each frame is stopped at.
    arguments: Vec<Area>,
    /// Each frame's bounded parameters.
    bounds: Vec<Bound>,
    /// The addresses that each recursive frame has displaced.
    saved_addresses: Vec<u32>,

    registers: Box<Registers>,
    temps: Vec<Wide>,
    writes: Writes,
    fuel: u32,
    strays: Vec<Stray>,
    observation: Option<Box<observe::Observation>>,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new()
    }
}

impl Machine {
    /// As after `reset(0)`, with the most fuel that it can hold.
    pub fn new() -> Machine {
        Machine {
            memory: Memory::new(),
            run_units: vec![RunUnit::default()],
            instances: Vec::new(),
            addresses: Vec::new(),
            programs: Vec::new(),
            externals: Vec::new(),
            heap: heap::Heap::default(),
            tallies: tally::Tallies::default(),
            switches: [false; 8],
            frames: Vec::new(),
            return_points: Vec::new(),
            arguments: Vec::new(),
            bounds: Vec::new(),
            saved_addresses: Vec::new(),
            registers: Box::new([0; _]),
            temps: Vec::new(),
            writes: Writes::default(),
            fuel: u32::MAX,
            strays: Vec::new(),
            observation: None,
        }
    }

    /// A fresh address space with one run unit, in which storage that is never set holds `fill`. Keeps the fuel.
    pub fn reset(&mut self, fill: u8) {
        while !self.run_units.is_empty() {
            self.end_run_unit();
        }
        self.memory.reset(fill);
        self.begin_run_unit();
        self.tell(|observer, _| observer.reset());
    }

    /// Sets UPSI-0 to UPSI-7 for the run units that have not yet used them.
    pub fn set_switches(&mut self, switches: [bool; 8]) {
        self.switches = switches;
    }

    pub fn switches(&self) -> [bool; 8] {
        self.switches
    }

    /// Sets how many backward jumps and PERFORMs may run before [`Stop::OutOfFuel`].
    pub fn refuel(&mut self, fuel: u32) {
        self.fuel = fuel;
    }

    #[inline]
    pub fn bytes(&self, area: Area) -> Option<&[u8]> {
        memory::read(&self.memory.bytes, area)
    }

    #[inline]
    pub fn bytes_mut(&mut self, area: Area) -> Option<&mut [u8]> {
        self.lend(area, Writer::Borrower)
    }

    #[inline]
    pub fn is_writable(&self, area: Area) -> bool {
        area.address >= memory::LOW_STORAGE && self.bytes(area).is_some()
    }

    /// As [`Self::bytes_mut`], for one who sets every byte.
    #[inline]
    pub fn overwrite(&mut self, area: Area) -> Option<&mut [u8]> {
        self.lend(area, Writer::Owner)
    }

    #[inline(always)]
    fn lend(&mut self, area: Area, by: Writer) -> Option<&mut [u8]> {
        if self.observation.is_some() {
            self.expect_owners_write(area, by);
        }
        memory::write(&mut self.memory.bytes, area)
    }

    pub fn copy(&mut self, from: Area, to: u32) -> Option<()> {
        self.bytes(from)?;
        self.lend(Area { address: to, len: from.len }, Writer::Copy(from.address))?;
        self.memory.bytes.copy_within(from.range(), to as usize);
        Some(())
    }

    /// Storage that holds the fill byte. `None` past [`STORAGE_LIMIT`](crate::STORAGE_LIMIT).
    pub fn allocate(&mut self, len: u32) -> Option<Area> {
        self.settle();
        self.memory.allocate(len).inspect(|&area| self.tell_fresh(area))
    }

    /// Takes back, once, an area that [`Self::allocate`] gave.
    pub fn free(&mut self, area: Area) {
        self.memory.free(area);
    }
}
