//! Records as they lie in a file on disk: EBCDIC, fixed or with descriptors, or lines of UTF-8.
//!
//! Nothing is ever cut or replaced to make it fit. What does not fit is an error with its line or offset.

mod read;
mod sink;
mod write;

use zreplay_data::CodePage;

pub use read::Reader;
pub use sink::is_regular;
pub use write::{Writer, check};

/// A record or block descriptor: a halfword length that counts the descriptor too, and two zero bytes.
const DESCRIPTOR: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Text,
    Fixed,
    Rdw,
    Bdw,
}

/// What a program declares of a file's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// A shorter line of text is padded to this length when read, and trimmed no further when written.
    pub min_len: usize,
    pub max_len: usize,
    pub variable: bool,
    pub codepage: CodePage,
}

/// A file of definitions, with LF after each line.
pub fn read_source(path: &std::path::Path) -> Result<String, String> {
    let bytes = zreplay_runtime::read_whole(path)
        .map_err(|error| format!("{}: {error}", path.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}
