//! What each part of a statement is changed into. Knows only words; whether the result is COBOL is for the parser to say.

use std::ops::Range;

use zreplay_ir::{Change, Relation};

use super::{Part, outside};
use crate::diagnostic::Span;
use crate::procedure::outline::is_procedure_name;
use crate::text::Token;
use crate::word::{Word, Words, kw};

/// Tokens that take the place of others.
type Splice = (Range<usize>, Vec<Token>);

pub struct Proposal {
    pub span: Span,
    pub change: Change,
    pub splices: Vec<Splice>,
}

/// One mutant: the first of these that compiles to something else.
type Alternatives = Vec<Proposal>;

/// A statement's tokens. Ranges count from its verb.
pub struct Text<'t> {
    tokens: &'t [Token],
    /// The verb's position.
    first: usize,
    /// Each run of statements within it.
    inner: Vec<Range<usize>>,
}

const OPPOSITES: [(Word, Word); 6] = [
    (kw::AND, kw::OR),
    (kw::TRUE, kw::FALSE),
    (kw::UP, kw::DOWN),
    (kw::PLUS, kw::MINUS),
    (kw::STAR, kw::SLASH),
    (kw::POWER, kw::STAR),
];

/// A verb, its preposition and its terminator.
const ADD: [Word; 3] = [kw::ADD, kw::TO, kw::END_ADD];
const SUBTRACT: [Word; 3] = [kw::SUBTRACT, kw::FROM, kw::END_SUBTRACT];
const MULTIPLY: [Word; 3] = [kw::MULTIPLY, kw::BY, kw::END_MULTIPLY];
const DIVIDE: [Word; 3] = [kw::DIVIDE, kw::INTO, kw::END_DIVIDE];

impl<'t> Text<'t> {
    pub fn new(
        tokens: &'t [Token],
        first: usize,
        inner: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        Self { tokens, first, inner: inner.map(|it| it.start - first..it.end - first).collect() }
    }

    /// The changed statement, with CONTINUE for the statements within it.
    pub fn with(&self, splices: &[Splice]) -> Vec<Token> {
        let blank = self.keywords(0, &[kw::CONTINUE]);
        let mut all: Vec<_> = self.inner.iter().map(|it| (it, &blank)).collect();
        all.extend(splices.iter().map(|it| (&it.0, &it.1)));
        all.sort_by_key(|it| (it.0.start, it.0.end));
        let kept = outside(0..self.tokens.len(), all.iter().map(|it| it.0.clone()));
        let added = all.iter().map(|it| &it.1[..]).chain([&[][..]]);
        kept.zip(added)
            .flat_map(|(kept, added)| self.tokens[kept].iter().chain(added))
            .copied()
            .collect()
    }

    /// Statements that only steer others stay, and so do those that only declare.
    pub fn removal(&self, words: &Words) -> Option<(Span, Change)> {
        let word = |at: usize| self.tokens.get(at).map_or(kw::END_OF_TEXT, |it| it.word);
        let named = match (word(0), word(1)) {
            (kw::IF | kw::EVALUATE | kw::SEARCH | kw::ENTRY, _) => return None,
            (kw::PERFORM, next) if !self.inner.is_empty() || !is_procedure_name(next) => {
                return None;
            }
            (kw::EXEC, _) => 3,
            (kw::GO, kw::TO) | (kw::STOP, kw::RUN) | (kw::EXIT | kw::NEXT, _) => 2,
            _ => 1,
        };
        Some((self.tokens[0].span, Change::Removed(spell(self.tokens.get(..named)?, words))))
    }

    pub fn proposals(
        &self,
        parts: &[(Range<usize>, Part)],
        words: &mut Words,
    ) -> Vec<Alternatives> {
        let (mut all, mut last_addend) = (Vec::new(), None);
        for (tokens, part) in parts {
            let (at, range) =
                (tokens.start - self.first, tokens.start - self.first..tokens.end - self.first);
            let keywords =
                |to: &[Word]| vec![self.became(range.clone(), self.keywords(at, to), words)];
            match *part {
                Part::Relation(relation) => {
                    all.extend(other_relations(relation).iter().map(|to| keywords(to)))
                }
                Part::Opposable => {
                    all.extend(opposite(self.tokens[at].word).map(|to| keywords(&[to])))
                }
                Part::Negatable => all.push(vec![self.negation(range, words)]),
                Part::Not => {
                    let change = Change::Removed("NOT".into());
                    all.push(vec![Proposal {
                        span: self.tokens[at].span,
                        change,
                        splices: vec![(range, Vec::new())],
                    }]);
                }
                Part::Literal => {
                    let others = self.other_literals(range.clone(), words);
                    all.push(
                        others
                            .into_iter()
                            .map(|to| self.became(range.clone(), to, words))
                            .collect(),
                    );
                }
                Part::Rounding => {
                    let (shown, change, to) = match range.is_empty() {
                        true => {
                            (at - 1, Change::Added("ROUNDED"), self.keywords(0, &[kw::ROUNDED]))
                        }
                        false => (at, Change::Removed("ROUNDED".into()), Vec::new()),
                    };
                    all.push(vec![Proposal {
                        span: self.tokens[shown].span,
                        change,
                        splices: vec![(range, to)],
                    }]);
                }
                Part::Addend => last_addend = Some(at),
            }
        }
        all.insert(0, self.other_verb(last_addend, words));
        all
    }

    fn keywords(&self, at: usize, words: &[Word]) -> Vec<Token> {
        words.iter().map(|&word| Token::new(word, self.tokens[at].span, false)).collect()
    }

    fn became(&self, range: Range<usize>, to: Vec<Token>, words: &Words) -> Proposal {
        let from = &self.tokens[range.clone()];
        let change = Change::Became { from: spell(from, words), to: spell(&to, words) };
        Proposal { span: from[0].span, change, splices: vec![(range, to)] }
    }

    fn negation(&self, range: Range<usize>, words: &Words) -> Proposal {
        let mut to = self.tokens[range.clone()].to_vec();
        if self.tokens[range.start - 1].word == kw::NOT {
            return self.became(range.start - 1..range.end, to, words);
        }
        to[0].joined = false;
        to.splice(0..0, self.keywords(range.start, &[kw::NOT]));
        self.became(range, to, words)
    }

    fn other_verb(&self, last_addend: Option<usize>, words: &Words) -> Alternatives {
        let [verb, preposition, terminator] = match self.tokens[0].word {
            kw::ADD => SUBTRACT,
            kw::SUBTRACT => ADD,
            kw::MULTIPLY => DIVIDE,
            kw::DIVIDE => MULTIPLY,
            _ => return Vec::new(),
        };
        let splice = |range: Range<usize>, word| (range, self.keywords(0, &[word]));
        let own = || outside(0..self.tokens.len(), self.inner.iter().cloned()).flatten();
        let find = |column: usize| {
            own().find(|&at| {
                [ADD, SUBTRACT, MULTIPLY, DIVIDE]
                    .iter()
                    .any(|it| it[column] == self.tokens[at].word)
            })
        };
        // ADD A B GIVING C has no preposition.
        let Some(between) = find(1).map(|at| at..at + 1).or(last_addend.map(|at| at..at)) else {
            return Vec::new();
        };
        let mut other = self.became(0..1, self.keywords(0, &[verb]), words);
        other.splices.push(splice(between.clone(), preposition));
        other.splices.extend(find(2).map(|at| splice(at..at + 1, terminator)));
        // Only DIVIDE can have a REMAINDER.
        let reversed = (verb == kw::MULTIPLY).then(|| {
            let to = if self.tokens[between.start].word == kw::BY { kw::INTO } else { kw::BY };
            self.became(between, self.keywords(0, &[to]), words)
        });
        [other].into_iter().chain(reversed).collect()
    }

    /// Each keeps its kind, and a written one its length.
    fn other_literals(&self, range: Range<usize>, words: &mut Words) -> Vec<Vec<Token>> {
        let tokens = &self.tokens[range.clone()];
        let (first, last) = (tokens[0], tokens[tokens.len() - 1]);
        let spelling = words.spelling(last.text).to_owned();
        let mut token = |word: Word, text: &str, quote: u8| Token {
            word,
            text: words.intern(text),
            quote,
            ..last
        };
        match last.word {
            _ if first.word == kw::DFHRESP => (["ERROR", "NORMAL"].iter())
                .map(|name| {
                    let name = Token { text: token(kw::TEXT, name, 0).text, ..tokens[2] };
                    vec![first, tokens[1], name, last]
                })
                .collect(),
            _ if first.word == kw::DFHVALUE => {
                ["0", "1"].map(|it| vec![token(kw::NUMBER, it, 0)]).into()
            }
            word if word.is_literal() => (other_spellings(word, &spelling).iter())
                .map(|text| {
                    [&tokens[..tokens.len() - 1], &[token(word, text, last.quote)]].concat()
                })
                .collect(),
            kw::ZERO | kw::ZEROS | kw::ZEROES => vec![vec![token(kw::NUMBER, "1", 0)]],
            kw::SPACE | kw::SPACES => {
                vec![vec![
                    Token::new(kw::ALL, first.span, false),
                    Token { joined: false, ..token(kw::TEXT, "X", b'\'') },
                ]]
            }
            kw::LOW_VALUE | kw::LOW_VALUES => vec![self.keywords(range.start, &[kw::HIGH_VALUES])],
            kw::HIGH_VALUE | kw::HIGH_VALUES => vec![self.keywords(range.start, &[kw::LOW_VALUES])],
            // Any other address would be a wild one.
            kw::NULL | kw::NULLS => Vec::new(),
            _ => vec![self.keywords(range.start, &[kw::SPACES])],
        }
    }
}

fn opposite(word: Word) -> Option<Word> {
    OPPOSITES.iter().find_map(|&(a, b)| if word == a { Some(b) } else { (word == b).then_some(a) })
}

/// Its negation, and then the same with its boundary on the other side.
fn other_relations(relation: Relation) -> &'static [&'static [Word]] {
    match relation {
        Relation::Equal => &[&[kw::NOT, kw::EQ]],
        Relation::NotEqual => &[&[kw::EQ]],
        Relation::Less => &[&[kw::GE], &[kw::LE]],
        Relation::LessOrEqual => &[&[kw::GT], &[kw::LT]],
        Relation::Greater => &[&[kw::LE], &[kw::GE]],
        Relation::GreaterOrEqual => &[&[kw::LT], &[kw::GT]],
    }
}

/// A number's last digit goes up by one, or else down. Text has its first character changed.
fn other_spellings(kind: Word, text: &str) -> Vec<String> {
    let at = match kind {
        kw::NUMBER => text.find('E').unwrap_or(text.len()).saturating_sub(1),
        kw::HEX => 1,
        kw::NATIONAL_HEX => 3,
        _ => 0,
    };
    let Some(old) = text.get(at..).and_then(|rest| rest.chars().next()) else { return Vec::new() };
    let is_last = |last: &str| last.contains(old.to_ascii_uppercase());
    let new = match kind {
        _ if !old.is_ascii_alphanumeric() => 'X',
        kw::HEX | kw::NATIONAL_HEX if is_last("F") => char::from(old as u8 - 1),
        _ if is_last("9Z") => char::from(old as u8 - 1),
        _ => char::from(old as u8 + 1),
    };
    let changed = format!("{}{new}{}", &text[..at], &text[at + old.len_utf8()..]);
    // A subscript or a length may have no room to grow.
    let less =
        text.parse::<u64>().ok().filter(|_| kind == kw::NUMBER).and_then(|it| it.checked_sub(1));
    [changed].into_iter().chain(less.map(|it| it.to_string())).collect()
}

/// As they could be typed.
fn spell(tokens: &[Token], words: &Words) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() && !token.joined {
            text.push(' ');
        }
        let spelling = words.spelling(token.text);
        if token.quote == 0 {
            text += spelling;
            continue;
        }
        text += match token.word {
            kw::HEX => "X",
            kw::TERMINATED => "Z",
            kw::NATIONAL_TEXT => "N",
            kw::NATIONAL_HEX => "NX",
            _ => "",
        };
        let quote = char::from(token.quote).to_string();
        text.extend(
            [&quote, &spelling.replace(&quote, &quote.repeat(2)), &quote].map(String::as_str),
        );
    }
    text
}
