//! Marks where control enters and leaves a fragment.
//!
//! A mark is a request, so the program stops there as it does at any call.

use zreplay_analysis::Flow;
use zreplay_calls::system;
use zreplay_ir::{CallSite, Detail, Instruction, Label, Module, Op, Request, SiteId, StatementId};

use super::Extent;
use super::analysis::paragraph_at;

/// The ids of the marks' requests. That of a way out has where it leads to as its resource.
pub const ENTERED: u32 = 0;
pub const ENDED: u32 = 1;
pub const LEFT: u32 = 2;

impl Extent {
    /// Marks the fragment so that it can be run alone, from the label that is returned.
    pub fn mark_alone(&self, module: &mut Module) -> Label {
        self.mark_ways_out(module, &self.flow(module));
        let statement = module.code[self.code.start].statement;
        let Some((first, last)) = self.paragraphs else {
            self.insert(module, self.code.end, ENDED);
            return label(module, self.code.start);
        };
        let (start, ended) =
            (label(module, module.code.len()), self.mark(module, ENDED, "", statement));
        module.code.extend([
            Instruction { op: Op::Perform { first, last }, statement },
            ended,
            Instruction { op: Op::Return, statement },
        ]);
        start
    }

    /// Marks each pass that the whole program makes through the fragment.
    pub fn mark_passes(&self, module: &mut Module) {
        self.mark_ways_out(module, &self.flow(module));
        self.insert(module, self.code.end, ENDED);
        self.insert(module, self.code.start, ENTERED);
    }

    pub(super) fn mark(
        &self,
        module: &mut Module,
        id: u32,
        to: &str,
        statement: StatementId,
    ) -> Instruction {
        module.sites.push(CallSite {
            command: &system::REQUEST,
            program: self.program,
            statement,
            resource: to.into(),
            arguments: Vec::new(),
            flags: Vec::new(),
            detail: Detail::Request(Request::new(id).into()),
        });
        Instruction { op: Op::Call(SiteId(module.sites.len() as u32 - 1)), statement }
    }

    /// Labels at `at` then lead to the mark.
    pub(super) fn insert(&self, module: &mut Module, at: usize, id: u32) {
        let mark = self.mark(module, id, "", module.code[at].statement);
        module.code.insert(at, mark);
        for branch in module.branches.iter_mut().filter(|it| it.instruction as usize >= at) {
            branch.instruction += 1;
        }
        module
            .labels
            .iter_mut()
            .filter(|index| **index as usize > at)
            .for_each(|index| *index = index.saturating_add(1));
    }

    /// Sends each way out through a mark after the module's code.
    fn mark_ways_out(&self, module: &mut Module, flow: &Flow) {
        for at in 0..module.code.len() {
            let (op, statement) = (module.code[at].op.clone(), module.code[at].statement);
            // A handler that was set before the fragment began may lead out of it, or to the rest of its code.
            let is_unforeseen = !flow.reached.contains_key(&at)
                && (self.code.contains(&at) || matches!(op, Op::Call(_)));
            redirect(module, at, |module, target| {
                let to = module.at(target);
                let is_outside = !self.holds(to) && !flow.reached.contains_key(&to);
                (flow.ways_out.contains(&(at, target)) || is_unforeseen && is_outside).then(|| {
                    let name = module.paragraphs[paragraph_at(module, to).index()].name.clone();
                    self.detour(module, &name, Op::Jump(target), statement)
                })
            });
            if op == Op::Return && flow.reached.contains_key(&at) {
                module.code[at].op =
                    Op::Jump(self.detour(module, "its program's caller", op, statement));
            }
        }
    }

    fn detour(&self, module: &mut Module, to: &str, onward: Op, statement: StatementId) -> Label {
        let (start, mark) =
            (label(module, module.code.len()), self.mark(module, LEFT, to, statement));
        module.code.extend([mark, Instruction { op: onward, statement }]);
        start
    }
}

pub(super) fn label(module: &mut Module, at: usize) -> Label {
    module.labels.push(at as u32);
    Label(module.labels.len() as u32 - 1)
}

/// Offers `detour` each label that the instruction jumps to or makes a handler, and puts what it gives in its place.
pub(super) fn redirect(
    module: &mut Module,
    at: usize,
    detour: impl Fn(&mut Module, Label) -> Option<Label>,
) {
    let mut op = module.code[at].op.clone();
    for target in op.targets_mut() {
        *target = detour(module, *target).unwrap_or(*target);
    }
    if let Op::Call(site) = op
        && let Detail::Handlers(handlers) = &module.sites[site.index()].detail
    {
        let mut handlers = handlers.clone();
        for target in handlers.iter_mut().flat_map(|it| &mut it.1) {
            *target = detour(module, *target).unwrap_or(*target);
        }
        module.sites[site.index()].detail = Detail::Handlers(handlers);
    }
    module.code[at].op = op;
}
