//! What a field usually holds, going by its name and its size.

use zreplay_data::Kind;

/// Milliseconds from 1900 to 2020, as ASKTIME counts.
const ABSTIME_OF_2020: u64 = 3_786_825_600_000;
const MILLISECONDS_A_DAY: u64 = 86_400_000;

/// For a number, its digits.
pub fn by_name(name: &str, kind: &Kind, len: u32, variant: u32) -> Option<String> {
    let (is_number, width) = match kind {
        Kind::Number(number) if number.scale == 0 => (true, u32::from(number.digits)),
        Kind::Text { alphabetic: false, .. } | Kind::Group => (false, len),
        _ => return None,
    };
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_birth = has(&["BIRTH", "DOB"]);
    let year = if is_birth { 1970 } else { 2015 } + variant % 10;
    // Either may be taken for the other.
    let (month, day) = (1 + variant % 12, 1 + variant / 2 % 12);
    let is_date = is_birth || has(&["DATE", "DT"]);
    Some(match width {
        15 if is_number && has(&["TIME"]) => {
            (ABSTIME_OF_2020 + u64::from(variant) * MILLISECONDS_A_DAY).to_string()
        }
        26 if is_date || has(&["TS", "TIME", "STAMP", "CHANGED"]) => {
            format!("{year}-{month:02}-{day:02}-10.30.00.000000")
        }
        4 if has(&["YEAR", "YY"]) => year.to_string(),
        2 if has(&["MON", "MM"]) => format!("{month:02}"),
        2 if has(&["DAY", "DD"]) => format!("{day:02}"),
        10 if is_date && !is_number => format!("{year}-{month:02}-{day:02}"),
        8 if is_date && variant % 4 == 3 => format!("{day:02}{month:02}{year}"),
        8 if is_date => format!("{year}{month:02}{day:02}"),
        7 if is_date => format!("{year}{day:03}"),
        6 if is_date => format!("{:02}{month:02}{day:02}", year % 100),
        8 if has(&["TIME"]) && !is_number => format!("10.{:02}.00", variant % 60),
        6 if has(&["TIME"]) => format!("10{:02}00", variant % 60),
        _ if is_number => return None,
        12 if has(&["AMT", "AMOUNT"]) => format!("+{:08}.50", 100 + variant),
        4..=20 if has(&["AMT", "AMOUNT", "BAL", "LIM"]) => format!("{}.50", 1 + variant % 9),
        2..=20 if has(&["NUM", "ID", "NO", "ZIP", "SSN", "PH", "ACCT", "KEY"]) => {
            let digits = (0..width).filter_map(|at| char::from_digit(1 + (variant + at) % 9, 10));
            digits.collect()
        }
        _ => return None,
    })
}

/// Letters, for text that has no other meaning.
pub fn word(len: u32, variant: u32) -> String {
    (0..len.min(6)).map(|at| char::from(b'A' + ((variant + at) % 26) as u8)).collect()
}
