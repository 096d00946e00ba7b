//! The 3270 data stream, in both directions.

use zreplay_data::ebcdic::BLANK;

use crate::POSITIONS;

const WRITE: u8 = 0xF1;
const ERASE_WRITE: u8 = 0xF5;
const SET_ADDRESS: u8 = 0x11;
const ERASE_UNPROTECTED: u8 = 0x12;
const INSERT_CURSOR: u8 = 0x13;
const START_FIELD: u8 = 0x1D;
const START_EXTENDED_FIELD: u8 = 0x29;
const MODIFY_FIELD: u8 = 0x2C;

/// What a write does before its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Erase {
    #[default]
    Nothing,
    Unprotected,
    All,
}

/// `None` leaves one as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub basic: Option<u8>,
    pub color: Option<u8>,
    pub highlight: Option<u8>,
}

/// An attribute byte and the data behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub address: usize,
    /// Otherwise it changes a field that is on the screen already.
    pub starts_field: bool,
    pub attributes: Attributes,
    pub data: Vec<u8>,
}

/// One message to a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Write {
    pub erase: Erase,
    /// The bits of the write control character.
    pub control: u8,
    pub pieces: Vec<Piece>,
    /// A program's own orders and text, which follow the pieces.
    pub orders: Vec<u8>,
    pub cursor: Option<usize>,
}

impl Write {
    pub const ALARM: u8 = 0x04;
    pub const FREE_KEYBOARD: u8 = 0x02;
    pub const RESET_MODIFIED: u8 = 0x01;

    /// `is_extended` says that the terminal takes colours and highlighting.
    pub fn encode(&self, is_extended: bool) -> Vec<u8> {
        let command = if self.erase == Erase::All { ERASE_WRITE } else { WRITE };
        let mut bytes = vec![command, graphic(self.control)];
        if self.erase == Erase::Unprotected {
            bytes.extend(order(SET_ADDRESS, 0).into_iter().chain(order(ERASE_UNPROTECTED, 0)));
        }
        for Piece { address, starts_field, attributes, data } in &self.pieces {
            let basic = attributes.basic.map(graphic);
            let pairs = [(0xC0, basic), (0x41, attributes.highlight), (0x42, attributes.color)];
            let pairs: Vec<_> = pairs.iter().filter_map(|it| Some([it.0, it.1?])).collect();
            if is_extended && !pairs.is_empty() {
                bytes.extend(order(SET_ADDRESS, *address));
                bytes.push(if *starts_field { START_EXTENDED_FIELD } else { MODIFY_FIELD });
                bytes.push(pairs.len() as u8);
                bytes.extend(pairs.concat());
            } else if let Some(basic) = basic {
                bytes.extend(order(SET_ADDRESS, *address).into_iter().chain([START_FIELD, basic]));
            } else {
                bytes.extend(order(SET_ADDRESS, address + 1));
            }
            bytes.extend(data.iter().copied().map(displayable));
        }
        bytes.extend(&self.orders);
        if let Some(cursor) = self.cursor {
            bytes.extend(order(SET_ADDRESS, cursor).into_iter().chain([INSERT_CURSOR]));
        }
        bytes
    }
}

/// A field's data is never taken for an order.
pub(crate) fn displayable(byte: u8) -> u8 {
    if byte == 0 || (BLANK..0xFF).contains(&byte) { byte } else { BLANK }
}

/// Six bits, with the two above them that make a letter, a digit or a sign of it.
fn graphic(bits: u8) -> u8 {
    match bits & 0x3F {
        bits @ (0x01..=0x09 | 0x11..=0x19 | 0x22..=0x29 | 0x30..=0x39) => bits | 0xC0,
        bits => bits | 0x40,
    }
}

fn order(code: u8, address: usize) -> [u8; 3] {
    let address = address % POSITIONS;
    [code, graphic((address >> 6) as u8), graphic(address as u8)]
}

fn address(high: u8, low: u8) -> Result<usize, String> {
    let address = match high & 0xC0 {
        0 => usize::from(high) << 8 | usize::from(low),
        _ => usize::from(high & 0x3F) << 6 | usize::from(low & 0x3F),
    };
    let beyond = || format!("the terminal sent address {address}, which is beyond the screen");
    (address < POSITIONS).then_some(address).ok_or_else(beyond)
}

/// What an attention key sends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    pub aid: u8,
    pub cursor: usize,
    /// All that follows the cursor's address.
    pub data: Vec<u8>,
}

impl Input {
    pub fn decode(record: &[u8]) -> Result<Self, String> {
        let input = match *record {
            [aid] => Self { aid, ..Self::default() },
            [aid, high, low, ref data @ ..] => {
                Self { aid, cursor: address(high, low)?, data: data.into() }
            }
            _ => return Err("the terminal sent a message that is cut short".into()),
        };
        input.fields()?;
        Ok(input)
    }

    /// CLEAR and the PA keys send only themselves.
    pub fn has_cursor(&self) -> bool {
        let key = zreplay_calls::cics::aid_by_byte(self.aid);
        key.is_some_and(|key| key.name == "ENTER" || key.name.starts_with("PF"))
    }

    /// The modified fields, each with the address of its first character. An unformatted screen has none.
    pub fn fields(&self) -> Result<Vec<(usize, &[u8])>, String> {
        let next_order = |bytes: &[u8]| {
            bytes.iter().position(|&byte| byte == SET_ADDRESS).unwrap_or(bytes.len())
        };
        let (mut fields, mut rest) = (Vec::new(), &self.data[next_order(&self.data)..]);
        while let [_, high, low, after @ ..] = rest {
            let (text, more) = after.split_at(next_order(after));
            fields.push((address(*high, *low)?, text));
            rest = more;
        }
        rest.is_empty().then_some(fields).ok_or("the terminal sent half an address".into())
    }

    /// The text that was typed first on the screen.
    pub fn leading_text(&self) -> &[u8] {
        let text = match &self.data[..] {
            [SET_ADDRESS, _, _, text @ ..] | text => text,
        };
        text.split(|&byte| byte == SET_ADDRESS).next().unwrap_or_default()
    }

    /// Turns a to z into capitals, and leaves addresses alone.
    pub fn capitalize(&mut self) {
        let mut bytes = self.data.iter_mut();
        while let Some(byte) = bytes.next() {
            match *byte {
                SET_ADDRESS => drop(bytes.nth(1)),
                0x81..=0x89 | 0x91..=0x99 | 0xA2..=0xA9 => *byte += 0x40,
                _ => {}
            }
        }
    }
}
