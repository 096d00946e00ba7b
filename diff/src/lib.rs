//! Compares two recordings, or two data files, by field.
//!
//! Every byte that differs is a difference, unless a rule excuses it. Knows nothing of how the result is shown.
#![forbid(unsafe_code)]

mod ascii;
mod fields;
mod files;
mod recordings;
mod rules;

pub use files::{DataFile, compare_files};
pub use recordings::compare_recordings;
pub use rules::{Rules, Tolerance};

fn error(message: impl std::fmt::Display) -> zreplay_runtime::Diagnostics {
    vec![zreplay_events::Diagnostic::new(message)]
}
