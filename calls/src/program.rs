//! One program entering another.
//!
//! **Call sites.** USING items are `Position(1)` onward, and the RETURNING item is [`RETURNING`]. A literal name is
//! the site's resource; a name held in a data item is the input [`PROGRAM`].
//!
//! **Recorded calls.** Every entry of a program is a CALL, whether a CALL, a LINK, an XCTL or the start of a task led
//! to it. Its module, program and resource name the program *entered*, and its nested calls are those that it made.
//! - Under CICS the inputs are `cics::EIB`, `cics::DFHCOMMAREA` and `cics::CWA`, and the output is `cics::DFHCOMMAREA`.
//! - Otherwise the parameters are `Position(1)` onward, on entry and on exit. The first program of a step may also
//!   have [`PARM`], and under IMS [`PCB_PREFIXES`].
//! - [`RETURN_CODE`] is an output wherever the program's exit was recorded.

use crate::ArgKey;
use crate::Shape::Area;
use crate::row::{commands, input, output};

pub const PROGRAM: ArgKey = ArgKey::Named("PROGRAM");
pub const RETURNING: ArgKey = ArgKey::Named("RETURNING");
/// A fullword.
pub const RETURN_CODE: ArgKey = ArgKey::Named("RETURN-CODE");
/// The JCL PARM: a halfword length, then the text.
pub const PARM: ArgKey = ArgKey::Named("PARM");
/// One prefix of [`PCB_PREFIX_LEN`] bytes for each PCB of the PSB, in order.
pub const PCB_PREFIXES: ArgKey = ArgKey::Named("PCB-PREFIXES");
pub const PCB_PREFIX_LEN: usize = 56;
/// The UPSI switches of a step that has any on: eight bytes, each 0 or 1.
pub const SWITCHES: ArgKey = ArgKey::Named("UPSI");
/// The byte that a task's storage started as, unless that was 0.
pub const FILL: ArgKey = ArgKey::Named("FILL");
/// An empty output, which says that there was no such program.
pub const NOT_FOUND: ArgKey = ArgKey::Named("NOT-FOUND");

commands! { Program;
    CALL = "CALL" "" answer [input("PROGRAM", Area).resource(), output("RETURNING", Area)];
    CANCEL = "CANCEL" "" default [input("PROGRAM", Area).resource()];
}
