//! Standard output, and files that are never seen half written.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use zreplay_events::Diagnostic;
use zreplay_region::is_regular;
use zreplay_runtime::Diagnostics;
use zreplay_runtime::interrupt::uninterrupted;

pub fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn printed(result: io::Result<()>) -> Result<(), Diagnostics> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(vec![Diagnostic::new(error)])
        }
        _ => Ok(()),
    }
}

/// After an error of either kind, the file is as it was.
pub fn write_whole(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<Result<(), Diagnostics>>,
) -> io::Result<Result<(), Diagnostics>> {
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    if path.exists() && !is_regular(path) {
        let mut out = BufWriter::new(std::fs::File::create(path)?);
        return contents(&mut out).and_then(|outcome| out.flush().map(|()| outcome));
    }
    let mut out = BufWriter::new(AtomicWriteFile::open(path)?);
    let outcome = contents(&mut out)?;
    if outcome.is_ok() {
        let file = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        uninterrupted(|| file.commit())?;
    }
    Ok(outcome)
}

/// A report's file.
pub struct ReportFile(PathBuf);

impl ReportFile {
    /// Makes its folder, and removes an earlier run's report, which must not pass for this one's.
    pub fn prepare(path: &Path) -> Result<Self, Diagnostics> {
        let file = Self::replacing(path)?;
        if is_regular(path) {
            std::fs::remove_file(path).map_err(|error| file.error(error))?;
        }
        Ok(file)
    }

    /// Makes its folder. An earlier file stays until the new one is whole.
    pub fn replacing(path: &Path) -> Result<Self, Diagnostics> {
        let file = Self(path.into());
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| file.error(error))?;
        Ok(file)
    }

    pub fn write(
        self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostics> {
        write_whole(&self.0, |out| contents(out).map(Ok)).map_err(|error| self.error(error))?
    }

    fn error(&self, error: io::Error) -> Diagnostics {
        vec![Diagnostic::new(format!("{}: {error}", self.0.display()))]
    }
}
