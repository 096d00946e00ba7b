//! The rules for a generated data file. What their names and values mean depends on a copybook, which is not known here.

use std::path::Path;

use zreplay_compiler::{Diagnostics, LexemeKind, Script};

use super::clause::is_figurative;
use super::cursor::{Cursor, Parsed};
use crate::table::Cell;

pub struct DataRules {
    pub script: Script,
    pub rules: Vec<Rule>,
}

/// A data name with its qualifiers, after its token.
pub type Name = (usize, String);

pub enum Rule {
    Field(Name, Values),
    /// Records, or items that share their storage.
    Use(Vec<Name>, Occasion),
}

pub enum Values {
    Any,
    OneOf(Vec<Term>),
    Sequence(Box<Series>),
}

pub enum Occasion {
    Otherwise,
    First,
    Last,
    When(Name, Vec<Term>),
}

pub enum Term {
    Literal(Literal),
    Range(Box<Series>, Literal),
    Condition(Name),
}

pub struct Series {
    pub first: Literal,
    pub step: Option<Literal>,
    pub format: Option<String>,
}

#[derive(Clone)]
pub struct Literal {
    pub at: usize,
    pub cell: Cell,
    pub is_quoted: bool,
}

impl DataRules {
    pub fn parse(path: &Path, text: String) -> Result<Self, Diagnostics> {
        let script = Script::free_form(path, text)?;
        let (mut rules, mut errors) = (Vec::new(), Vec::new());
        let t = &mut Cursor { script: &script, at: 0 };
        while !t.is_at_end() {
            let start = t.at;
            match rule(t).and_then(|rule| end(t).map(|()| rule)) {
                Ok(rule) => rules.push(rule),
                Err(error) => {
                    errors.push(error);
                    t.at = t.at.max(start + 1);
                    while !is_at_end_of_rule(t) {
                        t.at += 1;
                    }
                    t.eat(".");
                }
            }
        }
        script.errors(errors)?;
        Ok(Self { script, rules })
    }
}

/// A line that starts with a literal goes on with the list before it.
fn is_at_end_of_rule(t: &Cursor) -> bool {
    t.is_at_period()
        || t.starts_line() && t.ahead(0).kind == LexemeKind::Word && !is_figurative(t.word())
}

fn end(t: &mut Cursor) -> Parsed {
    if t.eat(".") || is_at_end_of_rule(t) { Ok(()) } else { t.expected("the end of the rule") }
}

fn name(t: &mut Cursor) -> Parsed<Name> {
    let (at, name) = t.reference()?;
    match name.contains('(') {
        true => Err((at, "a rule holds for every occurrence, so leave out the subscript".into())),
        false => Ok((at, name)),
    }
}

fn rule(t: &mut Cursor) -> Parsed<Rule> {
    if t.eat("USE") {
        return usage(t);
    }
    let field = name(t)?;
    let values = if t.eat("ANY") {
        Values::Any
    } else if t.eat("SEQUENCE") {
        let one = Literal { at: field.0, cell: Cell::new("1"), is_quoted: false };
        let first = if t.eat("FROM") { literal(t)? } else { one };
        Values::Sequence(series(t, Series { first, step: None, format: None })?.into())
    } else if t.eat("FROM") || t.eat("IS") || t.eat("=") {
        Values::OneOf(terms(t)?)
    } else {
        return t.expected("IS, FROM, SEQUENCE or ANY");
    };
    match &values {
        Values::OneOf(terms)
            if (field.0..t.at).any(|at| Cursor { at, ..*t }.word() == "FROM")
                && !matches!(terms[0], Term::Range(..)) =>
        {
            t.expected("TO and the last value")
        }
        _ => Ok(Rule::Field(field, values)),
    }
}

fn usage(t: &mut Cursor) -> Parsed<Rule> {
    let mut names = vec![name(t)?];
    while !is_at_end_of_rule(t) && !matches!(t.word(), "FIRST" | "LAST" | "WHEN") {
        names.push(name(t)?);
    }
    let occasion = if t.eat("FIRST") {
        Occasion::First
    } else if t.eat("LAST") {
        Occasion::Last
    } else if t.eat("WHEN") {
        let field = name(t)?;
        t.eat("=").then_some(()).map_or_else(|| t.expect("IS"), Ok)?;
        Occasion::When(field, terms(t)?)
    } else {
        Occasion::Otherwise
    };
    Ok(Rule::Use(names, occasion))
}

fn is_at_name(t: &Cursor) -> bool {
    t.ahead(0).kind == LexemeKind::Word && !is_figurative(t.word())
}

fn literal(t: &mut Cursor) -> Parsed<Literal> {
    const WHAT: &str = "a number, or a date or text in quotes";
    let (at, is_quoted) = (t.at, t.ahead(0).kind == LexemeKind::Text);
    let (this, next) = (t.ahead(0), t.ahead(1));
    let pair = format!("{},{}", this.text, next.text);
    if [this.kind, next.kind] == [LexemeKind::Number; 2] && t.script.line(this.line).contains(&pair)
    {
        let advice = "write a number with a decimal point and no separators, and a list with a blank after each comma";
        Err((at, format!("{pair} could be one number or two; {advice}")))
    } else if is_at_name(t) {
        t.expected(WHAT)
    } else {
        Ok(Literal { at, is_quoted, cell: t.literal(WHAT)? })
    }
}

fn series(t: &mut Cursor, mut series: Series) -> Parsed<Series> {
    loop {
        if series.step.is_none() && t.eat("BY") {
            series.step = Some(literal(t)?);
        } else if series.format.is_none() && t.eat("FORMAT") {
            series.format = Some(t.text("a date's format")?.into());
        } else {
            return Ok(series);
        }
    }
}

fn terms(t: &mut Cursor) -> Parsed<Vec<Term>> {
    let mut terms = vec![term(t)?];
    while !is_at_end_of_rule(t) {
        terms.push(term(t)?);
    }
    Ok(terms)
}

fn term(t: &mut Cursor) -> Parsed<Term> {
    if is_at_name(t) && t.word().contains(char::is_alphabetic) {
        return t.name("a value").map(Term::Condition);
    }
    let first = literal(t)?;
    let so_far = series(t, Series { first, step: None, format: None })?;
    if t.eat("TO") || t.eat_thru() {
        let last = literal(t)?;
        Ok(Term::Range(series(t, so_far)?.into(), last))
    } else if so_far.step.is_none() && so_far.format.is_none() {
        Ok(Term::Literal(so_far.first))
    } else {
        t.expected("TO and the last value")
    }
}
