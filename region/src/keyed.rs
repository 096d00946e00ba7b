//! Records in the order of a prime key and of any alternate keys, as VSAM keeps them.
//!
//! Keys compare as bytes, which is EBCDIC order. Records that share an alternate key stay in the order in which they
//! got it. Knows nothing of files on disk or of statuses.

use std::collections::{BTreeMap, btree_map};
use std::ops::Bound;

use smallvec::SmallVec;
use zreplay_config::region::AccessPath;
use zreplay_ir::RecordKey;

/// A place in an index: a key, followed by a serial number if the index allows duplicates.
pub type Position = SmallVec<[u8; 24]>;

/// Index 0 is that of the prime key, which need not be part of the record. The alternate ones follow.
pub struct KeyedStore {
    records: BTreeMap<Position, Entry>,
    /// Each gives the prime key.
    alternates: Vec<(RecordKey, BTreeMap<Position, Position>)>,
    serial: u64,
}

struct Entry {
    bytes: Box<[u8]>,
    /// Its place in each alternate index that it is long enough for.
    places: Box<[Option<Position>]>,
}

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub position: &'a [u8],
    pub prime_key: &'a [u8],
    pub record: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Made,
    /// Made, and another record has the same value of an alternate key.
    MadeDuplicate,
    /// Another record has the prime key, or an alternate key that must be unique.
    KeyIsTaken,
    NoSuchRecord,
}

impl Change {
    pub fn is_made(self) -> bool {
        matches!(self, Self::Made | Self::MadeDuplicate)
    }
}

pub fn key_of(path: &AccessPath) -> RecordKey {
    RecordKey { offset: path.key_offset, len: path.key_length, duplicates: !path.is_unique }
}

pub fn key_in(record: &[u8], key: RecordKey) -> Option<&[u8]> {
    record.get(key.offset as usize..(key.offset + key.len) as usize)
}

impl KeyedStore {
    pub fn new(alternates: &[RecordKey]) -> Self {
        let alternates = alternates.iter().map(|&key| (key, BTreeMap::new())).collect();
        Self { records: BTreeMap::new(), alternates, serial: 0 }
    }

    /// Gives duplicates the order that they have in a store of the same records, for each index that both have.
    pub fn order_like(&mut self, other: &Self) {
        for (at, (key, index)) in self.alternates.iter_mut().enumerate() {
            let shape = |key: RecordKey| (key.offset, key.len, key.duplicates);
            let Some((_, theirs)) = other.alternates.iter().find(|it| shape(it.0) == shape(*key))
            else {
                continue;
            };
            index.clone_from(theirs);
            for (position, prime_key) in theirs {
                if let Some(entry) = self.records.get_mut(prime_key) {
                    entry.places[at] = Some(position.clone());
                }
            }
        }
        self.serial = self.serial.max(other.serial);
    }

    pub fn get(&self, prime_key: &[u8]) -> Option<&[u8]> {
        Some(&self.records.get(prime_key)?.bytes)
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    /// Prime keys and records, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> {
        self.records.iter().map(|(key, entry)| (&key[..], &entry.bytes[..]))
    }

    /// The first record from a position on. A key, whole or generic, comes before every position that starts with it.
    pub fn seek(&self, index: usize, from: Bound<&[u8]>) -> Option<Found<'_>> {
        let range = (from, Bound::Unbounded);
        let Some(alternate) = index.checked_sub(1) else {
            let (key, entry) = self.records.range::<[u8], _>(range).next()?;
            return Some(Found { position: key, prime_key: key, record: &entry.bytes });
        };
        let (position, prime_key) = self.alternates[alternate].1.range::<[u8], _>(range).next()?;
        Some(Found { position, prime_key, record: self.get(prime_key)? })
    }

    /// The last record up to a position.
    pub fn seek_back(&self, index: usize, to: Bound<&[u8]>) -> Option<Found<'_>> {
        let range = (Bound::Unbounded, to);
        let position = match index.checked_sub(1) {
            Some(alternate) => self.alternates[alternate].1.range::<[u8], _>(range).next_back()?.0,
            None => self.records.range::<[u8], _>(range).next_back()?.0,
        };
        self.seek(index, Bound::Included(position))
    }

    /// Where the records end, if their prime keys are byte addresses. `None` beyond 4 GiB.
    pub fn next_address(&self) -> Option<[u8; 4]> {
        let Some((key, record)) = self.iter().next_back() else { return Some([0; 4]) };
        Some(
            u32::from_be_bytes(*key.first_chunk()?).checked_add(record.len() as u32)?.to_be_bytes(),
        )
    }

    /// The first record whose key starts so.
    pub fn find(&self, index: usize, key: &[u8]) -> Option<Found<'_>> {
        self.seek(index, Bound::Included(key)).filter(|found| found.position.starts_with(key))
    }

    /// The first record whose key, cut to this one's length, is greater.
    pub fn find_greater(&self, index: usize, key: &[u8]) -> Option<Found<'_>> {
        let mut next = Position::from_slice(&key[..=key.iter().rposition(|&it| it != u8::MAX)?]);
        *next.last_mut()? += 1;
        self.seek(index, Bound::Included(&next))
    }

    /// Whether the next record in the index has the same key.
    pub fn is_followed_by_duplicate(&self, index: usize, position: &[u8]) -> bool {
        let key = index.checked_sub(1).map(|it| self.alternates[it].0).filter(|it| it.duplicates);
        key.is_some_and(|key| {
            let next = self.seek(index, Bound::Excluded(position));
            next.is_some_and(|next| next.position.starts_with(&position[..key.len as usize]))
        })
    }

    pub fn insert(&mut self, prime_key: &[u8], record: &[u8]) -> Change {
        let btree_map::Entry::Vacant(slot) = self.records.entry(Position::from_slice(prime_key))
        else {
            return Change::KeyIsTaken;
        };
        if self.alternates.is_empty() {
            slot.insert(Entry { bytes: record.into(), places: Box::default() });
            return Change::Made;
        }
        self.put(prime_key, record, vec![None; self.alternates.len()].into())
    }

    pub fn replace(&mut self, prime_key: &[u8], record: &[u8]) -> Change {
        match self.records.get(prime_key) {
            Some(entry) => self.put(prime_key, record, entry.places.clone()),
            None => Change::NoSuchRecord,
        }
    }

    pub fn remove(&mut self, prime_key: &[u8]) -> Change {
        let Some(entry) = self.records.remove(prime_key) else { return Change::NoSuchRecord };
        for ((_, index), place) in self.alternates.iter_mut().zip(entry.places) {
            place.and_then(|place| index.remove(&place));
        }
        Change::Made
    }

    /// `places` are those that the record has had so far. It keeps each whose key stays the same.
    fn put(
        &mut self,
        prime_key: &[u8],
        record: &[u8],
        mut places: Box<[Option<Position>]>,
    ) -> Change {
        let stays = |place: &Option<Position>, value: &[u8]| {
            place.as_ref().is_some_and(|place| place.starts_with(value))
        };
        let mut change = Change::Made;
        for (index, (key, _)) in self.alternates.iter().enumerate() {
            let value = key_in(record, *key).filter(|value| !stays(&places[index], value));
            match value.and_then(|value| self.find(index + 1, value)) {
                Some(_) if key.duplicates => change = Change::MadeDuplicate,
                Some(_) => return Change::KeyIsTaken,
                None => {}
            }
        }
        self.serial += 1;
        for ((key, index), place) in self.alternates.iter_mut().zip(&mut places) {
            let value = key_in(record, *key);
            if value.is_some_and(|value| stays(place, value)) {
                continue;
            }
            place.take().and_then(|place| index.remove(&place));
            if let Some(value) = value {
                let position = place.insert(value.into());
                if key.duplicates {
                    position.extend(self.serial.to_be_bytes());
                }
                index.insert(position.clone(), prime_key.into());
            }
        }
        self.records
            .insert(Position::from_slice(prime_key), Entry { bytes: record.into(), places });
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record is a prime key, a key with duplicates and a unique key. The model keeps them in the order in which
    /// they got the second.
    #[test]
    fn random_changes_agree_with_a_plain_list() {
        let key = |offset, duplicates| RecordKey { offset, len: 1, duplicates };
        let mut store = KeyedStore::new(&[key(1, true), key(2, false)]);
        let (mut random, mut model) = (fastrand::Rng::with_seed(1), Vec::<[u8; 3]>::new());
        for _ in 0..5000 {
            let new = [random.u8(240..), random.u8(252..), random.u8(230..)];
            let old = model.iter().position(|it| it[0] == new[0]);
            let clashes = model.iter().any(|it| it[2] == new[2] && it[0] != new[0]);
            let (change, is_allowed, adds) = match random.u8(..3) {
                0 => (store.insert(&new[..1], &new), old.is_none() && !clashes, true),
                1 => (store.replace(&new[..1], &new), old.is_some() && !clashes, true),
                _ => (store.remove(&new[..1]), old.is_some(), false),
            };
            assert_eq!(matches!(change, Change::Made | Change::MadeDuplicate), is_allowed);
            match old {
                _ if !is_allowed => {}
                Some(old) if adds && model[old][1] == new[1] => model[old] = new,
                _ => {
                    model.retain(|it| it[0] != new[0]);
                    model.extend(adds.then_some(new));
                }
            }
            for index in 0..3 {
                let mut expected: Vec<_> =
                    model.iter().filter(|it| it[index] > new[index]).collect();
                expected.sort_by_key(|it| it[index]);
                let next = |found: &Found| store.seek(index, Bound::Excluded(found.position));
                let found =
                    std::iter::successors(store.find_greater(index, &new[index..=index]), next);
                assert_eq!(found.map(|it| it.record).collect::<Vec<_>>(), expected);
            }
        }
    }
}
