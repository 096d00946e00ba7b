//! Encodes a task's frame while the task runs, so that a call costs little more than a copy of its bytes.
//!
//! A frame has each call before those that it holds, with its outputs. Those of a call that holds others are known too
//! late for that, so they wait aside, and are put in their places as the frame is written.

use std::hash::Hash;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use zreplay_calls::{ArgKey, Command};

use super::frame::{Frame, Late, Output};
use super::spool::Spool;
use super::{KINDS, arg};
use crate::error::{DEPTH_LIMIT, NAME_LIMIT, RECORD_LIMIT, TASK_LIMIT};
use crate::{Arg, Call, Problem, SqlType, Task, vocabulary};

/// All that the calls of one statement share. The fields are those of a [`Call`].
pub struct Site<'a> {
    pub command: &'static Command,
    pub module: &'a str,
    pub program: &'a str,
    pub has_entry_name: bool,
    pub resource: &'a str,
    pub line: u32,
    pub handle: u16,
    pub sql: &'a str,
    pub options: &'a [&'static str],
}

#[derive(Clone, Copy)]
pub struct SiteId(usize);

/// Stands for all of an answered call but its bytes and the calls that it holds.
#[derive(Clone, Copy)]
pub struct FormId(usize);

struct Form {
    site: SiteId,
    counts: [usize; 2],
    /// The encoding of such a call that holds no others. Its arguments end it.
    leaf: Vec<u8>,
    inputs: Range<usize>,
}

struct Open {
    site: SiteId,
    form: Option<FormId>,
    index: usize,
    /// Of inputs and of outputs.
    counts: [usize; 2],
    /// Where its inputs lie in `described`.
    inputs: Range<usize>,
    calls_at: usize,
    /// Where its outputs belong in `data`.
    data_at: usize,
    /// Where they start in `late_data`, if it holds other calls.
    late_at: Option<usize>,
}

/// Byte strings, each written once and referred to by its place.
#[derive(Default)]
struct Table<K> {
    places: FxHashMap<K, usize>,
    entries: Output,
}

impl<K: Hash + Eq + AsRef<[u8]>> Table<K> {
    fn place(&mut self, entry: K) -> usize {
        let next = self.places.len();
        *self.places.entry(entry).or_insert_with_key(|entry| {
            self.entries.bytes(entry.as_ref());
            next
        })
    }

    fn reserve(&mut self, entries: usize, bytes: usize) {
        self.places.reserve(entries);
        self.entries.0.reserve(bytes);
    }
}

/// A call is opened, given its inputs, then the calls that it holds, then its outputs, and is closed.
/// What a reader would refuse is an error of [`finish`](Self::finish).
#[derive(Default)]
pub struct Encoder {
    words: Table<&'static str>,
    /// The places of words by their addresses and lengths, which is quicker than by their spelling.
    known_words: FxHashMap<*const str, usize>,
    sites: Table<Vec<u8>>,
    forms: Vec<Form>,
    open: Vec<Open>,
    /// The arguments of the open calls.
    described: Output,
    frame: Frame,
    calls: usize,
    /// The memory that a reader needs, besides that for the data in `frame`.
    weight: usize,
    problem: Option<Problem>,
    /// Where full buffers go, and how many bytes of data fill one.
    spooling: Option<(Arc<Path>, usize)>,
    spool: Option<Spool>,
    /// How many calls began in buffers that have gone.
    spooled_calls: usize,
}

impl Encoder {
    /// Has room for a usual online task, which would otherwise spend much of its time on growing.
    pub fn new() -> Self {
        let mut encoder = Self::default();
        encoder.words.reserve(28, 256);
        encoder.known_words.reserve(28);
        encoder.sites.reserve(14, 1000);
        encoder.described.0.reserve(128);
        encoder.frame.calls.0.reserve(512);
        encoder.frame.data.reserve(8192);
        encoder
    }

    /// Once the task has `buffer_len` bytes of data, a thread keeps its bytes in nameless files in the folder.
    pub fn spool_in(&mut self, folder: Arc<Path>, buffer_len: usize) {
        self.spooling = Some((folder, buffer_len));
    }

    /// Another call is about to open, so each open one holds others, and its place is all that is known of it.
    #[cold]
    fn hand_over_buffer(&mut self) {
        let has_late_outputs = self.open.iter().any(|it| it.late_at.is_some());
        let Some((folder, _)) = self.spooling.as_ref().filter(|_| !has_late_outputs) else {
            return;
        };
        let mut indexes = Vec::new();
        for open in self.open.iter().filter(|it| it.index >= self.spooled_calls) {
            let (index, at) = (open.index as u32, [open.calls_at as u32, open.data_at as u32]);
            self.frame.late.push(Late { index, at, bytes: [0..0, 0..0] });
            indexes.push(index);
        }
        self.weight += self.frame.data.len() + self.frame.late_data.len();
        self.spooled_calls = self.calls;
        let spool = self.spool.get_or_insert_with(|| Spool::start(folder.to_path_buf()));
        spool.hand_over(&mut self.frame, indexes);
    }

    #[cold]
    fn refuse(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    fn word(&mut self, word: &'static str) -> usize {
        if let Some(&place) = self.known_words.get(&std::ptr::from_ref(word)) {
            return place;
        }
        if let Err(problem) = vocabulary::word(word) {
            self.refuse(problem);
        }
        let place = self.words.place(word);
        self.known_words.insert(word, place);
        place
    }

    pub fn site(&mut self, site: &Site) -> SiteId {
        if [site.module, site.program, site.resource].iter().any(|it| it.len() > NAME_LIMIT) {
            self.refuse(Problem::NameTooLong);
        }
        let mut entry = Output(Vec::with_capacity(128));
        entry
            .text(vocabulary::label(site.command))
            .text(site.module)
            .text(site.program)
            .number(site.has_entry_name.into())
            .text(site.resource)
            .number(site.line as usize)
            .number(site.handle.into())
            .text(site.sql);
        for option in site.options {
            entry.number(self.word(option));
        }
        let known = self.sites.places.len();
        let place = self.sites.place(entry.0);
        self.weight += if place == known { site.sql.len() } else { 0 };
        SiteId(place)
    }

    /// How many calls are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    #[inline]
    pub fn open(&mut self, site: SiteId) {
        self.push(site, None);
    }

    #[inline]
    fn push(&mut self, site: SiteId, form: Option<FormId>) {
        if self.open.len() == DEPTH_LIMIT {
            self.refuse(Problem::TooDeep);
        }
        if self.spooling.as_ref().is_some_and(|it| self.frame.data.len() >= it.1) {
            self.hand_over_buffer();
        }
        let start = self.described.0.len();
        self.open.push(Open {
            site,
            form,
            index: self.calls,
            counts: [0; 2],
            inputs: start..start,
            calls_at: self.frame.calls.0.len(),
            data_at: self.frame.data.len(),
            late_at: None,
        });
        self.calls += 1;
        self.weight += size_of::<Call>();
    }

    pub fn input(&mut self, key: ArgKey, bytes: &[u8], sql: Option<SqlType>, unset: &[Range<u32>]) {
        self.describe(key, bytes.len(), sql, unset);
        self.input_bytes(bytes);
        let open = self.open.last_mut().expect("a call is open");
        open.counts[0] += 1;
        open.inputs.end = self.described.0.len();
    }

    /// Makes `more` follow the first `from` bytes of an input, as far as the input lacks them.
    /// The current call holds no others, has no outputs yet, and has no SQL types or unset ranges.
    pub fn lengthen_input(&mut self, key: ArgKey, from: usize, more: &[u8]) {
        let wanted = self.tag(key);
        let open = self.open.last_mut().expect("a call is open");
        let described = Output(self.described.0.split_off(open.inputs.start));
        let numbers: Vec<_> = described.numbers().collect();
        let mut end = open.data_at - numbers.iter().skip(1).step_by(2).sum::<usize>();
        for &[tag, len] in numbers.as_chunks().0 {
            let lacking = more.get(len.saturating_sub(from)..).filter(|_| tag == wanted);
            let lacking = lacking.unwrap_or_default();
            end += len;
            self.frame.data.splice(end..end, lacking.iter().copied());
            end += lacking.len();
            self.described.number(tag).number(len + lacking.len());
        }
        (open.inputs.end, open.data_at) = (self.described.0.len(), end);
    }

    pub fn output(
        &mut self,
        key: ArgKey,
        bytes: &[u8],
        sql: Option<SqlType>,
        unset: &[Range<u32>],
    ) {
        self.describe(key, bytes.len(), sql, unset);
        self.output_bytes(bytes);
        self.open.last_mut().expect("a call is open").counts[1] += 1;
    }

    #[inline]
    fn tag(&mut self, key: ArgKey) -> usize {
        let (kind, id) = match key {
            ArgKey::Named(name) => (arg::NAMED, self.word(name)),
            ArgKey::Position(position) => (arg::POSITION, position.into()),
            ArgKey::Indicator(position) => (arg::INDICATOR, position.into()),
        };
        id << arg::BITS | kind
    }

    fn describe(&mut self, key: ArgKey, len: usize, sql: Option<SqlType>, unset: &[Range<u32>]) {
        if len > RECORD_LIMIT {
            self.refuse(Problem::RecordTooLarge);
        }
        let tag = self.tag(key);
        let flags =
            sql.map_or(0, |_| arg::HAS_SQL_TYPE) | unset.first().map_or(0, |_| arg::HAS_UNSET);
        let described = self.described.number(tag | flags).number(len);
        if let Some(sql) = sql {
            described.number(sql.sqltype.into()).number(sql.sqllen.into());
        }
        if !unset.is_empty() {
            described.number(unset.len());
            for range in unset {
                described.number(range.start as usize).number(range.end as usize);
            }
        }
        self.weight += size_of::<Arg>();
    }

    /// The form of the current call, which has all its outputs.
    pub fn form(&mut self) -> FormId {
        let open = self.open.last().expect("a call is open");
        let mut leaf = Output::default();
        leaf.call(open.site.0, true, 0, open.counts);
        let inputs = leaf.0.len()..leaf.0.len() + open.inputs.len();
        leaf.0.extend_from_slice(&self.described.0[open.inputs.start..]);
        self.forms.push(Form { site: open.site, counts: open.counts, leaf: leaf.0, inputs });
        FormId(self.forms.len() - 1)
    }

    /// Opens a call whose arguments have the lengths of the form's, and are given as bytes alone.
    #[inline]
    pub fn open_like(&mut self, id: FormId) {
        let Form { site, counts: [inputs, outputs], .. } = self.forms[id.0];
        self.weight += (inputs + outputs) * size_of::<Arg>();
        self.push(site, Some(id));
    }

    #[inline]
    pub fn input_bytes(&mut self, bytes: &[u8]) {
        self.frame.data.extend_from_slice(bytes);
        self.open.last_mut().expect("a call is open").data_at = self.frame.data.len();
    }

    #[inline]
    pub fn output_bytes(&mut self, bytes: &[u8]) {
        let (open, frame) = (self.open.last_mut().expect("a call is open"), &mut self.frame);
        if open.index + 1 == self.calls {
            frame.data.extend_from_slice(bytes);
        } else {
            open.late_at.get_or_insert(frame.late_data.len());
            frame.late_data.extend_from_slice(bytes);
        }
    }

    /// A call that was opened like another has been given its outputs if, and only if, it is answered.
    #[inline]
    pub fn close(&mut self, is_answered: bool) {
        let open = self.open.pop().expect("a call is open");
        match open.form {
            Some(id) if is_answered && open.index + 1 == self.calls => {
                self.frame.calls.0.extend_from_slice(&self.forms[id.0].leaf)
            }
            _ => self.close_any(open, is_answered),
        }
    }

    fn close_any(&mut self, open: Open, is_answered: bool) {
        if open.counts.iter().any(|&count| count > u16::MAX.into()) {
            self.refuse(Problem::Invalid("a call has more than 65,535 arguments".into()));
        }
        let (frame, held) = (&mut self.frame, self.calls - open.index - 1);
        let (counts, arguments) = match open.form.map(|id| &self.forms[id.0]) {
            Some(form) if is_answered => (form.counts, &form.leaf[form.inputs.start..]),
            Some(form) => ([form.counts[0], 0], &form.leaf[form.inputs.clone()]),
            None => (open.counts, &self.described.0[open.inputs.start..]),
        };
        let out = if held == 0 { &mut frame.calls } else { &mut frame.late_calls };
        let start = out.0.len();
        out.call(open.site.0, is_answered, held, counts).0.extend_from_slice(arguments);
        if open.index < self.spooled_calls
            && let Some(spool) = &mut self.spool
        {
            let outputs = frame.late_data.split_off(open.late_at.unwrap_or(frame.late_data.len()));
            self.weight += outputs.len();
            spool.overdue.insert(open.index as u32, [out.0.split_off(start), outputs]);
        } else if held > 0 {
            let (calls_end, data_end) = (out.0.len() as u32, frame.late_data.len());
            frame.late.push(Late {
                index: open.index as u32,
                at: [open.calls_at as u32, open.data_at as u32],
                bytes: [
                    start as u32..calls_end,
                    open.late_at.unwrap_or(data_end) as u32..data_end as u32,
                ],
            });
        }
        self.described.0.truncate(open.inputs.start);
    }

    /// Whether the task has outgrown what can be read back.
    #[inline]
    pub fn is_too_large(&self) -> bool {
        self.weight + self.frame.data.len() + self.frame.late_data.len() > TASK_LIMIT
    }

    /// Every call has been closed. `task` gives all but the calls, and `program` is the first one entered.
    pub fn finish(self, task: &Task, program: &str) -> Result<Frame, Problem> {
        task.check_names()?;
        if self.is_too_large() {
            return Err(Problem::TaskTooLarge);
        } else if let Some(problem) = self.problem {
            return Err(problem);
        }
        let tables_len = self.words.entries.0.len() + self.sites.entries.0.len();
        let [mut summary, mut tables] =
            [64, 64 + tables_len].map(|len| Output(Vec::with_capacity(len)));
        summary
            .number(KINDS.iter().take_while(|&&kind| kind != task.kind).count())
            .number(task.number as usize)
            .number(usize::from(task.complete) | usize::from(task.abended) << 1)
            .text(program)
            .text(&task.transaction)
            .text(&task.terminal);
        tables
            .text(&task.clock.map(|clock| clock.to_string()).unwrap_or_default())
            .text(&task.abend_code)
            .bytes(&self.words.entries.0)
            .bytes(&self.sites.entries.0);
        let Some(spool) = self.spool else { return Ok(self.frame.sealed(&summary.0, tables)) };
        let sides = spool.finish(self.frame).map_err(Problem::Io)?;
        Ok(Frame::of_spooled(sides, &summary.0, tables))
    }
}

pub(super) fn frame_of(task: &Task) -> Result<Frame, Problem> {
    encode(task, Encoder::new())
}

pub(crate) fn encode(task: &Task, mut encoder: Encoder) -> Result<Frame, Problem> {
    task.check()?;
    let mut open = Vec::new();
    for (index, call) in (1..).zip(&task.calls) {
        let site = encoder.site(&Site {
            command: call.command,
            module: &call.module,
            program: &call.program,
            has_entry_name: call.has_entry_name,
            resource: &call.resource,
            line: call.line,
            handle: call.handle,
            sql: task.sql_text(call),
            options: task.options(call),
        });
        encoder.open(site);
        for arg in task.inputs(call) {
            encoder.input(arg.key, task.bytes(arg), arg.sql, task.unset(arg));
        }
        open.push(call);
        while let Some(call) = open.pop_if(|call| call.end == index) {
            for arg in task.outputs(call) {
                encoder.output(arg.key, task.bytes(arg), arg.sql, task.unset(arg));
            }
            encoder.close(call.answered);
        }
    }
    encoder.finish(task, &task.calls[0].program)
}
