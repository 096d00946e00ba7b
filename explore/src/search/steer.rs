//! Changes a case so that one of its run's decisions may go the other way.
//!
//! A decision on a flag is passed back to the decision that set the flag, or that would have. Done again and again, that
//! mends a screen one field at a time.

use zreplay_calls::{Subsystem, cics};
use zreplay_runtime::Response;
use zreplay_runtime::trials::{Answerer, Case, Made, Store, When};

use super::needs::{Code, Need};
use super::{Search, Traced};

/// How many flags one change may be passed back through.
const MOST_FLAGS: usize = 24;

pub struct Change {
    pub case: Case,
    /// The decisions that it is meant to reverse, by their place in the trace.
    pub reversed: Vec<usize>,
    /// Nothing says that one of them matters.
    pub is_guess: bool,
}

impl Change {
    pub fn of(case: &Case) -> Self {
        Self { case: case.clone(), reversed: Vec::new(), is_guess: false }
    }
}

/// How likely a way is to be tried, against its alternatives.
fn weight(need: &Need) -> u32 {
    match need {
        Need::Flag { setting: None, .. } | Need::Rows(_) => 1,
        Need::Change(_) | Need::Answer { code: None, .. } => 2,
        Need::Stores(_) | Need::Answer { .. } | Need::Flag { .. } => 6,
        Need::All(needs) | Need::Any(needs) => needs.iter().map(weight).max().unwrap_or(1),
    }
}

fn is_about(need: &Need, flag: u32) -> bool {
    match need {
        Need::Flag { address, .. } => *address == flag,
        Need::All(needs) | Need::Any(needs) => needs.iter().all(|need| is_about(need, flag)),
        _ => false,
    }
}

impl Search {
    /// Says whether it has changed anything.
    pub(super) fn reverse(&mut self, from: &Traced, index: usize, change: &mut Change) -> bool {
        let need = from.trace.decisions[index].need.as_ref();
        let need = need.filter(|_| change.reversed.len() < MOST_FLAGS);
        change.reversed.push(index);
        need.is_some_and(|need| self.meet(from, index, need, change))
    }

    /// `before` is how many decisions had been made when the need arose.
    pub(super) fn meet(
        &mut self,
        from: &Traced,
        before: usize,
        need: &Need,
        change: &mut Change,
    ) -> bool {
        match need {
            Need::All(needs) => {
                needs.iter().filter(|need| self.meet(from, before, need, change)).count() > 0
            }
            Need::Any(needs) => {
                let total: u32 = needs.iter().map(weight).sum();
                let mut left = self.random.u32(..total);
                let first = needs.iter().position(|need| {
                    left.checked_sub(weight(need)).map(|rest| left = rest).is_none()
                });
                let (skipped, rest) = needs.split_at(first.unwrap_or(0));
                rest.iter().chain(skipped).any(|need| self.meet(from, before, need, change))
            }
            Need::Stores(stores) => {
                let put = |(when, store): &&(When, Store)| {
                    self.values.put(&mut change.case, *when, store.clone())
                };
                stores.iter().filter(put).count() > 0
            }
            Need::Change(slot) => (0..8).any(|_| self.change_slot(&mut change.case, slot)),
            Need::Answer { call, code } => {
                let when = from.trace.calls[*call as usize];
                let index = from.run.calls.iter().position(|made| made.when == when);
                let made = index.map(|index| &from.run.calls[index]);
                let is_time = |made: &&Made| {
                    [&cics::FORMATTIME, &cics::ASKTIME_ABSTIME].contains(&made.command)
                };
                let so_far = index
                    .filter(|_| made.iter().any(is_time))
                    .map_or(&[][..], |it| &from.run.calls[..=it]);
                if let Some(asked) =
                    so_far.iter().rfind(|made| made.command == &cics::ASKTIME_ABSTIME)
                    && let Some(slot) =
                        self.values.time_of(asked.when).filter(|_| self.random.u8(..8) > 0)
                {
                    return self.meet(from, before, &Need::Change(slot), change);
                }
                let response = made.and_then(|made| self.other_response(made, code.as_ref()));
                response.map(|response| change.case.respond(when, response)).is_some()
            }
            Need::Rows(rows) => {
                let rows = rows + self.random.u32(..3);
                self.change_rows(&mut change.case, &from.run, rows)
            }
            &Need::Flag { address, holds, setting } => {
                let decider = self.decider(from, before, address, holds, setting, change);
                decider.is_some_and(|index| self.reverse(from, index, change))
            }
        }
    }

    /// A decision that may leave something else in a flag if it is reversed.
    fn decider(
        &mut self,
        from: &Traced,
        before: usize,
        address: u32,
        holds: u8,
        setting: Option<u32>,
        change: &mut Change,
    ) -> Option<usize> {
        let decisions = &from.trace.decisions;
        let mut setting = setting.map(|index| &from.trace.settings[index as usize]);
        while let Some(earlier) =
            setting.and_then(|it| it.copied).filter(|_| self.random.u8(..5) > 0)
        {
            setting = Some(&from.trace.settings[earlier as usize]);
        }
        // A test of the flag itself, as in "if there is no message yet, set one", only passes the question on.
        let can_turn = |index: &usize| {
            decisions[*index].need.as_ref().is_some_and(|need| !is_about(need, address))
        };
        let above = std::iter::successors(setting.and_then(|it| it.decider), |&it| {
            decisions[it as usize].parent
        });
        let mut above = above.map(|index| index as usize).filter(can_turn);
        let since = setting.map_or(0, |it| it.time as usize);
        let tracer = self.tracer.borrow();
        let would_set = |index: &usize| {
            let (instruction, other) =
                (decisions[*index].instruction, decisions[*index].outcome ^ 1);
            let mut addresses = setting.map(|it| it.address).into_iter().chain([address]);
            addresses.any(|it| {
                tracer.setters.get(&(it, instruction, other)).is_some_and(|&it| it != holds)
            })
        };
        let missed = Vec::from_iter((since..before).filter(can_turn).filter(would_set));
        let missed =
            if self.random.bool() { missed.first().copied() } else { self.random.choice(missed) };
        let setter = above.next();
        match (self.random.u8(..10), setter, missed) {
            (0, Some(setter), _) => above.next().or(Some(setter)),
            (1..=4, _, Some(missed)) | (5..=8, None, Some(missed)) => Some(missed),
            (1..=8, Some(setter), _) => Some(setter),
            _ => {
                change.is_guess = true;
                self.random.choice(Vec::from_iter((since..before).filter(can_turn))).or(setter)
            }
        }
    }

    /// The response with that code if the real system can give it, or else any other.
    fn other_response(&mut self, made: &Made, code: Option<&Code>) -> Option<Option<Response>> {
        let responses = self.faults.responses(made);
        let has_code = |response: &&Option<Response>| match (response, code) {
            (None, Some(Code::Number(code))) => *code == 0,
            (None, Some(Code::Text(text))) => text.is_empty() || text == "00",
            (
                Some(Response::Cics { resp: own, .. } | Response::Mq(own)),
                Some(Code::Number(code)),
            )
            | (
                Some(Response::Cics { resp2: own, .. } | Response::Mq(own)),
                Some(Code::Resp2(code)),
            ) => *code == i128::from(*own),
            (Some(Response::File(own) | Response::Dli(own)), Some(Code::Text(text))) => {
                own.starts_with(text) && !text.is_empty()
            }
            _ => false,
        };
        let listed = responses.iter().find(has_code).cloned();
        let tested = match (made.command.subsystem, code, &made.response) {
            _ if made.answerer == Answerer::Clause => None,
            (Subsystem::Db2, Some(&Code::Number(code)), _)
                if self.faults.is_sqlcode(made, code) =>
            {
                Some(Response::Sql(code as i32))
            }
            (Subsystem::Program, Some(&Code::Number(code @ 1..4096)), _) => {
                Some(Response::ReturnCode(code as i32))
            }
            (_, Some(&Code::Resp2(resp2 @ 1..1000)), &Some(Response::Cics { resp, .. })) => {
                Some(Response::Cics { resp, resp2: resp2 as i32 })
            }
            _ => None,
        };
        // Success, but with outputs that the case can choose.
        let is_time = made.command == &cics::FORMATTIME;
        let can_open = made.answerer == Answerer::Default
            && made.command.subsystem == Subsystem::Cics
            && !is_time;
        let opened = (can_open && (responses.is_empty() || self.random.bool())).then_some(None);
        tested.map(Some).or(listed).or(opened).or_else(|| self.random.choice(responses))
    }
}
