//! The special registers that hold text.

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    User,
    Sqlid,
    Schema,
    Server,
    PackageSet,
    Degree,
}

use Register::{Degree, PackageSet, Schema, Server, Sqlid, User};

use crate::Type;
use crate::tokens::Tokens;

impl Register {
    pub fn read(t: &mut Tokens) -> Option<Self> {
        const NAMES: [(&str, Register); 9] = [
            ("USER", User),
            ("SESSION_USER", User),
            ("CURRENT SQLID", Sqlid),
            ("CURRENT SCHEMA", Schema),
            ("CURRENT_SCHEMA", Schema),
            ("CURRENT SERVER", Server),
            ("CURRENT_SERVER", Server),
            ("CURRENT PACKAGESET", PackageSet),
            ("CURRENT DEGREE", Degree),
        ];
        NAMES.into_iter().find(|it| t.eat(it.0)).map(|it| it.1)
    }

    pub fn of(self) -> Type {
        match self {
            User | Schema | PackageSet => Type::Varchar(128),
            Sqlid => Type::Varchar(8),
            Server => Type::Char(16),
            Degree => Type::Char(3),
        }
    }

    pub fn initial(self) -> &'static str {
        match self {
            User | Sqlid | Schema => "CICSUSER",
            Server => "ZREPLAY         ",
            PackageSet => "",
            Degree => "1  ",
        }
    }
}
