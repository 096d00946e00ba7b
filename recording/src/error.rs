//! Why a recording cannot be read, and the limits on what is read.

use std::path::PathBuf;

/// The most that one record may expand to.
pub(crate) const RECORD_LIMIT: usize = 32 << 20;
/// The most memory that one task may take.
pub(crate) const TASK_LIMIT: usize = 1 << 30;
/// The most bytes of a JSON form, which is read whole.
pub(crate) const JSON_LIMIT: usize = 1 << 30;
/// The most bytes in a line of the text form: room for the largest record in hexadecimal.
pub(crate) const LINE_LIMIT: usize = 4 * RECORD_LIMIT;
/// The most calls that may be open at once.
pub(crate) const DEPTH_LIMIT: usize = 1000;
/// The most bytes in the name of a program or a resource.
pub(crate) const NAME_LIMIT: usize = 255;

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), place.map(|place| place.to_string()).unwrap_or_default())]
pub struct Error {
    pub path: PathBuf,
    pub place: Option<Place>,
    pub problem: Problem,
}

/// Where a fault is, in its format's terms. All but an offset count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Offset(usize),
    Line(usize),
    Record(usize),
    Task(usize),
}

/// As it follows the file's name.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Offset(offset) => write!(f, ": offset {offset}"),
            Self::Line(line) => write!(f, ":{line}"),
            Self::Record(record) => write!(f, ": record {record}"),
            Self::Task(task) => write!(f, ": task {task}"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("the recording holds no tasks")]
    Empty,
    #[error("this is not a recording in IBM's forms (.plbck, .rec, .zdata), Test4z's, or .zrec's")]
    NotARecording,
    #[error("the text is not UTF-8; save it as that")]
    NotUtf8,
    #[error("{0}")]
    Json(serde_json::Error),
    #[error("{0}")]
    Invalid(String),
    #[error("the recording is of version {0}, and this zreplay reads only version 1")]
    Version(String),
    #[error("a name is longer than the limit of {NAME_LIMIT} bytes")]
    NameTooLong,
    #[error("the file is cut short inside this record")]
    CutShort,
    #[error("unknown record family {0:?}; the known ones are CIC, DB2, DLI, PGM, QSM, BTC and IMS")]
    UnknownFamily(String),
    #[error("unknown {what} {name:?}")]
    Unknown { what: &'static str, name: String },
    #[error("damaged record: {0}")]
    Damaged(&'static str),
    #[error("the record expands to more than the limit of {} MiB", RECORD_LIMIT >> 20)]
    RecordTooLarge,
    #[error("the task expands to more than the limit of {} MiB", TASK_LIMIT >> 20)]
    TaskTooLarge,
    #[error("calls nest deeper than the limit of {DEPTH_LIMIT}")]
    TooDeep,
    #[error("a recording in JSON is larger than the limit of {} MiB", JSON_LIMIT >> 20)]
    JsonTooLarge,
    #[error("the line is longer than the limit of {} MiB", LINE_LIMIT >> 20)]
    LineTooLong,
}

/// A problem at an offset, in a file that only the caller can name.
#[derive(Debug)]
pub(crate) struct Fault {
    pub offset: usize,
    pub problem: Problem,
}

impl Problem {
    pub(crate) fn encode(codepage: zreplay_data::CodePage, text: &str) -> Result<Vec<u8>, Self> {
        codepage.encode(text).map_err(|error| Self::Invalid(error.to_string()))
    }

    pub(crate) fn at(self, offset: usize) -> Fault {
        Fault { offset, problem: self }
    }
}
