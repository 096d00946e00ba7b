//! Reads a small table as a choice among its elements, so that a subscript is solved for and not held.

use zreplay_data::Numeric;
use zreplay_ir::{Length, Place};
use zreplay_machine::Area;

use super::Evaluator;
use super::number::{parts, plain_bytes, proper_value};
use crate::symbolic::shadow::Cell;
use crate::symbolic::term::Term;

const MOST_BYTES: u32 = 600;

impl<'a> Evaluator<'a> {
    /// `None` unless inputs have a say in just one of its subscripts, which is in range.
    pub(super) fn element(&mut self, place: &'a Place) -> Option<Vec<Cell>> {
        let (t, Length::Fixed(len)) = (self.t, &place.len) else { return None };
        let mut open = Vec::new();
        for step in &place.steps {
            open.extend(Some((self.int(&step.index)?, step)).filter(|it| !t.is_constant(it.0)));
        }
        let [(index, step)] = open[..] else { return None };
        let count = step.limit.filter(|count| count.saturating_mul(*len) <= MOST_BYTES)?;
        let now = u32::try_from(t.value(index)).ok().filter(|&now| now < count)?;
        let first = self.view.locate(place)?.address.checked_sub(now * step.stride)?;
        let element = |at| self.cells_at(Area { address: first + at * step.stride, len: *len });
        let elements: Vec<_> = (0..count).map(element).collect::<Option<_>>()?;
        self.guard(t.within(index, (0, i128::from(count) - 1)));
        let select = |values: Vec<Term>| {
            let chosen = values
                .into_iter()
                .zip(0..)
                .reduce(|other, (value, at)| (t.choose(t.is(index, at), value, other.0), at));
            chosen.map(|it| it.0)
        };
        if let Some(numeric) = place.kind.numeric()
            && let Some(numbers) = elements.iter().map(|it| self.proper(it, numeric)).collect()
        {
            return Some(parts(select(numbers)?, numeric));
        }
        let byte = |at: usize| {
            let bytes = elements.iter().map(|element| self.byte(element[at])).collect();
            Some(self.cell(select(bytes)?))
        };
        (0..*len as usize).map(byte).collect()
    }

    /// The number in the cells, if they are as a store would leave them.
    fn proper(&mut self, cells: &[Cell], numeric: Numeric) -> Option<Term> {
        if let Some(number) =
            self.whole(cells, numeric).or_else(|| self.fresh_number(cells, numeric))
        {
            return Some(number);
        }
        let value = proper_value(&plain_bytes(cells)?, numeric)?;
        Some(self.t.number(value))
    }
}
