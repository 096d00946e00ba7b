//! What happened in one test, call by call.

use serde::{Deserialize, Serialize};

use crate::Location;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// In the order in which they began. A step holds those after it that are deeper.
    pub steps: Vec<Step>,
    pub steps_left_out: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub kind: StepKind,
    /// How many steps hold it. The first program's own has 0, and a LINK holds its program's.
    pub depth: u16,
    /// `CICS`, `DB2`, `PGM`; empty for DISPLAY and the like.
    pub family: String,
    /// `SELECT on CUSTOMER`, or a program's name.
    pub title: String,
    pub location: Option<Location>,
    /// `recording`, `region`, `default`, `program`, `stub`, or the exit or clause that answered. Empty if nothing did.
    pub answered_by: String,
    /// `NOTFND`, `SQLCODE +100`. Empty if it succeeded.
    pub response: String,
    pub arguments: Vec<Argument>,
    /// What the terminal shows after it, if it changed that.
    pub screen: Option<Screen>,
    /// Why the map that it names cannot be drawn. Usually empty.
    pub why_no_screen: String,
    /// Those of the test's findings that arose here, by their place among them.
    pub findings: Vec<u32>,
    /// How many steps are left out just before it.
    pub left_out_before: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    #[default]
    Call,
    /// A program is entered, and its source runs.
    Executed,
    /// A program is entered, and its recorded calls stand in for it.
    Played,
    /// A recorded call that the program did not make.
    Missing,
    /// Statements or an exit that belong to no call, such as GIVEN and THEN.
    Clause,
}

/// An argument on its way in, or on its way back. One that goes both ways is there twice.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub is_output: bool,
    pub fields: Vec<Field>,
    pub fields_left_out: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Field {
    /// As a [`FieldDifference`](crate::FieldDifference) spells it.
    pub name: String,
    pub picture: String,
    pub recorded: Option<String>,
    pub actual: String,
    /// The comparison counted the two as different. Values may be unlike without this, as in an accepted gap.
    pub differs: bool,
    pub changes: Vec<Change>,
}

/// What an exit or a clause did to a field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    /// The exit's name, or the clause's first words.
    pub by: String,
    pub location: Option<Location>,
    pub before: String,
    pub after: String,
}

/// 24 rows of 80 columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Screen {
    pub spans: Vec<ScreenSpan>,
    /// Row and column, from 0.
    pub cursor: Option<(u8, u8)>,
}

/// Characters of one row that look alike. Those of a dark field, such as a password, are blanks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ScreenSpan {
    /// From 0.
    pub row: u8,
    pub column: u8,
    pub text: String,
    pub colour: Colour,
    pub is_input: bool,
    pub is_bright: bool,
    pub is_reversed: bool,
    pub is_underlined: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    Blue,
    Red,
    Pink,
    #[default]
    Green,
    Turquoise,
    Yellow,
    White,
}
