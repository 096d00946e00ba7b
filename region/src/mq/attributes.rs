//! A queue's attributes, for MQINQ and MQSET, and the triggering that they control.

use zreplay_config::region::Queue;
use zreplay_runtime::Request;

use super::{DYNAMIC, block, padded, table_of, word};
use crate::Shared;
use crate::cics::starts;
use crate::store::{Recovery, Store};

/// What MQSET has changed, by selector and queue.
const CHANGED: &str = "MQ-ATTRIBUTES";

const CURRENT_Q_DEPTH: i64 = 3;
const DEF_PERSISTENCE: i64 = 5;
const DEF_PRIORITY: i64 = 6;
const DEFINITION_TYPE: i64 = 7;
pub const INHIBIT_GET: i64 = 9;
pub const INHIBIT_PUT: i64 = 10;
const USAGE: i64 = 12;
pub const MAX_MSG_LENGTH: i64 = 13;
const MAX_Q_DEPTH: i64 = 15;
const Q_TYPE: i64 = 20;
const BACKOUT_THRESHOLD: i64 = 22;
const SHAREABILITY: i64 = 23;
const TRIGGER_CONTROL: i64 = 24;
const TRIGGER_MSG_PRIORITY: i64 = 26;
const TRIGGER_TYPE: i64 = 28;
const TRIGGER_DEPTH: i64 = 29;
const FIRST_OF_TEXT: i64 = 2001;
const Q_DESC: i64 = 2013;
const Q_NAME: i64 = 2016;
const BACKOUT_REQ_Q_NAME: i64 = 2019;
const TRIGGER_DATA: i64 = 2023;
const TRIGGER_DATA_LEN: usize = 64;

const TRIGGER_FIRST: i32 = 1;
const TRIGGER_EVERY: i32 = 2;
const TRIGGER_AT_DEPTH: i32 = 3;

const CHAR_ATTR_LENGTH_ERROR: i32 = 2006;
const CHAR_ATTRS_TOO_SHORT: i32 = 2008;
const INHIBIT_VALUE_ERROR: i32 = 2020;
const INT_ATTR_COUNT_ERROR: i32 = 2021;
const INT_ATTR_COUNT_TOO_SMALL: i32 = 2022;
const SELECTOR_COUNT_ERROR: i32 = 2065;
const SELECTOR_LIMIT_EXCEEDED: i32 = 2066;
const SELECTOR_ERROR: i32 = 2067;
const TRIGGER_CONTROL_ERROR: i32 = 2075;
const TRIGGER_DEPTH_ERROR: i32 = 2076;
const TRIGGER_MSG_PRIORITY_ERROR: i32 = 2077;
const TRIGGER_TYPE_ERROR: i32 = 2078;

pub struct Attributes<'a> {
    name: &'a str,
    defined: Option<&'a Queue>,
    store: &'a mut Store,
}

/// The selectors, and the room for integers and for text. The error is a reason code.
type Asked = Result<(Vec<i64>, usize, usize), i32>;

fn asked(request: &mut Request<'_>) -> Result<Asked, String> {
    let counts = ["SELECTORCOUNT", "INTATTRCOUNT", "CHARATTRLENGTH"];
    Ok(match counts.map(|it| word(block(request, it), 0..4)) {
        [..0, ..] => Err(SELECTOR_COUNT_ERROR),
        [(257..), ..] => Err(SELECTOR_LIMIT_EXCEEDED),
        [_, ..0, _] => Err(INT_ATTR_COUNT_ERROR),
        [.., ..0] => Err(CHAR_ATTR_LENGTH_ERROR),
        [count, integers, text] => {
            let selectors = request.storage("SELECTORS", 4 * count as usize)?.chunks(4);
            Ok((selectors.map(|it| word(it, 0..4)).collect(), integers as usize, text as usize))
        }
    })
}

impl<'a> Attributes<'a> {
    pub fn of(name: &'a str, region: &'a Shared, store: &'a mut Store) -> Self {
        Self { name, defined: region.queues.iter().find(|it| it.name == name), store }
    }

    fn key(&self, selector: i64) -> Vec<u8> {
        format!("{selector} {}", self.name).into_bytes()
    }

    fn changed(&self, selector: i64) -> Option<&[u8]> {
        self.store.table(CHANGED).get(&self.key(selector))
    }

    fn transaction(&self) -> Option<&'a str> {
        self.defined?.transaction.as_deref()
    }

    pub fn integer(&self, selector: i64) -> Option<i32> {
        if let Some(value) = self.changed(selector) {
            return Some(word(value, 0..4) as i32);
        }
        Some(match selector {
            CURRENT_Q_DEPTH => self.store.table(&table_of(self.name)).len() as i32,
            DEFINITION_TYPE if self.store.table(DYNAMIC).get(self.name.as_bytes()).is_some() => 2,
            TRIGGER_CONTROL => self.transaction().is_some().into(),
            TRIGGER_TYPE if self.defined.is_some_and(|it| it.triggers_every_message) => {
                TRIGGER_EVERY
            }
            MAX_MSG_LENGTH => 4 << 20,
            MAX_Q_DEPTH => 999_999_999,
            DEFINITION_TYPE | Q_TYPE | SHAREABILITY | TRIGGER_TYPE | TRIGGER_DEPTH => 1,
            DEF_PERSISTENCE | DEF_PRIORITY | INHIBIT_GET | INHIBIT_PUT | USAGE
            | BACKOUT_THRESHOLD | TRIGGER_MSG_PRIORITY => 0,
            _ => return None,
        })
    }

    fn text(&self, selector: i64, request: &Request<'_>) -> Result<Vec<u8>, String> {
        if let Some(text) = self.changed(selector) {
            return Ok(text.into());
        }
        let (text, len) = match selector {
            Q_NAME => (self.name, 48),
            Q_DESC => ("", 64),
            BACKOUT_REQ_Q_NAME => ("", 48),
            TRIGGER_DATA => (self.defined.map_or("", |it| &it.trigger_data), TRIGGER_DATA_LEN),
            _ => return Err(unknown(selector)),
        };
        padded(request, text, len)
    }

    /// Gives the reason code.
    pub fn inquire(&self, request: &mut Request<'_>) -> Result<i32, String> {
        let (selectors, most_integers, most_text) = match asked(request)? {
            Ok(asked) => asked,
            Err(reason) => return Ok(reason),
        };
        let (mut integers, mut text) = (Vec::new(), Vec::new());
        for selector in selectors {
            match self.integer(selector) {
                Some(value) => integers.extend(value.to_be_bytes()),
                None if selector <= 0 => return Ok(SELECTOR_ERROR),
                None => text.extend(self.text(selector, request)?),
            }
        }
        let mut reason = 0;
        for (name, values, room, if_short) in [
            ("CHARATTRS", text, most_text, CHAR_ATTRS_TOO_SHORT),
            ("INTATTRS", integers, 4 * most_integers, INT_ATTR_COUNT_TOO_SMALL),
        ] {
            let len = values.len().min(room);
            request.storage(name, len)?.copy_from_slice(&values[..len]);
            reason = if len < values.len() { if_short } else { reason };
        }
        Ok(reason)
    }

    /// Changes all the attributes or none, outside any unit of work. Gives the reason code.
    pub fn set(&mut self, request: &mut Request<'_>) -> Result<i32, String> {
        let (selectors, most_integers, most_text) = match asked(request)? {
            Ok(asked) => asked,
            Err(reason) => return Ok(reason),
        };
        let (mut changes, mut integers, mut text) = (Vec::new(), 0, 0);
        for selector in selectors {
            let (allowed, otherwise) = match selector {
                INHIBIT_GET | INHIBIT_PUT => (0..=1, INHIBIT_VALUE_ERROR),
                TRIGGER_CONTROL => (0..=1, TRIGGER_CONTROL_ERROR),
                TRIGGER_DEPTH => (1..=999_999_999, TRIGGER_DEPTH_ERROR),
                TRIGGER_MSG_PRIORITY => (0..=9, TRIGGER_MSG_PRIORITY_ERROR),
                TRIGGER_TYPE => (0..=3, TRIGGER_TYPE_ERROR),
                TRIGGER_DATA if text + TRIGGER_DATA_LEN > most_text => {
                    return Ok(CHAR_ATTR_LENGTH_ERROR);
                }
                TRIGGER_DATA => {
                    let value = &request.storage("CHARATTRS", text + TRIGGER_DATA_LEN)?[text..];
                    changes.push((selector, value.to_vec()));
                    text += TRIGGER_DATA_LEN;
                    continue;
                }
                _ => return Ok(SELECTOR_ERROR),
            };
            if integers == most_integers {
                return Ok(INT_ATTR_COUNT_ERROR);
            }
            let value = &request.storage("INTATTRS", 4 * integers + 4)?[4 * integers..];
            if !allowed.contains(&word(value, 0..4)) {
                return Ok(otherwise);
            }
            changes.push((selector, value.to_vec()));
            integers += 1;
        }
        let was_armed = self.is_armed();
        changes.iter().for_each(|(selector, value)| self.change(*selector, value));
        let needed = self.messages_for_a_trigger();
        if !was_armed && self.is_armed() && self.triggering_messages(needed) == needed {
            self.trigger(request, Recovery::None)?;
        }
        Ok(0)
    }

    fn change(&mut self, selector: i64, value: &[u8]) {
        self.store.set(CHANGED, &self.key(selector), Some(value), Recovery::None);
    }

    fn is_armed(&self) -> bool {
        self.integer(TRIGGER_CONTROL) == Some(1)
            && self.integer(TRIGGER_TYPE) != Some(0)
            && self.integer(INHIBIT_GET) == Some(0)
    }

    fn messages_for_a_trigger(&self) -> usize {
        let depth = self
            .integer(TRIGGER_DEPTH)
            .filter(|_| self.integer(TRIGGER_TYPE) == Some(TRIGGER_AT_DEPTH));
        depth.unwrap_or(1) as usize
    }

    fn counts(&self, priority: u8) -> bool {
        Some(priority.into()) >= self.integer(TRIGGER_MSG_PRIORITY)
    }

    /// How many messages have the priority to trigger, up to `most`.
    fn triggering_messages(&self, most: usize) -> usize {
        let messages = self.store.table(&table_of(self.name)).iter().take(most);
        messages.take_while(|(key, _)| self.counts(9 - key[0])).count()
    }

    /// Starts the queue's transaction, if the message that has just been put calls for that.
    pub fn follow_put(
        &mut self,
        request: &Request<'_>,
        priority: u8,
        how: Recovery,
    ) -> Result<(), String> {
        if !self.is_armed() || !self.counts(priority) {
            return Ok(());
        }
        let needed = self.messages_for_a_trigger();
        match self.integer(TRIGGER_TYPE) {
            Some(TRIGGER_FIRST | TRIGGER_AT_DEPTH)
                if self.triggering_messages(needed + 1) != needed =>
            {
                Ok(())
            }
            _ => self.trigger(request, how),
        }
    }

    /// The transaction retrieves an MQTM.
    fn trigger(&mut self, request: &Request<'_>, how: Recovery) -> Result<(), String> {
        let Some(transaction) = self.transaction() else { return Ok(()) };
        let (version, cics) = (1u32.to_be_bytes(), 1u32.to_be_bytes());
        let text = |text, len| padded(request, text, len);
        let names =
            [text(self.name, 48)?, text("", 48)?, self.text(TRIGGER_DATA, request)?].concat();
        let message = [
            text("TM", 4)?,
            version.into(),
            names,
            cics.into(),
            text(transaction, 256 + 128 + 128)?,
        ];
        // The application must turn a trigger by depth on again.
        if self.integer(TRIGGER_TYPE) == Some(TRIGGER_AT_DEPTH) {
            self.change(TRIGGER_CONTROL, &[0; 4]);
        }
        starts::trigger(self.store, transaction, Some(message.concat()), how)
    }
}

fn unknown(selector: i64) -> String {
    let kind = if selector < FIRST_OF_TEXT { "MQIA" } else { "MQCA" };
    format!("the region cannot answer MQINQ for the {kind} selector {selector}")
}
