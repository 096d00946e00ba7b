//! Operands as bytes, and the functions whose results are text.

use zreplay_data::ebcdic::BLANK;
use zreplay_ir::{Operand, TextCall, TextFunction};

use super::Evaluator;
use crate::symbolic::shadow::Cell;
use crate::symbolic::term::Term;

pub struct Text {
    pub cells: Vec<Cell>,
    /// If it may be shorter than its cells, the rest of which are then blanks.
    pub len: Option<Term>,
}

impl From<Vec<Cell>> for Text {
    fn from(cells: Vec<Cell>) -> Self {
        Self { cells, len: None }
    }
}

fn plain(bytes: &[u8]) -> Vec<Cell> {
    bytes.iter().copied().map(Cell::Plain).collect()
}

fn is_lower_case(byte: u8) -> bool {
    matches!(byte, 0x81..=0x89 | 0x91..=0x99 | 0xA2..=0xA9)
}

impl<'a> Evaluator<'a> {
    pub(super) fn text(&mut self, operand: &'a Operand) -> Option<Text> {
        let text = match operand {
            _ if operand.is_national() => return None,
            Operand::Place(place) => return Some(self.read(place)?.into()),
            Operand::Text(bytes) | Operand::Repeated(bytes) => Some(plain(bytes).into()),
            Operand::Fixed { value, digits, .. } => self.digits_of(value, *digits).map(Text::from),
            Operand::Function(call) => self.text_call(call),
            Operand::National(_) | Operand::Float(_) => None,
        };
        text.or_else(|| {
            self.state.now.is_guess = true;
            // Its length is a guess too, and that may move what follows it.
            Some(plain(&self.view.raw(operand)?).into())
        })
    }

    /// Holds its length at its value.
    pub(super) fn raw(&mut self, operand: &'a Operand) -> Option<Vec<Cell>> {
        let Text { mut cells, len } = self.text(operand)?;
        if let Some(len) = len {
            cells.truncate(self.pin(len) as usize);
        }
        Some(cells)
    }

    /// As [`Self::text`], but a numeric item is its unsigned digits.
    pub(super) fn characters(&mut self, operand: &'a Operand) -> Option<Text> {
        let text = self.text(operand)?;
        let Operand::Place(place) = operand else { return Some(text) };
        Some(self.as_text(&place.kind, &text.cells)?.into())
    }

    fn text_call(&mut self, call: &'a TextCall) -> Option<Text> {
        let first = call.arguments.first()?;
        let mut text = match call.function {
            TextFunction::UpperCase | TextFunction::LowerCase => {
                let to_lower = if call.function == TextFunction::UpperCase { 0 } else { 0x40 };
                let change = |it: u8| if is_lower_case(it ^ to_lower) { it ^ 0x40 } else { it };
                let Text { cells, len } = self.text(first)?;
                let bytes = self.bytes(&cells).into_iter();
                Text {
                    cells: bytes.map(|it| self.cell(self.t.translate(it, change))).collect(),
                    len,
                }
            }
            TextFunction::Reverse => self.raw(first)?.into_iter().rev().collect::<Vec<_>>().into(),
            TextFunction::Trim | TextFunction::TrimLeading | TextFunction::TrimTrailing => {
                let cells = self.raw(first)?;
                self.trim(cells, call.function)
            }
            TextFunction::ContentOf => self.text(first)?,
            _ => return None,
        };
        let Some(start) = &call.start else { return Some(text) };
        if let Some(len) = text.len {
            text.cells.truncate(self.pin(len) as usize);
        }
        let rest = text.cells.get(usize::try_from(self.pinned(start)? - 1).ok()?..)?;
        let len = match &call.len {
            Some(len) => usize::try_from(self.pinned(len)?).ok()?,
            None => rest.len(),
        };
        Some(rest.get(..len)?.to_vec().into())
    }

    /// Text that is not all blanks keeps its number of leading blanks.
    fn trim(&mut self, mut cells: Vec<Cell>, function: TextFunction) -> Text {
        let t = self.t;
        let mut blanks: Vec<_> = self.bytes(&cells).into_iter().map(|it| t.is(it, BLANK)).collect();
        let is_empty = t.all(blanks.iter().copied());
        if function != TextFunction::TrimTrailing && !cells.is_empty() {
            let lead = blanks.iter().position(|&it| !t.holds(it)).unwrap_or(0);
            let leads = t.and(t.all(blanks.drain(..lead)), t.not(blanks[0]));
            self.assume(t.or(leads, is_empty));
            cells.drain(..lead);
        }
        let len = match function {
            TextFunction::TrimLeading => t.choose(is_empty, t.size(0), t.size(cells.len())),
            _ => (blanks.iter().zip(1..))
                .fold(t.size(0), |len, (&it, end)| t.choose(it, len, t.size(end))),
        };
        Text { cells, len: Some(len) }
    }
}
