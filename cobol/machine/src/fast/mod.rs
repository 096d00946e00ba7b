//! A register bytecode for the usual case of the usual operations.
//!
//! Arithmetic is in 64 bits and checked, so it serves whenever the values fit, whatever the pictures allow.
//! An op that cannot go on gives its whole IR instruction up to the general path. That is sound because an
//! instruction's ops change storage only after the last one that could give up over anything but an abend.

mod code;
mod field;
mod lower;
mod lower_condition;
mod lower_counting;
mod lower_move;
mod lower_number;
mod lower_search;
mod lower_text;
mod run;
mod search;
mod template;

pub(crate) use code::{Code, Registers, ReturnPoint};
pub(crate) use lower::{Mode, lower};
pub(crate) use run::{Exit, State, run, set_temp};
pub(crate) use template::Template;
