//! Reads and writes recorded call streams.
//!
//! Every format reads into the same [`Task`]. Files are memory-mapped and read one task at a time. No content of a
//! file causes a panic. Nothing here runs a program or judges a call.

mod builder;
mod error;
mod file;
mod ibm;
mod show;
mod task;
mod test4z;
#[cfg(test)]
mod tests;
mod text;
mod vocabulary;
mod zrec;

pub use builder::TaskBuilder;
pub use error::{Error, Place, Problem};
pub use file::{Header, Locator, Reader, Recording, TaskEntry};
pub use ibm::{IbmWriter, Shape};
pub use show::{show, show_with};
pub use task::{Arg, Call, SqlType, Task, TaskKind};
pub use text::TextWriter;
pub use zrec::{Encoder, FormId, Frame, Site, SiteId, ZrecWriter};
