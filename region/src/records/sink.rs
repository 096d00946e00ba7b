//! A file being written, which is left as it was unless the writing is committed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use zreplay_runtime::interrupt::{Unfinished, uninterrupted};

pub struct Sink {
    file: File,
    undo: Undo,
    unfinished: Option<Unfinished>,
}

enum Undo {
    /// A device or a pipe, or else it has been committed.
    Nothing,
    Remove {
        temporary: TempPath,
        target: PathBuf,
    },
    TruncateTo(u64),
}

impl Sink {
    pub fn replacing(path: &Path) -> io::Result<Self> {
        let mut existing = None;
        if path.exists() {
            let sink = Self::extending(path)?;
            if matches!(sink.undo, Undo::Nothing) {
                return Ok(sink);
            }
            existing = Some(sink.file.metadata()?.permissions());
        }
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |path: &Path| File::create_new(path);
        let folder = target.parent().unwrap_or(&target);
        let (made, unfinished) = Unfinished::start(|| {
            let made = tempfile::Builder::new().prefix(".zreplay-").make_in(folder, create)?;
            let name = made.path().to_owned();
            Ok((made, move || _ = fs::remove_file(name)))
        })?;
        let (file, temporary) = made.into_parts();
        existing.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { file, undo: Undo::Remove { temporary, target }, unfinished: Some(unfinished) })
    }

    pub fn extending(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new().append(true).open(path)?;
        if !is_regular(path) {
            return Ok(Self { file, undo: Undo::Nothing, unfinished: None });
        }
        let (len, same) = (file.metadata()?.len(), file.try_clone()?);
        let ((), unfinished) = Unfinished::start(|| Ok(((), move || _ = same.set_len(len))))?;
        Ok(Self { file, undo: Undo::TruncateTo(len), unfinished: Some(unfinished) })
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.undo {
            // Nothing may be added once a signal has cut the file back.
            Undo::TruncateTo(_) => uninterrupted(|| self.file.write_all(bytes)),
            _ => self.file.write_all(bytes),
        }
    }

    pub fn commit(mut self) -> io::Result<()> {
        if let Undo::Remove { temporary, target } = std::mem::replace(&mut self.undo, Undo::Nothing)
        {
            uninterrupted(|| temporary.persist(target))?;
        }
        self.unfinished = None;
        Ok(())
    }
}

/// `/dev/stdout` may lead to a regular file, which is still not ours to replace.
pub fn is_regular(path: &Path) -> bool {
    path.is_file() && !path.starts_with("/dev/fd") && path.parent() != Some(Path::new("/dev"))
}

impl Drop for Sink {
    fn drop(&mut self) {
        if let Undo::TruncateTo(len) = self.undo
            && self.file.metadata().is_ok_and(|now| now.len() > len)
        {
            // The error that led here is the one to tell.
            let _ = self.file.set_len(len);
        }
    }
}
