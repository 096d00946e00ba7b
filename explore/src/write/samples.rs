//! Values for fields whose value does not matter: plausible, not empty, and unlike any other field's.

use zreplay_data::ebcdic::BLANK;
use zreplay_data::{Decimal, Kind, read_number, write_number};
use zreplay_runtime::trials::When;

use super::fields::{Fields, Slot};

/// The best first. They follow from the field's name and the call's number alone, so they are the same in every test.
pub fn candidates(fields: &Fields, slot: Slot) -> Vec<Vec<u8>> {
    let (name, len) = (fields.layout.name(slot.via), slot.spot.len as usize);
    let row = match slot.when {
        When::Start => 0,
        When::Call(_, number) => number - 1,
    };
    let mixed = name.bytes().chain(fields.subscripts(slot.spot).into_bytes());
    let seed = mixed.fold(u64::from(row), |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
    let mut random = fastrand::Rng::with_seed(seed);
    let (month, day) = (random.u8(1..=12), random.u8(10..=28));
    let is = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let date = format!("2023-{month:02}-{day}");
    let time = format!("{}.{}.{}", random.u8(10..24), random.u8(10..60), random.u8(10..60));
    let meant = match len {
        _ if matches!(name, "EIBAID" | "EIBCALEN") => return Vec::new(),
        26 => Some(format!("{date}-{time}.000000")),
        10 if is(&["DATE", "DOB", "-DT", "BIRTH"]) => Some(date),
        8 if is(&["DATE", "DOB", "-DT", "BIRTH"]) => Some(date.replace('-', "")),
        6 if is(&["TIME"]) => Some(time.replace('.', "")),
        _ => None,
    };
    let mut digits = |count: usize| String::from_iter((0..count).map(|_| random.char('1'..='9')));
    match fields.kind(slot.via, slot.spot.len) {
        kind @ Kind::Number(number) => {
            let places = number.scale.max(0) as usize;
            let whole = usize::from(number.digits).saturating_sub(places);
            let widths = [whole.min(if places > 0 { 3 } else { 4 }), whole.min(2), whole.min(1)];
            let texts = widths.map(|width| digits(width + places.min(number.digits.into())));
            let all = meant.into_iter().chain(texts).chain(["2".into(), "1".into()]);
            all.filter_map(|it| encoded(kind, len, it.parse().ok()?, number.scale)).collect()
        }
        kind @ (Kind::NumberEdited(_) | Kind::Float { .. }) => [2, 1]
            .into_iter()
            .filter_map(|it| encoded(kind, len, digits(it).parse().ok()?, 0))
            .collect(),
        Kind::Pointer | Kind::Index | Kind::National { .. } => Vec::new(),
        _ => {
            let number = digits(len.min(18));
            let is_number = is(&["NUM", "NO", "-ID", "KEY", "PHONE"]) && !is(&["NAME"]);
            let (word, letters) =
                (word(name, len, row), name.replace(|it: char| !it.is_ascii_alphabetic(), ""));
            let usual = if is_number { [number, word] } else { [word, number] };
            let all = meant.into_iter().chain(usual).chain([letters, "X".into(), "1".into()]);
            let padded = |text: String| {
                let mut bytes = fields.module.options.codepage.encode(&text).ok()?;
                bytes.resize(len, BLANK);
                Some(bytes)
            };
            all.filter_map(padded).collect()
        }
    }
}

fn encoded(kind: &Kind, len: usize, unscaled: i128, scale: i8) -> Option<Vec<u8>> {
    let mut bytes = vec![0; len];
    write_number(kind, &mut bytes, Decimal { unscaled, scale }).ok().map(|()| bytes)
}

/// As many of the name's last words as fit, less its prefix, and then the row's number.
fn word(name: &str, len: usize, row: u32) -> String {
    let suffix = if row == 0 { String::new() } else { (row + 1).to_string() };
    let room = len.saturating_sub(suffix.len());
    let mut tails = name.match_indices('-').map(|(at, _)| &name[at + 1..]);
    let last = name.rsplit('-').next().unwrap_or(name);
    let tail = tails.find(|tail| tail.len() <= room).unwrap_or(last);
    tail.chars()
        .take(room)
        .map(|it| if it == '-' { ' ' } else { it })
        .chain(suffix.chars())
        .collect()
}

/// Simpler forms of a value that has to be something like it is.
pub fn tidied(fields: &Fields, kind: &Kind, bytes: &[u8]) -> Vec<Vec<u8>> {
    let len = bytes.len();
    if let (Kind::Number(_), Ok(Decimal { unscaled, scale })) = (kind, read_number(kind, bytes)) {
        let powers =
            (0..=unscaled.unsigned_abs().checked_ilog10().unwrap_or(0)).map(|it| 10_i128.pow(it));
        let values = powers.map(|power| power * unscaled.signum()).chain([unscaled]);
        return values.filter_map(|value| encoded(kind, len, value, scale)).collect();
    }
    let mark = fields.module.options.codepage.encode_char('?').unwrap_or(BLANK);
    let printable = bytes.iter().map(|&byte| if fields.is_printable(byte) { byte } else { mark });
    let printable: Vec<_> = printable.collect();
    let cut = |kept: usize| [&printable[..kept], &vec![BLANK; len - kept]].concat();
    let mut values = vec![vec![BLANK; len], vec![0; len]];
    values.extend([1, 2, 4, 8].into_iter().filter(|&kept| kept < len).map(cut));
    values.extend([printable.clone(), vec![0xFF; len]]);
    values
}
