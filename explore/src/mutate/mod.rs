//! Finds the changes to a program that its tests do not notice.
//!
//! The compiler makes the mutants and the runtime runs the tests. This leaves out twins, sets apart those that can
//! have no effect, and puts each on its line.

mod effect;

use zreplay_events::Location;
use zreplay_events::mutation::{Fate, Mutant, MutatedProgram};
use zreplay_runtime::{Diagnostics, Jury, Plan, Project, RunOptions};

pub use zreplay_runtime::Subject;

/// Hears how far the run has come.
pub trait Listener: Sync {
    /// This many are to be run.
    fn started(&self, mutants: usize);
    fn judged(&self);
}

/// The plan's tests have passed.
pub fn mutate(
    project: &Project,
    plan: &Plan,
    options: &RunOptions,
    subjects: &[Subject],
    listener: &impl Listener,
) -> Result<Vec<MutatedProgram>, Diagnostics> {
    let jury = Jury::new(project, plan, options, subjects)?;
    let (mut programs, mut to_run, mut places) = (Vec::new(), Vec::new(), Vec::new());
    for (number, Subject { name, module, mutants, .. }) in subjects.iter().enumerate() {
        let rules = effect::Rules::of(module);
        let lines: Vec<Vec<_>> =
            module.sources.iter().map(|it| it.text.lines().collect()).collect();
        let mut distinct = effect::distinct(module, mutants);
        distinct.sort_by_key(|&at| {
            (mutants[at].position.source, mutants[at].position.line, mutants[at].column)
        });
        let mut listed = Vec::new();
        for (index, mutant) in distinct.into_iter().map(|at| (at, &mutants[at])) {
            let is_reached = jury.reaches(number, mutant);
            let fate = match rules.why_no_effect(mutant, is_reached) {
                Some(why) => Fate::NoEffect(why),
                None if !is_reached => Fate::NotReached,
                None => {
                    to_run.push((number, index));
                    places.push((number, listed.len()));
                    Fate::NotNoticed
                }
            };
            let (source, line) = (mutant.position.source as usize, mutant.position.line);
            let text = lines[source].get((line as usize).wrapping_sub(1)).copied();
            let paragraph = module.statements[mutant.statement.index()].paragraph;
            let location = Location {
                path: module.sources[source].path.display().to_string(),
                line,
                paragraph: module.paragraphs[paragraph.index()].name.to_string(),
                text: text
                    .unwrap_or_default()
                    .chars()
                    .take(MARGIN)
                    .skip(INDENT)
                    .collect::<String>()
                    .trim_end()
                    .into(),
            };
            let column = usize::from(mutant.column).saturating_sub(INDENT);
            listed.push(Mutant { location, column, change: mutant.change.to_string(), fate });
        }
        programs.push(MutatedProgram { name: name.clone(), mutants: listed });
    }
    listener.started(to_run.len());
    for ((program, at), notice) in
        places.into_iter().zip(jury.judge(&to_run, &|| listener.judged())?)
    {
        programs[program].mutants[at].fate = notice.map_or(Fate::NotNoticed, Fate::Noticed);
    }
    Ok(programs)
}

/// A line's code lies between these columns.
const INDENT: usize = 7;
const MARGIN: usize = 72;
