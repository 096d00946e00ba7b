//! Finds, checks, reads and writes the bytes of a place, and words the abends that come of it.

use zreplay_data::{describe, hex};
use zreplay_ir::{CallSite, Detail, Length, Place, Storage};

use super::Reader;
use crate::executable::slot_and_offset;
use crate::fault::{Fault, Outcome};
use crate::memory::{self, Area, LOW_STORAGE};

/// Addressing ignores the top bit of a fullword.
pub(crate) const ADDRESS_MASK: u32 = 0x7FFF_FFFF;

/// An abend shows no more of a field than this.
const SHOWN_BYTES: usize = 40;

/// Stores that are yet to be made, to areas that are known to be writable.
#[derive(Default)]
pub(crate) struct Writes {
    areas: Vec<Area>,
    /// The new contents of each area in turn.
    pub(super) bytes: Vec<u8>,
}

impl Writes {
    #[inline]
    pub fn clear(&mut self) {
        self.areas.clear();
        self.bytes.clear();
    }

    pub fn areas(&self) -> &[Area] {
        &self.areas
    }

    /// Neighbours, such as the parts of a STRING, become one store.
    #[inline]
    fn note(&mut self, area: Area) {
        match self.areas.last_mut() {
            Some(last) if last.range().end == area.range().start => last.len += area.len,
            _ => self.areas.push(area),
        }
    }

    /// Room for the new contents of `area`.
    #[inline]
    pub(super) fn add(&mut self, area: Area) -> &mut [u8] {
        let start = self.bytes.len();
        self.bytes.resize(start + area.len as usize, 0);
        self.note(area);
        &mut self.bytes[start..]
    }

    /// As [`Self::add`], starting from `contents`.
    #[inline]
    pub(super) fn add_copy(&mut self, address: u32, contents: &[u8]) -> &mut [u8] {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(contents);
        self.note(Area { address, len: contents.len() as u32 });
        &mut self.bytes[start..]
    }

    #[inline]
    pub fn commit(&self, memory: &mut [u8]) {
        let mut rest = &self.bytes[..];
        for area in &self.areas {
            let contents;
            (contents, rest) = rest.split_at(area.len as usize);
            memory[area.range()].copy_from_slice(contents);
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn name(&self, place: &Place) -> &'a str {
        place.item.map_or("a work area", |item| self.module.layout.name(item))
    }

    #[inline]
    pub(super) fn slot(&self, slot: usize) -> Outcome<u32> {
        self.addresses.get(slot).copied().ok_or_else(|| Fault::language("a constant is needed"))
    }

    /// Where a place is, whether or not there is storage there.
    #[inline(always)]
    pub fn locate(&self, place: &Place) -> Outcome<Area> {
        let (slot, offset) = slot_and_offset(place.storage);
        let address = self.slot(slot)?.wrapping_add(offset);
        match place.len {
            Length::Fixed(len) if place.steps.is_empty() => Ok(Area { address, len }),
            _ => self.locate_computed(place, address),
        }
    }

    fn locate_computed(&self, place: &Place, mut address: u32) -> Outcome<Area> {
        let check_ranges = self.module.options.check_ranges;
        let mut index = 0;
        for step in &place.steps {
            index = self.small(&step.index)?;
            let exceeded = step.limit.filter(|&limit| !(0..limit.into()).contains(&index));
            if exceeded.is_some() && !check_ranges {
                self.notice_subscript(place, step, index);
            } else if let Some(limit) = exceeded {
                let (name, given) = (self.name(place), index.saturating_add(1));
                if step.stride == 0 {
                    return Err(Fault::language(format!("the length of {name} is {given}")));
                }
                return Err(Fault::language(format!(
                    "a subscript or position of {name} is out of range: it is {given}, not from 1 to {limit}"
                )));
            }
            address = address.wrapping_add((index as u32).wrapping_mul(step.stride));
        }
        let len = match &place.len {
            Length::Fixed(len) => i64::from(*len),
            Length::Computed { bytes, max } => {
                let len = self.small(bytes)?;
                let room = || i64::from(*max) - i64::from(self.start_within_item(place, address));
                if check_ranges && !(0..=room()).contains(&len) {
                    let (name, room) = (self.name(place), room());
                    return Err(Fault::language(format!(
                        "the length of {name} is {len}, where only {room} bytes remain"
                    )));
                }
                len
            }
        };
        if check_ranges || self.module.watches_ranges && self.noticed.is_some() {
            self.check_modification(place, index, len)?;
        }
        let len = u32::try_from(len).map_err(|_| {
            Fault::new("S0C4", format!("the length of {} is {len}", self.name(place)))
        })?;
        Ok(Area { address, len })
    }

    /// How far a reference modification starts into its item; 0 where a variable table before it hides that.
    fn start_within_item(&self, place: &Place, address: u32) -> u32 {
        let Some(item) = place.item.filter(|_| place.steps.iter().all(|step| step.limit.is_some()))
        else {
            return 0;
        };
        let layout = &self.module.layout;
        let (slot, offset) = slot_and_offset(self.module.records[item.0 as usize]);
        let first = self.addresses[slot].wrapping_add(offset + layout[item].offset);
        let tables = layout.tables_of(item).into_iter();
        tables.fold(address.wrapping_sub(first), |within, table| within % layout[table].len.max(1))
    }

    #[inline]
    pub(super) fn check_bounds(&self, place: &Place, area: Area) -> Outcome<()> {
        let Storage::Based(base, _) = place.storage else { return Ok(()) };
        for bound in self.bounds.iter().filter(|bound| bound.base == base) {
            let start = i64::from(area.address) - i64::from(bound.area.address);
            let end = start + i64::from(area.len);
            let applies = self.slot(slot_and_offset(place.storage).0)? == bound.area.address;
            if applies && (start < 0 || end > bound.area.len.into()) {
                let (name, first, len) = (self.name(place), start + 1, bound.area.len);
                let reason = format!(
                    "{name} takes bytes {first} to {end} of a parameter that has only {len}"
                );
                return Err(Fault::new("S0C4", reason));
            }
        }
        Ok(())
    }

    /// CALL only passes an address on; any other call touches the bytes.
    #[inline(always)]
    pub fn argument(&self, place: &Place, site: &CallSite) -> Outcome<Area> {
        let area = self.locate(place)?;
        if !self.bounds.is_empty() && !matches!(site.detail, Detail::Call { .. }) {
            self.check_bounds(place, area)?;
        }
        Ok(area)
    }

    #[inline(always)]
    pub(super) fn read(&self, place: &Place) -> Outcome<&'a [u8]> {
        self.read_at(place, self.locate(place)?)
    }

    /// Reads `area`, which is all or part of `place`.
    #[inline(always)]
    pub(super) fn read_at(&self, place: &Place, area: Area) -> Outcome<&'a [u8]> {
        if !self.bounds.is_empty() {
            self.check_bounds(place, area)?;
        }
        memory::read(self.memory, area).ok_or_else(|| self.unaddressable(place, area))
    }

    /// A place that is about to be set.
    #[inline(always)]
    pub(super) fn target(&self, place: &Place) -> Outcome<Area> {
        self.writable(place, self.locate(place)?)
    }

    #[inline(always)]
    pub(super) fn writable(&self, place: &Place, area: Area) -> Outcome<Area> {
        self.read_at(place, area)?;
        if area.address < LOW_STORAGE { Err(self.unaddressable(place, area)) } else { Ok(area) }
    }

    #[cold]
    fn unaddressable(&self, place: &Place, area: Area) -> Box<Fault> {
        let name = self.name(place);
        let reason = match (self.slot(slot_and_offset(place.storage).0), place.item) {
            (Ok(0), Some(item)) => {
                let record = self.module.layout.name(self.module.layout.record_of(item));
                format!("{name} has no storage: the address of {record} is null")
            }
            _ => format!(
                "{name} has no storage: it is {} bytes at address X'{:08X}'",
                area.len, area.address
            ),
        };
        Fault::new("S0C4", reason)
    }

    #[cold]
    pub(super) fn bad_data(&self, place: &Place, bytes: &[u8]) -> Box<Fault> {
        let (name, picture) = (self.name(place), describe(&place.kind, bytes.len() as u32));
        let shown = hex(&bytes[bytes.len().saturating_sub(SHOWN_BYTES)..]);
        Fault::new("S0C7", format!("{name} ({picture}) holds {shown}, which is not a valid number"))
    }
}
