//! A few shared bytes in which a worker says what it is doing, for its parent to read if it dies or hangs.
//!
//! Updating them is a plain store, so naming the exit that crashed costs the others nothing.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use memmap2::MmapMut;
use tempfile::NamedTempFile;

const TEST: usize = 0;
const EXIT: usize = 4;
const LIBRARY: usize = 8;
const LEN: u64 = 12;

/// The worker's side. Each slot holds an index plus one, or zero.
pub struct Beacon(MmapMut);

impl Beacon {
    #[allow(unsafe_code)]
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().read(true).write(true).open(path)?;
        // SAFETY: the parent made this private file for this worker, never changes it, and reads it only by copying.
        Ok(Self(unsafe { MmapMut::map_mut(&file)? }))
    }

    /// For an engine that nobody watches.
    pub fn unwatched() -> io::Result<Self> {
        MmapMut::map_anon(LEN as usize).map(Self)
    }

    pub fn set_test(&mut self, test: Option<usize>) {
        self.swap(TEST, test);
    }

    /// Returns the exit that was running, because exits nest when a test plays a recording.
    pub fn set_exit(&mut self, exit: Option<usize>) -> Option<usize> {
        self.swap(EXIT, exit)
    }

    pub fn set_library_being_loaded(&mut self, library: Option<usize>) {
        self.swap(LIBRARY, library);
    }

    fn swap(&mut self, slot: usize, index: Option<usize>) -> Option<usize> {
        let before = read(&self.0, slot);
        self.0[slot..slot + 4]
            .copy_from_slice(&index.map_or(0, |index| index as u32 + 1).to_ne_bytes());
        before
    }
}

fn read(bytes: &[u8], slot: usize) -> Option<usize> {
    let value = u32::from_ne_bytes(*bytes.get(slot..)?.first_chunk()?);
    value.checked_sub(1).map(|index| index as usize)
}

/// The parent's side. Its name is removed once the worker has it open, so a killed run leaves no file.
pub(super) struct BeaconFile {
    file: File,
}

#[derive(Default)]
pub(super) struct LastSeen {
    pub test: Option<usize>,
    pub exit: Option<usize>,
    pub library: Option<usize>,
}

impl BeaconFile {
    pub fn create() -> io::Result<(Self, tempfile::TempPath)> {
        let (file, path) = NamedTempFile::with_prefix("zreplay-")?.into_parts();
        file.set_len(LEN)?;
        Ok((Self { file }, path))
    }

    pub fn last_seen(self) -> LastSeen {
        let mut bytes = Vec::new();
        match io::Read::read_to_end(&mut &self.file, &mut bytes) {
            Ok(_) => LastSeen {
                test: read(&bytes, TEST),
                exit: read(&bytes, EXIT),
                library: read(&bytes, LIBRARY),
            },
            Err(_) => LastSeen::default(),
        }
    }
}
