//! Integer and boolean terms over one run's inputs. Each knows its value in that run, and bounds for any run.
//!
//! A truth is 0 or 1. Whatever the bounds decide is folded away, so most truncations never reach Z3.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Its operands are all smaller than it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

pub const FALSE: Term = Term(0);
pub const TRUE: Term = Term(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Truth(bool),
    Number(i128),
    /// Into the run's variables.
    Variable(u32),
    Add(Term, Term),
    Multiply(Term, Term),
    /// These two are Euclidean, as in SMT-LIB.
    Divide(Term, Term),
    Modulo(Term, Term),
    Choose(Term, Term, Term),
    AtMost(Term, Term),
    Equal(Term, Term),
    Not(Term),
    And(Term, Term),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Term> {
        use Node::*;
        let (operands, count) = match self {
            Truth(_) | Number(_) | Variable(_) => ([FALSE; 3], 0),
            Not(a) => ([a; 3], 1),
            Add(a, b) | Multiply(a, b) | Divide(a, b) | Modulo(a, b) => ([a, b, b], 2),
            AtMost(a, b) | Equal(a, b) | And(a, b) => ([a, b, b], 2),
            Choose(a, b, c) => ([a, b, c], 3),
        };
        operands.into_iter().take(count)
    }

    /// `None` for a variable, and beyond 128 bits. A division by zero gives zero.
    pub fn evaluate(self, of: impl Fn(Term) -> i128) -> Option<i128> {
        use Node::*;
        match self {
            Truth(truth) => Some(truth.into()),
            Number(number) => Some(number),
            Variable(_) => None,
            Add(a, b) => of(a).checked_add(of(b)),
            Multiply(a, b) => of(a).checked_mul(of(b)),
            Divide(a, b) => Some(of(a).checked_div_euclid(of(b)).unwrap_or(0)),
            Modulo(a, b) => Some(of(a).checked_rem_euclid(of(b)).unwrap_or(0)),
            Choose(test, a, b) => Some(of(if of(test) != 0 { a } else { b })),
            AtMost(a, b) => Some((of(a) <= of(b)).into()),
            Equal(a, b) => Some((of(a) == of(b)).into()),
            Not(a) => Some(1 - of(a)),
            And(a, b) => Some(of(a) & of(b)),
        }
    }
}

/// The least and the greatest value.
pub type Bounds = (i128, i128);
pub const UNBOUNDED: Bounds = (i128::MIN, i128::MAX);

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    value: i128,
    bounds: Bounds,
    /// The same for the same term in another run.
    print: u64,
}

pub struct Terms {
    entries: RefCell<Vec<Entry>>,
    known: RefCell<FxHashMap<Node, Term>>,
    /// Some value has not fitted 128 bits since this was last taken.
    pub has_overflowed: Cell<bool>,
}

impl Default for Terms {
    fn default() -> Self {
        let terms =
            Self { entries: <_>::default(), known: <_>::default(), has_overflowed: false.into() };
        terms.intern(Node::Truth(false), 0, (0, 0), 0);
        terms.intern(Node::Truth(true), 1, (1, 1), 1);
        terms
    }
}

pub fn fingerprint(of: impl Hash) -> u64 {
    FxBuildHasher.hash_one(of)
}

impl Terms {
    pub fn count(&self) -> usize {
        self.entries.borrow().len()
    }

    fn entry(&self, term: Term) -> Entry {
        self.entries.borrow()[term.0 as usize]
    }

    pub fn node(&self, term: Term) -> Node {
        self.entry(term).node
    }

    pub fn value(&self, term: Term) -> i128 {
        self.entry(term).value
    }

    pub fn holds(&self, term: Term) -> bool {
        self.value(term) != 0
    }

    pub fn bounds(&self, term: Term) -> Bounds {
        self.entry(term).bounds
    }

    pub fn print(&self, term: Term) -> u64 {
        self.entry(term).print
    }

    pub fn is_constant(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Truth(_) | Node::Number(_))
    }

    fn intern(&self, node: Node, value: i128, bounds: Bounds, print: u64) -> Term {
        *self.known.borrow_mut().entry(node).or_insert_with(|| {
            let mut entries = self.entries.borrow_mut();
            entries.push(Entry { node, value, bounds, print });
            Term(entries.len() as u32 - 1)
        })
    }

    fn make(&self, node: Node, bounds: Bounds) -> Term {
        let value = node.evaluate(|operand| self.value(operand));
        self.has_overflowed.set(self.has_overflowed.get() || value.is_none());
        let start = fingerprint(std::mem::discriminant(&node));
        let print = node.operands().fold(start, |print, it| fingerprint((print, self.print(it))));
        self.intern(node, value.unwrap_or(0), bounds, print)
    }

    fn arithmetic(&self, node: Node, bounds: Option<Bounds>) -> Term {
        if node.operands().all(|it| self.is_constant(it))
            && let Some(value) = node.evaluate(|it| self.value(it))
        {
            return self.number(value);
        }
        match bounds.filter(|_| node.operands().all(|it| self.bounds(it) != UNBOUNDED)) {
            Some((least, most)) if least == most => self.number(least),
            bounds => self.make(node, bounds.unwrap_or(UNBOUNDED)),
        }
    }

    pub fn truth(&self, truth: bool) -> Term {
        if truth { TRUE } else { FALSE }
    }

    pub fn number(&self, number: impl Into<i128>) -> Term {
        let number = number.into();
        self.intern(Node::Number(number), number, (number, number), fingerprint((2, number)))
    }

    pub fn size(&self, size: usize) -> Term {
        self.number(size as i128)
    }

    pub fn variable(&self, index: usize, value: i128, bounds: Bounds, print: u64) -> Term {
        self.intern(Node::Variable(index as u32), value, bounds, print)
    }

    pub fn add(&self, a: Term, b: Term) -> Term {
        match (self.node(a), self.node(b)) {
            (_, Node::Number(0)) => return a,
            (Node::Number(0), _) => return b,
            (Node::Add(inner, first), Node::Number(_)) if self.is_constant(first) => {
                return self.add(inner, self.add(first, b));
            }
            _ => {}
        }
        let (x, y) = (self.bounds(a), self.bounds(b));
        self.arithmetic(Node::Add(a, b), x.0.checked_add(y.0).zip(x.1.checked_add(y.1)))
    }

    pub fn plus(&self, a: Term, number: i128) -> Term {
        self.add(a, self.number(number))
    }

    pub fn multiply(&self, a: Term, b: Term) -> Term {
        match (self.node(a), self.node(b)) {
            (_, Node::Number(1)) => return a,
            (Node::Number(1), _) => return b,
            _ => {}
        }
        let (x, y) = (self.bounds(a), self.bounds(b));
        let corners = [(x.0, y.0), (x.0, y.1), (x.1, y.0), (x.1, y.1)];
        let bounds = corners.into_iter().try_fold((i128::MAX, i128::MIN), |(least, most), it| {
            it.0.checked_mul(it.1).map(|corner| (corner.min(least), corner.max(most)))
        });
        self.arithmetic(Node::Multiply(a, b), bounds)
    }

    pub fn times(&self, a: Term, number: i128) -> Term {
        self.multiply(a, self.number(number))
    }

    pub fn subtract(&self, a: Term, b: Term) -> Term {
        self.add(a, self.times(b, -1))
    }

    pub fn divide(&self, a: Term, b: Term) -> Term {
        let (least, most) = self.bounds(a);
        let bounds = match self.node(b) {
            Node::Number(1) => return a,
            Node::Number(by @ 2..) => (least.div_euclid(by), most.div_euclid(by)),
            _ => {
                let size = least.saturating_abs().max(most);
                (if least >= 0 && self.bounds(b).0 >= 0 { 0 } else { -size }, size)
            }
        };
        self.arithmetic(Node::Divide(a, b), Some(bounds))
    }

    pub fn modulo(&self, a: Term, b: Term) -> Term {
        let ((least, most), by) = (self.bounds(a), self.bounds(b));
        match self.node(b) {
            Node::Number(by @ 1..) if least.div_euclid(by) == most.div_euclid(by) => {
                self.plus(a, -least.div_euclid(by) * by)
            }
            _ => {
                let most = (by.0.saturating_abs().max(by.1) - 1).max(0);
                self.arithmetic(Node::Modulo(a, b), Some((0, most)))
            }
        }
    }

    /// Between two numbers.
    pub fn choose(&self, test: Term, a: Term, b: Term) -> Term {
        match test {
            TRUE => a,
            FALSE => b,
            _ if a == b => a,
            _ => {
                let (x, y) = (self.bounds(a), self.bounds(b));
                let is_unbounded = x == UNBOUNDED || y == UNBOUNDED;
                let bounds = if is_unbounded { UNBOUNDED } else { (x.0.min(y.0), x.1.max(y.1)) };
                self.make(Node::Choose(test, a, b), bounds)
            }
        }
    }

    pub fn is_negative(&self, a: Term) -> Term {
        self.less(a, self.number(0))
    }

    pub fn negate_if(&self, test: Term, a: Term) -> Term {
        self.choose(test, self.times(a, -1), a)
    }

    pub fn magnitude(&self, a: Term) -> Term {
        match self.bounds(a) {
            (0.., _) => a,
            (_, ..0) => self.times(a, -1),
            (least, most) => {
                let node = Node::Choose(self.is_negative(a), self.times(a, -1), a);
                self.make(node, least.checked_neg().map_or(UNBOUNDED, |it| (0, it.max(most))))
            }
        }
    }

    /// Truncates toward zero.
    pub fn quotient(&self, a: Term, b: Term) -> Term {
        self.negate_if(self.is_negative(a), self.divide(self.magnitude(a), b))
    }

    /// Has the dividend's sign.
    pub fn remainder(&self, a: Term, b: Term) -> Term {
        let whole = self.magnitude(a);
        let rest = self.modulo(whole, b);
        if rest == whole { a } else { self.negate_if(self.is_negative(a), rest) }
    }

    pub fn at_most(&self, a: Term, b: Term) -> Term {
        let (x, y) = (self.bounds(a), self.bounds(b));
        match () {
            _ if a == b || x.1 <= y.0 => TRUE,
            _ if x.0 > y.1 => FALSE,
            _ => self.make(Node::AtMost(a, b), (0, 1)),
        }
    }

    pub fn less(&self, a: Term, b: Term) -> Term {
        self.not(self.at_most(b, a))
    }

    pub fn equal(&self, a: Term, b: Term) -> Term {
        let (x, y) = (self.bounds(a), self.bounds(b));
        match () {
            _ if a == b => TRUE,
            _ if x.0 > y.1 || y.0 > x.1 => FALSE,
            _ => self.make(Node::Equal(a, b), (0, 1)),
        }
    }

    pub fn is(&self, a: Term, number: impl Into<i128>) -> Term {
        self.equal(a, self.number(number))
    }

    pub fn within(&self, a: Term, (least, most): Bounds) -> Term {
        match least == most {
            true => self.is(a, least),
            false => {
                self.and(self.at_most(self.number(least), a), self.at_most(a, self.number(most)))
            }
        }
    }

    pub fn not(&self, a: Term) -> Term {
        match self.node(a) {
            Node::Truth(truth) => self.truth(!truth),
            Node::Not(inner) => inner,
            _ => self.make(Node::Not(a), (0, 1)),
        }
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (FALSE, _) | (_, FALSE) => FALSE,
            (TRUE, other) | (other, TRUE) => other,
            _ if a == b => a,
            _ => self.make(Node::And(a, b), (0, 1)),
        }
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        self.not(self.and(self.not(a), self.not(b)))
    }

    pub fn all(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().fold(TRUE, |all, part| self.and(all, part))
    }

    pub fn any(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().fold(FALSE, |any, part| self.or(any, part))
    }

    /// Whether a byte is one of those that `has` accepts.
    pub fn among(&self, byte: Term, has: impl Fn(u8) -> bool) -> Term {
        if self.is_constant(byte) {
            return self.truth(has(self.value(byte) as u8));
        }
        self.any(runs(has).into_iter().filter(|run| run.0).map(|run| self.within(byte, run.1)))
    }

    /// A byte through a table.
    pub fn translate(&self, byte: Term, table: impl Fn(u8) -> u8) -> Term {
        if self.is_constant(byte) {
            return self.number(table(self.value(byte) as u8));
        }
        // Neighbours that all become one byte are one run, and so are those that all move by one distance.
        let is_merged =
            |it: u8| [it.wrapping_sub(1), it.wrapping_add(1)].map(&table).contains(&table(it));
        let change = |it: u8| match is_merged(it) {
            true => Ok(table(it)),
            false => Err(i128::from(table(it)) - i128::from(it)),
        };
        let changed = runs(change).into_iter().filter(|run| run.0 != Err(0));
        changed.fold(byte, |otherwise, (change, run)| {
            let new = change.map_or_else(|by| self.plus(byte, by), |to| self.number(to));
            self.choose(self.within(byte, run), new, otherwise)
        })
    }
}

/// The ranges of bytes over which `key` does not change.
fn runs<K: PartialEq>(key: impl Fn(u8) -> K) -> Vec<(K, Bounds)> {
    let mut runs: Vec<(K, Bounds)> = Vec::new();
    for byte in 0..=u8::MAX {
        match (runs.last_mut(), key(byte)) {
            (Some(last), key) if last.0 == key => last.1.1 = byte.into(),
            (_, key) => runs.push((key, (byte.into(), byte.into()))),
        }
    }
    runs
}
