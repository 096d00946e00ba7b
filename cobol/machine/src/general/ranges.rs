//! Notices a subscript or reference modification beyond its item.
//!
//! Some LINKAGE items are declared short on purpose, because only the caller knows their size. Only SSRANGE holds them to it.

use std::cell::Cell;

use zreplay_data::{ItemId, Kind};
use zreplay_ir::{Base, Length, Module, Place, Step, Storage};

use super::Reader;
use crate::executable::slot_and_offset;
use crate::fault::{Fault, Outcome};

#[derive(Clone, Copy)]
pub(crate) enum Beyond {
    Subscript { item: ItemId, given: i64, most: i64 },
    Modification { item: ItemId, first: i64, len: i64 },
}

pub(crate) type Noticed = Cell<Option<Beyond>>;

impl Beyond {
    pub fn describe(self, module: &Module) -> String {
        let layout = &module.layout;
        match self {
            Self::Subscript { item, given, most } => {
                format!("a subscript of {} is {given}, not from 1 to {most}", layout.name(item))
            }
            Self::Modification { item, first, len } => {
                let (name, unit) = (layout.name(item), unit(module, item));
                let (first, len, size) =
                    (first.div_euclid(unit) + 1, len / unit, i64::from(layout[item].len) / unit);
                format!("{name}({first}:{len}) is not within its {size} characters")
            }
        }
    }
}

fn unit(module: &Module, item: ItemId) -> i64 {
    if matches!(module.layout[item].kind, Kind::National { .. }) { 2 } else { 1 }
}

fn is_linkage(module: &Module, place: &Place) -> bool {
    matches!(place.storage, Storage::Based(base, _) if matches!(module.bases[base.index()], Base::Linkage))
}

/// A subscript's step has its table's size for a range, which is an item's own only if it occurs once.
fn is_modification(module: &Module, item: ItemId, step: &Step) -> bool {
    step.stride <= 2 && step.limit.map(|limit| limit * step.stride) == Some(module.layout[item].len)
}

/// The table that a subscript's step goes through.
fn table_of(module: &Module, item: ItemId, step: &Step) -> Option<(u32, u32)> {
    let size = u64::from(step.limit?) * u64::from(step.stride);
    let tables = module.layout.ancestry(item).map(|it| &module.layout[it]);
    tables
        .filter_map(|it| Some((it.len, it.occurs?.max)))
        .filter(|&(len, _)| step.stride == 1 || step.stride == len)
        .find(|&(len, most)| u64::from(len) * u64::from(most) == size)
}

/// What a subscript's index must be below.
pub(crate) fn subscript_limit(module: &Module, place: &Place, step: &Step) -> Option<u32> {
    let item = place.item.filter(|_| module.watches_ranges)?;
    let (_, most) = table_of(module, item, step)?;
    step.limit.filter(|_| most > 1 || !is_linkage(module, place))
}

/// A reference modification that is not all constant.
pub(crate) struct Modification<'a> {
    /// The bytes before it: these, and that step's.
    pub skipped: u32,
    pub start: Option<&'a Step>,
    /// The item's.
    pub size: u32,
}

pub(crate) fn modification<'a>(module: &Module, place: &'a Place) -> Option<Modification<'a>> {
    let is_checked = module.watches_ranges || module.options.check_ranges;
    let id = place.item.filter(|_| is_checked && place.kind != Kind::Group)?;
    let (layout, item) = (&module.layout, &module.layout[id]);
    let start = place.steps.last().filter(|step| is_modification(module, id, step));
    if start.is_none() && matches!(place.len, Length::Fixed(_)) {
        return None;
    }
    if is_linkage(module, place) && !module.options.check_ranges {
        let record = layout.record_of(id);
        let occurs_once = |it: ItemId| layout[it].occurs.is_some_and(|occurs| occurs.max == 1);
        let is_open = item.len == 1
            || layout.name(record) == "DFHCOMMAREA"
            || layout.descendants(id).chain([id]).any(occurs_once);
        if is_open && item.offset + item.len == layout[record].len {
            return None;
        }
    }
    let [offset, record] =
        [place.storage, module.records[id.0 as usize]].map(|it| slot_and_offset(it).1);
    let within = offset.wrapping_sub(record + item.offset);
    let skipped = layout
        .tables_of(id)
        .iter()
        .fold(within, |within, &table| within % layout[table].len.max(1));
    Some(Modification { skipped, start, size: item.len })
}

impl Reader<'_> {
    /// `index` is the step's, and is not within its limit.
    #[cold]
    pub(super) fn notice_subscript(&self, place: &Place, step: &Step, index: i64) {
        if let Some(item) =
            place.item.filter(|_| subscript_limit(self.module, place, step).is_some())
            && let Some((len, most)) = table_of(self.module, item, step)
        {
            let given = index
                .saturating_mul(step.stride.into())
                .div_euclid(len.max(1).into())
                .saturating_add(1);
            self.notice(Beyond::Subscript { item, given, most: most.into() });
        }
    }

    /// `index` is the last step's. No bytes are beyond nothing.
    #[inline]
    pub(super) fn check_modification(&self, place: &Place, index: i64, len: i64) -> Outcome<()> {
        let Some((item, it)) = place.item.filter(|_| len > 0).zip(modification(self.module, place))
        else {
            return Ok(());
        };
        let first = it.start.map_or(0, |step| index.saturating_mul(step.stride.into()));
        let first = first.saturating_add(it.skipped.into());
        if first < 0 || first.saturating_add(len) > it.size.into() {
            let beyond = Beyond::Modification { item, first, len };
            if self.module.options.check_ranges {
                return Err(Fault::language(beyond.describe(self.module)));
            }
            self.notice(beyond);
        }
        Ok(())
    }

    fn notice(&self, beyond: Beyond) {
        if let Some(noticed) = self.noticed {
            noticed.set(noticed.get().or(Some(beyond)));
        }
    }
}
