//! Takes a long task's full buffers off its thread, so that the task neither grows in memory nor waits for the disk.
//!
//! A frame starts with its lengths, checksums and tables, so no byte's place is known until the task has ended. The calls
//! and the data therefore wait in two nameless files, merged and summed, and the system copies them into place.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread::{Builder, JoinHandle};

use crc32fast::Hasher;

use super::frame::Frame;

/// A task that is this far ahead of the disk waits for it.
const MOST_WAITING: usize = 16;

/// A part of a frame, and the indexes of the calls that began in it and are still open.
type Buffer = (Frame, Vec<u32>);

pub(super) struct Spool {
    full: SyncSender<Buffer>,
    emptied: Receiver<Frame>,
    writer: io::Result<JoinHandle<io::Result<[Side; 2]>>>,
    /// The encoding and the outputs of each call that was open when its buffer went, by its index.
    pub overdue: BTreeMap<u32, [Vec<u8>; 2]>,
}

/// All of a frame's calls, or all of its data.
pub(super) struct Side {
    file: File,
    runs: Vec<Run>,
}

/// So many bytes of the file, and then those of an overdue call.
#[derive(Default)]
struct Run {
    len: usize,
    checksum: Hasher,
    call: Option<u32>,
    overdue: Vec<u8>,
}

impl Spool {
    pub fn start(folder: PathBuf) -> Self {
        let ((full, buffers), (give_back, emptied)) = (sync_channel(MOST_WAITING), channel());
        let writer = Builder::new().spawn(move || write(&folder, &buffers, &give_back));
        Self { full, emptied, writer, overdue: BTreeMap::new() }
    }

    /// Leaves an empty buffer in its place.
    pub fn hand_over(&mut self, buffer: &mut Frame, open: Vec<u32>) {
        let empty = self.emptied.try_recv().unwrap_or_else(|_| buffer.as_roomy());
        // A writer that has failed takes no more, and `finish` says why.
        _ = self.full.send((std::mem::replace(buffer, empty), open));
    }

    pub fn finish(mut self, last: Frame) -> io::Result<[Side; 2]> {
        _ = self.full.send((last, Vec::new()));
        drop(self.full);
        let mut sides = self.writer?.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?;
        for (at, side) in sides.iter_mut().enumerate() {
            for run in &mut side.runs {
                if let Some(bytes) = run.call.and_then(|call| self.overdue.get_mut(&call)) {
                    run.overdue = std::mem::take(&mut bytes[at]);
                }
            }
        }
        Ok(sides)
    }
}

fn write(
    folder: &Path,
    buffers: &Receiver<Buffer>,
    give_back: &Sender<Frame>,
) -> io::Result<[Side; 2]> {
    let side = || tempfile::tempfile_in(folder).map(|file| Side { file, runs: Vec::new() });
    let (mut sides, mut joined) = ([side()?, side()?], Vec::new());
    for (mut buffer, open) in buffers {
        buffer.late.sort_by_key(|late| late.index);
        for (at, side) in sides.iter_mut().enumerate() {
            // Each late call's piece follows one of timely bytes, and one more of those comes last.
            let calls = buffer.late.iter().flat_map(|late| [None, Some(late.index)]).chain([None]);
            for (piece, call) in buffer.side(at).zip(calls) {
                joined.extend_from_slice(piece);
                if call.is_some_and(|call| open.binary_search(&call).is_ok()) {
                    side.append(&mut joined, call)?;
                }
            }
            side.append(&mut joined, None)?;
        }
        buffer.clear();
        _ = give_back.send(buffer);
    }
    Ok(sides)
}

impl Side {
    fn append(&mut self, bytes: &mut Vec<u8>, call: Option<u32>) -> io::Result<()> {
        let mut run = self.runs.pop_if(|it| it.call.is_none()).unwrap_or_default();
        run.checksum.update(bytes);
        self.runs.push(Run { len: run.len + bytes.len(), call, ..run });
        self.file.write_all(bytes).map(|()| bytes.clear())
    }

    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.len + run.overdue.len()).sum()
    }

    pub fn add_to(&self, checksum: &mut Hasher) {
        for run in &self.runs {
            checksum.combine(&run.checksum);
            checksum.update(&run.overdue);
        }
    }

    pub fn copy_to(&self, out: &mut impl Write) -> io::Result<()> {
        (&self.file).rewind()?;
        self.runs.iter().try_for_each(|run| {
            io::copy(&mut (&self.file).take(run.len as u64), out)?;
            out.write_all(&run.overdue)
        })
    }
}
