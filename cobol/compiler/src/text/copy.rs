//! Expands COPY and EXEC SQL INCLUDE, then applies REPLACE.

use std::path::Path;

use zreplay_ir::Source;

use super::replace::{self, Rule};
use super::{Directives, Library, Token, refine::refine};
use crate::cursor::Cursor;
use crate::diagnostic::{Parsed, Problems, Span};
use crate::word::{Word, Words, kw};

const MAX_DEPTH: usize = 32;
const MAX_COPIES: usize = 60_000;
const MAX_TOKENS: usize = 8_000_000;

pub struct Expander<'a> {
    library: &'a mut Library,
    words: &'a mut Words,
    /// The program's own file, then each member as it is first met.
    sources: &'a mut Vec<Source>,
    problems: &'a mut Problems,
    debugging: bool,
    open: Vec<u16>,
    copies: usize,
    directives: Directives,
}

struct Inclusion {
    member: Token,
    library: Option<Word>,
    rules: Vec<Rule>,
}

impl<'a> Expander<'a> {
    pub fn new(
        library: &'a mut Library,
        words: &'a mut Words,
        sources: &'a mut Vec<Source>,
        problems: &'a mut Problems,
        debugging: bool,
        directives: Directives,
    ) -> Self {
        Expander {
            library,
            words,
            sources,
            problems,
            debugging,
            open: Vec::new(),
            copies: 0,
            directives,
        }
    }

    /// The finished tokens of a program's text.
    pub fn program(&mut self, text: Vec<Token>) -> Parsed<Vec<Token>> {
        // Each stage gives its memory to the next.
        let copied = self.copied(text)?;
        self.directives.finish()?;
        let mut replaced = self.replace(copied)?;
        replaced.retain(|token| !token.dormant);
        let refined = refine(&replaced, self.words, self.problems);
        drop(replaced);
        Ok(super::sql_types::expand(refined, self.words, self.problems))
    }

    fn copied(&mut self, text: Vec<Token>) -> Parsed<Vec<Token>> {
        let mut copied = Vec::with_capacity(text.len());
        self.expand(&text, &mut copied).map(|()| copied)
    }

    /// The finished tokens of a member that a program gets without asking.
    pub fn implied(&mut self, member: Word, span: Span) -> Parsed<Vec<Token>> {
        self.program(
            [kw::COPY, member, kw::PERIOD].map(|word| Token::new(word, span, false)).into(),
        )
    }

    /// Fails only at a limit; other errors are reported and passed over.
    fn expand(&mut self, mut text: &[Token], out: &mut Vec<Token>) -> Parsed<()> {
        while !text.is_empty() {
            let at = text
                .iter()
                .position(|token| token.word == kw::DIRECTIVE && !token.dormant)
                .unwrap_or(text.len());
            if self.directives.includes() {
                self.copy_members(&text[..at], out)?;
            }
            let Some((mark, rest)) = text[at..].split_first() else { break };
            let own;
            (own, text) = rest.split_at(
                rest.iter().take_while(|token| token.span.line == mark.span.line).count(),
            );
            let own = refine(own, self.words, self.problems);
            let outcome = match own.is_empty() {
                true => mark.span.fail("no directive follows >>"),
                false => self.directives.follow(&mut Cursor::new(&own, self.words), mark.span),
            };
            if let Err(problem) = outcome {
                self.problems.text_is_missing = true;
                self.problems.report(problem);
            }
        }
        Ok(())
    }

    fn copy_members(&mut self, mut text: &[Token], out: &mut Vec<Token>) -> Parsed<()> {
        let starts_inclusion = |text: &[Token]| match text {
            [a, ..] if a.dormant => false,
            [a, b, c, ..] if a.word == kw::EXEC => b.word == kw::SQL && c.word == kw::INCLUDE,
            _ => text[0].word == kw::COPY,
        };
        while let Some(at) = (0..text.len()).find(|&at| starts_inclusion(&text[at..])) {
            out.extend_from_slice(&text[..at]);
            let mut t = Cursor::new(&text[at..], self.words);
            let parsed = inclusion(&mut t);
            text = &text[at + t.mark()..];
            match parsed {
                Ok(inclusion) => self.include(&inclusion, out)?,
                Err(problem) => {
                    self.problems.text_is_missing = true;
                    self.problems.report(problem);
                }
            }
        }
        out.extend_from_slice(text);
        Ok(())
    }

    fn include(&mut self, inclusion: &Inclusion, out: &mut Vec<Token>) -> Parsed<()> {
        let span = inclusion.member.span;
        let name = self.words.spelling(inclusion.member.text).to_ascii_uppercase();
        let library = inclusion.library.map(|word| self.words.spelling(word).to_owned());
        self.copies += 1;
        if self.copies > MAX_COPIES {
            return span.fail(format!("a program may copy at most {MAX_COPIES} members"));
        }
        let program: &Path = &self.sources[0].path;
        let member = match self.library.member(
            &name,
            library.as_deref(),
            program,
            self.debugging,
            self.words,
        ) {
            Ok(member) => member,
            Err(message) => {
                self.problems.text_is_missing = true;
                self.problems.report(span.error(message));
                return Ok(());
            }
        };
        let source = self.source(&member.path, &member.text);
        if self.open.contains(&source) {
            return span.fail(format!("{name} copies itself"));
        }
        if self.open.len() == MAX_DEPTH {
            return span.fail(format!("COPY may be nested at most {MAX_DEPTH} deep"));
        }
        self.problems.text_is_missing |= member.tokens.is_empty() && !member.problems.is_empty();
        for problem in &member.problems {
            self.problems.report(problem.clone().in_source(source));
        }
        let text: Vec<_> =
            member.tokens.iter().map(|t| Token { span: Span { source, ..t.span }, ..*t }).collect();
        let mut expanded = Vec::with_capacity(text.len());
        self.open.push(source);
        self.expand(&text, &mut expanded)?;
        self.open.pop();
        replace::apply(&inclusion.rules, &expanded, self.words, out, MAX_TOKENS);
        within_limit(out, span)
    }

    fn source(&mut self, path: &Path, text: &str) -> u16 {
        let known =
            self.sources.iter().position(|source| source.path.as_os_str() == path.as_os_str());
        known.unwrap_or_else(|| {
            self.sources.push(Source::new(path.into(), text.into()));
            self.sources.len() - 1
        }) as u16
    }

    fn replace(&mut self, text: Vec<Token>) -> Parsed<Vec<Token>> {
        let next_statement = |text: &[Token]| {
            text.windows(2).position(|pair| {
                pair[0].word == kw::REPLACE
                    && !pair[0].dormant
                    && matches!(
                        pair[1].word,
                        kw::PSEUDO_TEXT | kw::OFF | kw::LEADING | kw::TRAILING
                    )
            })
        };
        let Some(first) = next_statement(&text) else { return Ok(text) };
        let mut out = text[..first].to_vec();
        let mut rest = &text[first..];
        while !rest.is_empty() {
            let mut t = Cursor::new(rest, self.words);
            let span = t.next().span;
            let rules = if t.eat(kw::OFF) { Vec::new() } else { replace::rules(&mut t)? };
            t.expect(kw::PERIOD)?;
            rest = &rest[t.mark()..];
            let governed;
            (governed, rest) = rest.split_at(next_statement(rest).unwrap_or(rest.len()));
            replace::apply(&rules, governed, self.words, &mut out, MAX_TOKENS);
            within_limit(&out, span)?;
        }
        Ok(out)
    }
}

fn within_limit(text: &[Token], span: Span) -> Parsed<()> {
    if text.len() > MAX_TOKENS {
        return span
            .fail(format!("the expanded program is longer than the limit of {MAX_TOKENS} words"));
    }
    Ok(())
}

fn inclusion(t: &mut Cursor) -> Parsed<Inclusion> {
    let end = if t.next().word == kw::COPY { kw::PERIOD } else { kw::END_EXEC };
    if end == kw::END_EXEC {
        t.skip(2);
    }
    if t.peek().is_symbol() && t.peek() != kw::TEXT {
        return t.expected("the name of a copybook");
    }
    let member = t.next();
    let library = t.eat_any(&[kw::OF, kw::IN]).then(|| t.next().text);
    t.eat(kw::SUPPRESS);
    let rules = if t.eat(kw::REPLACING) { replace::rules(t)? } else { Vec::new() };
    t.expect(end)?;
    Ok(Inclusion { member, library, rules })
}
