//! Runs of paragraphs that control never enters.

use zreplay_config::FindingKind;
use zreplay_ir::{Op, ParagraphId};

use super::Finding;
use crate::Survey;

pub fn find(survey: &Survey) -> Vec<Finding> {
    let paragraphs = &survey.module.paragraphs;
    let (mut is_live, mut does_work) =
        (vec![false; paragraphs.len()], vec![false; paragraphs.len()]);
    for (at, instruction) in survey.module.code.iter().enumerate() {
        let statement = survey.statement_at(at);
        let only_ends = matches!(statement.verb, "" | "EXIT" | "CONTINUE" | "GOBACK")
            || matches!(instruction.op, Op::StopRun);
        // The program's own end, and the jump over its declaratives, are no part of a paragraph.
        let is_own = !statement.verb.is_empty() || matches!(instruction.op, Op::EndParagraph(_));
        is_live[statement.paragraph.index()] |= is_own && survey.control.reaches(at);
        does_work[statement.paragraph.index()] |= !only_ends;
    }
    let all: Vec<usize> = (0..paragraphs.len()).collect();
    let runs = all.chunk_by(|&a, &b| {
        is_live[a] == is_live[b] && paragraphs[a].program == paragraphs[b].program
    });
    let is_section = |id: usize| paragraphs[id].section.as_ref() == Some(&paragraphs[id].name);
    let finding = |run: &[usize]| {
        let first = run.iter().position(|&id| does_work[id])?;
        let last = *run.iter().rfind(|&&id| does_work[id])?;
        let first = run[first - usize::from(first > 0 && is_section(run[first - 1]))];
        let name = |id: usize| &paragraphs[id].name;
        let message = match last - first {
            0 => format!("nothing reaches {}", name(first)),
            _ => format!("nothing reaches {} through {}", name(first), name(last)),
        };
        let (id, position) = (ParagraphId(first as u32), paragraphs[first].position);
        Some(survey.finding_in(FindingKind::Unreachable, id, position, message))
    };
    runs.filter(|run| !is_live[run[0]]).filter_map(finding).collect()
}
