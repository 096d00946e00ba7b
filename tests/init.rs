//! `zreplay init`, and the steps that it suggests.

use crate::source_files::{CALLED, COPYBOOK, MAP, PROGRAM, records};
use crate::support::{Project, repository};

fn empty() -> Project {
    let project = Project::new();
    std::fs::remove_file(project.path("zreplay.xml")).unwrap();
    project
}

fn application() -> Project {
    empty()
        .file("cobol/HELLO", PROGRAM)
        .file("cobol/INNER", CALLED)
        .file("copy/GREETING", COPYBOOK)
        .file("maps/SCREENS", MAP)
}

#[test]
fn members_are_told_by_their_contents() {
    let job = format!("//BUILD JOB\n//COB EXEC IGYWCL\n//SYSIN DD *\n{CALLED}/*\n");
    let project = application()
        .file("cobol/INNER", CALLED.replace("DISPLAY 'INSIDE'", "COPY STEPS."))
        .file("cobol/STEPS", "           DISPLAY 'COPIED'\n")
        .file("cobol/BUILD", job)
        .file("cobol/NOTES", "Ask before changing these programs.\n")
        .file("README.md", PROGRAM)
        .file(".git/OLD", PROGRAM);
    project
        .zreplay(&["init"])
        .status(0)
        .says(["2 programs, 2 copybooks, 1 mapset", "zreplay check"]);
    let expected = r#"<zreplay>
  <source programs="cobol/HELLO,cobol/INNER"
          copybooks="cobol/STEPS,copy"
          maps="maps"/>
</zreplay>
"#;
    assert_eq!(project.read("zreplay.xml"), expected);
    project.zreplay(&["run", "HELLO"]).status(0).says(["CAFÉ!", "COPIED"]);
}

#[test]
fn a_configuration_is_replaced_only_when_asked() {
    let project = application().file("zreplay.xml", "mine");
    project.zreplay(&["init"]).could_not_start().says(["--overwrite"]);
    assert_eq!(project.read("zreplay.xml"), "mine");
    project.zreplay(&["init", "--overwrite"]).status(0);
    project.zreplay(&["check"]).status(0).says(["2 programs checked"]);
}

#[test]
fn a_folder_with_nothing_to_run_gets_no_configuration() {
    let project = empty().file("A.cbl", b"\xFF\xFE \0 \0");
    project
        .zreplay(&["init"])
        .could_not_start()
        .says(["A.cbl is left out: it is UTF-16", "no COBOL"]);
    assert!(!project.path("zreplay.xml").exists());
}

#[test]
fn one_program_of_a_name_is_kept_and_the_others_are_told() {
    let project = application()
        .file("a/backup/INNER.cbl", CALLED.replace('\n', "\r\n"))
        .file("a/old/inner.cbl", CALLED.replace("INSIDE", "OLD"));
    project.zreplay(&["init"]).status(0).says([
        "a/backup/INNER.cbl is left out: it is a copy of cobol/INNER",
        "a/old/inner.cbl is left out: it is another version of cobol/INNER",
    ]);
    project.zreplay(&["run", "HELLO"]).status(0).says(["INSIDE"]);
}

#[test]
fn each_program_gets_the_nearest_version_of_a_copybook() {
    let project = application()
        .file("r&d, new/cobol/HOWDY.cbl", PROGRAM.replace("HELLO", "HOWDY"))
        .file("r&d, new/copy/GREETING.cpy", COPYBOOK.replace("CAFÉ!", "OTHER"));
    project.zreplay(&["init"]).status(0).says(["each program gets the nearest"]);
    project.zreplay(&["run", "HELLO"]).status(0).says(["CAFÉ!"]);
    project.zreplay(&["run", "HOWDY"]).status(0).says(["OTHER"]);
}

#[test]
fn ebcdic_members_are_found() {
    let members = [("HELLO", PROGRAM), ("INNER", CALLED), ("GREETING", COPYBOOK), ("SCREENS", MAP)];
    let project = members
        .iter()
        .fold(empty(), |it, (name, text)| it.file(&format!("pds/{name}"), records(text, 1140)));
    project.zreplay(&["init", "-c", "pds/z.xml"]).status(0).says(["change 1140"]);
    project.zreplay(&["run", "HELLO", "-c", "pds/z.xml"]).status(0).says(["CAFÉ!"]);
}

#[test]
fn recordings_and_scenarios_are_found() {
    let project = ["cobol", "copy", "bms", "recordings", "tests"]
        .iter()
        .fold(empty(), |it, name| it.copy(&repository().join("examples").join(name), name));
    project.zreplay(&["init"]).status(0).says(["5 recordings"]);
    project.test().passed();
    let listed = |project: &Project| project.zreplay(&["test", "--list"]).output.lines().count();
    assert_eq!(listed(&project), listed(&Project::example()));
}

#[test]
fn generate_writes_the_first_file_that_a_pattern_of_scenarios_matches() {
    let project = application().file(
        "cobol/INNER",
        CALLED.replace("DISPLAY 'INSIDE'", "IF RETURN-CODE = 0 DISPLAY 'A' END-IF"),
    );
    project.zreplay(&["init"]).status(0);
    let project = project.element(r#"<scenarios files="tests/*.scenario"/>"#);
    project.test().could_not_start().says(["matches nothing"]);
    project.zreplay(&["generate", "HELLO", "--out", "tests/x.scenario", "--runs", "50"]).status(0);
    let arguments =
        ["generate", "INNER", "--out", "tests/y.scenario", "--runs", "50", "--from-nothing"];
    project.zreplay(&arguments).status(0).says(["in tests/y.scenario"]);
    project.test().passed();
}
