//! A finished process. Each check shows all its output if it fails, and can be chained.

use std::process::Command;

pub struct Run {
    pub status: Option<i32>,
    /// Standard output, then standard error.
    pub output: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let finished = command.env("NO_COLOR", "1").output().unwrap();
        let output = String::from_utf8([finished.stdout, finished.stderr].concat()).unwrap();
        Self { status: finished.status.code(), output }
    }

    #[track_caller]
    pub fn status(self, expected: i32) -> Self {
        assert_eq!(self.status, Some(expected), "\n{}", self.output);
        self
    }

    #[track_caller]
    pub fn passed(self) -> Self {
        self.status(0)
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        self.status(4).says(["FAILED  "]).never_says("DIVERGED  ")
    }

    #[track_caller]
    pub fn diverged(self) -> Self {
        self.status(4).says(["DIVERGED  "]).never_says("FAILED  ")
    }

    #[track_caller]
    pub fn errored(self) -> Self {
        self.status(8).says(["ERROR  "])
    }

    #[track_caller]
    pub fn could_not_start(self) -> Self {
        self.status(16).never_says("PASSED  ").never_says("panicked")
    }

    #[track_caller]
    pub fn says<const N: usize>(self, texts: [&str; N]) -> Self {
        for text in texts {
            assert!(self.output.contains(text), "no {text:?} in\n{}", self.output);
        }
        self
    }

    #[track_caller]
    pub fn says_in_order<const N: usize>(self, texts: [&str; N]) -> Self {
        let mut rest = self.output.as_str();
        for text in texts {
            let Some((_, after)) = rest.split_once(text) else {
                panic!("no {text:?} in its place in\n{}", self.output)
            };
            rest = after;
        }
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.output.contains(text), "{text:?} in\n{}", self.output);
        self
    }

    /// A line has exactly these words, however they are spaced.
    #[track_caller]
    pub fn has_row(self, words: &str) -> Self {
        let is_row = |line: &str| line.split_whitespace().eq(words.split_whitespace());
        assert!(self.output.lines().any(is_row), "no row {words:?} in\n{}", self.output);
        self
    }
}
