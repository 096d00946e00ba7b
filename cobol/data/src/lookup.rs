//! Finds a data item by a reference such as `A OF B(3, 2)`, in any letter case.

use std::ops::Range;

use crate::{ItemId, Layout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found {
    pub item: ItemId,
    /// From the start of its record, with every table at its largest.
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FindError {
    #[error("{0:?} is not a data name such as A OF B(3, 2)")]
    Malformed(String),
    /// Holds the first name of the reference that no item has, in upper case, or all of it if each is known.
    #[error("there is no data item {0}")]
    Unknown(String),
    #[error("{name} is ambiguous: it may be {}", .candidates.join(", or "))]
    Ambiguous { name: String, candidates: Vec<String> },
    #[error("{name} needs {needed} subscript(s), not {given}")]
    SubscriptCount { name: String, needed: usize, given: usize },
    #[error("subscript {subscript} of {name} is not from 1 to {max}")]
    SubscriptRange { name: String, subscript: i64, max: u32 },
}

/// The names of a reference, innermost first, and its subscripts.
fn parse(reference: &str) -> Option<(Vec<&str>, Vec<i64>)> {
    let (names, subscripts) = match reference.split_once('(') {
        Some((names, rest)) => (names, rest.trim_end().strip_suffix(')')?),
        None => (reference, ""),
    };
    let subscripts = subscripts
        .split([',', ';', ' '])
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().ok());
    let mut words = names.split_whitespace();
    let mut names = vec![words.next()?];
    while let Some(connective) = words.next() {
        let connects =
            connective.eq_ignore_ascii_case("OF") || connective.eq_ignore_ascii_case("IN");
        names.push(words.next().filter(|_| connects)?);
    }
    Some((names, subscripts.collect::<Option<_>>()?))
}

impl Layout {
    /// With no subscripts, and no more qualifiers than tell it from the other `items`. `None` if no name does.
    pub fn shortest_name(&self, items: Range<u32>, item: ItemId) -> Option<String> {
        let subscripts = format!("({})", vec!["1"; self.tables_of(item).len()].join(", "));
        let own = self[item].name.as_deref()?;
        let groups = self.ancestry(item).skip(1).filter_map(|it| self[it].name.as_deref());
        let names = [own.to_owned()].into_iter().chain(groups.map(|it| format!("{own} OF {it}")));
        names.chain([self.qualified_name(item)]).find(|name| {
            self.find(items.clone(), &(name.clone() + &subscripts)).is_ok_and(|it| it.item == item)
        })
    }

    /// Looks among the items whose ids are in `items`.
    pub fn find(&self, items: Range<u32>, reference: &str) -> Result<Found, FindError> {
        let (names, subscripts) =
            parse(reference).ok_or_else(|| FindError::Malformed(reference.to_owned()))?;
        let is_named = |id: ItemId, name: &str| {
            self[id].name.as_ref().is_some_and(|n| n.eq_ignore_ascii_case(name))
        };
        let is_qualified = |&id: &ItemId| {
            let mut groups = self.ancestry(id).skip(1);
            names[1..].iter().all(|name| groups.any(|group| is_named(group, name)))
        };
        let named = |name| items.clone().map(ItemId).filter(move |&id| is_named(id, name));
        let name = || names.join(" OF ").to_uppercase();
        let item = match named(names[0]).filter(is_qualified).collect::<Vec<_>>()[..] {
            [item] => item,
            [] => {
                let unknown = names.iter().find(|name| named(name).next().is_none());
                return Err(FindError::Unknown(
                    unknown.map_or_else(name, |name| name.to_uppercase()),
                ));
            }
            ref several => {
                let candidates = several.iter().map(|&id| self.qualified_name(id)).collect();
                return Err(FindError::Ambiguous { name: name(), candidates });
            }
        };
        let tables = self.tables_of(item);
        if tables.len() != subscripts.len() {
            return Err(FindError::SubscriptCount {
                name: name(),
                needed: tables.len(),
                given: subscripts.len(),
            });
        }
        let mut offset = self[item].offset;
        for (table, subscript) in tables.into_iter().zip(subscripts) {
            let max = self[table].occurs.map_or(1, |occurs| occurs.max);
            if !(1..=i64::from(max)).contains(&subscript) {
                return Err(FindError::SubscriptRange { name: name(), subscript, max });
            }
            offset += (subscript as u32 - 1) * self[table].len;
        }
        Ok(Found { item, offset })
    }
}
