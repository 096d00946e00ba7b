//! The plain text that explains a verdict: the COBOL line, the fields, the what-ifs.

use std::borrow::Cow;

use zreplay_events::{Finding, FindingKind, TestResult, TraceLine};

/// Lines for a test's findings and what-ifs. Effects that assertions have judged get one line each.
pub fn explanation(test: &TestResult) -> Vec<String> {
    let mut lines = Vec::new();
    let (effects, faults): (Vec<_>, Vec<_>) =
        test.findings.iter().partition(|f| f.kind == FindingKind::Effect);
    for (index, finding) in faults.iter().enumerate() {
        if index > 0 {
            lines.push(String::new());
        }
        lines.extend(finding_lines(finding));
    }
    lines.extend(test.remarks.iter().cloned());
    lines.extend(test.what_ifs.iter().map(|change| format!("what-if: {change}")));
    lines.extend(effects.iter().map(|effect| format!("effect: {}", effect_line(effect))));
    if test.findings_left_out > 0 {
        lines.push(format!("and {} more", test.findings_left_out));
    }
    lines
}

pub fn finding_lines(finding: &Finding) -> Vec<String> {
    let prefix = match finding.kind {
        FindingKind::Gap => "gap: ",
        FindingKind::Effect | FindingKind::UnjudgedEffect => "effect: ",
        FindingKind::Failure | FindingKind::Divergence | FindingKind::Error => "",
    };
    let mut lines = vec![format!("{prefix}{}", finding.headline)];
    if let Some(location) = &finding.location {
        let paragraph = if location.paragraph.is_empty() {
            String::new()
        } else {
            format!(", in {}", location.paragraph)
        };
        lines.push(format!(" --> {location}{paragraph}"));
        lines.push(format!("{:>3} | {}", location.line, location.text));
    }
    lines.extend(finding.details.iter().flat_map(|detail| detail.lines().map(str::to_owned)));
    if !finding.differences.is_empty() {
        lines.push(String::new());
        let before = if finding.kind == FindingKind::Failure { "expected" } else { "recorded" };
        lines.extend(crate::table::differences([before, "now"], &finding.differences));
    }
    lines
}

fn effect_line(effect: &Finding) -> String {
    const NAMED: usize = 4;
    let mut fields: Vec<_> =
        effect.differences.iter().take(NAMED).map(|d| d.field.as_str()).collect();
    if effect.differences.len() > NAMED {
        fields.push("…");
    }
    if fields.is_empty() {
        effect.headline.clone()
    } else {
        format!("{} ({})", effect.headline, fields.join(", "))
    }
}

/// A command for one test, quoted for a shell.
pub fn command(config: Option<&str>, verb: &str, test: &str) -> String {
    let config = config.into_iter().flat_map(|path| ["-c", path]);
    let words = ["zreplay", verb].into_iter().chain(config).chain([test]);
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}

pub fn trace_line(line: &TraceLine) -> String {
    format!("{:indent$}{}", "", line.text, indent = 2 * usize::from(line.depth))
}

/// Spells out control characters, which would drive a terminal and which XML cannot hold.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    if !text.contains(hidden) {
        return text.into();
    }
    let spell = |c: char| if hidden(c) { format!("\\x{:02X}", c as u32) } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}

pub fn counted(count: impl Into<u64> + Copy, noun: &str) -> String {
    let count = count.into();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
