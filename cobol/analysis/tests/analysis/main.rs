//! Each test supplies COBOL. A line that should have a finding ends with `*> ` and its kind.

mod control;
mod data;
mod statuses;

use std::path::Path;

use zreplay_analysis::{Survey, short_arguments};
use zreplay_compiler::{Compiler, Settings};
use zreplay_ir::Module;

/// `data` starts in WORKING-STORAGE, and `procedure` may start with USING.
fn program(name: &str, data: &str, procedure: &str) -> String {
    let period = if procedure.starts_with("USING") { "" } else { "." };
    format!(
        "ID DIVISION. PROGRAM-ID. {name}.\nDATA DIVISION. WORKING-STORAGE SECTION.\n{data}
         PROCEDURE DIVISION{period}\n{procedure}"
    )
}

#[track_caller]
fn compile(source: &str) -> Module {
    let line = |line: &str| {
        let line = line.split("*>").next().unwrap().trim();
        assert!(line.len() <= 65, "this line would pass column 72: {line}");
        format!("       {line}\n")
    };
    let mut compiler = Compiler::new(Settings::default()).unwrap();
    let compiled =
        compiler.compile_text(Path::new("nowhere/T.cbl"), source.lines().map(line).collect());
    compiled.unwrap_or_else(|errors| panic!("{errors}"))
}

/// Gives the messages.
#[track_caller]
fn check_all(sources: &[String]) -> Vec<String> {
    let modules: Vec<_> = sources.iter().map(|source| compile(source)).collect();
    let surveys: Vec<_> = modules.iter().map(Survey::of).collect();
    let parameters: Vec<_> = surveys.iter().map(Survey::parameters).collect();
    let between = short_arguments(&parameters.iter().collect::<Vec<_>>());
    let mut messages = Vec::new();
    for ((source, survey), more) in sources.iter().zip(&surveys).zip(between) {
        let mut findings = [survey.findings(), more].concat();
        findings.sort();
        let found: Vec<_> = findings.iter().map(|it| (it.spot.line, it.kind.name())).collect();
        let marked =
            (1..).zip(source.lines()).filter_map(|(n, it)| Some((n, it.split_once("*> ")?.1)));
        assert_eq!(found, Vec::from_iter(marked), "{findings:#?}");
        messages.extend(findings.into_iter().map(|finding| finding.message));
    }
    messages
}

#[track_caller]
fn check(data: &str, procedure: &str) -> Vec<String> {
    check_all(&[program("T", data, procedure)])
}
