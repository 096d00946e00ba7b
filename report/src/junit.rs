//! JUnit XML: one `testsuite` for each recording or module, one `testcase` for each test.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use zreplay_events::{Event, Finding, TestResult, Verdict};

use crate::explain::{explanation, finding_lines, trace_line, visible};

#[derive(Default)]
pub struct Junit {
    suites: Vec<TestSuite>,
}

impl Junit {
    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Test(test) => self.add_case(&test.suite, case(test)),
            Event::RunError { name, finding } => {
                let status = status(finding.kind.verdict(), Some(finding), finding_lines(finding));
                self.add_case("whole run", TestCase::new(&*visible(name), status));
            }
            _ => {}
        }
    }

    /// A suite's tests arrive together, so only the last suite can be the right one.
    fn add_case(&mut self, suite: &str, mut case: TestCase) {
        let suite = visible(suite);
        case.set_classname(&*suite);
        match self.suites.last_mut() {
            Some(last) if last.name.as_str() == suite => drop(last.add_test_case(case)),
            _ => {
                let mut new = TestSuite::new(&*suite);
                new.add_test_case(case);
                self.suites.push(new);
            }
        }
    }

    pub fn write(self, mut out: impl Write) -> io::Result<()> {
        let mut report = Report::new("zreplay");
        report.add_test_suites(self.suites);
        // The serializer would hide why a write has failed.
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

fn case(test: &TestResult) -> TestCase {
    let mut case =
        TestCase::new(&*visible(&test.name), status(test.verdict, test.cause(), explanation(test)));
    case.set_time(test.duration);
    if !test.trace.is_empty() {
        case.set_system_out(text(test.trace.iter().map(trace_line)));
    }
    case
}

fn status(verdict: Verdict, cause: Option<&Finding>, explanation: Vec<String>) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(match verdict {
        Verdict::Passed => return TestCaseStatus::success(),
        Verdict::Skipped => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(text(explanation));
            return status;
        }
        Verdict::Failed | Verdict::Diverged => NonSuccessKind::Failure,
        Verdict::Error => NonSuccessKind::Error,
    });
    status.set_type(verdict.word()).set_description(text(explanation));
    if let Some(cause) = cause {
        let parts: Vec<_> = std::iter::once(&cause.headline)
            .chain(cause.details.first())
            .map(String::as_str)
            .collect();
        status.set_message(&*visible(&parts.join(": ")));
    }
    status
}

fn text(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| visible(&line).into_owned()).collect::<Vec<_>>().join("\n")
}
