//! Writes a test for a fragment that runs as it is, and fails until someone has gone over it.

use zreplay_analysis::bytes::{self, Bytes};
use zreplay_calls::{ArgKey, Direction};
use zreplay_data::{ItemId, Kind};
use zreplay_ir::{Base, BaseId, CallSite, Passing, Storage};

use super::analysis::fields_in;
use super::listing::{Listing, needs_answer, reads_in_sequence};

pub const STARTER_HEADING: &str = "\
*> Every value here is a placeholder. Set the inputs, work out what the program should give,
*> and delete what does not matter. Then delete the test's last line, which makes it fail.
";

/// Records that a subsystem keeps.
const SYSTEM_RECORDS: [&str; 3] = ["DFHEIBLK", "SQLCA", "DLZDIB"];

/// A statement, which may be empty, and a comment on it.
type Line = (String, String);

impl Listing<'_> {
    /// `program` is the name to run it by.
    pub fn starter(&self, program: &str) -> String {
        let run = format!("{program} {}", self.fragment);
        let mut text = format!("TEST \"{}\".\n    RUN {run}.\n", run.replace(" PARAGRAPH", ""));
        if self.analysis.reads.iter().any(|item| self.module.layout.name(*item) == "EIBAID") {
            text += "    KEY ENTER.\n";
        }
        clause(&mut text, "GIVEN", self.given());
        let mut calls: Vec<(String, Vec<&CallSite>)> = Vec::new();
        for site in self.sites() {
            let call = self.call(site);
            match calls.iter_mut().find(|known| known.0 == call) {
                Some(known) => known.1.push(site),
                None => calls.push((call, vec![site])),
            }
        }
        // The first clause that fits answers, so one that names no resource goes last.
        calls.sort_by_key(|call| !call.0.contains('"'));
        for (call, sites) in calls.iter().filter(|call| needs_answer(call.1[0])) {
            let row = if sites.iter().all(|site| reads_in_sequence(site)) { " ROW" } else { "" };
            clause(&mut text, &format!("INSTEAD OF {call} OPTIONAL:{row}"), self.answer(sites));
        }
        let mut then: Vec<_> =
            self.own(&self.analysis.writes).filter_map(|it| self.verify(it)).collect();
        let counted =
            calls.iter().filter(|call| call.0 != "DISPLAY" && !call.0.starts_with("CICS HANDLE"));
        then.extend(counted.map(|call| (format!("VERIFY CALLS {} = 0", call.0), String::new())));
        for exit in self.exits() {
            then.push((
                String::new(),
                format!("line {} can end it: {}", exit.position.line, exit.text),
            ));
        }
        clause(&mut text, "THEN", then);
        text + "    THEN VERIFY \"this starter test\" = \"gone over\".\n"
    }

    /// As they are shown, less the subsystems' own.
    fn own(&self, fields: &[ItemId]) -> impl Iterator<Item = ItemId> {
        let layout = &self.module.layout;
        let is_own =
            |item: &ItemId| !SYSTEM_RECORDS.contains(&layout.name(layout.record_of(*item)));
        self.shown(fields).into_iter().filter(is_own)
    }

    fn given(&self) -> Vec<Line> {
        let statics = self.module.programs.iter().map(|it| (Storage::Static(0), &it.values));
        let locals =
            (0..).map(BaseId).zip(&self.module.bases).filter_map(|(id, base)| match base {
                Base::Local { values, .. } => Some((Storage::Based(id, 0), values)),
                _ => None,
            });
        let valued: Bytes = statics
            .chain(locals)
            .flat_map(|(start, values)| bytes::initialized(bytes::address(start), values))
            .collect();
        let line = |item: ItemId| match valued.overlaps(&bytes::of_item(self.module, item)) {
            true => Some((String::new(), format!("{} starts with its VALUE", self.name(item)))),
            false => self.set(item),
        };
        let mut lines: Vec<_> = self.own(&self.analysis.reads).filter_map(line).collect();
        lines.sort_by_key(|line| line.0.is_empty());
        lines
    }

    fn answer(&self, sites: &[&CallSite]) -> Vec<Line> {
        let is_status = |key| matches!(key, ArgKey::Named("RESP" | "RESP2" | "LENGTH" | "STATUS"));
        let outputs = sites.iter().flat_map(|site| &site.arguments);
        let fields = outputs
            .filter(|it| it.direction == Direction::Out && !is_status(it.key))
            .flat_map(|argument| match &argument.passing {
                Passing::Reference(place) => fields_in(self.module, place),
                _ => Vec::new(),
            });
        let fields: Vec<_> = fields.map(|field| field.0).collect();
        let is_field = |item: &ItemId| self.module.layout[*item].kind != Kind::Group;
        let mut lines: Vec<_> =
            self.own(&fields).filter(is_field).filter_map(|it| self.set(it)).collect();
        if lines.is_empty() {
            lines.push(("CONTINUE".into(), "fill in what it returns, or RESPOND".into()));
        }
        lines
    }

    fn set(&self, item: ItemId) -> Option<Line> {
        let (name, layout) = (self.reference(item)?, &self.module.layout);
        let is_count = || {
            let mut tables = layout.items.iter().filter_map(|it| it.occurs.as_ref());
            tables.find(|it| it.depending_on == Some(item)).map(|it| it.min.max(1))
        };
        let statement = match &layout[item].kind {
            Kind::Pointer | Kind::Index => return None,
            Kind::Group => format!("INITIALIZE {name}"),
            kind => format!(
                "MOVE {} TO {name}",
                is_count().map_or(empty(kind).into(), |it| it.to_string())
            ),
        };
        Some((statement, self.picture(item)))
    }

    fn verify(&self, item: ItemId) -> Option<Line> {
        let name = self.reference(item)?;
        Some(match &self.module.layout[item].kind {
            Kind::Pointer | Kind::Index => return None,
            Kind::Group => (String::new(), format!("it also writes all of {name}")),
            Kind::NumberEdited(_) => (format!("VERIFY {name} = SPACES"), self.picture(item)),
            kind => (format!("VERIFY {name} = {}", empty(kind)), self.picture(item)),
        })
    }
}

fn empty(kind: &Kind) -> &'static str {
    match kind.as_display() {
        Kind::Number(_) | Kind::NumberEdited(_) | Kind::Float { .. } => "0",
        _ => "SPACES",
    }
}

/// With no statement among the lines, only their comments are written.
fn clause(text: &mut String, head: &str, mut lines: Vec<Line>) {
    let mut indent = "    ";
    if let Some(last) = lines.iter_mut().rfind(|line| !line.0.is_empty()) {
        last.0.push('.');
        *text += &format!("    {head}\n");
        indent = "        ";
    }
    let width = lines.iter().map(|line| line.0.len()).max().unwrap_or(0);
    for (statement, comment) in lines {
        *text += &match (&*statement, &*comment) {
            (_, "") => format!("{indent}{statement}\n"),
            ("", _) => format!("{indent}*> {comment}\n"),
            _ => format!("{indent}{statement:width$}  *> {comment}\n"),
        };
    }
}
