//! Lowers MOVE and INITIALIZE. A constant is moved once, here, by the general path, and kept as bytes.

use std::sync::{Arc, OnceLock};

use zreplay_data::ebcdic::BLANK;
use zreplay_data::moves::scale_of;
use zreplay_data::{Editing, Encoding, Kind, Numeric};
use zreplay_ir::{Int, Length, Operand, Place};

use super::code::{Address, Field, Op, Register};
use super::lower::Lowering;
use crate::general::{Reader, is_plain_copy};

/// The longest constant that is kept padded to its target's length.
pub(super) const MAX_IMAGE: u32 = 256;

pub(super) fn is_constant(operand: &Operand) -> bool {
    matches!(
        operand,
        Operand::Text(_)
            | Operand::National(_)
            | Operand::Repeated(_)
            | Operand::Fixed { value: Int::Constant(_), .. }
    )
}

/// Whether an operand is constant text that loses nothing when it is kept at this length.
pub(super) fn fits_as_constant(operand: &Operand, len: u32) -> bool {
    match operand {
        Operand::Text(text) => text.len() <= len as usize,
        other => matches!(other, Operand::Repeated(_)),
    }
}

/// The byte of SPACES, ZEROS and the like.
pub(super) fn repeated_byte(operand: &Operand) -> Option<u8> {
    match operand {
        Operand::Repeated(pattern) if pattern.len() == 1 => Some(pattern[0]),
        _ => None,
    }
}

fn is_zoned(kind: &Kind) -> bool {
    matches!(kind, Kind::Number(Numeric { encoding: Encoding::Zoned(_), .. }))
}

impl Lowering<'_> {
    pub fn initialize(&mut self, target: &Place) -> Option<()> {
        let (to, len) = self.fixed(target)?;
        self.emit(Op::Initialize { to, len, template: self.code.templates.len() as u32 });
        self.code.templates.push(OnceLock::new());
        Some(())
    }

    pub fn move_operand(&mut self, from: &Operand, to: &Place) -> Option<()> {
        match from {
            _ if is_constant(from) => self.move_constant(from, to),
            Operand::Fixed { .. } => self.store(from, to, false, false),
            Operand::Place(from) if is_plain_copy(&from.kind, &to.kind) => self.copy(from, to),
            Operand::Place(from) if matches!(to.kind, Kind::TextEdited(_)) => {
                self.edit_text(from, to)
            }
            Operand::Place(from) => self.convert(from, to),
            Operand::Function(call) => self.move_function(call, to),
            _ => None,
        }
    }

    pub fn editing(&mut self, editing: &Arc<Editing>) -> u32 {
        self.code.editings.push(Arc::clone(editing));
        self.code.editings.len() as u32 - 1
    }

    fn edit_text(&mut self, source: &Place, target: &Place) -> Option<()> {
        let Kind::TextEdited(editing) = &target.kind else { return None };
        is_plain_copy(&source.kind, &Kind::TEXT).then_some(())?;
        let ((from, len), (to, _)) = (self.fixed(source)?, self.fixed(target)?);
        let editing = self.editing(editing);
        self.emit(Op::EditText { from, len, to, editing });
        Some(())
    }

    /// Where the constants have `from` as a move to `len` bytes of kind `to` leaves it.
    pub fn image(&mut self, from: &Operand, to: &Kind, len: u32) -> Option<u32> {
        let start = self.code.constants.len();
        self.code.constants.resize(start + len as usize, 0);
        Reader::of_constants(self.module)
            .move_operand(from, to, &mut self.code.constants[start..])
            .ok()?;
        start.try_into().ok()
    }

    fn move_constant(&mut self, from: &Operand, target: &Place) -> Option<()> {
        let is_plain = is_plain_copy(&Kind::TEXT, &target.kind);
        if let (Some(byte), Length::Computed { .. }, true) =
            (repeated_byte(from), &target.len, is_plain)
        {
            let (to, len) = (self.address(target)?, self.length(target)?);
            self.emit(Op::FillComputed { byte, len, to });
            return Some(());
        }
        let (to, whole) = self.fixed(target)?;
        let len = match from {
            Operand::Repeated(byte) if is_plain && byte.len() == 1 && whole > 16 => {
                self.emit(Op::Fill { byte: byte[0], to, len: whole });
                return Some(());
            }
            _ if whole <= MAX_IMAGE => whole,
            Operand::Text(text) if is_plain => whole.min(text.len() as u32),
            _ => return None,
        };
        let from = self.image(from, &target.kind, len)?;
        match self.code.constants[from as usize..] {
            [byte] => self.emit(Op::PutByte { byte, to }),
            _ => self.emit(Op::Put { to, from, len }),
        }
        self.pad(to, len, whole);
        Some(())
    }

    fn pad(&mut self, at: Address, from: u32, to: u32) {
        if from < to {
            self.emit(Op::Fill {
                byte: BLANK,
                to: Address { offset: at.offset.wrapping_add(from), ..at },
                len: to - from,
            });
        }
    }

    pub fn copy(&mut self, source: &Place, target: &Place) -> Option<()> {
        let (from, to) = (self.address(source)?, self.address(target)?);
        if let (&Length::Fixed(from_len), &Length::Fixed(to_len)) = (&source.len, &target.len) {
            let len = from_len.min(to_len);
            self.emit(if len == 1 {
                Op::CopyByte { from, to }
            } else {
                Op::Copy { from, to, len }
            });
            self.pad(to, len, to_len);
        } else {
            let (from_len, to_len) = (self.length(source)?, self.length(target)?);
            self.emit(Op::CopyPadded { from_len, to_len, from, to });
        }
        Some(())
    }

    pub fn length(&mut self, place: &Place) -> Option<Register> {
        match &place.len {
            Length::Fixed(len) => self.constant_register((*len).into()),
            Length::Computed { .. } if self.module.options.check_ranges => None,
            Length::Computed { bytes, .. } => {
                let len = self.in_register(bytes)?;
                if let Some(it) = crate::general::modification(self.module, place) {
                    let mut end = len;
                    if let Some(step) = it.start {
                        let (start, into) =
                            (self.in_register(&step.index)?, self.fresh_register()?);
                        for _ in 0..step.stride {
                            self.emit(Op::Add { into, a: end, b: start });
                            end = into;
                        }
                    }
                    self.emit(Op::RequireBelow {
                        a: end,
                        limit: it.size.checked_sub(it.skipped)? + 1,
                    });
                }
                Some(len)
            }
        }
    }

    /// A move through a register, to a number, an edited number or a number's digits as text.
    fn convert(&mut self, source: &Place, target: &Place) -> Option<()> {
        let field = self.field(source)?;
        let to_text = matches!(target.kind, Kind::Text { justified: false, .. });
        if matches!(field.numeric.encoding, Encoding::Zoned(_))
            && (to_text || is_zoned(&target.kind))
        {
            self.emit(Op::RequirePlainZones { field });
        }
        let value = self.load(field)?;
        if !to_text {
            let places = i32::from(scale_of(&target.kind)) - i32::from(field.numeric.scale);
            let value = self.scaled_term(value, places, false)?;
            return self.store_term(value, target, false);
        }
        let ((to, len), digits) = (self.fixed(target)?, field.numeric.digits);
        if !matches!(source.kind, Kind::Number(Numeric { scale: 0.., .. })) || len < digits.into() {
            return None;
        }
        self.emit(Op::Store {
            a: value.register,
            checked: false,
            field: Field::new(to, Numeric::unsigned_zoned(digits)),
            constant: 0,
        });
        self.pad(to, digits.into(), len);
        Some(())
    }
}
