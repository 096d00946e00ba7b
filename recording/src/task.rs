//! One recorded task, whatever format it came from.
//!
//! Calls lie in pre-order, and their arguments and bytes in arenas, which the next task reuses.
//! The header of each module of `zreplay_calls` says which arguments its recorded calls carry.

use std::ops::Range;

use compact_str::CompactString;
use jiff::civil::DateTime;
use zreplay_calls::{ArgKey, Command, Subsystem, program};

use crate::Problem;
use crate::error::{DEPTH_LIMIT, NAME_LIMIT, RECORD_LIMIT, TASK_LIMIT};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TaskKind {
    Cics,
    /// A job step, batch DL/I included.
    #[default]
    Batch,
    /// An IMS transaction or BMP.
    Ims,
}

#[derive(Clone, Debug, Default)]
pub struct Task {
    pub kind: TaskKind,
    /// CICS's task number, which may recur. 0 outside CICS.
    pub number: u32,
    pub transaction: CompactString,
    pub terminal: CompactString,
    /// Local time at its start.
    pub clock: Option<DateTime>,
    /// False if the recording lacks the task's start, its end or a request in between.
    pub complete: bool,
    /// It ended in an abend: an ABEND command, or one that CICS's error programs show.
    pub abended: bool,
    /// Empty if it did not abend, or the recording does not say how.
    pub abend_code: CompactString,
    /// In pre-order. The first is the entry of the first program, and holds all the others.
    pub calls: Vec<Call>,
    pub(crate) args: Vec<Arg>,
    pub(crate) data: Vec<u8>,
    pub(crate) options: Vec<&'static str>,
    pub(crate) unset: Vec<Range<u32>>,
    pub(crate) texts: String,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub command: &'static Command,
    /// The load module that makes the call; for a program's entry, the one entered.
    pub module: CompactString,
    /// The program within the module, or the module's name if the recording names none.
    pub program: CompactString,
    /// Whether the recording names the program, and not just its module.
    pub has_entry_name: bool,
    /// The file, queue, map, program or DD name, trimmed. Empty where the recording has none.
    pub resource: CompactString,
    /// Counted after copybooks are expanded. 0 if not recorded.
    pub line: u32,
    /// The SQL section or the PCB's number. 0 if there is none.
    pub handle: u16,
    /// Whether a response was recorded. RETURN, ABEND and the entry of a CICS program usually have none.
    pub answered: bool,
    /// The index after its nested calls.
    pub end: u32,
    /// The index of a call, no later than this one, that differs from it in nothing but its arguments' bytes.
    pub form: u32,
    pub(crate) inputs: Range<u32>,
    pub(crate) outputs: Range<u32>,
    pub(crate) options: Range<u32>,
    pub(crate) text: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Arg {
    pub key: ArgKey,
    pub sql: Option<SqlType>,
    pub(crate) bytes: Range<u32>,
    pub(crate) unset: Range<u32>,
}

impl Arg {
    pub(crate) fn new(key: ArgKey, sql: Option<SqlType>, bytes: Range<u32>) -> Self {
        Self { key, sql, bytes, unset: 0..0 }
    }
}

/// A host variable's description in the SQLDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SqlType {
    /// 452 is CHAR, 484 DECIMAL, 496 INTEGER and 500 SMALLINT; one more if it has an indicator.
    pub sqltype: u16,
    /// For DECIMAL, the precision in the high byte and the scale in the low one.
    pub sqllen: u16,
}

impl Call {
    #[inline]
    pub fn subsystem(&self) -> Subsystem {
        self.command.subsystem
    }

    /// Whether it is the entry of a program.
    #[inline]
    pub fn is_entry(&self) -> bool {
        *self.command == program::CALL
    }
}

fn is_long(names: [&CompactString; 3]) -> bool {
    names.iter().any(|it| it.len() > NAME_LIMIT)
}

fn slice<'a, T>(arena: &'a [T], range: &Range<u32>) -> &'a [T] {
    &arena[range.start as usize..range.end as usize]
}

impl Task {
    #[inline]
    pub fn inputs(&self, call: &Call) -> &[Arg] {
        slice(&self.args, &call.inputs)
    }

    #[inline]
    pub fn outputs(&self, call: &Call) -> &[Arg] {
        slice(&self.args, &call.outputs)
    }

    #[inline]
    pub fn bytes(&self, arg: &Arg) -> &[u8] {
        slice(&self.data, &arg.bytes)
    }

    #[inline]
    pub fn input(&self, call: &Call, key: ArgKey) -> Option<&[u8]> {
        self.inputs(call).iter().find(|arg| arg.key.is(key)).map(|arg| self.bytes(arg))
    }

    #[inline]
    pub fn output(&self, call: &Call, key: ArgKey) -> Option<&[u8]> {
        self.outputs(call).iter().find(|arg| arg.key.is(key)).map(|arg| self.bytes(arg))
    }

    pub fn bytes_mut(&mut self, arg: &Arg) -> &mut [u8] {
        &mut self.data[arg.bytes.start as usize..arg.bytes.end as usize]
    }

    /// The parts of an argument that the program never set, where the recording says.
    pub fn unset(&self, arg: &Arg) -> &[Range<u32>] {
        slice(&self.unset, &arg.unset)
    }

    /// Empty if the recording has none.
    pub fn sql_text(&self, call: &Call) -> &str {
        &self.texts[call.text.start as usize..call.text.end as usize]
    }

    /// The options with no value, and NOHANDLE for RESP. With gaps, only those that `cics::descriptor` can show.
    #[inline]
    pub fn options(&self, call: &Call) -> &[&'static str] {
        slice(&self.options, &call.options)
    }

    /// The number of each call, from 1. An entry that the system makes has that of the call before it.
    pub fn call_numbers(&self) -> Vec<u32> {
        let follows_link = |index: usize| {
            let before = &self.calls[index - 1];
            before.subsystem() == Subsystem::Cics && before.end as usize > index
        };
        let is_systems =
            |index: usize| index == 0 || self.calls[index].is_entry() && follows_link(index);
        let count = |number: &mut u32, index| {
            *number += u32::from(!is_systems(index));
            Some(*number)
        };
        (0..self.calls.len()).scan(0, count).collect()
    }

    /// The indexes of the calls directly inside the call at `index`.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let end = self.calls[index].end as usize;
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| {
            within(self.calls[child].end as usize)
        })
    }
}

/// The rules that every reader and writer holds a task to, so that nothing after them need doubt it.
impl Task {
    pub(crate) fn check(&self) -> Result<(), Problem> {
        self.check_size()?;
        self.check_abend()?;
        let is_root = |call: &Call| call.is_entry() && call.end as usize == self.calls.len();
        if !self.calls.first().is_some_and(is_root) {
            return Err(Problem::Invalid("the task is not the call of one program".into()));
        }
        self.check_names()?;
        let mut ends: Vec<u32> = Vec::new();
        for (index, call) in (0..).zip(&self.calls) {
            while ends.pop_if(|end| *end <= index).is_some() {}
            if call.end <= index || ends.last().is_some_and(|&end| call.end > end) {
                return Err(Problem::Damaged("its calls do not nest"));
            } else if ends.len() == DEPTH_LIMIT {
                return Err(Problem::TooDeep);
            } else if call.form == index {
                if is_long([&call.module, &call.program, &call.resource]) {
                    return Err(Problem::NameTooLong);
                } else if call.inputs.len().max(call.outputs.len()) > u16::MAX.into() {
                    return Err(Problem::Invalid("a call has more than 65,535 arguments".into()));
                }
                let mut args = self.inputs(call).iter().chain(self.outputs(call));
                args.try_for_each(|arg| self.check_argument(arg))?;
            }
            ends.push(call.end);
        }
        Ok(())
    }

    pub(crate) fn check_names(&self) -> Result<(), Problem> {
        match is_long([&self.transaction, &self.terminal, &self.abend_code]) {
            true => Err(Problem::NameTooLong),
            false => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn is_too_large(&self) -> bool {
        let tables = size_of_val(&self.calls[..]) + size_of_val(&self.args[..]);
        self.data.len() + self.texts.len() + tables > TASK_LIMIT
    }

    #[inline]
    pub(crate) fn check_size(&self) -> Result<(), Problem> {
        if self.is_too_large() { Err(Problem::TaskTooLarge) } else { Ok(()) }
    }

    pub(crate) fn check_abend(&self) -> Result<(), Problem> {
        match self.abended || self.abend_code.is_empty() {
            true => Ok(()),
            false => Err(Problem::Invalid("only a task that abended has a code".into())),
        }
    }

    #[inline]
    pub(crate) fn check_argument(&self, arg: &Arg) -> Result<(), Problem> {
        let is_outside =
            |range: &Range<u32>| range.is_empty() || range.end > arg.bytes.len() as u32;
        if matches!(arg.key, ArgKey::Position(0) | ArgKey::Indicator(0)) {
            Err(Problem::Invalid("positions count from 1".into()))
        } else if arg.bytes.len() > RECORD_LIMIT {
            Err(Problem::RecordTooLarge)
        } else if self.unset(arg).iter().any(is_outside) {
            Err(Problem::Invalid("the unset bytes are not within the value".into()))
        } else {
            Ok(())
        }
    }
}
