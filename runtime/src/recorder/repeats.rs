//! Records a repeated CALL, or a sequential READ or WRITE, that takes a short cut and so makes no `Call`.
//!
//! A site's call that takes the whole way leaves its form. Later ones with the same lengths add only their bytes.

use compact_str::CompactString;
use smallvec::SmallVec;
use zreplay_calls::file::qsam;
use zreplay_calls::{ArgKey, Direction, program};
use zreplay_ir::CallSite;
use zreplay_recording::FormId;

use super::Recorder;
use crate::call::Call;
use crate::pass::Pass;

/// A site whose lengths vary would otherwise leave a form at each call.
const MOST_FORMS: usize = 8;

pub(super) struct Known {
    form: FormId,
    resource: CompactString,
    lens: SmallVec<[u32; 8]>,
}

impl Recorder {
    /// The call is the innermost open one, has succeeded, and has all its outputs.
    pub(super) fn learn(&mut self, call: &Call, pass: &Pass) {
        let Some(site) = call.site() else { return };
        let is_plain = |key| key == program::PROGRAM || matches!(key, ArgKey::Position(_));
        let count = site.arguments.len();
        let can_repeat = if call.is(&program::CALL) {
            call.callee.is_some()
                && call.args.len() == count + 1
                && site.arguments.iter().all(|it| is_plain(it.key))
                && call.args.iter().all(|it| pass.extent(call, it).len == it.area.len)
        } else {
            (call.is(&qsam::READ) || call.is(&qsam::WRITE))
                && call.args.len() == count
                && call.args.iter().all(|it| it.direction != Direction::InOut)
        };
        if !can_repeat {
            return;
        }
        let lens: SmallVec<_> = call.args[..count].iter().map(|it| it.area.len).collect();
        let forms = self.forms.entry(site).or_default();
        let is_same = |it: &Known| it.lens == lens && it.resource == call.resource;
        if forms.len() < MOST_FORMS && !forms.iter().any(is_same) {
            forms.push(Known { form: self.encoder.form(), resource: call.resource.clone(), lens });
        }
    }

    /// The form of the call that the machine has stopped at, if it may take the short cut.
    #[inline]
    pub fn form_of(&self, site: &CallSite, callee: Option<&str>, pass: &Pass) -> Option<FormId> {
        if self.is_deaf || self.encoder.is_too_large() {
            return None;
        }
        let lens = pass.machine.arguments().iter().map(|area| &area.len);
        let fits = |it: &&Known| {
            it.lens.iter().eq(lens.clone()) && callee.is_none_or(|name| it.resource == name)
        };
        Some(self.forms.get(&std::ptr::from_ref(site))?.iter().find(fits)?.form)
    }

    /// Opens the call that the machine has stopped at, and gives its depth.
    #[inline]
    pub fn open_repeat(&mut self, site: &CallSite, form: FormId, pass: &Pass) -> usize {
        self.encoder.open_like(form);
        for (argument, &area) in site.arguments.iter().zip(pass.machine.arguments()) {
            if argument.direction != Direction::Out && !argument.key.is(program::PROGRAM) {
                self.encoder.input_bytes(pass.bytes(area));
            }
        }
        self.encoder.depth() - 1
    }

    /// The READ or WRITE that the machine has stopped at has succeeded.
    #[inline]
    pub fn repeat_record(&mut self, site: &CallSite, form: FormId, pass: &Pass) {
        self.open_repeat(site, form, pass);
        for (argument, &area) in site.arguments.iter().zip(pass.machine.arguments()) {
            if argument.direction != Direction::In {
                self.encoder.output_bytes(pass.bytes(area));
            }
        }
        self.encoder.close(true);
    }

    /// `parameters` are those of the site's arguments that have positions. `code` is `None` if it did not return.
    #[inline]
    pub fn close_repeat(
        &mut self,
        site: &CallSite,
        depth: usize,
        parameters: &[zreplay_machine::Parameter],
        code: Option<i32>,
        pass: &Pass,
    ) {
        let Some(code) = code else { return self.leave(depth, pass) };
        self.close(depth + 1);
        let placed = site.arguments.iter().filter(|it| matches!(it.key, ArgKey::Position(_)));
        for (_, parameter) in placed.zip(parameters).filter(|it| it.0.direction != Direction::In) {
            self.encoder.output_bytes(pass.bytes(parameter.area));
        }
        self.encoder.output_bytes(&code.to_be_bytes());
        self.encoder.close(true);
    }
}
