//! Where each field is declared, set and read, by its own name or through any item that shares its storage.

use zreplay_data::{ItemId, Kind};
use zreplay_ir::Usage;

use crate::accesses::Access;
use crate::bytes::{self, Span};
use crate::{Spot, Survey};

#[derive(Debug)]
pub struct Field {
    pub program: String,
    /// With its groups.
    pub name: String,
    pub declared: Spot,
    /// In source order.
    pub mentions: Vec<Mention>,
}

#[derive(Debug, PartialEq)]
pub struct Mention {
    pub usage: Usage,
    pub spot: Spot,
    /// The group, part or redefinition that the statement names.
    pub through: Option<String>,
}

impl Survey<'_> {
    /// The items and groups of that name, which may be qualified; or else every named elementary item.
    pub fn cross_reference(&self, name: Option<&str>) -> Vec<Field> {
        let (module, layout) = (self.module, &self.module.layout);
        let words: Vec<_> =
            name.unwrap_or_default().split_whitespace().map(str::to_uppercase).collect();
        let is_wanted = |id: ItemId| match words.split_first() {
            None => layout[id].name.is_some() && layout[id].kind != Kind::Group,
            Some((name, groups)) => {
                let mut above = layout.ancestry(id).skip(1).map(|group| layout.name(group));
                let mut groups = groups.iter().filter(|word| !matches!(&word[..], "OF" | "IN"));
                layout[id].name.as_deref() == Some(name)
                    && groups.all(|it| above.any(|name| name == it))
            }
        };
        let mut named: Vec<Vec<&Access>> = vec![Vec::new(); layout.items.len()];
        for access in &self.accesses.all {
            access.place.item.into_iter().for_each(|item| named[item.0 as usize].push(access));
        }
        let mut spans: Vec<(Span, ItemId, bool)> = (0..layout.items.len() as u32)
            .map(|id| (bytes::of_item(module, ItemId(id)), ItemId(id), is_wanted(ItemId(id))))
            .filter(|(_, id, is_wanted)| *is_wanted || !named[id.0 as usize].is_empty())
            .collect();
        spans.sort_by_key(|it| it.0.start);

        let mut found = vec![Vec::new(); layout.items.len()];
        let mut open: Vec<&(Span, ItemId, bool)> = Vec::new();
        for next in &spans {
            open.retain(|it| it.0.end > next.0.start);
            let pairs = open.iter().flat_map(|&other| [(next, other), (other, next)]);
            for ((span, field, is_wanted), (_, other, _)) in pairs.chain([(next, next)]) {
                let uses = &named[other.0 as usize];
                if *is_wanted && !uses.is_empty() && bytes::shares_storage(module, *field, *other) {
                    let touching = uses.iter().filter(|it| bytes::common(&it.span, span).is_some());
                    found[field.0 as usize].extend(touching.copied());
                }
            }
            open.push(next);
        }

        let mut fields = Vec::new();
        for program in &module.programs {
            for id in program.items.clone().map(ItemId).filter(|id| is_wanted(*id)) {
                let uses: &mut Vec<&Access> = &mut found[id.0 as usize];
                uses.sort_by_key(|it| {
                    (module.code[it.at].statement, it.usage.writes(), it.place.item)
                });
                let mention = |access: &&Access| Mention {
                    usage: access.usage,
                    spot: self.spot_at(access.at),
                    through: access
                        .place
                        .item
                        .filter(|it| *it != id)
                        .map(|it| layout.name(it).into()),
                };
                let mut mentions: Vec<_> = uses.iter().map(mention).collect();
                mentions.dedup();
                fields.push(Field {
                    program: program.name.to_string(),
                    name: layout.qualified_name(id),
                    declared: self.spot(module.declarations[id.0 as usize]),
                    mentions,
                });
            }
        }
        fields
    }
}
