//! `<region>` and the elements inside it.

use super::{Reader, boolean, program_name};
use crate::files::{self, Kind};
use crate::region::{AccessPath, DataSet, Database, ImsDatabase, Messages, Organization, Queue};
use crate::xml::Element;

const LONGEST_RECORD: u32 = 32_761;
const LONGEST_KEY: u32 = 255;

impl Reader<'_> {
    pub(super) fn region(&mut self, element: &Element) {
        let sql = self.files(element, "sql", Kind::Sql);
        let csd = self.files(element, "csd", Kind::Csd);
        let psb = self.files(element, "psb", Kind::Psb);
        let region = &mut self.project.config.region;
        region.sql.extend(sql);
        region.psb.extend(psb);
        region.csd.extend(csd);
        let database = element.get("database").map(|it| Database(it.value.clone()));
        let state = element.get("state").map(|it| files::shorten(&self.folder.join(&it.value)));
        if database.is_some_and(|it| region.database.replace(it).is_some())
            || state.is_some_and(|it| region.state.replace(it).is_some())
        {
            self.problems.add(element.line, "only one <region> can give database, or state");
        }
    }

    pub(super) fn transaction(&mut self, element: &Element) {
        let id = self.value(element, "id", text::<4>).map(|it| it.to_uppercase());
        if element.get("program").is_none() {
            self.problems.add(element.line, "<transaction> needs the attribute program");
        }
        let program = self.value(element, "program", program_name);
        self.project.config.region.transactions.extend(id.zip(program));
    }

    pub(super) fn ims(&mut self, element: &Element) {
        let dbds = self.files(element, "dbd", Kind::Dbd);
        let mut load = self.files(element, "load", Kind::Companion);
        if load.len() > 1 || load.len() == 1 && dbds.len() > 1 {
            self.problems.add(element.line, "load names one file, for one DBD");
        }
        let databases = dbds.into_iter().map(|dbd| ImsDatabase { dbd, load: load.pop() });
        self.project.config.region.ims.extend(databases);
    }

    pub(super) fn queue(&mut self, element: &Element) {
        let every = self.value(element, "trigger", |text| match text.to_uppercase().as_str() {
            "FIRST" => Ok(false),
            "EVERY" => Ok(true),
            _ => Err(format!("\"{text}\" is neither first nor every")),
        });
        let queue = Queue {
            name: self.value(element, "name", text::<48>).unwrap_or_default(),
            transaction: self.value(element, "transaction", text::<4>).map(|it| it.to_uppercase()),
            triggers_every_message: every.unwrap_or(false),
            trigger_data: self.value(element, "triggerData", text::<64>).unwrap_or_default(),
        };
        if every.is_some() && element.get("transaction").is_none() {
            self.problems.add(element.line, "a trigger needs a transaction");
        }
        self.messages(element, &queue.name);
        self.project.config.region.queues.push(queue);
    }

    fn messages(&mut self, element: &Element, queue: &str) {
        let mut load = self.files(element, "load", Kind::Companion);
        let record_length = self.value(element, "recordLength", number);
        let format = element.get("format").map(|it| it.value.clone());
        let messages = &mut self.project.config.region.messages;
        if load.len() > 1 || !load.is_empty() && messages.iter().any(|it| it.queue == queue) {
            self.problems.add(element.line, "a queue can load only one file");
        } else if record_length.is_some_and(|it| !(1..=LONGEST_RECORD).contains(&it)) {
            self.problems.add(element.line, format!("recordLength is from 1 to {LONGEST_RECORD}"));
        } else if let Some(load) = load.pop() {
            messages.push(Messages { queue: queue.into(), load, format, record_length });
        } else if element.get("load").is_none() && (format.is_some() || record_length.is_some()) {
            self.problems.add(element.line, "format and recordLength need a load");
        }
    }

    pub(super) fn data_set(&mut self, element: &Element) {
        let reported = self.problems.0.len();
        let organization = self.value(element, "type", organization).unwrap_or(Organization::Ksds);
        let record_length = self.value(element, "recordLength", number).unwrap_or(0);
        let mut load = self.files(element, "load", Kind::Companion);
        let data_set = DataSet {
            paths: vec![AccessPath { is_unique: true, ..self.access_path(element) }],
            organization,
            record_length,
            is_variable: self.value(element, "variable", boolean).unwrap_or(false),
            load: load.pop(),
            format: element.get("format").map(|it| it.value.clone()),
        };
        if self.problems.0.len() == reported {
            if !load.is_empty() {
                self.problems.add(element.line, "load names more than one file");
            } else if !(1..=LONGEST_RECORD).contains(&record_length) {
                let message = format!("<dataset> needs a recordLength from 1 to {LONGEST_RECORD}");
                self.problems.add(element.line, message);
            } else if organization == Organization::Ksds {
                self.check_key(element, &data_set.paths[0], record_length);
            } else if element.get("keyLength").or(element.get("keyOffset")).is_some() {
                self.problems.add(element.line, "only a KSDS has a key");
            }
        }
        self.project.config.region.data_sets.push(data_set);
    }

    pub(super) fn index(&mut self, element: &Element) {
        let path = self.access_path(element);
        let Some(mut base) = self.project.config.region.data_sets.pop() else { return };
        if base.organization == Organization::Rrds {
            self.problems.add(element.line, "an RRDS cannot have an alternate index");
        } else if base.record_length > 0 {
            self.check_key(element, &path, base.record_length);
        }
        base.paths.push(path);
        self.project.config.region.data_sets.push(base);
    }

    fn access_path(&mut self, element: &Element) -> AccessPath {
        let files = self.list(element, "files", |_, item, _| Ok(item.to_uppercase()));
        let name = element.get("name").map(|it| it.value.to_uppercase()).unwrap_or_default();
        let known = self.project.config.region.data_sets.iter().flat_map(|it| &it.paths);
        let files = files.unwrap_or_default();
        for other in known {
            let shared = files.iter().find(|it| other.files.contains(it));
            if let Some(taken) = shared.or((other.name == name).then_some(&name)) {
                self.problems.add(element.line, format!("{taken} already names a data set"));
            }
        }
        AccessPath {
            name,
            files,
            key_offset: self.value(element, "keyOffset", number).unwrap_or(0),
            key_length: self.value(element, "keyLength", number).unwrap_or(0),
            is_unique: self.value(element, "unique", boolean).unwrap_or(false),
        }
    }

    fn check_key(&mut self, element: &Element, path: &AccessPath, record_length: u32) {
        if !(1..=LONGEST_KEY).contains(&path.key_length) {
            let message = format!("<{}> needs a keyLength from 1 to {LONGEST_KEY}", element.name);
            self.problems.add(element.line, message);
        } else if path.key_offset.saturating_add(path.key_length) > record_length {
            let message = format!("the key ends beyond the record's {record_length} bytes");
            self.problems.add(element.line, message);
        }
    }
}

fn text<const MOST: usize>(text: &str) -> Result<String, String> {
    match text.chars().count() <= MOST {
        true => Ok(text.into()),
        false => Err(format!("\"{text}\" has more than {MOST} characters")),
    }
}

fn number(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("\"{text}\" is not a whole number"))
}

fn organization(text: &str) -> Result<Organization, String> {
    match text.to_ascii_uppercase().as_str() {
        "KSDS" => Ok(Organization::Ksds),
        "ESDS" => Ok(Organization::Esds),
        "RRDS" => Ok(Organization::Rrds),
        _ => Err(format!("\"{text}\" is not KSDS, ESDS or RRDS")),
    }
}
