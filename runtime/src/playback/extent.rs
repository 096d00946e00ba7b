//! How far a call reaches beyond the item that an argument names. The real systems know only its address.

use zreplay_calls::{ArgKey, Role, program};
use zreplay_ir::Passing;
use zreplay_machine::Area;

use crate::call::{Arg, ArgSource, Call};
use crate::pass::Pass;

impl Pass {
    /// The argument's area, and as much more as the call's length option or its program's LINKAGE takes.
    pub fn extent(&self, call: &Call, arg: &Arg) -> Area {
        let len = match arg.key {
            ArgKey::Position(position) if call.is(&program::CALL) => {
                let declared = call.callee.and_then(|callee| {
                    let record = *callee.using().get(usize::from(position) - 1)?;
                    Some(callee.unit.module().layout[record].len)
                });
                // A LINKAGE item is often just long enough for any caller, so the caller's record bounds it.
                let longer = declared.unwrap_or(u32::MAX);
                (longer > arg.area.len)
                    .then(|| self.rest_of_record(call, arg).map(|rest| rest.min(longer)))
                    .flatten()
            }
            ArgKey::Named(name) if is_by_reference(arg) => self.given_len(call, name),
            _ => None,
        };
        let area = Area { len: len.unwrap_or(0), ..arg.area };
        if area.len > arg.area.len && self.machine.bytes(area).is_some() { area } else { arg.area }
    }

    /// The value of the option that measures the one with that name.
    pub fn given_len(&self, call: &Call, name: &str) -> Option<u32> {
        let measures = |role| matches!(role, Role::Length { of, .. } if of.contains(&name));
        let lengths = call.command.parameters.iter().filter(|it| measures(it.role));
        let area = lengths.filter_map(|it| call.named(it.name)).next()?;
        self.integer(area).try_into().ok()
    }

    /// From the argument's first byte to the end of the caller's level-01 record.
    fn rest_of_record(&self, call: &Call, arg: &Arg) -> Option<u32> {
        let (caller, item) = (call.caller()?, arg.item().filter(|_| is_by_reference(arg))?);
        let layout = &caller.unit.module().layout;
        let record = layout.record_of(item);
        let offset = arg.area.address.checked_sub(self.machine.record(caller.instance, record)?)?;
        layout[record].len.checked_sub(offset)
    }

    /// The storage that the `recorded` bytes stand for. Only our own recordings reach beyond an item.
    #[inline]
    pub(super) fn reach(&self, call: &Call, arg: &Arg, recorded: &[u8]) -> Area {
        let may_reach = recorded.len() > arg.area.len as usize
            && self.playback.as_ref().is_some_and(|it| !it.coverage.has_gaps)
            // What an executed program does with the bytes is seen in what it does next.
            && !(call.is(&program::CALL) && call.callee.is_some());
        if may_reach { self.extent(call, arg) } else { arg.area }
    }
}

fn is_by_reference(arg: &Arg) -> bool {
    matches!(arg.source, ArgSource::Written(Passing::Reference(_)))
}
