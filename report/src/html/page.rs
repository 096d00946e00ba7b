//! Puts the script, the style and the data in one file, under a policy that allows nothing else.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

/// Each after those whose constants it uses as it loads.
const MODULES: &[&str] = &[
    include_str!("script/dom.js"),
    include_str!("script/format.js"),
    include_str!("script/data.js"),
    include_str!("script/route.js"),
    include_str!("script/filter.js"),
    include_str!("script/widgets.js"),
    include_str!("script/list.js"),
    include_str!("script/overview.js"),
    include_str!("script/finding.js"),
    include_str!("script/screen.js"),
    include_str!("script/arguments.js"),
    include_str!("script/timeline.js"),
    include_str!("script/test.js"),
    include_str!("script/series.js"),
    include_str!("script/coverage.js"),
    include_str!("script/source.js"),
    include_str!("script/profile.js"),
    include_str!("script/keys.js"),
    include_str!("script/main.js"),
];

const STYLES: &[&str] = &[
    include_str!("style/base.css"),
    include_str!("style/frame.css"),
    include_str!("style/test.css"),
    include_str!("style/source.css"),
];

/// Modules become one by losing their imports, so their top-level names must all differ.
fn script() -> String {
    let mut is_import = false;
    joined(MODULES, |line| {
        is_import |= line.starts_with("import ");
        let is_kept = !is_import;
        is_import &= !line.ends_with(';');
        is_kept
    })
}

/// A browser hashes text with LF line ends, whatever a checkout has made of them.
fn joined(files: &[&str], mut is_kept: impl FnMut(&str) -> bool) -> String {
    let lines = files.iter().flat_map(|file| file.lines());
    lines.filter(|line| is_kept(line)).flat_map(|line| [line, "\n"]).collect()
}

pub fn write<'a>(
    mut out: impl Write,
    index: &str,
    mut records: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let (script, style) = (script(), joined(STYLES, |_| true));
    let [script_hash, style_hash] =
        [&script, &style].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="zreplay {version}">
<title>zreplay</title>
<style>{style}</style>
<body>
<noscript>This report needs JavaScript. It uses no network.</noscript>
<script type="application/json" id="index">{index}</script>
<script type="application/x-ndjson" id="records">"#,
        version = env!("CARGO_PKG_VERSION"),
    )?;
    records.try_for_each(|record| writeln!(out, "{record}"))?;
    writeln!(out, "</script>\n<script type=\"module\">{script}</script>\n</html>")
}
