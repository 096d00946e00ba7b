//! One task's encoded bytes, in pieces, so that a long task is written with no further copy.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::FRAME_HEAD_LEN;
use super::spool::Side;
use crate::{Problem, Task};

/// A frame no longer than this is joined, and so handed over in a single write.
const BUFFER_LEN: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Output(pub Vec<u8>);

impl Output {
    #[inline]
    pub fn number(&mut self, mut number: usize) -> &mut Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    /// Reads back one that has only numbers.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |n, it| n << 7 | usize::from(it & 0x7F));
        self.0.split_inclusive(|byte| *byte < 0x80).map(number)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.number(bytes.len()).0.extend_from_slice(bytes);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// What precedes a call's arguments.
    pub fn call(
        &mut self,
        site: usize,
        answered: bool,
        held: usize,
        counts: [usize; 2],
    ) -> &mut Self {
        self.number(site << 1 | usize::from(answered)).number(held);
        self.number(counts[0]).number(counts[1])
    }
}

/// A call that holds others. Each pair is for the calls and for the data.
pub(super) struct Late {
    pub index: u32,
    pub at: [u32; 2],
    pub bytes: [Range<u32>; 2],
}

#[derive(Default)]
pub struct Frame {
    /// All that precedes the calls.
    start: Vec<u8>,
    pub(super) calls: Output,
    data_len: Output,
    pub(super) data: Vec<u8>,
    pub(super) late: Vec<Late>,
    pub(super) late_calls: Output,
    pub(super) late_data: Vec<u8>,
    /// The calls and the data of a long task, which are then not in memory.
    spooled: Option<Box<[Side; 2]>>,
}

impl Frame {
    pub(super) fn as_roomy(&self) -> Self {
        let calls = Output(Vec::with_capacity(self.calls.0.capacity()));
        Self { calls, data: Vec::with_capacity(self.data.capacity()), ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        self.late.clear();
        for bytes in
            [&mut self.calls.0, &mut self.data, &mut self.late_calls.0, &mut self.late_data]
        {
            bytes.clear();
        }
    }

    pub(super) fn of_spooled(sides: [Side; 2], summary: &[u8], mut tables: Output) -> Self {
        let (mut data_len, mut body) = (Output::default(), crc32fast::Hasher::new());
        let mut len = 0;
        for (before, side) in [&mut tables, &mut data_len].into_iter().zip(&sides) {
            body.update(&before.number(side.len()).0);
            side.add_to(&mut body);
            len += before.0.len() + side.len();
        }
        let start = headed(summary, len, body.finalize(), &tables.0);
        Self { start, data_len, spooled: Some(Box::new(sides)), ..Self::default() }
    }

    pub(super) fn sealed(mut self, summary: &[u8], mut tables: Output) -> Self {
        self.late.sort_by_key(|late| late.index);
        tables.number(self.calls.0.len() + self.late_calls.0.len());
        self.data_len.number(self.data.len() + self.late_data.len());
        self.start = tables.0;
        // Checksums are quickest over long pieces.
        if self.len() <= BUFFER_LEN {
            self = self.to_vec().into();
        }
        let mut body = crc32fast::Hasher::new();
        self.pieces().for_each(|piece| body.update(piece));
        self.start = headed(summary, self.len(), body.finalize(), &self.start);
        self
    }

    fn len(&self) -> usize {
        let calls = self.calls.0.len() + self.late_calls.0.len();
        self.start.len() + calls + self.data_len.0.len() + self.data.len() + self.late_data.len()
    }

    fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let (calls, data) = (self.side(0), self.side(1));
        [&self.start[..]].into_iter().chain(calls).chain([&self.data_len.0[..]]).chain(data)
    }

    /// The calls, or the data, with the late pieces in their places. `late` is in order.
    pub(super) fn side(&self, side: usize) -> impl Iterator<Item = &[u8]> {
        let (timely, late) =
            [(&self.calls.0, &self.late_calls.0), (&self.data, &self.late_data)][side];
        let mut from = 0;
        let rest = &timely[self.late.last().map_or(0, |it| it.at[side] as usize)..];
        let pair = move |it: &Late| {
            let (at, bytes) = (it.at[side] as usize, &it.bytes[side]);
            let before = &timely[std::mem::replace(&mut from, at)..at];
            [before, &late[bytes.start as usize..bytes.end as usize]]
        };
        self.late.iter().flat_map(pair).chain([rest])
    }

    pub(super) fn write(&self, mut out: impl Write) -> io::Result<()> {
        if let Some(sides) = &self.spooled {
            for (before, side) in [&self.start, &self.data_len.0].into_iter().zip(&**sides) {
                out.write_all(before)?;
                side.copy_to(&mut out)?;
            }
            return out.flush();
        }
        let is_one_piece = self.len() == self.start.len();
        let mut out = BufWriter::with_capacity(if is_one_piece { 0 } else { BUFFER_LEN }, out);
        self.pieces().try_for_each(|piece| out.write_all(piece))?;
        out.flush()
    }

    /// For a writer in another process. Its encoder must have had no folder to spool in.
    pub fn to_vec(&self) -> Vec<u8> {
        assert!(self.spooled.is_none(), "a spooled frame can only be written");
        let mut bytes = Vec::with_capacity(self.len());
        self.pieces().for_each(|piece| bytes.extend_from_slice(piece));
        bytes
    }

    /// The task, as a reader of the file will have it.
    pub fn read(&self) -> Result<Task, Problem> {
        super::read(&self.to_vec(), 0, Task::default())
    }
}

fn headed(summary: &[u8], body_len: usize, body_checksum: u32, start: &[u8]) -> Vec<u8> {
    let words = [summary.len() as u32, body_len as u32, crc32fast::hash(summary), body_checksum];
    let words = words.map(u32::to_le_bytes).concat();
    let checksum = crc32fast::hash(&words).to_le_bytes();
    debug_assert_eq!(words.len() + checksum.len(), FRAME_HEAD_LEN);
    [&words[..], &checksum, summary, start].concat()
}

/// Takes back what [`Frame::to_vec`] has made.
impl From<Vec<u8>> for Frame {
    fn from(start: Vec<u8>) -> Self {
        Self { start, ..Self::default() }
    }
}
