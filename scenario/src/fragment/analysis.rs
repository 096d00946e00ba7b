//! What a fragment takes from the rest of its program, what it leaves there, and how it can end.

use std::collections::BTreeSet;

use zreplay_analysis::bytes::{self, Bytes, Span, shares_storage};
use zreplay_data::{ItemId, Kind, Layout};
use zreplay_ir::{Module, Op, ParagraphId, Place, SiteId, StatementId, Usage};

use super::Extent;

/// Of a fragment and all that it PERFORMs. Every list is in source order, and items are named elementary ones.
#[derive(Debug, Default)]
pub struct Analysis {
    /// What some path reads before it has set it. Setting one occurrence by a variable subscript sets none for sure.
    pub reads: Vec<ItemId>,
    /// What some path writes, by its own name or a group's.
    pub writes: Vec<ItemId>,
    /// The other items that those writes change, by way of REDEFINES, RENAMES or a shared record area.
    pub aliases: Vec<ItemId>,
    /// The items and groups that its statements name.
    pub named: BTreeSet<ItemId>,
    pub calls: Vec<SiteId>,
    /// The paragraphs outside it that it runs.
    pub performs: Vec<ParagraphId>,
    pub exits: Vec<(StatementId, Exit)>,
    /// Whether it can also run to its end.
    pub can_finish: bool,
}

/// A way for control to leave a fragment before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// GO TO, or any other jump, into this paragraph.
    Jump(ParagraphId),
    /// A HANDLE command names this paragraph.
    Handler(ParagraphId),
    /// GOBACK, EXIT PROGRAM, or the end of the program's text.
    Return,
    StopRun,
    /// RETURN, XCTL, ABEND, or a CALL of an abend routine.
    Call(SiteId),
    /// One that the language defines, such as for a file error that nothing handles.
    Abend(&'static str),
}

impl Extent {
    pub fn analyse(&self, module: &Module) -> Analysis {
        let flow = self.flow(module);
        let mut analysis = Analysis { can_finish: flow.at_end.is_some(), ..Analysis::default() };
        let (mut reads, mut writes, mut written) =
            (BTreeSet::new(), BTreeSet::new(), Bytes::default());
        for (&at, set) in &flow.reached {
            let Some(instruction) = module.code.get(at) else { continue };
            let (op, reach) = (&instruction.op, bytes::reach(&instruction.op));
            op.walk(module, &mut |place: &Place, usage: Usage| {
                analysis.named.extend(place.item);
                for (field, span) in fields_in(module, place) {
                    if usage == Usage::Read && !set.covers(&span) {
                        reads.insert(field);
                    } else if usage.writes() && reach.as_ref().is_none_or(|it| it.overlaps(&span)) {
                        writes.insert(field);
                        written.add(span);
                    }
                }
            });
            let exit = match *op {
                Op::Return | Op::ExitProgram => Some(Exit::Return),
                Op::StopRun => Some(Exit::StopRun),
                Op::Abend { code, .. } => Some(Exit::Abend(code)),
                Op::Call(site) => {
                    analysis.calls.push(site);
                    module.sites[site.index()].ends_program().then_some(Exit::Call(site))
                }
                _ => None,
            };
            let jumps = flow.ways_out.iter().filter(|way| way.0 == at).map(|way| {
                let to = paragraph_at(module, module.at(way.1));
                if matches!(op, Op::Call(_)) { Exit::Handler(to) } else { Exit::Jump(to) }
            });
            analysis.exits.extend(jumps.chain(exit).map(|exit| (instruction.statement, exit)));
            analysis.performs.extend((!self.holds(at)).then(|| paragraph_at(module, at)));
        }
        analysis.performs.dedup();
        analysis.exits.dedup();
        let layout = &module.layout;
        let is_alias = |id: &ItemId| {
            is_field(layout, *id)
                && !writes.contains(id)
                && written.overlaps(&bytes::of_item(module, *id))
                && writes.iter().any(|other| shares_storage(module, *id, *other))
        };
        let items = module.programs[self.program.index()].items.clone().map(ItemId);
        analysis.aliases = items.filter(is_alias).collect();
        Analysis { reads: Vec::from_iter(reads), writes: Vec::from_iter(writes), ..analysis }
    }
}

/// Each paragraph whose own statements use the storage of any of `items`, with whether they read and write it.
pub fn touching(module: &Module, items: &[ItemId]) -> Vec<(ParagraphId, bool, bool)> {
    let mut found: Vec<(ParagraphId, bool, bool)> = Vec::new();
    for (at, instruction) in module.code.iter().enumerate() {
        instruction.op.walk(module, &mut |place: &Place, usage: Usage| {
            let Some(named) = place.item else { return };
            let span = bytes::exactly(place).unwrap_or_else(|| bytes::of_item(module, named));
            let is_touched = |item: &ItemId| {
                shares_storage(module, named, *item)
                    && bytes::common(&span, &bytes::of_item(module, *item)).is_some()
            };
            if !items.iter().any(is_touched) {
                return;
            }
            let (paragraph, writes) = (paragraph_at(module, at), usage.writes());
            match found.last_mut() {
                Some(last) if last.0 == paragraph => {
                    *last = (paragraph, last.1 | !writes, last.2 | writes)
                }
                _ => found.push((paragraph, !writes, writes)),
            }
        });
    }
    found
}

pub(super) fn paragraph_at(module: &Module, at: usize) -> ParagraphId {
    module.statements[module.code[at].statement.index()].paragraph
}

pub(super) fn is_field(layout: &Layout, id: ItemId) -> bool {
    layout[id].kind != Kind::Group && layout[id].name.is_some()
}

/// The fields that make up a place, with their bytes within it. A group of nothing but FILLER is its own field.
pub(super) fn fields_in(module: &Module, place: &Place) -> Vec<(ItemId, Span)> {
    let (layout, Some(item)) = (&module.layout, place.item) else { return Vec::new() };
    let is_own = |id: &ItemId| {
        let mut between = layout.ancestry(*id).take_while(|above| *above != item);
        is_field(layout, *id)
            && between.all(|it| layout[it].redefines.is_none() && layout[it].level != 66)
    };
    let mut fields: Vec<_> = layout.descendants(item).filter(is_own).collect();
    fields.extend((fields.is_empty() && layout[item].name.is_some()).then_some(item));
    let whole = bytes::exactly(place).unwrap_or_else(|| bytes::of_item(module, item));
    let within = |id| Some((id, bytes::common(&whole, &bytes::of_item(module, id))?));
    fields.into_iter().filter_map(within).collect()
}
