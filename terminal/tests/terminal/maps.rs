use std::path::Path;

use zreplay_compiler::maps;
use zreplay_data::CodePage;
use zreplay_terminal::bms::{Map, receive_map, send_map, text_pieces};
use zreplay_terminal::{Input, Screen, Write};

use crate::ebcdic;

const SOURCE: &str = "\
SET DFHMSD MODE=INOUT,TIOAPFX=YES,DSATTS=COLOR,CTRL=FRSET
MAP DFHMDI SIZE=(24,80),CURSLOC=YES
    DFHMDF POS=(1,1),INITIAL='It''s',COLOR=RED
QTY DFHMDF POS=(2,1),LENGTH=3,ATTRB=(NUM,IC)
KEY DFHMDF POS=(3,1),LENGTH=2,ATTRB=DRK,OCCURS=2,INITIAL='x'
";

fn parse(source: &str) -> Result<Vec<Map>, String> {
    maps::parse(Path::new("m.bms"), source.into(), CodePage::default()).map_err(|it| it.to_string())
}

fn map() -> Map {
    parse(SOURCE).unwrap().remove(0)
}

fn send(fields: &[u8], options: &[&str]) -> Write {
    send_map(&map(), &[&[0; 12], fields].concat(), &|it| options.contains(&it), None)
}

fn lines(write: &Write) -> Vec<String> {
    let mut screen = Screen::default();
    screen.draw(write);
    screen.lines(CodePage::default())
}

#[test]
fn fields_have_places_on_the_screen_and_in_the_symbolic_map() {
    let places: Vec<_> = map().fields.iter().map(|it| (it.row, it.column, it.offset)).collect();
    assert_eq!(places, [(0, 0, None), (1, 0, Some(12)), (2, 0, Some(19)), (2, 3, Some(25))]);
    assert_eq!(map().symbolic_len, 31);
}

#[test]
fn a_mistake_in_a_map_has_its_line() {
    let error = parse(&SOURCE.replace("RED", "MAUVE")).unwrap_err();
    assert_eq!(error, "m.bms:3: MAUVE is not a value of COLOR");
}

#[test]
fn data_is_drawn_over_initial_text_and_dark_fields_are_blank() {
    let fields = [0, 0, 0, 0, 0xF1, 0xF2, 0xF3];
    assert_eq!(lines(&send(&fields, &[]))[..3], [" It's", " 123", ""]);
    assert_eq!(lines(&send(&fields, &["MAPONLY"]))[..2], [" It's", ""]);
    assert_eq!(lines(&send(&fields, &["DATAONLY"]))[..2], ["", " 123"]);
}

#[test]
fn dataonly_sends_only_what_the_program_set() {
    let write = send(&[0xFF, 0xFF, 0xF8, 0xF4, 0xC1, 0x11, 0xC2], &["DATAONLY", "CURSOR"]);
    let (start, end) = ([0xF1, 0xC1, 0x11, 0xC1, 0x50], [0xC1, 0x40, 0xC2, 0x11, 0xC1, 0xD1, 0x13]);
    assert_eq!(write.encode(false), [&start[..], &[0x1D, 0xF8], &end].concat());
    assert_eq!(write.encode(true), [&start[..], &[0x2C, 2, 0xC0, 0xF8, 0x42, 0xF4], &end].concat());
    assert_eq!(send(&[0, 0, 0x82], &["DATAONLY", "ALARM"]).encode(true), [0xF1, 0xC4]);
}

#[test]
fn a_length_of_minus_one_takes_the_cursor_only_with_the_option() {
    let fields = [0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF];
    assert_eq!(send(&fields, &[]).cursor, Some(81));
    assert_eq!(send(&fields, &["CURSOR"]).cursor, Some(161));
}

#[test]
fn input_is_justified_measured_and_flagged() {
    let record =
        [0x7D, 0xC1, 0xD2, 0x11, 0xC1, 0xD1, 0xF7, 0x11, 0xC2, 0x61, 0x81, 0x11, 0xC2, 0xE4];
    let mut input = Input::decode(&record).unwrap();
    input.capitalize();
    let expected =
        [&[0, 1, 2, 0][..], &ebcdic("007"), &[0, 1, 0, 0], &ebcdic("A "), &[0, 0, 0x80, 0, 0, 0]];
    assert_eq!(receive_map(&map(), &input).unwrap()[12..], expected.concat());
}

#[test]
fn input_with_no_field_is_mapfail() {
    for record in [&[0x6D][..], &[0x7D, 0x40, 0x40], &[0x7D, 0x40, 0x40, 0xC1]] {
        assert_eq!(receive_map(&map(), &Input::decode(record).unwrap()), None);
    }
}

#[test]
fn a_field_of_another_map_is_mapfail_and_the_cursor_alone_is_input_only_with_cursloc() {
    let receive = |map: &Map, record: &[u8]| receive_map(map, &Input::decode(record).unwrap());
    assert_eq!(receive(&map(), &[0x7D, 0x40, 0x40, 0x11, 0xC5, 0x40, 0xC1]), None);
    assert_eq!(receive(&map(), &[0x7D, 0x40, 0x40, 0x11, 0x40, 0xC1, 0xC1]), Some(vec![0; 31]));
    let on_a_field = [0x7D, 0xC1, 0xD2];
    assert_eq!(receive(&map(), &on_a_field).unwrap()[12..16], [0, 0, 2, 0]);
    assert_eq!(receive(&parse(&SOURCE.replace(",CURSLOC=YES", "")).unwrap()[0], &on_a_field), None);
    let in_the_corner = parse(&SOURCE.replace("POS=(2,1)", "POS=(1,1)")).unwrap();
    assert_eq!(receive(&in_the_corner[0], &[0x6D]), None);
}

#[test]
fn text_breaks_between_words() {
    let long = "a".repeat(76);
    let pieces = text_pieces(&ebcdic(&format!("{long} word")));
    assert_eq!(
        lines(&Write { pieces, ..Write::default() })[..2],
        [format!(" {long}"), " word".into()]
    );
}

#[test]
fn damaged_source_data_and_input_never_panic() {
    let mut random = fastrand::Rng::with_seed(3270);
    let mut mapped = 0;
    for _ in 0..2000 {
        let mut source = SOURCE.as_bytes().to_vec();
        source[random.usize(..SOURCE.len())] = random.choice(*b"0199(),' =").unwrap();
        let mut byte = || [0x11, 0xC1, 0xD1, random.u8(..)][random.usize(..4)];
        let bytes: Vec<_> = std::iter::repeat_with(&mut byte).take(40).collect();
        let bytes =
            [&[0x7D, 0x40, 0x40, 0x11, 0xC1, 0xD1][..random.usize(..2) * 6], &bytes].concat();
        let bytes = &bytes[..random.usize(..40)];
        for map in parse(str::from_utf8(&source).unwrap()).unwrap_or_default() {
            assert_eq!(lines(&send_map(&map, bytes, &|_| false, None)).len(), 24);
            if let Some(got) = Input::decode(bytes).ok().and_then(|it| receive_map(&map, &it)) {
                assert_eq!(got.len(), map.symbolic_len);
                mapped += 1;
            }
        }
    }
    assert!(mapped > 50);
}
