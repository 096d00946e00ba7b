//! MQ's local queues. The runtime gives out the handles, and refuses a call that does not suit its handle.
//!
//! A message is kept as the millisecond of its put, a version-1 MQMD and its data.

mod attributes;

use std::collections::HashMap;
use std::ops::{Bound, Range};
use std::time::Duration;

use jiff::Timestamp;
use zreplay_calls::ArgKey;
use zreplay_calls::mq::{field, option, reason};
use zreplay_data::CodePage;
use zreplay_data::ebcdic::BLANK;
use zreplay_runtime::Request;

use crate::Shared;
use crate::store::{Recovery, Store};
use attributes::{Attributes, INHIBIT_GET, INHIBIT_PUT, MAX_MSG_LENGTH};

const GET_INHIBITED: i32 = 2016;
const MESSAGE_TOO_BIG: i32 = 2030;
pub const NO_MESSAGE: i32 = 2033;
const NO_MESSAGE_UNDER_CURSOR: i32 = 2034;
const PUT_INHIBITED: i32 = 2051;
const UNKNOWN_QUEUE: i32 = 2085;

/// Has the names of the queues that were made from a model.
const DYNAMIC: &str = "MQ-DYNAMIC";
const STAMP: usize = 8;
const DESCRIPTOR: usize = 324;
const OBJECT_TYPE: Range<usize> = 8..12;
const QUEUE_MANAGER: i64 = 5;
const EXPIRY: Range<usize> = 16..20;
const PRIORITY: Range<usize> = 40..44;
const BACKOUT_COUNT: Range<usize> = 96..100;
const ACCOUNTING_TOKEN: Range<usize> = 208..240;
const PUT_APPL_TYPE: Range<usize> = 272..276;
const WAIT_INTERVAL: Range<usize> = 12..16;

const WAIT: i64 = 1;
const NO_SYNCPOINT: i64 = 4;
const BROWSE_NEXT: i64 = 32;
const UNDER_CURSOR: i64 = 256 | 2048;

#[derive(Default)]
pub struct Connection {
    /// By handle: the queue, and the key of the message that was browsed last.
    opened: HashMap<i64, (String, Option<Vec<u8>>)>,
    taken: Taken,
}

/// The table and key of each message that a unit of work has got.
type Taken = Vec<(String, Vec<u8>)>;

/// Follows a rollback, which has put the messages back.
pub fn count_backouts(store: &mut Store, taken: Taken) {
    for (table, key) in taken {
        let Some(mut message) = store.table(&table).get(&key).map(Vec::from) else { continue };
        let count = word(&message[STAMP..], BACKOUT_COUNT) as u32 + 1;
        message[STAMP..][BACKOUT_COUNT].copy_from_slice(&count.min(255).to_be_bytes());
        store.set(&table, &key, Some(&message), Recovery::None);
    }
}

pub fn table_of(queue: &str) -> String {
    format!("MQ {queue}")
}

/// Messages come by priority, then by age.
fn key_of(priority: u8, serial: u64) -> Vec<u8> {
    [&[9 - priority][..], &serial.to_be_bytes()].concat()
}

fn identifier(serial: u64) -> String {
    format!("CSQ ZREPLAY {serial:012}")
}

/// The key and the kept form of a datagram from a load file.
pub fn loaded(
    serial: u64,
    data: &[u8],
    is_text: bool,
    codepage: CodePage,
) -> Result<(Vec<u8>, Vec<u8>), String> {
    const DATAGRAM: i32 = 8;
    const NEVER_EXPIRES: i32 = -1;
    const NATIVE_ENCODING: i32 = 785;
    let text = |text: &str| codepage.encode(text).map_err(|error| error.to_string());
    let (version, report, feedback, ccsid) = (1, 0, 0, codepage.number().into());
    let numbers = [version, report, DATAGRAM, NEVER_EXPIRES, feedback, NATIVE_ENCODING, ccsid];
    let mut descriptor = [text("MD  ")?, numbers.map(i32::to_be_bytes).concat()].concat();
    descriptor.extend(text(if is_text { "MQSTR" } else { "" })?);
    descriptor.resize(DESCRIPTOR, BLANK);
    for binary in [PRIORITY.start..BACKOUT_COUNT.end, ACCOUNTING_TOKEN, PUT_APPL_TYPE] {
        descriptor[binary].fill(0);
    }
    descriptor[field::MSG_ID].copy_from_slice(&text(&identifier(serial))?);
    Ok((key_of(0, serial), [&[0; STAMP][..], &descriptor, data].concat()))
}

fn word(block: &[u8], field: Range<usize>) -> i64 {
    block.get(field).and_then(|it| it.try_into().ok()).map_or(0, i32::from_be_bytes).into()
}

fn recovery(options: i64) -> Recovery {
    // On z/OS a call is within the unit of work unless it says otherwise.
    if options & NO_SYNCPOINT == 0 { Recovery::Backout } else { Recovery::None }
}

fn padded(request: &Request<'_>, text: &str, len: usize) -> Result<Vec<u8>, String> {
    let mut bytes = request.codepage().encode(text).map_err(|error| error.to_string())?;
    bytes.resize(len, BLANK);
    Ok(bytes)
}

fn block<'a>(request: &'a Request<'_>, name: &'static str) -> &'a [u8] {
    request.input(ArgKey::Named(name)).unwrap_or_default()
}

/// How long an MQGET is willing to wait for a message.
pub fn patience(request: &Request<'_>) -> Duration {
    let options = block(request, "GETMSGOPTS");
    match word(options, field::OPTIONS) & WAIT {
        0 => Duration::ZERO,
        _ => {
            u64::try_from(word(options, WAIT_INTERVAL)).map_or(Duration::MAX, Duration::from_millis)
        }
    }
}

impl Connection {
    /// Gives the reason code.
    pub(crate) fn answer(
        &mut self,
        request: &mut Request<'_>,
        region: &Shared,
        store: &mut Store,
    ) -> Result<i32, String> {
        let (verb, name) = (request.command().verb, request.resource().to_owned());
        let is_model = name.split('.').any(|qualifier| qualifier == "MODEL");
        let exists = region.queues.is_empty()
            || region.queues.iter().any(|it| it.name == name)
            || store.table(DYNAMIC).get(name.as_bytes()).is_some();
        let handle = request.integer(ArgKey::Named("HOBJ")).unwrap_or(0);
        match (verb, self.opened.get(&handle)) {
            ("MQOPEN", _) if word(block(request, "OBJDESC"), OBJECT_TYPE) == QUEUE_MANAGER => {
                Err("the region cannot open the queue manager, only queues".into())
            }
            ("MQOPEN", _) if exists || is_model => self.open(request, store, is_model),
            ("MQPUT1", _) if exists => put(request, region, store, &name),
            ("MQOPEN" | "MQPUT1", _) => Ok(UNKNOWN_QUEUE),
            ("MQPUT", Some((name, _))) => put(request, region, store, name),
            ("MQGET", Some((name, _))) => {
                match Attributes::of(name, region, store).integer(INHIBIT_GET) {
                    Some(1) => Ok(GET_INHIBITED),
                    _ => self.get(request, store, handle),
                }
            }
            ("MQINQ", Some((name, _))) => Attributes::of(name, region, store).inquire(request),
            ("MQSET", Some((name, _))) => Attributes::of(name, region, store).set(request),
            ("MQPUT" | "MQGET" | "MQINQ" | "MQSET", None) => Ok(reason::HOBJ_ERROR),
            _ => Err(format!("the region cannot answer {verb}")),
        }
    }

    pub fn end_unit(&mut self) -> Taken {
        std::mem::take(&mut self.taken)
    }

    fn open(
        &mut self,
        request: &mut Request<'_>,
        store: &mut Store,
        is_model: bool,
    ) -> Result<i32, String> {
        let mut name = request.resource().to_owned();
        request.give_defaults()?;
        if is_model {
            let codepage = request.codepage();
            let wanted =
                &request.storage("OBJDESC", field::DYNAMIC_Q_NAME.end)?[field::DYNAMIC_Q_NAME];
            name = codepage
                .decode(wanted)
                .trim_end()
                .replace('*', &format!("{:016X}", store.next_serial()));
            let given = padded(request, &name, field::OBJECT_NAME.len())?;
            request.storage("OBJDESC", field::OBJECT_NAME.end)?[field::OBJECT_NAME]
                .copy_from_slice(&given);
            store.set(DYNAMIC, name.as_bytes(), Some(&[]), Recovery::None);
        }
        self.opened.insert(word(request.storage("HOBJ", 4)?, 0..4), (name, None));
        Ok(0)
    }

    fn get(
        &mut self,
        request: &mut Request<'_>,
        store: &mut Store,
        handle: i64,
    ) -> Result<i32, String> {
        let Some((name, cursor)) = self.opened.get_mut(&handle) else {
            return Ok(reason::HOBJ_ERROR);
        };
        let (table, given) = (table_of(name), block(request, "GETMSGOPTS"));
        let (options, is_version_2) =
            (word(given, field::OPTIONS), word(given, field::VERSION) >= 2);
        let matched = if is_version_2 { word(given, field::MATCH_OPTIONS) } else { 0b11 };
        if matched & !0b11 != 0 {
            return Err("the region selects messages only by MsgId and CorrelId".into());
        }
        let (wanted, now) =
            (request.storage("MSGDESC", DESCRIPTOR)?, Timestamp::now().as_millisecond());
        let is_wanted = |message: &[u8]| {
            let Some((stamp, message)) = message.split_first_chunk() else { return false };
            let (age, expiry) = (now - i64::from_be_bytes(*stamp), word(message, EXPIRY));
            (expiry <= 0 || age < expiry * 100)
                && [field::MSG_ID, field::CORREL_ID].into_iter().zip([1, 2]).all(|(id, bit)| {
                    matched & bit == 0
                        || wanted[id.clone()] == [0; 24]
                        || wanted[id.clone()] == message[id]
                })
        };
        let messages = store.table(&table);
        let found = if options & UNDER_CURSOR != 0 {
            cursor.as_ref().and_then(|key| messages.find(0, key)).ok_or(NO_MESSAGE_UNDER_CURSOR)
        } else {
            let from = cursor.as_deref().filter(|_| options & BROWSE_NEXT != 0);
            let first = messages.seek(0, from.map_or(Bound::Unbounded, Bound::Excluded));
            std::iter::successors(first, |it| messages.seek(0, Bound::Excluded(it.position)))
                .find(|it| is_wanted(it.record))
                .ok_or(NO_MESSAGE)
        };
        let (key, message) = match found {
            Ok(found) => (found.position.to_vec(), &found.record[STAMP..]),
            Err(reason) => return Ok(reason),
        };
        let (descriptor, data) = message.split_at(DESCRIPTOR);
        wanted[field::VERSION.end..].copy_from_slice(&descriptor[field::VERSION.end..]);
        let len = data.len().min(word(block(request, "BUFFERLENGTH"), 0..4) as usize);
        request.storage("BUFFER", len)?.copy_from_slice(&data[..len]);
        request.set_integer(ArgKey::Named("DATALENGTH"), data.len() as i64);
        let is_cut = len < data.len();
        if is_cut && options & option::GET_ACCEPT_TRUNCATED == 0 {
            return Ok(reason::TRUNCATED_MSG_FAILED);
        } else if options & option::GET_BROWSE != 0 {
            *cursor = Some(key);
        } else {
            store.set(&table, &key, None, recovery(options));
            self.taken.push((table, key));
        }
        Ok(if is_cut { reason::TRUNCATED_MSG_ACCEPTED } else { 0 })
    }
}

fn put(
    request: &mut Request<'_>,
    region: &Shared,
    store: &mut Store,
    name: &str,
) -> Result<i32, String> {
    let len = word(block(request, "BUFFERLENGTH"), 0..4) as usize;
    let attributes = Attributes::of(name, region, store);
    if attributes.integer(INHIBIT_PUT) == Some(1) {
        return Ok(PUT_INHIBITED);
    } else if attributes.integer(MAX_MSG_LENGTH).is_some_and(|most| len > most as usize) {
        return Ok(MESSAGE_TOO_BIG);
    }
    let options = word(block(request, "PUTMSGOPTS"), field::OPTIONS);
    let has_no_id = request.storage("MSGDESC", DESCRIPTOR)?[field::MSG_ID] == [0; 24];
    request.give_defaults()?;
    // The runtime's identifiers differ only within a task.
    for (id, is_new) in [
        (field::MSG_ID, has_no_id || options & option::PUT_NEW_MSG_ID != 0),
        (field::CORREL_ID, options & option::PUT_NEW_CORREL_ID != 0),
    ] {
        if is_new {
            let unique = padded(request, &identifier(store.next_serial()), id.len())?;
            request.storage("MSGDESC", DESCRIPTOR)?[id].copy_from_slice(&unique);
        }
    }
    let mut descriptor = request.storage("MSGDESC", DESCRIPTOR)?.to_vec();
    let priority = word(&descriptor, PRIORITY).clamp(0, 9) as u8;
    descriptor[PRIORITY].copy_from_slice(&[0, 0, 0, priority]);
    descriptor[BACKOUT_COUNT].fill(0);
    let stamp = Timestamp::now().as_millisecond().to_be_bytes();
    let message = [&stamp[..], &descriptor, request.storage("BUFFER", len)?].concat();
    let (table, key) = (table_of(name), key_of(priority, store.next_serial()));
    store.set(&table, &key, Some(&message), recovery(options));
    Attributes::of(name, region, store).follow_put(request, priority, recovery(options)).map(|()| 0)
}
