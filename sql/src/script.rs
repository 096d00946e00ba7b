//! A file of SQL statements, or a job that holds them as SYSIN.

use crate::tokens::{Token, Tokens, scan};

pub struct Script {
    /// For messages.
    pub name: String,
    pub text: String,
}

const CARD_WIDTH: usize = 72;

fn card(line: &str) -> String {
    format!("{line:CARD_WIDTH$.CARD_WIDTH$}\n")
}

/// Blanks all but the in-stream SYSIN data, so that lines keep their numbers.
fn sysin(job: &str) -> String {
    let (mut text, mut is_data) = (String::new(), false);
    for card in job.lines().map(card) {
        let is_control = card.starts_with("//") || card.starts_with("/*");
        if is_control {
            let card = card.to_ascii_uppercase();
            let words: Vec<_> = card.split([' ', ',', '\n']).filter(|it| !it.is_empty()).collect();
            is_data = matches!(words[..], [name, "DD", "*" | "DATA", ..]
                if name == "//SYSIN" || name.ends_with(".SYSIN") && !name.starts_with("//*"));
        }
        text += if is_data && !is_control { &card } else { "\n" };
    }
    text
}

/// Whether most lines have a sequence number in columns 73 to 80, and none has anything else there.
fn is_numbered(text: &str) -> bool {
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let tails = lines.clone().filter_map(|it| Some(&it[it.char_indices().nth(CARD_WIDTH)?.0..]));
    let is_number = |tail: &str| {
        tail.len() == 8
            && tail.bytes().all(|it| it.is_ascii_alphanumeric())
            && tail.bytes().skip(3).all(|it| it.is_ascii_digit())
    };
    tails.clone().all(is_number) && 2 * tails.count() > lines.count()
}

impl Script {
    /// Each statement, after its file and line.
    pub(crate) fn statements(&self) -> Result<Vec<(String, Tokens)>, String> {
        let text = self.text.replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\u{1a}', '\n', ' ']);
        let is_job = text.trim_start().starts_with("//");
        let cards = match is_job {
            true => Some(sysin(text)),
            false => is_numbered(text).then(|| text.lines().map(card).collect()),
        };
        let mut tokens = scan(cards.as_deref().unwrap_or(text))
            .map_err(|line| format!("{}:{line}: a string or comment does not end", self.name))?;
        if tokens.is_empty() && is_job {
            return Err(format!("{}: the job has no statements under //SYSIN DD *", self.name));
        }
        // A string goes on from column 72 to column 1.
        for (token, _) in tokens.iter_mut().filter(|_| cards.is_some()) {
            if let Token::Text(text) | Token::Hex(text) = token {
                text.retain(|it| it != '\n');
            }
        }
        let mut statements = Vec::new();
        for statement in tokens.split(|it| it.0 == Token::End).filter(|it| !it.is_empty()) {
            let place = format!("{}:{}", self.name, statement[0].1);
            if let Token::Number(number) = &statement[0].0 {
                return Err(format!(
                    "{place}: a statement starts with {number}; sequence numbers must be in columns 73 to 80 of most lines"
                ));
            }
            statements
                .push((place, Tokens::new(statement.iter().map(|it| it.0.clone()).collect())));
        }
        Ok(statements)
    }
}
