//! Which mutants are the same as another, and which can make no difference.
//!
//! A test can read and set any item at any call, so no rule here supposes that a value is unused or cannot occur.

use rustc_hash::FxHashSet;
use zreplay_analysis::Control;
use zreplay_data::Kind;
use zreplay_data::moves::scale_of;
use zreplay_ir::{
    Condition, Edit, Int, Module, Mutant, Op, Operand, ParagraphId, Relation, Replacement,
};

pub struct Rules<'a> {
    module: &'a Module,
    control: Control,
    /// The paragraphs at whose end some PERFORM returns.
    range_ends: FxHashSet<ParagraphId>,
}

impl<'a> Rules<'a> {
    pub fn of(module: &'a Module) -> Self {
        let range_ends = module.code.iter().filter_map(|it| match it.op {
            Op::Perform { last, .. } => Some(last),
            _ => None,
        });
        Self { module, control: Control::of(module), range_ends: range_ends.collect() }
    }

    /// A fragment's test can reach what no run of the program does.
    pub fn why_no_effect(&self, mutant: &Mutant, is_reached: bool) -> Option<&'static str> {
        if !is_reached
            && mutant.edits.iter().all(|it| !self.control.reaches(it.instruction as usize))
        {
            Some("the statement can never run")
        } else if mutant.edits.iter().all(|edit| self.rounds_nothing(edit)) {
            Some("there is nothing to round")
        } else if matches!(&*mutant.edits, [edit] if self.goes_there_anyway(edit)) {
            Some("control goes there anyway")
        } else {
            None
        }
    }

    fn rounds_nothing(&self, edit: &Edit) -> bool {
        match (&self.module.code[edit.instruction as usize].op, &edit.with) {
            (before @ Op::Store { .. }, Replacement::Op(after)) => plain(before) == plain(after),
            _ => false,
        }
    }

    fn goes_there_anyway(&self, edit: &Edit) -> bool {
        let at = edit.instruction as usize;
        let [taken, not_taken] = [at, at + 1].map(|at| self.landing(at));
        let returns =
            |at: Option<usize>| at.is_some_and(|at| self.module.code[at].op == Op::Return);
        edit.with == Replacement::Op(Op::Nothing)
            && (taken.is_some() && taken == not_taken || returns(taken) && returns(not_taken))
    }

    /// The first instruction from `at` on that does anything but pass control forward.
    fn landing(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match self.module.code.get(at)?.op {
                Op::Nothing => at + 1,
                Op::EndParagraph(paragraph) if !self.range_ends.contains(&paragraph) => at + 1,
                Op::Jump(to) if self.module.at(to) > at => self.module.at(to),
                _ => return Some(at),
            };
        }
    }
}

/// The indexes of those that differ from each earlier one. A statement's mutants are neighbours.
pub fn distinct(module: &Module, mutants: &[Mutant]) -> Vec<usize> {
    let (mut kept, mut seen) = (Vec::new(), Vec::<Vec<Edit>>::new());
    for (index, mutant) in mutants.iter().enumerate() {
        if index > 0 && mutants[index - 1].statement != mutant.statement {
            seen.clear();
        }
        let normal = |edit: &Edit| match &edit.with {
            Replacement::Op(op @ Op::Branch { .. }) => {
                Edit { with: Replacement::Op(plain(op)), ..*edit }
            }
            _ => edit.clone(),
        };
        let edits: Vec<_> = mutant.edits.iter().map(normal).collect();
        // A GO TO that ALTER names has become a switch, and cannot be left out.
        let is_altered = |edit: &Edit| {
            let instruction = &module.code[edit.instruction as usize];
            matches!(&instruction.op, Op::Switch { selector: Int::Load(place), .. } if place.item.is_none())
        };
        if !seen.contains(&edits) && !edits.iter().any(is_altered) {
            seen.push(edits);
            kept.push(index);
        }
    }
    kept
}

/// One spelling for all that mean the same.
fn plain(op: &Op) -> Op {
    let mut op = op.clone();
    match &mut op {
        Op::Branch { condition, when, .. } => (*condition, *when) = (holds(condition, *when), true),
        Op::Store { value, to, rounded, .. } if !matches!(to.kind, Kind::Float { .. }) => {
            let decimals = match value {
                Operand::Fixed { scale, .. } => Some(*scale),
                Operand::Place(place) if matches!(place.kind, Kind::Number(_)) => {
                    Some(scale_of(&place.kind))
                }
                _ => None,
            };
            *rounded &= decimals.is_none_or(|decimals| decimals > scale_of(&to.kind));
        }
        _ => {}
    }
    op
}

/// That the condition has this value, with each NOT moved inward, and no integer compared to a constant by `<` or `>=`.
fn holds(condition: &Condition, value: bool) -> Condition {
    use Relation::*;
    let turned = |relation: &Relation| match (relation, value) {
        (_, true) => *relation,
        (Equal, _) => NotEqual,
        (NotEqual, _) => Equal,
        (Less, _) => GreaterOrEqual,
        (LessOrEqual, _) => Greater,
        (Greater, _) => LessOrEqual,
        (GreaterOrEqual, _) => Less,
    };
    let each = |parts: &[Condition]| parts.iter().map(|part| holds(part, value)).collect();
    match (condition, value) {
        (Condition::Not(inner), _) => holds(inner, !value),
        (Condition::All(parts), true) | (Condition::Any(parts), false) => {
            Condition::All(each(parts))
        }
        (Condition::Any(parts), true) | (Condition::All(parts), false) => {
            Condition::Any(each(parts))
        }
        (Condition::Ints(relation, left, right), _) => match (turned(relation), right) {
            (Less, Int::Constant(limit)) => {
                Condition::Ints(LessOrEqual, left.clone(), Int::Constant(limit - 1))
            }
            (GreaterOrEqual, Int::Constant(limit)) => {
                Condition::Ints(Greater, left.clone(), Int::Constant(limit - 1))
            }
            (relation, _) => Condition::Ints(relation, left.clone(), right.clone()),
        },
        (Condition::Texts(relation, left, right), _) => {
            Condition::Texts(turned(relation), left.clone(), right.clone())
        }
        (_, true) => condition.clone(),
        (_, false) => Condition::Not(condition.clone().into()),
    }
}
