//! Executes the IR in a bounds-checked 31-bit address space.
//!
//! Anything external, even a CALL to a nested program, stops the machine and is its owner's to answer.
//!
//! `general` defines what every operation does, straight from the IR. `fast` lowers the usual ones to a
//! register bytecode that handles only the usual case: on bad data, a bad address, a size error or a value
//! beyond 64 bits it gives up before it has changed anything, and `general` does that one operation instead.
#![forbid(unsafe_code)]

mod control_blocks;
mod counts;
mod executable;
mod fast;
mod fault;
mod general;
mod machine;
mod memory;
mod stand_in;

pub use counts::Counts;
pub use executable::Executable;
pub use fault::Abend;
pub use machine::{
    Instance, MAX_DEPTH, Machine, Mark, Observer, Parameter, Stop, Stray, View, Waiting, Write,
    Writer,
};
pub use memory::{Area, STORAGE_LIMIT};
