//! What can be reached in one compiled file, and where each such thing stands.

use compact_str::CompactString;
use zreplay_ir::{Module, ParagraphId, Position, ProgramId};

/// A statement, a branch or a paragraph.
pub struct Point<K> {
    pub program: ProgramId,
    /// Among the files of all programs.
    pub file: usize,
    pub line: u32,
    /// Tells it from the others on its line, in the same way in each program that copies the line.
    pub key: K,
    pub hits: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BranchKey {
    /// Its statement's line and key, and which of that statement's decisions it is.
    pub decision: (u32, usize, u8),
    /// Among the statement's branches.
    pub rank: usize,
    pub label: &'static str,
}

/// Each list is parallel to the module's.
pub struct Outline {
    /// The name of each, and the file that it is in.
    pub programs: Vec<(CompactString, usize)>,
    pub statements: Vec<Option<Point<usize>>>,
    pub branches: Vec<Option<Point<BranchKey>>>,
    pub paragraphs: Vec<Option<Point<CompactString>>>,
}

impl Outline {
    /// `files` is parallel to the module's sources.
    pub fn new(module: &Module, files: &[usize]) -> Self {
        let place = Placer { module, files };
        let mut has_statements = vec![false; module.paragraphs.len()];
        let (mut statements, mut last) = (Vec::new(), None);
        for (statement, start) in module.statements.iter().zip(module.statement_starts()) {
            statements.push(start.map(|_| {
                has_statements[statement.paragraph.index()] = true;
                let same_line = last.filter(|&(position, _)| position == statement.position);
                let rank = same_line.map_or(0, |(_, rank)| rank + 1);
                last = Some((statement.position, rank));
                place.point(statement.paragraph, statement.position, rank)
            }));
        }
        let mut ranks = vec![0; statements.len()];
        let branches = module.branches.iter().map(|branch| {
            let id = branch.statement.index();
            let statement = statements[id].as_ref()?;
            ranks[id] += 1;
            let decision = (statement.line, statement.key, branch.decision);
            let key = BranchKey { decision, rank: ranks[id], label: branch.label };
            Some(place.point(module.statements[id].paragraph, branch.position, key))
        });
        let paragraphs = (0..).map(ParagraphId).zip(&module.paragraphs).map(|(id, paragraph)| {
            let is_bare_header =
                paragraph.section.as_ref() == Some(&paragraph.name) && !has_statements[id.index()];
            (!paragraph.name.is_empty() && !is_bare_header)
                .then(|| place.point(id, paragraph.position, paragraph.name.clone()))
        });
        Self {
            programs: module.programs.iter().map(|it| (it.name.clone(), files[0])).collect(),
            branches: branches.collect(),
            paragraphs: paragraphs.collect(),
            statements,
        }
    }
}

struct Placer<'a> {
    module: &'a Module,
    files: &'a [usize],
}

impl Placer<'_> {
    fn point<K>(&self, paragraph: ParagraphId, position: Position, key: K) -> Point<K> {
        Point {
            program: self.module.paragraphs[paragraph.index()].program,
            file: self.files[position.source as usize],
            line: position.line,
            key,
            hits: 0,
        }
    }
}
