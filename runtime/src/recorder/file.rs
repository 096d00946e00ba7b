//! The file that `--record` names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use zreplay_data::CodePage;
use zreplay_recording::{Encoder, Frame, Header, Reader, ZrecWriter};

/// A task with less data stays in memory, and starts no thread.
const BUFFER_LEN: usize = 1 << 20;

/// A task as a `.zrec` holds it, so that a worker can send it.
#[derive(Serialize, Deserialize)]
pub struct Encoded {
    codepage: u16,
    frame: Vec<u8>,
}

impl Encoded {
    pub(super) fn of(frame: &Frame, codepage: CodePage) -> Self {
        Self { codepage: codepage.number(), frame: frame.to_vec() }
    }
}

/// Threads can share one. Nothing is made or replaced until the first task has ended.
pub struct RecordingFile {
    path: PathBuf,
    folder: Arc<Path>,
    replaces: bool,
    started: Mutex<Option<Started>>,
}

struct Started {
    writer: ZrecWriter<File>,
    codepage: u16,
    tasks: usize,
}

impl RecordingFile {
    /// Fails now, before anything has run, if the file is in the way or cannot be made.
    pub fn prepare(path: &Path, may_replace: bool) -> Result<Self, String> {
        let replaces = path.symlink_metadata().is_ok();
        let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let file =
            Self { path: path.into(), folder: folder.into(), replaces, started: Mutex::default() };
        let is_ours = || Reader::open(path, CodePage::default()).is_ok_and(|it| it.is_ours());
        if replaces && !may_replace {
            return Err(file.error("it exists; add --overwrite to replace it"));
        } else if replaces && !(path.is_file() && is_ours()) {
            return Err(file.error("it is not a .zrec, and --overwrite replaces nothing else"));
        }
        let made = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        made.map_err(|error| file.error(error))?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn spool(&self, encoder: &mut Encoder) {
        encoder.spool_in(Arc::clone(&self.folder), BUFFER_LEN);
    }

    /// How many have been written.
    pub fn tasks(&self) -> usize {
        self.started().as_ref().map_or(0, |started| started.tasks)
    }

    /// Once this returns, the task survives the end of the process.
    pub(crate) fn append(&self, task: &Encoded) -> Result<(), String> {
        self.append_frame(&task.frame.clone().into(), task.codepage)
    }

    pub(super) fn append_frame(&self, frame: &Frame, theirs: u16) -> Result<(), String> {
        let mut slot = self.started();
        let started = match &mut *slot {
            Some(started) => started,
            None => slot.insert(self.start(theirs).map_err(|error| self.error(error))?),
        };
        let ours = started.codepage;
        if ours != theirs {
            return Err(self.error(format!("it is in code page {ours}, and a task in {theirs}")));
        }
        started.writer.append_frame(frame).map_err(|error| self.error(error))?;
        started.tasks += 1;
        Ok(())
    }

    fn started(&self) -> std::sync::MutexGuard<'_, Option<Started>> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self, codepage: u16) -> io::Result<Started> {
        // A reader may have the old file mapped, so it is never truncated.
        if self.replaces {
            fs::remove_file(&self.path)?;
        }
        let header = Header {
            codepage: CodePage::from_number(codepage).unwrap_or_default(),
            captured: None,
        };
        let writer = ZrecWriter::new(File::create_new(&self.path)?, &header)?;
        Ok(Started { writer, codepage, tasks: 0 })
    }

    pub(super) fn error(&self, problem: impl Display) -> String {
        format!("cannot record to {}: {problem}", self.path.display())
    }
}
