//! Writes recordings in IBM's format, or in zreplay's text form, from a description of each call.
//!
//! It runs no program and uses none of zreplay's number conversions, so a recording is evidence independent of them.
//! A description that the format cannot hold is a panic.
//!
//! ```
//! use zreplay_generator::*;
//!
//! let inquiry = cics_task("INQUIRY", Some(text("", 8)), [
//!     select([packed(42, 9, 0)], [text("LOVELACE", 8)]),
//!     write_td("LOGQ", text("FOUND", 8)).condition("NOSPACE").option("RESP"),
//!     cics_return(Some(text("LOVELACE", 8))),
//! ]);
//! assert!(!recording([inquiry]).is_empty());
//! ```

pub mod application;
mod cics;
mod dli;
mod file;
mod mq;
mod program;
mod sql;
mod step;
mod task;
mod value;

pub use cics::*;
pub use dli::*;
pub use file::*;
pub use mq::*;
pub use program::*;
pub use sql::*;
pub use step::Step;
pub use task::{Script, recording, text_recording};
pub use value::*;
