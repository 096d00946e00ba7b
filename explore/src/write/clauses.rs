//! Spells what a case gives a program: its scene, its inputs and the answers to its calls.

use zreplay_calls::{Subsystem, cics, program};
use zreplay_data::read_number;
use zreplay_runtime::Response;
use zreplay_runtime::trials::{Answerer, Case, Made, Run, Trials, When};

use super::draft::contents;
use super::fields::{Fields, Slot};
use super::literals::{Line, quoted};

/// What stands before a clause's statements, and those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clause {
    pub head: String,
    pub lines: Vec<Line>,
}

/// How a clause names a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pattern {
    pub family: &'static str,
    pub verb: &'static str,
    pub resource: Option<String>,
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(format!("{} {}", self.family, self.verb).trim())?;
        let on = if self.family == "CALL" { "" } else { " ON" };
        self.resource.iter().try_for_each(|name| write!(f, "{on} {}", quoted(name)))
    }
}

impl Pattern {
    /// `None` if no clause can name it. A `plain` one has no resource.
    pub fn of(made: &Made, is_plain: bool) -> Option<Self> {
        let verb = match (made.command.subsystem, made.command.verb) {
            (Subsystem::System, verb @ ("ACCEPT" | "DISPLAY")) => verb,
            (Subsystem::System, _) => return None,
            (Subsystem::Program, _) => (*made.command == program::CALL).then_some("")?,
            (_, verb) if verb.starts_with('(') => "",
            (_, verb) => verb,
        };
        let is_name = |it: char| it.is_ascii_alphanumeric() || "$#@._-/".contains(it);
        let has_name = !made.resource.is_empty() && made.resource.chars().all(is_name);
        let family = made.command.subsystem.clause_word();
        let resource =
            (has_name && !is_plain && !family.is_empty()).then(|| made.resource.to_string());
        Some(Self { family, verb, resource })
    }

    pub fn fits(&self, trials: &Trials, made: &Made) -> bool {
        let Some(other) = Self::of(made, true) else { return false };
        self.family == other.family
            && (self.verb.is_empty() || self.verb == other.verb)
            && self.resource.as_ref().is_none_or(|name| trials.is_on(name, made))
    }

    /// Indexes of the run's calls.
    pub fn calls(&self, trials: &Trials, run: &Run) -> Vec<usize> {
        (0..run.calls.len()).filter(|&index| self.fits(trials, &run.calls[index])).collect()
    }
}

/// `NUMBER 2 THRU 4`, for those of the calls that a pattern fits, from 0.
pub fn numbered(pattern: &Pattern, first: usize, last: usize, of: usize) -> String {
    match (first + 1, last + 1) {
        (1, last) if last == of => pattern.to_string(),
        (first, last) if first == last => format!("{pattern} NUMBER {first}"),
        (first, last) => format!("{pattern} NUMBER {first} THRU {last}"),
    }
}

/// All but a test's checks.
#[derive(Clone, Default)]
pub struct Scene {
    /// KEY and COMMAREA.
    pub settings: Vec<String>,
    pub stubs: Vec<String>,
    pub given: Vec<Line>,
    /// Each with its pattern, if it answers all the calls that fit that, and so could be shared.
    pub answers: Vec<(Clause, Option<Pattern>)>,
}

pub struct Speller<'a> {
    pub trials: &'a Trials,
    pub fields: &'a Fields,
    pub case: &'a Case,
    pub run: &'a Run,
    pub slots: &'a [Slot],
    /// With neither ON nor STUB, as the last resort.
    pub is_plain: bool,
}

impl Speller<'_> {
    pub fn scene(&self) -> Scene {
        let mut scene = Scene::default();
        for (slot, empty, bytes) in self.values(When::Start) {
            match self.setting(slot, &bytes) {
                Some(setting) => scene.settings.push(setting),
                None => scene.given.extend(self.fields.moves(slot.spot, slot.via, &bytes, empty)),
            }
        }
        let mut patterns = Vec::new();
        for made in self.run.calls.iter().filter(|it| it.answerer == Answerer::Case) {
            let pattern = Pattern::of(made, self.is_plain);
            patterns.extend(pattern.filter(|it| !patterns.contains(it)));
        }
        patterns.iter().for_each(|pattern| self.answer(pattern, &mut scene));
        scene
    }

    fn values(&self, when: When) -> Vec<(Slot, &[u8], Vec<u8>)> {
        let mut slots = Vec::from_iter(self.slots.iter().filter(|slot| slot.when == when));
        slots.sort_by_key(|slot| (slot.record, slot.spot.offset));
        let value = |&slot| contents(self.case, self.run, slot).map(|it| (slot, it.0, it.1));
        slots.into_iter().filter_map(value).collect()
    }

    fn setting(&self, slot: Slot, bytes: &[u8]) -> Option<String> {
        let layout = self.fields.layout;
        match layout.name(slot.spot.item) {
            _ if layout.name(slot.record) != "DFHEIBLK" => None,
            "EIBAID" => cics::aid_by_byte(bytes[0]).map(|key| format!("KEY {}", key.name)),
            "EIBCALEN" => match read_number(&zreplay_data::Kind::binary(2), bytes).ok()?.unscaled {
                ..=0 => Some("NO COMMAREA".into()),
                len => Some(format!("COMMAREA DFHCOMMAREA LENGTH {len}")),
            },
            _ => None,
        }
    }

    fn body(&self, made: &Made) -> Vec<Line> {
        let response =
            made.response.iter().map(|it| format!("RESPOND {}", response(made, it)).into());
        let values = self.values(made.when).into_iter();
        let moves =
            values.flat_map(|(it, empty, bytes)| self.fields.moves(it.spot, it.via, &bytes, empty));
        response.chain(moves).collect()
    }

    fn answer(&self, pattern: &Pattern, scene: &mut Scene) {
        let calls = Vec::from_iter(
            pattern.calls(self.trials, self.run).into_iter().map(|it| &self.run.calls[it]),
        );
        let is_own = |made: &Made| {
            made.answerer == Answerer::Case
                && Pattern::of(made, self.is_plain).as_ref() == Some(pattern)
        };
        let bodies = Vec::from_iter(calls.iter().map(|made| is_own(made).then(|| self.body(made))));
        let has_all = bodies.iter().all(Option::is_some);
        let has_ended =
            |made: &&&Made| made.response.is_some() && !self.case.choices.contains_key(&made.when);
        let rows = calls.len() - calls.iter().rev().take_while(has_ended).count();
        let or_continue = |lines: &[Line]| match lines {
            [] => vec!["CONTINUE".to_owned().into()],
            _ => lines.to_vec(),
        };
        if has_all && (1..calls.len()).contains(&rows) {
            let row = |body: &Vec<Line>| {
                let lines = or_continue(body).into_iter().enumerate();
                lines.map(|(at, it)| Line {
                    text: format!("{} {}", if at == 0 { "ROW" } else { "   " }, it.text),
                    ..it
                })
            };
            let lines = bodies[..rows].iter().flatten().flat_map(row).collect();
            return scene.answers.push((
                Clause { head: format!("INSTEAD OF {pattern}:"), lines },
                Some(pattern.clone()),
            ));
        }
        let enters = [&program::CALL, &cics::LINK, &cics::XCTL].contains(&calls[0].command);
        let can_stub =
            |name: &&String| enters && has_all && !name.eq_ignore_ascii_case(self.trials.name());
        let stub = pattern.resource.as_ref().filter(can_stub);
        let mut first = 0;
        for same in bodies.chunk_by(|a, b| a == b) {
            let last = first + same.len() - 1;
            let head = format!("INSTEAD OF {}:", numbered(pattern, first, last, calls.len()));
            match (&same[0], stub) {
                (None, _) => {}
                (Some(body), Some(name)) if body.is_empty() => scene.stubs.push(name.clone()),
                (Some(body), _) => {
                    let whole = (same.len() == calls.len()).then(|| pattern.clone());
                    scene.answers.push((Clause { head, lines: or_continue(body) }, whole));
                }
            }
            first = last + 1;
        }
    }
}

/// As RESPOND takes it.
pub fn response(made: &Made, response: &Response) -> String {
    match response {
        &Response::Cics { resp, resp2 } => match cics::condition_by_resp(resp) {
            Some(it) if it.usual_resp2(made.command) == resp2 => it.name.into(),
            Some(it) => format!("{} RESP2 {resp2}", it.name),
            None => resp.to_string(),
        },
        Response::Sql(code) | Response::Mq(code) | Response::ReturnCode(code) => code.to_string(),
        Response::Dli(status) | Response::File(status) => quoted(&format!("{status:2}")),
        Response::ModuleNotFound => "NOTFOUND".into(),
        Response::Abend(code) => format!("ABEND {}", quoted(code)),
    }
}
