//! Finds scenarios, lists their iterations as tests, and judges what only all of a test's iterations can show.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use zreplay_data::CodePage;
use zreplay_events::{Diagnostic, Finding, FindingKind, Location, TestResult, Verdict};
use zreplay_scenario::{File, Test};

use crate::plan::{Body, PlannedTest};
use crate::programs::{diagnostics, module_name};
use crate::{Diagnostics, Project, diagnostic};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Iteration {
    pub file: u32,
    pub test: u32,
    pub number: u32,
}

/// A file of scenarios, or a program with some in its comments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    path: PathBuf,
    is_embedded: bool,
    /// The number of its code page, if it is EBCDIC records.
    ebcdic: Option<u16>,
}

/// Each file that a run needs, with its index and those of its tests that are run.
pub type Selection = Vec<(u32, Origin, Vec<u32>)>;

#[derive(Default)]
pub struct Suites(Vec<(Origin, File)>);

impl Origin {
    pub(super) fn read(&self) -> Result<File, Diagnostics> {
        let path = &self.path;
        let text = zreplay_compiler::read_source(path, self.ebcdic.and_then(CodePage::from_number))
            .map_err(|error| diagnostic(format!("{}: {error}", path.display())))?;
        let file = if self.is_embedded {
            File::embedded(path, text, &module_name(path))
        } else {
            File::free_form(path, text)
        };
        file.map_err(diagnostics)
    }
}

impl Suites {
    pub fn read(project: &Project) -> Result<Self, Diagnostics> {
        let config = &project.config;
        // A program that cannot be read may have tests, so it is reported.
        let has_tests = |(path, source): &(&PathBuf, &zreplay_config::Source)| {
            zreplay_compiler::read_source(path, source.ebcdic)
                .map_or(true, |text| memchr::memmem::find(text.as_bytes(), b"*@").is_some())
        };
        let embedded = config.programs().filter(has_tests);
        let origins = config.scenarios.iter().map(|path| (path, false, None)).chain(
            embedded.map(|(path, source)| (path, true, source.ebcdic.map(CodePage::number))),
        );
        let (mut suites, mut errors) = (Self::default(), Vec::new());
        for (path, is_embedded, ebcdic) in origins {
            let origin = Origin { path: path.clone(), is_embedded, ebcdic };
            match origin.read() {
                Ok(mut file) if file.errors.is_some() => {
                    errors.extend(file.errors.take().into_iter().flat_map(diagnostics));
                    suites.0.push((origin, file));
                }
                Ok(file) if file.tests.is_empty() && !is_embedded => {
                    errors.extend(diagnostic(format!("{}: this file has no TEST", path.display())));
                }
                Ok(file) => suites.0.push((origin, file)),
                Err(found) => errors.extend(found),
            }
        }
        if errors.is_empty() { Ok(suites) } else { Err(suites.add_unknown_names(project, errors)) }
    }

    /// Errors of syntax must not hide those in the other tests, which only a worker can find.
    fn add_unknown_names(&self, project: &Project, mut errors: Diagnostics) -> Diagnostics {
        let whole = |(index, (origin, file)): (u32, &(Origin, File))| {
            (index, origin.clone(), (0..file.tests.len() as u32).collect())
        };
        errors.extend(
            crate::workers::check(project, (0..).zip(&self.0).map(whole).collect())
                .err()
                .into_iter()
                .flatten(),
        );
        errors.sort_by_cached_key(|error| match error {
            Diagnostic::Source { path, line, .. } => Some((path.clone(), *line)),
            Diagnostic::Message(_) => None,
        });
        errors
    }

    pub fn add_tests(&self, tests: &mut Vec<PlannedTest>) {
        for (file, (origin, parsed)) in (0..).zip(&self.0) {
            let suite = origin.path.file_name().unwrap_or_default().display().to_string();
            for (index, test) in (0..).zip(&parsed.tests) {
                let iterations = if test.skip.is_some() { 1 } else { test.iterations() };
                tests.extend((0..iterations).map(|number| PlannedTest {
                    name: name(test, number),
                    suite: suite.clone(),
                    body: Body::Scenario(Iteration { file, test: index, number: number as u32 }),
                }));
            }
        }
    }

    /// The test's own file, its recordings and its tables.
    pub fn files_of(
        &self,
        iteration: Iteration,
        region: &zreplay_config::region::Region,
    ) -> Vec<PathBuf> {
        let (origin, file) = &self.0[iteration.file as usize];
        let test = &file.tests[iteration.test as usize];
        let tables =
            test.axes.iter().map(|it| &**it).chain(test.watches().filter_map(|it| it.table()));
        let tables = tables.filter(|it| !it.name.is_empty());
        let played = test.steps.iter().filter_map(|step| Some(step.playing.as_ref()?.path.clone()));
        let tables = tables.map(|it| zreplay_scenario::beside(&origin.path, &it.name));
        let mut files: Vec<_> =
            [origin.path.clone()].into_iter().chain(played).chain(tables).collect();
        if let Some(seeds) = test.steps.iter().find_map(|step| step.region.as_ref()) {
            files.extend(region.inputs().cloned());
            files.extend(seeds.iter().filter_map(|seed| match &seed.contents {
                zreplay_scenario::Contents::File(path) => Some(path.clone()),
                zreplay_scenario::Contents::Lines(_) => None,
            }));
        }
        files
    }

    pub fn selection(&self, tests: &[PlannedTest]) -> Selection {
        let mut selection = Selection::new();
        for test in tests {
            let Body::Scenario(Iteration { file, test, .. }) = test.body else { continue };
            match selection.last_mut() {
                Some((last, _, tests)) if *last == file => {
                    tests.extend((tests.last() != Some(&test)).then_some(test))
                }
                _ => selection.push((file, self.0[file as usize].0.clone(), vec![test])),
            }
        }
        selection
    }
}

/// `limits [AGE=17, cases.csv row 3]`.
fn name(test: &Test, iteration: usize) -> String {
    if test.axes.is_empty() || test.skip.is_some() {
        return test.name.clone();
    }
    let mut parts: Vec<_> = (test.rows(iteration))
        .map(|(table, row)| match &*table.name {
            "" => format!("{}={}", table.columns[0].name, table.rows[row].cells[0].text),
            _ => format!("row {}", table.rows[row].number),
        })
        .collect();
    parts.reverse();
    format!("{} [{}]", test.name, parts.join(", "))
}

/// Follows results in plan order.
#[derive(Default)]
pub struct Judge {
    /// Of the test whose iterations are arriving.
    test: Option<(u32, u32)>,
    seen: usize,
    unfired: Vec<u32>,
    has_gone_wrong: bool,
}

impl Judge {
    /// Adds the iteration's inputs, and to a test's last, the clauses that fired in none.
    pub fn complete(&mut self, suites: &Suites, planned: &PlannedTest, result: &mut TestResult) {
        let Body::Scenario(iteration) = planned.body else { return };
        let file = &suites.0[iteration.file as usize].1;
        let test = &file.tests[iteration.test as usize];
        let unfired = std::mem::take(&mut result.unfired_clauses);
        if self.test.replace((iteration.file, iteration.test))
            == Some((iteration.file, iteration.test))
        {
            self.unfired.retain(|watch| unfired.contains(watch));
        } else {
            (self.seen, self.unfired, self.has_gone_wrong) = (0, unfired, false);
        }
        self.seen += 1;
        self.has_gone_wrong |= result.verdict != Verdict::Passed;
        if self.seen == test.iterations() {
            let watches =
                (0..).zip(test.watches()).filter(|(index, _)| self.unfired.contains(index));
            for (_, watch) in watches {
                let headline = format!(
                    "the clause for {} never fired",
                    file.script.spell(watch.pattern.words.clone())
                );
                let finding =
                    Finding::new(FindingKind::Failure, headline).at(Some(location(file, watch.at)));
                result.findings.push(finding.detail(match self.has_gone_wrong {
                    true => "the test has another fault, which may be why; mend that first",
                    false => "if the test need not reach it, write OPTIONAL before its colon",
                }));
                if result.verdict == Verdict::Passed {
                    result.verdict = Verdict::Failed;
                }
            }
        }
        if !test.axes.is_empty() && test.skip.is_none() {
            let mut inputs = Vec::new();
            let is_shown = result.verdict != Verdict::Passed || result.timeline.is_some();
            for (table, row) in test.rows(iteration.number as usize).filter(|_| is_shown) {
                let cells = table.columns.iter().zip(&table.rows[row].cells);
                inputs.splice(
                    0..0,
                    cells.map(|(column, cell)| (column.name.clone(), cell.text.clone())),
                );
            }
            result.iteration = Some(zreplay_events::Iteration {
                test: test.name.clone(),
                of: test.iterations(),
                inputs,
            });
        }
    }
}

pub(super) fn location(file: &File, at: usize) -> Location {
    let line = file.script.lexeme(at).line;
    let (path, text) =
        (file.script.path().display().to_string(), file.script.line(line).trim_end().into());
    Location { path, line, paragraph: String::new(), text }
}
