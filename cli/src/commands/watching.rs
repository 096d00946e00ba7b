//! The options of `test` and `run` that show what a program does.

use zreplay_runtime::WatchOptions;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Depth {
    Calls,
    Statements,
}

#[derive(clap::Args)]
pub struct Watching {
    /// Show every call and exit, or every statement too
    #[arg(long, value_name = "DEPTH", num_args = 0..=1, require_equals = true, default_missing_value = "calls", ignore_case = true)]
    trace: Option<Depth>,
    /// Show each change to this field, with its line: 'AMOUNT OF LINE(2) OF PROGRAM P'. May be repeated
    #[arg(long, value_name = "NAME")]
    trace_field: Vec<String>,
    /// Show statements, time, calls and peak storage, by program and paragraph
    #[arg(long)]
    profile: bool,
}

impl Watching {
    pub fn traces_calls(&self) -> bool {
        self.trace.is_some()
    }

    pub fn traces(&self) -> bool {
        self.traces_calls() || !self.trace_field.is_empty()
    }

    pub fn options(&self) -> WatchOptions {
        let statements = self.trace == Some(Depth::Statements);
        WatchOptions { statements, fields: self.trace_field.clone(), profile: self.profile }
    }
}
