//! File control, on VSAM data sets.

use std::collections::HashMap;
use std::ops::Bound;

use zreplay_config::region::{DataSet, Organization};

use super::{Command, Done, Stop, raise};
use crate::keyed::{Found, KeyedStore, key_in, key_of};
use crate::store::{Recovery, table_of};

const NOT_FOUND: Stop = Stop::Condition("NOTFND", 80);
/// An error of VSAM's that has no condition of its own.
const ILLOGICAL: Stop = Stop::Condition("ILLOGIC", 110);

#[derive(Default)]
pub struct Uses {
    /// By file and REQID.
    browses: HashMap<(String, i64), Browse>,
    /// The prime keys of the records that have been read for update, by file and TOKEN.
    held: HashMap<(String, Option<i64>), Vec<u8>>,
}

impl Uses {
    pub fn holds_a_record(&self) -> bool {
        !self.held.is_empty()
    }
}

#[derive(Clone)]
struct Browse {
    /// What RIDFLD last held, as far as it counts. A program moves the browse by changing it.
    key: Vec<u8>,
    generic_len: Option<usize>,
    is_exact: bool,
    /// The position that was last read, and whether that was backwards.
    last: Option<(Vec<u8>, bool)>,
}

/// A data set, and one of its indexes.
#[derive(Clone, Copy)]
struct Path<'a> {
    data_set: &'a DataSet,
    index: usize,
}

/// A position in an index, the prime key and the record.
type Located = [Vec<u8>; 3];

fn owned(found: Found) -> Located {
    [found.position, found.prime_key, found.record].map(Vec::from)
}

impl Path<'_> {
    /// By relative byte address or record number.
    fn is_addressed(self) -> bool {
        self.index == 0 && self.data_set.organization != Organization::Ksds
    }

    fn key_len(self) -> usize {
        if self.is_addressed() { 4 } else { self.data_set.paths[self.index].key_length as usize }
    }

    fn locate(self, records: &KeyedStore, key: &[u8], is_exact: bool) -> Option<Located> {
        match is_exact {
            true => records.find(self.index, key).map(owned),
            false => records.seek(self.index, Bound::Included(key)).map(owned),
        }
    }
}

pub(super) fn answer(command: &mut Command) -> Done {
    let (region, file) = (command.region, command.request.resource().to_owned());
    let defined = region.csd.find("FILE", &file);
    let Some((data_set, index)) = region.data_set(&file) else {
        if defined.is_none() && !region.csd.is_empty() {
            return raise("FILENOTFOUND", 1);
        }
        return Err(format!(
            "the region has no data set for the file {file}; add a <dataset> with files=\"{file}\""
        )
        .into());
    };
    let path = Path { data_set, index };
    // A definition allows READ, and nothing else, unless it says otherwise.
    let allows = |service| {
        defined.is_none_or(|it| it.get(service).map_or(service == "READ", |it| it == "YES"))
    };
    let is_allowed = match command.verb() {
        "READ" if command.has("UPDATE") || command.has("TOKEN") => allows("UPDATE"),
        "READ" => ["READ", "BROWSE", "UPDATE"].into_iter().any(allows),
        "WRITE" => allows("ADD"),
        "DELETE" => allows("DELETE"),
        "STARTBR" => allows("BROWSE"),
        _ => true,
    };
    if defined.is_some_and(|it| it.get("STATUS") == Some("DISABLED")) {
        return raise("DISABLED", 50);
    } else if !is_allowed {
        return raise("INVREQ", 20);
    }
    check_addressing(command, path)?;
    let browse = (file.clone(), command.number("REQID").unwrap_or(0));
    let hold = (file, command.number("TOKEN"));
    match command.verb() {
        "READ" => {
            let key = command.key(path)?;
            let found = path.locate(command.store.data_set(data_set), &key, !command.has("GTEQ"));
            command.give_record(path, found.ok_or(NOT_FOUND)?)
        }
        "WRITE" => write(command, path),
        "REWRITE" => rewrite(command, path, &hold),
        "DELETE" => delete(command, path, &hold),
        "UNLOCK" => {
            command.session.files.held.remove(&hold);
            Ok(())
        }
        "ENDBR" => {
            command.session.files.browses.remove(&browse);
            Ok(())
        }
        "STARTBR" | "RESETBR" => start_browse(command, path, browse),
        verb => read_on(command, path, browse, verb == "READPREV"),
    }
}

fn check_addressing(command: &Command, path: Path) -> Done {
    let needed = match path.data_set.organization {
        Organization::Esds if path.is_addressed() => Some("RBA"),
        Organization::Rrds => Some("RRN"),
        _ => None,
    };
    let given = ["RBA", "RRN", "XRBA", "DEBKEY", "DEBREC"].into_iter().find(|it| command.has(it));
    if !command.has("RIDFLD") || given == needed {
        return Ok(());
    }
    let (file, name) = (command.request.resource(), |it: Option<&'static str>| it.unwrap_or("key"));
    Err(format!("the region reaches {file} only by {}, and not by {}", name(needed), name(given))
        .into())
}

impl Command<'_, '_> {
    fn key(&mut self, path: Path) -> Done<Vec<u8>> {
        let whole = path.key_len() as i64;
        let len = match self.number("KEYLENGTH").filter(|_| !path.is_addressed()) {
            Some(..0) if self.has("GENERIC") => return raise("INVREQ", 42),
            Some(len) if self.has("GENERIC") && len >= whole => return raise("INVREQ", 25),
            Some(len) if !self.has("GENERIC") && len != whole => return raise("INVREQ", 26),
            len => len.unwrap_or(whole),
        };
        Ok(self.request.storage("RIDFLD", len as usize)?.to_vec())
    }

    fn give_record(&mut self, path: Path, found: Located) -> Done {
        let [position, prime_key, record] = found;
        let is_duplicate =
            self.store.data_set(path.data_set).is_followed_by_duplicate(path.index, &position);
        if self.has("UPDATE") || self.has("TOKEN") {
            let token = self.has("TOKEN").then(|| (self.store.next_serial() % (1 << 31)) as i64);
            self.set_number("TOKEN", token.unwrap_or(0));
            self.session.files.held.insert((self.request.resource().into(), token), prime_key);
        }
        self.deliver(&record, 11)?;
        if is_duplicate { raise("DUPKEY", 140) } else { Ok(()) }
    }

    fn record(&mut self, path: Path) -> Done<Vec<u8>> {
        match self.length("FROM") {
            0 => raise("LENGERR", 10),
            len if len > path.data_set.record_length as usize => raise("LENGERR", 12),
            _ => self.data("FROM"),
        }
    }

    fn change(&mut self, path: Path, key: &[u8], record: Option<&[u8]>) -> Done {
        match self.store.set(&table_of(path.data_set), key, record, Recovery::Backout).is_made() {
            true => Ok(()),
            false if record.is_some() => raise("DUPREC", 150),
            false => Err(NOT_FOUND),
        }
    }
}

fn write(command: &mut Command, path: Path) -> Done {
    let (record, given) = (command.record(path)?, command.key(path)?);
    let key_at =
        |index: usize| key_in(&record, key_of(&path.data_set.paths[index])).ok_or(ILLOGICAL);
    if !path.is_addressed() && key_at(path.index)? != given {
        return raise("INVREQ", 23);
    }
    let records = command.store.data_set(path.data_set);
    let key = match path.data_set.organization {
        Organization::Ksds => key_at(0)?,
        Organization::Rrds if given == [0; 4] => return Err(ILLOGICAL),
        Organization::Rrds => &given,
        Organization::Esds => &records.next_address().ok_or(Stop::Condition("NOSPACE", 100))?,
    };
    if records.get(key).is_some() {
        return raise("DUPREC", 150);
    }
    command.change(path, key, Some(&record))?;
    if command.has("RBA") {
        command.request.storage("RIDFLD", key.len())?.copy_from_slice(key);
    }
    Ok(())
}

fn rewrite(command: &mut Command, path: Path, hold: &(String, Option<i64>)) -> Done {
    let record = command.record(path)?;
    let key = command.session.files.held.get(hold).cloned().ok_or(Stop::Condition("INVREQ", 30))?;
    let old = command.store.data_set(path.data_set).get(&key).ok_or(NOT_FOUND)?;
    let is_same_record = match path.data_set.organization {
        Organization::Ksds => key_in(&record, key_of(&path.data_set.paths[0])) == Some(&key),
        Organization::Esds => old.len() == record.len(),
        Organization::Rrds => true,
    };
    if !is_same_record {
        return Err(ILLOGICAL);
    }
    command.change(path, &key, Some(&record))?;
    command.session.files.held.remove(hold);
    Ok(())
}

fn delete(command: &mut Command, path: Path, hold: &(String, Option<i64>)) -> Done {
    if path.data_set.organization == Organization::Esds {
        return raise("INVREQ", 21);
    } else if !command.has("RIDFLD") {
        let key = command.session.files.held.remove(hold).ok_or(Stop::Condition("INVREQ", 31))?;
        return command.change(path, &key, None);
    }
    let (key, mut count) = (command.key(path)?, 0);
    while let Some([_, prime_key, _]) =
        path.locate(command.store.data_set(path.data_set), &key, true)
    {
        if count > 0 && !command.has("GENERIC") {
            return raise("DUPKEY", 140);
        }
        command.change(path, &prime_key, None)?;
        count += 1;
        command.set_number("NUMREC", count);
    }
    if count == 0 { Err(NOT_FOUND) } else { Ok(()) }
}

/// Such a key puts a browse after the last record.
fn is_highest(key: &[u8]) -> bool {
    !key.is_empty() && key.iter().all(|&byte| byte == u8::MAX)
}

fn start_browse(command: &mut Command, path: Path, name: (String, i64)) -> Done {
    let (key, is_exact) = (command.key(path)?, command.has("EQUAL") || command.has("RBA"));
    if !is_highest(&key)
        && path.locate(command.store.data_set(path.data_set), &key, is_exact).is_none()
    {
        return Err(NOT_FOUND);
    }
    let generic_len = command.has("GENERIC").then_some(key.len());
    command.session.files.browses.insert(name, Browse { key, generic_len, is_exact, last: None });
    Ok(())
}

fn read_on(command: &mut Command, path: Path, name: (String, i64), is_backwards: bool) -> Done {
    let browse = command.session.files.browses.get(&name).cloned();
    let mut browse = browse.ok_or(Stop::Condition("INVREQ", 34))?;
    if is_backwards && browse.generic_len.is_some() {
        return raise("INVREQ", 24);
    }
    let whole = path.key_len() as i64;
    match (command.number("KEYLENGTH").filter(|_| !path.is_addressed()), browse.generic_len) {
        (Some(..0), Some(_)) => return raise("INVREQ", 42),
        (Some(len), Some(_)) if len > whole => return raise("INVREQ", 25),
        (Some(len), Some(_)) => browse.generic_len = Some(len as usize),
        (Some(len), None) if len != whole => return raise("INVREQ", 26),
        _ => {}
    }
    let field = command.request.storage("RIDFLD", path.key_len())?;
    let key = &field[..browse.generic_len.unwrap_or(field.len())];
    // A change of direction counts as a change of the key.
    if key != browse.key || browse.last.as_ref().is_some_and(|it| it.1 != is_backwards) {
        (browse.key, browse.last) = (key.into(), None);
    }
    let records = command.store.data_set(path.data_set);
    let next = |from| records.seek(path.index, from).map(owned);
    // Records with the same key come in the order of their writing, also backwards.
    let previous = |to| {
        let position = records.seek_back(path.index, to)?.position;
        path.locate(records, &position[..path.key_len()], true)
    };
    let found = match &browse.last {
        Some((last, _)) if is_backwards && !records.is_followed_by_duplicate(path.index, last) => {
            previous(Bound::Excluded(&browse.key))
        }
        Some((last, _)) => next(Bound::Excluded(last)),
        None if is_highest(&browse.key) && is_backwards => previous(Bound::Unbounded),
        None if is_backwards || browse.is_exact && !is_highest(&browse.key) => {
            Some(path.locate(records, &browse.key, true).ok_or(NOT_FOUND)?)
        }
        None => next(Bound::Included(&browse.key)),
    };
    let found = found.ok_or(Stop::Condition("ENDFILE", 90))?;
    let key = &found[0][..path.key_len()];
    command.request.storage("RIDFLD", key.len())?.copy_from_slice(key);
    browse.key = key[..browse.key.len()].into();
    browse.last = Some((found[0].clone(), is_backwards));
    command.session.files.browses.insert(name, browse);
    command.give_record(path, found)
}
