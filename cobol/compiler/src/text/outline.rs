//! Tells what kind of member a text is, without compiling it.

use super::format::{Indicator, Line, card, lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Program,
    /// Data description entries, or a DCLGEN.
    Declarations,
    /// It has COBOL's margins, and nothing more is known.
    Fragment,
    Map,
    /// Whatever source it holds in its stream.
    Jcl,
    Other,
}

pub struct Outline {
    pub kind: MemberKind,
    /// The upper-case names that follow COPY or INCLUDE.
    pub copied: Vec<String>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let text = text.to_ascii_uppercase();
        let code = lines(&text).filter(|line| card(line).is_none());
        let code = Vec::from_iter(code.filter_map(|line| Line::new(0, line)));
        let misplaced = code.iter().filter(|line| line.indicator == Indicator::Invalid).count();
        let words = code.iter().flat_map(|line| line.code.split([' ', '\t', '.', '"', '\'']));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let starts_mapset = |line: &str| {
            !line.starts_with('*') && line.split_whitespace().take(2).any(|it| it == "DFHMSD")
        };
        let first = lines(&text).find(|line| !line.trim().is_empty()).unwrap_or_default();
        let kind = if first.starts_with("//") && (text.contains(" EXEC ") || text.contains(" DD "))
        {
            MemberKind::Jcl
        } else if lines(&text).any(starts_mapset) && !has(&["PROGRAM-ID"]) {
            MemberKind::Map
        } else if words.is_empty() || misplaced * 4 > code.len() {
            MemberKind::Other
        } else if has(&["PROGRAM-ID"]) {
            MemberKind::Program
        } else if has(&["PIC", "PICTURE"]) && (words[0] == "EXEC" || words[0].parse::<u8>().is_ok())
        {
            MemberKind::Declarations
        } else {
            MemberKind::Fragment
        };
        let copies = words.windows(2).filter(|pair| matches!(pair[0], "COPY" | "INCLUDE"));
        Self { kind, copied: copies.map(|pair| pair[1].into()).collect() }
    }
}
