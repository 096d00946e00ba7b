//! The event stream of docs/json.md: a header, then one event on each line.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zreplay_events::{Diagnostic, Event};

const FORMAT: &str = "zreplay-events";
const VERSION: u32 = 1;
const LONGEST_LINE: u64 = 512 << 20;

/// What the first line says of the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JsonHeader {
    pub partition: Option<JsonPartition>,
}

/// `--partition index/count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JsonPartition {
    pub index: usize,
    pub count: usize,
}

#[derive(Serialize, Deserialize)]
struct FirstLine<H> {
    format: String,
    version: u32,
    #[serde(flatten)]
    header: H,
}

pub struct JsonWriter<W>(W);

impl<W: Write> JsonWriter<W> {
    pub fn new(out: W, header: &JsonHeader) -> io::Result<Self> {
        let mut writer = Self(out);
        writer.line(&FirstLine { format: FORMAT.into(), version: VERSION, header })?;
        Ok(writer)
    }

    pub fn report(&mut self, event: &Event) -> io::Result<()> {
        self.line(event)
    }

    fn line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, value)?;
        writeln!(self.0)?;
        self.0.flush()
    }
}

/// Gives a stream's events one at a time. The last is `Finished`, or an error.
pub struct JsonReader<R> {
    pub header: JsonHeader,
    name: String,
    input: R,
    line: usize,
    has_ended: bool,
}

impl JsonReader<BufReader<File>> {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display();
        let file = File::open(path).map_err(|error| Diagnostic::new(format!("{name}: {error}")))?;
        Self::new(BufReader::new(file), name)
    }
}

impl<R: BufRead> JsonReader<R> {
    /// `name` is what errors call it.
    pub fn new(input: R, name: impl Display) -> Result<Self, Diagnostic> {
        let (header, name) = (JsonHeader::default(), name.to_string());
        let mut reader = Self { header, name, input, line: 0, has_ended: false };
        let text = reader.next_line()?.unwrap_or_default();
        // A later version's header may have another shape.
        let first = serde_json::from_str::<FirstLine<serde_json::Value>>(&text).ok();
        match first.filter(|first| first.format == FORMAT).map(|first| first.version) {
            Some(VERSION) => reader.header = reader.parse(&text)?,
            Some(other) => {
                return Err(reader.error(format!(
                    "the stream has version {other}, and this zreplay reads version {VERSION}"
                )));
            }
            None => return Err(reader.error("this is not what zreplay test --json writes")),
        }
        Ok(reader)
    }

    /// The next that is not blank.
    fn next_line(&mut self) -> Result<Option<String>, Diagnostic> {
        loop {
            let mut bytes = Vec::new();
            let read = (&mut self.input).take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            if matches!(read, Ok(0)) {
                return Ok(None);
            }
            self.line += 1;
            if read.map_err(|error| self.error(error))? as u64 == LONGEST_LINE {
                let limit = LONGEST_LINE >> 20;
                return Err(self.error(format!("the line is longer than the limit of {limit} MiB")));
            }
            let text = String::from_utf8(bytes).map_err(|_| self.error("the text is not UTF-8"))?;
            let text = text.trim_start_matches('\u{FEFF}').trim_end();
            if !text.is_empty() {
                return Ok(Some(text.into()));
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T, Diagnostic> {
        serde_json::from_str(text).map_err(|error| match error.is_eof() {
            true => self.error("the line is cut short, so the run did not finish"),
            false => self.error(error.to_string().replace(" at line 1 column ", " at column ")),
        })
    }

    fn next_event(&mut self) -> Result<Event, Diagnostic> {
        let Some(text) = self.next_line()? else {
            return Err(self.error("there is no \"finished\" event, so the run did not finish"));
        };
        let event = self.parse(&text)?;
        if matches!(event, Event::Finished { .. }) && self.next_line()?.is_some() {
            return Err(self.error("the stream goes on after its \"finished\" event"));
        }
        Ok(event)
    }

    fn error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::new(format!("{}:{}: {message}", self.name, self.line.max(1)))
    }
}

impl<R: BufRead> Iterator for JsonReader<R> {
    type Item = Result<Event, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let event = (!self.has_ended).then(|| self.next_event())?;
        self.has_ended = matches!(event, Ok(Event::Finished { .. }) | Err(_));
        Some(event)
    }
}
