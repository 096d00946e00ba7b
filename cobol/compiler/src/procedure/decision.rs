//! Notes which outcomes of which instructions are the branches of a statement.

use zreplay_ir::{Branch, Op, Outcome, Position, StatementId};

use super::Emitter;

/// One decision of a statement.
#[derive(Clone, Copy)]
pub struct Decision {
    statement: StatementId,
    number: u8,
    position: Position,
}

impl Decision {
    /// The same, for a branch that has a line of its own.
    pub fn on(self, position: Position) -> Self {
        Self { position, ..self }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn decision(&self, number: u8) -> Decision {
        let position = self.module.statements[self.statement.index()].position;
        Decision { statement: self.statement, number, position }
    }

    /// The index of the instruction that is emitted next.
    pub(super) fn here(&self) -> u32 {
        self.module.code.len() as u32
    }

    pub(super) fn note(&mut self, of: Decision, label: &'static str, at: u32, outcome: Outcome) {
        self.module.branches.push(Branch {
            statement: of.statement,
            decision: of.number,
            label,
            position: of.position,
            instruction: at,
            outcome,
        });
    }

    /// Both ways out of the `Op::Branch` at `at`: that for a true condition, and then the other.
    pub(super) fn note_both(&mut self, of: Decision, labels: [&'static str; 2], at: u32) {
        let outcomes = match self.module.code[at as usize].op {
            Op::Branch { when: true, .. } => [Outcome::Jumps, Outcome::GoesOn],
            _ => [Outcome::GoesOn, Outcome::Jumps],
        };
        for (label, outcome) in labels.into_iter().zip(outcomes) {
            self.note(of, label, at, outcome);
        }
    }
}
