//! Units of work.

use std::time::{Duration, Instant};

use zreplay_runtime::{Answer, Request};

use crate::Region;
use crate::store::Store;

/// One task's connection to a back end that keeps its own data.
///
/// It is called only while its task holds the region's data, so no other task has a unit of work in progress.
pub trait Participant {
    /// Declines what is not its own. COMMIT and ROLLBACK statements come here too, before the unit of work ends.
    fn answer(&mut self, request: &mut Request<'_>) -> Result<Answer, String>;

    /// The `mark` is committed with the work.
    fn commit(&mut self, mark: Option<u64>) -> Result<(), String>;

    fn roll_back(&mut self) -> Result<(), String>;
}

/// A back end that all the tasks share.
pub trait Backend: Send + Sync {
    /// Called at a task's first call to it.
    fn connect(&self) -> Result<Box<dyn Participant>, String>;

    fn last_mark(&self) -> Result<Option<u64>, String>;
}

/// A task's hold on the region's data, which no other task has meanwhile.
pub(crate) struct Unit {
    region: Region,
    store: Option<Store>,
    sql: Option<Box<dyn Participant>>,
    /// The database has been called since the last commit.
    has_sql_work: bool,
    /// For the data or for a message, since the runtime last asked.
    pub waited: Duration,
    /// Its task is a child, whose parent has the data and waits for it.
    pub is_shut_out: bool,
    /// What the task had added to the data when it last let go of them.
    added_bytes: isize,
}

impl Unit {
    pub fn new(region: Region) -> Self {
        Self {
            region,
            store: None,
            sql: None,
            has_sql_work: false,
            waited: Duration::ZERO,
            is_shut_out: false,
            added_bytes: 0,
        }
    }

    /// Changes are held in memory, so a loop that only writes must not go on for ever.
    pub fn check_size(&self) -> Result<(), String> {
        const MOST_BYTES: isize = 1 << 30;
        let in_hand = self.store.as_ref().map_or(0, |it| it.added_bytes + it.undo_bytes as isize);
        match self.added_bytes + in_hand > MOST_BYTES {
            true => Err(format!("the task writes more than the limit of {} MiB", MOST_BYTES >> 20)),
            false => Ok(()),
        }
    }

    /// Waits for the data, unless it has them.
    pub fn store(&mut self) -> Result<&mut Store, String> {
        match &mut self.store {
            Some(store) => Ok(store),
            _ if self.is_shut_out => Err(
                "this child task needs the region's data, which its parent holds until it commits"
                    .into(),
            ),
            none => {
                let began = Instant::now();
                let store = self.region.take_data();
                self.waited += began.elapsed();
                let store = none.insert(store?);
                (store.added_bytes, store.undo_bytes) = (0, 0);
                Ok(store)
            }
        }
    }

    /// `None` if the region has no database.
    pub fn sql(&mut self) -> Result<Option<&mut Box<dyn Participant>>, String> {
        let region = self.region.clone();
        let Some(backend) = &region.0.sql else { return Ok(None) };
        self.store()?;
        if self.sql.is_none() {
            self.sql = Some(backend.connect()?);
        }
        self.has_sql_work = true;
        Ok(self.sql.as_mut())
    }

    pub fn has_uncommitted_work(&self) -> bool {
        self.has_sql_work || self.store.as_ref().is_some_and(Store::has_uncommitted_changes)
    }

    /// After a failure, everything has been rolled back.
    pub fn commit(&mut self) -> Result<(), String> {
        let Some(store) = &mut self.store else { return Ok(()) };
        let sql = self.sql.as_mut().filter(|_| self.has_sql_work);
        if let Err(error) = commit_together(store, sql) {
            _ = store.retract();
            _ = self.roll_back(false, |_| {});
            return Err(error);
        }
        store.settle();
        self.has_sql_work = false;
        Ok(())
    }

    /// `then` makes the changes that follow from a rollback.
    pub fn roll_back(
        &mut self,
        also_unrecoverable: bool,
        then: impl FnOnce(&mut Store),
    ) -> Result<(), String> {
        let Some(store) = &mut self.store else { return Ok(()) };
        let has_sql_work = std::mem::take(&mut self.has_sql_work);
        let undone = self.sql.as_mut().filter(|_| has_sql_work).map_or(Ok(()), |it| it.roll_back());
        store.roll_back(also_unrecoverable);
        then(store);
        store.write_ahead(None)?;
        store.settle();
        undone
    }

    /// Lets other tasks have the data. The unit of work must have ended.
    pub fn release(&mut self) {
        self.added_bytes += self.store.as_ref().map_or(0, |store| store.added_bytes);
        self.store.take().into_iter().for_each(|store| self.region.give_data_back(store));
    }
}

fn commit_together(
    store: &mut Store,
    sql: Option<&mut Box<dyn Participant>>,
) -> Result<(), String> {
    let Some(sql) = sql else { return store.write_ahead(None) };
    let mark = store.has_changes_to_keep().then(|| store.next_serial());
    store.write_ahead(mark)?;
    sql.commit(mark)
}

impl Drop for Unit {
    fn drop(&mut self) {
        _ = self.roll_back(false, |_| {});
        self.release();
    }
}
