//! The PERFORMs and calls that led to an abend, gathered as it leaves one program after another.

use zreplay_events::StackEntry;
use zreplay_ir::Op;

use crate::call::Resident;
use crate::pass::{Pass, Unwind};
use crate::programs::Spot;

const MOST_ENTRIES: usize = 40;

#[derive(Clone, Default)]
pub struct Stack {
    /// Innermost first.
    entries: Vec<(String, Option<Spot>)>,
    left_out: usize,
    /// The abend has left a program, and not yet the call that entered it.
    awaits_call: bool,
}

impl Stack {
    fn push(&mut self, what: impl FnOnce() -> String, spot: Option<Spot>) {
        if self.entries.len() < MOST_ENTRIES {
            self.entries.push((what(), spot));
        } else {
            self.left_out += 1;
        }
    }

    pub fn entries(&self) -> Vec<StackEntry> {
        let entries = self.entries.iter().cloned();
        let rest = (self.left_out > 0).then(|| (format!("and {} more", self.left_out), None));
        let entry = |(what, spot): (_, Option<Spot>)| StackEntry {
            what,
            location: spot.map(Spot::location),
        };
        entries.chain(rest).map(entry).collect()
    }
}

impl Unwind {
    /// It has come out of a call.
    #[cold]
    pub fn through_call(mut self, title: impl FnOnce() -> String, spot: Option<Spot>) -> Self {
        if let Self::Abend(abend) = &mut self
            && std::mem::take(&mut abend.stack.awaits_call)
        {
            abend.stack.push(title, spot);
        }
        self
    }
}

impl Pass {
    /// The abend is about to leave the top frame.
    #[cold]
    pub fn add_performs(&self, stack: &mut Stack, Resident { unit, .. }: Resident) {
        let module = unit.module();
        for waiting in self.machine.performs() {
            let instruction = &module.code[waiting.instruction];
            let Op::Perform { first, last } = instruction.op else { continue };
            let what = || {
                let [from, to] = [first, last].map(|id| &module.paragraphs[id.index()]);
                let range = match first == last
                    || from.section.as_ref() == Some(&from.name) && to.section == from.section
                {
                    true => from.name.to_string(),
                    false => format!("{} THRU {}", from.name, to.name),
                };
                format!("PERFORM {range}{}", if waiting.is_left { " (left by GO TO)" } else { "" })
            };
            stack.push(what, Some(Spot { unit, statement: instruction.statement }));
        }
        stack.awaits_call = true;
    }
}
