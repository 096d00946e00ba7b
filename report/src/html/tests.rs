use serde_json::{Value, json};
use zreplay_events::timeline::{Step, Timeline};
use zreplay_events::{Event, Finding, FindingKind, Iteration, TestResult, Verdict};

use super::Html;

fn page(tests: impl IntoIterator<Item = TestResult>) -> String {
    let (mut html, mut out) = (Html::default(), Vec::new());
    tests.into_iter().for_each(|test| html.add(&Event::Test(Box::new(test))));
    html.write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The index and the records, each ending where a browser might end it: at the first `<`.
fn data(page: &str) -> (Value, Vec<Value>) {
    let element = |id: &str| {
        let (_, rest) = page.split_once(&format!("id=\"{id}\">")).unwrap();
        let (text, end) = rest.split_once('<').unwrap();
        assert!(end.starts_with("/script>\n<script type="), "{end:.40}");
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    (element("index")[0][0].take(), element("records"))
}

fn failure(text: &str) -> TestResult {
    TestResult {
        name: text.into(),
        verdict: Verdict::Failed,
        findings: vec![Finding::new(FindingKind::Failure, text)],
        ..TestResult::default()
    }
}

#[test]
fn any_text_stays_inside_its_data_element_and_comes_back_whole() {
    let pieces = [
        "</script>",
        "<!--",
        "<script>",
        "-->",
        "\0",
        "\r",
        "\n",
        "&",
        "\\",
        "\"",
        "\u{202E}",
        "é",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let texts: Vec<String> =
        (0..200).map(|_| (0..6).map(|_| random.choice(pieces).unwrap()).collect()).collect();
    let page = page(texts.iter().map(|text| failure(text)));
    assert!(!page.contains(['\0', '\r']));
    let (index, records) = data(&page);
    for (number, text) in texts.iter().enumerate() {
        let row = &index["tests"][number];
        assert_eq!(row[0], **text);
        assert_eq!(records[row[7].as_u64().unwrap() as usize]["findings"][0]["headline"], **text);
    }
}

#[test]
fn passes_that_are_alike_share_one_record() {
    let pass = |number| TestResult { name: format!("task {number}"), ..TestResult::default() };
    let (index, records) = data(&page((0..1000).map(pass)));
    assert_eq!((index["tests"].as_array().unwrap().len(), records.len()), (1000, 1));
}

#[test]
fn passes_that_use_up_their_budget_are_marked_and_leave_room_for_a_failure() {
    let with_timeline = |mut test: TestResult, letter: &str| {
        let step = Step { title: letter.repeat(4_100_000), ..Step::default() };
        test.timeline = Some(Box::new(Timeline { steps: vec![step], ..Timeline::default() }));
        test
    };
    let (index, _) = data(&page([
        with_timeline(TestResult::default(), "a"),
        with_timeline(TestResult::default(), "b"),
        TestResult::default(),
        with_timeline(failure("late"), "c"),
    ]));
    let timelines = [0, 1, 2, 3].map(|number| index["tests"][number][8].clone());
    assert_eq!(timelines, [json!(1), json!("left out"), Value::Null, json!(3)]);
}

#[test]
fn two_iterated_tests_of_one_name_stay_apart() {
    let iteration = || TestResult {
        iteration: Some(Iteration { test: "fees".into(), of: 2, inputs: Vec::new() }),
        ..TestResult::default()
    };
    let (index, _) = data(&page([failure("alone"), iteration(), iteration(), iteration()]));
    let series = |first, count| json!({ "name": "fees", "first": first, "count": count, "of": 2 });
    assert_eq!(index["series"], json!([series(1, 2), series(3, 1)]));
}
