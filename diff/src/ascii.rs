//! Converts a record that was written off the mainframe to the one that z/OS would hold, field by field.

use zreplay_data::{Encoding, Kind, Numeric};
use zreplay_region::Shape;
use zreplay_runtime::View;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Character,
    SignedDigit,
    /// Of a packed or binary number.
    Kept,
}

pub struct Ascii {
    bytes: Vec<Byte>,
    /// By ISO 8859-1 code.
    characters: Vec<Option<u8>>,
}

impl Ascii {
    pub fn new(View { layout, item, .. }: View, shape: Shape) -> Result<Self, String> {
        if shape.variable {
            return Err("only fixed records can be read as ascii".into());
        }
        let byte_at = |at: u32| {
            let mut first = None;
            for field in layout.fields_at(item, at).into_iter().filter(|it| !it.slack) {
                let name = || field.name(layout);
                let byte = role(&layout[field.item].kind, at, &field.bytes)
                    .ok_or_else(|| format!("the form of {} differs between compilers", name()))?;
                if (*first.get_or_insert(byte) == Byte::Kept) != (byte == Byte::Kept) {
                    return Err(format!("the bytes of {} may be text or a number", name()));
                }
            }
            Ok(first.unwrap_or(Byte::Kept))
        };
        let bytes = (0..shape.max_len as u32).map(byte_at).collect::<Result<_, String>>()?;
        let encode = |code| shape.codepage.encode(&char::from(code).to_string()).ok()?.pop();
        Ok(Self { bytes, characters: (0..=u8::MAX).map(encode).collect() })
    }

    pub fn convert(&self, record: &mut [u8]) -> Result<(), String> {
        for (byte, role) in record.iter_mut().zip(&self.bytes) {
            *byte = match (role, *byte) {
                (Byte::Kept, code) => code,
                (Byte::SignedDigit, b'{') => 0xC0,
                (Byte::SignedDigit, b'}') => 0xD0,
                (Byte::SignedDigit, code @ b'0'..=b'9') => 0xC0 + (code - b'0'),
                (Byte::SignedDigit, code @ b'p'..=b'y') => 0xD0 + (code - b'p'),
                // The signs A to R are the same letters in EBCDIC.
                (_, code) => self.characters[usize::from(code)]
                    .ok_or_else(|| format!("the code page lacks {:?}", char::from(code)))?,
            };
        }
        Ok(())
    }
}

fn role(kind: &Kind, at: u32, field: &std::ops::Range<u32>) -> Option<Byte> {
    match kind {
        Kind::Number(Numeric { encoding: Encoding::Zoned(sign), signed, .. }) => {
            let place = if sign.leading { field.start } else { field.end - 1 };
            let is_sign = *signed && !sign.separate && at == place;
            Some(if is_sign { Byte::SignedDigit } else { Byte::Character })
        }
        Kind::Number(Numeric { encoding: Encoding::Packed | Encoding::Binary, .. }) => {
            Some(Byte::Kept)
        }
        Kind::Group | Kind::Text { .. } | Kind::TextEdited(_) | Kind::NumberEdited(_) => {
            Some(Byte::Character)
        }
        _ => None,
    }
}
