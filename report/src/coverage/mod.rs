//! Coverage as a table for the terminal, and in the formats that other tools read.

mod cobertura;
mod lcov;

use std::collections::BTreeMap;

use zreplay_events::{BranchCoverage, Coverage, FileCoverage, Reached};

pub use cobertura::write_cobertura;
pub use lcov::write_lcov;

/// Rounded down, so that 100% means all.
pub fn percentage(Reached { reached, of }: Reached) -> String {
    let tenths = (reached * 1000).checked_div(of);
    tenths.map_or("-".into(), |tenths| format!("{}.{}%", tenths / 10, tenths % 10))
}

pub(crate) fn table(coverage: &Coverage) -> Vec<String> {
    let total = [
        coverage.total(|it| it.statements),
        coverage.total(|it| it.branches),
        coverage.total(|it| it.paragraphs),
    ];
    let row = |(name, kinds): (&str, [Reached; 3])| {
        let cells = kinds.into_iter().zip(total).map(|(it, total)| {
            let width = 2 * total.of.to_string().len() + 1;
            format!("{:>6} {:>width$}", percentage(it), format!("{}/{}", it.reached, it.of))
        });
        std::iter::once(name.into()).chain(cells).collect()
    };
    let programs = coverage.programs.iter();
    let programs = programs.map(|it| (&*it.name, [it.statements, it.branches, it.paragraphs]));
    let header = ["coverage", "statements", "branches", "paragraphs"].map(String::from).to_vec();
    let rows = std::iter::once(header).chain(programs.chain([("total", total)]).map(row));
    crate::table::aligned(&rows.collect::<Vec<_>>())
}

/// A line as formats that know no statements see it.
#[derive(Default)]
struct Line<'a> {
    /// Those of its busiest statement. A WHEN that has a line to itself has those of its branch.
    hits: u64,
    branches: Vec<&'a BranchCoverage>,
}

fn lines(file: &FileCoverage) -> BTreeMap<u32, Line<'_>> {
    let mut lines = BTreeMap::<_, Line>::new();
    for line in &file.lines {
        lines.entry(line.line).or_default().hits = line.hits.iter().copied().max().unwrap_or(0);
    }
    let has_statement = |line| file.lines.binary_search_by_key(&line, |it| it.line).is_ok();
    for branch in &file.branches {
        let line = lines.entry(branch.line).or_default();
        line.branches.push(branch);
        if line.hits == 0 || !has_statement(branch.line) {
            line.hits += branch.hits;
        }
    }
    lines
}

fn reached(hits: impl Iterator<Item = u64>) -> Reached {
    hits.fold(Reached::default(), |sum, hits| Reached {
        reached: sum.reached + u64::from(hits > 0),
        of: sum.of + 1,
    })
}
