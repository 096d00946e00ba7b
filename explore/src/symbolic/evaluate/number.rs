//! Between bytes and numbers: zoned, packed and binary, and the variables that inputs become.

use zreplay_data::digits::power;
use zreplay_data::ebcdic::{MINUS, PLUS, ZERO};
use zreplay_data::{Encoding, Kind, Numeric, Sign};

use super::Evaluator;
use crate::symbolic::shadow::{Cell, Input};
use crate::symbolic::term::{Bounds, FALSE, TRUE, Term, fingerprint};
use crate::symbolic::trace::Variable;
use crate::symbolic::tracer::value_of;

pub const DIGIT: Bounds = (ZERO as i128, ZERO as i128 + 9);

/// Where a zoned number's digits start, and which byte has its sign.
fn zoned_parts(numeric: Numeric, sign: Sign) -> (usize, usize) {
    match numeric.signed && sign.leading {
        true => (sign.separate.into(), 0),
        false => (0, numeric.byte_len() as usize - 1),
    }
}

pub fn parts(number: Term, numeric: Numeric) -> Vec<Cell> {
    (0..numeric.byte_len() as u8).map(|index| Cell::Part(number, numeric, index)).collect()
}

pub fn plain_bytes(cells: &[Cell]) -> Option<Vec<u8>> {
    cells.iter().map(|cell| if let Cell::Plain(byte) = cell { Some(*byte) } else { None }).collect()
}

/// The value of bytes that are just as a store would leave them.
pub fn proper_value(bytes: &[u8], numeric: Numeric) -> Option<i128> {
    let (value, mut stored) = (numeric.load(bytes)?, bytes.to_vec());
    let fits = numeric.is_binary() || numeric.holds(value);
    fits.then(|| numeric.store_whole(&mut stored, value.unsigned_abs(), value < 0))?;
    (stored == bytes).then_some(value)
}

impl Evaluator<'_> {
    pub(super) fn ten_to(&self, exponent: u32) -> Option<Term> {
        Some(self.t.number(i128::try_from(power(exponent)).ok()?))
    }

    pub(super) fn concrete(&self, cell: Cell) -> u8 {
        value_of(cell, self.t, &self.state.shadow) as u8
    }

    fn variable(
        &mut self,
        input: Input,
        numeric: Option<Numeric>,
        value: i128,
        bounds: Bounds,
    ) -> Term {
        let Input { when, record, offset, .. } = input;
        let variables = &mut self.state.trace.variables;
        variables.push(Variable { when, record, offset, numeric });
        let print = fingerprint((when, record.0, offset, bounds));
        self.t.variable(variables.len() - 1, value, bounds, print)
    }

    pub(super) fn cell(&self, byte: Term) -> Cell {
        if self.t.is_constant(byte) {
            Cell::Plain(self.t.value(byte) as u8)
        } else {
            Cell::Byte(byte)
        }
    }

    pub(super) fn byte(&mut self, cell: Cell) -> Term {
        match self.state.shadow.settled(cell) {
            Cell::Plain(byte) => self.t.number(byte),
            Cell::Byte(term) => term,
            Cell::Part(number, numeric, index) => self.encode(number, numeric, index.into()),
            Cell::Input(index) => {
                let input = self.state.shadow.inputs[index as usize];
                let term = self.variable(input, None, input.byte.into(), (0, 255));
                self.state.shadow.inputs[index as usize].seen_as = Some(Cell::Byte(term));
                term
            }
        }
    }

    pub(super) fn bytes(&mut self, cells: &[Cell]) -> Vec<Term> {
        cells.iter().map(|&cell| self.byte(cell)).collect()
    }

    fn encode(&self, number: Term, numeric: Numeric, index: usize) -> Term {
        let t = self.t;
        let from_right = numeric.byte_len() as usize - 1 - index;
        let digit = |place: usize| {
            let unit = self.ten_to(place as u32).unwrap_or(t.number(i128::MAX));
            t.modulo(t.divide(t.magnitude(number), unit), t.number(10))
        };
        let by_sign =
            |minus: u8, plus: u8| t.choose(t.is_negative(number), t.number(minus), t.number(plus));
        let nibble = || if numeric.signed { by_sign(0xD, 0xC) } else { t.number(0xF) };
        let join = |high, low| t.add(low, t.times(high, 16));
        match numeric.encoding {
            Encoding::Zoned(sign) => {
                let (first, sign_at) = zoned_parts(numeric, sign);
                if index == sign_at && numeric.signed && sign.separate {
                    return by_sign(MINUS, PLUS);
                }
                let zone = if index == sign_at { nibble() } else { t.number(0xF) };
                join(zone, digit(first + usize::from(numeric.digits) - 1 - index))
            }
            Encoding::Packed if from_right == 0 => join(digit(0), nibble()),
            Encoding::Packed => join(digit(2 * from_right), digit(2 * from_right - 1)),
            _ => t.modulo(t.divide(number, t.number(1i128 << (8 * from_right))), t.number(256)),
        }
    }

    /// The number that the cells start with, if all of its bytes follow.
    pub(super) fn leading_number(&self, cells: &[Cell]) -> Option<(Term, Numeric)> {
        let Cell::Part(number, numeric, 0) = self.state.shadow.settled(*cells.first()?) else {
            return None;
        };
        let mut rest = cells.get(..numeric.byte_len() as usize)?.iter().zip(0..);
        rest.all(|(&cell, at)| self.state.shadow.settled(cell) == Cell::Part(number, numeric, at))
            .then_some((number, numeric))
    }

    /// The number in the cells, if a store of the same form put it there.
    pub(super) fn whole(&self, cells: &[Cell], numeric: Numeric) -> Option<Term> {
        let (number, stored) = self.leading_number(cells)?;
        (Numeric { scale: numeric.scale, ..stored } == numeric).then_some(number)
    }

    /// Makes one variable of input bytes that nothing has looked at yet.
    pub(super) fn fresh_number(&mut self, cells: &[Cell], numeric: Numeric) -> Option<Term> {
        let (shadow, layout) = (&self.state.shadow, &self.state.module.layout);
        let &Cell::Input(first) = cells.first()? else { return None };
        cells
            .iter()
            .zip(first..)
            .all(|(&it, at)| shadow.settled(it) == Cell::Input(at))
            .then_some(())?;
        let inputs = &shadow.inputs[first as usize..][..cells.len()];
        let input = inputs[0];
        let follows = |(it, offset): (&Input, u32)| {
            (it.when, it.record, it.offset) == (input.when, input.record, offset)
        };
        inputs.iter().zip(input.offset..).all(follows).then_some(())?;
        let views = layout.fields_at(input.record, input.offset);
        let is_declared = |view: &zreplay_data::Field| {
            view.bytes.start == input.offset && layout[view.item].kind == Kind::Number(numeric)
        };
        let is_only_a_number = !views.is_empty() && views.iter().all(is_declared);
        if !is_only_a_number && matches!(numeric.encoding, Encoding::Zoned(_)) {
            return None;
        }
        let mut range = numeric.range();
        if views.first().is_some_and(|view| layout.name(view.item) == "EIBCALEN") {
            range = 0..=i16::MAX.into();
        }
        let bytes: Vec<_> = inputs.iter().map(|it| it.byte).collect();
        let loaded = numeric.load(&bytes).filter(|it| numeric.is_binary() || range.contains(it));
        let (value, mut proper) = (loaded.unwrap_or(0), bytes.clone());
        numeric.store_whole(&mut proper, value.unsigned_abs(), value < 0);
        let bounds = (value.min(*range.start()), value.max(*range.end()));
        let number = self.variable(input, Some(numeric), value, bounds);
        if proper != bytes {
            self.state.trace.repairs.push((self.state.trace.variables.len() - 1, value));
        }
        if proper != bytes || !is_only_a_number {
            self.state.doubt("an input is read as a number that its PICTURE does not promise");
        }
        for (input, part) in
            self.state.shadow.inputs[first as usize..].iter_mut().zip(parts(number, numeric))
        {
            input.seen_as = Some(part);
        }
        Some(number)
    }

    pub(super) fn nibbles(&self, byte: Term) -> [Term; 2] {
        let sixteen = self.t.number(16);
        [self.t.divide(byte, sixteen), self.t.modulo(byte, sixteen)]
    }

    pub(super) fn horner(&self, digits: impl IntoIterator<Item = Term>, base: i128) -> Term {
        digits.into_iter().fold(self.t.number(0), |sum, it| self.t.add(self.t.times(sum, base), it))
    }

    /// The value as arithmetic sees it.
    pub(super) fn decode(&mut self, cells: &[Cell], numeric: Numeric) -> Option<Term> {
        let t = self.t;
        if cells.len() != numeric.byte_len() as usize {
            return None;
        } else if let Some(bytes) = plain_bytes(cells) {
            return Some(t.number(numeric.load(&bytes)?));
        } else if let Some(it) =
            self.whole(cells, numeric).or_else(|| self.fresh_number(cells, numeric))
        {
            return Some(it);
        }
        let bytes = self.bytes(cells);
        let is_minus = |nibble| t.or(t.is(nibble, 0xD), t.is(nibble, 0xB));
        let (digits, is_negative, is_valid) = match numeric.encoding {
            Encoding::Zoned(sign) => self.zoned(&bytes, numeric, sign),
            Encoding::Packed => {
                let mut digits: Vec<_> = bytes.iter().flat_map(|&it| self.nibbles(it)).collect();
                let sign = digits.pop()?;
                let is_valid = t.all(digits.iter().map(|&it| t.at_most(it, t.number(9))));
                (digits, is_minus(sign), t.and(is_valid, t.at_most(t.number(10), sign)))
            }
            _ => {
                let unsigned = self.horner(bytes.iter().copied(), 256);
                let wraps = if numeric.signed { t.at_most(t.number(128), bytes[0]) } else { FALSE };
                return Some(t.choose(wraps, t.plus(unsigned, -1 << (8 * bytes.len())), unsigned));
            }
        };
        // In a part of a condition that this run skips, the term is still right for the runs that do not.
        (self.guard(is_valid) || !t.holds(self.under)).then_some(())?;
        Some(t.negate_if(is_negative, self.horner(digits, 10)))
    }

    /// Its digits, whether it is negative, and whether it is valid.
    fn zoned(&mut self, bytes: &[Term], numeric: Numeric, sign: Sign) -> (Vec<Term>, Term, Term) {
        let t = self.t;
        let (first, sign_at) = zoned_parts(numeric, sign);
        let (mut digits, mut is_negative, mut is_valid, mut is_usual) =
            (Vec::new(), FALSE, TRUE, TRUE);
        for (at, &byte) in bytes.iter().enumerate() {
            let has_sign = at == sign_at && numeric.signed;
            if !(first..first + usize::from(numeric.digits)).contains(&at) {
                is_negative = t.is(byte, MINUS);
            } else if has_sign || t.is_constant(byte) || self.state.enumerates {
                let [zone, digit] = self.nibbles(byte);
                is_valid = t.and(is_valid, t.at_most(digit, t.number(9)));
                digits.push(digit);
                if has_sign {
                    is_negative = t.or(t.is(zone, 0xD), t.is(zone, 0xB));
                }
            } else {
                // Any zone would do for the machine, but proper digits keep the terms linear and the tests readable.
                let (is_digit, now) = (t.within(byte, DIGIT), t.value(byte));
                let is_odd = if t.holds(is_digit) { FALSE } else { t.is(byte, now) };
                is_usual = t.and(is_usual, t.or(is_digit, is_odd));
                is_valid = t.and(is_valid, if now % 16 > 9 { is_digit } else { TRUE });
                digits.push(t.choose(is_odd, t.number(now % 16), t.plus(byte, -DIGIT.0)));
            }
        }
        self.assume(is_usual);
        (digits, is_negative, is_valid)
    }

    /// The NUMERIC class test of a number.
    pub(super) fn is_valid(&mut self, cells: &[Cell], numeric: Numeric) -> Option<Term> {
        let t = self.t;
        if numeric.is_binary() || self.whole(cells, numeric).is_some() {
            return Some(TRUE);
        }
        let bytes = self.bytes(cells);
        let is_sign = |it: u8| it == 0xF || numeric.signed && matches!(it, 0xC | 0xD);
        let accepts = |at: usize, byte: u8| match numeric.encoding {
            Encoding::Zoned(sign) if at == zoned_parts(numeric, sign).1 => {
                match numeric.signed && sign.separate {
                    true => byte == PLUS || byte == MINUS,
                    false => byte & 0xF <= 9 && is_sign(byte >> 4),
                }
            }
            Encoding::Zoned(_) => (ZERO..=ZERO + 9).contains(&byte),
            _ => {
                let most = if at == 0 && numeric.digits.is_multiple_of(2) { 0 } else { 9 };
                let is_last = at + 1 == bytes.len();
                byte >> 4 <= most && if is_last { is_sign(byte & 0xF) } else { byte & 0xF <= 9 }
            }
        };
        Some(t.all(bytes.iter().enumerate().map(|(at, &it)| t.among(it, |byte| accepts(at, byte)))))
    }

    /// What is left of a value once it is stored.
    pub(super) fn cut(&self, value: Term, numeric: Numeric) -> Option<Term> {
        let t = self.t;
        let value = if numeric.signed { value } else { t.magnitude(value) };
        if numeric.encoding != Encoding::NativeBinary {
            return Some(t.remainder(value, self.ten_to(numeric.digits.into())?));
        }
        let (least, most) = numeric.range().into_inner();
        Some(t.plus(t.modulo(t.plus(value, -least), t.number(most - least + 1)), least))
    }

    /// `value` is at the scale of `kind`.
    pub(super) fn stored(&self, value: Term, kind: &Kind) -> Option<Vec<Cell>> {
        let numeric = kind.numeric()?;
        let cells = parts(self.cut(value, numeric)?, numeric);
        let plain = |cell: &Cell| Cell::Plain(self.concrete(*cell));
        Some(if self.t.is_constant(value) { cells.iter().map(plain).collect() } else { cells })
    }

    pub(super) fn fits(&self, value: Term, kind: &Kind) -> Option<Term> {
        let numeric = kind.numeric()?;
        let value = if numeric.signed { value } else { self.t.magnitude(value) };
        Some(self.t.within(value, numeric.range().into_inner()))
    }
}
