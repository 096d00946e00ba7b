//! Sets of bytes of storage, so that REDEFINES and groups need no rules of their own.

use std::ops::Range;

use zreplay_data::ItemId;
use zreplay_ir::{Initial, Int, Length, Module, Op, Place, Storage};

/// Static storage, then each base's, far apart on one line.
pub type Span = Range<u64>;

pub fn address(storage: Storage) -> u64 {
    // An offset before the start of a record wraps around, and must not reach the next base.
    match storage {
        Storage::Static(offset) => offset.into(),
        Storage::Based(base, offset) => ((u64::from(base.0) + 1) << 34) + u64::from(offset),
    }
}

/// From its first occurrence to its last.
pub fn of_item(module: &Module, id: ItemId) -> Span {
    let layout = &module.layout;
    let start = address(module.records[id.0 as usize]) + u64::from(layout[id].offset);
    let further = layout.ancestry(id).filter_map(|table| {
        let times = layout[table].occurs.as_ref()?.max.saturating_sub(1);
        Some(u64::from(times) * u64::from(layout[table].len))
    });
    start..start + further.sum::<u64>() + u64::from(layout[id].len)
}

/// `None` if they are known only at run time.
pub fn exactly(place: &Place) -> Option<Span> {
    let Length::Fixed(len) = place.len else { return None };
    let start = address(place.storage);
    place.steps.is_empty().then(|| start..start + u64::from(len))
}

/// What these values are given to, when their offsets count from `start`. A table counts from end to end.
pub fn initialized(start: u64, values: &[Initial]) -> Vec<Span> {
    let spans = |value: &Initial| match value {
        Initial::Field { offset, len, .. } => {
            let start = start + u64::from(*offset);
            std::iter::once(start..start + u64::from(*len)).collect::<Vec<_>>()
        }
        Initial::Table { count, stride, fields } => {
            let further =
                if let Int::Constant(count) = count { (*count).max(1) as u64 - 1 } else { 0 };
            let first = initialized(start, fields).into_iter();
            first.map(|span| span.start..span.end + further * u64::from(*stride)).collect()
        }
    };
    values.iter().flat_map(spans).collect()
}

/// The part of a place that a write to it reaches, where that is less than all of it.
pub fn reach(op: &Op) -> Option<Bytes> {
    let Op::Initialize { target, fields } = op else { return None };
    let is_fixed = |field: &Initial| !matches!(field, Initial::Table { count, .. } if !matches!(count, Int::Constant(_)));
    (target.steps.is_empty() && fields.iter().all(is_fixed))
        .then(|| initialized(address(target.storage), fields).into_iter().collect())
}

pub fn common(a: &Span, b: &Span) -> Option<Span> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|span| !span.is_empty())
}

/// The columns of one table lie among each other, but share nothing.
pub fn shares_storage(module: &Module, a: ItemId, b: ItemId) -> bool {
    let layout = &module.layout;
    let tables = layout.tables_of(b);
    let is_in_one_table = layout.tables_of(a).iter().any(|table| tables.contains(table));
    // Within an element of the innermost table that both are in.
    let span = |id: ItemId, other: ItemId| {
        let own =
            layout.ancestry(id).take_while(|it| layout.ancestry(other).all(|above| above != *it));
        let further = own.filter_map(|it| {
            Some(
                u64::from(layout[it].occurs.as_ref()?.max.saturating_sub(1))
                    * u64::from(layout[it].len),
            )
        });
        let start = u64::from(layout[id].offset);
        start..start + u64::from(layout[id].len) + further.sum::<u64>()
    };
    match is_in_one_table {
        true => common(&span(a, b), &span(b, a)).is_some(),
        false => common(&of_item(module, a), &of_item(module, b)).is_some(),
    }
}

/// In order, and none touches the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bytes(Vec<Span>);

impl FromIterator<Span> for Bytes {
    fn from_iter<T: IntoIterator<Item = Span>>(spans: T) -> Self {
        let (mut all, mut spans) = (Self::default(), Vec::from_iter(spans));
        spans.sort_by_key(|span| span.start);
        spans.into_iter().for_each(|span| all.add(span));
        all
    }
}

impl Bytes {
    pub fn add(&mut self, mut span: Span) {
        let first = self.0.partition_point(|it| it.end < span.start);
        let end = self.0.partition_point(|it| it.start <= span.end);
        if first < end {
            span = span.start.min(self.0[first].start)..span.end.max(self.0[end - 1].end);
        }
        self.0.splice(first..end, [span]);
    }

    pub fn with(&self, other: &Self) -> Self {
        let mut all = self.clone();
        other.0.iter().for_each(|span| all.add(span.clone()));
        all
    }

    fn within(&self, span: &Span) -> impl Iterator<Item = Span> {
        let first = self.0.partition_point(|it| it.end <= span.start);
        self.0[first..].iter().map_while(|it| common(it, span))
    }

    pub fn covers(&self, span: &Span) -> bool {
        self.within(span).next().as_ref() == Some(span)
    }

    pub fn overlaps(&self, span: &Span) -> bool {
        self.within(span).next().is_some()
    }

    /// Keeps in `known` only what is also here, and says whether that was news.
    pub fn narrow(self, known: &mut Option<Self>) -> bool {
        let both = match known {
            Some(known) => Self(known.0.iter().flat_map(|span| self.within(span)).collect()),
            None => self,
        };
        let is_news = known.as_ref() != Some(&both);
        *known = Some(both);
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_agree_with_bit_masks() {
        let mut random = fastrand::Rng::with_seed(1);
        let mask = |span: &Span| span.clone().map(|bit| 1 << bit).sum::<u64>();
        for _ in 0..500 {
            let spans = [(); 9].map(|()| {
                let start = random.u64(..30);
                start..start + random.u64(1..8)
            });
            let set = |spans: &[Span]| {
                (Bytes::from_iter(spans.to_vec()), spans.iter().fold(0, |all, it| all | mask(it)))
            };
            let ((a, a_mask), (b, b_mask), probe) =
                (set(&spans[..4]), set(&spans[4..8]), &spans[8]);
            let mut both = Some(a.clone());
            assert_eq!(b.clone().narrow(&mut both), a_mask & b_mask != a_mask);
            for (set, bits) in [(a.with(&b), a_mask | b_mask), (both.unwrap(), a_mask & b_mask)] {
                assert_eq!(set.covers(probe), bits & mask(probe) == mask(probe));
                assert_eq!(set.overlaps(probe), bits & mask(probe) != 0);
            }
        }
    }
}
