//! Counts and times each paragraph's own work.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use zreplay_events::{Profile, ProgramProfile, Work};
use zreplay_ir::{Detail, Op, ParagraphId, ProgramId};
use zreplay_machine::{Executable, View};

struct Tally {
    executable: Arc<Executable>,
    paragraph: ParagraphId,
    /// How often its program has been entered here.
    entries: u64,
    work: Work,
}

#[derive(Default)]
pub struct Profiler {
    tallies: Vec<Tally>,
    indexes: FxHashMap<(*const Executable, ParagraphId), usize>,
    /// The tally that each frame is in. An exit's or a scenario's has none.
    frames: Vec<Option<usize>>,
    /// When the top frame came to its tally.
    since: Option<Instant>,
}

impl Profiler {
    fn charge_time(&mut self) {
        let now = Instant::now();
        if let (Some(since), Some(&Some(index))) = (self.since.replace(now), self.frames.last()) {
            self.tallies[index].work.time += now - since;
        }
    }

    pub fn entered(&mut self) {
        self.charge_time();
        self.frames.push(None);
    }

    pub fn leaving(&mut self) {
        self.charge_time();
        self.frames.pop();
    }

    /// `previous` is the instruction that the frame ran last.
    pub fn before(&mut self, view: View<'_>, previous: Option<usize>, begins_statement: bool) {
        let (Some(executable), Some(&current)) = (view.executable(), self.frames.last()) else {
            return;
        };
        let (module, at) = (executable.module(), view.instruction());
        let id = module.statements[module.code[at].statement.index()].paragraph;
        let Some(paragraph) = module.paragraphs.get(id.index()) else { return };
        let stays = current.filter(|&index| self.tallies[index].paragraph == id);
        let index = stays.unwrap_or_else(|| {
            self.charge_time();
            *self.indexes.entry((Arc::as_ptr(executable), id)).or_insert_with(|| {
                let (executable, work) = (Arc::clone(executable), Work::default());
                self.tallies.push(Tally { executable, paragraph: id, entries: 0, work });
                self.tallies.len() - 1
            })
        });
        self.frames.pop();
        self.frames.push(Some(index));
        let Tally { entries, work, .. } = &mut self.tallies[index];
        *entries += u64::from(current.is_none());
        // A loop that a paragraph starts with comes back to the same instruction, by a label of its own.
        let comes_in = |from: usize| match &module.code[from].op {
            Op::Perform { .. } | Op::EndParagraph(_) => true,
            op => from < at || op.targets().contains(&paragraph.start),
        };
        let is_entered =
            module.at(paragraph.start) == at && (stays.is_none() || previous.is_none_or(comes_in));
        work.entered += u64::from(is_entered || current.is_none());
        work.statements += u64::from(begins_statement);
        if let Op::Call(site) = module.code[at].op {
            let detail = &module.sites[site.index()].detail;
            work.calls += u64::from(!matches!(detail, Detail::Request(_) | Detail::Sort(_)));
        }
        work.peak_storage = work.peak_storage.max(view.storage_in_use().into());
    }

    pub fn take(&mut self) -> Profile {
        self.indexes.clear();
        let mut profile = Profile::default();
        for Tally { executable, paragraph, entries, work } in self.tallies.drain(..) {
            let module = executable.module();
            let paragraph = &module.paragraphs[paragraph.index()];
            let ProgramId(program) = paragraph.program;
            let first = module.paragraphs.iter().find(|it| it.program == paragraph.program);
            let named = |name: &str, at: zreplay_ir::Position| Work {
                name: name.into(),
                path: module.sources[at.source as usize].path.display().to_string(),
                line: at.line,
                ..work.clone()
            };
            let name = &module.programs[program as usize].name;
            let total =
                Work { entered: entries, ..named(name, first.unwrap_or(paragraph).position) };
            let paragraphs = vec![named(&paragraph.name, paragraph.position)];
            profile.add(ProgramProfile { total, paragraphs });
        }
        profile
    }
}
