//! The counts, lengths and times that the system keeps within bounds, whatever their PICTURE allows.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use zreplay_calls::{ArgKey, Direction, Role, cics};
use zreplay_data::{ItemId, Kind};
use zreplay_ir::{Argument, CallSite, Module, Passing};

const LONGEST_COMMAREA: i128 = 32_763;
/// From 2000 to 2040, in milliseconds since 1900.
const TIMES: RangeInclusive<i128> = 3_155_673_600_000..=4_417_977_600_000;

pub type Bounds = FxHashMap<ItemId, RangeInclusive<i128>>;

pub fn bounds(module: &Module) -> Bounds {
    let (layout, mut bounds) = (&module.layout, Bounds::default());
    module.sites.iter().for_each(|site| add_outputs(module, site, &mut bounds));
    for (id, item) in (0..).map(ItemId).zip(&layout.items) {
        if let Some((occurs, count)) = item.occurs.and_then(|it| Some((it, it.depending_on?))) {
            bounds.insert(count, occurs.min.into()..=occurs.max.into());
        }
        // A VARCHAR, or a PARM.
        if let [len, text] = layout.children(id).take(3).collect::<Vec<_>>()[..]
            && layout[len].len == 2
            && layout[len].kind.numeric().is_some_and(|number| number.is_binary())
            && matches!(layout[text].kind, Kind::Text { .. })
            && (layout[len].level == 49 || layout.name(len).contains("LEN"))
        {
            bounds.insert(len, 0..=layout[text].len.into());
        }
    }
    let lengths =
        (0..layout.items.len() as u32).map(ItemId).filter(|&it| layout.name(it) == "EIBCALEN");
    bounds.extend(lengths.map(|item| (item, 0..=LONGEST_COMMAREA)));
    bounds
}

pub fn item_of(argument: &Argument) -> Option<ItemId> {
    let Passing::Reference(place) = &argument.passing else { return None };
    place.item
}

fn add_outputs(module: &Module, site: &CallSite, bounds: &mut Bounds) {
    let layout = &module.layout;
    // A CALL's arguments get their names only when it is made.
    let is_get = site.resource == "MQGET";
    let find = |key| site.arguments.iter().find(|it| it.key == key).and_then(item_of);
    for argument in site.arguments.iter().filter(|it| it.direction != Direction::In) {
        let Some(item) = item_of(argument) else { continue };
        let up_to = |data: Option<ItemId>| data.map(|data| (item, 0..=layout[data].len.into()));
        bounds.extend(match argument.key {
            ArgKey::Indicator(_) => Some((item, -1..=0)),
            ArgKey::Named("ABSTIME") => Some((item, TIMES)),
            ArgKey::Named("DATALENGTH") => up_to(find(ArgKey::Named("BUFFER"))),
            ArgKey::Position(7) if is_get => up_to(find(ArgKey::Position(6))),
            ArgKey::Named(name) => match site.command.parameter(name).map(|it| it.role) {
                Some(Role::Length { of, .. }) => {
                    up_to(of.iter().find_map(|name| find(ArgKey::Named(name))))
                }
                _ => None,
            },
            ArgKey::Position(_) => None,
        });
        if site.command == &cics::RECEIVE_MAP && argument.key == ArgKey::Named("INTO") {
            let mut length = None;
            for field in layout.descendants(item) {
                if layout[field].kind.numeric().is_some_and(|it| it.is_binary()) {
                    length = Some(field);
                } else if layout.name(field).ends_with('I') {
                    bounds.extend(length.take().map(|it| (it, 0..=layout[field].len.into())));
                }
            }
        }
    }
}
