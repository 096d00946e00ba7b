//! A connected terminal.
//!
//! Its keyboard is freed only when input is wanted, so a script that has waited for the keyboard sees the whole
//! screen, and the task's work is committed.

use std::io;
use std::net::TcpStream;
use std::time::Duration;

use zreplay_data::CodePage;

use crate::{Attributes, COLUMNS, Erase, Input, POSITIONS, Piece, ROWS, Telnet, Write, bms};

/// For each step of the negotiation, and for the terminal to take what it is sent.
const PATIENCE: Duration = Duration::from_secs(10);
const PROTECTED_AND_BRIGHT: u8 = 0x38;

pub struct Device {
    telnet: Telnet<TcpStream>,
    /// An emulator takes any first write to free its keyboard, so the one that erases must be the one that does.
    is_new: bool,
    /// The screen is one of our messages, whose field a program does not expect.
    shows_message: bool,
    /// Its UCTRANST, which a program may set.
    pub translation: &'static str,
    /// Without the zeros at its end.
    pub tctua: Vec<u8>,
    /// It can be used no more.
    pub failure: Option<io::Error>,
}

impl Device {
    pub fn connect(stream: TcpStream, capitalizes: bool) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let telnet =
            Telnet::negotiate(stream.try_clone()?).map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock => {
                    io::Error::other("the client does not answer in TN3270")
                }
                _ => error,
            })?;
        stream.set_read_timeout(None)?;
        let translation = if capitalizes { "UCTRAN" } else { "TRANIDONLY" };
        Ok(Self {
            telnet,
            is_new: true,
            shows_message: false,
            translation,
            tctua: Vec::new(),
            failure: None,
        })
    }

    pub fn capitalizes(&self) -> bool {
        self.translation == "UCTRAN"
    }

    /// Does nothing once the device has failed.
    pub fn write(&mut self, mut write: Write) {
        if std::mem::take(&mut self.shows_message) {
            write.erase = Erase::All;
        }
        write.control &= !Write::FREE_KEYBOARD;
        self.send(&write);
    }

    fn send(&mut self, write: &Write) {
        if self.failure.is_none() {
            self.failure = self.telnet.send(&write.encode(self.telnet.is_extended)).err();
        }
    }

    /// Waits for an attention key. `None` if the device has failed.
    pub fn read(&mut self) -> Option<Input> {
        let erase = if std::mem::take(&mut self.is_new) { Erase::All } else { Erase::Nothing };
        self.send(&Write { erase, control: Write::FREE_KEYBOARD, ..Write::default() });
        if self.failure.is_some() {
            return None;
        }
        let input =
            self.telnet.receive().and_then(|it| Input::decode(&it).map_err(io::Error::other));
        let mut input = input.map_err(|error| self.failure = Some(error)).ok()?;
        if self.shows_message {
            input.data = input.leading_text().into();
        }
        Some(input)
    }

    /// Shows lines of text, under an empty one for the next transaction.
    pub fn show(&mut self, lines: &[String], codepage: CodePage) {
        let encode = |line: &String| -> Vec<u8> {
            line.chars()
                .filter_map(|it| codepage.encode_char(it).or(codepage.encode_char('?')))
                .collect()
        };
        let attributes = |basic| Attributes { basic: Some(basic), ..Attributes::default() };
        let piece = |address, basic, data| Piece {
            address,
            starts_field: true,
            attributes: attributes(basic),
            data,
        };
        let rows = lines.iter().flat_map(|line| bms::text_pieces(&encode(line))).zip(2..ROWS - 1);
        let pieces = rows.map(|(line, row)| piece(row * COLUMNS, PROTECTED_AND_BRIGHT, line.data));
        let pieces = pieces.chain([piece(POSITIONS - 1, 0, Vec::new())]).collect();
        self.write(Write { erase: Erase::All, pieces, cursor: Some(0), ..Write::default() });
        self.shows_message = true;
    }
}
