//! The commands on channels and containers: what the task can answer itself, and what a success changes.

use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;
use zreplay_calls::cics;
use zreplay_data::{CodePage, ebcdic};

use super::channels::{
    Channel, Container, Knowledge, Lookup, Shared, TRANSACTION_CHANNEL, is_valid_name,
};
use super::{Refusal, refuse};
use crate::call::Call;
use crate::pass::{Flow, Pass, part};

const UTF_8: u16 = 1208;
const UTF_16: u16 = 1200;
const LATIN_1: u16 = 819;
/// As much as a test's programs may have.
const LARGEST_CONTAINER: usize = zreplay_machine::STORAGE_LIMIT as usize;

#[derive(Default)]
pub struct Containers {
    transaction: Option<Shared>,
    /// A PUT's data as it was when the command was answered. It is stored if the response stays NORMAL.
    pending: Option<Vec<u8>>,
    /// By token, the names that are still to come, last first. `None` if the task does not know them.
    browses: BTreeMap<i64, Option<Vec<CompactString>>>,
}

fn channel_name(call: &Call, pass: &Pass, option: &'static str) -> Option<CompactString> {
    call.named(option).map(|area| pass.text(area))
}

fn find(call: &Call, pass: &Pass, option: &'static str) -> Lookup {
    let (task, name) = (&pass.subsystems.cics, channel_name(call, pass, option));
    match task.levels.last() {
        _ if name.as_deref() == Some(TRANSACTION_CHANNEL) => {
            task.containers.transaction.clone().map_or(Lookup::Unknown, Lookup::Found)
        }
        Some(level) => level.channels.find(name.as_deref()),
        None => task.unlevelled_channels.find(name.as_deref()),
    }
}

fn establish(call: &Call, pass: &mut Pass, option: &'static str, was_there: bool) -> Shared {
    let name = channel_name(call, pass, option);
    let task = &mut pass.subsystems.cics;
    if name.as_deref() == Some(TRANSACTION_CHANNEL) {
        let knowledge = if was_there { Knowledge::Partial } else { Knowledge::Presumed };
        let new = || Channel::shared(TRANSACTION_CHANNEL, knowledge);
        return Rc::clone(task.containers.transaction.get_or_insert_with(new));
    }
    task.channels().establish(name.as_deref(), was_there)
}

/// The channel that a LINK, XCTL or RETURN passes, which is made if it is not there.
pub fn passed_channel(call: &Call, pass: &mut Pass) -> Option<Shared> {
    call.named("CHANNEL").map(|_| establish(call, pass, "CHANNEL", false))
}

/// A program that was not executed has had the channel, and the transaction's.
pub fn lend(channel: Option<&Shared>, pass: &Pass, may_have_changed: bool) {
    for channel in channel.into_iter().chain(&pass.subsystems.cics.containers.transaction) {
        let mut channel = channel.borrow_mut();
        channel.knowledge = Knowledge::Partial;
        channel.containers.retain(|_, container| container.is_some() && !may_have_changed);
    }
}

/// `Ok(None)` where the task cannot tell.
fn existing_channel(call: &Call, pass: &Pass) -> Result<Option<Shared>, Refusal> {
    match find(call, pass, "CHANNEL") {
        Lookup::Found(channel) => Ok(Some(channel)),
        Lookup::Unknown => Ok(None),
        Lookup::Absent if call.named("CHANNEL").is_some() => Err(("CHANNELERR", 2)),
        Lookup::Absent if call.is(&cics::STARTBROWSE_CONTAINER) => Err(("ACTIVITYERR", 2)),
        Lookup::Absent if call.named("INTOCCSID").is_some() => Err(("INVREQ", 2)),
        Lookup::Absent => Err(("INVREQ", 4)),
    }
}

/// Whether its absence of a container means anything. A recording knows better than a presumption.
fn is_whole(channel: &Channel, call: &Call) -> bool {
    channel.knowledge == Knowledge::Whole
        || channel.knowledge == Knowledge::Presumed && call.recorded.is_none()
}

fn require_container(call: &Call, pass: &Pass) -> Result<(), Refusal> {
    let Some(channel) = existing_channel(call, pass)? else { return Ok(()) };
    let channel = channel.borrow();
    match channel.containers.get(&call.resource) {
        Some(Some(_)) => Ok(()),
        None if !is_whole(&channel, call) => Ok(()),
        _ => Err(("CONTAINERERR", 10)),
    }
}

fn require_names(call: &Call, pass: &Pass) -> Result<(), Refusal> {
    let is_bad = |option| channel_name(call, pass, option).is_some_and(|it| !is_valid_name(&it));
    if is_bad("CHANNEL") || is_bad("TOCHANNEL") {
        Err(("CHANNELERR", 1))
    } else if is_bad("CONTAINER") || is_bad("AS") {
        Err(("CONTAINERERR", 18))
    } else {
        Ok(())
    }
}

fn has_datatype(call: &Call, pass: &Pass, name: &'static str) -> bool {
    pass.has_option(call, name)
        || pass.option_value(call, "DATATYPE").is_some_and(|given| {
            cics::dfhvalue(name).is_some_and(|value| given == i64::from(value))
        })
}

/// Why CICS would not carry the command out.
pub(super) fn check(call: &Call, pass: &Pass) -> Result<(), Refusal> {
    if call.is(&cics::GET_CONTAINER) || call.is(&cics::DELETE_CONTAINER) {
        require_container(call, pass)
    } else if call.is(&cics::MOVE_CONTAINER) {
        require_container(call, pass).and(require_names(call, pass))
    } else if call.is(&cics::PUT_CONTAINER) {
        require_names(call, pass)?;
        if call.named("CHANNEL").is_none() {
            existing_channel(call, pass)?;
        }
        match pass.option_value(call, "FLENGTH") {
            Some(..0) => Err(("LENGERR", 1)),
            _ if has_datatype(call, pass, "BIT") && call.named("FROMCCSID").is_some() => {
                Err(("INVREQ", 34))
            }
            _ => Ok(()),
        }
    } else if call.is(&cics::QUERY_CHANNEL) || call.is(&cics::STARTBROWSE_CONTAINER) {
        existing_channel(call, pass).map(drop)
    } else if call.is(&cics::DELETE_CHANNEL) {
        let current = pass.subsystems.cics.current_channel();
        match find(call, pass, "CHANNEL") {
            _ if call.resource == TRANSACTION_CHANNEL => Err(("CHANNELERR", 5)),
            Lookup::Found(it) if current.is_some_and(|current| Rc::ptr_eq(&current, &it)) => {
                Err(("CHANNELERR", 4))
            }
            Lookup::Found(_) => Ok(()),
            _ => Err(("CHANNELERR", 2)),
        }
    } else if call.is(&cics::GETNEXT_CONTAINER) || call.is(&cics::ENDBROWSE_CONTAINER) {
        match pass.subsystems.cics.containers.browses.get(&browse_token(call, pass)) {
            None => Err(("TOKENERR", 3)),
            Some(Some(left)) if left.is_empty() && call.is(&cics::GETNEXT_CONTAINER) => {
                Err(("END", 2))
            }
            Some(_) => Ok(()),
        }
    } else if [&cics::LINK, &cics::XCTL, &cics::RETURN].contains(&call.command) {
        require_names(call, pass)
    } else {
        Ok(())
    }
}

fn browse_token(call: &Call, pass: &Pass) -> i64 {
    pass.option_value(call, "BROWSETOKEN").unwrap_or(0)
}

/// Notes a PUT's data before an after-exit can change the area that it came from.
pub(super) fn take_data(call: &Call, pass: &mut Pass) {
    let data =
        call.named("FROM").and_then(|_| pass.machine.bytes(pass.sized(call, "FROM", "FLENGTH")));
    pass.subsystems.cics.containers.pending = data.map(<[u8]>::to_vec);
}

/// Gives what the task knows to a command that asks for it, and says whether it did. The status is NORMAL so far.
pub(super) fn answer(call: &Call, pass: &mut Pass) -> Flow<bool> {
    if call.is(&cics::GETNEXT_CONTAINER) {
        let browse = pass.subsystems.cics.containers.browses.get(&browse_token(call, pass));
        let Some(name) = browse.and_then(|left| left.as_ref()?.last().cloned()) else {
            return Ok(false);
        };
        pass.put_text(call.named("CONTAINER").unwrap_or_default(), &name);
        return Ok(true);
    }
    if !call.is(&cics::GET_CONTAINER) && !call.is(&cics::QUERY_CHANNEL) {
        return Ok(false);
    }
    let Lookup::Found(channel) = find(call, pass, "CHANNEL") else { return Ok(false) };
    let channel = channel.borrow();
    match channel.containers.get(&call.resource) {
        Some(Some(container)) if call.is(&cics::GET_CONTAINER) => get(call, pass, container)?,
        _ if call.is(&cics::QUERY_CHANNEL) && is_whole(&channel, call) => {
            pass.put_option(call, "CONTAINERCNT", channel.names().count() as i64);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn get(call: &Call, pass: &mut Pass, container: &Container) -> Flow {
    let wanted = ccsid(call, pass, "INTOCCSID", "INTOCODEPAGE")?;
    let converts = !pass.has_option(call, "NOCONVERT") && call.named("CONVERTST").is_none();
    let (converted, mut warning) = match container.ccsid.filter(|_| converts) {
        Some(from) => {
            let to = wanted.unwrap_or(pass.codepage.number());
            let (data, is_exact) = convert(&container.data, from, to, call, pass)?;
            (Some(data), (!is_exact).then_some(("CCSIDERR", 4)))
        }
        None => (None, wanted.filter(|_| converts).map(|_| ("CCSIDERR", 3))),
    };
    let data = converted.as_ref().unwrap_or(&container.data);
    let offset = pass.option_value(call, "BYTEOFFSET").map_or(0, |it| it.max(0) as usize);
    let Some(data) = data.get(offset..).filter(|rest| offset == 0 || !rest.is_empty()) else {
        return refuse(call, pass, ("LENGERR", 12));
    };
    if call.named("INTO").is_some() {
        let into = pass.sized(call, "INTO", "FLENGTH");
        let filled = part(into, 0..data.len());
        pass.put(filled, data);
        call.filled.set(Some(filled));
        warning = (data.len() > into.len as usize).then_some(("LENGERR", 11)).or(warning);
    } else if let Some(pointer) = call.named("SET") {
        pass.set_pointer(call, pointer, data)?;
    }
    warning.map_or(Ok(()), |warning| refuse(call, pass, warning))?;
    pass.put_option(call, "FLENGTH", data.len() as i64);
    pass.put_option(call, "CCSID", container.ccsid.unwrap_or(0).into());
    Ok(())
}

/// What either option names, if the command has one.
fn ccsid(
    call: &Call,
    pass: &mut Pass,
    number: &'static str,
    name: &'static str,
) -> Flow<Option<u16>> {
    let Some(name) = call.named(name).map(|area| pass.text(area).to_uppercase()) else {
        return Ok(pass.option_value(call, number).filter(|&it| it != 0).map(|it| it as u16));
    };
    match name.as_str() {
        "UTF-8" => Ok(Some(UTF_8)),
        "UTF-16" | "UTF-16BE" => Ok(Some(UTF_16)),
        "ISO-8859-1" => Ok(Some(LATIN_1)),
        _ => match name.trim_start_matches("IBM").trim_start_matches('-').parse() {
            Ok(number) => Ok(Some(number)),
            Err(_) => Err(pass.halt(format!("code page {name} is not supported"), call.spot())),
        },
    }
}

/// Also says whether every character had its like.
fn convert(data: &[u8], from: u16, to: u16, call: &Call, pass: &mut Pass) -> Flow<(Vec<u8>, bool)> {
    if from == to {
        return Ok((data.to_vec(), true));
    }
    let mut page = |ccsid| {
        let error = || format!("{} converts CCSID {ccsid}, which is not supported", call.title());
        CodePage::from_number(ccsid).ok_or_else(|| pass.halt(error(), call.spot()))
    };
    let text: String = match from {
        UTF_8 => String::from_utf8_lossy(data).into(),
        UTF_16 => {
            let units = data.chunks_exact(2).map(|it| u16::from_be_bytes([it[0], it[1]]));
            String::from_utf16_lossy(&units.collect::<Vec<_>>())
        }
        LATIN_1 => data.iter().copied().map(char::from).collect(),
        _ => page(from)?.decode(data),
    };
    let mut is_exact = !text.contains(char::REPLACEMENT_CHARACTER);
    let mut or_blank = |byte: Option<u8>, blank| {
        is_exact &= byte.is_some();
        byte.unwrap_or(blank)
    };
    let bytes = match to {
        UTF_8 => text.into_bytes(),
        UTF_16 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        LATIN_1 => text.chars().map(|it| or_blank(it.try_into().ok(), b' ')).collect(),
        _ => {
            let page = page(to)?;
            text.chars().map(|it| or_blank(page.encode_char(it), ebcdic::BLANK)).collect()
        }
    };
    Ok((bytes, is_exact))
}

/// Does to the channels what a successful command does, whoever answered it.
pub(super) fn apply(call: &Call, pass: &mut Pass) -> Flow {
    let changes = [&cics::PUT_CONTAINER, &cics::MOVE_CONTAINER, &cics::DELETE_CONTAINER];
    if changes.contains(&call.command) && call.named("CONTAINER").is_none() {
        // The recording of a played program does not say which of its values is which.
        lend(pass.subsystems.cics.current_channel().as_ref(), pass, true);
    } else if call.is(&cics::PUT_CONTAINER) {
        return put(call, pass);
    } else if call.is(&cics::GET_CONTAINER) && call.site().is_some() {
        let channel = establish(call, pass, "CHANNEL", true);
        let mut channel = channel.borrow_mut();
        if !matches!(channel.containers.get(&call.resource), Some(Some(_))) {
            channel.containers.remove(&call.resource);
            channel.knowledge = Knowledge::Partial;
        }
    } else if call.is(&cics::DELETE_CONTAINER) || call.is(&cics::MOVE_CONTAINER) {
        let source = establish(call, pass, "CHANNEL", true);
        let moved = source.borrow_mut().containers.insert(call.resource.clone(), None).flatten();
        if let Some(name) = channel_name(call, pass, "AS") {
            let target = establish(call, pass, "TOCHANNEL", false);
            let mut target = target.borrow_mut();
            if moved.is_some() {
                target.containers.insert(name, moved);
            } else {
                target.containers.remove(&name);
                target.knowledge = Knowledge::Partial;
            }
        }
    } else if call.is(&cics::FETCH_ANY) || call.is(&cics::FETCH_CHILD) {
        // Unless the child has really run, what it left in its channel is not known.
        if let Some(name) = channel_name(call, pass, "CHANNEL").filter(|it| is_valid_name(it))
            && !matches!(find(call, pass, "CHANNEL"), Lookup::Found(_))
        {
            let (containers, knowledge) = (BTreeMap::new(), Knowledge::Partial);
            pass.subsystems.cics.channels().adopt(Channel { name, containers, knowledge });
        }
    } else if call.is(&cics::DELETE_CHANNEL) {
        pass.subsystems.cics.channels().delete(&call.resource);
    } else if call.is(&cics::STARTBROWSE_CONTAINER) {
        let (channel, token) = (establish(call, pass, "CHANNEL", true), browse_token(call, pass));
        let channel = channel.borrow();
        // The order is CICS's own, so a recorded browse keeps its recorded one.
        let is_known = is_whole(&channel, call) && call.recorded.is_none();
        let names = is_known.then(|| channel.names().rev().cloned().collect());
        pass.subsystems.cics.containers.browses.insert(token, names);
    } else if call.is(&cics::GETNEXT_CONTAINER) {
        let token = browse_token(call, pass);
        if let Some(Some(left)) = pass.subsystems.cics.containers.browses.get_mut(&token) {
            left.pop();
        }
    } else if call.is(&cics::ENDBROWSE_CONTAINER) {
        let token = browse_token(call, pass);
        pass.subsystems.cics.containers.browses.remove(&token);
    } else if call.is(&cics::ASSIGN)
        && let Some(name) = channel_name(call, pass, "CHANNEL")
    {
        let scope = pass.subsystems.cics.channels();
        if is_valid_name(&name) {
            scope.establish(None, true).borrow_mut().name = name;
        }
        // The program has been told which channel it was given, if any.
        scope.is_known = true;
    }
    Ok(())
}

fn put(call: &Call, pass: &mut Pass) -> Flow {
    let channel = establish(call, pass, "CHANNEL", false);
    let mut channel = channel.borrow_mut();
    let given = ccsid(call, pass, "FROMCCSID", "FROMCODEPAGE")?;
    let from = given.unwrap_or(pass.codepage.number());
    let (appends, prepends) = (pass.has_option(call, "APPEND"), pass.has_option(call, "PREPEND"));
    let is_known = channel.containers.contains_key(&call.resource) || is_whole(&channel, call);
    let earlier = channel.containers.remove(&call.resource).flatten();
    let data = pass.subsystems.cics.containers.pending.take();
    let Some(mut data) = data.filter(|_| is_known || !appends && !prepends) else {
        channel.knowledge = Knowledge::Partial;
        return Ok(());
    };
    let container = match earlier {
        Some(mut earlier) if appends || prepends => {
            if earlier.data.len() + data.len() > LARGEST_CONTAINER {
                return Err(pass.out_of_storage());
            }
            if let Some(to) = earlier.ccsid {
                data = convert(&data, from, to, call, pass)?.0;
            }
            let at = if appends { earlier.data.len() } else { 0 };
            earlier.data.splice(at..at, data);
            earlier
        }
        // A container keeps the type that it was made with.
        Some(earlier) => Container { data, ccsid: earlier.ccsid.map(|_| from) },
        None => {
            let is_text = given.is_some() || has_datatype(call, pass, "CHAR");
            Container { data, ccsid: is_text.then_some(from) }
        }
    };
    channel.containers.insert(call.resource.clone(), Some(container));
    Ok(())
}
