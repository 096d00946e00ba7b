//! One terminal's life: input names a transaction, whose task may name the next.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use zreplay_runtime::{Diagnostics, Ending, TaskRunner, TaskStart};

use crate::commands::TerminalTask;
use crate::device::Device;
use crate::{Input, Server};

/// Tasks that start each other with no input between them are a runaway too.
const MOST_IMMEDIATE_TASKS: usize = 1000;

pub struct Session {
    server: Arc<Server>,
    name: String,
    device: Rc<RefCell<Device>>,
    runner: TaskRunner,
}

impl Session {
    /// Goes on until the terminal has gone, and says why it has.
    pub fn run(server: Arc<Server>, name: &str, device: Device) -> io::Error {
        let runner = match server.application.runner() {
            Ok(runner) => runner,
            Err(errors) => return io::Error::other(server.host.explain(&errors).join("; ")),
        };
        let device = Rc::new(RefCell::new(device));
        let mut session = Self { server, name: name.into(), device: Rc::clone(&device), runner };
        loop {
            let Some(input) = device.borrow_mut().read() else { break };
            if let Err(lines) = session.attend(input) {
                session.runner.end_conversation();
                session.server.host.tell(name, &lines);
                device.borrow_mut().show(&lines, session.server.application.codepage());
            }
        }
        let failure = device.borrow_mut().failure.take();
        failure.unwrap_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }

    /// An error is the lines to show.
    fn attend(&mut self, mut input: Input) -> Result<(), Vec<String>> {
        let mut transaction = match self.runner.next_transaction() {
            Some((transaction, _)) => transaction.to_owned(),
            None => self.typed_transaction(&input),
        };
        if transaction.is_empty() {
            return Ok(());
        }
        if self.device.borrow().capitalizes() {
            input.capitalize();
        }
        let (attention, mut input) = ((input.aid, input.cursor), Some(input));
        for _ in 0..=MOST_IMMEDIATE_TASKS {
            self.run_task(&transaction, attention, input.take())?;
            let Some((next, true)) = self.runner.next_transaction() else { return Ok(()) };
            transaction = next.into();
        }
        Err(vec![format!(
            "{transaction}: more than {MOST_IMMEDIATE_TASKS} RETURN IMMEDIATEs in a row"
        )])
    }

    fn typed_transaction(&self, input: &Input) -> String {
        let text = self.server.application.codepage().decode(input.leading_text());
        let word = text.split_whitespace().next().unwrap_or_default();
        word.chars().take(4).collect::<String>().to_ascii_uppercase()
    }

    fn run_task(
        &mut self,
        transaction: &str,
        (aid, cursor): (u8, usize),
        input: Option<Input>,
    ) -> Result<(), Vec<String>> {
        let (server, host) = (&self.server, &self.server.host);
        let program = host.program_of(transaction);
        let program =
            program.ok_or_else(|| vec![format!("Transaction {transaction} is not defined")])?;
        let failed = |how: &str, lines: Vec<String>| {
            [vec![format!("Transaction {transaction} {how}")], lines].concat()
        };
        let number = server.next_task_number();
        let start = TaskStart { transaction, program, number, terminal: &self.name, aid, cursor };
        let region = host.responder(start).map_err(|error| failed("cannot run", vec![error]))?;
        let device = Rc::clone(&self.device);
        let task = TerminalTask {
            server: Arc::clone(server),
            device,
            terminal: self.name.clone(),
            transaction: transaction.into(),
            number,
            region,
            input,
            message: None,
            waited: Duration::ZERO,
        };
        let cannot_run = |errors: Diagnostics| failed("cannot run", host.explain(&errors));
        let outcome = self.runner.run(start, Box::new(task)).map_err(cannot_run)?;
        let lines = || outcome.findings.iter().flat_map(|it| host.describe(it)).collect();
        match outcome.ending {
            Ending::Returned => Ok(()),
            Ending::Abended => Err(failed("abended", lines())),
            Ending::Halted => Err(failed("was stopped", lines())),
        }
    }
}
