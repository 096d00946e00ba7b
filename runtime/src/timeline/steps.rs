//! Chooses which of a test's captured steps to show, and turns them into text.

use rustc_hash::{FxHashMap, FxHashSet};
use zreplay_calls::ArgKey;
use zreplay_events::timeline::{Screen, Step, Timeline};
use zreplay_events::{Location, TestResult};
use zreplay_ir::StatementId;

use super::capture::{MOST_CHANGED_STEPS, MOST_STEPS, NEIGHBOURS, RawStep, STEPS_AT_AN_END};
use super::fields::Splitter;
use super::{Budget, Capture, Screens, TerminalCommand};
use crate::call::title;
use crate::programs::{Spot, Unit};

/// In one test. Beyond it, only a step with a finding shows fields that neither differ nor were changed.
const MOST_PLAIN_FIELDS: usize = 20_000;

/// Lasts as long as its worker.
#[derive(Default)]
pub struct Decoder {
    pub screens: Option<Box<dyn Screens>>,
    budget: Budget,
    splitter: Splitter,
    locations: FxHashMap<(*const Unit, StatementId), Location>,
}

impl Decoder {
    /// The result has its verdict.
    pub fn finish(&mut self, capture: Capture, result: &mut TestResult) {
        if self.budget.has_room_for(result) {
            result.timeline = Some(Box::new(self.timeline(capture)));
            self.budget.charge(result);
        } else {
            result.is_timeline_left_out = true;
        }
    }

    fn timeline(&mut self, capture: Capture) -> Timeline {
        let (count, raw) = (capture.count, capture.into_steps());
        self.screens.iter_mut().for_each(|screens| screens.reset());
        let (mut steps, mut next_place, mut room) = (Vec::new(), 0, MOST_PLAIN_FIELDS);
        for (step, is_chosen) in raw.iter().zip(choose(&raw, count)) {
            let screen = self.screen(step);
            if !is_chosen {
                continue;
            }
            let arguments = self.splitter.arguments(step, room > 0 || !step.findings.is_empty());
            room = room.saturating_sub(arguments.iter().map(|it| it.fields.len()).sum());
            let family = step.command.and_then(|command| command.subsystem.family());
            steps.push(Step {
                kind: step.kind,
                depth: step.depth,
                family: family.unwrap_or_default().into(),
                title: match step.command.filter(|_| !step.is_systems_entry) {
                    Some(command) => title(command, &step.resource),
                    None => step.resource.to_string(),
                },
                location: step.spot.map(|it| self.location(it)).or_else(|| step.location.clone()),
                answered_by: step.answered_by.to_string(),
                response: step.response.as_ref().map(ToString::to_string).unwrap_or_default(),
                arguments,
                why_no_screen: screen.as_ref().err().cloned().unwrap_or_default(),
                screen: screen.ok().flatten(),
                findings: step.findings.clone(),
                left_out_before: step.place - next_place,
            });
            next_place = step.place + 1;
        }
        Timeline { steps_left_out: count - steps.len() as u64, steps }
    }

    fn location(&mut self, spot: Spot) -> Location {
        let key = (std::ptr::from_ref(spot.unit), spot.statement);
        self.locations.entry(key).or_insert_with(|| spot.location()).clone()
    }

    fn screen(&mut self, step: &RawStep) -> Result<Option<Screen>, String> {
        let (Some(screens), Some(command), Some(options)) =
            (&mut self.screens, step.command, &step.screen_options)
        else {
            return Ok(None);
        };
        let argument = |name: &'static str| {
            let value = step.values.iter().rfind(|it| it.key.is(ArgKey::Named(name)))?;
            Some(&step.bytes[value.bytes.clone()])
        };
        let (resource, codepage) = (&*step.resource, step.codepage);
        screens.after(&TerminalCommand {
            command,
            resource,
            codepage,
            options,
            argument: &argument,
        })
    }
}

/// `count` includes the steps that were not held.
fn choose(steps: &[RawStep], count: u64) -> Vec<bool> {
    let mut chosen = vec![count <= MOST_STEPS; steps.len()];
    let mut changed = 0;
    for (at, step) in steps.iter().enumerate() {
        changed += usize::from(!step.changes.is_empty());
        chosen[at] |= step.place.min(count - 1 - step.place) < STEPS_AT_AN_END as u64
            || !step.changes.is_empty() && changed <= MOST_CHANGED_STEPS;
        if !step.findings.is_empty() {
            chosen[at.saturating_sub(NEIGHBOURS)..steps.len().min(at + NEIGHBOURS + 1)].fill(true);
        }
    }
    let mut parents = FxHashSet::default();
    for (step, is_chosen) in steps.iter().zip(&mut chosen).rev() {
        *is_chosen |= parents.contains(&step.id);
        parents.extend(is_chosen.then_some(step.parent));
    }
    chosen
}
