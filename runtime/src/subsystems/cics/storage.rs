//! The storage that CICS gives a program: GETMAIN, the work areas of ADDRESS, and what a SET option points to.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use zreplay_calls::{ArgKey, Command, cics};
use zreplay_ir::Passing;
use zreplay_machine::Area;

use super::{LARGEST_COMMAREA, Lasting, Refusal};
use crate::call::{ArgSource, Call};
use crate::pass::{Flow, Pass};
use crate::programs::Spot;

const NULL_ADDRESS: i64 = 0xFF00_0000;
/// A timer's event control area once its time has come.
const POSTED: [u8; 4] = [0x40, 0, 0x80, 0];

#[derive(Default)]
pub struct Storage {
    pub cwa: Option<Area>,
    twa: Option<Area>,
    tctua: Option<Area>,
    /// What a work area holds when it is made.
    pub(super) inherited: Lasting,
    /// The address and the statement of each GETMAIN SHARED that has not been freed.
    pub(super) shared: Vec<(u32, Spot)>,
    /// The lengths that GETMAIN has given, by address.
    gotten: FxHashMap<u32, u32>,
    /// What the current GETMAIN has given.
    latest: Option<Area>,
    /// As in CICS, the data of a SET lasts until the next such command on the same resource.
    buffers: FxHashMap<(*const Command, CompactString), Area>,
}

impl Storage {
    fn made(&self, key: ArgKey) -> Option<Area> {
        match key {
            cics::CWA => self.cwa,
            cics::TWA => self.twa,
            _ => self.tctua,
        }
    }
}

/// These areas are long and mostly unused, so blocks go first.
fn trimmed(mut bytes: &[u8], fill: u8) -> &[u8] {
    while let Some(rest) = bytes.strip_suffix(&[fill; 256]) {
        bytes = rest;
    }
    &bytes[..bytes.iter().rposition(|&byte| byte != fill).map_or(0, |last| last + 1)]
}

impl Pass {
    /// One of `cics::WORK_AREAS`, which is made when it is first needed.
    pub fn work_area(&mut self, key: ArgKey) -> Flow<Area> {
        if let Some(area) = self.subsystems.cics.storage.made(key) {
            return Ok(area);
        }
        let area = self.allocate(LARGEST_COMMAREA)?;
        self.bytes_mut(area).fill(0);
        let inherited = self.subsystems.cics.storage.inherited.take(key);
        self.put(area, &inherited);
        let storage = &mut self.subsystems.cics.storage;
        Ok(*match key {
            cics::CWA => storage.cwa.insert(area),
            cics::TWA => storage.twa.insert(area),
            _ => storage.tctua.insert(area),
        })
    }

    /// Without the zeros at its end. `None` if no program has asked for it.
    pub fn work_area_contents(&self, key: ArgKey) -> Option<&[u8]> {
        Some(trimmed(self.bytes(self.subsystems.cics.storage.made(key)?), 0))
    }

    /// The data that `set_pointer` has put behind the pointer, less the fill after its first `len` bytes.
    /// Empty for other addresses.
    pub fn pointed_data(&self, pointer: Area, len: usize) -> &[u8] {
        let address = self.integer(pointer) as u32;
        let buffer = self.subsystems.cics.storage.buffers.values().find(|it| it.address == address);
        let bytes = buffer.map_or(&[][..], |&area| self.bytes(area));
        &bytes[..trimmed(bytes, self.fill).len().max(len).min(bytes.len())]
    }

    /// Makes the call's SET option, whose storage is `pointer`, address a copy of the data.
    pub fn set_pointer(&mut self, call: &Call, pointer: Area, data: &[u8]) -> Flow {
        let key = (std::ptr::from_ref(call.command), crate::subsystems::stream(call, self));
        let key = match call.named("CHANNEL") {
            Some(channel) => (key.0, key.1 + " " + &self.text(channel)),
            None => key,
        };
        if let Some(earlier) = self.subsystems.cics.storage.buffers.remove(&key) {
            self.machine.free(earlier);
        }
        // A program may declare, and an exit may fill, more than the data.
        let area = self.allocate(data.len().max(LARGEST_COMMAREA))?;
        self.subsystems.cics.storage.buffers.insert(key, area);
        self.put(area, data);
        self.put_integer(pointer, area.address.into());
        Ok(())
    }
}

pub(super) fn address(call: &Call, pass: &mut Pass) -> Flow {
    for arg in call.outputs() {
        let area = match arg.key {
            ArgKey::Named("EIB") => Some(pass.eib()?),
            ArgKey::Named("COMMAREA") => {
                pass.subsystems.cics.levels.last().map(|it| it.commarea).filter(|it| it.len > 0)
            }
            key if cics::WORK_AREAS.contains(&key) => Some(pass.work_area(key)?),
            ArgKey::Named("ACEE") => None,
            _ => continue,
        };
        pass.put_integer(arg.area, area.map_or(NULL_ADDRESS, |area| area.address.into()));
    }
    Ok(())
}

/// LENGTH is unsigned here.
fn wanted_len(call: &Call, pass: &Pass) -> i64 {
    let halfword = pass.option_value(call, "LENGTH").map(|len| len & 0xFFFF);
    pass.option_value(call, "FLENGTH").or(halfword).unwrap_or(0)
}

fn freed_address(call: &Call, pass: &Pass) -> Option<u32> {
    let data = call.input(ArgKey::Named("DATA"));
    let data = data.filter(|it| matches!(it.source, ArgSource::Written(Passing::Reference(_))));
    let pointer = pass.option_value(call, "DATAPOINTER").map(|address| address as u32);
    pointer.or(data.map(|it| it.area.address))
}

/// Why CICS would not carry the command out.
pub(super) fn check(call: &Call, pass: &Pass) -> Result<(), Refusal> {
    let is_gotten = |address| pass.subsystems.cics.storage.gotten.contains_key(&address);
    if call.is(&cics::GETMAIN) && wanted_len(call, pass) < 1 {
        Err(("LENGERR", 1))
    } else if call.is(&cics::FREEMAIN)
        && call.recorded.is_none()
        && !freed_address(call, pass).is_some_and(is_gotten)
    {
        Err(("INVREQ", 1))
    } else {
        Ok(())
    }
}

pub(super) fn get(call: &Call, pass: &mut Pass) -> Flow {
    let area = pass.allocate(wanted_len(call, pass).max(0) as usize)?;
    if let Some(&image) = call.named("INITIMG").and_then(|image| pass.bytes(image).first()) {
        pass.bytes_mut(area).fill(image);
    }
    pass.subsystems.cics.storage.latest = Some(area);
    pass.put_option(call, "SET", area.address.into());
    Ok(())
}

/// Follows an executed program's command that has been answered. `is_done` says that CICS carried it out.
pub(super) fn follow(call: &Call, pass: &mut Pass, is_done: bool) -> Flow {
    if call.is(&cics::GETMAIN) {
        match pass.subsystems.cics.storage.latest.take() {
            Some(area) if is_done => {
                pass.subsystems.cics.storage.gotten.insert(area.address, area.len);
                let spot = call.spot().filter(|_| pass.has_option(call, "SHARED"));
                pass.subsystems.cics.storage.shared.extend(spot.map(|it| (area.address, it)));
            }
            unwanted => {
                unwanted.into_iter().for_each(|area| pass.machine.free(area));
                pass.put_option(call, "SET", 0);
            }
        }
    } else if call.is(&cics::FREEMAIN) && is_done {
        let address = freed_address(call, pass).unwrap_or(0);
        if let Some(len) = pass.subsystems.cics.storage.gotten.remove(&address) {
            pass.subsystems.cics.storage.shared.retain(|it| it.0 != address);
            pass.machine.free(Area { address, len });
        }
    } else if call.is(&cics::WAIT_EVENT) && is_done {
        let address = pass.option_value(call, "ECADDR").unwrap_or(0) as u32;
        pass.put(Area { address, len: 4 }, &POSTED);
    } else if is_done
        && !call.answered
        && let Some(pointer) = call.named("SET").filter(|&it| pass.integer(it) == 0)
    {
        // An exit has answered through another output.
        pass.set_pointer(call, pointer, &[])?;
    }
    Ok(())
}
