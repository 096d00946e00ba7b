//! IF, EVALUATE, GO TO, ALTER, and the ways out of a sentence, a loop, a procedure and a program.

use zreplay_ir::{Condition, Label, Op, Outcome, ParagraphId, Place};

use super::build::{all, any, constant, load, negated};
use super::decision::Decision;
use super::expression::Expr;
use super::mutation::Part;
use super::outline::is_procedure_name;
use super::{Emitter, Exits};
use crate::diagnostic::{Parsed, Span};
use crate::word::kw;

/// A paragraph whose GO TO some ALTER changes.
pub struct Alteration {
    paragraph: ParagraphId,
    span: Span,
    /// 1 for the GO TO as it was written, and from 2 for each of `targets`.
    selector: Place,
    targets: Vec<Label>,
}

enum Subject {
    Value(Expr),
    Truth(Condition),
}

impl Emitter<'_, '_> {
    /// A condition with an error is reported, so that its statement can still be read.
    pub(super) fn condition_or_recover(&mut self) -> Condition {
        let condition = self.condition();
        self.recover(condition).unwrap_or(Condition::Constant(false))
    }

    pub(super) fn if_statement(&mut self) -> Parsed<()> {
        let condition = self.condition_or_recover();
        let (decision, test) = (self.decision(0), self.here());
        let mut end = self.skip_unless(condition);
        self.t.eat(kw::THEN);
        self.statements();
        let has_else = self.t.eat(kw::ELSE);
        self.note_both(decision, ["IF", if has_else { "ELSE" } else { "implicit ELSE" }], test);
        if has_else {
            let otherwise = std::mem::replace(&mut end, self.label());
            self.emit(Op::Jump(end));
            self.place_label(otherwise);
            self.statements();
        }
        self.place_label(end);
        self.t.eat(kw::END_IF);
        Ok(())
    }

    /// Subjects are worked out again for each WHEN, before which nothing can have changed them.
    pub(super) fn evaluate(&mut self) -> Parsed<()> {
        let subjects = self.subjects();
        let subjects = self.recover(subjects);
        self.emit(Op::Nothing);
        if self.t.peek() != kw::WHEN {
            return self.t.expected("WHEN");
        }
        let (end, mut had_other) = (self.label(), false);
        let (decision, mut last_test) = (self.decision(0), None);
        while self.t.peek() == kw::WHEN {
            if had_other {
                self.report(
                    self.t.span().fail::<()>(
                        "WHEN OTHER must be the last WHEN; is an END-EVALUATE missing?",
                    ),
                );
            }
            self.begin_statement("WHEN", self.t.span());
            let mut alternatives = Vec::new();
            while self.t.peek() == kw::WHEN {
                let when = decision.on(self.t.next().span.position());
                self.operators = 0;
                let selected = match &subjects {
                    _ if self.t.eat(kw::OTHER) => {
                        had_other = true;
                        Ok(Condition::Constant(true))
                    }
                    Some(subjects) => self.objects(subjects),
                    None => Err(crate::diagnostic::Problem::CONSEQUENCE),
                };
                let selected = self.recover(selected).unwrap_or(Condition::Constant(false));
                alternatives.push((when, if had_other { "WHEN OTHER" } else { "WHEN" }, selected));
            }
            last_test = self.selected_statements(alternatives, end);
        }
        if let Some(test) = last_test {
            self.note(decision, "implicit WHEN OTHER", test, Outcome::Jumps);
        }
        self.place_label(end);
        self.t.eat(kw::END_EVALUATE);
        Ok(())
    }

    /// WHENs that share their statements. Gives the test that jumps if none is chosen, unless one always is.
    fn selected_statements(
        &mut self,
        mut alternatives: Vec<(Decision, &'static str, Condition)>,
        end: Label,
    ) -> Option<u32> {
        let (when, label, last) = alternatives.pop()?;
        let body = self.label();
        for (when, label, condition) in alternatives {
            self.note(when, label, self.here(), Outcome::Jumps);
            self.branch(condition, true, body);
        }
        let test = self.here();
        self.note(when, label, test, Outcome::GoesOn);
        let next = (last != Condition::Constant(true)).then(|| self.skip_unless(last));
        if next.is_none() {
            self.emit(Op::Nothing);
        }
        self.place_label(body);
        self.statements();
        self.emit(Op::Jump(end));
        self.place_label(next?);
        Some(test)
    }

    /// Statements that run only if the condition holds, and then go to `end`.
    pub(super) fn guarded(&mut self, condition: Condition, end: Label) {
        let next = self.skip_unless(condition);
        self.statements();
        self.emit(Op::Jump(end));
        self.place_label(next);
    }

    fn truth(&mut self) -> Option<bool> {
        self.t.choose(&[(kw::TRUE, true), (kw::FALSE, false)])
    }

    fn subjects(&mut self) -> Parsed<Vec<Subject>> {
        let mut subjects = vec![self.subject()?];
        while self.t.eat(kw::ALSO) {
            subjects.push(self.subject()?);
        }
        Ok(subjects)
    }

    fn subject(&mut self) -> Parsed<Subject> {
        if let Some(truth) = self.truth() {
            return Ok(Subject::Truth(Condition::Constant(truth)));
        }
        let mark = self.t.mark();
        if let Ok((ops, value)) = self.capture(Self::expression)
            && matches!(self.t.peek(), kw::ALSO | kw::WHEN)
        {
            self.emit_all(&ops);
            return Ok(Subject::Value(value));
        }
        self.t.reset(mark);
        self.condition().map(Subject::Truth)
    }

    fn objects(&mut self, subjects: &[Subject]) -> Parsed<Condition> {
        let mut parts = Vec::new();
        for (index, subject) in subjects.iter().enumerate() {
            if index > 0 {
                self.t.expect(kw::ALSO)?;
            }
            if !self.t.eat(kw::ANY) {
                parts.push(self.selection(subject)?);
            }
        }
        Ok(all(parts))
    }

    fn selection(&mut self, subject: &Subject) -> Parsed<Condition> {
        let span = self.t.span();
        match subject {
            Subject::Value(subject) => {
                let negate = self.t.eat(kw::NOT);
                let (start, low) = (self.t.position(), self.expression()?);
                let high = if self.t.eat_any(&[kw::THRU, kw::THROUGH]) {
                    Some(self.expression()?)
                } else {
                    None
                };
                self.note_part(start, Part::Negatable);
                Ok(negated(self.within(subject, &low, high.as_ref(), span)?, negate))
            }
            Subject::Truth(subject) => Ok(match (self.truth(), subject.clone()) {
                (Some(truth), subject) => {
                    self.note_word(Part::Opposable);
                    negated(subject, !truth)
                }
                (None, Condition::Constant(truth)) => negated(self.condition()?, !truth),
                (None, subject) => {
                    let both = [subject, self.condition()?];
                    any(vec![all(both.to_vec()), negated(any(both.to_vec()), true)])
                }
            }),
        }
    }

    pub(super) fn go_to(&mut self) -> Parsed<()> {
        self.t.eat(kw::TO);
        let mut targets = Vec::new();
        while is_procedure_name(self.t.peek()) {
            targets.push(self.procedure()?.start);
        }
        if self.t.eat(kw::DEPENDING) {
            self.t.eat(kw::ON);
            let selector = self.integer_operand()?;
            let (decision, at) = (self.decision(0), self.here());
            for target in 0..targets.len() as u32 {
                self.note(decision, "GO TO", at, Outcome::Selects(target));
            }
            self.note(decision, "no GO TO", at, Outcome::GoesOn);
            self.emit(Op::Switch { selector, targets });
            return Ok(());
        }
        match targets[..] {
            [target] => self.emit(Op::Jump(target)),
            // Until it is altered, a GO TO with no name does nothing.
            [] if self.t.peek() == kw::PERIOD => {
                let next = self.label();
                self.emit(Op::Jump(next));
                self.place_label(next);
            }
            [] => return self.t.expected("the name of a paragraph or section"),
            _ => return self.t.expected("DEPENDING ON"),
        }
        Ok(())
    }

    pub(super) fn alter(&mut self) -> Parsed<()> {
        loop {
            let span = self.t.span();
            let paragraph = self.procedure()?.first;
            self.t.expect(kw::TO)?;
            self.t.eat_phrase(&[kw::PROCEED, kw::TO]);
            let target = self.procedure()?.start;
            let index = match self.alterations.iter().position(|known| known.paragraph == paragraph)
            {
                Some(index) => index,
                None => {
                    let selector = self.static_word(1)?;
                    self.alterations.push(Alteration {
                        paragraph,
                        span,
                        selector,
                        targets: Vec::new(),
                    });
                    self.alterations.len() - 1
                }
            };
            let Alteration { selector, targets, .. } = &mut self.alterations[index];
            targets.push(target);
            let (selector, choice) = (selector.clone(), targets.len() as u64 + 1);
            self.assign(&selector, constant(choice));
            if !is_procedure_name(self.t.peek()) {
                return Ok(());
            }
        }
    }

    pub(super) fn finish_alterations(&mut self) {
        for Alteration { paragraph, span, selector, mut targets } in
            std::mem::take(&mut self.alterations)
        {
            if self.independent.binary_search(&paragraph).is_ok() {
                self.report(
                    span.unsupported::<()>(
                        "ALTER within an independent segment (priority 50 to 99)",
                    ),
                );
            }
            let module = &mut *self.module;
            let first = module.code.get_mut(
                module.labels[module.paragraphs[paragraph.index()].start.index()] as usize,
            );
            match first
                .filter(|first| module.statements[first.statement.index()].verb == "GO")
                .map(|first| &mut first.op)
            {
                Some(op @ &mut Op::Jump(written)) => {
                    targets.insert(0, written);
                    *op = Op::Switch { selector: load(&selector), targets };
                }
                _ => self
                    .problems
                    .report(span.error("ALTER needs a paragraph that holds only a GO TO")),
            }
        }
    }

    fn leave(&mut self, exit: fn(&mut Exits) -> &mut Option<Label>) {
        let label = exit(&mut self.exits).take().unwrap_or_else(|| self.label());
        *exit(&mut self.exits) = Some(label);
        self.emit(Op::Jump(label));
    }

    pub(super) fn next_sentence(&mut self) -> Parsed<()> {
        self.t.skip(1);
        self.leave(|exits| &mut exits.sentence);
        Ok(())
    }

    pub(super) fn exit(&mut self) -> Parsed<()> {
        let span = self.t.span();
        if self.t.eat(kw::PROGRAM) {
            self.emit(Op::ExitProgram);
        } else if self.t.eat(kw::PARAGRAPH) {
            self.leave(|exits| &mut exits.paragraph);
        } else if self.t.eat(kw::SECTION) {
            self.leave(|exits| &mut exits.section);
        } else if self.t.eat(kw::PERFORM) {
            let cycles = self.t.eat(kw::CYCLE);
            let Some(&(turn, end)) = self.exits.loops.last() else {
                return span.fail("EXIT PERFORM must be within an inline PERFORM");
            };
            self.emit(Op::Jump(if cycles { turn } else { end }));
        }
        Ok(())
    }

    pub(super) fn go_back(&mut self) -> Parsed<()> {
        self.emit(Op::Return);
        Ok(())
    }

    pub(super) fn stop(&mut self) -> Parsed<()> {
        if !self.t.eat(kw::RUN) {
            return if self.at_operand() && !self.t.peek().is_name() {
                self.tell_operator()
            } else {
                self.t.expected("RUN")
            };
        }
        self.emit(Op::StopRun);
        Ok(())
    }
}
