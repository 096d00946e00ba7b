//! Reports the subscripts and reference modifications that a test's programs took beyond their items.

use zreplay_config::{FindingKind as Kind, Level};
use zreplay_events::{Finding, FindingKind};

use crate::engine::Engine;
use crate::programs::location_in;

impl Engine {
    fn range_level(&self) -> Level {
        self.project.config.findings.of(Kind::OutOfRange)
    }

    /// Before any program is compiled.
    pub fn watch_ranges(&mut self) {
        self.programs.watches_ranges = self.range_level() != Level::Off;
    }

    /// Once for each line.
    #[inline]
    pub fn report_strays(&mut self) {
        if !self.pass.machine.has_strays() {
            return;
        }
        let mut found = Vec::<Finding>::new();
        for stray in self.pass.machine.take_strays() {
            let location = location_in(stray.executable.module(), stray.statement);
            let mut known = found.iter().filter_map(|it| it.location.as_ref());
            if !known.any(|it| (&it.path, it.line) == (&location.path, location.line)) {
                let headline = format!("{}: {}", Kind::OutOfRange.name(), stray.reason);
                found.push(Finding::new(FindingKind::Failure, headline).at(Some(location)));
            }
        }
        match self.range_level() {
            Level::Error => self.ledger.result.findings.extend(found),
            Level::Warning | Level::Off => self.ledger.result.warnings = found,
        }
    }
}
