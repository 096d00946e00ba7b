//! What a task may ask and set of its own terminal, and ask of its own origin.

use zreplay_calls::ArgKey::Named;
use zreplay_calls::{Shape, cics};
use zreplay_runtime::Request;

use crate::commands::{Condition, TerminalTask};
use crate::{COLUMNS, ROWS};

/// The values of UCTRANST.
const TRANSLATIONS: [&str; 3] = ["UCTRAN", "NOUCTRAN", "TRANIDONLY"];

fn cvda(name: &str) -> i64 {
    cics::dfhvalue(name).unwrap_or_default().into()
}

fn unsupported(request: &Request<'_>, what: &str) -> String {
    format!("{} {what} is not supported on a live terminal", request.command().verb)
}

enum Fact<'a> {
    Text(&'a str),
    Number(i64),
}

impl TerminalTask {
    fn require_own_terminal(&self, request: &Request<'_>) -> Result<(), String> {
        let is_own = request.resource() == self.terminal;
        is_own.then_some(()).ok_or_else(|| unsupported(request, "for another terminal"))
    }

    pub(crate) fn inquire(&mut self, request: &mut Request<'_>) -> Condition {
        let command = request.command();
        if let Some(packed) = request.input(Named("ASSOCIATION")) {
            if !zreplay_data::hex(packed).starts_with(&format!("X'{:07}", self.number)) {
                return Err(unsupported(request, "for another task"));
            }
        } else {
            self.require_own_terminal(request)?;
        }
        for parameter in command.parameters {
            if request.output(Named(parameter.name)).is_none() {
                continue;
            }
            let fact = match parameter.name {
                "TERMINAL" | "NETNAME" | "FACILNAME" | "ODFACILNAME" => Fact::Text(&self.terminal),
                "TRANSACTION" | "ODTRANSID" => Fact::Text(&self.transaction),
                // As ASSIGN has them.
                "APPLID" | "ODAPPLID" => Fact::Text("ZREPLAY"),
                "USERID" | "ODUSERID" => Fact::Text("CICSUSER"),
                "OPERID" | "ODNETWORKID" => Fact::Text(""),
                "FACILTYPE" | "ODFACILTYPE" => Fact::Number(cvda("TERMINAL")),
                "UCTRANST" => Fact::Number(cvda(self.device.borrow().translation)),
                "ACQSTATUS" => Fact::Number(cvda("ACQUIRED")),
                "SERVSTATUS" => Fact::Number(cvda("INSERVICE")),
                "SCRNHT" => Fact::Number(ROWS as i64),
                "SCRNWD" => Fact::Number(COLUMNS as i64),
                name => return Err(unsupported(request, &format!("with {name}"))),
            };
            match (fact, parameter.shape) {
                (Fact::Text(text), Shape::Text(len)) => {
                    request.set_text(parameter.name, len.into(), text)
                }
                (Fact::Number(number), _) => request.set_integer(Named(parameter.name), number),
                (Fact::Text(_), _) => {}
            }
        }
        Ok("NORMAL")
    }

    pub(crate) fn set_terminal(&mut self, request: &mut Request<'_>) -> Condition {
        self.require_own_terminal(request)?;
        let refused = ["NEXTTRANSID", "ACQSTATUS", "SERVSTATUS", "RELEASED", "OUTSERVICE"]
            .into_iter()
            .find(|it| request.has_flag(it) || request.input(Named(it)).is_some());
        if let Some(option) = refused {
            return Err(unsupported(request, &format!("with {option}")));
        }
        let given = request.integer(Named("UCTRANST"));
        match TRANSLATIONS.into_iter().find(|it| request.has_flag(it) || given == Some(cvda(it))) {
            Some(translation) => self.device.borrow_mut().translation = translation,
            None if given.is_some() => return Ok("INVREQ"),
            None => {}
        }
        Ok("NORMAL")
    }
}
