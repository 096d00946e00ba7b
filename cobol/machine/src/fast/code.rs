//! The bytecode's ops and operands.

use std::sync::{Arc, OnceLock};

use zreplay_data::{Editing, Numeric};
use zreplay_ir::{Condition, Int, IntOp, TempId};

use super::Template;
use super::field::Shape;
use super::search::Search;
use crate::general::Orderings;

/// Any [`Register`] is in range, so none is checked.
pub(crate) type Registers = [i64; 256];
pub(super) type Register = u8;

/// Always holds zero.
pub(super) const ZERO: Register = 0;

/// What is in a slot of the instance's table of addresses, plus an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(2))]
pub(super) struct Address {
    pub offset: u32,
    pub slot: u16,
}

/// A fixed-point number in storage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Field {
    pub at: Address,
    pub shape: Shape,
    pub numeric: Numeric,
}

/// Where a PERFORM is to return, and the cell that holds the return point that it displaced.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReturnPoint {
    /// 0 if no PERFORM is waiting.
    pub(super) to: u32,
    pub(super) saved: u32,
}

/// A `to: u32` is an op's index, once lowering has resolved it. If `checked`, a size error gives up.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Op {
    /// Gives up at once.
    General,
    ClearException,

    Load {
        into: Register,
        field: Field,
    },
    LoadAddress {
        into: Register,
        at: Address,
    },
    LoadTemp {
        into: Register,
        temp: TempId,
    },
    /// Has the general path work out one value, such as a function's.
    Evaluate {
        into: Register,
        value: u32,
    },
    AddConstant {
        into: Register,
        a: Register,
        constant: i64,
    },
    Add {
        into: Register,
        a: Register,
        b: Register,
    },
    Subtract {
        into: Register,
        a: Register,
        b: Register,
    },
    Multiply {
        into: Register,
        a: Register,
        b: Register,
    },
    MultiplyConstant {
        into: Register,
        a: Register,
        constant: i64,
    },
    /// Division, remainder, modulo, minimum or maximum.
    Binary {
        op: IntOp,
        into: Register,
        a: Register,
        b: Register,
    },
    BinaryConstant {
        op: IntOp,
        into: Register,
        a: Register,
        constant: i64,
    },
    /// `a * b / divisor`, through 128 bits if need be.
    MultiplyDivide {
        into: Register,
        a: Register,
        b: Register,
        divisor: Register,
    },
    /// Divides by 10 to the power `places`.
    Shift {
        into: Register,
        a: Register,
        places: u8,
        rounded: bool,
    },
    /// The same of `a * b`, through 128 bits if need be.
    MultiplyShift {
        into: Register,
        a: Register,
        b: Register,
        places: u8,
        rounded: bool,
    },
    /// Keeps the low-order digits below `limit`.
    Truncate {
        into: Register,
        a: Register,
        limit: i64,
    },

    /// Sets a slot to what the slot `base` holds, plus `index` times `stride`.
    Index {
        slot: u16,
        base: u16,
        index: Register,
        stride: u32,
    },
    IndexByField {
        slot: u16,
        base: u16,
        stride: u32,
        index: Field,
    },
    /// As `IndexByField`, and gives up unless the field is one of `limit` values from `first` on.
    IndexWithin {
        first: i8,
        slot: u16,
        base: u16,
        stride: u32,
        index: Field,
        limit: u32,
    },
    /// Gives up unless the register is at least 0 and below `limit`.
    RequireBelow {
        a: Register,
        limit: u32,
    },
    /// Gives up on a zoned number that a move would not simply convert.
    RequirePlainZones {
        field: Field,
    },

    /// Stores a register plus a constant.
    Store {
        a: Register,
        checked: bool,
        field: Field,
        constant: i64,
    },
    /// Adds a register and a constant to a field.
    Accumulate {
        a: Register,
        checked: bool,
        field: Field,
        constant: i64,
    },
    Edit {
        a: Register,
        checked: bool,
        to: Address,
        editing: u32,
    },
    EditText {
        from: Address,
        len: u32,
        to: Address,
        editing: u32,
    },
    SetTemp {
        a: Register,
        temp: TempId,
    },

    CopyByte {
        from: Address,
        to: Address,
    },
    Copy {
        from: Address,
        to: Address,
        len: u32,
    },
    /// Copies and pads with blanks, with lengths in registers.
    CopyPadded {
        from_len: Register,
        to_len: Register,
        from: Address,
        to: Address,
    },
    PutByte {
        byte: u8,
        to: Address,
    },
    /// Copies from the constants.
    Put {
        to: Address,
        from: u32,
        len: u32,
    },
    Fill {
        byte: u8,
        to: Address,
        len: u32,
    },
    /// The length is in a register.
    FillComputed {
        byte: u8,
        len: Register,
        to: Address,
    },
    /// Replaces each byte by its entry in a table among the constants.
    Translate {
        len: Register,
        at: Address,
        table: u32,
    },
    /// Counts the bytes whose entry is 1: all of them, or those that lead.
    Count {
        into: Register,
        len: Register,
        leading: bool,
        at: Address,
        table: u32,
    },
    Initialize {
        to: Address,
        len: u32,
        template: u32,
    },

    /// Moves a serial SEARCH's index, which is below `limit`, past the elements that do not match.
    Skip {
        limit: Register,
        search: u32,
    },
    /// Narrows the bounds of a SEARCH ALL.
    Narrow {
        search: u32,
        bounds: [Field; 2],
    },

    Jump {
        to: u32,
    },
    /// Each branch jumps if its first operand stands to its second in one of the orderings.
    Branch {
        on: Orderings,
        a: Register,
        b: Register,
        to: u32,
    },
    BranchConstant {
        on: Orderings,
        a: Register,
        to: u32,
        constant: i64,
    },
    BranchField {
        on: Orderings,
        b: Register,
        field: Field,
        to: u32,
    },
    BranchFieldConstant {
        on: Orderings,
        field: Field,
        to: u32,
        constant: i64,
    },
    BranchByte {
        on: Orderings,
        byte: u8,
        at: Address,
        to: u32,
    },
    BranchText {
        on: Orderings,
        a: Address,
        b: Address,
        len: u32,
        to: u32,
    },
    /// Compares with the constants.
    BranchLiteral {
        on: Orderings,
        at: Address,
        literal: u32,
        len: u32,
        to: u32,
    },
    /// Compares texts whose lengths, in registers, may differ.
    BranchPadded {
        on: Orderings,
        a_len: Register,
        b_len: Register,
        a: Address,
        b: Address,
        to: u32,
    },
    /// Compares with one byte, repeated.
    BranchRepeated {
        on: Orderings,
        byte: u8,
        len: Register,
        at: Address,
        to: u32,
    },
    /// Has the general path work out one simple condition.
    BranchEvaluated {
        when: bool,
        condition: u32,
        to: u32,
    },
    BranchNumeric {
        when: bool,
        numeric: Option<Numeric>,
        at: Address,
        len: u32,
        to: u32,
    },
    BranchRaised {
        when: bool,
        to: u32,
    },
    /// `exit` is the cell of the range's last paragraph, and `saved` this op's own.
    Perform {
        exit: u32,
        saved: u32,
        to: u32,
    },
    EndParagraph {
        exit: u32,
    },

    /// These add 1 to their counters. Only a counting executable has them.
    Tally {
        counter: u32,
    },
    /// Always backward.
    CountedJump {
        to: u32,
        counters: [u32; 2],
    },
    CountedPerform {
        exit: u32,
        saved: u32,
        to: u32,
        counter: u32,
    },
    /// Counts only if it returns.
    CountedEnd {
        exit: u32,
        counter: u32,
    },
}

const _: () = assert!(size_of::<Op>() <= 32);

impl Op {
    pub fn target(&mut self) -> Option<&mut u32> {
        match self {
            Op::Jump { to }
            | Op::Branch { to, .. }
            | Op::BranchConstant { to, .. }
            | Op::BranchField { to, .. }
            | Op::BranchFieldConstant { to, .. }
            | Op::BranchByte { to, .. }
            | Op::BranchText { to, .. }
            | Op::BranchLiteral { to, .. }
            | Op::BranchPadded { to, .. }
            | Op::BranchRepeated { to, .. }
            | Op::BranchEvaluated { to, .. }
            | Op::BranchNumeric { to, .. }
            | Op::BranchRaised { to, .. }
            | Op::CountedJump { to, .. }
            | Op::CountedPerform { to, .. }
            | Op::Perform { to, .. } => Some(to),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Code {
    pub(super) ops: Vec<Op>,
    /// The IR instruction that each op belongs to.
    pub(super) origins: Vec<u32>,
    /// The first op of each IR instruction; for one that has none, the next op.
    pub(super) starts: Vec<u32>,
    pub(super) constants: Vec<u8>,
    pub(super) editings: Vec<Arc<Editing>>,
    /// The parts of instructions that are left to the general path.
    pub(super) values: Vec<Int>,
    pub(super) conditions: Vec<Condition>,
    pub(super) searches: Vec<Search>,
    /// One for each INITIALIZE, worked out when it first runs.
    pub(super) templates: Vec<OnceLock<Option<Template>>>,
    /// How many cells a frame needs.
    pub return_points: usize,
    /// The first so many belong to the ends of paragraphs.
    pub(super) exits: usize,
}

impl Code {
    /// The instruction of each PERFORM that a frame's cells hold a return point for.
    pub fn waiting_performs(&self, cells: &[ReturnPoint]) -> Vec<usize> {
        let mut waiting = Vec::new();
        for mut point in cells[..self.exits].iter().copied() {
            while let Some(perform) =
                point.to.checked_sub(1).map(|op| self.origins[op as usize] as usize)
                && !waiting.contains(&perform)
            {
                waiting.push(perform);
                point = cells[point.saved as usize];
            }
        }
        waiting
    }

    #[inline(always)]
    pub(super) fn table(&self, at: u32) -> Option<&[u8; 256]> {
        self.constants.get(at as usize..)?.first_chunk()
    }
}
