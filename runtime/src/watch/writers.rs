//! Who last wrote each byte of storage.

use std::collections::BTreeMap;
use std::rc::Rc;

use zreplay_events::{LastWrite, Location};
use zreplay_ir::StatementId;
use zreplay_machine::Area;

use super::watcher::Watched;
use crate::programs::{Spot, location_in};

#[derive(Clone, Default)]
pub enum Cause {
    /// Whatever prepares a program's parameters and control blocks before it runs.
    #[default]
    Start,
    /// The storage is as it was allocated.
    Nothing,
    /// Something may have set it to what it already held.
    Unknown,
    Statement(Rc<Watched>, StatementId),
    /// A call or an exit.
    Named(Rc<str>, Option<Spot>),
}

impl Cause {
    pub fn describe(&self) -> Option<(&str, Option<Location>)> {
        Some(match self {
            Self::Start => ("the test's input", None),
            Self::Nothing => (LastWrite::NOTHING, None),
            Self::Unknown => return None,
            Self::Statement(watched, id) => {
                let module = watched.executable.module();
                let verb = Some(module.statements[id.index()].verb).filter(|it| !it.is_empty());
                (verb.unwrap_or("the code"), Some(location_in(module, *id)))
            }
            Self::Named(name, spot) => (name, spot.map(Spot::location)),
        })
    }
}

#[derive(Clone)]
struct Span {
    end: u32,
    /// Later writes have higher ones.
    number: u64,
    cause: Cause,
}

#[derive(Clone, Default)]
pub struct Writers {
    /// By first address. No two overlap.
    spans: BTreeMap<u32, Span>,
    count: u64,
}

fn end(area: Area) -> u32 {
    area.address.saturating_add(area.len)
}

impl Writers {
    pub fn write(&mut self, area: Area, cause: Cause) {
        self.count += 1;
        self.insert(area.address, Span { end: end(area), number: self.count, cause });
    }

    /// A copy has the writers of its original. One of another length has been converted, and has the last of them.
    pub fn copy(&mut self, from: Area, to: Area) {
        let original = self.within(from);
        self.insert(to.address, Span { end: end(to), number: 0, cause: Cause::Unknown });
        if from.len != to.len {
            if let Some(last) = original.last(from) {
                self.insert(to.address, Span { end: end(to), ..last.clone() });
            }
            return;
        }
        let moved = |address: u32| address - from.address + to.address;
        for (start, span) in original.spans {
            self.insert(moved(start), Span { end: moved(span.end), ..span });
        }
    }

    fn insert(&mut self, start: u32, span: Span) {
        if let Some(same) = self.spans.get_mut(&start).filter(|it| it.end == span.end) {
            *same = span;
        } else if start < span.end {
            self.split_at(start);
            self.split_at(span.end);
            while let Some((&covered, _)) = self.spans.range(start..span.end).next() {
                self.spans.remove(&covered);
            }
            self.spans.insert(start, span);
        }
    }

    fn split_at(&mut self, address: u32) {
        let before = self.spans.range_mut(..address).next_back();
        if let Some((_, span)) = before.filter(|it| it.1.end > address) {
            let rest = span.clone();
            span.end = address;
            self.spans.insert(address, rest);
        }
    }

    fn overlapping(&self, area: Area) -> impl Iterator<Item = (&u32, &Span)> {
        let spans = self.spans.range(..end(area)).rev();
        spans.take_while(move |(_, span)| area.len > 0 && span.end > area.address)
    }

    pub fn within(&self, area: Area) -> Self {
        let cut = |(&start, span): (&u32, &Span)| {
            (start.max(area.address), Span { end: span.end.min(end(area)), ..span.clone() })
        };
        Self { spans: self.overlapping(area).map(cut).collect(), count: self.count }
    }

    fn last(&self, area: Area) -> Option<&Span> {
        self.overlapping(area).map(|it| it.1).max_by_key(|span| span.number)
    }

    pub fn last_write(&self, field: &str, area: Area) -> Option<LastWrite> {
        let (by, location) = self.last(area)?.cause.describe()?;
        Some(LastWrite { field: field.into(), by: by.into(), location })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_agree_with_a_writer_for_each_byte() {
        let (mut seed, mut writers, mut bytes) = (7u32, Writers::default(), [0; 64]);
        let mut area = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            Area { address: seed >> 27, len: seed >> 20 & 15 }
        };
        let range = |area: Area| area.address as usize..end(area) as usize;
        for number in 1..2000 {
            let (written, to, asked) = (area(), area(), area());
            writers.write(written, Cause::Start);
            bytes[range(written)].fill(number);
            let from = Area { address: written.address / 2, ..to };
            writers.copy(from, to);
            bytes.copy_within(range(from), to.address as usize);
            let last = writers.last(asked).map_or(0, |span| span.number);
            assert_eq!(last, bytes[range(asked)].iter().copied().max().unwrap_or(0));
        }
    }
}
