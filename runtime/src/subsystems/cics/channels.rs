//! Channels and their containers, which the task itself keeps.
//!
//! A channel may hold containers that no executed program put there: the first program may have been given one, and a
//! played program may add to one. So each channel says how far its contents are known, and the task answers only for
//! what it knows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use compact_str::CompactString;

/// Every level of the task reaches it by name.
pub const TRANSACTION_CHANNEL: &str = "DFHTRANSACTION";

/// LINK passes the channel itself, so the caller sees what the linked program does to it.
pub type Shared = Rc<RefCell<Channel>>;

#[derive(Clone)]
pub struct Channel {
    /// Empty for a first program's current channel, until something names it.
    pub name: CompactString,
    /// `None` for one that has been deleted.
    pub containers: BTreeMap<CompactString, Option<Container>>,
    pub knowledge: Knowledge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    Whole,
    /// Taken to be new, though the first program may have been given a channel of this name.
    Presumed,
    /// It may hold other containers.
    Partial,
}

#[derive(Clone)]
pub struct Container {
    pub data: Vec<u8>,
    /// `None` for BIT data.
    pub ccsid: Option<u16>,
}

impl Channel {
    pub fn shared(name: &str, knowledge: Knowledge) -> Shared {
        Rc::new(RefCell::new(Self { name: name.into(), containers: BTreeMap::new(), knowledge }))
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &CompactString> {
        self.containers.iter().filter(|(_, container)| container.is_some()).map(|(name, _)| name)
    }
}

/// The channels that one logical level can name.
#[derive(Default)]
pub struct Scope {
    pub current: Option<Shared>,
    /// Whether the program was given a channel is known, as it is after a LINK or an XCTL.
    pub is_known: bool,
    /// Those that the program has made; `None` once it has deleted them.
    own: BTreeMap<CompactString, Option<Shared>>,
}

pub enum Lookup {
    Found(Shared),
    Absent,
    Unknown,
}

impl Scope {
    pub fn given(current: Option<Shared>) -> Self {
        Self { current, is_known: true, own: BTreeMap::new() }
    }

    /// With no name, the current channel.
    pub fn find(&self, name: Option<&str>) -> Lookup {
        let current =
            self.current.as_ref().filter(|it| name.is_none_or(|name| it.borrow().name == name));
        match (current, name.and_then(|name| self.own.get(name))) {
            (Some(channel), _) | (_, Some(Some(channel))) => Lookup::Found(Rc::clone(channel)),
            (None, None) if !self.is_known => Lookup::Unknown,
            _ => Lookup::Absent,
        }
    }

    /// The channel that a successful command has used. `was_there` says that the command cannot have made it.
    pub fn establish(&mut self, name: Option<&str>, was_there: bool) -> Shared {
        let knowledge = match self.find(name) {
            Lookup::Found(channel) => return channel,
            _ if was_there || name.is_none() => Knowledge::Partial,
            Lookup::Absent => Knowledge::Whole,
            Lookup::Unknown => Knowledge::Presumed,
        };
        let channel = Channel::shared(name.unwrap_or_default(), knowledge);
        match name {
            // The only channel that a program can have without making it is its current one.
            Some(name) if !was_there || self.current.is_some() => {
                self.own.insert(name.into(), Some(Rc::clone(&channel)));
            }
            _ => self.current = Some(Rc::clone(&channel)),
        }
        channel
    }

    /// Takes in a child task's channel.
    pub fn adopt(&mut self, channel: Channel) {
        self.own.insert(channel.name.clone(), Some(Rc::new(RefCell::new(channel))));
    }

    pub fn delete(&mut self, name: &str) {
        self.own.insert(name.into(), None);
    }
}

/// Letters, digits and IBM's punctuation, with no blank before the end.
pub fn is_valid_name(name: &str) -> bool {
    !name.is_empty()
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "$@#/%&?!:|\"=¬,;<>.-_".contains(it))
}
