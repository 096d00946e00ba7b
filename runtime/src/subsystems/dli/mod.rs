//! DL/I calls, which are the same whether they come through CBLTDLI, AIBTDLI or EXEC DLI.
//!
//! Each has a PCB, which holds its status. `interface` finds that PCB, and mirrors it in the AIB, DIB or UIB.

mod gsam;
mod interface;

use compact_str::CompactString;
use zreplay_calls::dli::{self, pcb};
use zreplay_calls::{ArgKey, Direction, Subsystem, program};
use zreplay_machine::Area;
use zreplay_recording::TaskKind;

pub use interface::{mirror, prepare, recognise, reconcile};

use super::{Unseen, WorkEnd};
use crate::call::{ArgSource, Call, Origin};
use crate::pass::{Flow, Pass, Unwind, part};
use crate::programs::Target;

/// Room for a PCB that was not recorded: its fixed part and the longest key feedback.
const PCB_LEN: usize = pcb::KEY + 3824;

#[derive(Default)]
pub struct Pcbs {
    /// IMS started the task's first program.
    pub is_ims_program: bool,
    /// Each PCB of the PSB that has been needed so far, and how it is known.
    known: Vec<(Identity, Area)>,
    positions: Vec<Position>,
    /// Under CICS. `None` until a call has shown it.
    is_scheduled: Option<bool>,
    user_interface_block: Option<Area>,
    has_had_message: bool,
    /// The GSAM records that have been given an address of our own.
    gsam_records: i64,
}

#[derive(Clone, PartialEq, Eq)]
enum Identity {
    /// From 1. 0 is for the calls that name no PCB.
    Number(u16),
    Name(CompactString),
}

struct Position {
    pcb: u32,
    holds_segment: bool,
    has_parent: bool,
}

impl Pcbs {
    /// Every position is lost, and under CICS the PSB is released.
    pub fn end_work(&mut self) {
        for position in &mut self.positions {
            (position.holds_segment, position.has_parent) = (false, false);
        }
        self.is_scheduled = self.is_scheduled.and(Some(false));
    }
}

fn find_pcb(pass: &mut Pass, identity: Identity) -> Flow<Area> {
    if let Some(known) = pass.subsystems.dli.known.iter().find(|known| known.0 == identity) {
        return Ok(known.1);
    }
    let area = pass.allocate(PCB_LEN)?;
    pass.put(area, &[0; pcb::KEY]);
    pass.put_text(part(area, 0..dli::PCB_STATUS.end), "");
    pass.subsystems.dli.known.push((identity, area));
    pass.system_areas.push(area);
    Ok(area)
}

/// IMS enters a program at DLITCBL, if it has that entry.
pub fn ims_entry(target: Target) -> Option<Target> {
    let entries = &target.definition().entries;
    Some(Target { entry: entries.iter().position(|entry| entry.name == "DLITCBL")?, ..target })
}

/// Takes the parameters of an IMS program's entry for PCBs, and adds those that the recording leaves out.
pub fn supply_pcbs(entry: &mut Call, pass: &mut Pass) -> Flow {
    // The parameters of a called program are data, even if a test starts there.
    let (Origin::Played(0), Some(playback)) = (entry.origin, &pass.playback) else { return Ok(()) };
    let (task, at_dlitcbl) = (&playback.task, entry.callee.and_then(ims_entry));
    let prefixes = entry.input(program::PCB_PREFIXES).map(|arg| arg.area);
    let is_ims = task.kind == TaskKind::Ims
        || prefixes.is_some()
        || at_dlitcbl.is_some()
        || playback.coverage.captures(Subsystem::Ims)
            && task.calls.iter().any(|call| call.subsystem() == Subsystem::Ims);
    if !is_ims {
        return Ok(());
    }
    pass.subsystems.dli.is_ims_program = true;
    entry.callee = at_dlitcbl.or(entry.callee);
    let declared = entry.callee.map_or(0, |callee| callee.using().len());
    let prefixes = prefixes.unwrap_or_default();
    for position in 1..=declared.max(prefixes.len as usize / program::PCB_PREFIX_LEN) as u16 {
        let (key, area) = (ArgKey::Position(position), find_pcb(pass, Identity::Number(position))?);
        match entry.args.iter_mut().find(|arg| arg.key == key) {
            Some(recorded) => {
                pass.machine.copy(part(recorded.area, 0..PCB_LEN), area.address);
                recorded.area.address = area.address;
            }
            None => entry.push(key, Direction::InOut, area, ArgSource::Unknown),
        }
        let start = usize::from(position - 1) * program::PCB_PREFIX_LEN;
        let name = pass.text(part(prefixes, start + 28..start + 36));
        if !name.is_empty() {
            pass.subsystems.dli.known.push((Identity::Name(name), area));
        }
    }
    Ok(())
}

/// Starts a batch program as IMS does, with a PCB for each of its parameters.
pub fn supply_live_pcbs(entry: &mut Call, pass: &mut Pass) -> Flow {
    pass.subsystems.dli.is_ims_program = true;
    entry.callee = entry.callee.and_then(ims_entry).or(entry.callee);
    for position in 1..=entry.callee.map_or(0, |callee| callee.using().len()) as u16 {
        let area = find_pcb(pass, Identity::Number(position))?;
        entry.push(ArgKey::Position(position), Direction::InOut, area, ArgSource::Unknown);
    }
    Ok(())
}

/// From 1. In a scenario with no recording, the program's parameters are its PCBs.
pub fn pcb_number(call: &Call, pass: &Pass) -> Option<u16> {
    let address = call.named("PCB")?.address;
    let known = pass.subsystems.dli.known.iter().find_map(|known| match known {
        (Identity::Number(number @ 1..), area) if area.address == address => Some(*number),
        _ => None,
    });
    let is_unrecorded = pass.scenario.has_started() && pass.playback.is_none();
    known.or_else(|| parameter_number(call, pass).filter(|_| is_unrecorded))
}

/// All of the call's PCB. One that a test supplies as a parameter is only as long as the program's mask.
pub fn whole_pcb(call: &Call, pass: &Pass) -> Area {
    let mask = call.named("PCB").unwrap_or_default();
    let mut known = pass.subsystems.dli.known.iter().map(|known| known.1);
    known.find(|area| area.address == mask.address).unwrap_or(mask)
}

/// Which parameter of the program under test the call's PCB is, from 1.
fn parameter_number(call: &Call, pass: &Pass) -> Option<u16> {
    let (subject, address) = (pass.subject?, call.named("PCB")?.address);
    let target = Target { unit: subject.unit, program: subject.program, entry: 0 };
    let mut parameters = (1..).zip(ims_entry(target).unwrap_or(target).using());
    parameters
        .find(|it| pass.machine.record(subject.instance, *it.1) == Some(address))
        .map(|it| it.0)
}

/// A segment's name, unless the bytes are something else, such as a GSAM record's address.
fn name_in(area: Area, pass: &Pass) -> Option<CompactString> {
    let is_name = |name: &CompactString| {
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "@#$".contains(it))
    };
    Some(pass.text(area)).filter(is_name)
}

fn named_segment(call: &Call, pass: &Pass) -> Option<CompactString> {
    let is_ssa = |key| matches!(key, ArgKey::Named(name) if name.starts_with("SSA"));
    name_in(part(call.args.iter().rfind(|arg| is_ssa(arg.key))?.area, 0..8), pass)
}

fn current_segment(call: &Call, pass: &Pass) -> Option<CompactString> {
    name_in(part(call.named("PCB")?, pcb::SEGMENT), pass)
}

/// The segment that the last SSA names, or else the one that is held.
pub fn name_resource(call: &mut Call, pass: &Pass) {
    let is_change = call.is(&dli::REPL) || call.is(&dli::DLET);
    let held = || current_segment(call, pass).filter(|_| is_change);
    let psb = || Some(pass.text(call.input(dli::PSB)?.area));
    call.resource = named_segment(call, pass).or_else(held).or_else(psb).unwrap_or_default();
}

/// A get with no SSA is about whichever segment it has returned.
pub fn name_returned_segment(call: &mut Call, pass: &Pass) {
    if call.resource.is_empty() && call.answered && is_get(call) {
        call.resource = current_segment(call, pass).unwrap_or_default();
    }
}

fn is_get(call: &Call) -> bool {
    call.command.verb.starts_with('G')
}

pub fn status(call: &Call, pass: &Pass) -> Option<CompactString> {
    Some(pass.text(part(call.named("PCB")?, dli::PCB_STATUS)))
}

pub fn set_status(call: &Call, pass: &mut Pass, status: &str) {
    let area = call.named("PCB").unwrap_or_default();
    pass.put_text(part(area, dli::PCB_STATUS), status);
    // The I/O PCB is laid out otherwise, and its calls have no SSA, though ISRT may name a format.
    let is_found = !withholds_outputs(status) && is_get(call);
    if let Some(segment) = named_segment(call, pass).filter(|_| is_found) {
        pass.put_text(part(area, pcb::SEGMENT), &segment);
    }
    mirror(call, pass);
}

pub fn parse_status(word: &str) -> Option<CompactString> {
    let is_status = word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match word {
        "" | "0" => Some("".into()),
        _ => is_status.then(|| word.into()),
    }
}

/// GA and GK only say that the segment returned is of another level or type, and CF where a message came from.
pub fn withholds_outputs(status: &str) -> bool {
    !matches!(status, "" | "GA" | "GK" | "CF" | "FW")
}

pub fn refusal(call: &Call, pass: &Pass, unseen: Unseen) -> Option<&'static str> {
    let (pcbs, is_strict) = (&pass.subsystems.dli, unseen == Unseen::Closed);
    let is_scheduled = pcbs.is_scheduled.or(is_strict.then_some(false));
    let is_scheduled = is_scheduled.filter(|_| pass.subsystems.cics.is_cics_task);
    let address = call.named("PCB")?.address;
    let position = pcbs.positions.iter().find(|position| position.pcb == address);
    Some(match (call.command.verb, is_scheduled) {
        ("SCHD", Some(true)) => "TC",
        ("SCHD", _) => return None,
        ("TERM", Some(false)) => "TG",
        (_, Some(false)) => "TH",
        ("REPL" | "DLET", _) if position.map_or(is_strict, |it| !it.holds_segment) => "DJ",
        ("GNP" | "GHNP", _) if position.map_or(is_strict, |it| !it.has_parent) => "GP",
        _ => return None,
    })
}

/// No PSB says so: it is the first PCB, or is named IOPCB, and shows no segment's level.
fn is_on_io_pcb(call: &Call, pass: &Pass) -> bool {
    let area = call.named("PCB").unwrap_or_default();
    let is_first = match (call.input(dli::PCB_NAME), pcb_number(call, pass)) {
        (Some(name), _) => pass.text(name.area) == "IOPCB",
        (None, Some(number)) => number == 1,
        (None, None) => parameter_number(call, pass) == Some(1),
    };
    is_first
        && !pass.subsystems.cics.is_cics_task
        && call.output(dli::DIB).is_none()
        && pass.text(part(area, pcb::LEVEL)).parse::<u8>().is_err()
}

/// Asking for the next message commits the one before it, as in a single-mode transaction.
fn get_message(pass: &mut Pass) {
    if std::mem::replace(&mut pass.subsystems.dli.has_had_message, true) {
        super::end_work(pass, WorkEnd::NextMessage);
    }
}

pub fn conclude(call: &Call, pass: &mut Pass) -> Flow {
    let Some(status) = status(call, pass) else { return Ok(()) };
    let (succeeded, is_exec) = (!withholds_outputs(&status), call.output(dli::DIB).is_some());
    if succeeded {
        gsam::return_address(call, pass);
    }
    let is_for_message =
        call.is(&dli::GU) && call.named("SSA1").is_none() && is_on_io_pcb(call, pass);
    let pcbs = &mut pass.subsystems.dli;
    match call.command.verb {
        "GU" if is_for_message && (succeeded || status == "QC") => get_message(pass),
        "SCHD" => pcbs.is_scheduled = Some(succeeded || status == "TC"),
        "TERM" | "CHKP" | "SYNC" if succeeded || status == "QC" => {
            super::end_work(pass, WorkEnd::Commit)
        }
        "ROLB" if succeeded => super::end_work(pass, WorkEnd::Rollback),
        "ROLL" => return Err(Unwind::abend("U0778", "the program issued ROLL", call.spot())),
        "GU" | "GHU" | "GN" | "GHN" | "GNP" | "GHNP" | "ISRT" | "DLET" => {
            let (verb, pcb) = (call.command.verb, call.named("PCB").unwrap_or_default().address);
            let known = pcbs.positions.iter().position(|position| position.pcb == pcb);
            let had_parent = known.map(|index| pcbs.positions.swap_remove(index).has_parent);
            let sets_parent = is_get(call) && !verb.ends_with('P');
            pcbs.positions.push(Position {
                pcb,
                holds_segment: succeeded && (verb.starts_with("GH") || is_exec && is_get(call)),
                has_parent: if sets_parent {
                    succeeded
                } else {
                    had_parent.unwrap_or(status != "GP")
                },
            });
        }
        _ => {}
    }
    let is_returned = dli::RETURNED_TO_EXEC.contains(&status.as_str())
        || call.site().is_none_or(|site| site.flags.contains(&"NODHABEND"))
        // The recording shows what became of its own statuses.
        || call.recorded.is_some_and(|index| !pass.changed && !pass.abended_after(index));
    if !is_exec || is_returned {
        return Ok(());
    }
    let is_cics = pass.subsystems.cics.is_cics_task;
    let code = if is_cics { format!("DH{status}") } else { "U1041".into() };
    let reason = format!("{} has status {status}, which EXEC DLI does not return", call.title());
    Err(Unwind::abend(&code, reason, call.spot()))
}
