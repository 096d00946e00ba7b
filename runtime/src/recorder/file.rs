//! The file that `--record` names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use zreplay_data::CodePage;
use zreplay_recording::{Encoder, Frame, Header, Reader, ZrecWriter};

use crate::interrupt::uninterrupted;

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
    file: File,
    codepage: u16,
    tasks: usize,
}

impl Started {
    /// Takes back a task that the disk has no room for.
    fn append(&mut self, frame: &Frame) -> io::Result<()> {
        let whole = self.file.metadata()?.len();
        self.writer.append_frame(frame).inspect_err(|_| _ = self.file.set_len(whole))?;
        self.tasks += 1;
        Ok(())
    }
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
        let Some(started) = &mut *slot else {
            let started = uninterrupted(|| self.start(frame, theirs));
            *slot = Some(started.map_err(|error| self.error(error))?);
            return Ok(());
        };
        let ours = started.codepage;
        if ours != theirs {
            return Err(self.error(format!("it is in code page {ours}, and a task in {theirs}")));
        }
        uninterrupted(|| started.append(frame)).map_err(|error| self.error(error))
    }

    fn started(&self) -> std::sync::MutexGuard<'_, Option<Started>> {
        self.started.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The file gets its name, and replaces an older one, only once it holds a whole task.
    fn start(&self, first: &Frame, codepage: u16) -> io::Result<Started> {
        let create = |path: &Path| File::create_new(path);
        let made = tempfile::Builder::new().prefix(".zreplay-").make_in(&self.folder, create)?;
        let (file, temporary) = made.into_parts();
        let header = Header {
            codepage: CodePage::from_number(codepage).unwrap_or_default(),
            captured: None,
        };
        let writer = ZrecWriter::new(file.try_clone()?, &header)?;
        let mut started = Started { writer, file, codepage, tasks: 0 };
        started.append(first)?;
        match self.replaces {
            true => temporary.persist(&self.path)?,
            false => temporary.persist_noclobber(&self.path)?,
        }
        Ok(started)
    }

    pub(super) fn error(&self, problem: impl Display) -> String {
        format!("cannot record to {}: {problem}", self.path.display())
    }
}
