//! Puts an analysis in the words of the program and of the scenario language.

use std::collections::HashSet;

use zreplay_calls::{Subsystem, cics, program};
use zreplay_data::{ItemId, Kind};
use zreplay_ir::{CallSite, Module, Position, ProgramId, StatementId};

use super::analysis::is_field;
use super::{Analysis, Exit, Fragment};

/// A group with more fields than this stands for those that the fragment does not name.
const MOST_FIELDS: usize = 12;

pub struct Listing<'a> {
    pub(super) module: &'a Module,
    pub fragment: Fragment,
    pub analysis: Analysis,
}

/// A call or an exit, and where it stands.
pub struct Entry {
    pub text: String,
    pub position: Position,
}

impl<'a> Listing<'a> {
    pub fn new(module: &'a Module, program: ProgramId, fragment: Fragment) -> Result<Self, String> {
        let extent = fragment.find(module, program)?;
        Ok(Self { module, analysis: extent.analyse(module), fragment })
    }

    /// These fields, less those that a large group stands for. A group comes before what is in it.
    pub fn shown(&self, fields: &[ItemId]) -> Vec<ItemId> {
        let layout = &self.module.layout;
        let is_large = |group: &ItemId| {
            layout.descendants(*group).filter(|it| is_field(layout, *it)).nth(MOST_FIELDS).is_some()
        };
        let shown = |&field: &ItemId| {
            let named = layout.ancestry(field).find(|it| self.analysis.named.contains(it));
            named.filter(is_large).unwrap_or(field)
        };
        let mut shown: Vec<_> = fields.iter().map(shown).collect();
        shown.sort_by_key(|item| item.0);
        shown.dedup();
        shown
    }

    /// What it changes by another name, each as the largest group that holds nothing that it writes.
    pub fn overlaid(&self) -> Vec<ItemId> {
        let layout = &self.module.layout;
        let written: HashSet<_> =
            self.analysis.writes.iter().flat_map(|it| layout.ancestry(*it)).collect();
        let widen = |&field: &ItemId| {
            let groups = layout.ancestry(field).take_while(|it| !written.contains(it));
            groups.filter(|it| layout[*it].name.is_some()).last().unwrap_or(field)
        };
        let mut groups: Vec<_> = self.analysis.aliases.iter().map(widen).collect();
        groups.dedup();
        groups
    }

    /// The shortest name for its first occurrence. `None` if no name tells it from every other item.
    pub fn reference(&self, item: ItemId) -> Option<String> {
        let layout = &self.module.layout;
        let owner = self.module.programs.iter().find(|it| it.items.contains(&item.0))?;
        let name = layout.shortest_name(owner.items.clone(), item)?;
        Some(match layout.tables_of(item).len() {
            0 => name,
            count => format!("{name}({})", vec!["1"; count].join(", ")),
        })
    }

    pub fn name(&self, item: ItemId) -> String {
        let name = self.reference(item).unwrap_or_else(|| self.module.layout.qualified_name(item));
        name.split('(').next().unwrap_or_default().into()
    }

    /// `S9(4) COMP`, or `X(3), 12 times`.
    pub fn picture(&self, id: ItemId) -> String {
        let (layout, item) = (&self.module.layout, &self.module.layout[id]);
        let mut picture = match item.kind {
            Kind::Group => format!("a group of {} bytes", item.len),
            _ => zreplay_data::describe(&item.kind, item.len),
        };
        for occurs in layout.tables_of(id).iter().filter_map(|table| layout[*table].occurs.as_ref())
        {
            picture += &format!(", {} times", occurs.max);
        }
        picture
    }

    /// Those that a clause can be about.
    pub(super) fn sites(&self) -> impl Iterator<Item = &'a CallSite> {
        let sites = self.analysis.calls.iter().map(|site| &self.module.sites[site.index()]);
        sites.filter(|site| match site.command.subsystem {
            Subsystem::System => matches!(site.command.verb, "ACCEPT" | "DISPLAY"),
            Subsystem::Program => *site.command == program::CALL,
            _ => true,
        })
    }

    pub fn calls(&self) -> Vec<Entry> {
        self.sites().map(|site| self.entry(self.call(site), site.statement)).collect()
    }

    pub fn exits(&self) -> Vec<Entry> {
        let entry = |&(statement, exit): &(StatementId, Exit)| {
            let verb = self.module.statements[statement.index()].verb;
            let name = |id: zreplay_ir::ParagraphId| &self.module.paragraphs[id.index()].name;
            let text = match exit {
                Exit::Jump(to) if verb == "GO" => format!("GO TO {}", name(to)),
                Exit::Jump(to) => format!("a jump into {}", name(to)),
                Exit::Handler(to) => format!("a CICS handler at {}", name(to)),
                Exit::Return if verb.is_empty() => "the end of the program".into(),
                Exit::Return if verb == "EXIT" => "EXIT PROGRAM".into(),
                Exit::Return => "GOBACK".into(),
                Exit::StopRun => "STOP RUN".into(),
                Exit::Call(site) => self.call(&self.module.sites[site.index()]),
                Exit::Abend(code) => format!("abend {code}"),
            };
            self.entry(text, statement)
        };
        self.analysis.exits.iter().map(entry).collect()
    }

    fn entry(&self, text: String, statement: StatementId) -> Entry {
        Entry { text, position: self.module.statements[statement.index()].position }
    }

    /// As a clause names it.
    pub(super) fn call(&self, site: &CallSite) -> String {
        let resource = site.known_resource(self.module).filter(|it| !it.is_empty());
        let resource = resource.map(|it| format!("\"{}\"", it.replace('"', "\"\"")));
        let family = match site.command.subsystem {
            Subsystem::System => return site.command.verb.into(),
            Subsystem::Program if is_dli_call(site) => return "DLI".into(),
            Subsystem::Program if mq_command(site).is_some() => {
                return format!("MQ {}", site.resource);
            }
            Subsystem::Program => return resource.map_or("CALL".into(), |it| format!("CALL {it}")),
            subsystem => subsystem.clause_word(),
        };
        let on = resource.map(|it| format!(" ON {it}")).unwrap_or_default();
        match site.command.verb {
            verb if verb.starts_with('(') => format!("{family}{on}"),
            verb => format!("{family} {verb}{on}"),
        }
    }
}

fn is_dli_call(site: &CallSite) -> bool {
    *site.command == program::CALL && site.resource.ends_with("TDLI")
}

fn mq_command(site: &CallSite) -> Option<&'static zreplay_calls::Command> {
    let mut commands = Subsystem::Mq.commands().iter().copied();
    commands.find(|it| *site.command == program::CALL && it.verb == site.resource)
}

/// Another program's work is no part of a fragment, so a test answers for it. Language Environment answers for itself.
pub(super) fn needs_answer(site: &CallSite) -> bool {
    let is_service =
        *site.command == program::CALL && (site.resource.starts_with("CEE") || site.ends_program());
    let needs_answer = mq_command(site).unwrap_or(site.command).needs_answer;
    !is_service && (needs_answer || *site.command == cics::XCTL)
}

/// Whether a program goes on making the call until there is no more data.
pub(super) fn reads_in_sequence(site: &CallSite) -> bool {
    let verb = mq_command(site).unwrap_or(site.command).verb;
    let is_file = matches!(site.command.subsystem, Subsystem::Qsam | Subsystem::Vsam);
    let has_key = site.arguments.iter().any(|it| it.key == zreplay_calls::file::KEY);
    let verbs = [
        "FETCH", "READNEXT", "READPREV", "READQ TS", "READQ TD", "MQGET", "GN", "GNP", "GHN",
        "GHNP",
    ];
    verbs.contains(&verb) || is_dli_call(site) || is_file && !has_key
}
