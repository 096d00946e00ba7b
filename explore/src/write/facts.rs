//! All that a run has sent or left, field by field. Each could be one VERIFY.

use std::ops::Range;

use zreplay_calls::{ArgKey, Role, Subsystem, cics, system};
use zreplay_data::{ItemId, Kind, read_number};
use zreplay_ir::SiteId;
use zreplay_runtime::trials::{Made, Run, Sent, When};

use super::clauses::Pattern;
use super::fields::{Fields, Input, Spot};
use super::literals::is_empty;
use super::shadow::{Mark, StepId, within};
use super::trace::Trace;

/// Text that is longer than this, and that several writes have filled, is taken write by write.
const LONGEST_WHOLE: u32 = 100;
/// Control blocks, handles, and what a call has without the program's saying so.
const NOT_THE_PROGRAMS: [&str; 11] = [
    "DFHCOMMAREA",
    "EIB",
    "SQLCA",
    "PCB",
    "AIB",
    "DIB",
    "UIB",
    "STATUS",
    "FUNCTION",
    "HCONN",
    "HOBJ",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Field(Spot),
    Argument(ArgKey),
    Displayed,
}

pub struct Fact {
    /// An index of the run's calls. `None` for the end of the run.
    pub call: Option<usize>,
    pub site: Option<SiteId>,
    pub subject: Subject,
    pub via: ItemId,
    pub kind: Kind,
    pub bytes: Vec<u8>,
    /// The writes that have left it, the latest last.
    pub steps: Vec<StepId>,
    /// Those that it is a plain copy of.
    pub inputs: Vec<Input>,
    /// Those that the latest write has overwritten here.
    pub covered: Vec<Input>,
    /// A statement has set this very field.
    pub is_written: bool,
    /// The latest write has found other bytes there.
    pub has_changed: bool,
    /// It is in working storage that the program sets and never reads.
    pub is_private: bool,
}

impl Fact {
    /// The same for all runs.
    pub fn place(&self) -> (Option<SiteId>, Subject) {
        (self.site, self.subject)
    }

    /// The site whose answer it is, if that has been left for the caller as it came.
    pub fn answered_by(&self) -> Option<SiteId> {
        match self.inputs.first().filter(|_| self.call.is_none() && self.steps.is_empty())?.when {
            When::Call(site, _) => Some(site),
            When::Start => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        is_empty(&self.kind, &self.bytes)
    }
}

/// Storage, as it was at one time.
struct Area<'a> {
    record: ItemId,
    offset: u32,
    address: u32,
    bytes: &'a [u8],
    runs: &'a [(Range<u32>, Mark)],
}

pub fn facts(fields: &Fields, run: &Run, trace: &Trace) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (index, made) in run.calls.iter().enumerate() {
        let (When::Call(site, _), first) = (made.when, facts.len()) else { continue };
        of_call(fields, made, trace, &mut facts);
        for fact in &mut facts[first..] {
            (fact.call, fact.site) = (Some(index), Some(site));
        }
    }
    for (opening, bytes) in run.start.iter().zip(&run.left).filter(|_| trace.is_whole) {
        let (record, offset, address) = (opening.record, opening.offset, opening.address);
        if opening.item == record {
            let runs = trace.shadow.runs(address..address + bytes.len() as u32);
            of_area(
                fields,
                &Area { record, offset, address, bytes, runs: &runs },
                trace,
                &mut facts,
            );
        }
    }
    for (&record, (address, bytes)) in trace.records.iter().filter(|_| trace.is_whole) {
        let unread =
            fields.layout.descendants(record).chain([record]).any(|it| fields.is_never_read(it));
        if unread && run.start.iter().all(|it| it.record != record) {
            let (runs, mut all) =
                (trace.shadow.runs(*address..address + bytes.len() as u32), Vec::new());
            of_area(
                fields,
                &Area { record, offset: 0, address: *address, bytes, runs: &runs },
                trace,
                &mut all,
            );
            all.retain(|it| !it.steps.is_empty() && fields.is_never_read(it.via));
            facts.extend(all.into_iter().map(|fact| Fact { is_private: true, ..fact }));
        }
    }
    facts
}

fn of_call(fields: &Fields, made: &Made, trace: &Trace, facts: &mut Vec<Fact>) {
    let Some(arguments) = trace.arguments.get(&made.when) else { return };
    let add = |subject, kind, bytes, step: Option<StepId>, facts: &mut Vec<Fact>| {
        if !step.is_some_and(|it| trace.steps[it].is_address) {
            let (via, steps, inputs) = (ItemId::default(), Vec::from_iter(step), Vec::new());
            let (call, site, is_written, has_changed) = (None, None, true, true);
            let fact = Fact {
                call,
                site,
                subject,
                via,
                kind,
                bytes,
                steps,
                inputs,
                covered: Vec::new(),
                is_private: false,
                is_written,
                has_changed,
            };
            facts.push(fact);
        }
    };
    if *made.command == system::DISPLAY {
        let line = made.inputs.iter().flat_map(|sent| &sent.bytes).copied().collect();
        let step = arguments.first().and_then(|it| it.step);
        return add(Subject::Displayed, Kind::TEXT, line, step, facts);
    }
    for (sent, argument) in made.inputs.iter().zip(arguments) {
        let is_systems =
            matches!(sent.key, ArgKey::Named(name) if NOT_THE_PROGRAMS.contains(&name));
        match sent.item {
            _ if is_systems || sent.kind == Kind::Pointer || sent.bytes.is_empty() => {}
            Some((item, offset)) => {
                let (record, address) = (fields.layout.record_of(item), sent.address);
                let bytes = &sent.bytes[..sent.bytes.len().min(length_of(made, sent))];
                if fields.layout.name(record) != "DFHEIBLK" {
                    let area = Area { record, offset, address, bytes, runs: &argument.runs };
                    let mut all = Vec::new();
                    of_area(fields, &area, trace, &mut all);
                    // A clause's ON has said the resource, and MQ's structures are mostly their copybooks' values.
                    let is_said = role(made, sent) == Some(Role::Resource)
                        && Pattern::of(made, false).is_some_and(|it| it.resource.is_some());
                    let is_preset = |it: &Fact| {
                        made.command.subsystem == Subsystem::Mq
                            && it.via != item
                            && it.steps.is_empty()
                    };
                    facts.extend(all.into_iter().filter(|it| !is_said && !is_preset(it)));
                }
            }
            None if is_worth_saying(made, sent) => {
                let (kind, bytes) = (sent.kind.clone(), sent.bytes.clone());
                add(Subject::Argument(sent.key), kind, bytes, argument.step, facts);
            }
            None => {}
        }
    }
}

fn role(made: &Made, sent: &Sent) -> Option<Role> {
    match sent.key {
        ArgKey::Named(name) => made.command.parameter(name).map(|it| it.role),
        ArgKey::Position(_) => Some(Role::Data),
        ArgKey::Indicator(_) => None,
    }
}

/// A clause's ON has said the resource, and a file's record has the length that it is declared with.
fn is_worth_saying(made: &Made, sent: &Sent) -> bool {
    match role(made, sent) {
        None | Some(Role::Resource) => false,
        Some(Role::Length { .. }) => {
            !matches!(made.command.subsystem, Subsystem::Qsam | Subsystem::Vsam)
        }
        Some(_) => *made.command != cics::ABEND,
    }
}

/// As another argument gives it.
fn length_of(made: &Made, area: &Sent) -> usize {
    let measures = |role: Role| matches!(role, Role::Length { of, .. } if of.iter().any(|&it| area.key == ArgKey::Named(it)));
    let mut lengths = made.command.parameters.iter().filter(|it| measures(it.role));
    let sent =
        lengths.find_map(|it| made.inputs.iter().find(|sent| sent.key == ArgKey::Named(it.name)));
    let length = sent.and_then(|sent| read_number(&sent.kind, &sent.bytes).ok());
    length.and_then(|it| it.unscaled.try_into().ok()).unwrap_or(area.bytes.len())
}

impl Area<'_> {
    /// The items that statements have named, the latest write winning, and then the record's own for the rest.
    fn fields(&self, fields: &Fields, trace: &Trace) -> Vec<(Spot, u32)> {
        let end = self.address + self.bytes.len() as u32;
        let mut steps: Vec<_> = self.runs.iter().filter_map(|run| run.1.step).collect();
        steps.sort_unstable();
        let written = steps.into_iter().rev().map(|it| &trace.steps[it]).filter(|it| !it.is_bulk);
        let written = written.filter_map(|it| it.target).filter(|it| fields.is_whole(it.0));
        let range = self.offset..self.offset + self.bytes.len() as u32;
        let leaves = fields.leaves(self.record, range, &trace.used).into_iter();
        let leaves = leaves.map(|spot| (spot, self.address + spot.offset - self.offset));
        let (mut chosen, mut taken) = (Vec::new(), zreplay_analysis::bytes::Bytes::default());
        for (spot, address) in written.chain(leaves) {
            let span = u64::from(address)..u64::from(address + spot.len);
            if self.address <= address && address + spot.len <= end && !taken.overlaps(&span) {
                taken.add(span);
                chosen.push((spot, address));
            }
        }
        chosen.sort_by_key(|it| it.1);
        chosen
    }
}

fn of_area(fields: &Fields, area: &Area<'_>, trace: &Trace, facts: &mut Vec<Fact>) {
    let is_foreign =
        |mark: &Mark| mark.is_foreign || mark.step.is_some_and(|it| trace.steps[it].is_address);
    for (whole, address) in area.fields(fields, trace) {
        let runs = within(area.runs, address..address + whole.len);
        let is_copy = |it: &(_, Mark)| {
            it.1.step.is_some_and(|it| trace.steps[it].via.is_some() && trace.steps[it].is_bulk)
        };
        let is_mixed = whole.len > LONGEST_WHOLE && runs.iter().any(is_copy);
        for runs in runs.chunks(if is_mixed { 1 } else { runs.len().max(1) }) {
            let (start, end) = (runs[0].0.start, runs[runs.len() - 1].0.end);
            let spot = whole.part((start - address) as usize..(end - address) as usize);
            let mut steps: Vec<_> = runs.iter().filter_map(|run| run.1.step).collect();
            steps.sort_unstable();
            let last = steps.last().map(|&it| &trace.steps[it]);
            let via = last.and_then(|it| it.via).filter(|_| is_mixed).unwrap_or(spot.item);
            let kind = fields.kind(via, spot.len).clone();
            let is_unnamed =
                fields.layout[spot.item].name.is_none() && last.is_none_or(|it| it.is_bulk);
            if is_unnamed
                || matches!(kind, Kind::Pointer | Kind::Index)
                || runs.iter().any(|it| is_foreign(&it.1))
            {
                continue;
            }
            let bytes = &area.bytes[(start - area.address) as usize..(end - area.address) as usize];
            let has_changed = steps.iter().map(|&it| &trace.steps[it]).any(|step| {
                let now = bytes.iter().skip(step.address.saturating_sub(start) as usize);
                let before = step.before.iter().skip(start.saturating_sub(step.address) as usize);
                // Nulls are as much a zero as zeros are.
                let old = Vec::from_iter(before.clone().take(bytes.len()).copied());
                let was_zero =
                    kind.numeric().is_some() && is_empty(&kind, &old) && is_empty(&kind, bytes);
                !was_zero && now.zip(before).any(|(now, before)| now != before)
            });
            facts.push(Fact {
                call: None,
                site: None,
                is_private: false,
                subject: Subject::Field(spot),
                via,
                kind,
                bytes: bytes.into(),
                inputs: trace.inputs(runs, via),
                covered: last
                    .map(|it| trace.inputs(&within(&it.covered, start..end), via))
                    .unwrap_or_default(),
                is_written: last
                    .is_some_and(|it| !it.is_bulk || it.target.is_some_and(|it| it.0 == spot)),
                has_changed,
                steps,
            });
        }
    }
}
