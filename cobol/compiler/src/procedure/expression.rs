//! Parses arithmetic expressions. `precision` decides how they are worked out, once their receivers are known.

use zreplay_data::Kind;
use zreplay_ir::{Int, Operand, Place};

use super::Emitter;
use super::build::{self, add, constant, load, whole};
use super::mutation::Part;
use super::precision::Precision;
use crate::diagnostic::{Parsed, Span};
use crate::literal::{integer, is_zero};
use crate::word::{Word, kw};

/// Bounds the depth of an expression's tree, which is walked by recursion.
const MAX_OPERATORS: u32 = 200;

#[derive(Clone, Debug)]
pub enum Expr {
    /// Any operand if it is the whole expression, and otherwise a numeric one.
    Leaf(Operand),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

/// From the loosest to the tightest.
const LEVELS: [&[(Word, Operator)]; 3] = [
    &[(kw::PLUS, Operator::Add), (kw::MINUS, Operator::Subtract)],
    &[(kw::STAR, Operator::Multiply), (kw::SLASH, Operator::Divide)],
    &[(kw::POWER, Operator::Power)],
];

fn operator(word: Word) -> Option<(usize, Operator)> {
    (0..).zip(LEVELS).find_map(|(level, operators)| {
        Some((level, operators.iter().find(|known| known.0 == word)?.1))
    })
}

pub fn is_operator(word: Word) -> bool {
    operator(word).is_some()
}

impl Expr {
    pub fn with(self, operator: Operator, right: Expr) -> Expr {
        Expr::Binary(operator, self.into(), right.into())
    }

    pub fn plus(self, right: Expr) -> Expr {
        self.with(Operator::Add, right)
    }

    pub fn of(place: &Place) -> Expr {
        Expr::Leaf(Operand::Place(place.clone()))
    }

    pub fn is_numeric(&self) -> bool {
        match self {
            Expr::Leaf(Operand::Place(place)) => {
                matches!(
                    place.kind.as_display(),
                    Kind::Number(_) | Kind::Float { .. } | Kind::Index | Kind::Pointer
                )
            }
            Expr::Leaf(operand) => matches!(operand, Operand::Fixed { .. } | Operand::Float(_)),
            _ => true,
        }
    }
}

impl Emitter<'_, '_> {
    /// An arithmetic expression, or one operand of any kind.
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.operations(0)
    }

    pub(super) fn numeric_expression(&mut self) -> Parsed<Expr> {
        let span = self.t.span();
        let value = self.expression()?;
        self.numeric(value, span)
    }

    pub(super) fn numeric_operand(&mut self) -> Parsed<Expr> {
        let span = self.t.span();
        let value = self.operand()?;
        self.numeric(Expr::Leaf(value), span)
    }

    pub(super) fn integer_expression(&mut self) -> Parsed<Int> {
        let value = self.numeric_expression()?;
        Ok(self.integer_of(&value))
    }

    pub(super) fn integer_operand(&mut self) -> Parsed<Int> {
        let value = self.numeric_operand()?;
        Ok(self.integer_of(&value))
    }

    pub(super) fn integer_of(&self, value: &Expr) -> Int {
        Precision::of([value], self.scope.options).integer(value)
    }

    pub(super) fn count_operator(&mut self) -> Parsed<()> {
        self.operators += 1;
        if self.operators > MAX_OPERATORS {
            return self.t.span().fail(format!(
                "a statement may have at most {MAX_OPERATORS} arithmetic operations"
            ));
        }
        Ok(())
    }

    fn operations(&mut self, loosest: usize) -> Parsed<Expr> {
        let span = self.t.span();
        let mut left = self.unary()?;
        while let Some((level, operator)) =
            operator(self.t.peek()).filter(|found| found.0 >= loosest)
        {
            self.count_operator()?;
            self.t.skip(1);
            self.note_word(Part::Opposable);
            let right_span = self.t.span();
            let right = self.operations(level + 1)?;
            if [&left, &right].iter().any(|side| {
                matches!(side, Expr::Leaf(Operand::Place(Place { kind: Kind::Pointer, .. })))
            }) {
                return span.fail("a pointer takes no arithmetic; redefine it as a binary item");
            }
            left = self.numeric(left, span)?.with(operator, self.numeric(right, right_span)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if let Some(negative) = self.t.choose(&[(kw::PLUS, false), (kw::MINUS, true)]) {
            self.note_word(Part::Opposable);
            let span = self.t.span();
            let value = self.nested(Self::unary)?;
            let value = self.numeric(value, span)?;
            return Ok(if negative { Expr::Negate(value.into()) } else { value });
        }
        if !self.t.eat(kw::LEFT_PAREN) {
            return self.operand().map(Expr::Leaf);
        }
        let inner = self.nested(Self::expression)?;
        self.t.expect(kw::RIGHT_PAREN)?;
        Ok(inner)
    }

    /// The value as a number: ZERO is 0, and an index name is its occurrence number.
    pub(super) fn numeric(&self, value: Expr, span: Span) -> Parsed<Expr> {
        if let Some(number) = self.twin(&value) {
            return Ok(number);
        }
        match &value {
            Expr::Leaf(operand) if is_zero(operand) => Ok(Expr::Leaf(integer(0))),
            Expr::Leaf(Operand::Place(place)) => match (self.stride_of(place), place.item) {
                (Some(stride), _) => Ok(Expr::Leaf(whole(add(
                    build::divide(load(place), constant(stride)),
                    constant(1),
                )))),
                _ if value.is_numeric() => Ok(value),
                (_, Some(item)) => {
                    span.fail(format!("{} is not numeric", self.module.layout.name(item)))
                }
                _ => span.fail("a number is needed here"),
            },
            _ if value.is_numeric() => Ok(value),
            _ => span.fail("a number is needed here"),
        }
    }
}
