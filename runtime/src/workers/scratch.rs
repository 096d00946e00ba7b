//! Temporary folders that go even if the worker that made them is killed.
//!
//! Their names start with that of the worker's beacon, so its parent can find them.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use tempfile::TempDir;

use crate::interrupt::Unfinished;

static PREFIX: OnceLock<OsString> = OnceLock::new();

pub struct ScratchFolder {
    folder: TempDir,
    _unfinished: Unfinished,
}

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        let (folder, _unfinished) = Unfinished::start(|| {
            let folder = TempDir::with_prefix(PREFIX.get_or_init(|| "zreplay-".into()))?;
            let path = folder.path().to_owned();
            Ok((folder, move || _ = fs::remove_dir_all(path)))
        })?;
        Ok(Self { folder, _unfinished })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(super) fn name_after(beacon: &Path) {
    PREFIX.get_or_init(|| beacon.file_name().unwrap_or_default().into());
}

/// For a worker that has ended.
pub(super) fn remove_those_named_after(beacon: &Path) {
    let (Some(folder), Some(prefix)) = (beacon.parent(), beacon.file_name()) else { return };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes()) {
            _ = fs::remove_dir_all(entry.path());
        }
    }
}
