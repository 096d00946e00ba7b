//! Accepts terminals, each on a thread of its own, until it is told to stop.

use std::io::{self, ErrorKind, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use zreplay_events::Finding;
use zreplay_runtime::{Application, Diagnostics, Responder, TaskStart};

use crate::Maps;
use crate::device::Device;
use crate::session::Session;

/// How long a new connection, or the order to stop, may go unnoticed.
const PAUSE: Duration = Duration::from_millis(20);

/// The region behind the terminals, and the operator in front of it.
pub trait Host: Send + Sync {
    fn program_of(&self, transaction: &str) -> Option<&str>;
    /// What answers the task's calls, other than its terminal commands.
    fn responder(&self, task: TaskStart<'_>) -> Result<Box<dyn Responder>, String>;
    fn describe(&self, finding: &Finding) -> Vec<String>;
    fn explain(&self, errors: &Diagnostics) -> Vec<String>;
    /// Tells the operator what went wrong for a terminal or a client.
    fn tell(&self, who: &str, lines: &[String]);
}

pub struct Server {
    pub(crate) application: Application,
    pub(crate) maps: Maps,
    pub(crate) host: Box<dyn Host>,
    /// As on a terminal with UCTRAN(YES).
    capitalizes: bool,
    tasks: AtomicU32,
    is_stopping: AtomicBool,
}

struct Connection {
    /// Its terminal's, from 1.
    number: u16,
    stream: TcpStream,
    thread: JoinHandle<()>,
}

impl Server {
    pub fn new(
        application: Application,
        maps: Maps,
        host: Box<dyn Host>,
        capitalizes: bool,
    ) -> Arc<Self> {
        let (tasks, is_stopping) = Default::default();
        Arc::new(Self { application, maps, host, capitalizes, tasks, is_stopping })
    }

    /// Returns after [`Self::stop`], when every task has ended. A terminal's name has three digits.
    pub fn serve(self: &Arc<Self>, listener: &TcpListener, most_terminals: u16) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let mut connections: Vec<Connection> = Vec::new();
        while !self.is_stopping() {
            let accepted = listener.accept();
            connections.retain(|it| !it.thread.is_finished());
            let Ok((mut stream, client)) = accepted else {
                std::thread::sleep(PAUSE);
                continue;
            };
            let is_free = |number: &u16| connections.iter().all(|it| it.number != *number);
            let opened = match (1..=most_terminals).find(is_free) {
                Some(number) => self.open(number, stream),
                None => {
                    let full = format!("all {most_terminals} terminals are in use");
                    _ = write!(stream, "zreplay: {full}\r\n");
                    Err(io::Error::other(full))
                }
            };
            match opened {
                Ok(connection) => connections.push(connection),
                Err(error) => self.host.tell(&client.to_string(), &[error.to_string()]),
            }
        }
        connections.iter().for_each(|it| drop(it.stream.shutdown(Shutdown::Both)));
        connections.into_iter().for_each(|it| drop(it.thread.join()));
        Ok(())
    }

    /// Running tasks are backed out.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    pub(crate) fn next_task_number(&self) -> u32 {
        self.tasks.fetch_add(1, Ordering::Relaxed) % 9_999_999 + 1
    }

    fn open(self: &Arc<Self>, number: u16, stream: TcpStream) -> io::Result<Connection> {
        let (server, own) = (Arc::clone(self), stream.try_clone()?);
        let attend = move || {
            let name = format!("T{number:03}");
            let error = match Device::connect(own, server.capitalizes) {
                Ok(device) => Session::run(Arc::clone(&server), &name, device),
                Err(error) => error,
            };
            let hang_ups =
                [ErrorKind::UnexpectedEof, ErrorKind::ConnectionReset, ErrorKind::BrokenPipe];
            if !hang_ups.contains(&error.kind()) {
                server.host.tell(&name, &[format!("disconnected: {error}")]);
            }
        };
        let thread =
            std::thread::Builder::new().stack_size(Application::STACK_BYTES).spawn(attend)?;
        Ok(Connection { number, stream, thread })
    }
}
