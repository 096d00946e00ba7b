//! Which items to name for some bytes, and how to name them.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use zreplay_analysis::bytes::{self, Bytes};
use zreplay_data::{Encoding, ItemId, Kind, Layout};
use zreplay_ir::{Module, Op, Operand, Place, Usage};
use zreplay_runtime::trials::{Store, Trials, When};

/// Of a table that no statement has named an element of, only so many are looked at.
const MOST_OCCURRENCES: u32 = 12;

/// One occurrence of an item, or a part of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub item: ItemId,
    /// In its record.
    pub offset: u32,
    pub len: u32,
}

/// Bytes that the world has given, and the item through which the program uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Input {
    pub when: When,
    pub record: ItemId,
    pub offset: u32,
    pub len: u32,
    pub via: ItemId,
}

/// An input that one statement of a scenario can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub when: When,
    pub record: ItemId,
    pub spot: Spot,
    pub via: ItemId,
}

/// By item: how many of the items in it a run has used. It chooses among REDEFINES.
pub type Used = FxHashMap<ItemId, u32>;

pub struct Fields {
    pub module: &'static Module,
    pub layout: &'static Layout,
    pub conditions: Vec<(&'static str, ItemId, &'static Operand)>,
    children: Vec<Vec<ItemId>>,
    /// By any statement of the program.
    mentioned: Used,
    /// What a statement reads or passes on, other than to update it.
    read: Bytes,
    names: RefCell<FxHashMap<ItemId, Option<String>>>,
}

impl Spot {
    pub fn range(self) -> Range<u32> {
        self.offset..self.offset + self.len
    }

    pub fn part(self, range: Range<usize>) -> Self {
        Self { offset: self.offset + range.start as u32, len: range.len() as u32, ..self }
    }

    pub fn overlaps(self, other: Range<u32>) -> bool {
        self.offset < other.end && other.start < self.range().end
    }
}

impl Slot {
    pub fn holding(self, bytes: Vec<u8>) -> Store {
        Store { record: self.record, offset: self.spot.offset, bytes }
    }
}

pub fn note_use(used: &mut Used, layout: &Layout, item: ItemId) {
    if !used.contains_key(&item) {
        layout.ancestry(item).for_each(|it| *used.entry(it).or_default() += 1);
    }
}

fn read(module: &Module) -> Bytes {
    let mut items = Vec::new();
    for code in module.code.chunk_by(|a, b| a.statement == b.statement) {
        let (mut reads, mut updates) = (Vec::new(), Vec::new());
        for op in code.iter().map(|it| &it.op) {
            op.walk(module, &mut |place: &Place, usage: Usage| match op {
                Op::Store { .. } if usage.writes() => updates.extend(place.item),
                Op::Call(_) => items.extend(place.item),
                _ => reads.extend(place.item.filter(|_| !usage.writes())),
            });
        }
        items.extend(reads.into_iter().filter(|it| !updates.contains(it)));
    }
    items.into_iter().map(|item| bytes::of_item(module, item)).collect()
}

impl Fields {
    /// What the program puts in such an item is there only for a dump or a test to see.
    pub fn is_never_read(&self, item: ItemId) -> bool {
        !self.read.overlaps(&bytes::of_item(self.module, item))
            && self.module.programs.iter().all(|it| it.return_code != item)
    }

    pub fn new(trials: &Trials) -> Self {
        let (module, mut mentioned) = (trials.module(), Used::default());
        let (layout, mut children) = (&module.layout, vec![Vec::new(); module.layout.items.len()]);
        for (id, item) in (0..).map(ItemId).zip(&layout.items).filter(|it| it.1.level != 66) {
            item.parent.into_iter().for_each(|parent| children[parent.0 as usize].push(id));
        }
        let mut note = |place: &Place, _| {
            place.item.into_iter().for_each(|item| note_use(&mut mentioned, layout, item))
        };
        module.code.iter().for_each(|instruction| instruction.op.walk(module, &mut note));
        let conditions = trials.names().conditions().collect();
        Self {
            module,
            layout,
            conditions,
            children,
            mentioned,
            read: read(module),
            names: Default::default(),
        }
    }

    /// A table of single characters is as good as text.
    pub fn is_leaf(&self, item: ItemId) -> bool {
        match self.children[item.0 as usize][..] {
            [only] => self.layout[only].len == 1 && self.layout[only].occurs.is_some(),
            ref children => children.is_empty(),
        }
    }

    pub fn is_whole(&self, spot: Spot) -> bool {
        spot.len == self.layout[spot.item].len
    }

    /// How the bytes of `len` of an item are read.
    pub fn kind(&self, item: ItemId, len: u32) -> &'static Kind {
        let item = &self.layout[item];
        if len == item.len { &item.kind } else { &Kind::Group }
    }

    /// The elementary items of a record that overlap `range`, each cut to it, in order.
    pub fn leaves(&self, record: ItemId, range: Range<u32>, used: &Used) -> Vec<Spot> {
        let mut leaves = Vec::new();
        self.descend(record, 0, &range, used, &mut leaves);
        leaves
    }

    fn descend(
        &self,
        id: ItemId,
        shift: u32,
        range: &Range<u32>,
        used: &Used,
        out: &mut Vec<Spot>,
    ) {
        let item = &self.layout[id];
        let first = range.start.saturating_sub(item.offset + shift) / item.len.max(1);
        for occurrence in first..item.occurs.map_or(1, |it| it.max.min(first + MOST_OCCURRENCES)) {
            let shift = shift + occurrence * item.len;
            let (start, end) = (item.offset + shift, item.offset + shift + item.len);
            let (start, end) = (start.max(range.start), end.min(range.end));
            if start >= end {
                break;
            } else if self.is_leaf(id) {
                out.push(Spot { item: id, offset: start, len: end - start });
                continue;
            }
            let children = &self.children[id.0 as usize];
            for views in children.chunk_by(|_, &next| self.layout[next].redefines.is_some()) {
                let weight = |it: &&ItemId| (used.get(it), self.mentioned.get(it));
                let view = views.iter().rev().max_by_key(weight).unwrap_or(&views[0]);
                self.descend(*view, shift, range, used, out);
                // What a shorter view leaves over.
                let rest = self.layout[*view].offset + shift + self.layout[*view].len;
                if self.layout[*view].len < self.layout[views[0]].len
                    && self.layout[*view].occurs.is_none()
                {
                    self.descend(views[0], shift, &(rest.max(start)..end), used, out);
                }
            }
        }
    }

    pub fn slots(&self, input: Input, used: &Used) -> Vec<Slot> {
        let Input { when, record, offset, len, via } = input;
        let storage = |item: ItemId| self.module.records[item.0 as usize];
        let spot = Spot { item: via, offset, len };
        if storage(via) == storage(record) && self.is_leaf(via) && self.is_at_start(spot) {
            return vec![Slot { when, record, spot, via }];
        }
        let leaves = self.leaves(record, spot.range(), used);
        let is_one = leaves.len() == 1;
        let via =
            |spot: Spot| if is_one && spot.len == self.layout[via].len { via } else { spot.item };
        leaves.into_iter().map(|spot| Slot { when, record, spot, via: via(spot) }).collect()
    }

    fn is_at_start(&self, spot: Spot) -> bool {
        self.is_whole(spot) && self.position(spot).is_some_and(|it| it.1 == 0)
    }

    /// The whole occurrence that it is a part of.
    pub fn around(&self, spot: Spot) -> Spot {
        let offset = spot.offset - self.position(spot).map_or(0, |it| it.1);
        Spot { offset, len: self.layout[spot.item].len, ..spot }
    }

    /// Its subscripts, and where it starts in that occurrence.
    fn position(&self, spot: Spot) -> Option<(Vec<u32>, u32)> {
        let mut rest = spot.offset.checked_sub(self.layout[spot.item].offset)?;
        let subscripts = self.layout.tables_of(spot.item).into_iter().map(|table| {
            let stride = self.layout[table].len.max(1);
            let subscript = rest / stride + 1;
            rest %= stride;
            subscript
        });
        Some((subscripts.collect(), rest))
    }

    fn own_name(&self, item: ItemId) -> Option<String> {
        let find = || {
            let owner = self.module.programs.iter().find(|it| it.items.contains(&item.0))?;
            self.layout.shortest_name(owner.items.clone(), item)
        };
        self.names.borrow_mut().entry(item).or_insert_with(find).clone()
    }

    /// `(2, 1)`, or nothing.
    pub fn subscripts(&self, spot: Spot) -> String {
        let all = self.position(spot).map(|it| it.0).unwrap_or_default();
        let all = Vec::from_iter(all.iter().map(u32::to_string));
        if all.is_empty() { String::new() } else { format!("({})", all.join(", ")) }
    }

    /// `None` for a part of an item, and for one that no name tells from the others.
    pub fn name(&self, spot: Spot) -> Option<String> {
        Some(self.own_name(spot.item).filter(|_| self.is_at_start(spot))? + &self.subscripts(spot))
    }

    /// By reference modification: of the item, or else of the nearest group that can be named.
    pub fn name_of_bytes(&self, spot: Spot) -> Option<String> {
        self.layout.ancestry(spot.item).find_map(|item| {
            let (declared, spot) = (&self.layout[item], Spot { item, ..spot });
            let has_characters = match &declared.kind {
                Kind::Number(number) => matches!(number.encoding, Encoding::Zoned(_)),
                Kind::National { .. } | Kind::Float { .. } | Kind::Pointer | Kind::Index => false,
                _ => true,
            };
            let name =
                self.own_name(item).filter(|_| has_characters || declared.parent.is_none())?;
            let start = self.position(spot)?.1 + 1;
            Some(format!("{name}{}({start}:{})", self.subscripts(spot), spot.len))
        })
    }
}
