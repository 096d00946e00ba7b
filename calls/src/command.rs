//! The shape of a table row, shared by every subsystem.

use crate::{cics, dli, file, mq, program, sql, system};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subsystem {
    Cics,
    Db2,
    Ims,
    Mq,
    Qsam,
    Vsam,
    /// One program entering another.
    Program,
    /// DISPLAY, ACCEPT, the clock and RANDOM.
    System,
}

impl Subsystem {
    pub const ALL: [Self; 8] = [
        Self::Cics,
        Self::Db2,
        Self::Ims,
        Self::Mq,
        Self::Qsam,
        Self::Vsam,
        Self::Program,
        Self::System,
    ];

    /// The first part of its exit symbols. `System` has no exits.
    pub fn family(self) -> Option<&'static str> {
        match self {
            Self::Cics => Some("CICS"),
            Self::Db2 => Some("DB2"),
            Self::Ims => Some("IMS"),
            Self::Mq => Some("MQ"),
            Self::Qsam => Some("QSAM"),
            Self::Vsam => Some("VSAM"),
            Self::Program => Some("PGM"),
            Self::System => None,
        }
    }

    /// How a scenario's clause starts to name its calls. DISPLAY and ACCEPT go by their verbs alone.
    pub fn clause_word(self) -> &'static str {
        match self {
            Self::Cics => "CICS",
            Self::Db2 => "SQL",
            Self::Ims => "DLI",
            Self::Mq => "MQ",
            Self::Qsam | Self::Vsam => "FILE",
            Self::Program => "CALL",
            Self::System => "",
        }
    }

    pub fn commands(self) -> &'static [&'static Command] {
        match self {
            Self::Cics => cics::COMMANDS,
            Self::Db2 => sql::COMMANDS,
            Self::Ims => dli::COMMANDS,
            Self::Mq => mq::COMMANDS,
            Self::Qsam => file::qsam::COMMANDS,
            Self::Vsam => file::vsam::COMMANDS,
            Self::Program => program::COMMANDS,
            Self::System => system::COMMANDS,
        }
    }

    /// The first row that [`Command::is_named`] so. Only CICS's ASKTIME has two.
    pub fn command(self, name: &str) -> Option<&'static Command> {
        self.commands().iter().copied().find(|command| command.is_named(name))
    }
}

/// One row of a subsystem's table. Rows are statics, so two rows are equal only if they are the same row.
#[derive(Debug)]
pub struct Command {
    pub subsystem: Subsystem,
    /// As programmers write it: `SEND MAP`, `SELECT`, `GU`, `MQGET`, `READ`.
    pub verb: &'static str,
    /// IBM's name for it in exit symbols: `1804`, `00E7`, `GU`, `WRIT`. Empty where that is not known.
    pub code: &'static str,
    pub parameters: &'static [Parameter],
    /// It returns business data, so a test cannot go on without an answer.
    pub needs_answer: bool,
    /// What the real system can answer besides success: condition names, SQLCODEs, statuses or reasons.
    pub failures: &'static [&'static str],
}

impl Command {
    /// Whether `name` is its code or its verb, in any case, with or without the verb's blanks.
    pub fn is_named(&self, name: &str) -> bool {
        fn letters(text: &str) -> impl Iterator<Item = u8> {
            text.bytes().filter(|&byte| byte != b' ').map(|byte| byte.to_ascii_uppercase())
        }
        !name.is_empty()
            && (self.code.eq_ignore_ascii_case(name) || letters(self.verb).eq(letters(name)))
    }

    /// Its own parameters, then those that every command of its subsystem takes.
    pub fn all_parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<> {
        let common = if self.subsystem == Subsystem::Cics { cics::COMMON_OPTIONS } else { &[] };
        self.parameters.iter().chain(common)
    }

    /// Finds a parameter by its name or an alias, in any case. Use the result's `name` from then on.
    pub fn parameter(&self, name: &str) -> Option<&'static Parameter> {
        let exact = |name: &str| {
            self.all_parameters().find(|parameter| parameter.name.eq_ignore_ascii_case(name))
        };
        exact(name).or_else(|| {
            if self.subsystem == Subsystem::Cics { exact(cics::unalias(name)?) } else { None }
        })
    }
}

impl PartialEq for Command {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Command {}

/// An option of a command, or a named place in its parameter list.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub direction: Direction,
    pub shape: Shape,
    pub role: Role,
    /// Its place in IBM's parameter list, from 1, where that is known.
    pub position: Option<u16>,
    /// It may be written with or without a value, like `CURSOR` or `DATESEP`.
    pub value_is_optional: bool,
}

/// Seen from the program: `In` goes to the subsystem and `Out` comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A keyword with no value.
    Flag,
    /// Text of a fixed length. A shorter literal is padded with blanks.
    Text(u16),
    /// Storage of any length.
    Area,
    Halfword,
    Fullword,
    Doubleword,
    /// Packed decimal of this many bytes.
    Packed(u8),
    Pointer,
    /// A paragraph or section name.
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Data,
    /// Names the file, queue, map or program that the command works on.
    Resource,
    /// Selects the answer, so another value must never take a recorded one.
    Key,
    /// Gives the length of whichever of these parameters is present.
    /// If `implied`, the translator supplies LENGTH OF that parameter when the program leaves it out.
    Length {
        of: &'static [&'static str],
        implied: bool,
    },
}

/// Identifies an argument within one side of a call, in programs and recordings alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArgKey {
    /// A parameter's name in the command's row, or a control block such as `EIB` or `SQLCA`.
    Named(&'static str),
    /// From 1. SQL numbers its input and its output host variables separately.
    Position(u16),
    /// The null indicator of the host variable at that position.
    Indicator(u16),
}

impl ArgKey {
    /// As `==`, without its call of `memcmp`, which costs more than these short names do.
    #[inline]
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Named(a), Self::Named(b)) => {
                a.len() == b.len()
                    && (a.as_ptr() == b.as_ptr() || a.bytes().zip(b.bytes()).all(|(a, b)| a == b))
            }
            (Self::Position(a), Self::Position(b)) | (Self::Indicator(a), Self::Indicator(b)) => {
                a == b
            }
            _ => false,
        }
    }
}

impl std::fmt::Display for ArgKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named(name) => f.pad(name),
            Self::Position(position) => f.pad(&format!("argument {position}")),
            Self::Indicator(position) => f.pad(&format!("indicator {position}")),
        }
    }
}
