//! MOVE, by the kinds of its two sides.

use zreplay_data::ebcdic::{BLANK, ZERO};
use zreplay_data::moves::scale_of;
use zreplay_data::{Encoding, Kind, Numeric};
use zreplay_ir::{Initial, Int, Operand};

use super::Evaluator;
use super::integer::as_number;
use super::number::{DIGIT, parts};
use crate::symbolic::shadow::Cell;

fn is_constant(operand: &Operand) -> bool {
    use Operand::*;
    matches!(operand, Text(_) | National(_) | Repeated(_) | Fixed { value: Int::Constant(_), .. })
}

pub fn are_constant(fields: &[Initial]) -> bool {
    fields.iter().all(|field| match field {
        Initial::Field { value, .. } => is_constant(value),
        Initial::Table { count, fields, .. } => {
            matches!(count, Int::Constant(_)) && are_constant(fields)
        }
    })
}

fn is_justified(kind: &Kind) -> bool {
    matches!(kind, Kind::Text { justified: true, .. })
}

fn is_unsigned_zoned(numeric: Numeric) -> bool {
    !numeric.signed && matches!(numeric.encoding, Encoding::Zoned(_))
}

/// Cut or padded on the right, or on the left if `justified`.
pub fn align(cells: &[Cell], len: usize, justified: bool) -> Vec<Cell> {
    let kept = cells.len().min(len);
    let padding = vec![Cell::Plain(BLANK); len - kept];
    if justified {
        [&padding, &cells[cells.len() - kept..]].concat()
    } else {
        [&cells[..kept], &padding].concat()
    }
}

impl<'a> Evaluator<'a> {
    /// Empty if the machine's bytes say it all.
    pub(super) fn moved(&mut self, from: &'a Operand, to: &Kind, len: usize) -> Option<Vec<Cell>> {
        match from {
            _ if is_constant(from) => Some(Vec::new()),
            Operand::Place(place) => {
                let cells = self.read(place)?;
                self.move_cells(&place.kind, &cells, to, len)
            }
            Operand::Fixed { .. } | Operand::Float(_)
                if !matches!(to, Kind::Text { .. } | Kind::Group) =>
            {
                let value = self.result(from, to, false)?;
                self.stored(value, to)
            }
            _ if matches!(to, Kind::Text { justified: false, .. } | Kind::Group) => {
                Some(align(&self.text(from)?.cells, len, false))
            }
            _ => {
                let cells = self.raw(from)?;
                self.move_cells(&Kind::TEXT, &cells, to, len)
            }
        }
    }

    pub(super) fn move_cells(
        &mut self,
        from: &Kind,
        cells: &[Cell],
        to: &Kind,
        len: usize,
    ) -> Option<Vec<Cell>> {
        match (from, to) {
            (Kind::Group, _) | (_, Kind::Group) => Some(align(cells, len, is_justified(to))),
            _ if cells.iter().all(|cell| matches!(cell, Cell::Plain(_))) => Some(Vec::new()),
            (Kind::National { .. }, _) | (_, Kind::National { .. }) => None,
            (_, Kind::Text { .. }) => {
                Some(align(&self.as_text(from, cells)?, len, is_justified(to)))
            }
            (_, Kind::TextEdited(editing)) => {
                // Two probes that differ in every byte show which positions take a character.
                let [low, high] = [0, 1].map(|byte| {
                    let mut edited = vec![0; len];
                    editing.edit_text(&mut edited, &vec![byte; len]);
                    edited
                });
                let mut text = self.as_text(from, cells)?.into_iter();
                let cell = |(low, high)| match low == high {
                    true => Cell::Plain(low),
                    false => text.next().unwrap_or(Cell::Plain(BLANK)),
                };
                Some(low.into_iter().zip(high).map(cell).collect())
            }
            (Kind::Float { .. } | Kind::Number(_) | Kind::Pointer | Kind::Index, _)
                if from == to =>
            {
                Some(cells.to_vec())
            }
            _ => self.move_number(as_number(from, cells)?, cells, to),
        }
    }

    fn move_number(&mut self, from: Numeric, cells: &[Cell], to: &Kind) -> Option<Vec<Cell>> {
        let (t, target) = (self.t, to.numeric()?);
        let places = i32::from(scale_of(to)) - i32::from(from.scale);
        let is_number =
            self.whole(cells, from).or_else(|| self.fresh_number(cells, from)).is_some();
        if !is_number && is_unsigned_zoned(from) && is_unsigned_zoned(target) {
            // The bytes travel as they are, digits or not, but for the zones of the two that could hold a sign.
            let moved = (0..i32::from(target.digits)).rev().map(|place| {
                let source = usize::try_from(place - places).ok();
                match source.and_then(|it| cells.iter().rev().nth(it)) {
                    Some(&cell) if place == 0 || source == Some(0) => {
                        let byte = self.byte(cell);
                        self.cell(t.plus(self.nibbles(byte)[1], DIGIT.0))
                    }
                    cell => cell.copied().unwrap_or(Cell::Plain(ZERO)),
                }
            });
            return Some(moved.collect());
        }
        if !is_number && !from.is_binary() && !target.is_binary() {
            // Bad digits would travel on with no abend, and no number stands for them.
            let is_valid = self.is_valid(cells, from)?;
            if t.holds(is_valid) {
                self.assume(is_valid);
            } else {
                self.state.now.is_guess = true;
            }
        }
        let value = self.decode(cells, from)?;
        self.stored(self.shift(value, places)?, to)
    }

    /// A field as it is sent to text: a number gives its digits with no sign.
    pub(super) fn as_text(&mut self, kind: &Kind, cells: &[Cell]) -> Option<Vec<Cell>> {
        let mut text = match *kind {
            Kind::Number(numeric) if !is_unsigned_zoned(numeric) => {
                let digits =
                    Numeric { scale: numeric.scale, ..Numeric::unsigned_zoned(numeric.digits) };
                self.move_number(numeric, cells, &Kind::Number(digits))?
            }
            _ => cells.to_vec(),
        };
        let zeros = kind.numeric().map_or(0, |numeric| numeric.scale.min(0).unsigned_abs());
        text.extend(std::iter::repeat_n(Cell::Plain(ZERO), zeros.into()));
        Some(text)
    }

    /// An integer's low-order digits, with no sign.
    pub(super) fn digits_of(&mut self, value: &'a Int, digits: u8) -> Option<Vec<Cell>> {
        let (value, numeric) = (self.int(value)?, Numeric::unsigned_zoned(digits));
        Some(parts(self.cut(value, numeric)?, numeric))
    }
}
