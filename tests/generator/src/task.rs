//! Turns steps into a recorded task, adding the control blocks that the system would have filled.

use zreplay_calls::cics::{self, eib};
use zreplay_calls::{ArgKey, Subsystem, program, sql};
use zreplay_data::CodePage;
use zreplay_recording::{Header, IbmWriter, Shape, Task, TaskBuilder, TaskKind, TextWriter};

use crate::sql::communication_area;
use crate::{Step, fullword, packed, text};

/// A task. Under CICS it runs at terminal T001, at 09:30:15 on 15 March 2024.
#[derive(Clone, Debug)]
pub struct Script {
    kind: TaskKind,
    pub(crate) entry: Step,
    number: Option<u32>,
    transaction: &'static str,
    key: &'static str,
}

/// A file of 256-byte records. Tasks with no number of their own are numbered from 101.
pub fn recording(scripts: impl IntoIterator<Item = Script>) -> Vec<u8> {
    let mut writer = IbmWriter::new(Vec::new(), Shape::Fixed256, CodePage::default());
    for (number, script) in (101..).zip(scripts) {
        writer.write(&script.task(number)).expect("the format holds the task");
    }
    writer.into_inner()
}

/// The text form of a `.zrec`, which holds what IBM's format cannot: MQ, VSAM and rowsets.
pub fn text_recording(scripts: impl IntoIterator<Item = Script>) -> Vec<u8> {
    // Like IBM's recorder, the generator leaves out DISPLAY, the clock and SQL text.
    let captured = Subsystem::ALL.into_iter().filter(|it| it.family().is_some()).collect();
    let header = Header { codepage: CodePage::default(), captured: Some(captured) };
    let mut text = Vec::new();
    let mut writer = TextWriter::new(&mut text, &header).expect("memory can be written");
    for (number, script) in (101..).zip(scripts) {
        writer.append(&script.task(number)).expect("the format holds the task");
    }
    text
}

impl Script {
    pub(crate) fn new(kind: TaskKind, entry: Step) -> Self {
        Self { kind, entry, number: None, transaction: "TRAN", key: "ENTER" }
    }

    pub fn number(self, number: u32) -> Self {
        Self { number: Some(number), ..self }
    }

    pub fn transaction(self, transaction: &'static str) -> Self {
        Self { transaction, ..self }
    }

    /// The attention key that started the task.
    pub fn key(self, key: &'static str) -> Self {
        Self { key, ..self }
    }

    fn task(&self, default_number: u32) -> Task {
        let mut block = [0; eib::LEN];
        for (range, value) in [
            (eib::TIME, packed(9_30_15, 7, 0)),
            (eib::DATE, packed(124_075, 7, 0)),
            (eib::TRNID, text(self.transaction, 4)),
            (eib::TASKN, packed(self.number.unwrap_or(default_number).into(), 7, 0)),
            (eib::TRMID, text("T001", 4)),
        ] {
            block[range].copy_from_slice(&value.bytes);
        }
        block[eib::AID] = cics::aid(self.key).expect("an attention key").byte;
        let mut builder = TaskBuilder::new(self.kind);
        add(&mut builder, &self.entry, block);
        builder.finish()
    }
}

/// `block` is the EIB of the program that makes the call.
fn add(builder: &mut TaskBuilder, step: &Step, mut block: [u8; eib::LEN]) {
    if *step.command == program::CALL {
        builder.enter(&step.resource);
        // A program that CICS enters is the only kind whose exit is not recorded.
        if !step.answered {
            let commarea = step.inputs.iter().find(|(key, _)| *key == cics::DFHCOMMAREA);
            let len = commarea.map_or(0, |(_, area)| area.bytes.len() as u16);
            block[eib::CALEN].copy_from_slice(&len.to_be_bytes());
            builder.input(cics::EIB, &block);
        }
    } else {
        builder.call(step.command).handle(step.handle).resource(&step.resource);
    }
    match step.command.subsystem {
        Subsystem::Cics => {
            block[eib::FN].copy_from_slice(&cics::function(step.command));
            let mut after = block;
            after[eib::RESP].copy_from_slice(&fullword(step.response).bytes);
            let condition = cics::condition_by_resp(step.response);
            after[eib::RCODE]
                .copy_from_slice(&condition.map_or([0; 6], |it| it.rcode(step.command)));
            builder.output(cics::EIB, &after);
        }
        Subsystem::Db2 => drop(builder.output(sql::SQLCA, &communication_area(step))),
        _ => {}
    }
    for option in &step.options {
        builder.option(option);
    }
    for (side, is_input) in [(&step.inputs, true), (&step.outputs, false)] {
        for (key, value) in side {
            if is_input {
                builder.input(*key, &value.bytes)
            } else {
                builder.output(*key, &value.bytes)
            };
            if step.command.subsystem == Subsystem::Db2 && matches!(key, ArgKey::Position(_)) {
                builder.sql_type(value.sql_type.0, value.sql_type.1);
            }
        }
    }
    for nested in &step.nested {
        add(builder, nested, block);
    }
    if step.answered {
        builder.answer()
    } else {
        builder.leave()
    };
}
