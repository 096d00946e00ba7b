//! `REGION`, and the rows, records and messages that a test gives it.

use super::clause::beside;
use super::{Cursor, Parsed};
use crate::{Contents, Holder, Seed};
use zreplay_compiler::LexemeKind;

pub fn seeds(t: &mut Cursor) -> Parsed<Vec<Seed>> {
    let mut seeds = Vec::new();
    loop {
        if t.eat("SQL") {
            let contents = match file(t)? {
                Some(file) => file,
                None => Contents::Lines(texts(t, "an SQL statement, or FROM and a script")?),
            };
            seeds.push(Seed { holder: Holder::Database, contents });
        } else if t.eat("FILE") {
            let name = t.text("a file's name")?.trim().to_uppercase();
            let contents = records(t, "RECORDS", "a record")?;
            seeds.push(Seed { holder: Holder::File(name), contents });
        } else if t.eat("QUEUE") {
            let name = t.text("a queue's name")?.trim().to_owned();
            let contents = records(t, "MESSAGES", "a message")?;
            seeds.push(Seed { holder: Holder::Queue(name), contents });
        } else {
            return Ok(seeds);
        }
    }
}

fn records(t: &mut Cursor, keyword: &'static str, what: &str) -> Parsed<Contents> {
    Ok(match file(t)? {
        Some(file) => file,
        None if t.eat(keyword) => Contents::Lines(texts(t, what)?),
        None => Contents::Lines(Vec::new()),
    })
}

fn file(t: &mut Cursor) -> Parsed<Option<Contents>> {
    if !t.eat("FROM") {
        return Ok(None);
    }
    let (at, path) = (t.at, beside(t.script.path(), t.text("a file")?));
    match path.is_file() {
        true => Ok(Some(Contents::File(path))),
        false => Err((at, format!("there is no file {}", path.display()))),
    }
}

fn texts(t: &mut Cursor, what: &str) -> Parsed<Vec<String>> {
    let mut texts = vec![t.text(what)?.to_owned()];
    while t.ahead(0).kind == LexemeKind::Text {
        texts.push(t.text(what)?.to_owned());
    }
    Ok(texts)
}
