//! Call sites: everything that a program asks of the world outside it.
//!
//! The machine only finds each argument's bytes. Whoever answers the call writes its outputs, RESP, the SQLCA
//! and the file status among them. Branches on the outcome (WHENEVER, AT END, ON EXCEPTION) are ordinary
//! operations after the call; only CICS handlers are jumped to from outside.
//!
//! # The arguments of each kind of site
//!
//! **EXEC CICS.** Each option with a value is `Named` by its row, with the row's direction, in the order written;
//! a map's implied FROM or INTO, then implied lengths, come last. An option of a fixed shape has exactly that shape's
//! bytes, whatever the item's own size; RESP and RESP2 are always fullwords. An `Area` is the item as declared, so a
//! LENGTH may reach past it. A literal or LENGTH OF is `Content`, even for an option that is also an output.
//! `SET(ADDRESS OF X)` is `Base`. The resource is empty. The HANDLE and IGNORE commands have [`Detail::Handlers`];
//! of HANDLE ABEND's options only LABEL is a handler, while PROGRAM is an argument and CANCEL and RESET are flags.
//!
//! **EXEC SQL.** Inputs `Position(1)` onward, then outputs `Position(1)` onward, each followed by its `Indicator`
//! if it has one; then `ROWS` (a fullword) for FOR n ROWS, `DESCRIPTOR` for an SQLDA, and the output `SQLCA`.
//! Host structures are expanded. A VARCHAR or LOB is one group. A host array is one group of all its elements,
//! whose `item` gives their kind and size. The variables of CALL are `InOut`. OPEN has its cursor's inputs.
//! The resource is the cursor, or else the first table (for CALL, the procedure) without its qualifier.
//!
//! **EXEC DLI** is as `zreplay_calls::dli` says.
//!
//! **Files.** The resource is the DD name, and the output `STATUS` is always last.
//! - OPEN has its mode as a flag, and CLOSE may have LOCK.
//! - READ has the outputs `RECORD` (the whole record area) and `LENGTH`, which must be set if it succeeds. A keyed
//!   READ has the input `KEY`; a sequential READ of a VSAM file has the flag NEXT.
//! - WRITE and REWRITE have the inputs `RECORD` and `LENGTH`, after `KEY` if the file is indexed or its access is not
//!   sequential. WRITE may have `ADVANCING` and its flags.
//! - DELETE has `KEY` unless access is sequential. START has `KEY`, which may be shorter than the file's, and a flag.
//! - A relative file's `KEY` is a fullword. If there is a RELATIVE KEY, a sequential READ or WRITE has it as an output.
//!
//! **CALL and CANCEL.** A literal name is the resource, in upper case. Otherwise the input `PROGRAM` comes first: text,
//! or a place of kind `Pointer` whose fullword came from a `system::ENTRY` call. USING items are `Position(1)`
//! onward: `InOut` by reference, and `In` copies BY CONTENT or BY VALUE. `RETURNING` is last. Calls of CBLTDLI, MQ and
//! Language Environment are no different. RETURN-CODE is not an argument. An address BY VALUE is what it points to, by
//! reference: of length 0, unless it is ADDRESS OF an item that is not a LINKAGE record. A halfword BY VALUE is a fullword.
//!
//! **DISPLAY, ACCEPT, the clock, RANDOM and SET … TO ENTRY** are as `zreplay_calls::system` says.

use compact_str::CompactString;
use zreplay_calls::{ArgKey, Command, Direction};
use zreplay_data::Kind;

use crate::{FileId, Label, Operand, Place, ProgramId, StatementId};

#[derive(Clone, Debug)]
pub struct CallSite {
    pub command: &'static Command,
    pub program: ProgramId,
    pub statement: StatementId,
    /// The table, cursor, DD name or literal module name. Empty where an argument names the resource.
    pub resource: CompactString,
    pub arguments: Vec<Argument>,
    /// Options written without a value, by their names in the command's row.
    pub flags: Vec<&'static str>,
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub key: ArgKey,
    pub direction: Direction,
    pub passing: Passing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Passing {
    Reference(Place),
    /// A literal, an expression or a BY CONTENT item, moved to storage of its own for the call.
    /// With no `len`, the value's bytes are copied as they are, whatever their length.
    Content {
        value: Operand,
        kind: Kind,
        len: Option<u32>,
    },
    /// `ADDRESS OF` a LINKAGE record: a fullword whose value after the call becomes the record's address.
    Base(crate::BaseId),
    Omitted,
}

#[derive(Clone, Debug)]
pub enum Detail {
    None,
    /// HANDLE CONDITION, HANDLE AID and HANDLE ABEND: each option, with its label if it has one.
    Handlers(Vec<(&'static str, Option<Label>)>),
    Sql(Box<Sql>),
    Request(Box<Request>),
    /// `key` indexes the file's keys, for READ and START.
    File {
        file: FileId,
        key: u8,
    },
    Sort(SortStep),
    /// If `has_exception_phrase`, a module that cannot be found raises the exception flag.
    Call {
        has_exception_phrase: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Sql {
    /// With single blanks, `?` for each input host variable, and neither its outputs nor FOR n ROWS.
    /// For OPEN, the cursor's declaration. `SET :A = X` is `VALUES X`.
    pub text: String,
    /// The tables that it, or its cursor, names.
    pub tables: Vec<CompactString>,
    pub cursor: Option<CompactString>,
}

/// What a SORT or MERGE does with its work file.
#[derive(Clone, Debug)]
pub enum SortStep {
    Begin(Box<SortOrder>),
    /// The records of a USING file follow.
    NextInput,
    /// Its one argument is the record.
    Release,
    /// The input is complete, and the first record is next.
    Rewind,
    /// Its arguments are an area, which is padded with blanks, and the fullword length, which is -1 at the end.
    Return,
    End,
}

#[derive(Clone, Debug)]
pub struct SortOrder {
    /// The major key first.
    pub keys: Vec<SortKey>,
    /// The rank of each byte of text.
    pub collation: Option<Box<[u8; 256]>>,
    /// A record is padded with blanks, or cut, to be within these.
    pub min_len: u32,
    pub max_len: u32,
    pub is_merge: bool,
}

#[derive(Clone, Debug)]
pub struct SortKey {
    pub offset: u32,
    pub len: u32,
    pub kind: Kind,
    pub ascending: bool,
}

/// What a scenario's statement, or a mark around a fragment, asks of whoever runs it.
#[derive(Clone, Debug)]
pub struct Request {
    pub id: u32,
    /// For a condition: its value, where to go on if it cannot be evaluated, and the items in it.
    pub held: bool,
    pub next: Option<Label>,
    pub items: Vec<zreplay_data::ItemId>,
}

impl Request {
    pub fn new(id: u32) -> Self {
        Self { id, held: false, next: None, items: Vec::new() }
    }
}
