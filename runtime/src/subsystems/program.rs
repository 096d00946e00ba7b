//! What passes between programs besides their parameters, and parameters for a program that nobody calls.

use zreplay_calls::{Direction, program};
use zreplay_data::{ItemId, Kind, Layout, ebcdic, moves};
use zreplay_machine::Area;

use crate::call::{ArgSource, Call, Origin};
use crate::pass::{Flow, Pass, Unwind, part};
use crate::programs::Target;

/// A CALL of CBLTDLI or MQ sets RETURN-CODE, as any other CALL does.
pub fn clear_return_code_after_stub(call: &Call, pass: &mut Pass) {
    if let Origin::Site(site, caller) = call.origin
        && *site.command == program::CALL
        && !call.is(&program::CALL)
    {
        pass.machine.set_return_code(caller.instance, caller.program, 0);
    }
}

pub fn conclude(call: &Call, pass: &mut Pass) -> Flow {
    if call.is(&program::CANCEL) {
        if pass.active.iter().any(|activation| activation.name == call.resource) {
            let reason = format!("CANCEL names {}, which has not returned", call.resource);
            return Err(Unwind::abend("U4038", reason, call.spot()));
        }
        pass.subsystems.files.close_those_of(&call.resource);
    } else if let Some(callee) = call.callee {
        returned(callee, pass);
    }
    Ok(())
}

#[inline]
pub fn returned(callee: Target, pass: &mut Pass) {
    if callee.definition().initial {
        pass.subsystems.files.close_those_of(&callee.definition().name);
    }
}

impl Pass {
    /// The caller frees the fullword.
    pub fn add_return_code(&mut self, call: &mut Call) -> Flow<Area> {
        let area = self.allocate(4)?;
        self.put_integer(area, 0);
        call.push(program::RETURN_CODE, Direction::Out, area, ArgSource::Unknown);
        Ok(area)
    }

    pub fn set_return_code(&mut self, call: &Call, code: i32) {
        if let Some(arg) = call.output(program::RETURN_CODE) {
            self.put_integer(arg.area, code.into());
        }
    }

    /// Storage for a record, with blanks in its text and zeros in its numbers.
    pub fn initialized(&mut self, layout: &Layout, record: ItemId) -> Flow<Area> {
        let area = self.allocate(layout[record].len as usize)?;
        self.initialize(layout, record, area);
        Ok(area)
    }

    /// `area` is one occurrence of the item.
    pub fn initialize(&mut self, layout: &Layout, id: ItemId, area: Area) {
        let (item, codepage) = (&layout[id], self.codepage);
        match &item.kind {
            Kind::Group => {
                for child in layout
                    .children(id)
                    .filter(|&it| layout[it].redefines.is_none() && layout[it].level != 66)
                {
                    let (start, len) =
                        ((layout[child].offset - item.offset) as usize, layout[child].len as usize);
                    let count = layout[child].occurs.map_or(1, |occurs| occurs.max as usize);
                    // A COMMAREA is often a table of 32,767 characters.
                    let all = part(area, start..start + count * len);
                    if matches!(layout[child].kind, Kind::Text { .. })
                        && all.len as usize == count * len
                    {
                        self.bytes_mut(all).fill(ebcdic::BLANK);
                        continue;
                    }
                    for occurrence in 0..count {
                        let start = start + occurrence * len;
                        self.initialize(layout, child, part(area, start..start + len));
                    }
                }
            }
            _ if area.len != item.len => {}
            Kind::Pointer | Kind::Index => self.bytes_mut(area).fill(0),
            Kind::Number(_) | Kind::NumberEdited(_) | Kind::Float { .. } => {
                moves::store_fixed(0, 0, &item.kind, self.bytes_mut(area))
            }
            kind => {
                let _ =
                    moves::move_repeated(&[ebcdic::BLANK], kind, self.bytes_mut(area), codepage);
            }
        }
    }
}
