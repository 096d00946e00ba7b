//! A mutant that runs in place of an executable, so that nothing which refers to the original need be made again.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use zreplay_ir::Edit;

use crate::Executable;

#[derive(Default)]
pub(crate) struct StandIn(Mutex<State>);

#[derive(Default)]
struct State {
    wanted: Option<Arc<[Edit]>>,
    /// The last one that was loaded.
    made: Option<Made>,
}

struct Made {
    edits: Arc<[Edit]>,
    executable: Arc<Executable>,
    undo: Vec<Edit>,
}

impl StandIn {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Executable {
    /// From now on, a machine that loads this gets its module with these edits, and counts nothing of it.
    pub fn mutate(&self, edits: Option<Arc<[Edit]>>) {
        self.stand_in.state().wanted = edits;
    }

    /// Itself, or its mutant.
    pub(crate) fn to_load(self: &Arc<Self>) -> Arc<Self> {
        let State { wanted: Some(edits), made } = &mut *self.stand_in.state() else {
            return Arc::clone(self);
        };
        let stale = made.take_if(|made| !Arc::ptr_eq(&made.edits, edits));
        let made = made.get_or_insert_with(|| {
            // To copy a module takes longer than to lower it.
            let reused = stale.and_then(|Made { executable, mut undo, .. }| {
                let mut module = Arc::into_inner(executable)?.into_module();
                module.exchange(&mut undo);
                Some(module)
            });
            let (mut module, mut undo) =
                (reused.unwrap_or_else(|| self.module().clone()), edits.to_vec());
            module.exchange(&mut undo);
            Made { edits: Arc::clone(edits), executable: Executable::new(module), undo }
        });
        Arc::clone(&made.executable)
    }
}
