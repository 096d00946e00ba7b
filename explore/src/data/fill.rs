//! Makes a record from left to right, so that what follows a table of varying size moves with it.

use fastrand::Rng;
use zreplay_data::ebcdic::BLANK;
use zreplay_data::{ItemId, Layout, Occurs, read_number};

use super::source::{Choice, Source};

pub enum Node {
    Field { item: ItemId, source: Source, random: Rng },
    Slack(usize),
    Group(Vec<Node>),
    Table { item: ItemId, occurs: Occurs, each: Box<Node> },
    Views(Box<Views>),
}

/// Items that share their storage, of which one fills it.
pub struct Views {
    pub views: Vec<Node>,
    /// The first whose turn it is gives the views to choose from, and with none, `usual` does.
    pub turns: Vec<(Turn, Vec<usize>)>,
    pub usual: Vec<usize>,
    /// A shorter view is followed by blanks.
    pub len: usize,
    pub random: Rng,
}

pub enum Turn {
    First,
    Last,
    When(ItemId, Vec<Choice>),
}

pub struct Record {
    layout: &'static Layout,
    bytes: Vec<u8>,
    number: u64,
    last: u64,
    /// By item: the number of the latest record to have it, and where it starts there.
    places: Vec<(u64, usize)>,
}

impl Record {
    pub fn new(layout: &'static Layout, last: u64) -> Self {
        Self {
            layout,
            bytes: Vec::new(),
            number: 0,
            last,
            places: vec![(0, 0); layout.items.len()],
        }
    }

    pub fn make(&mut self, number: u64, root: &mut Node) -> Result<&[u8], String> {
        self.number = number;
        self.bytes.clear();
        self.append(root)?;
        Ok(&self.bytes)
    }

    fn value_of(&self, item: ItemId) -> Option<&[u8]> {
        let (number, start) = self.places[item.0 as usize];
        (number == self.number).then(|| &self.bytes[start..][..self.layout[item].len as usize])
    }

    fn append(&mut self, node: &mut Node) -> Result<(), String> {
        let start = self.bytes.len();
        match node {
            Node::Field { item, source, random } => {
                self.places[item.0 as usize] = (self.number, start);
                self.bytes.resize(start + self.layout[*item].len as usize, BLANK);
                let filled = source.fill(&mut self.bytes[start..], random);
                filled.map_err(|_| {
                    format!("the sequence no longer fits {}", self.layout.name(*item))
                })?;
            }
            Node::Slack(len) => self.bytes.resize(start + *len, 0),
            Node::Group(nodes) => nodes.iter_mut().try_for_each(|node| self.append(node))?,
            Node::Table { item, occurs, each } => {
                (0..self.count(*item, *occurs)?).try_for_each(|_| self.append(each))?;
            }
            Node::Views(all) => {
                let turn = all.turns.iter().find(|it| self.is_turn(&it.0));
                let views = turn.map_or(&all.usual, |it| &it.1);
                self.append(&mut all.views[views[all.random.u32(..views.len() as u32) as usize]])?;
                self.bytes.resize(self.bytes.len().max(start + all.len), BLANK);
            }
        }
        Ok(())
    }

    fn is_turn(&self, turn: &Turn) -> bool {
        match turn {
            Turn::First => self.number == 1,
            Turn::Last => self.number == self.last,
            Turn::When(item, choices) => {
                self.value_of(*item).is_some_and(|bytes| choices.iter().any(|it| it.has(bytes)))
            }
        }
    }

    fn count(&self, table: ItemId, occurs: Occurs) -> Result<u32, String> {
        let Occurs { min, max, depending_on: Some(counter) } = occurs else {
            return Ok(occurs.max);
        };
        let value =
            self.value_of(counter).and_then(|it| read_number(&self.layout[counter].kind, it).ok());
        let count = value.and_then(|value| u32::try_from(value.at_scale(0)?).ok());
        count.filter(|count| (min..=max).contains(count)).ok_or_else(|| {
            let (counter, table) = (self.layout.name(counter), self.layout.name(table));
            let value = value.map_or("no number".into(), |value| value.to_string());
            format!("{counter} is {value}, and {table} occurs {min} to {max} times")
        })
    }
}
