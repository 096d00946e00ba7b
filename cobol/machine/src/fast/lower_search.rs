//! Recognises the loop of a SEARCH for equal keys.
//!
//! The loop is lowered as any other. One more op, behind its test for the end, takes all its turns but the last.

use zreplay_data::Kind;
use zreplay_ir::{
    self as ir, Condition, Int, IntOp, Label, Length, Module, Operand, Place, Relation,
};

use super::code::Op;
use super::field::Shape;
use super::lower::Lowering;
use super::lower_condition::as_stored;
use super::lower_move::{MAX_IMAGE, fits_as_constant};
use super::search::{Key, Search, Wanted};

/// The operations from an instruction on, less those that do nothing.
fn ops_from(module: &Module, at: usize) -> impl Iterator<Item = &ir::Op> + Clone {
    module.code[at..].iter().map(|it| &it.op).filter(|op| !matches!(op, ir::Op::Nothing))
}

/// The target and the value of a plain assignment.
fn assignment(op: &ir::Op) -> Option<(&Place, &Int)> {
    match op {
        ir::Op::Store {
            value: Operand::Fixed { value, scale: 0, .. }, to, checked: false, ..
        } => Some((to, value)),
        _ => None,
    }
}

/// The assignment at `label`, if a jump back to `top` follows it.
fn foot(module: &Module, label: Label, top: usize) -> Option<(&Place, &Int)> {
    let mut ops = ops_from(module, module.labels[label.index()] as usize);
    let step = assignment(ops.next()?)?;
    matches!(ops.next()?, ir::Op::Jump(back) if module.labels[back.index()] as usize == top)
        .then_some(step)
}

/// The two sides of an operation whose right side is a positive constant.
fn with_constant(value: &Int, wanted: IntOp) -> Option<(&Int, u32)> {
    let Int::Binary(op, left, right) = value else { return None };
    let Int::Constant(right @ 1..) = **right else { return None };
    (*op == wanted).then_some((left, right.try_into().ok()?))
}

/// A comparison's relation, and the same comparison for equality.
fn as_equality(test: &Condition) -> Option<(Relation, Condition)> {
    let mut test = test.clone();
    let (Condition::Texts(relation, ..) | Condition::Ints(relation, ..)) = &mut test else {
        return None;
    };
    Some((std::mem::replace(relation, Relation::Equal), test))
}

/// Whether a place stays where it is while the loop turns.
fn is_still(place: &Place) -> bool {
    place.steps.is_empty() && matches!(place.len, Length::Fixed(_))
}

/// Whether it also keeps its value: the loop changes only an index and the compiler's work areas.
fn is_unchanging(place: &Place) -> bool {
    is_still(place) && place.kind != Kind::Index && place.item.is_some()
}

fn is_unchanging_limit(limit: &Int) -> bool {
    match limit {
        Int::Constant(_) => true,
        Int::Load(count) => is_unchanging(count),
        Int::Binary(_, a, b) => is_unchanging_limit(a) && is_unchanging_limit(b),
        _ => false,
    }
}

/// `element` as it is when the index is at the table's start.
fn first_of(element: &Place, index: &Place) -> Option<Place> {
    let [ir::Step { index: Int::Load(by), stride: 1, .. }] = &element.steps[..] else {
        return None;
    };
    (**by == *index).then(|| Place { steps: Vec::new(), ..element.clone() })
}

impl Lowering<'_> {
    /// Follows the ops of the instruction `top`, if that starts such a loop.
    pub fn hasten_search(&mut self, top: usize) -> Option<()> {
        let ir::Op::Branch { condition, when: true, .. } = &self.module.code[top].op else {
            return None;
        };
        let verb = self.module.statements[self.module.code[top].statement.index()].verb;
        match condition {
            // The turns of any other loop are counted for coverage.
            _ if verb != "SEARCH" => None,
            _ if self.collates || self.module.options.check_ranges => None,
            Condition::Ints(Relation::GreaterOrEqual, index, limit) => {
                self.serial(top, index, limit)
            }
            Condition::Ints(Relation::Greater, low, high) => self.bisection(top, low, high),
            _ => None,
        }
    }

    fn serial(&mut self, top: usize, offset: &Int, limit: &Int) -> Option<()> {
        let ir::Op::Branch { condition, when: false, to } =
            ops_from(self.module, top + 1).next()?
        else {
            return None;
        };
        let (index, next) = foot(self.module, *to, top)?;
        let (old, stride) = with_constant(next, IntOp::Add)?;
        let is_index = matches!(offset, Int::Load(place) if **place == *index);
        (is_index && old == offset && is_unchanging_limit(limit)).then_some(())?;
        let search = self.search(index, stride, &[(condition.clone(), true)])?;
        let limit = self.in_register(limit)?;
        self.emit(Op::Skip { limit, search });
        Some(())
    }

    fn bisection(&mut self, top: usize, low: &Int, high: &Int) -> Option<()> {
        let module = self.module;
        let (Int::Load(low_place), Int::Load(high_place)) = (low, high) else { return None };
        let mut ops = ops_from(module, top + 1);
        let (index, offset) = assignment(ops.next()?)?;
        let (before, stride) = with_constant(offset, IntOp::Multiply).unwrap_or((offset, 1));
        let (middle, 1) = with_constant(before, IntOp::Subtract)? else { return None };
        let (Int::Binary(IntOp::Add, a, b), 2) = with_constant(middle, IntOp::Divide)? else {
            return None;
        };
        let is_work_area = |place: &Place| is_still(place) && place.item.is_none();
        (**a == *low && **b == *high && is_work_area(low_place) && is_work_area(high_place))
            .then_some(())?;

        // Whether a branch leads to the upper half, or to the lower.
        let goes_up = |label| match foot(module, label, top)? {
            (bound, value)
                if *bound == **low_place
                    && with_constant(value, IntOp::Add) == Some((middle, 1)) =>
            {
                Some(true)
            }
            (bound, value) => (*bound == **high_place && value == before).then_some(false),
        };
        let mut tests = Vec::new();
        let mut branch = || match ops.next()? {
            ir::Op::Branch { condition, when: true, to } => {
                Some((as_equality(condition)?, goes_up(*to)?))
            }
            _ => None,
        };
        while let (
            Some(((Relation::Less, test), ascends)),
            Some(((Relation::Greater, same), descends)),
        ) = (branch(), branch())
            && test == same
            && ascends != descends
        {
            tests.push((test, ascends));
        }
        let bounds = [self.field(low_place)?, self.field(high_place)?];
        bounds.iter().all(|bound| bound.shape == Shape::N4 && bound.numeric.signed).then_some(())?;
        let search = self.search(index, stride, &tests)?;
        self.emit(Op::Narrow { search, bounds });
        Some(())
    }

    /// Each test is for equality, and says whether its key ascends.
    fn search(&mut self, index: &Place, stride: u32, tests: &[(Condition, bool)]) -> Option<u32> {
        (index.kind == Kind::Index && is_still(index) && !tests.is_empty()).then_some(())?;
        let mut keys = Vec::new();
        for (test, ascends) in tests {
            let (first, wanted) = self.wanted(test, index)?;
            let (first, len) = self.fixed(&first)?;
            keys.push(Key { first, len, wanted, ascends: *ascends });
        }
        let index = self.field(index)?;
        self.code.searches.push(Search { index, stride, keys });
        Some(self.code.searches.len() as u32 - 1)
    }

    fn wanted(&mut self, test: &Condition, index: &Place) -> Option<(Place, Wanted)> {
        match test {
            Condition::Texts(Relation::Equal, element, key) => {
                let first = first_of(as_stored(element, key)?, index)?;
                let Length::Fixed(len @ ..=MAX_IMAGE) = first.len else { return None };
                if fits_as_constant(key, len) {
                    let image = self.image(key, &Kind::TEXT, len)? as usize;
                    return Some((
                        first,
                        Wanted::Literal(self.code.constants.split_off(image).into()),
                    ));
                }
                let key = as_stored(key, element)
                    .filter(|key| is_unchanging(key) && key.len == first.len)?;
                Some((first, Wanted::Text(self.address(key)?)))
            }
            Condition::Ints(Relation::Equal, Int::Load(element), key) => {
                let first = first_of(element, index)?;
                let element = self.field(&first)?;
                let wanted = match key {
                    Int::Constant(key) => Wanted::Constant(element, (*key).try_into().ok()?),
                    Int::Load(key) if is_unchanging(key) => {
                        Wanted::Number(element, self.field(key)?)
                    }
                    _ => return None,
                };
                Some((first, wanted))
            }
            _ => None,
        }
    }
}
