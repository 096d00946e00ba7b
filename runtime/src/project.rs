//! A configuration, with the exits that its modules hold. Runs none of their code.

use std::fmt::Display;
use std::path::Path;

use zreplay_config::Config;
use zreplay_data::CodePage;
use zreplay_events::Diagnostic;

use crate::{Diagnostics, ExitModules};

pub struct Project {
    pub config: Config,
    pub exits: ExitModules,
}

impl Project {
    pub fn load(path: &Path) -> Result<Self, Diagnostics> {
        Self::of(Config::load(path))
    }

    /// As [`Config::load_before_scenarios`].
    pub(crate) fn load_before_scenarios(path: &Path) -> Result<Self, Diagnostics> {
        Self::of(Config::load_before_scenarios(path))
    }

    fn of(config: Result<Config, Vec<zreplay_config::Error>>) -> Result<Self, Diagnostics> {
        let config =
            config.map_err(|errors| errors.iter().map(Diagnostic::new).collect::<Vec<_>>())?;
        let exits = ExitModules::read(&config)?;
        Ok(Self { config, exits })
    }

    /// Recordings do not name their code page, so they are read in the first source's.
    pub fn codepage(&self) -> CodePage {
        self.config.sources.first().map_or_else(CodePage::default, |source| source.codepage)
    }

    pub(crate) fn error_at(&self, line: u32, message: impl Display) -> Diagnostic {
        Diagnostic::new(format!("{}:{line}: {message}", self.config.path.display()))
    }
}
