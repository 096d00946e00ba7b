//! Parses conditions, abbreviated relations among them.

use zreplay_data::Kind;
use zreplay_ir::{Class, Condition, Operand, Relation};

use super::Emitter;
use super::build::{all, any, negated};
use super::expression::{Expr, is_operator};
use super::mutation::Part;
use crate::cursor::Cursor;
use crate::diagnostic::{Parsed, Span};
use crate::literal::integer;
use crate::scope::Meaning;
use crate::word::kw;

/// The subject and operator that an abbreviated relation leaves out.
type Implied = Option<(Expr, Relation)>;

enum Test {
    Class(Class),
    Sign(Relation),
}

/// Reads a relational operator, with its IS and NOT, if there is one.
pub fn relation(t: &mut Cursor) -> Option<Relation> {
    use Relation::*;
    let mut ahead = t.clone();
    ahead.eat(kw::IS);
    let negate = ahead.eat(kw::NOT);
    let word = ahead.next().word;
    ahead.eat(if word == kw::EQUAL || word == kw::EQ { kw::TO } else { kw::THAN });
    let or_equal = matches!(word, kw::GREATER | kw::LESS) && ahead.eat_phrase(&[kw::OR, kw::EQUAL]);
    if or_equal {
        ahead.eat(kw::TO);
    }
    let (plain, opposite) = match (word, or_equal) {
        (kw::EQ | kw::EQUAL, _) => (Equal, NotEqual),
        (kw::GE, _) | (kw::GREATER, true) => (GreaterOrEqual, Less),
        (kw::LE, _) | (kw::LESS, true) => (LessOrEqual, Greater),
        (kw::GT | kw::GREATER, _) => (Greater, LessOrEqual),
        (kw::LT | kw::LESS, _) => (Less, GreaterOrEqual),
        _ => return None,
    };
    *t = ahead;
    Some(if negate { opposite } else { plain })
}

impl Emitter<'_, '_> {
    pub(super) fn condition(&mut self) -> Parsed<Condition> {
        self.disjunction(&mut None)
    }

    fn relation(&mut self) -> Option<Relation> {
        let start = self.t.position();
        relation(self.t).inspect(|&found| self.note_part(start, Part::Relation(found)))
    }

    fn disjunction(&mut self, implied: &mut Implied) -> Parsed<Condition> {
        let mut alternatives = Vec::new();
        loop {
            let mut parts = vec![self.negation(implied)?];
            while self.t.eat(kw::AND) {
                self.note_word(Part::Opposable);
                parts.push(self.negation(implied)?);
            }
            alternatives.push(all(parts));
            if !self.t.eat(kw::OR) {
                return Ok(any(alternatives));
            }
            self.note_word(Part::Opposable);
        }
    }

    fn negation(&mut self, implied: &mut Implied) -> Parsed<Condition> {
        let mut negate = false;
        loop {
            if let Some((_, operator)) = implied
                && let Some(stated) = self.relation()
            {
                *operator = stated;
                return Ok(negated(self.object(implied)?, negate));
            }
            if !self.t.eat(kw::NOT) {
                return Ok(negated(self.simple_condition(implied)?, negate));
            }
            if self.t.peek() == kw::LEFT_PAREN {
                self.note_word(Part::Not);
            }
            negate = !negate;
        }
    }

    fn parenthesized(&mut self, implied: &mut Implied) -> Parsed<Condition> {
        self.t.skip(1);
        let inner = self.nested(|this| this.disjunction(implied))?;
        self.t.expect(kw::RIGHT_PAREN)?;
        Ok(inner)
    }

    /// Whether the parentheses at the cursor start a subject or an expression, and do not hold a condition.
    fn at_arithmetic_parentheses(&self) -> bool {
        let mut after = self.t.clone();
        after.skip_parentheses();
        is_operator(after.peek())
            || self.test(&mut after.clone()).is_some()
            || relation(&mut after).is_some()
    }

    fn simple_condition(&mut self, implied: &mut Implied) -> Parsed<Condition> {
        if self.t.peek() == kw::LEFT_PAREN && !self.at_arithmetic_parentheses() {
            return self.parenthesized(implied);
        }
        if let Some(Meaning::Condition(index)) = self.peek_meaning() {
            let start = self.t.position();
            return self.condition_name(index).inspect(|_| self.note_part(start, Part::Negatable));
        }
        let span = self.t.span();
        let value = self.expression()?;
        if self.t.at(&[kw::LT, kw::GT]) || self.t.peek() == kw::PSEUDO_TEXT {
            return self.t.span().fail("COBOL writes equality as = and its opposite as NOT =");
        }
        if let Some(operator) = self.relation() {
            *implied = Some((value, operator));
            return self.object(implied);
        }
        let mut ahead = self.t.clone();
        match (self.test(&mut ahead), implied) {
            (Some((test, negate)), _) => {
                *self.t = ahead;
                self.note_word(Part::Negatable);
                Ok(negated(self.tested(value, test, span)?, negate))
            }
            (None, Some((subject, operator))) => self.compare(subject, *operator, &value, span),
            (None, None) => self.t.expected("a comparison, a class or a sign"),
        }
    }

    /// What follows a relational operator, which may be distributed over parentheses: `A = (B OR C)`.
    fn object(&mut self, implied: &mut Implied) -> Parsed<Condition> {
        if self.t.parentheses_hold(|word| matches!(word, kw::OR | kw::AND | kw::NOT)) {
            return self.parenthesized(implied);
        }
        let span = self.t.span();
        let object = self.expression()?;
        let Some((subject, operator)) = implied else { return self.t.expected("a condition") };
        self.compare(subject, *operator, &object, span)
    }

    /// Reads a class or a sign, and whether NOT stands before it.
    fn test(&self, t: &mut Cursor) -> Option<(Test, bool)> {
        t.eat(kw::IS);
        let negate = t.eat(kw::NOT);
        let letters = |is_member: fn(&char) -> bool| {
            let characters =
                std::array::from_fn(|byte| self.scope.options.codepage.decode_char(byte as u8));
            Test::Class(Class::Bytes(
                characters.map(|character| character == ' ' || is_member(&character)).into(),
            ))
        };
        let test = match t.next().word {
            kw::NUMERIC => Test::Class(Class::Numeric),
            kw::ALPHABETIC => letters(char::is_ascii_alphabetic),
            kw::ALPHABETIC_LOWER => letters(char::is_ascii_lowercase),
            kw::ALPHABETIC_UPPER => letters(char::is_ascii_uppercase),
            kw::POSITIVE => Test::Sign(Relation::Greater),
            kw::NEGATIVE => Test::Sign(Relation::Less),
            kw::ZERO | kw::ZEROS | kw::ZEROES => Test::Sign(Relation::Equal),
            word => Test::Class(Class::Bytes(self.environment().classes.get(&word)?.clone())),
        };
        Some((test, negate))
    }

    fn tested(&self, value: Expr, test: Test, span: Span) -> Parsed<Condition> {
        match (test, value) {
            (Test::Sign(operator), value) => {
                self.compare(&self.numeric(value, span)?, operator, &Expr::Leaf(integer(0)), span)
            }
            (Test::Class(Class::Numeric), Expr::Leaf(Operand::Place(place)))
                if self.scope.options.preferred_signs
                    && matches!(place.kind, Kind::Number(number) if number.signed && !number.is_binary()) =>
            {
                Ok(Condition::Class(Class::PreferredNumeric, Operand::Place(place)))
            }
            (Test::Class(class), Expr::Leaf(operand)) => Ok(Condition::Class(class, operand)),
            (Test::Class(_), _) => span.fail("an arithmetic expression has no class"),
        }
    }
}
