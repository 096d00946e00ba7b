//! The call graph, as text and for Graphviz.

use std::collections::BTreeMap;
use std::io::{self, Write};

use zreplay_analysis::{Caller, Link, Spot};

/// Each identifier and its program.
type Transactions = [(String, String)];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target<'a> {
    Named(&'a str),
    /// Whatever else this item holds.
    HeldIn(&'a str),
}

fn edges(caller: &Caller) -> BTreeMap<(Link, Target<'_>), Vec<&Spot>> {
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    for call in &caller.calls {
        let named = call.names.iter().map(|name| Target::Named(name));
        for target in named.chain(call.unresolved.as_deref().map(Target::HeldIn)) {
            edges.entry((call.link, target)).or_default().push(&call.spot);
        }
    }
    edges
}

fn program_of<'a>(transactions: &'a Transactions, link: Link, id: &str) -> Option<&'a str> {
    let found = transactions.iter().find(|it| link.names_a_transaction() && it.0 == id);
    found.map(|it| &*it.1)
}

pub fn write_text(
    out: &mut impl Write,
    callers: &[Caller],
    transactions: &Transactions,
) -> io::Result<()> {
    for caller in callers {
        writeln!(out, "{}", caller.name)?;
        for ((link, target), spots) in edges(caller) {
            let target = match target {
                Target::Named(name) => match program_of(transactions, link, name) {
                    Some(program) => format!("{name} ({program})"),
                    None => name.into(),
                },
                Target::HeldIn(item) => format!("? in {item}"),
            };
            let edge = format!("{} {target}", link.verb());
            writeln!(out, "  {edge:<32} {}", super::lines(spots))?;
        }
    }
    Ok(())
}

pub fn write_dot(
    out: &mut impl Write,
    callers: &[Caller],
    transactions: &Transactions,
) -> io::Result<()> {
    writeln!(out, "digraph calls {{\n  rankdir=LR;\n  node [shape=box, style=dashed];")?;
    for caller in callers {
        writeln!(out, "  {} [style=solid];", quoted(&caller.name))?;
    }
    for caller in callers {
        for (link, target) in edges(caller).into_keys() {
            let verb = link.verb();
            let (node, label) = match target {
                Target::Named(name) => match program_of(transactions, link, name) {
                    Some(program) => (program.into(), format!("{verb} {name}")),
                    None if link.names_a_transaction() => {
                        (format!("transaction {name}"), verb.into())
                    }
                    None => (name.into(), verb.into()),
                },
                Target::HeldIn(item) => (format!("? in {item} of {}", caller.name), verb.into()),
            };
            let (from, to, label) = (quoted(&caller.name), quoted(&node), quoted(&label));
            writeln!(out, "  {from} -> {to} [label={label}];")?;
        }
    }
    writeln!(out, "}}")
}

/// Graphviz reads escapes and HTML's entities in a quoted name.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
