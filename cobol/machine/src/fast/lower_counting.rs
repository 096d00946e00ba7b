//! Lowers the control flow of a counting executable. Only a conditional branch gains an op: see [`crate::counts`].

use zreplay_ir as ir;

use super::code::Op;
use super::lower::{Lowering, Mode};
use crate::counts::{Counter, is_backward};

impl Lowering<'_> {
    /// As [`Self::instruction`], for the instruction `at`.
    pub fn counted_instruction(&mut self, at: u32, op: &ir::Op, mode: Mode) -> Option<()> {
        let (module, start) = (self.module, self.code.ops.len());
        let arrived = |label: u32| Counter::Arrived.of(module.labels[label as usize]);
        let decided = Counter::Decided.of(at);
        match op {
            ir::Op::Branch { condition, when, to }
                if mode == Mode::Fast && is_backward(module, at, *to) =>
            {
                let behind = self.targets.len();
                self.targets.push(0);
                self.branch(condition, !when, behind as u32)?;
                self.emit(Op::CountedJump { to: to.0, counters: [arrived(to.0), decided] });
                self.targets[behind] = self.code.ops.len() as u32;
            }
            ir::Op::Branch { .. } => {
                self.instruction(op, mode)?;
                self.emit(Op::Tally { counter: decided });
            }
            ir::Op::Jump(to) if is_backward(module, at, *to) => {
                self.emit(Op::CountedJump { to: to.0, counters: [arrived(to.0), decided] });
            }
            _ => {
                self.instruction(op, mode)?;
                for op in &mut self.code.ops[start..] {
                    match *op {
                        Op::Perform { exit, saved, to } => {
                            *op = Op::CountedPerform { exit, saved, to, counter: arrived(to) }
                        }
                        Op::EndParagraph { exit } => {
                            *op = Op::CountedEnd { exit, counter: Counter::Left.of(at) }
                        }
                        _ => {}
                    }
                }
            }
        }
        Some(())
    }
}
