//! Marks the fragments of an application test, which may overlap.

use zreplay_analysis::Flow;
use zreplay_ir::{Instruction, Module, Op};

use super::Extent;
use super::marks::{label, redirect};

/// Lower ids are those of a fragment that is itself under test.
const FIRST_ID: u32 = 16;

/// The index of the fragment that a mark is for, and whether control is entering it.
pub fn kept_mark(id: u32) -> Option<(usize, bool)> {
    id.checked_sub(FIRST_ID).map(|id| (id as usize / 2, id % 2 == 0))
}

/// Marks the start and the end of each, and every way out of it.
pub fn mark_kept(extents: &[Extent], module: &mut Module) {
    let with_ids = || (FIRST_ID..).step_by(2).zip(extents);
    let flows: Vec<_> = extents.iter().map(|extent| extent.flow(module)).collect();
    for at in 0..module.code.len() {
        let (op, statement) = (module.code[at].op.clone(), module.code[at].statement);
        let is_handler = matches!(op, Op::Call(_));
        // A mark does nothing unless control is in its fragment.
        let detour = |module: &mut Module, onward: Op, leaves: &dyn Fn(&Extent, &Flow) -> bool| {
            let start = module.code.len();
            for ((id, extent), _) in with_ids().zip(&flows).filter(|(it, flow)| leaves(it.1, flow))
            {
                let mark = extent.mark(module, id + 1, "", statement);
                module.code.push(mark);
            }
            (module.code.len() > start).then(|| {
                module.code.push(Instruction { op: onward, statement });
                label(module, start)
            })
        };
        redirect(module, at, |module, target| {
            let to = module.at(target);
            detour(module, Op::Jump(target), &|extent, flow| {
                let is_outside = !extent.holds(to) && !flow.reached.contains_key(&to);
                flow.ways_out.contains(&(at, target)) || is_handler && is_outside
            })
        });
        if op == Op::Return
            && let Some(start) = detour(module, op, &|_, flow| flow.reached.contains_key(&at))
        {
            module.code[at].op = Op::Jump(start);
        }
    }
    // At one place, a fragment ends before another starts, and an empty one ends after it has started.
    let mut marks = Vec::new();
    for (id, extent) in with_ids() {
        marks.push((extent.code.start, 1, id, extent));
        marks.push((extent.code.end, if extent.code.is_empty() { 2 } else { 0 }, id + 1, extent));
    }
    marks.sort_by_key(|&(at, rank, id, _)| (at, rank, id));
    marks.into_iter().rev().for_each(|(at, _, id, extent)| extent.insert(module, at, id));
}
