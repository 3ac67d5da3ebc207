//! The journal as a [`Log`]. A batch is one frame, and is committed as soon as it is appended.

use std::fmt;
use std::sync::Arc;

use super::checkpoint::Checkpoints;
use crate::disk::buffered::Database;
use crate::disk::{self, DiskError, Result, Spool};
use crate::log::journal::{self, Journal};
use crate::log::{AppendError, Committed, Durability, Log, Position, Record};
use crate::storage::KeyedStore;
use crate::store::Store;

pub struct JournalLog {
    pub(super) journal: Journal,
    pub(super) store: Arc<Store>,
    /// Those of the store and of the outbox.
    pub(super) databases: [Arc<Database>; 2],
    pub(super) keyed: Arc<KeyedStore>,
    /// The files of the three databases.
    pub(super) spools: [Spool; 3],
    pub(super) checkpoints: Checkpoints,
    pub(super) committed: Vec<Committed>,
    /// How many records this process has appended.
    pub(super) appended: u64,
}

impl JournalLog {
    /// From now on the databases are written in the background.
    pub(super) fn start_threads(&self) -> Result<()> {
        let [store, outbox] = &self.databases;
        store.start_thread("store-writer")?;
        outbox.start_thread("outbox-writer")?;
        Ok(self.keyed.start_thread()?)
    }
}

impl Log for JournalLog {
    /// The journal takes nothing more until the disk has taken all that the databases gave it.
    fn has_room(&self) -> Result<bool> {
        Ok(self.spools[0].drain()? && self.spools[1].drain()? && self.spools[2].drain()?)
    }

    fn append(
        &mut self,
        records: &mut Vec<Record>,
        durability: Durability,
    ) -> Result<u64, AppendError> {
        if !self.has_room()? {
            return Err(AppendError::Full);
        }
        let frame = disk::encode(records)?;
        self.journal.append(&frame, durability == Durability::Synced).map_err(
            |error| match error {
                journal::AppendError::Undone(cause) => AppendError::Undone(cause),
                journal::AppendError::InDoubt(cause) => DiskError::from(cause).into(),
            },
        )?;
        let first_number = self.appended + 1;
        for record in records.drain(..) {
            self.appended += 1;
            if let Record::Events(_, batch) = &record {
                self.checkpoints.events += batch.events.len() as u64;
            }
            self.committed.push(Committed { record, own_number: Some(self.appended) });
        }
        Ok(first_number)
    }

    fn take_committed(&mut self) -> Vec<Committed> {
        std::mem::take(&mut self.committed)
    }

    fn position(&self) -> Position {
        Position { frame: self.journal.last(), bytes: self.journal.bytes() }
    }
}

impl fmt::Display for JournalLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the journal")
    }
}
