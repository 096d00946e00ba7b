//! A source line that outlives its module.

use std::fmt;

use zreplay_ir::{Module, Position};

use crate::Survey;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub path: String,
    pub line: u32,
    pub text: String,
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

pub(crate) struct Lines<'a>(Vec<Vec<&'a str>>);

impl<'a> Lines<'a> {
    pub fn of(module: &'a Module) -> Self {
        let texts = module.sources.iter().map(|it| it.text.trim_start_matches('\u{feff}'));
        Self(texts.map(|text| text.lines().collect()).collect())
    }
}

impl Survey<'_> {
    pub(crate) fn spot(&self, Position { source, line }: Position) -> Spot {
        let text = self.lines.0[source as usize].get((line as usize).wrapping_sub(1));
        Spot {
            path: self.module.sources[source as usize].path.display().to_string(),
            line,
            text: text.map_or("", |text| text.trim_end()).chars().take(256).collect(),
        }
    }

    pub(crate) fn spot_at(&self, at: usize) -> Spot {
        self.spot(self.statement_at(at).position)
    }
}
