//! What became of a program's mutants.

use crate::{Location, Reached};

#[derive(Debug)]
pub struct MutatedProgram {
    pub name: String,
    /// By file, line and column.
    pub mutants: Vec<Mutant>,
}

#[derive(Debug)]
pub struct Mutant {
    pub location: Location,
    /// Within the location's text, from 0.
    pub column: usize,
    /// `MOVE removed`.
    pub change: String,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Noticed(Notice),
    NotNoticed,
    NotReached,
    /// No test could notice it, for this reason.
    NoEffect(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Notice {
    /// The first test that went wrong, or the exit that no longer fires.
    pub by: String,
    pub sign: Sign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Sign {
    Verdict,
    /// It ran far longer than the program does, by count.
    Runaway,
    /// Its worker died, or hung.
    Casualty,
}

impl MutatedProgram {
    /// How many are noticed, of those that could be.
    pub fn score<'a>(programs: impl IntoIterator<Item = &'a Self>) -> Reached {
        let mut score = Reached::default();
        for mutant in programs.into_iter().flat_map(|it| &it.mutants) {
            score.reached += u64::from(matches!(mutant.fate, Fate::Noticed(_)));
            score.of += u64::from(!matches!(mutant.fate, Fate::NoEffect(_)));
        }
        score
    }
}
