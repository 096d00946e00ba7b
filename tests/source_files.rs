//! Source as it comes off a mainframe or out of an editor.

use zreplay_data::CodePage;

use crate::support::Project;

pub const PROGRAM: &str = "       IDENTIFICATION DIVISION.
       PROGRAM-ID. HELLO.
      * Grüße in a comment.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       COPY GREETING.
       COPY SCREENS.
       PROCEDURE DIVISION.
       MAIN.
           DISPLAY WORD ' ' LENGTH OF NAMEI
           CALL 'INNER'
           GOBACK.
      *@ TEST \"embedded\".
      *@     RUN HELLO.
      *@     THEN VERIFY WORD(1:3) = 'CAF'.
";
/// Its file has another name, so a CALL must look inside.
pub const CALLED: &str = "       IDENTIFICATION DIVISION.
       PROGRAM-ID. INNER.
       PROCEDURE DIVISION.
           DISPLAY 'INSIDE'
           GOBACK.
";
pub const COPYBOOK: &str = "       01 WORD PIC X(5) VALUE 'CAFÉ!'.\n";
pub const MAP: &str = "SCREENS  DFHMSD TYPE=MAP,MODE=INOUT,LANG=COBOL,TIOAPFX=YES
ONE      DFHMDI SIZE=(24,80)
NAME     DFHMDF POS=(1,1),LENGTH=7
         DFHMSD TYPE=FINAL
         END
";
const EBCDIC: &str = r#"encoding="EBCDIC" codepage="273""#;

pub fn records(text: &str, page: u16) -> Vec<u8> {
    let padded: String = text.lines().map(|line| format!("{line:80}")).collect();
    CodePage::from_number(page).unwrap().encode(&padded).unwrap()
}

/// No member has an extension.
fn saved(attributes: &str, save: impl Fn(&str) -> Vec<u8>) -> Project {
    Project::new()
        .file("cobol/hello", save(PROGRAM))
        .file("cobol/OUTER", save(CALLED))
        .file("Copy/Greeting", save(COPYBOOK))
        .file("BMS/screens", save(MAP))
        .element(&format!(r#"<source programs="COBOL" copybooks="copy" maps="bms" {attributes}/>"#))
}

fn works(project: Project) {
    project.zreplay(&["run", "HELLO"]).status(0).says(["CAFÉ! ", "7\nINSIDE"]);
    project.test().passed().says(["1 passed"]);
}

#[test]
fn members_need_no_extension_and_their_names_any_case() {
    works(saved("", |text| text.into()));
}

#[test]
fn words_may_be_in_lower_case() {
    let lower = |text: &str| {
        let parts = text.split('\'').enumerate();
        let parts = parts.map(|(n, it)| if n % 2 == 0 { it.to_lowercase() } else { it.into() });
        Vec::from_iter(parts).join("'").into()
    };
    works(saved("", lower).file("BMS/screens", MAP));
}

#[test]
fn lines_may_end_in_crlf() {
    works(saved("", |text| text.replace('\n', "\r\n").into()));
}

#[test]
fn a_byte_order_mark_is_no_column() {
    works(saved("", |text| format!("\u{feff}{text}").into()));
}

#[test]
fn a_final_end_of_file_mark_is_ignored() {
    works(saved("", |text| format!("{text}\u{1a}").into()));
    works(saved("", |text| format!("{}\u{1a}", text.trim_end()).into()));
}

#[test]
fn ebcdic_records_are_read_in_the_stated_page() {
    works(saved(EBCDIC, |text| records(text, 273)));
}

#[test]
fn another_encoding_than_the_stated_one_is_named() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (name, text) in
        [("cobol/hello", PROGRAM), ("Copy/Greeting", COPYBOOK), ("BMS/screens", MAP)]
    {
        let refused = |project: Project, bytes: Vec<u8>, cause| {
            project.file(name, bytes).zreplay(&["check"]).could_not_start().says([name, cause]);
        };
        let (plain, ebcdic) =
            (|| saved("", |it| it.into()), || saved(EBCDIC, |it| records(it, 273)));
        refused(plain(), records(text, 1140), "it is EBCDIC");
        refused(plain(), wide(text), "it is UTF-16");
        refused(plain(), wide(&format!("\u{feff}{text}")), "it is UTF-16");
        refused(ebcdic(), text.into(), "it is ASCII or UTF-8");
        refused(ebcdic(), records(text, 273)[1..].into(), "not whole EBCDIC records of 80");
    }
}

#[test]
fn latin_1_is_harmless_in_a_comment_and_named_elsewhere() {
    let latin = |text: &str| Vec::from_iter(text.chars().map(|it| u8::try_from(it).unwrap()));
    let plain = || saved("", |text| text.into());
    works(plain().file("cobol/hello", latin(PROGRAM)));
    for entry in [COPYBOOK, "       01 WORD PIC N(5) USAGE NATIONAL VALUE N'CAFÉ!'."] {
        let run = plain().file("Copy/Greeting", latin(entry)).zreplay(&["check"]);
        run.could_not_start().says(["Greeting:1", "Latin-1"]);
    }
}

#[test]
fn tests_inside_a_program_of_another_encoding_are_not_lost_in_silence() {
    let project = saved("", |text| text.into()).file("cobol/OTHER", records(PROGRAM, 1140));
    project.test().could_not_start().says(["cobol/OTHER", "it is EBCDIC"]);
}
