//! The address space: one vector indexed by address, and its allocator.
//!
//! The allocator keeps its books outside the address space, so a program that overruns its storage cannot
//! harm them. The same requests always give the same addresses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The most storage that one address space may have in use.
pub const STORAGE_LIMIT: u32 = 1 << 30;

/// Storage below this is zeros and a few control blocks, and cannot be written, so a null DFHCOMMAREA can be read as on z/OS.
pub(crate) const LOW_STORAGE: u32 = 0x1_0000;

/// Addressable storage beyond the last allocation, where z/OS would have a neighbour. It fits any COMMAREA.
const HEADROOM: u32 = 0x8000;

const ALIGNMENT: u32 = 8;

/// Blocks up to this size are reused only at their own size, which is quick.
const SMALL: u32 = 256;

/// Bytes in the address space. An address of 0 stands for something omitted or null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub address: u32,
    pub len: u32,
}

impl Area {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.address as usize..self.address as usize + self.len as usize
    }
}

#[inline(always)]
pub(crate) fn read(memory: &[u8], area: Area) -> Option<&[u8]> {
    memory.get(area.range())
}

#[inline(always)]
pub(crate) fn write(memory: &mut [u8], area: Area) -> Option<&mut [u8]> {
    memory.get_mut(area.range()).filter(|_| area.address >= LOW_STORAGE)
}

pub(crate) struct Memory {
    pub bytes: Vec<u8>,
    pub fill: u8,
    /// Where storage that was never allocated, or was given back, begins.
    top: u32,
    /// Free addresses, by size in units of the alignment.
    small: [Vec<u32>; (SMALL / ALIGNMENT) as usize + 1],
    /// Larger free blocks, as lengths by address and as (length, address).
    holes: BTreeMap<u32, u32>,
    holes_by_len: BTreeSet<(u32, u32)>,
}

impl Memory {
    pub fn new() -> Memory {
        let mut bytes = vec![0; (LOW_STORAGE + HEADROOM) as usize];
        crate::control_blocks::lay_out(&mut bytes);
        Memory {
            bytes,
            fill: 0,
            top: LOW_STORAGE,
            small: std::array::from_fn(|_| Vec::new()),
            holes: BTreeMap::new(),
            holes_by_len: BTreeSet::new(),
        }
    }

    pub fn reset(&mut self, fill: u8) {
        self.bytes.truncate((LOW_STORAGE + HEADROOM) as usize);
        self.bytes[LOW_STORAGE as usize..].fill(fill);
        crate::control_blocks::forget_files(&mut self.bytes);
        (self.fill, self.top) = (fill, LOW_STORAGE);
        self.small.iter_mut().for_each(Vec::clear);
        self.holes.clear();
        self.holes_by_len.clear();
    }

    pub fn in_use(&self) -> u32 {
        self.top - LOW_STORAGE
    }

    pub fn allocate(&mut self, len: u32) -> Option<Area> {
        let (address, fill) = (self.reserve(len)?.address, self.fill);
        self.bytes[Area { address, len: block_size(len)? }.range()].fill(fill);
        Some(Area { address, len })
    }

    /// Allocates storage whose every byte the caller is about to set.
    #[inline]
    pub fn reserve(&mut self, len: u32) -> Option<Area> {
        let size = block_size(len)?;
        let reused = if size <= SMALL {
            self.small[(size / ALIGNMENT) as usize].pop()
        } else {
            self.take_hole(size)
        };
        Some(Area { address: reused.or_else(|| self.grow(size))?, len })
    }

    fn take_hole(&mut self, size: u32) -> Option<u32> {
        let &(len, address) = self.holes_by_len.range((size, 0)..).next()?;
        self.remove_hole(address);
        if len > size {
            self.add_hole(address + size, len - size);
        }
        Some(address)
    }

    fn grow(&mut self, size: u32) -> Option<u32> {
        let address = self.top;
        self.top = Some(address + size).filter(|top| top - LOW_STORAGE <= STORAGE_LIMIT)?;
        let end = (self.top + HEADROOM) as usize;
        if end > self.bytes.len() {
            self.bytes.resize(end, self.fill);
        }
        Some(address)
    }

    /// Freed storage stays addressable and keeps its bytes until it is reused.
    #[inline]
    pub fn free(&mut self, area: Area) {
        let is_allocated = |size: &u32| {
            area.address >= LOW_STORAGE && area.address.saturating_add(*size) <= self.top
        };
        match block_size(area.len).filter(is_allocated) {
            Some(size @ ..=SMALL) => self.small[(size / ALIGNMENT) as usize].push(area.address),
            Some(size) => self.free_large(area.address, area.address + size),
            None => {}
        }
    }

    fn free_large(&mut self, mut start: u32, mut end: u32) {
        if let Some((&before, _)) =
            self.holes.range(..start).next_back().filter(|(at, len)| *at + *len == start)
        {
            self.remove_hole(before);
            start = before;
        }
        end += self.remove_hole(end).unwrap_or(0);
        if end == self.top {
            self.top = start;
        } else {
            self.add_hole(start, end - start);
        }
    }

    fn add_hole(&mut self, address: u32, len: u32) {
        self.holes.insert(address, len);
        self.holes_by_len.insert((len, address));
    }

    fn remove_hole(&mut self, address: u32) -> Option<u32> {
        let len = self.holes.remove(&address)?;
        self.holes_by_len.remove(&(len, address));
        Some(len)
    }
}

#[inline]
fn block_size(len: u32) -> Option<u32> {
    (len <= STORAGE_LIMIT).then(|| len.max(1).next_multiple_of(ALIGNMENT))
}
