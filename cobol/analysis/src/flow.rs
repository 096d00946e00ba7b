//! Follows every path through a fragment and what it PERFORMs, knowing at each step what every path has set.
//!
//! Conditions are not evaluated, so a path may be one that no data takes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use zreplay_calls::Subsystem;
use zreplay_ir::{Label, Module, Op, ParagraphId, Place, ProgramId, Usage};

use crate::bytes::{self, Bytes, Span};

/// The fragment itself, or a range that is PERFORMed.
#[derive(Default)]
struct Routine {
    start: usize,
    end: usize,
    /// What it has set itself on every path to each instruction.
    before: BTreeMap<usize, Option<Bytes>>,
    /// What it has set itself whenever it returns. `None` if it never does.
    after: Option<Bytes>,
    /// Each PERFORM of it, as a routine and an instruction.
    callers: BTreeSet<(usize, usize)>,
}

pub struct Flow {
    /// What is set, since the fragment began, before each instruction that can be reached.
    pub reached: BTreeMap<usize, Bytes>,
    /// The jumps and handlers that leave the fragment for good.
    pub ways_out: BTreeSet<(usize, Label)>,
    /// What is set if it runs to its end. `None` if it cannot.
    pub at_end: Option<Bytes>,
    /// A PERFORM goes through the place where the fragment ends, and expects to come back.
    pub performs_its_end: bool,
}

struct Follower<'a> {
    module: &'a Module,
    fragment: &'a Range<usize>,
    routines: Vec<Routine>,
    by_paragraphs: HashMap<(ParagraphId, ParagraphId), usize>,
    pending: BTreeSet<(usize, usize)>,
    ways_out: BTreeSet<(usize, Label)>,
    comes_back: HashMap<(usize, usize), bool>,
    /// What every CICS command sets in the EIB.
    response: Vec<Span>,
}

impl Flow {
    /// Control that reaches the end of `fragment`, a range of the code, has finished it.
    pub fn of(module: &Module, program: ProgramId, fragment: &Range<usize>) -> Self {
        let is_response = |id: &zreplay_data::ItemId| {
            matches!(module.layout.name(*id), "EIBRESP" | "EIBRESP2" | "EIBRCODE" | "EIBFN")
        };
        let items = module.programs[program.index()].items.clone().map(zreplay_data::ItemId);
        let (start, end) = (fragment.start, fragment.end);
        let mut follower = Follower {
            module,
            fragment,
            routines: vec![Routine { start, end, ..Routine::default() }],
            by_paragraphs: HashMap::new(),
            pending: BTreeSet::new(),
            ways_out: BTreeSet::new(),
            comes_back: HashMap::new(),
            response: items.filter(is_response).map(|id| bytes::of_item(module, id)).collect(),
        };
        follower.arrive(0, start, Bytes::default());
        while let Some((routine, at)) = follower.pending.pop_first() {
            follower.step(routine, at);
        }
        follower.conclude()
    }
}

impl Follower<'_> {
    fn arrive(&mut self, routine: usize, at: usize, set: Bytes) {
        if set.narrow(self.routines[routine].before.entry(at).or_default()) {
            self.pending.insert((routine, at));
        }
    }

    fn step(&mut self, routine: usize, at: usize) {
        let (module, own) = (self.module, &mut self.routines[routine]);
        let mut set = own.before[&at].clone().unwrap_or_default();
        if at == own.end {
            if set.narrow(&mut own.after) {
                self.pending.extend(&own.callers);
            }
            return;
        } else if at == self.fragment.end && !(own.start..own.end).contains(&at) {
            return;
        }
        let Some(op) = module.code.get(at).map(|it| &it.op) else { return };
        if let Op::Perform { first, last } = *op {
            let performed = self.routine(first, last);
            self.routines[performed].callers.insert((routine, at));
            let Some(after) = &self.routines[performed].after else { return };
            set = set.with(after);
        }
        match bytes::reach(op) {
            Some(reach) => set = set.with(&reach),
            None => op.walk(module, &mut |place: &Place, usage| {
                if usage == Usage::Set {
                    surely_set(module, place).into_iter().for_each(|span| set.add(span));
                }
            }),
        }
        let mut labels = op.targets().to_vec();
        if let Op::Call(site) = op {
            let site = &module.sites[site.index()];
            labels.extend(site.handlers());
            if site.command.subsystem == Subsystem::Cics {
                self.response.iter().for_each(|span| set.add(span.clone()));
            }
        }
        for label in labels {
            if self.stays(routine, module.at(label)) {
                self.arrive(routine, module.at(label), set.clone());
            } else {
                self.ways_out.insert((at, label));
            }
        }
        if op.goes_on(module) {
            self.arrive(routine, at + 1, set);
        }
    }

    fn routine(&mut self, first: ParagraphId, last: ParagraphId) -> usize {
        if let Some(&known) = self.by_paragraphs.get(&(first, last)) {
            return known;
        }
        let start = self.module.at(self.module.paragraphs[first.index()].start);
        let end = self.module.code_of(last, last).map_or(usize::MAX, |code| code.end);
        let routine = self.routines.len();
        self.routines.push(Routine { start, end, ..Routine::default() });
        self.by_paragraphs.insert((first, last), routine);
        self.arrive(routine, start, Bytes::default());
        routine
    }

    /// A PERFORMed range may jump out of itself, as long as control can come back to its end.
    fn stays(&mut self, routine: usize, target: usize) -> bool {
        let (module, fragment, Routine { start, end, .. }) =
            (self.module, self.fragment, &self.routines[routine]);
        let search = || {
            let (mut seen, mut pending) = (HashSet::new(), vec![target]);
            while let Some(at) = pending.pop() {
                if at == *end {
                    return true;
                }
                let is_new = at != fragment.end && seen.insert(at);
                let Some(instruction) = module.code.get(at).filter(|_| is_new) else { continue };
                pending.extend(instruction.op.targets().iter().map(|label| module.at(*label)));
                pending.extend(instruction.op.goes_on(module).then_some(at + 1));
            }
            false
        };
        (fragment.start..=fragment.end).contains(&target)
            || (*start..=*end).contains(&target)
            || routine != 0 && *self.comes_back.entry((routine, target)).or_insert_with(search)
    }

    /// Adds to what each routine sets itself what is set at every PERFORM of it.
    fn conclude(self) -> Flow {
        let mut on_entry = vec![None; self.routines.len()];
        on_entry[0] = Some(Bytes::default());
        let set_at = |on_entry: &[Option<Bytes>], routine: usize, at: usize| {
            Some(
                on_entry[routine].as_ref()?.with(self.routines[routine].before.get(&at)?.as_ref()?),
            )
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, routine) in self.routines.iter().enumerate() {
                for &(caller, at) in &routine.callers {
                    has_changed |= set_at(&on_entry, caller, at)
                        .is_some_and(|set| set.narrow(&mut on_entry[index]));
                }
            }
        }
        let mut reached = BTreeMap::new();
        for (index, routine) in self.routines.iter().enumerate() {
            for &at in routine.before.keys() {
                if let Some(set) = set_at(&on_entry, index, at) {
                    set.narrow(reached.entry(at).or_default());
                }
            }
        }
        let end = self.fragment.end;
        let passes_end = |routine: &Routine| {
            (routine.start..=routine.end).contains(&end) && routine.before.contains_key(&end)
        };
        let performs_its_end = self.routines[1..].iter().any(passes_end);
        let at_end = if performs_its_end {
            self.routines[0].after.clone()
        } else {
            reached.remove(&end).flatten()
        };
        Flow {
            reached: reached.into_iter().filter_map(|(at, set)| Some((at, set?))).collect(),
            ways_out: self.ways_out,
            at_end,
            performs_its_end,
        }
    }
}

/// A group whose length varies counts as a whole, since nothing sound reads beyond its end.
fn surely_set(module: &Module, place: &Place) -> Option<Span> {
    let is_whole = place.steps.is_empty() && place.kind == zreplay_data::Kind::Group;
    let item = place.item.filter(|item| is_whole && module.layout.tables_of(*item).is_empty());
    bytes::exactly(place).or(item.map(|item| bytes::of_item(module, item)))
}
