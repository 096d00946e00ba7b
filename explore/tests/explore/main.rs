mod solver;
mod solver_properties;
mod trials;

use std::path::Path;

use zreplay_config::Config;
use zreplay_runtime::trials::Trials;

/// Trials of a program named P, given from its DATA DIVISION on, in free columns.
fn trials_of(source: &str, clauses: &str) -> Trials {
    let folder = tempfile::tempdir().unwrap();
    let lines = ["IDENTIFICATION DIVISION. PROGRAM-ID. P."].into_iter().chain(source.lines());
    let text: String = lines.map(|line| format!("       {}\n", line.trim())).collect();
    std::fs::write(folder.path().join("P.cbl"), text).unwrap();
    let config = folder.path().join("zreplay.xml");
    std::fs::write(&config, r#"<zreplay><source programs="P.cbl"/></zreplay>"#).unwrap();
    let test = format!("TEST \"t\". RUN P. {clauses}");
    Trials::new(Config::load(&config).unwrap(), Path::new("t.scenario"), test).unwrap()
}
