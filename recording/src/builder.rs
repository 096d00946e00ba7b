//! Builds a [`Task`] call by call.

use std::ops::Range;

use compact_str::CompactString;
use jiff::civil::DateTime;
use zreplay_calls::{ArgKey, Command, program};

use crate::{Arg, Call, SqlType, Task, TaskKind};

/// [`enter`](Self::enter) and [`call`](Self::call) open a call inside the current one, and [`answer`](Self::answer) and
/// [`leave`](Self::leave) close it. The methods between them describe the current call, and panic if there is none.
///
/// ```
/// use zreplay_calls::{ArgKey, sql};
/// use zreplay_recording::{TaskBuilder, TaskKind};
///
/// let mut builder = TaskBuilder::new(TaskKind::Batch);
/// builder.enter("MAIN");
/// builder.call(&sql::DELETE).line(12).input(ArgKey::Position(1), &[0, 42]).answer();
/// builder.answer();
/// let task = builder.finish();
/// assert_eq!(task.calls[1].program, "MAIN");
/// ```
#[derive(Debug, Default)]
pub struct TaskBuilder {
    pub(crate) task: Task,
    /// Indexes of the open calls, outermost first.
    pub(crate) open: Vec<u32>,
}

/// Adds to a run within an arena, moving the run to the arena's end first if it is not there.
fn append<T: Clone>(arena: &mut Vec<T>, run: &mut Range<u32>, item: T) {
    if run.end as usize != arena.len() {
        let start = arena.len() as u32;
        arena.extend_from_within(run.start as usize..run.end as usize);
        run.start = start;
    }
    arena.push(item);
    run.end = arena.len() as u32;
}

impl TaskBuilder {
    pub fn new(kind: TaskKind) -> Self {
        Self::reusing(Task::default(), kind)
    }

    /// Starts afresh in the buffers of an earlier task.
    pub fn reusing(task: Task, kind: TaskKind) -> Self {
        let Task { mut calls, mut args, mut data, mut options, mut unset, mut texts, .. } = task;
        unset.clear();
        texts.clear();
        calls.clear();
        args.clear();
        data.clear();
        options.clear();
        Self {
            task: Task {
                kind,
                complete: true,
                calls,
                args,
                data,
                options,
                unset,
                texts,
                ..Task::default()
            },
            open: Vec::new(),
        }
    }

    /// Sets the task's number, transaction and terminal.
    pub fn identity(&mut self, number: u32, transaction: &str, terminal: &str) -> &mut Self {
        self.task.number = number;
        self.task.transaction = transaction.into();
        self.task.terminal = terminal.into();
        self
    }

    pub fn clock(&mut self, clock: DateTime) -> &mut Self {
        self.task.clock = Some(clock);
        self
    }

    /// Opens the entry of a program whose load module has the same name.
    pub fn enter(&mut self, program: &str) -> &mut Self {
        self.call(&program::CALL).place(program, Some(program)).resource(program)
    }

    /// Opens a call made by the program of the current call.
    pub fn call(&mut self, command: &'static Command) -> &mut Self {
        let caller = self.open.last().map(|&index| &self.task.calls[index as usize]);
        let (module, program, has_entry_name) = caller
            .map(|call| (call.module.clone(), call.program.clone(), call.has_entry_name))
            .unwrap_or_default();
        self.open_call(command, module, program, has_entry_name)
    }

    pub(crate) fn open_call(
        &mut self,
        command: &'static Command,
        module: CompactString,
        program: CompactString,
        has_entry_name: bool,
    ) -> &mut Self {
        self.open.push(self.task.calls.len() as u32);
        self.task.calls.push(Call {
            command,
            module,
            program,
            has_entry_name,
            resource: CompactString::default(),
            line: 0,
            handle: 0,
            answered: false,
            end: 0,
            form: self.task.calls.len() as u32,
            inputs: 0..0,
            outputs: 0..0,
            options: 0..0,
            text: 0..0,
        });
        self
    }

    fn index(&self) -> usize {
        *self.open.last().expect("a call is open") as usize
    }

    pub(crate) fn current(&mut self) -> &mut Call {
        let index = self.index();
        &mut self.task.calls[index]
    }

    /// Names the load module, and the program within it if that is known.
    pub fn place(&mut self, module: &str, entry: Option<&str>) -> &mut Self {
        let call = self.current();
        call.module = module.into();
        call.program = entry.unwrap_or(module).into();
        call.has_entry_name = entry.is_some();
        self
    }

    pub fn resource(&mut self, resource: &str) -> &mut Self {
        self.current().resource = resource.into();
        self
    }

    pub fn line(&mut self, line: u32) -> &mut Self {
        self.current().line = line;
        self
    }

    pub fn handle(&mut self, handle: u16) -> &mut Self {
        self.current().handle = handle;
        self
    }

    pub fn option(&mut self, option: &'static str) -> &mut Self {
        let index = self.index();
        append(&mut self.task.options, &mut self.task.calls[index].options, option);
        self
    }

    pub fn input(&mut self, key: ArgKey, bytes: &[u8]) -> &mut Self {
        let bytes = self.store(bytes);
        self.stored_input(Arg::new(key, None, bytes))
    }

    pub fn output(&mut self, key: ArgKey, bytes: &[u8]) -> &mut Self {
        let bytes = self.store(bytes);
        self.stored_output(Arg::new(key, None, bytes))
    }

    /// Gives the argument added last its SQL type.
    pub fn sql_type(&mut self, sqltype: u16, sqllen: u16) -> &mut Self {
        self.task.args.last_mut().expect("an argument was added").sql =
            Some(SqlType { sqltype, sqllen });
        self
    }

    /// Says that the program never set these bytes of the argument added last. Give ranges in order.
    pub fn never_set(&mut self, bytes: Range<u32>) -> &mut Self {
        let arg = self.task.args.last_mut().expect("an argument was added");
        append(&mut self.task.unset, &mut arg.unset, bytes);
        self
    }

    /// The statement, as the compiler spells it.
    pub fn sql_text(&mut self, text: &str) -> &mut Self {
        let start = self.task.texts.len() as u32;
        self.task.texts.push_str(text);
        self.current().text = start..start + text.len() as u32;
        self
    }

    /// The task ends in this abend.
    pub fn abend(&mut self, code: &str) -> &mut Self {
        (self.task.abended, self.task.abend_code) = (true, code.into());
        self
    }

    pub(crate) fn store(&mut self, bytes: &[u8]) -> Range<u32> {
        let start = self.task.data.len() as u32;
        self.task.data.extend_from_slice(bytes);
        start..self.task.data.len() as u32
    }

    pub(crate) fn stored_input(&mut self, arg: Arg) -> &mut Self {
        let index = self.index();
        append(&mut self.task.args, &mut self.task.calls[index].inputs, arg);
        self
    }

    pub(crate) fn stored_output(&mut self, arg: Arg) -> &mut Self {
        let index = self.index();
        append(&mut self.task.args, &mut self.task.calls[index].outputs, arg);
        self
    }

    /// Closes the current call, which had a response.
    pub fn answer(&mut self) -> &mut Self {
        self.current().answered = true;
        self.leave()
    }

    /// Closes the current call, which had none.
    pub fn leave(&mut self) -> &mut Self {
        self.current().end = self.task.calls.len() as u32;
        self.open.pop();
        self
    }

    /// Leaves every open call. The task is marked complete; clear that for one that stops early.
    pub fn finish(mut self) -> Task {
        while !self.open.is_empty() {
            self.leave();
        }
        self.task
    }
}
