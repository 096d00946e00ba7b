//! Answers each call, in turn, with each failure that the real system can give for it.

use rustc_hash::FxHashSet;
use zreplay_calls::{Subsystem, cics, file, program, sql};
use zreplay_ir::{Access, CallSite, Detail, Module, SiteId};
use zreplay_runtime::Response;
use zreplay_runtime::trials::{Answerer, Case, Made, Run, When};

use crate::exploration::{Exploration, Step};

/// Of the calls that one site makes in a run, the first few fail in turn.
const CALLS_A_SITE: u32 = 3;

/// These follow from the calls before, and the runtime gives them itself when they do.
const OF_FILE_STATE: [&str; 8] = ["41", "42", "43", "44", "46", "47", "48", "49"];
const OF_CURSOR_STATE: [&str; 2] = ["-501", "-502"];
const OF_HANDLE_STATE: [&str; 6] = ["2018", "2019", "2037", "2038", "2039", "2040"];

pub(crate) struct Faults {
    module: &'static Module,
    handles_abends: bool,
    /// Each call that has had its failures, with the failure that came before it.
    tried: FxHashSet<(When, Option<SiteId>)>,
}

impl Faults {
    pub fn new(module: &'static Module) -> Self {
        let handles_abends = module.sites.iter().any(|it| it.command == &cics::HANDLE_ABEND);
        Self { module, handles_abends, tried: FxHashSet::default() }
    }

    /// Fails each call of the run that has not failed yet, and then each call that this newly leads to.
    pub fn inject(&mut self, exploration: &mut Exploration, case: &Case, run: &Run, step: Step) {
        let mut pending = vec![(case.clone(), run.calls.clone())];
        while let Some((case, calls)) = pending.pop() {
            let mut failed = None;
            for made in &calls {
                let When::Call(site, number) = made.when else { continue };
                if number <= CALLS_A_SITE && self.tried.insert((made.when, failed)) {
                    for response in self.responses(made) {
                        if exploration.is_over() {
                            return;
                        }
                        let mut case = case.clone();
                        case.respond(made.when, response);
                        let (run, is_new) = exploration.offer(&case, step);
                        pending.extend(is_new.then_some((case, run.calls)));
                    }
                }
                failed = made.response.as_ref().map(|_| site).or(failed);
            }
        }
    }

    /// What else the call could have been answered with. `None` is success.
    pub fn responses(&self, made: &Made) -> Vec<Option<Response>> {
        let When::Call(site, _) = made.when else { return Vec::new() };
        if made.answerer == Answerer::Clause {
            return Vec::new();
        }
        let site = &self.module.sites[site.index()];
        let listed = made.command.failures.iter().filter(|word| self.can_give(made, site, word));
        let mut failures: Vec<_> = listed.filter_map(|word| response(made, word)).collect();
        if made.command == &program::CALL {
            failures.extend([4, 8, 12, 16].map(Response::ReturnCode));
            if matches!(site.detail, Detail::Call { has_exception_phrase: true }) {
                failures.push(Response::ModuleNotFound);
            }
        }
        if self.handles_abends {
            failures.extend(abends(made).iter().map(|&code| Response::Abend(code.into())));
        }
        let all = failures.into_iter().map(Some).chain([None]);
        all.filter(|response| *response != made.response).collect()
    }

    /// Whether Db2 can give the statement a code that the program looks for, though the table may not list it.
    pub fn is_sqlcode(&self, made: &Made, code: i128) -> bool {
        let word = code.to_string();
        let is_listed = |command: &zreplay_calls::Command| command.failures.contains(&&*word);
        // A code that the table gives to other statements alone is theirs.
        let is_particular = Subsystem::Db2.commands().iter().any(|it| is_listed(it));
        (-30_999..=-7).contains(&code) && !is_particular || is_listed(made.command)
    }

    fn can_give(&self, made: &Made, site: &CallSite, word: &str) -> bool {
        match (made.command.subsystem, &site.detail) {
            (_, Detail::File { file, .. }) => {
                let described = &self.module.files[file.index()];
                let is_keyed = site.arguments.iter().any(|it| it.key == file::KEY);
                match word {
                    "10" => !is_keyed,
                    "23" => is_keyed,
                    "21" => described.access == Access::Sequential,
                    "02" => described.keys.iter().any(|key| key.duplicates),
                    _ => !OF_FILE_STATE.contains(&word),
                }
            }
            // Db2 closes a cursor itself after some failures, and a CLOSE then has no other way to fail.
            (Subsystem::Db2, _) => made.command == &sql::CLOSE || !OF_CURSOR_STATE.contains(&word),
            (Subsystem::Mq, _) => !OF_HANDLE_STATE.contains(&word),
            _ => true,
        }
    }
}

/// How a task abends within a call: a deadlock in Db2 or on a file, or a runaway in the program linked to.
fn abends(made: &Made) -> &'static [&'static str] {
    match made.command.subsystem {
        Subsystem::Db2 => &["AD2Z"],
        Subsystem::Cics if made.command == &cics::LINK => &["AICA"],
        Subsystem::Cics if made.command.parameter("FILE").is_some() => &["AFCF"],
        _ => &[],
    }
}

/// What a word of the command's table row stands for.
fn response(made: &Made, word: &str) -> Option<Response> {
    Some(match made.command.subsystem {
        Subsystem::Cics => {
            let condition = cics::condition(word)?;
            let resp2 = condition.usual_resp2(made.command);
            Response::Cics { resp: condition.resp.into(), resp2 }
        }
        Subsystem::Db2 => Response::Sql(word.parse().ok()?),
        Subsystem::Mq => Response::Mq(word.parse().ok()?),
        Subsystem::Ims => Response::Dli(word.into()),
        Subsystem::Qsam | Subsystem::Vsam => Response::File(word.into()),
        Subsystem::Program | Subsystem::System => return None,
    })
}
