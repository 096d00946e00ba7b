//! What a terminal shows after a series of maps.

use zreplay_data::CodePage;
use zreplay_events::timeline::{self, Colour, ScreenSpan};

use crate::stream::displayable;
use crate::{COLUMNS, Erase, POSITIONS, Write};

const PROTECTED: u8 = 0x20;
const DISPLAY: u8 = 0x0C;
const BRIGHT: u8 = 0x08;
const REVERSE: u8 = 0xF2;
const UNDERSCORE: u8 = 0xF4;

pub(crate) fn is_dark(attribute: u8) -> bool {
    attribute & DISPLAY == DISPLAY
}

/// A field's attributes, as the data stream has them.
#[derive(Clone, Copy, Default)]
struct Look {
    basic: u8,
    color: u8,
    highlight: u8,
}

#[derive(Clone, Copy)]
enum Cell {
    Attribute(Look),
    Character(u8),
}

pub struct Screen {
    cells: Vec<Cell>,
    cursor: Option<usize>,
}

impl Default for Screen {
    fn default() -> Self {
        Self { cells: vec![Cell::Character(0); POSITIONS], cursor: None }
    }
}

impl Screen {
    /// Draws its pieces. A program's own orders are not drawn.
    pub fn draw(&mut self, write: &Write) {
        match write.erase {
            Erase::Nothing => {}
            Erase::Unprotected => self.cells = self.without(|attribute| attribute & PROTECTED == 0),
            Erase::All => *self = Self::default(),
        }
        self.cursor = write.cursor.or(self.cursor);
        for piece in &write.pieces {
            let (cell, given) = (&mut self.cells[piece.address % POSITIONS], piece.attributes);
            let look = match *cell {
                Cell::Attribute(look) if !piece.starts_field => Some(look),
                _ => given.basic.map(|_| Look::default()),
            };
            if let Some(look) = look {
                *cell = Cell::Attribute(Look {
                    basic: given.basic.unwrap_or(look.basic),
                    color: given.color.unwrap_or(look.color),
                    highlight: given.highlight.unwrap_or(look.highlight),
                });
            }
            for (address, &byte) in (piece.address + 1..).zip(&piece.data) {
                self.cells[address % POSITIONS] = Cell::Character(displayable(byte));
            }
        }
    }

    /// The 24 rows, without trailing blanks. Dark fields, such as passwords, are blank.
    pub fn lines(&self, codepage: CodePage) -> Vec<String> {
        let line = |row: &[Cell]| text(row, codepage).trim_end().to_owned();
        self.without(is_dark).chunks(COLUMNS).map(line).collect()
    }

    /// A span for each field's part of each row, unless it is protected, plain and blank.
    pub fn spans(&self, codepage: CodePage) -> timeline::Screen {
        let unformatted = Look { basic: PROTECTED, color: 0xF4, highlight: 0 };
        let (mut look, mut spans) = (self.last_look().unwrap_or(unformatted), Vec::new());
        for (row, cells) in (0..).zip(self.without(is_dark).chunks(COLUMNS)) {
            let mut column = 0;
            for run in cells.chunk_by(|a, b| a.look().is_none() && b.look().is_none()) {
                match run[0].look() {
                    Some(next) => look = next,
                    None => spans.extend(look.span((row, column), text(run, codepage))),
                }
                column += run.len() as u8;
            }
        }
        let cursor = self.cursor.map(|at| ((at % POSITIONS / COLUMNS) as u8, (at % COLUMNS) as u8));
        timeline::Screen { spans, cursor }
    }

    /// The last field wraps round to the top.
    fn last_look(&self) -> Option<Look> {
        self.cells.iter().rev().find_map(Cell::look)
    }

    /// The cells, with nulls in the fields whose attribute `is_emptied`.
    fn without(&self, is_emptied: impl Fn(u8) -> bool) -> Vec<Cell> {
        let mut current = self.last_look().unwrap_or_default();
        let keep = |cell: &Cell| {
            current = cell.look().unwrap_or(current);
            match cell {
                Cell::Character(_) if is_emptied(current.basic) => Cell::Character(0),
                _ => *cell,
            }
        };
        self.cells.iter().map(keep).collect()
    }
}

impl Cell {
    fn look(&self) -> Option<Look> {
        match *self {
            Self::Attribute(look) => Some(look),
            Self::Character(_) => None,
        }
    }
}

fn text(cells: &[Cell], codepage: CodePage) -> String {
    let shown = |cell: &Cell| match *cell {
        Cell::Character(byte @ 1..) => codepage.decode_char(byte),
        _ => ' ',
    };
    cells.iter().map(shown).collect()
}

impl Look {
    fn span(self, (row, column): (u8, u8), mut text: String) -> Option<ScreenSpan> {
        let (is_input, is_bright) = (self.basic & PROTECTED == 0, self.basic & DISPLAY == BRIGHT);
        let highlight = if is_dark(self.basic) { 0 } else { self.highlight };
        let (is_reversed, is_underlined) = (highlight == REVERSE, highlight == UNDERSCORE);
        if !is_input && !is_reversed && !is_underlined {
            text.truncate(text.trim_end().len());
        }
        // With no colour of its own, a field has one of the 3279's four base colours.
        let colour = match (self.color, is_input, is_bright) {
            (0xF1, ..) | (..0xF1 | 0xF8.., false, false) => Colour::Blue,
            (0xF2, ..) | (..0xF1 | 0xF8.., true, true) => Colour::Red,
            (0xF3, ..) => Colour::Pink,
            (0xF4, ..) | (..0xF1 | 0xF8.., true, false) => Colour::Green,
            (0xF5, ..) => Colour::Turquoise,
            (0xF6, ..) => Colour::Yellow,
            (0xF7, ..) | (..0xF1 | 0xF8.., false, true) => Colour::White,
        };
        (!text.is_empty()).then_some(ScreenSpan {
            row,
            column,
            text,
            colour,
            is_input,
            is_bright,
            is_reversed,
            is_underlined,
        })
    }
}
