//! Shows why a run could not start, and what `check` finds, with source excerpts where there are any.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use zreplay_events::Diagnostic;

pub fn write_diagnostics(out: &mut impl Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    diagnostics.iter().try_for_each(|diagnostic| write(out, diagnostic, Level::ERROR, None))
}

pub fn write_finding(
    out: &mut impl Write,
    finding: &Diagnostic,
    kind: &str,
    is_error: bool,
) -> io::Result<()> {
    write(out, finding, if is_error { Level::ERROR } else { Level::WARNING }, Some(kind))
}

fn write(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    level: Level,
    kind: Option<&str>,
) -> io::Result<()> {
    let (Diagnostic::Message(message) | Diagnostic::Source { message, .. }) = diagnostic;
    let title = kind.into_iter().fold(level.primary_title(message), |title, kind| title.id(kind));
    let group = match diagnostic {
        Diagnostic::Message(_) => Group::with_title(title),
        Diagnostic::Source { path, line, columns, excerpt, .. } => {
            let byte = |column: u32| {
                excerpt.char_indices().nth(column as usize).map_or(excerpt.len(), |(at, _)| at)
            };
            let span = byte(columns.start)..byte(columns.end.max(columns.start));
            let snippet = Snippet::source(excerpt).path(path).line_start(*line as usize);
            title.element(snippet.annotation(AnnotationKind::Primary.span(span)))
        }
    };
    writeln!(out, "{}", Renderer::styled().render(&[group]))
}
