//! The branches that no run of the whole program can take, as its text alone shows.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use zreplay_analysis::{Control, Survey};
use zreplay_data::{Kind, ebcdic, moves};
use zreplay_ir::{Condition, Int, Module, Op, Operand, Outcome, Place, Relation};

/// By branch. They do not hold for a test that sets working storage.
pub fn proofs(module: &Module) -> Vec<Option<String>> {
    let survey = Survey::of(module);
    let has_own_order = module.programs.iter().any(|program| program.collation.is_some());
    let mut jumps = FxHashMap::default();
    for (at, instruction) in module.code.iter().enumerate().filter(|_| !has_own_order) {
        if let Op::Branch { condition, when, .. } = &instruction.op {
            jumps.extend(verdict(&survey, condition).map(|value| (at, value == *when)));
        }
    }
    let control = Control::given(module, jumps.clone());
    let proof = |at: usize, outcome| match jumps.get(&at) {
        _ if !control.reaches(at) => Some("control never comes here"),
        Some(&jumps) if jumps != (outcome == Outcome::Jumps) => {
            Some("no value that the program gives its items leads here")
        }
        _ => None,
    };
    module
        .branches
        .iter()
        .map(|it| proof(it.instruction as usize, it.outcome).map(Into::into))
        .collect()
}

/// The value that a condition has in every run.
fn verdict(survey: &Survey<'_>, condition: &Condition) -> Option<bool> {
    match condition {
        Condition::Constant(value) => Some(*value),
        Condition::Not(inner) => verdict(survey, inner).map(|value| !value),
        Condition::All(parts) | Condition::Any(parts) => {
            let decisive = matches!(condition, Condition::Any(_));
            let verdicts = Vec::from_iter(parts.iter().map(|part| verdict(survey, part)));
            let is_decided = verdicts.contains(&Some(decisive));
            (is_decided || !verdicts.contains(&None)).then_some(is_decided == decisive)
        }
        Condition::Ints(relation, Int::Load(place), Int::Constant(constant)) => {
            let Kind::Number(number) = place.kind else { return None };
            always(survey, place, *relation, |bytes| Some(number.load(bytes)?.cmp(constant)))
        }
        Condition::Texts(relation, Operand::Place(place), literal)
            if matches!(place.kind, Kind::Text { .. } | Kind::Group) =>
        {
            always(survey, place, *relation, |bytes| {
                let mut other = vec![0; bytes.len()];
                match literal {
                    Operand::Text(text) if text.len() <= bytes.len() => {
                        moves::align(text, &mut other, false, &[ebcdic::BLANK])
                    }
                    Operand::Repeated(pattern) => moves::repeat(pattern, &mut other),
                    _ => return None,
                }
                Some(bytes.cmp(&other))
            })
        }
        _ => None,
    }
}

/// What the relation comes to, if that is the same for all that the place can hold.
fn always(
    survey: &Survey<'_>,
    place: &Place,
    relation: Relation,
    compare: impl Fn(&[u8]) -> Option<Ordering>,
) -> Option<bool> {
    // A subscript may stray beyond its table.
    let held = place.steps.is_empty().then(|| survey.held(place))?;
    let mut values = held.values.iter().map(|bytes| compare(bytes).map(|it| holds(relation, it)));
    let first = values.next().filter(|_| held.is_complete && !held.may_be_unset)??;
    values.all(|value| value == Some(first)).then_some(first)
}

pub fn holds(relation: Relation, order: Ordering) -> bool {
    match relation {
        Relation::Equal => order.is_eq(),
        Relation::NotEqual => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::LessOrEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterOrEqual => order.is_ge(),
    }
}
