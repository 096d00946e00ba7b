//! One task's encoded bytes, in pieces, so that a long task is written with no further copy.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::FRAME_HEAD_LEN;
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
}

impl Frame {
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
        let words =
            [summary.len() as u32, self.len() as u32, crc32fast::hash(summary), body.finalize()];
        let words = words.map(u32::to_le_bytes).concat();
        let checksum = crc32fast::hash(&words).to_le_bytes();
        debug_assert_eq!(words.len() + checksum.len(), FRAME_HEAD_LEN);
        self.start = [&words[..], &checksum, summary, &self.start].concat();
        self
    }

    fn len(&self) -> usize {
        let calls = self.calls.0.len() + self.late_calls.0.len();
        self.start.len() + calls + self.data_len.0.len() + self.data.len() + self.late_data.len()
    }

    fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let calls = self.merged(0, &self.calls.0, &self.late_calls.0);
        let data = self.merged(1, &self.data, &self.late_data);
        [&self.start[..]].into_iter().chain(calls).chain([&self.data_len.0[..]]).chain(data)
    }

    fn merged<'a>(
        &'a self,
        side: usize,
        timely: &'a [u8],
        late: &'a [u8],
    ) -> impl Iterator<Item = &'a [u8]> {
        let mut from = 0;
        let rest = &timely[self.late.last().map_or(0, |it| it.at[side] as usize)..];
        let pair = move |it: &Late| {
            let (at, bytes) = (it.at[side] as usize, &it.bytes[side]);
            let before = &timely[std::mem::replace(&mut from, at)..at];
            [before, &late[bytes.start as usize..bytes.end as usize]]
        };
        self.late.iter().flat_map(pair).chain([rest])
    }

    pub(super) fn write(&self, out: impl Write) -> io::Result<()> {
        let is_one_piece = self.len() == self.start.len();
        let mut out = BufWriter::with_capacity(if is_one_piece { 0 } else { BUFFER_LEN }, out);
        self.pieces().try_for_each(|piece| out.write_all(piece))?;
        out.flush()
    }

    /// For a writer in another process.
    pub fn to_vec(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len());
        self.pieces().for_each(|piece| bytes.extend_from_slice(piece));
        bytes
    }

    /// The task, as a reader of the file will have it.
    pub fn read(&self) -> Result<Task, Problem> {
        super::read(&self.to_vec(), 0, Task::default())
    }
}

/// Takes back what [`Frame::to_vec`] has made.
impl From<Vec<u8>> for Frame {
    fn from(start: Vec<u8>) -> Self {
        Self { start, ..Self::default() }
    }
}
