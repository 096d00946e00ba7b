//! Our own binary format, which docs/zrec.md specifies: a header, then one checksummed frame for each task.
//!
//! Nothing follows the last frame and nothing is rewritten, so a file is whole after each append.

mod encode;
mod frame;
mod read;
mod spool;
mod write;

#[cfg(test)]
pub(crate) use encode::encode;
pub use encode::{Encoder, FormId, Site, SiteId};
pub use frame::Frame;
pub(crate) use read::{header, index, read};
pub use write::ZrecWriter;

use crate::TaskKind;

pub(crate) const MAGIC: &[u8] = b"ZREC\r\n\x1A\n";
pub(crate) const VERSION: u16 = 1;
const HEADER_LEN: usize = 18;
/// The lengths of a frame's summary and body, the checksums of those two, and the checksum of these four.
const FRAME_HEAD_LEN: usize = 20;

const KINDS: [TaskKind; 3] = [TaskKind::Cics, TaskKind::Batch, TaskKind::Ims];

/// The low bits of an argument's first number.
mod arg {
    pub const NAMED: usize = 0;
    pub const POSITION: usize = 1;
    pub const INDICATOR: usize = 2;
    pub const KIND: usize = 3;
    pub const HAS_SQL_TYPE: usize = 4;
    pub const HAS_UNSET: usize = 8;
    pub const BITS: u32 = 4;
}
