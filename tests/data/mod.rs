//! `zreplay data`.

mod pictures;
mod rules;
mod views;

use crate::support::{Project, Run};

/// Writes `out` from the copybook `R.cpy`, with `rules` in a file.
fn data(project: Project, out: &str, records: usize, rules: &str) -> (Project, Run) {
    let (project, records) =
        (project.file("r.rules", format!("{rules}\n*> The end.")), records.to_string());
    let run = project.zreplay(&[
        "data",
        "R.cpy",
        "--records",
        &records,
        "--out",
        out,
        "--rules",
        "r.rules",
    ]);
    (project, run)
}

fn lines(copybook: &str, records: usize, rules: &str) -> Vec<String> {
    let (project, run) = data(Project::new().copybook("R", copybook), "r.txt", records, rules);
    run.status(0);
    project.read("r.txt").lines().map(Into::into).collect()
}

/// Each different value that these columns have, in order, between bars.
fn seen(lines: &[String], columns: std::ops::Range<usize>) -> String {
    let values = std::collections::BTreeSet::from_iter(lines.iter().map(|it| &it[columns.clone()]));
    Vec::from_iter(values).join("|")
}

#[track_caller]
fn refused(copybook: &str, records: usize, rules: &str, message: &str) {
    let (project, run) = data(Project::new().copybook("R", copybook), "r.txt", records, rules);
    run.could_not_start().says([message]);
    assert!(!project.path("r.txt").exists());
}

#[test]
fn a_seed_gives_one_file_and_a_rule_changes_only_its_field() {
    let copybook = "01 R.\n05 A PIC X(8).\n05 B PIC 9(8).";
    let plain = lines(copybook, 20, "");
    assert_eq!(plain, lines(copybook, 20, ""));
    assert_eq!(plain[..5], lines(copybook, 5, ""));
    let ruled = lines(copybook, 20, "A IS 'X'");
    assert!(plain.iter().zip(&ruled).all(|(a, b)| a[8..] == b[8..] && b.starts_with("X ")));
    let project = Project::new().copybook("R", copybook);
    project.zreplay(&["data", "R.cpy", "--records=20", "--out=r.txt", "--seed=2"]).status(0);
    assert!(project.read("r.txt").lines().ne(plain.iter().map(String::as_str)));
}

#[test]
fn a_file_is_replaced_only_when_asked_and_only_whole() {
    let copybook = "01 R.\n05 N PIC 9.\n05 T PIC 9 OCCURS 1 TO 2 DEPENDING ON N.";
    let project = Project::new().copybook("R", copybook).file("r.txt", "mine");
    let data = |more: &[&str]| {
        project.zreplay(&[&["data", "R.cpy", "--records=20", "--out=r.txt"], more].concat())
    };
    data(&[]).could_not_start().says(["r.txt exists already; --overwrite replaces it"]);
    data(&["--overwrite", "--rule=T SEQUENCE"])
        .could_not_start()
        .says(["the sequence no longer fits T"]);
    assert_eq!(project.read("r.txt"), "mine");
    data(&["--overwrite"]).status(0).says(["r.txt: 20 records of 2 to 3 bytes, as text"]);
}

#[test]
fn records_are_framed_as_their_format_says() {
    let bytes = |copybook, out: &str| {
        let (project, run) = data(Project::new().copybook("R", copybook), out, 2, "N SEQUENCE");
        run.status(0);
        std::fs::read(project.path("r")).unwrap()
    };
    let fixed = "01 R.\n05 N PIC S9(3) COMP-3.";
    assert_eq!(bytes(fixed, "r"), b"\x00\x1C\x00\x2C");
    assert_eq!(bytes(fixed, "r,rdw"), b"\0\x06\0\0\x00\x1C\0\x06\0\0\x00\x2C");
    assert_eq!(bytes(fixed, "r,bdw"), b"\0\x10\0\0\0\x06\0\0\x00\x1C\0\x06\0\0\x00\x2C");
    let varying = "01 R.\n05 N PIC 9.\n05 T PIC X VALUE 'A' OCCURS 1 TO 2 DEPENDING N.";
    assert_eq!(bytes(varying, "r"), b"\0\x06\0\0\xF1\xC1\0\x07\0\0\xF2\xC1\xC1");
    refused(fixed, 1, "", "N is S9(3) COMP-3, so the file cannot be text");
}

#[test]
fn a_data_set_loads_a_sequence_as_its_keys() {
    let project = Project::new()
        .copybook("R", "01 R.\n05 K PIC X(4).\n05 N PIC S9(5) COMP-3.")
        .element(r#"<region><dataset name="D" files="F" recordLength="7" keyLength="4" load="r.dat"/></region>"#)
        .program(
            "P",
            "COPY R.",
            "MOVE 'C150' TO K\nEXEC CICS READ FILE('F') INTO(R) RIDFLD(K) END-EXEC\nIF N = -49 DISPLAY 'FOUND' END-IF\nEXEC CICS RETURN END-EXEC.",
        );
    let project = project.file("r.rules", "K SEQUENCE FROM 'C101'\nN SEQUENCE FROM 0 BY -1");
    project.zreplay(&["data", "R.cpy", "--records=99", "--out=r.dat", "--rules=r.rules"]).status(0);
    project.zreplay(&["run", "P"]).status(0).says(["FOUND"]);
}
