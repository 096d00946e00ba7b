//! A BMS logical message of one page, which ACCUM or PAGING begins and SEND PAGE ends.

use zreplay_data::ebcdic::BLANK;

use crate::bms::{Map, text_pieces};
use crate::{COLUMNS, Erase, POSITIONS, ROWS, Write};

const TOO_LONG: &str = "a BMS message of more than one page is not supported on a live terminal";

#[derive(Default)]
pub struct Message {
    /// ACCUM and PAGING, on which all its commands must agree.
    options: (bool, bool),
    page: Write,
    text: Option<Vec<u8>>,
    /// The first that no map has taken.
    next_row: usize,
    has_content: bool,
}

/// What a command adds.
pub enum Part<'a> {
    Map(&'a Map),
    Text(&'a [u8]),
    Control,
}

impl Message {
    pub fn new(options: (bool, bool)) -> Self {
        Self { options, ..Self::default() }
    }

    /// `write` is what the command would send alone. False if it does not suit the message so far.
    pub fn add(
        &mut self,
        options: (bool, bool),
        part: Part<'_>,
        mut write: Write,
    ) -> Result<bool, String> {
        let (accumulates, is_control) = (options.0, matches!(part, Part::Control));
        let is_mixed =
            !is_control && self.has_content && self.text.is_some() != matches!(part, Part::Text(_));
        if options != self.options || is_mixed {
            return Ok(false);
        } else if !accumulates && self.has_content {
            return Err(TOO_LONG.into());
        }
        match part {
            Part::Map(map) if accumulates => self.place(map, &mut write)?,
            Part::Text(text) => {
                let all =
                    self.text.take().map_or(text.into(), |it| [&it[..], &[BLANK], text].concat());
                self.page.pieces.clear();
                write.pieces = text_pieces(self.text.insert(all));
                if write.pieces.len() > ROWS {
                    return Err(TOO_LONG.into());
                }
            }
            _ => {}
        }
        self.has_content |= !is_control;
        if self.page.erase != Erase::All && write.erase != Erase::Nothing {
            self.page.erase = write.erase;
        }
        self.page.control = write.control;
        self.page.cursor = write.cursor.or(self.page.cursor);
        self.page.pieces.append(&mut write.pieces);
        Ok(true)
    }

    /// How far a floating map moves down, in positions.
    pub fn shift(&self, map: &Map) -> usize {
        if map.floats { self.next_row * COLUMNS } else { 0 }
    }

    fn place(&mut self, map: &Map, write: &mut Write) -> Result<(), String> {
        let rows = map.rows.clone().ok_or_else(|| {
            format!(
                "ACCUM needs {} to have a SIZE, and no JUSTIFY, TRAILER, LINE=SAME or COLUMN=NEXT",
                map.name
            )
        })?;
        let shift = self.shift(map);
        let (top, bottom) = (rows.start + shift / COLUMNS, rows.end + shift / COLUMNS);
        if top < self.next_row || bottom > ROWS {
            return Err(TOO_LONG.into());
        }
        self.next_row = bottom;
        write.pieces.iter_mut().for_each(|it| it.address = (it.address + shift) % POSITIONS);
        Ok(())
    }

    pub fn page(self) -> Write {
        self.page
    }
}
