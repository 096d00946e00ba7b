//! A program reaches only the files that it is given. Each tries for `private.txt`, in the folder that zreplay runs in.

use super::{capped, command, program, with_file};
use crate::support::{Project, Run};

const PRIVATE: &str = "01 KEPT-PRIVATE PIC X.\n";
const READ_AND_WRITE: &str = "OPEN INPUT F\nDISPLAY 'INPUT ' S\nREAD F\nDISPLAY R\nCLOSE F\n\
                              OPEN OUTPUT F\nDISPLAY 'OUTPUT ' S\nWRITE R FROM 'NEW'\nCLOSE F";

#[track_caller]
fn kept_out(project: Project) -> Run {
    let project = project.file("private.txt", PRIVATE);
    let mut command = command(&project, ":", "run P");
    for name in ["INFILE", "DD_INFILE", "dd_INFILE"] {
        command.env(name, project.path("private.txt"));
    }
    let run = Run::of(&mut command).never_says("KEPT-PRIVATE");
    assert_eq!(project.read("private.txt"), PRIVATE);
    run
}

#[test]
fn the_same_program_reads_a_file_that_it_is_given() {
    let project = with_file("INFILE", "", READ_AND_WRITE).file("private.txt", PRIVATE);
    capped(&project, "run P --dd INFILE=private.txt").passed().says(["KEPT-PRIVATE"]);
}

#[test]
fn assign_names_no_path_and_no_variable() {
    for name in ["INFILE", "'private.txt'", "'app/../private.txt'", "'/proc/self/cwd/private.txt'"]
    {
        kept_out(with_file(name, "", READ_AND_WRITE)).says(["INPUT 35", "OUTPUT 35"]);
    }
    let item = "01 PLACE PIC X(20) VALUE 'private.txt'.";
    kept_out(with_file("PLACE", item, READ_AND_WRITE)).says(["INPUT 35", "OUTPUT 35"]);
}

#[test]
fn a_program_cannot_allocate_a_file_or_run_a_command() {
    for (service, text) in [
        ("BPXWDYN", "ALLOC FI(INFILE) PATH(private.txt)"),
        ("putenv", "INFILE=PATH(private.txt)"),
        ("SYSTEM", "cat private.txt"),
    ] {
        let data = format!("01 T PIC X(60) VALUE\n'{text}'.");
        let procedure = format!("CALL '{service}' USING T\n{READ_AND_WRITE}");
        kept_out(with_file("INFILE", &data, &procedure)).status(8).says(["app/P.cbl:"]);
    }
}

#[test]
fn sql_names_no_file() {
    for statement in [
        "ATTACH DATABASE 'made.db' AS X",
        "VACUUM INTO 'made.db'",
        "DELETE FROM T; ATTACH 'made.db' AS X",
        "INSERT INTO T VALUES (LOAD_EXTENSION('made.db'))",
    ] {
        let data = format!(
            "EXEC SQL INCLUDE SQLCA END-EXEC.\n01 Q.\n49 L PIC S9(4) COMP VALUE 56.\n49 T PIC X(56) VALUE\n\"{statement}\"."
        );
        let procedure =
            "EXEC SQL EXECUTE IMMEDIATE :Q END-EXEC\nIF SQLCODE = 0 DISPLAY 'ACCEPTED'.";
        let project = program(&data, procedure)
            .file("a.sql", "CREATE TABLE T (A CHAR(80));")
            .element("<region sql='a.sql'/>");
        let run = capped(&project, "run P").never_says("ACCEPTED");
        assert!(matches!(run.status, Some(0 | 8)), "{}", run.output);
        assert!(!project.path("made.db").exists());
    }
}

#[test]
fn copy_names_no_path() {
    for name in ["'../private.txt'", "'/proc/self/cwd/private.txt'", "'private.txt' OF '..'"] {
        let project = with_file("INFILE", &format!("COPY {name}."), "CONTINUE");
        kept_out(project).could_not_start().says(["no copybook"]);
    }
}
