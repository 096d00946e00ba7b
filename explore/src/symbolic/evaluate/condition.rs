//! Conditions and comparisons.

use zreplay_data::Kind;
use zreplay_data::ebcdic::BLANK;
use zreplay_ir::{Class, Condition, Operand, Relation};

use super::Evaluator;
use super::moves::align;
use super::number::{DIGIT, plain_bytes, proper_value};
use super::text::Text;
use crate::symbolic::shadow::Cell;
use crate::symbolic::term::{FALSE, TRUE, Term};

/// Only so many bytes of a longer comparison are followed.
const MOST_COMPARED: usize = 512;

impl<'a> Evaluator<'a> {
    pub(super) fn condition(&mut self, condition: &'a Condition) -> Option<Term> {
        self.exact_condition(condition).or_else(|| {
            self.state.now.is_guess = true;
            // A part that this run skips need not have a value.
            let skipped = (!self.t.holds(self.under)).then_some(false);
            Some(self.t.truth(self.view.condition(condition).or(skipped)?))
        })
    }

    fn exact_condition(&mut self, condition: &'a Condition) -> Option<Term> {
        let t = self.t;
        Some(match condition {
            Condition::Constant(truth) => t.truth(*truth),
            Condition::Ints(relation, a, b) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.relate(*relation, a, b)
            }
            Condition::Floats(relation, a, b) => {
                let (a, b, _) = self.floats(a, b)?;
                self.relate(*relation, a, b)
            }
            Condition::Texts(relation, a, b) => self.compare_texts(*relation, a, b)?,
            Condition::Class(class, operand) => self.is_in_class(class, operand)?,
            // Whatever raises it has made a step of that.
            Condition::Raised => t.truth(self.view.exception()),
            Condition::Not(inner) => t.not(self.condition(inner)?),
            Condition::All(parts) => self.all_are(parts, true)?,
            Condition::Any(parts) => t.not(self.all_are(parts, false)?),
        })
    }

    fn all_are(&mut self, parts: &'a [Condition], wanted: bool) -> Option<Term> {
        let (t, outer) = (self.t, self.under);
        let all = parts.iter().try_fold(TRUE, |all, part| {
            self.under = t.and(outer, all);
            let part = if all == FALSE { FALSE } else { self.condition(part)? };
            Some(t.and(all, if wanted { part } else { t.not(part) }))
        });
        self.under = outer;
        all
    }

    fn relate(&self, relation: Relation, a: Term, b: Term) -> Term {
        let t = self.t;
        match relation {
            Relation::Equal => t.equal(a, b),
            Relation::NotEqual => t.not(t.equal(a, b)),
            Relation::Less => t.less(a, b),
            Relation::LessOrEqual => t.at_most(a, b),
            Relation::Greater => t.less(b, a),
            Relation::GreaterOrEqual => t.at_most(b, a),
        }
    }

    pub(super) fn collation(&self) -> Option<&'a [u8; 256]> {
        self.module.programs[self.view.program()?.index()].collation.as_deref()
    }

    /// A figurative constant, as long as the text that it is compared with.
    fn repeated(&mut self, pattern: &[Cell], other: &Text) -> Vec<Cell> {
        let t = self.t;
        let cells = pattern.iter().cycle().take(other.cells.len()).enumerate();
        let cell = |(at, &cell)| match other.len {
            Some(len) => {
                let byte = self.byte(cell);
                self.cell(t.choose(t.less(t.size(at), len), byte, t.number(BLANK)))
            }
            None => cell,
        };
        cells.map(cell).collect()
    }

    fn compare_texts(
        &mut self,
        relation: Relation,
        a: &'a Operand,
        b: &'a Operand,
    ) -> Option<Term> {
        let t = self.t;
        let as_bytes =
            [a, b].iter().any(|it| matches!(it, Operand::Place(it) if it.kind == Kind::Group));
        let mut side =
            |operand| if as_bytes { self.text(operand) } else { self.characters(operand) };
        let (mut left, mut right) = (side(a)?, side(b)?);
        match (a, b) {
            (Operand::Repeated(_), Operand::Repeated(_)) => {}
            (Operand::Repeated(_), _) => left.cells = self.repeated(&left.cells, &right),
            (_, Operand::Repeated(_)) => right.cells = self.repeated(&right.cells, &left),
            _ => {}
        }
        let len = left.cells.len().max(right.cells.len());
        let (mut left, mut right) =
            (align(&left.cells, len, false), align(&right.cells, len, false));
        for cell in left.iter_mut().skip(MOST_COMPARED).chain(right.iter_mut().skip(MOST_COMPARED))
        {
            self.state.now.is_guess |= !matches!(cell, Cell::Plain(_));
            *cell = Cell::Plain(self.concrete(*cell));
        }
        if let (Relation::Equal | Relation::NotEqual, None) = (relation, self.collation()) {
            let same = self.are_same(&left, &right);
            return Some(if relation == Relation::Equal { same } else { t.not(same) });
        }
        let mut rank = |cell| {
            let byte = self.byte(cell);
            self.collation().map_or(byte, |ranks| t.translate(byte, |it| ranks[usize::from(it)]))
        };
        let pairs: Vec<_> = left.into_iter().zip(right).map(|(a, b)| (rank(a), rank(b))).collect();
        let order = pairs.into_iter().rev().fold(t.number(0), |later, (a, b)| {
            t.choose(t.equal(a, b), later, t.choose(t.at_most(a, b), t.number(-1), t.number(1)))
        });
        Some(self.relate(relation, order, t.number(0)))
    }

    /// For cells of one length.
    pub(super) fn are_same(&mut self, left: &[Cell], right: &[Cell]) -> Term {
        let (mut same, mut at) = (TRUE, 0);
        while at < left.len() && same != FALSE {
            let (a, b) = (&left[at..], &right[at..]);
            let (part, len) = match self.same_number(a, b).or_else(|| self.same_number(b, a)) {
                Some(whole) => whole,
                None if a[0] == b[0] => (TRUE, 1),
                None => (self.t.equal(self.byte(a[0]), self.byte(b[0])), 1),
            };
            (same, at) = (self.t.and(same, part), at + len);
        }
        same
    }

    /// Compares a stored number as a whole, which spares Z3 its digits. Also gives its length.
    fn same_number(&self, a: &[Cell], b: &[Cell]) -> Option<(Term, usize)> {
        let (number, numeric) = self.leading_number(a)?;
        let b = &b[..numeric.byte_len() as usize];
        if let Some(other) = self.whole(b, numeric) {
            return Some((self.t.equal(number, other), b.len()));
        }
        let value = proper_value(&plain_bytes(b)?, numeric);
        Some((value.map_or(FALSE, |value| self.t.is(number, value)), b.len()))
    }

    fn is_in_class(&mut self, class: &Class, operand: &'a Operand) -> Option<Term> {
        let (t, Text { cells, len }) = (self.t, self.text(operand)?);
        if let Operand::Place(place) = operand
            && let Some(numeric) = place.kind.numeric()
        {
            match class {
                Class::Numeric => return self.is_valid(&cells, numeric),
                Class::PreferredNumeric => return self.whole(&cells, numeric).map(|_| TRUE),
                Class::Bytes(_) => {}
            }
        }
        let len = len.unwrap_or(t.size(cells.len()));
        let is_member = |byte| match class {
            Class::Bytes(members) => t.among(byte, |it| members[usize::from(it)]),
            _ => t.within(byte, DIGIT),
        };
        let bytes = self.bytes(&cells).into_iter().enumerate();
        let all = t.all(bytes.map(|(at, byte)| t.or(t.at_most(len, t.size(at)), is_member(byte))));
        Some(if let Class::Bytes(_) = class { all } else { t.and(all, t.not(t.is(len, 0))) })
    }
}
