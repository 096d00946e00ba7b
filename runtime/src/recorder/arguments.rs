//! Which of a call's arguments a recording holds, and in what form.

use zreplay_calls::{ArgKey, Shape, Subsystem, cics, program, sql::MORE_THAN_ONE_ROW};
use zreplay_recording::{Encoder, SqlType};

use crate::call::{Arg, Call};
use crate::pass::Pass;
use crate::subsystems::{self, Response, sql};

pub fn add_inputs(encoder: &mut Encoder, call: &Call, pass: &Pass) {
    let is_entry = call.is(&program::CALL);
    for arg in call.inputs() {
        let is_kept = match arg.key {
            // Every command can reach it, but only its first and last states mean anything.
            cics::DFHCOMMAREA => arg.area.len > 0 && (is_entry || call.is(&cics::RETURN)),
            // It may be an address, and the resource says the same.
            program::PROGRAM => !is_entry,
            program::SWITCHES => false,
            _ => true,
        };
        if is_kept {
            encoder.input(arg.key, pass.bytes(arg.area), sql_type(call, arg), &[]);
        }
    }
}

pub fn add_outputs(encoder: &mut Encoder, call: &Call, response: Option<Response>, pass: &Pass) {
    if response == Some(Response::ModuleNotFound) {
        encoder.output(program::NOT_FOUND, &[], None, &[]);
        return;
    }
    let is_withheld = response.is_some_and(|response| {
        response != Response::Sql(MORE_THAN_ONE_ROW) && response.withholds_outputs(call, pass)
    });
    let is_cics = call.subsystem() == Subsystem::Cics;
    for arg in call.outputs() {
        let is_kept = match arg.key {
            cics::EIB | cics::CWA | program::PCB_PREFIXES | program::SWITCHES => false,
            // The EIB has them.
            ArgKey::Named("RESP" | "RESP2") => !is_cics,
            cics::DFHCOMMAREA => arg.area.len > 0,
            key => !is_withheld || subsystems::is_status(key),
        };
        if !is_kept {
            continue;
        }
        let is_pointer = call.site().is_some()
            && call.parameter(arg.key).is_some_and(|it| it.shape == Shape::Pointer);
        let bytes = if is_pointer { pass.pointed_data(arg.area) } else { pass.bytes(arg.area) };
        encoder.output(arg.key, bytes, sql_type(call, arg), &[]);
    }
    if let Some(eib) = pass.subsystems.cics.eib.filter(|_| is_cics) {
        encoder.output(cics::EIB, pass.bytes(eib), None, &[]);
    }
}

fn sql_type(call: &Call, arg: &Arg) -> Option<SqlType> {
    let is_variable = call.subsystem() == Subsystem::Db2 && matches!(arg.key, ArgKey::Position(_));
    is_variable.then(|| sql::type_of(call, arg)).flatten()
}
