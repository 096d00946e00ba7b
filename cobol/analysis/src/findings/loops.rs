//! Loops that only a condition can end, when nothing in them changes what it reads.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashSet;
use zreplay_calls::{Subsystem, cics};
use zreplay_config::FindingKind;
use zreplay_ir::{CallSite, Condition, Op};

use super::Finding;
use crate::Survey;
use crate::bytes::Bytes;
use crate::control::is_unhandled;

/// Keeps the time linear: all loops together look at each instruction this many times, and the rest pass.
const LOOKS: usize = 64;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let module = survey.module;
    let mut ends = vec![0; module.paragraphs.len()];
    for (at, instruction) in module.code.iter().enumerate() {
        if let Op::EndParagraph(paragraph) = instruction.op {
            ends[paragraph.index()] = at;
        }
    }
    let mut search = Search { survey, ends, looks: LOOKS * module.code.len() };
    let mut found = Vec::new();
    for (at, instruction) in module.code.iter().enumerate() {
        if let [top] = instruction.op.targets()
            && module.at(*top) <= at
            && matches!(survey.statement_at(at).verb, "PERFORM" | "GO")
            && survey.control.reaches(at)
            && let Some(names) = search.unchanged(module.at(*top)..at + 1)
        {
            let message = match &names[..] {
                [] => "this loop has no way out".into(),
                _ => format!(
                    "nothing in this loop changes {}, so it cannot end once it repeats",
                    names.join(" or ")
                ),
            };
            found.push(survey.finding(FindingKind::EndlessLoop, at, message));
        }
    }
    found
}

struct Search<'a> {
    survey: &'a Survey<'a>,
    /// Where each paragraph ends.
    ends: Vec<usize>,
    looks: usize,
}

impl<'a> Search<'a> {
    /// The items that the loop's tests read. `None` if one may change, or there may be another way out.
    fn unchanged(&mut self, code: Range<usize>) -> Option<Vec<&'a str>> {
        let Survey { module, accesses, .. } = self.survey;
        self.looks = self.looks.checked_sub(code.len())?;
        let is_test = |at: &usize| match &module.code[*at].op {
            Op::Branch { condition: Condition::Raised, .. } => false,
            Op::Branch { to, .. } => at + 1 == code.end || !code.contains(&module.at(*to)),
            _ => false,
        };
        let tests: FxHashSet<usize> = code.clone().filter(is_test).collect();
        let (mut tested, mut names) = (Vec::new(), Vec::new());
        for &test in &tests {
            let is_part = |at: &usize| matches!(module.code[*at].op, Op::Let { .. });
            let first = (code.start..test).rev().take_while(is_part).last().unwrap_or(test);
            for read in accesses.within(first..test + 1) {
                accesses.is_private(module, read.place, &read.span).then_some(())?;
                tested.push(read.span.clone());
                names.extend(read.place.item);
            }
        }
        let tested: Bytes = tested.into_iter().collect();

        let (mut pending, mut seen) = (VecDeque::from([code.clone()]), FxHashSet::default());
        while let Some(range) = pending.pop_front() {
            for at in range.clone() {
                self.looks = self.looks.checked_sub(1)?;
                let mut writes = accesses.within(at..at + 1).iter().filter(|it| it.usage.writes());
                let is_test = range == code && tests.contains(&at);
                if writes.any(|write| tested.overlaps(&write.reach))
                    || !is_test && self.may_leave(at, &range, range != code)
                {
                    return None;
                }
                if let Op::Perform { first, last, .. } = module.code[at].op
                    && seen.insert((first, last))
                {
                    let start = module.at(module.paragraphs[first.index()].start);
                    pending.push_back((first <= last).then(|| start..self.ends[last.index()] + 1)?);
                }
            }
        }
        names.sort();
        names.dedup();
        Some(names.into_iter().map(|item| module.layout.name(item)).collect())
    }

    fn may_leave(&self, at: usize, range: &Range<usize>, is_performed: bool) -> bool {
        let Survey { module, control, .. } = self.survey;
        match &module.code[at].op {
            Op::EndParagraph(_) if is_performed && at + 1 == range.end => false,
            Op::EndParagraph(paragraph) => !control.end(*paragraph).performs.is_empty(),
            Op::Call(site) => may_end(&module.sites[site.index()]),
            Op::Return | Op::ExitProgram | Op::StopRun | Op::Abend { .. } => true,
            _ => control.successors(module, at).iter().any(|next| !range.contains(next)),
        }
    }
}

/// Another program may end the run, and a command that fails may abend or go to a handler.
fn may_end(site: &CallSite) -> bool {
    match site.command.subsystem {
        Subsystem::Cics => {
            site.ends_program() || *site.command == cics::LINK || !is_unhandled(site)
        }
        Subsystem::Program | Subsystem::Ims | Subsystem::Mq => true,
        Subsystem::Db2 | Subsystem::Qsam | Subsystem::Vsam | Subsystem::System => false,
    }
}
