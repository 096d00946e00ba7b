//! Layouts for bytes that come without one: a recording's from a replay, and a data file's from a copybook.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use zreplay_config::{Config, Source};
use zreplay_data::{ItemId, Layout};
use zreplay_recording::{Recording, Task};

use crate::engine::Engine;
use crate::plan::Coverage;
use crate::playback::Declared;
use crate::programs::{compiler_for, diagnostics};
use crate::workers::Beacon;
use crate::{Diagnostics, ExitModules, Project, RunOptions, diagnostic};

/// For each replay.
const TIMEOUT: Duration = Duration::from_secs(60);

/// One that replays in this process, where no exit runs.
pub(crate) fn rehearsal_engine(config: Config) -> Result<Engine, Diagnostics> {
    let options = RunOptions::plain(TIMEOUT);
    let project = Project { config, exits: ExitModules::default() };
    Engine::new(project, options, Beacon::unwatched().map_err(diagnostic)?)
}

pub struct Layouts(Engine);

impl Layouts {
    pub fn new(config: Config) -> Result<Self, Diagnostics> {
        rehearsal_engine(config).map(Self)
    }

    /// As far as the programs follow the task.
    pub fn of(
        &mut self,
        recording: &Recording,
        task: &Rc<Task>,
    ) -> Result<Vec<Declared>, Diagnostics> {
        Ok(self.0.rehearse(Rc::clone(task), Coverage::of(recording))?.1)
    }
}

pub struct Copybook {
    pub layout: &'static Layout,
    /// There is at least one.
    pub records: Vec<ItemId>,
    pub names: zreplay_compiler::Names,
}

impl Copybook {
    /// The ids of its records and all that is in them.
    pub fn items(&self) -> std::ops::Range<u32> {
        let last = self.records[self.records.len() - 1];
        self.records[0].0..self.layout.descendants(last).last().unwrap_or(last).0 + 1
    }
}

/// A copybook that starts below level 01 is one record.
pub fn copybook_records(source: &Source, path: &Path) -> Result<Copybook, Diagnostics> {
    const FIRST: &str = "COPYBOOK-RECORD";
    const LAST: &str = "COPYBOOK-END";
    std::fs::File::open(path)
        .map_err(|error| diagnostic(format!("{}: {error}", path.display())))?;
    let mut source = source.clone();
    source.copybooks.insert(0, path.into());
    // The programs that copy it may ask for long numbers themselves, and nothing is computed here.
    source.options.push_str(" ARITH(EXTEND)");
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut compiler = compiler_for(&source)?;
    let mut compile = |first: &str| {
        let lines = [
            "IDENTIFICATION DIVISION. PROGRAM-ID. COPYBOOK.",
            "DATA DIVISION. LINKAGE SECTION.",
            &format!("01 {FIRST}{first}."),
            "COPY",
            &format!("\"{name}\"."),
            &format!("01 {LAST} PIC X."),
            "PROCEDURE DIVISION. GOBACK.",
        ];
        compiler.compile_source(
            &path.with_extension("program"),
            lines.map(|it| format!("       {it}\n")).concat(),
        )
    };
    let (module, names) = compile(" PIC X").or_else(|whole| {
        let is_in_copybook =
            |it: &zreplay_compiler::Diagnostic| it.path.extension() != Some("program".as_ref());
        compile("").map_err(|part| {
            diagnostics(if part.0.iter().all(is_in_copybook) { part } else { whole })
        })
    })?;
    let layout: &Layout = Box::leak(Box::new(module.layout));
    let mut records: Vec<_> = (0..layout.items.len() as u32)
        .map(ItemId)
        .skip_while(|&item| layout.name(item) != FIRST)
        .take_while(|&item| layout.name(item) != LAST)
        .filter(|&item| layout[item].level == 1)
        .collect();
    records.retain(|&item| layout.name(item) != FIRST || layout.children(item).next().is_some());
    if records.is_empty() {
        return Err(diagnostic(format!("{} describes no record", path.display())));
    }
    Ok(Copybook { layout, records, names })
}
