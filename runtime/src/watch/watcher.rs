//! The machine's observer: follows frames and statements, and hands what it hears to those who want it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use zreplay_events::{Profile, TraceLine};
use zreplay_ir::{Detail, Op, Operand, Passing, StatementId};
use zreplay_machine::{Area, Executable, Observer, View, Write, Writer};

use super::fields::TracedFields;
use super::profile::Profiler;
use super::{Cause, WatchOptions, Writers};
use crate::ledger::MOST_TRACE_LINES;
use crate::programs::location_in;

/// A module that has been entered.
pub struct Watched {
    pub executable: Arc<Executable>,
    /// By statement: its first instruction, and its line in a trace.
    statements: OnceCell<Vec<(Option<u32>, OnceCell<String>)>>,
}

impl Watched {
    fn statement(&self, id: StatementId) -> &(Option<u32>, OnceCell<String>) {
        let starts = || self.executable.module().statement_starts().into_iter();
        &self.statements.get_or_init(|| starts().map(|at| (at, OnceCell::new())).collect())
            [id.index()]
    }

    fn line(&self, id: StatementId) -> String {
        let line = self.statement(id).1.get_or_init(|| {
            let location = location_in(self.executable.module(), id);
            format!("{location}  {}", location.text.trim())
        });
        line.clone()
    }
}

struct Frame {
    watched: Rc<Watched>,
    outer_cause: Cause,
    /// The instruction that it ran last.
    previous: Option<usize>,
}

#[derive(Default)]
pub struct Lines {
    waiting: Vec<TraceLine>,
    /// In this test, and since they were last taken.
    made: usize,
    left_out: usize,
    depth: u16,
}

impl Lines {
    pub fn add(&mut self, text: impl FnOnce() -> String) {
        if self.made < MOST_TRACE_LINES {
            self.made += 1;
            self.waiting.push(TraceLine { depth: self.depth, text: text() });
        } else {
            self.left_out += 1;
        }
    }
}

#[derive(Default)]
pub struct Watcher {
    /// Whose doing a write would be now.
    pub(super) cause: Cause,
    pub(super) overlooked: Area,
    pub(super) writers: Option<Writers>,
    traces_statements: bool,
    fields: TracedFields,
    profiler: Option<Profiler>,
    lines: Lines,
    modules: FxHashMap<*const Executable, Rc<Watched>>,
    frames: Vec<Frame>,
}

impl Watcher {
    pub fn new(options: &WatchOptions) -> Self {
        Self {
            traces_statements: options.statements,
            fields: TracedFields::new(&options.fields),
            profiler: options.profile.then(Profiler::default),
            ..Self::default()
        }
    }

    pub fn of_writers() -> Self {
        Self { writers: Some(Writers::default()), ..Self::default() }
    }

    /// With how many more there were.
    pub fn take_lines(&mut self) -> (Vec<TraceLine>, usize) {
        (std::mem::take(&mut self.lines.waiting), std::mem::take(&mut self.lines.left_out))
    }

    /// Makes it ready for the next test.
    pub fn finish(&mut self) -> Option<Profile> {
        self.lines = Lines::default();
        self.profiler.as_mut().map(Profiler::take)
    }

    fn note_writer(&mut self, view: View<'_>, Write { area, before, by }: Write<'_>) {
        let Some(writers) = &mut self.writers else { return };
        match by {
            Writer::Fresh => writers.write(area, Cause::Nothing),
            Writer::Instruction | Writer::Owner => writers.write(area, self.cause.clone()),
            Writer::Copy(address) => writers.copy(Area { address, ..area }, area),
            Writer::Argument(index) => match original(view, index) {
                Some(from) => writers.copy(from, area),
                None => writers.write(area, Cause::Unknown),
            },
            Writer::Borrower => {
                writers.write(area, Cause::Unknown);
                let pairs =
                    (area.address..).zip(before.iter().zip(view.bytes(area).unwrap_or(&[])));
                let changed: Vec<_> = pairs.filter(|(_, (a, b))| a != b).map(|it| it.0).collect();
                for run in changed.chunk_by(|a, b| a + 1 == *b) {
                    let area = Area { address: run[0], len: run.len() as u32 };
                    writers.write(area, self.cause.clone());
                }
            }
        }
    }
}

/// The item that an argument of the current call is a copy of.
fn original(view: View<'_>, argument: usize) -> Option<Area> {
    let module = view.module()?;
    let Op::Call(site) = module.code[view.instruction()].op else { return None };
    match &module.sites[site.index()].arguments[argument].passing {
        Passing::Content { value: Operand::Place(place), .. } => view.locate(place),
        _ => None,
    }
}

impl Observer for Watcher {
    fn before(&mut self, view: View<'_>) {
        let Some(Frame { watched, previous, .. }) = self.frames.last_mut() else { return };
        let (module, at) = (watched.executable.module(), view.instruction());
        let (previous, instruction) = (previous.replace(at), &module.code[at]);
        let is_mark = matches!(instruction.op, Op::Call(site)
            if module.is_application && matches!(module.sites[site.index()].detail, Detail::Request(_)));
        self.cause = match is_mark {
            true => Cause::Start,
            false => Cause::Statement(Rc::clone(watched), instruction.statement),
        };
        if !module.is_application || !self.traces_statements && self.profiler.is_none() {
            return;
        }
        let begins = watched.statement(instruction.statement).0 == Some(at as u32);
        if begins && self.traces_statements {
            self.lines.add(|| watched.line(instruction.statement));
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.before(view, previous, begins);
        }
    }

    fn wrote(&mut self, view: View<'_>, write: Write<'_>) {
        let Write { area, before, by } = write;
        let Area { address, len } = self.overlooked;
        let within = |at: u32| at.saturating_sub(area.address).min(area.len) as usize;
        let parts = match by {
            Writer::Owner | Writer::Borrower if len > 0 => {
                [0..within(address), within(address + len)..area.len as usize]
            }
            _ => [0..area.len as usize, 0..0],
        };
        for range in parts.into_iter().filter(|range| !range.is_empty()) {
            let before = before.get(range.clone()).unwrap_or_default();
            let write = Write { area: crate::pass::part(area, range), before, by };
            self.note_writer(view, write);
            self.fields.wrote(view, write, &self.cause, &mut self.lines);
        }
    }

    fn entered(&mut self, view: View<'_>) {
        let Some(executable) = view.executable() else { return };
        let watched = self.modules.entry(Arc::as_ptr(executable)).or_insert_with(|| {
            Rc::new(Watched { executable: Arc::clone(executable), statements: OnceCell::new() })
        });
        let outer_cause = self.cause.clone();
        self.frames.push(Frame { watched: Rc::clone(watched), outer_cause, previous: None });
        self.lines.depth += u16::from(executable.module().is_application);
        self.fields.entered(view);
        self.profiler.iter_mut().for_each(Profiler::entered);
    }

    fn leaving(&mut self, _: View<'_>) {
        let Some(frame) = self.frames.pop() else { return };
        self.cause = frame.outer_cause;
        self.lines.depth -= u16::from(frame.watched.executable.module().is_application);
        self.profiler.iter_mut().for_each(Profiler::leaving);
    }

    fn reset(&mut self) {
        (self.cause, self.overlooked) = Default::default();
        self.writers.iter_mut().for_each(|it| *it = Writers::default());
        self.fields.reset();
    }
}
