//! Shows findings as compile errors are shown.

use std::io::{BufWriter, Write};

use zreplay_analysis::{Finding, Parameters, Spot, short_arguments};
use zreplay_config::{Level, Levels};
use zreplay_events::Diagnostic;
use zreplay_runtime::Diagnostics;

use crate::output;

/// Gives the numbers of warnings and of errors.
pub fn show(
    modules: Vec<(Vec<Finding>, Parameters)>,
    levels: Levels,
) -> Result<(usize, usize), Diagnostics> {
    let between = short_arguments(&modules.iter().map(|it| &it.1).collect::<Vec<_>>());
    let mut all = Vec::new();
    for ((mut findings, _), more) in modules.into_iter().zip(between) {
        findings.extend(more);
        findings.sort();
        all.extend(findings.into_iter().filter(|it| levels.of(it.kind) != Level::Off));
    }
    let is_error = |finding: &Finding| levels.of(finding.kind) == Level::Error;
    let mut out = BufWriter::new(anstream::stderr().lock());
    let written = all.iter().try_for_each(|it| {
        zreplay_report::write_finding(&mut out, &diagnostic(it), it.kind.name(), is_error(it))
    });
    output::printed(written.and_then(|()| out.flush()))?;
    let errors = all.iter().filter(|it| is_error(it)).count();
    Ok((all.len() - errors, errors))
}

/// Marks the line's program text, which is in columns 8 to 72.
fn diagnostic(Finding { spot: Spot { path, line, text }, message, .. }: &Finding) -> Diagnostic {
    let marked = || (0..72).zip(text.chars()).skip(7).filter(|it| !it.1.is_whitespace());
    Diagnostic::Source {
        path: path.clone(),
        line: *line,
        columns: marked().next().map_or(0, |it| it.0)..marked().last().map_or(0, |it| it.0 + 1),
        excerpt: text.clone(),
        message: message.clone(),
    }
}
