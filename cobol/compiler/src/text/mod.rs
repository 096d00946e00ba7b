//! From files to one stream of tokens: source format, text words, COPY and REPLACE.
//!
//! Every token keeps the file and line that it was typed on. Knows nothing of COBOL's grammar beyond
//! the few words that change how text is read.

mod bms;
mod built_in;
mod copy;
mod directive;
mod encoding;
mod format;
mod lexer;
mod library;
pub mod maps;
mod outline;
mod refine;
mod replace;
mod sql_types;

pub use copy::Expander;
pub use directive::Directives;
pub use encoding::{decode, read};
pub use format::{columns, lines};
pub use lexer::{lex, lex_lines};
pub use library::Library;
pub use outline::{MemberKind, Outline};
pub use refine::refine;

use crate::diagnostic::Span;
use crate::word::Word;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// The word or symbol itself, or the pseudo-word for a kind of literal.
    pub word: Word,
    /// Upper case, except in a quoted literal, whose quotes it omits.
    pub text: Word,
    pub span: Span,
    /// No blank stands between it and the token before.
    pub joined: bool,
    /// The mark around a quoted literal, and otherwise 0.
    pub quote: u8,
    /// It is on a debugging line that is not compiled, so it only takes part in replacing.
    pub dormant: bool,
}

impl Token {
    pub fn new(word: Word, span: Span, joined: bool) -> Self {
        Token { word, text: word, span, joined, quote: 0, dormant: false }
    }
}
