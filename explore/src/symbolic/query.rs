//! Asks for inputs that follow a run up to one of its steps, and there go the other way.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use zreplay_data::CodePage;
use zreplay_runtime::trials::Case;

use super::term::{Node, Term, Terms, fingerprint};
use super::trace::{Step, Trace, Variable};
use super::z3::{Answer, Z3};

/// A larger query is not worth its time.
const MOST_TERMS: usize = 20_000;
/// How many terms may be evaluated to make one solution plainer.
const TIDYING: usize = 3_000_000;

pub struct Oracle {
    pub z3: Z3,
    /// The last solution for each goal, which often does for the same goal in another run.
    pub solutions: FxHashMap<u64, Vec<i128>>,
}

pub struct Query<'a> {
    trace: &'a Trace,
    goal: Term,
    /// What must hold: the goal, and those earlier steps that share variables with it, directly or not.
    facts: Vec<Term>,
}

/// The roots and all that they are made of, in order.
fn parts(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let mut is_used = vec![false; roots.iter().max().map_or(0, |last| last.0 as usize + 1)];
    let mut pending = roots.to_vec();
    while let Some(term) = pending.pop() {
        if !std::mem::replace(&mut is_used[term.0 as usize], true) {
            pending.extend(terms.node(term).operands());
        }
    }
    (0..).zip(is_used).filter(|it| it.1).map(|it| Term(it.0)).collect()
}

/// Sets of terms that are joined by their variables.
struct Groups(Vec<u32>);

impl Groups {
    fn root(&mut self, Term(mut at): Term) -> u32 {
        while self.0[at as usize] != at {
            self.0[at as usize] = self.0[self.0[at as usize] as usize];
            at = self.0[at as usize];
        }
        at
    }
}

impl<'a> Query<'a> {
    /// Of the earlier steps, only those that `keeps` accepts must go as they did.
    pub fn flipping(trace: &'a Trace, step: usize, keeps: impl Fn(&Step) -> bool) -> Self {
        let terms = &trace.terms;
        let goal = terms.not(trace.steps[step].fact);
        let earlier = trace.steps[..step].iter().filter(|it| keeps(it)).map(|it| it.fact);
        let mut facts: Vec<_> =
            earlier.filter(|&it| !terms.is_constant(it)).chain([goal]).collect();
        facts.sort_unstable();
        facts.dedup();
        let count = facts.last().map_or(0, |last| last.0 + 1);
        let mut groups = Groups((0..count).collect());
        for term in parts(terms, &facts) {
            for operand in terms.node(term).operands().filter(|&it| !terms.is_constant(it)) {
                let root = groups.root(term);
                let other = groups.root(operand);
                groups.0[root.max(other) as usize] = root.min(other);
            }
        }
        let wanted = groups.root(goal);
        facts.retain(|&fact| groups.root(fact) == wanted);
        Self { trace, goal, facts }
    }

    /// The same for the same question about another run.
    pub fn print(&self) -> u64 {
        let prints = self.facts.iter().map(|&fact| fingerprint(self.trace.terms.print(fact)));
        prints.fold(0, u64::wrapping_add)
    }

    /// The run's case, with as few changes as could easily be found.
    pub fn solve(&self, oracle: &mut Oracle, page: CodePage) -> Answer<Case> {
        let terms = &self.trace.terms;
        let facts: FxHashSet<_> = self.facts.iter().copied().collect();
        if facts.iter().any(|&fact| terms.is_constant(fact) || facts.contains(&terms.not(fact))) {
            return Answer::Impossible;
        }
        // Most goals need only their own variables changed, and that is a far smaller question.
        let is_variable = |it: &Term| matches!(terms.node(*it), Node::Variable(_));
        let own: FxHashSet<_> =
            parts(terms, &[self.goal]).into_iter().filter(is_variable).collect();
        let all = parts(terms, &self.facts);
        let mut free = own.clone();
        for &term in &all {
            if terms.node(term).operands().any(|it| free.contains(&it)) {
                free.insert(term);
            }
        }
        let near: Vec<_> = all.iter().copied().filter(|it| free.contains(it)).collect();
        let all: Vec<_> = all.into_iter().filter(|&it| !terms.is_constant(it)).collect();
        match self.solve_for(&near, oracle, page) {
            Answer::Impossible | Answer::Unknown if near.len() < all.len() => {
                self.solve_for(&all, oracle, page)
            }
            answer => answer,
        }
    }

    /// Terms that are not `free`, which is in order, keep their values.
    fn solve_for(&self, free: &[Term], oracle: &mut Oracle, page: CodePage) -> Answer<Case> {
        let terms = &self.trace.terms;
        if free.len() > MOST_TERMS {
            return Answer::Unknown;
        }
        let variable = |&term: &Term| match terms.node(term) {
            Node::Variable(index) => Some((term, &self.trace.variables[index as usize])),
            _ => None,
        };
        let variables: Vec<_> = free.iter().filter_map(variable).collect();
        let facts: Vec<_> =
            self.facts.iter().copied().filter(|it| free.binary_search(it).is_ok()).collect();
        let mut model = Model::new(terms, free, &facts);
        let key = fingerprint((terms.print(self.goal), variables.len()));
        let earlier = oracle.solutions.get(&key).into_iter().flatten().copied();
        let earlier: Vec<_> = variables.iter().map(|it| it.0).zip(earlier).collect();
        if !(model.try_with(&earlier) && model.is_solution()) {
            let names: String = variables.iter().map(|(term, _)| format!("t{} ", term.0)).collect();
            let values = match oracle.z3.solve(&self.text(free, &facts), &names) {
                Answer::Found(values) => values,
                Answer::Impossible => return Answer::Impossible,
                Answer::Unknown => return Answer::Unknown,
            };
            variables.iter().zip(values).for_each(|(it, value)| *model.at(it.0) = value);
        }
        model.tidy(&variables, page);
        oracle.solutions.insert(key, variables.iter().map(|it| *model.at(it.0)).collect());
        let mut case = self.trace.case.clone();
        for (term, variable) in variables {
            if *model.at(term) != terms.value(term) {
                self.trace.give(&mut case, variable, *model.at(term));
            }
        }
        Answer::Found(case)
    }

    fn text(&self, free: &[Term], facts: &[Term]) -> String {
        let terms = &self.trace.terms;
        let number = |it: i128| match it {
            ..0 => format!("(- {})", it.unsigned_abs()),
            _ => it.to_string(),
        };
        let name = |term: Term| match terms.node(term) {
            _ if free.binary_search(&term).is_ok() => format!("t{}", term.0),
            Node::Truth(_) | Node::AtMost(..) | Node::Equal(..) | Node::Not(_) | Node::And(..) => {
                terms.holds(term).to_string()
            }
            _ => number(terms.value(term)),
        };
        let (mut text, mut bindings, mut depth) = (String::new(), String::new(), 0);
        for &term in free {
            let operator = match terms.node(term) {
                Node::Truth(_) | Node::Number(_) => continue,
                Node::Variable(_) => {
                    let (least, most) = terms.bounds(term);
                    let (name, least, most) = (name(term), number(least), number(most));
                    _ = write!(
                        text,
                        "(declare-const {name} Int)(assert (<= {least} {name} {most}))"
                    );
                    continue;
                }
                Node::Add(..) => "+",
                Node::Multiply(..) => "*",
                Node::Divide(..) => "div",
                Node::Modulo(..) => "mod",
                Node::Choose(..) => "ite",
                Node::AtMost(..) => "<=",
                Node::Equal(..) => "=",
                Node::Not(_) => "not",
                Node::And(..) => "and",
            };
            let operands: Vec<_> = terms.node(term).operands().map(name).collect();
            _ = write!(bindings, "(let ((t{} ({operator} {})))", term.0, operands.join(" "));
            depth += 1;
        }
        let facts: Vec<_> = facts.iter().map(|&fact| name(fact)).collect();
        format!("{text}(assert {bindings}(and true {}){})", facts.join(" "), ")".repeat(depth))
    }
}

/// A solution, which can be changed and checked without Z3.
struct Model<'a> {
    terms: &'a Terms,
    facts: &'a [Term],
    computed: Vec<(Term, Node)>,
    values: Vec<i128>,
    work: usize,
}

impl<'a> Model<'a> {
    fn new(terms: &'a Terms, used: &[Term], facts: &'a [Term]) -> Self {
        let mut values = vec![0; used.last().map_or(0, |last| last.0 as usize + 1)];
        for term in used.iter().flat_map(|&term| terms.node(term).operands().chain([term])) {
            values[term.0 as usize] = terms.value(term);
        }
        let nodes = used.iter().map(|&term| (term, terms.node(term)));
        let computed = nodes.filter(|it| it.1.operands().next().is_some()).collect();
        Self { terms, facts, computed, values, work: 0 }
    }

    fn at(&mut self, term: Term) -> &mut i128 {
        &mut self.values[term.0 as usize]
    }

    fn is_solution(&mut self) -> bool {
        self.work += self.computed.len();
        for &(term, node) in &self.computed {
            let Some(value) = node.evaluate(|it| self.values[it.0 as usize]) else { return false };
            self.values[term.0 as usize] = value;
        }
        self.facts.iter().all(|fact| self.values[fact.0 as usize] != 0)
    }

    /// Makes the changes if it stays a solution.
    fn try_with(&mut self, changes: &[(Term, i128)]) -> bool {
        let old: Vec<_> = changes.iter().map(|it| (it.0, *self.at(it.0))).collect();
        let fits = |&(term, value): &(Term, i128)| {
            (self.terms.bounds(term).0..=self.terms.bounds(term).1).contains(&value)
        };
        if old == changes {
            return true;
        } else if self.work > TIDYING || !changes.iter().all(fits) {
            return false;
        }
        changes.iter().for_each(|&(term, value)| *self.at(term) = value);
        let is_solution = self.is_solution();
        if !is_solution {
            old.into_iter().for_each(|(term, value)| *self.at(term) = value);
        }
        is_solution
    }

    /// Puts back as many as it can of these, by halves.
    fn restore(&mut self, old: &[(Term, i128)]) {
        if !self.try_with(old) && old.len() > 1 {
            let (first, second) = old.split_at(old.len() / 2);
            self.restore(second);
            self.restore(first);
        }
    }

    /// Takes back needless changes, and makes the others small or printable.
    fn tidy(&mut self, variables: &[(Term, &Variable)], page: CodePage) {
        let terms = self.terms;
        self.restore(&variables.iter().map(|it| (it.0, terms.value(it.0))).collect::<Vec<_>>());
        // Bytes with one value are often compared with each other, and can then only change together.
        let mut alike: FxHashMap<i128, Vec<Term>> = FxHashMap::default();
        for &(term, variable) in variables {
            let value = *self.at(term);
            if value == terms.value(term) {
                continue;
            } else if variable.numeric.is_some() {
                let powers = (0..19).map(|it| value.signum() * 10i128.pow(it));
                let smaller = powers.take_while(|it| it.abs() < value.abs());
                _ = [0, 1].into_iter().chain(smaller).any(|it| self.try_with(&[(term, it)]));
            } else if !page.decode_char(value as u8).is_ascii_alphanumeric() {
                alike.entry(value).or_default().push(term);
            }
        }
        let plain = page.encode("A1 Z9a*").unwrap_or_default();
        let mut alike: Vec<_> = alike.into_values().collect();
        alike.sort_unstable();
        let mut make_plain = |bytes: &[Term]| {
            plain.iter().any(|&byte| {
                self.try_with(&bytes.iter().map(|&it| (it, byte.into())).collect::<Vec<_>>())
            })
        };
        for bytes in alike {
            if !make_plain(&bytes) && bytes.len() > 1 {
                bytes.chunks(1).for_each(|byte| _ = make_plain(byte));
            }
        }
    }
}
