//! Whether some path reads a value before it is overwritten, for a word's worth of values at a time.
//!
//! A PERFORMed range is summarized once, so a path through it comes back to the PERFORM that it left.

use smallvec::SmallVec;
use zreplay_calls::{Subsystem, cics};
use zreplay_ir::Op;

use crate::Survey;
use crate::control::is_unhandled;

/// One bit for each value.
pub type Set = u128;

#[derive(Clone, Copy, Default)]
pub struct Effect {
    pub reads: Set,
    pub overwrites: Set,
}

/// The instructions, and then one node that leads to every handler of a condition or a key.
pub struct Graph {
    nodes: Vec<Node>,
    /// The nodes whose summaries depend on each one's.
    dependents: Vec<SmallVec<[usize; 2]>>,
}

#[derive(Default)]
struct Node {
    next: SmallVec<[usize; 2]>,
    /// For a PERFORM, where its range starts.
    performs: Option<usize>,
    /// For a paragraph's end, where it can return to.
    returns: Vec<usize>,
    /// Where it leads is not known, so anything may be read.
    is_lost: bool,
}

/// Of the paths from a node to the end of the range that it is in.
#[derive(Clone, Copy, Default, PartialEq)]
struct Summary {
    read: Set,
    kept: Set,
}

impl Graph {
    pub fn of(survey: &Survey) -> Self {
        let Survey { module, control, .. } = survey;
        let handlers = module.code.len();
        let mut nodes: Vec<_> = (0..=handlers).map(|_| Node::default()).collect();
        for (at, instruction) in module.code.iter().enumerate().filter(|it| control.reaches(it.0)) {
            let node = &mut nodes[at];
            match instruction.op {
                Op::Perform { first, .. } => {
                    node.performs = Some(module.at(module.paragraphs[first.index()].start));
                    node.next.push(at + 1);
                }
                Op::EndParagraph(paragraph) => {
                    let end = control.end(paragraph);
                    node.next.extend(end.falls_through.then_some(at + 1));
                    node.returns = end.performs.iter().map(|perform| perform + 1).collect();
                    node.is_lost = end.is_crossed && !end.performs.is_empty();
                }
                _ => node.next = control.successors(module, at),
            }
        }
        for (at, site) in survey.sites().filter(|it| it.1.command.subsystem == Subsystem::Cics) {
            if *site.command != cics::HANDLE_ABEND {
                nodes[handlers].next.extend(site.handlers().map(|label| module.at(label)));
            }
            nodes[at].next.extend((!is_unhandled(site)).then_some(handlers));
        }
        let mut dependents = vec![SmallVec::new(); nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            node.next.iter().chain(&node.performs).for_each(|&next| dependents[next].push(at));
        }
        Self { nodes, dependents }
    }

    /// What may be read from each instruction on. `effects` has one for each instruction.
    pub fn live(&self, effects: &[Effect]) -> Vec<Set> {
        let effect = |at: usize| effects.get(at).copied().unwrap_or_default();
        let summaries = self.summaries(effect);
        let mut edges = vec![SmallVec::<[(usize, Set); 1]>::new(); self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            let kept = node.performs.map_or(!effect(at).overwrites, |start| summaries[start].kept);
            node.next.iter().chain(&node.returns).for_each(|&next| edges[next].push((at, kept)));
        }
        let mut live: Vec<Set> = summaries.iter().map(|summary| summary.read).collect();
        let mut pending: Vec<usize> = (0..live.len()).collect();
        while let Some(at) = pending.pop() {
            for &(before, kept) in &edges[at] {
                let news = live[at] & kept & !live[before];
                live[before] |= news;
                pending.extend((news != 0).then_some(before));
            }
        }
        live
    }

    fn summaries(&self, effect: impl Fn(usize) -> Effect) -> Vec<Summary> {
        let mut summaries = vec![Summary::default(); self.nodes.len()];
        let mut pending: Vec<usize> = (0..self.nodes.len()).collect();
        let mut is_pending = vec![true; self.nodes.len()];
        while let Some(at) = pending.pop() {
            is_pending[at] = false;
            let (node, Effect { reads, overwrites }) = (&self.nodes[at], effect(at));
            let own = node
                .performs
                .map_or(Summary { read: reads, kept: !overwrites }, |it| summaries[it]);
            let mut all = Summary {
                read: if node.is_lost { Set::MAX } else { own.read },
                kept: if node.returns.is_empty() { 0 } else { Set::MAX },
            };
            for &next in &node.next {
                all.read |= own.kept & summaries[next].read;
                all.kept |= own.kept & summaries[next].kept;
            }
            if std::mem::replace(&mut summaries[at], all) != all {
                let is_new = |at: &&usize| !std::mem::replace(&mut is_pending[**at], true);
                pending.extend(self.dependents[at].iter().filter(is_new));
            }
        }
        summaries
    }
}
