//! One line on standard error, while a long run goes on in a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use zreplay_events::{Event, Summary};

use crate::output;

/// A run that is over sooner shows nothing.
const QUIET_START: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// Holds nothing if standard error is no terminal, or the run is over.
pub struct Progress(Option<Shown>);

struct Shown {
    bar: ProgressBar,
    stop: mpsc::Sender<()>,
    ticker: JoinHandle<()>,
    gone_wrong: usize,
}

impl Progress {
    pub fn start() -> Self {
        Self::of("tests")
    }

    pub fn of(things: &str) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(&format!(
                "{{pos}} of {{len}} {things}{{msg}}, {{elapsed}} {{wide_bar}}"
            ));
            let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
            let ((stop, stopped), ticking) = (mpsc::channel(), bar.clone());
            let ticker = std::thread::spawn(move || {
                let goes_on = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                if goes_on(QUIET_START) {
                    ticking.set_draw_target(ProgressDrawTarget::stderr());
                    ticking.tick();
                    while goes_on(TICK) {
                        ticking.tick();
                    }
                }
            });
            Shown { bar, stop, ticker, gone_wrong: 0 }
        }))
    }

    /// Standard output, on which what is flushed appears above the line.
    pub fn stdout(&self) -> Box<dyn Write> {
        match &self.0 {
            Some(shown) => Box::new(Above { bar: shown.bar.clone(), text: Vec::new() }),
            None => Box::new(output::stdout()),
        }
    }

    /// `summary` already includes `event`.
    pub fn report(&mut self, event: &Event, summary: &Summary) {
        let Some(Shown { bar, gone_wrong, .. }) = &mut self.0 else { return };
        match event {
            Event::Started { tests } => bar.set_length(*tests as u64),
            Event::Test(_) => {
                let now = summary.failed + summary.diverged + summary.errors;
                if std::mem::replace(gone_wrong, now) != now {
                    bar.set_message(format!(", {now} went wrong"));
                }
                bar.inc(1);
            }
            _ => self.end(),
        }
    }

    fn end(&mut self) {
        if let Some(Shown { bar, stop, ticker, .. }) = self.0.take() {
            drop(stop);
            let _ = ticker.join();
            bar.finish_and_clear();
        }
    }
}

impl zreplay_explore::mutate::Listener for Progress {
    fn started(&self, mutants: usize) {
        self.0.iter().for_each(|it| it.bar.set_length(mutants as u64));
    }

    fn judged(&self) {
        self.0.iter().for_each(|it| it.bar.inc(1));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.end();
    }
}

/// Keeps text until it is flushed, so that the line is never drawn after half of another.
struct Above {
    bar: ProgressBar,
    text: Vec<u8>,
}

impl Write for Above {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.text.is_empty() {
            return Ok(());
        }
        let (text, mut out) = (std::mem::take(&mut self.text), output::stdout());
        self.bar.suspend(|| out.write_all(&text).and_then(|()| out.flush()))
    }
}

impl Drop for Above {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
