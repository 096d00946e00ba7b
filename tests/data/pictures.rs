//! A COBOL program's own class tests and comparisons accept every record.

use std::process::Command;

use super::data;
use crate::support::{Project, Run, with_margins};

const RECORDS: usize = 500;

/// Each field's clauses, and what must hold of it as F. E is a number for it to be de-edited into.
const CHARACTERS: [(&str, &str); 12] = [
    ("PIC 9(5)", "F NUMERIC"),
    ("PIC 9(31)", "F NUMERIC"),
    ("PIC S9(3)V99 SIGN LEADING SEPARATE", "F NUMERIC"),
    ("PIC S9(3) SIGN TRAILING SEPARATE", "F NUMERIC"),
    ("PIC 99PP", "F NUMERIC AND F <= 9900"),
    ("PIC A(6)", "F ALPHABETIC AND F NOT = SPACES"),
    ("PIC X(9) JUSTIFIED", "F(9:1) NOT = SPACE"),
    ("PIC X(9)", "F(1:1) NOT = SPACE"),
    ("PIC XX/XBX0", "F(3:1) = '/' AND F(5:1) = ' ' AND F(7:1) = '0'"),
    ("PIC $$,$$9.99CR", ""),
    ("PIC -ZZ9.9", ""),
    ("PIC **9", ""),
];

/// Those whose bytes are the same in GnuCOBOL.
const BINARY: [(&str, &str); 6] = [
    ("PIC S9(7)V99 COMP-3", "F NUMERIC"),
    ("PIC 9(4) COMP-3", "F NUMERIC AND F <= 9999"),
    ("PIC S9(30) COMP-3", "F NUMERIC"),
    ("PIC S9(3) COMP", "F >= -999 AND F <= 999"),
    ("PIC 9(7)V9 COMP", "F < 10000000"),
    ("PIC S9(17) COMP", "F > -100000000000000000 AND\nF < 100000000000000000"),
];

const OF_ZOS: [(&str, &str); 9] = [
    ("PIC S9(4)", "F NUMERIC"),
    ("PIC S9(4) SIGN LEADING", "F NUMERIC"),
    ("PIC S9(4) COMP-5", "F >= -9999 AND F <= 9999"),
    ("PIC X", "F NOT = SPACE"),
    ("PIC S9(9) COMP SYNC", "F > -1000000000 AND F < 1000000000"),
    ("COMP-1", "F > -10001 AND F < 10001"),
    ("COMP-2", "F > -10001 AND F < 10001"),
    ("PIC N(3)", "F(1:1) >= N'0' AND F(1:1) <= N'Z'"),
    ("PIC 9(3) USAGE NATIONAL", "F NUMERIC"),
];

/// With a program P that tests each record of `out`, and counts them.
fn checked(fields: &[(&str, &str)], out: &str, file: &str) -> Project {
    let (mut copybook, mut copies, mut tests) =
        ("01 R.\n".to_owned(), String::new(), String::new());
    for (index, (clauses, condition)) in fields.iter().enumerate() {
        let name = format!("F{index}");
        copybook += &format!("05 {name} {clauses}.\n");
        let mut condition = condition.replace('F', &name);
        if condition.is_empty() {
            copies += &format!("01 C{index} {clauses}.\n");
            tests += &format!("MOVE {name} TO E MOVE E TO C{index}\n");
            condition = format!("{name} = C{index}");
        }
        tests += &format!("IF NOT (\n{condition}\n) DISPLAY 'WRONG {name}' END-IF\n");
    }
    let source = format!(
        "IDENTIFICATION DIVISION.\nPROGRAM-ID. P.\nENVIRONMENT DIVISION.\nINPUT-OUTPUT SECTION.\nFILE-CONTROL.
        SELECT D ASSIGN TO {file} STATUS S.\nDATA DIVISION.\nFILE SECTION.\nFD D.\n{copybook}WORKING-STORAGE SECTION.
        01 S PIC XX.\n01 E PIC S9(9)V99.\n01 N PIC 999 VALUE 0.\n{copies}PROCEDURE DIVISION.\nOPEN INPUT D READ D
        PERFORM UNTIL S NOT = '00'\n{tests}ADD 1 TO N READ D END-PERFORM\nDISPLAY N ' RECORDS, THEN ' S CLOSE D GOBACK."
    );
    let project = Project::new().copybook("R", &copybook).file("P.cbl", with_margins(&source));
    let (project, run) = data(project, out, RECORDS, "");
    run.status(0);
    project
}

fn accepts_all(run: Run) {
    run.status(0).never_says("WRONG").says([&format!("{RECORDS} RECORDS, THEN 10")]);
}

#[test]
fn every_field_is_valid_for_its_picture() {
    let project = checked(&[&CHARACTERS[..], &BINARY, &OF_ZOS].concat(), "r", "D");
    accepts_all(
        project
            .edit("P.cbl", "       IDENT", "       CBL ARITH(EXTEND)\n       IDENT")
            .zreplay(&["run", "P.cbl", "--dd", "D=r"]),
    );
}

#[test]
#[ignore = "needs GnuCOBOL"]
fn gnucobol_accepts_every_field() {
    for (fields, out, file) in
        [(&CHARACTERS[..], "r.txt", "'r.txt' LINE SEQUENTIAL"), (&BINARY, "r", "'r'")]
    {
        let project = checked(fields, out, file);
        let folder = project.path("");
        let flags = ["-x", "-fbinary-size=2-4-8", "P.cbl"];
        Run::of(Command::new("cobc").args(flags).current_dir(&folder)).status(0);
        accepts_all(Run::of(Command::new(project.path("P")).current_dir(&folder)));
    }
}
