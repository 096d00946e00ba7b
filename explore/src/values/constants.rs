//! The literals that a program's conditions, its 88s among them, look for.

use rustc_hash::FxHashMap;
use zreplay_data::{Decimal, ItemId, moves};
use zreplay_ir::{Condition, Int, Module, Op, Operand, Pattern};

#[derive(Default)]
pub struct Literals {
    pub texts: Vec<&'static [u8]>,
    pub numbers: Vec<Decimal>,
}

#[derive(Default)]
pub struct Constants {
    pub all: Literals,
    by_item: FxHashMap<ItemId, Literals>,
}

impl Constants {
    pub fn of(module: &'static Module) -> Self {
        let mut constants = Self::default();
        constants.all.numbers.push(1.into());
        for instruction in &module.code {
            match &instruction.op {
                Op::Branch { condition, .. } => constants.add_condition(condition),
                Op::Unstring(split) => split
                    .delimiters
                    .iter()
                    .for_each(|it| constants.add_text(&split.source, &it.text)),
                Op::Inspect(inspection) => {
                    for phrase in &inspection.phrases {
                        if let Pattern::All(text) | Pattern::Leading(text) | Pattern::First(text) =
                            &phrase.pattern
                        {
                            constants.add_text(&inspection.subject, text);
                        }
                    }
                }
                _ => {}
            }
        }
        constants
    }

    /// Those that the item itself is compared with.
    pub fn near(&self, item: ItemId) -> Option<&Literals> {
        self.by_item.get(&item)
    }

    fn lists(&mut self, item: Option<ItemId>) -> impl Iterator<Item = &mut Literals> {
        item.map(|item| self.by_item.entry(item).or_default()).into_iter().chain([&mut self.all])
    }

    fn add_condition(&mut self, condition: &'static Condition) {
        match condition {
            Condition::Not(inner) => self.add_condition(inner),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().for_each(|it| self.add_condition(it))
            }
            Condition::Texts(_, a, b) => {
                [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.add_text(a, b))
            }
            Condition::Ints(_, a, b) => {
                [(a, b), (b, a)].into_iter().for_each(|(a, b)| self.add_number(a, b))
            }
            _ => {}
        }
    }

    fn add_text(&mut self, subject: &Operand, literal: &'static Operand) {
        let (Operand::Text(text) | Operand::Repeated(text)) = literal else { return };
        let item = if let Operand::Place(place) = subject { place.item } else { None };
        for list in self.lists(item).filter(|list| !list.texts.contains(&&**text)) {
            list.texts.push(text);
        }
    }

    fn add_number(&mut self, subject: &Int, literal: &Int) {
        let &Int::Constant(unscaled) = literal else { return };
        let place = if let Int::Load(place) = subject { Some(place) } else { None };
        let number = Decimal { unscaled, scale: place.map_or(0, |it| moves::scale_of(&it.kind)) };
        for list in
            self.lists(place.and_then(|it| it.item)).filter(|it| !it.numbers.contains(&number))
        {
            list.numbers.push(number);
        }
    }
}
