//! What an operation does, as terms. It mirrors the machine's general path.
//!
//! `None` means that there is no term for something, or that the machine is about to abend. Whoever gets it falls back
//! on the machine's value, and calls that a guess.

mod condition;
mod inspect;
mod integer;
mod moves;
mod number;
mod numval;
mod string;
mod table;
mod text;

use zreplay_ir::{Int, Length, Module, Op, Operand, Outcome, Place};
use zreplay_machine::{Area, View};

use super::shadow::Cell;
use super::term::{Bounds, TRUE, Term, Terms};
use super::trace::Role;
use super::tracer::State;

pub struct Evaluator<'a> {
    pub view: View<'a>,
    pub t: &'a Terms,
    pub state: &'a mut State,
    pub module: &'a Module,
    /// When the machine evaluates this part of a compound condition.
    pub under: Term,
}

impl<'a> Evaluator<'a> {
    /// Gives the way that a jump goes.
    pub fn execute(&mut self, op: &'a Op, is_symbolic: bool) -> Option<Outcome> {
        let t = self.t;
        match op {
            Op::Branch { condition, when, .. } => {
                let term = is_symbolic.then(|| self.condition(condition)).flatten();
                let truth = self.view.condition(condition)?;
                let holds = self.agreed(term, t.truth(truth), is_symbolic);
                let jumps = self.jump(0, if *when { holds } else { t.not(holds) });
                return Some(if jumps { Outcome::Jumps } else { Outcome::GoesOn });
            }
            Op::Switch { selector, targets } => {
                let (term, value) = (self.int(selector), self.view.int(selector)?);
                let selector = self.agreed(term, t.number(value), true);
                let chosen =
                    (0..targets.len() as u32).find(|&it| self.jump(it, t.is(selector, it + 1)));
                return Some(chosen.map_or(Outcome::GoesOn, Outcome::Selects));
            }
            _ if !is_symbolic => {}
            _ => {
                let is_known = self.change(op).is_some();
                self.state.now.is_guess |= t.has_overflowed.take() || !is_known;
                let only_stores = match op {
                    Op::Store { checked, .. } | Op::Let { checked, .. } => !checked,
                    Op::Inspect(_) | Op::Initialize { .. } => is_known,
                    Op::Move { .. } | Op::Jump(_) | Op::ClearException | Op::Abend { .. } => true,
                    _ => false,
                };
                if self.state.now.is_guess && !only_stores {
                    self.state.doubt("it depends on a statement that the solver cannot follow");
                }
            }
        }
        Some(Outcome::GoesOn)
    }

    fn change(&mut self, op: &'a Op) -> Option<()> {
        match op {
            Op::Move { from, to } => {
                let area = self.locate(to)?;
                if let Operand::Place(from) = from {
                    // A move that overtakes itself repeats its start.
                    let source = self.view.locate(from).unwrap_or_default();
                    let lead = area.address.wrapping_sub(source.address);
                    (!(1..source.len.min(area.len)).contains(&lead)).then_some(())?;
                }
                let cells = self.moved(from, &to.kind, area.len as usize)?;
                self.write(area, cells);
            }
            Op::Initialize { target, fields } => {
                let area = self.locate(target)?;
                moves::are_constant(fields).then_some(area)?;
            }
            Op::Let { temp, value, .. } => {
                self.state.temps.remove(temp);
                let term = self.int(value);
                // It has no value if it abends or raises the exception flag.
                let Some(value) = self.view.int(value) else { return term.map(drop) };
                let term = self.agreed(term, self.t.number(value), true);
                if self.state.now.is_guess || !self.t.is_constant(term) {
                    self.state.temps.insert(*temp, (term, self.state.now.is_guess));
                }
            }
            Op::Store { value, to, rounded, checked } => {
                let area = self.locate(to)?;
                let value = self.result(value, &to.kind, *rounded)?;
                if *checked && !self.guard(self.fits(value, &to.kind)?) {
                    return Some(());
                }
                let cells = self.stored(value, &to.kind)?;
                self.write(area, cells);
            }
            Op::String(string) => self.string(string)?,
            Op::Unstring(split) => self.unstring(split)?,
            Op::Inspect(inspection) => self.inspect(inspection)?,
            Op::SetBase { address, .. } => _ = self.pinned(address)?,
            Op::SortTable(_) | Op::Allocate { .. } | Op::Free(_) => return None,
            _ => {}
        }
        Some(())
    }

    /// The term, unless it is missing or its value is not the machine's.
    fn agreed(&mut self, term: Option<Term>, actual: Term, is_expected: bool) -> Term {
        self.state.now.is_guess |= self.t.has_overflowed.take();
        match term {
            Some(term) if self.t.value(term) == self.t.value(actual) => return term,
            Some(_) => self.state.mismatch(),
            None => {}
        }
        self.state.now.is_guess |= is_expected;
        actual
    }

    fn decide(&mut self, role: Role, part: u32, test: Term) -> bool {
        let way = self.t.holds(test);
        self.state.step(role, part, way, if way { test } else { self.t.not(test) });
        way
    }

    fn jump(&mut self, part: u32, test: Term) -> bool {
        self.decide(Role::Jump, part, test)
    }

    /// Makes a step of a test, if an input has a say in it, and says whether it holds.
    fn note(&mut self, role: Role, test: Term) -> bool {
        let needed = self.t.or(self.t.not(self.under), test);
        if !self.t.is_constant(needed) {
            self.state.now.parts += 1;
            self.decide(role, self.state.now.parts, needed);
        } else if self.state.now.is_guess {
            self.state.doubt("it depends on a value that the solver cannot follow");
        }
        self.t.holds(test)
    }

    fn guard(&mut self, works: Term) -> bool {
        self.note(Role::Guard, works)
    }

    fn assume(&mut self, assumption: Term) {
        if assumption != TRUE {
            self.note(Role::Assumption, assumption);
        }
    }

    /// Holds a term at its value.
    fn pin(&mut self, term: Term) -> i128 {
        let (t, value) = (self.t, self.t.value(term));
        if !self.state.enumerates || self.under != TRUE || t.is_constant(term) {
            let role = if self.under == TRUE { Role::Pin } else { Role::Assumption };
            self.note(role, t.is(term, value));
            return value;
        }
        // Halving asks the same questions in every run, so turning each round in turn finds every value once.
        let (mut least, mut most): Bounds = t.bounds(term);
        while least < most {
            let middle = (least >> 1) + (most >> 1) + (least & most & 1);
            match self.note(Role::Pin, t.at_most(term, t.number(middle))) {
                true => most = middle,
                false => least = middle + 1,
            }
        }
        value
    }

    fn pinned(&mut self, value: &'a Int) -> Option<i128> {
        if let Int::Constant(constant) = value {
            return Some(*constant);
        }
        let term = self.int(value)?;
        Some(self.pin(term))
    }

    /// Holds its subscripts and its length at their values.
    fn locate(&mut self, place: &'a Place) -> Option<Area> {
        let area = self.pin_place(place).and_then(|()| self.view.locate(place));
        if area.is_none() && self.t.holds(self.under) {
            self.state.doubt("a subscript or a length may be out of range");
        }
        area
    }

    fn pin_place(&mut self, place: &'a Place) -> Option<()> {
        let steps = place.steps.iter().map(|it| (&it.index, it.limit.map(|it| i128::from(it) - 1)));
        let len = match &place.len {
            Length::Computed { bytes, max } => Some((&**bytes, Some(i128::from(*max)))),
            Length::Fixed(_) => None,
        };
        for (value, most) in steps.chain(len) {
            let term = self.int(value)?;
            let is_inside = most.is_none_or(|most| self.guard(self.t.within(term, (0, most))));
            if is_inside || !self.state.enumerates {
                self.pin(term);
            } else if !self.t.is_constant(term) {
                self.state.doubt("a subscript or a length may be out of range");
            }
        }
        Some(())
    }

    fn cells_at(&self, area: Area) -> Option<Vec<Cell>> {
        Some(self.state.shadow.cells(area, self.view.bytes(area)?))
    }

    fn read(&mut self, place: &'a Place) -> Option<Vec<Cell>> {
        if let Some(cells) = (!self.state.enumerates).then(|| self.element(place)).flatten() {
            return Some(cells);
        }
        let area = self.locate(place)?;
        self.cells_at(area)
    }

    fn write(&mut self, area: Area, cells: Vec<Cell>) {
        self.state.now.writes.push((area.address, cells));
    }
}
