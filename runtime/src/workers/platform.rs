//! Everything that depends on the operating system: the channel to a worker, how a worker died, and signals.
//!
//! The channel is a socket that stands in for the worker's standard input. It cannot be standard output,
//! because exits are free to print there.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

pub type Channel = UnixStream;

/// The parent's end, and the worker's standard input.
pub fn channel() -> io::Result<(Channel, Stdio)> {
    let (parent, worker) = UnixStream::pair()?;
    Ok((parent, OwnedFd::from(worker).into()))
}

/// Leaves standard input empty, so that an exit which reads it cannot take the parent's requests.
pub fn channel_to_parent() -> io::Result<Channel> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(channel.into())
}

/// At Ctrl-C or SIGTERM, sets the flag at once, runs `last` on a thread, and lets the signal end the process.
pub fn before_ending_by_signal(flag: &Arc<AtomicBool>, last: fn()) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in signals.forever() {
            last();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    signal_hook::flag::register(SIGINT, Arc::clone(flag))?;
    signal_hook::flag::register(SIGTERM, Arc::clone(flag)).map(drop)
}

/// A write past `ulimit -f` then fails as on a full disk, and does not end the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map(drop)
}

/// Completes a sentence whose subject is the code that was running.
pub fn cause_of_death(status: ExitStatus) -> String {
    match (status.signal(), status.code()) {
        (Some(11), _) => "crashed with a segmentation fault (SIGSEGV)".into(),
        (Some(6), _) => "aborted (SIGABRT)".into(),
        (_, Some(code)) => format!("ended the process with status {code}"),
        _ => format!("was ended by {status}"),
    }
}
