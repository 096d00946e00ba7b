//! A short cut for loops. Once a statement has matched a recorded call byte for byte, all but the bytes is settled for
//! every recorded call of the same form. Anything else takes the long way, which alone can note a difference.

use compact_str::CompactString;
use smallvec::SmallVec;
use zreplay_calls::{ArgKey, Direction, Subsystem};
use zreplay_ir::CallSite;
use zreplay_recording::Task;

use super::Playback;
use super::compare::is_context;
use crate::call::Call;
use crate::pass::Pass;
use crate::subsystems::{self, sql};

pub(super) struct Precedent {
    site: &'static CallSite,
    resource: CompactString,
    /// What [`Playback::circumstances`] were.
    circumstances: (Option<usize>, usize),
    argument_count: usize,
    /// The place of each input among the recorded ones, and among the call's arguments.
    pairs: Pairs,
    /// The same for output host variables, if none of them needs converting.
    copies: Option<Pairs>,
}

type Pairs = SmallVec<[(usize, usize); 6]>;

impl Playback {
    /// All that matching depends on besides the two calls. `None` once the pass has left the recorded order.
    fn circumstances(&self) -> Option<(Option<usize>, usize)> {
        let is_in_order = !self.has_skipped && self.declared.is_none();
        Some((self.scope().owner, self.streams.settled().filter(|_| is_in_order)?))
    }
}

impl Pass {
    /// Uses up the next recorded call, if it has a precedent and the call's inputs are its very bytes.
    #[inline]
    pub(super) fn match_routinely(&mut self, call: &mut Call) -> Option<usize> {
        let index = self.next_recorded().filter(|_| !self.changed)?;
        let playback = self.playback.as_ref()?;
        let (task, recorded) = (&*playback.task, &playback.task.calls[index]);
        let precedent = playback.precedents.get(&recorded.form)?;
        let inputs = task.inputs(recorded);
        let is_same = |&(then, now): &(usize, usize)| {
            task.bytes(&inputs[then]) == self.bytes(call.args[now].area)
        };
        let is_routine = std::ptr::eq(precedent.site, call.site()?)
            && !playback.used[index]
            && precedent.circumstances == playback.circumstances()?
            && precedent.argument_count == call.args.len()
            && (precedent.resource.is_empty() && call.resource.is_empty()
                || precedent.resource == call.resource)
            && precedent.pairs.iter().all(is_same)
            && subsystems::selects_as_recorded(call, self, task, index);
        let playback = self.playback.as_mut().filter(|_| is_routine)?;
        playback.scopes.last_mut()?.next += 1;
        (playback.used[index], call.recorded) = (true, Some(index));
        Some(index)
    }

    /// Gives an SQL statement its output host variables, if its precedent shows that they need only be copied.
    #[inline]
    pub(super) fn copy_routinely(&mut self, call: &Call, task: &Task, index: usize) -> Option<()> {
        let (recorded, is_one_row) = (&task.calls[index], sql::rowset_size(call, self).is_none());
        let precedent = self.playback.as_ref()?.precedents.get(&recorded.form)?;
        let is_same = std::ptr::eq(precedent.site, call.site()?)
            && precedent.argument_count == call.args.len();
        for &(then, now) in precedent.copies.as_ref().filter(|_| is_same && is_one_row)? {
            let (bytes, area) = (task.bytes(&task.outputs(recorded)[then]), call.args[now].area);
            self.machine
                .overwrite(area)
                .filter(|it| it.len() == bytes.len())?
                .copy_from_slice(bytes);
        }
        Some(())
    }

    /// The call has matched the recorded one at `index`, and no difference was noted.
    pub(super) fn set_precedent(&mut self, call: &Call, index: usize) -> Option<()> {
        let playback = self.playback.as_ref().filter(|_| !self.changed && !self.is_probe)?;
        let (task, recorded, site) = (&*playback.task, &playback.task.calls[index], call.site()?);
        // DL/I and MQ calls are also told apart by control blocks, whose bytes are not recorded as inputs.
        let has_own_identity = !matches!(call.subsystem(), Subsystem::Ims | Subsystem::Mq);
        if recorded.form as usize == index
            || !has_own_identity
            || call.enters_a_program()
            || !call.is(site.command)
        {
            return None;
        }
        let mut pairs = SmallVec::new();
        for (place, then) in
            task.inputs(recorded).iter().enumerate().filter(|it| !is_context(it.1.key))
        {
            let now = call
                .args
                .iter()
                .position(|arg| arg.direction != Direction::Out && arg.key.is(then.key))?;
            let len = task.bytes(then).len();
            // Equal bytes are equal values only if they are of one type.
            if then.sql.is_some_and(|it| sql::kind_of(it, len) != call.kind_of(&call.args[now])) {
                return None;
            }
            pairs.push((place, now));
        }
        // Whether an output may be missing depends on the response.
        let is_recorded = |key| subsystems::is_status(key) || task.output(recorded, key).is_some();
        let precedent = Precedent {
            site,
            resource: call.resource.clone(),
            circumstances: playback
                .circumstances()
                .filter(|_| call.outputs().all(|arg| is_recorded(arg.key)))?,
            argument_count: call.args.len(),
            pairs,
            copies: copies(call, task, index),
        };
        let form = recorded.form;
        self.playback.as_mut()?.precedents.insert(form, precedent);
        Some(())
    }
}

fn copies(call: &Call, task: &Task, index: usize) -> Option<Pairs> {
    if call.args.iter().any(|arg| matches!(arg.key, ArgKey::Indicator(_))) {
        return None;
    }
    let outputs = task.outputs(&task.calls[index]).iter().enumerate();
    let pair = |(place, then): (usize, &zreplay_recording::Arg)| {
        let now = call
            .args
            .iter()
            .position(|arg| arg.direction != Direction::In && arg.key.is(then.key))?;
        let (described, len) = (then.sql?, task.bytes(then).len());
        let is_variable = matches!(then.key, ArgKey::Position(_));
        (is_variable && sql::is_copied_whole(described, len, call, &call.args[now]))
            .then_some((place, now))
    };
    outputs.filter(|(_, then)| !subsystems::is_status(then.key)).map(pair).collect()
}
