//! lcov's tracefile, as geninfo(1) describes it. A paragraph is a function.

use std::collections::BTreeMap;
use std::io::{self, Write};

use zreplay_events::{Coverage, FileCoverage, ParagraphCoverage, Reached};

use super::{lines, reached};
use crate::visible;

pub fn write_lcov(mut out: impl Write, coverage: &Coverage) -> io::Result<()> {
    coverage.files.iter().try_for_each(|file| write_file(&mut out, file))
}

fn write_file(out: &mut impl Write, file: &FileCoverage) -> io::Result<()> {
    let lines = lines(file);
    // genhtml refuses a file with no lines.
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "TN:\nSF:{}", visible(&file.path))?;

    // Sections and nested programs may use a name again, and lcov may not.
    let mut uses = BTreeMap::<_, usize>::new();
    file.paragraphs.iter().for_each(|it| *uses.entry(&it.name).or_default() += 1);
    let name = |it: &ParagraphCoverage| match uses[&it.name] {
        1 => it.name.clone(),
        _ => format!("{}@{}", it.name, it.line),
    };
    for paragraph in &file.paragraphs {
        writeln!(out, "FN:{},{}", paragraph.line, name(paragraph))?;
    }
    for paragraph in &file.paragraphs {
        writeln!(out, "FNDA:{},{}", paragraph.hits, name(paragraph))?;
    }
    write_totals(out, "FN", reached(file.paragraphs.iter().map(|it| it.hits)))?;

    for (number, line) in &lines {
        for (block, decision) in line.branches.chunk_by(|a, b| a.decision == b.decision).enumerate()
        {
            for (rank, branch) in decision.iter().enumerate() {
                let taken = if line.hits > 0 { branch.hits.to_string() } else { "-".into() };
                writeln!(out, "BRDA:{number},{block},{rank},{taken}")?;
            }
        }
    }
    write_totals(out, "BR", reached(file.branches.iter().map(|it| it.hits)))?;

    for (number, line) in &lines {
        writeln!(out, "DA:{number},{}", line.hits)?;
    }
    write_totals(out, "L", reached(lines.values().map(|it| it.hits)))?;
    writeln!(out, "end_of_record")
}

fn write_totals(out: &mut impl Write, kind: &str, total: Reached) -> io::Result<()> {
    writeln!(out, "{kind}F:{}\n{kind}H:{}", total.of, total.reached)
}
