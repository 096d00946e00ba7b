//! `--json`, whose format is public.

use std::collections::BTreeSet;

use serde_json::Value;
use zreplay_events::{Event, Verdict};
use zreplay_report::{JsonHeader, JsonPartition, JsonReader, JsonWriter};

use crate::support::{Project, inquiry};

/// It has every event, field and word of version 1. Never edit it to make a test pass.
const VERSION_1: &str = include_str!("events-1.jsonl");

fn read(text: &str) -> Result<(JsonHeader, Vec<Event>), String> {
    let reader = JsonReader::new(text.as_bytes(), "e.json").map_err(|it| it.to_string())?;
    let header = reader.header.clone();
    Ok((header, reader.collect::<Result<_, _>>().map_err(|it| it.to_string())?))
}

fn rewritten(text: &str) -> String {
    let ((header, events), mut bytes) = (read(text).unwrap(), Vec::new());
    let mut writer = JsonWriter::new(&mut bytes, &header).unwrap();
    events.iter().for_each(|event| writer.report(event).unwrap());
    String::from_utf8(bytes).unwrap()
}

fn values(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Fields may be added within a version.
fn assert_includes(now: &Value, then: &Value, path: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().for_each(|(key, then)| {
            let now = now.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
            assert_includes(now, then, &format!("{path}.{key}"));
        }),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_includes(now, then, path));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn version_1_is_read_and_written_with_the_same_names_and_values() {
    let [now, then] = [&rewritten(VERSION_1), VERSION_1].map(|it| Value::from(values(it)));
    assert_includes(&now, &then, "");
    let (header, events) = read(VERSION_1).unwrap();
    assert_eq!(header.partition, Some(JsonPartition { index: 2, count: 3 }));
    assert!(
        matches!(events.last(), Some(Event::Finished { elapsed }) if elapsed.as_millis() == 1500)
    );
}

fn add_words(value: &Value, words: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            words.insert(key.clone());
            if ["event", "kind", "verdict", "colour"].contains(&&**key) {
                words.extend(value.as_str().map(String::from));
            }
            add_words(value, words);
        }),
        Value::Array(items) => items.iter().for_each(|item| add_words(item, words)),
        _ => {}
    }
}

#[test]
fn the_manual_names_every_field_and_word_that_is_written() {
    let live = Project::example().zreplay(&["test", "--json", "-", "--trace"]).passed().output;
    let mut words = BTreeSet::new();
    values(&(live + &rewritten(VERSION_1))).iter().for_each(|it| add_words(it, &mut words));
    assert!(words.iter().all(|word| *word == word.to_lowercase()), "{words:?}");
    words.retain(|word| !include_str!("../../docs/json.md").contains(&format!("`{word}`")));
    assert!(words.is_empty(), "docs/json.md lacks {words:?}");
}

#[test]
fn a_stream_goes_to_a_file_beside_the_report_or_takes_the_reports_place() {
    let project = inquiry::project("INQ", [42, 7]).edit("INQ.cbl", "CA-ID TO", "42 TO");
    project.zreplay(&["test", "--json", "out/e.json"]).diverged();
    for text in
        [project.read("out/e.json"), project.zreplay(&["test", "--json", "-"]).status(4).output]
    {
        let (_, events) = read(&text).unwrap();
        let [
            Event::Started { tests: 2 },
            Event::Test(one),
            Event::Test(two),
            Event::Finished { .. },
        ] = &events[..]
        else {
            panic!("{text}")
        };
        assert_eq!([one.verdict, two.verdict], [Verdict::Passed, Verdict::Diverged]);
        assert_eq!(two.findings[0].differences[0].field, "WS-ID");
        assert!(two.timeline.is_none());
    }
}

#[test]
fn an_earlier_stream_does_not_pass_for_that_of_a_run_that_cannot_start() {
    let project = inquiry::project("INQ", [42]).file("e.json", VERSION_1).element("<unknown/>");
    project.zreplay(&["test", "--json", "e.json"]).could_not_start();
    assert!(!project.path("e.json").exists());
}

#[test]
fn what_is_not_one_whole_stream_of_this_version_is_refused_with_its_line() {
    let refusal = |text: &str| read(text).unwrap_err();
    let later = VERSION_1.replacen("\"version\":1", "\"version\":2", 1);
    assert!(refusal(&later).starts_with("e.json:1: the stream has version 2"));
    assert!(refusal("<xml/>").starts_with("e.json:1: this is not"));
    let lines: Vec<_> = VERSION_1.lines().collect();
    assert!(refusal(&lines[..3].join("\n")).starts_with("e.json:3: there is no \"finished\""));
    let after = format!("e.json:{}: the stream goes on", lines.len() + 1);
    assert!(refusal(&VERSION_1.repeat(2)).starts_with(&after));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let cut = &VERSION_1[..random.usize(..VERSION_1.trim_end().len())];
        assert!(refusal(cut).starts_with(&format!("e.json:{}:", cut.lines().count().max(1))));
    }
}

#[test]
fn a_stream_that_an_editor_has_saved_reads_the_same() {
    let saved = format!("\u{FEFF}{}", VERSION_1.replace('\n', "\r\n\r\n"));
    assert_eq!(rewritten(&saved), rewritten(VERSION_1));
}
