//! What a DD name stands for.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::records::{Framing, Shape};

/// `NAME=FILE` or `NAME=FILE,FORMAT`.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// In capitals.
    pub name: String,
    pub path: PathBuf,
    /// `None` if neither a suffix nor the file's extension says.
    pub format: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// UTF-8 lines.
    Text,
    /// Fixed or variable records, as the program declares them.
    Ebcdic,
    /// A descriptor before each record.
    Rdw,
    /// A descriptor before each record, and another before each block.
    Bdw,
}

impl Format {
    /// The one that is named, or else that the file's extension stands for.
    pub(crate) fn of(path: &Path, name: Option<&str>) -> Result<Option<Self>, &'static str> {
        let Some(name) = name else {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            return Ok((extension == "txt" || extension == "csv").then_some(Self::Text));
        };
        let format = FORMATS.iter().find(|format| name.eq_ignore_ascii_case(format.0));
        format.map(|it| Some(it.1)).ok_or("text, ebcdic, rdw or bdw")
    }

    /// How a new file is written.
    pub fn framing(format: Option<Self>, shape: Shape) -> Framing {
        match format {
            Some(Self::Text) => Framing::Text,
            Some(Self::Bdw) => Framing::Bdw,
            Some(Self::Ebcdic) | None if !shape.variable => Framing::Fixed,
            Some(Self::Ebcdic | Self::Rdw) | None => Framing::Rdw,
        }
    }
}

const FORMATS: [(&str, Format); 4] = [
    ("text", Format::Text),
    ("ebcdic", Format::Ebcdic),
    ("rdw", Format::Rdw),
    ("bdw", Format::Bdw),
];

impl FromStr for Allocation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, file) = (text.split_once('='))
            .filter(|(name, file)| !name.is_empty() && !file.is_empty())
            .ok_or("write NAME=FILE or NAME=FILE,FORMAT")?;
        let (path, format) = match file.rsplit_once(',') {
            Some((path, suffix)) if suffix.chars().all(char::is_alphanumeric) => {
                (PathBuf::from(path), Some(suffix))
            }
            _ => (PathBuf::from(file), None),
        };
        let format =
            Format::of(&path, format).map_err(|known| format!("after a comma comes {known}"))?;
        Ok(Self { name: name.to_uppercase(), path, format })
    }
}
