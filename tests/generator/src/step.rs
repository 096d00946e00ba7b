//! One call and the calls inside it, of any subsystem.

use zreplay_calls::{ArgKey, Command};

use crate::Value;

#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) command: &'static Command,
    /// The program that an entry enters, or a DD name.
    pub(crate) resource: String,
    pub(crate) handle: u16,
    pub(crate) options: Vec<&'static str>,
    pub(crate) inputs: Vec<(ArgKey, Value)>,
    pub(crate) outputs: Vec<(ArgKey, Value)>,
    /// RESP or SQLCODE.
    pub(crate) response: i32,
    /// SQLERRD(3).
    pub(crate) rows: i32,
    pub(crate) nested: Vec<Step>,
    pub(crate) answered: bool,
}

impl Step {
    /// A call with no arguments, which succeeds.
    pub fn new(command: &'static Command) -> Self {
        Self {
            command,
            resource: String::new(),
            handle: 0,
            options: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            response: 0,
            rows: 0,
            nested: Vec::new(),
            answered: true,
        }
    }

    pub fn option(mut self, option: &'static str) -> Self {
        self.options.push(option);
        self
    }

    pub fn input(mut self, name: &'static str, value: Value) -> Self {
        self.inputs.push((ArgKey::Named(name), value));
        self
    }

    pub fn output(mut self, name: &'static str, value: Value) -> Self {
        self.outputs.push((ArgKey::Named(name), value));
        self
    }

    /// For a command whose options have no known positions.
    pub fn unnamed<const I: usize, const O: usize>(
        self,
        inputs: [Value; I],
        outputs: [Value; O],
    ) -> Self {
        let outputs = (I as u16 + 1..).map(ArgKey::Position).zip(outputs).collect();
        Self { inputs: by_position(inputs), outputs, ..self }
    }

    /// Control never came back to the caller.
    pub fn unanswered(self) -> Self {
        Self { answered: false, ..self }
    }
}

pub(crate) fn by_position(values: impl IntoIterator<Item = Value>) -> Vec<(ArgKey, Value)> {
    (1..).map(ArgKey::Position).zip(values).collect()
}
