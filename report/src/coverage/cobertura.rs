//! Cobertura's XML, as its coverage-04.dtd describes it. A file is a class.

use std::io::{self, Write};
use std::time::SystemTime;

use quick_xml::escape::escape;
use zreplay_events::{Coverage, FileCoverage, Reached};

use super::{lines, reached};
use crate::visible;

/// Of lines, and of branches.
fn totals(files: &[FileCoverage]) -> [Reached; 2] {
    [
        reached(files.iter().flat_map(|file| lines(file).into_values().map(|it| it.hits))),
        reached(files.iter().flat_map(|file| &file.branches).map(|it| it.hits)),
    ]
}

fn rates(totals: [Reached; 2]) -> String {
    let [lines, branches] =
        totals.map(|it| if it.of == 0 { 1.0 } else { it.reached as f64 / it.of as f64 });
    format!(r#"line-rate="{lines}" branch-rate="{branches}" complexity="0""#)
}

pub fn write_cobertura(mut out: impl Write, coverage: &Coverage) -> io::Result<()> {
    let all @ [lines, branches] = totals(&coverage.files);
    let (rates, now) = (rates(all), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<coverage {rates} lines-covered="{}" lines-valid="{}" branches-covered="{}" branches-valid="{}" version="{}" timestamp="{}">
<sources><source>.</source></sources>
<packages><package name="cobol" {rates}><classes>"#,
        lines.reached,
        lines.of,
        branches.reached,
        branches.of,
        env!("CARGO_PKG_VERSION"),
        now.as_millis(),
    )?;
    coverage.files.iter().try_for_each(|file| write_class(&mut out, file))?;
    writeln!(out, "</classes></package></packages>\n</coverage>")
}

fn write_class(out: &mut impl Write, file: &FileCoverage) -> io::Result<()> {
    let (path, rates) = (escape(visible(&file.path)), rates(totals(std::slice::from_ref(file))));
    writeln!(out, r#"<class name="{path}" filename="{path}" {rates}><methods/><lines>"#)?;
    for (number, line) in lines(file) {
        write!(out, r#"<line number="{number}" hits="{}" "#, line.hits)?;
        let Reached { reached, of } = reached(line.branches.iter().map(|it| it.hits));
        match (100 * reached).checked_div(of) {
            Some(percent) => {
                writeln!(out, r#"branch="true" condition-coverage="{percent}% ({reached}/{of})"/>"#)
            }
            None => writeln!(out, r#"branch="false"/>"#),
        }?;
    }
    writeln!(out, "</lines></class>")
}
