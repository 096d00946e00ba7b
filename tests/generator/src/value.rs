//! Data items as z/OS stores them.

use zreplay_data::CodePage;

#[derive(Clone, Debug)]
pub struct Value {
    pub(crate) bytes: Vec<u8>,
    /// SQLTYPE and SQLLEN, should it be a host variable.
    pub(crate) sql_type: (u16, u16),
}

pub fn bytes(bytes: impl Into<Vec<u8>>) -> Value {
    let bytes = bytes.into();
    Value { sql_type: (452, bytes.len() as u16), bytes }
}

/// LOW-VALUES.
pub fn nulls(len: usize) -> Value {
    bytes(vec![0; len])
}

/// `PIC X(len)`.
pub fn text(text: &str, len: usize) -> Value {
    let encoded = CodePage::default().encode(&format!("{text:len$}")).expect("EBCDIC has it");
    assert_eq!(encoded.len(), len, "{text:?} is too long");
    bytes(encoded)
}

/// `PIC 9(digits)`.
pub fn zoned(number: u64, digits: usize) -> Value {
    text(&format!("{number:0digits$}"), digits)
}

/// A signed COMP-3 item of `digits` digits, `scale` of them decimals. `units` counts its last digit: 1250 is 12.50.
pub fn packed(units: i64, digits: usize, scale: u16) -> Value {
    let width = digits | 1;
    let mut nibbles: Vec<u8> =
        format!("{:0width$}", units.abs()).bytes().map(|d| d - b'0').collect();
    assert_eq!(nibbles.len(), width, "{units} has too many digits");
    nibbles.push(if units < 0 { 0xD } else { 0xC });
    let bytes = nibbles.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect();
    Value { bytes, sql_type: (484, (digits as u16) << 8 | scale) }
}

/// `PIC S9(4) COMP`.
pub fn halfword(number: i16) -> Value {
    Value { bytes: number.to_be_bytes().into(), sql_type: (500, 2) }
}

/// `PIC S9(9) COMP`.
pub fn fullword(number: i32) -> Value {
    Value { bytes: number.to_be_bytes().into(), sql_type: (496, 4) }
}

/// COMP-2, from its bytes.
pub fn long_float(bytes: [u8; 8]) -> Value {
    Value { bytes: bytes.into(), sql_type: (480, 8) }
}

/// A VARCHAR with room for `len` characters.
pub fn varchar(words: &str, len: usize) -> Value {
    let bytes = group([halfword(words.len() as i16), text(words, len)]).bytes;
    Value { bytes, sql_type: (448, len as u16) }
}

pub fn clob(words: &str) -> Value {
    let bytes = group([fullword(words.len() as i32), text(words, words.len())]).bytes;
    Value { bytes, sql_type: (408, 0) }
}

/// A host array, of its first element's type.
pub fn array<const N: usize>(elements: [Value; N]) -> Value {
    Value { sql_type: elements[0].sql_type, ..group(elements) }
}

pub fn group(items: impl IntoIterator<Item = Value>) -> Value {
    bytes(items.into_iter().flat_map(|item| item.bytes).collect::<Vec<_>>())
}

impl Value {
    /// As a LENGTH option gives it.
    pub(crate) fn length(&self) -> Value {
        halfword(self.bytes.len() as i16)
    }
}
