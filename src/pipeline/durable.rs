//! All that outlives the process, recovered from a snapshot and the journal after it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use redb::{Database, ReadTransaction, ReadableDatabase};
use triplewire_sparql::term::sharing;

use super::StateMachine;
use super::record::Record;
use super::snapshot::{self, Mark};
use crate::action::KINDS;
use crate::config::Limits;
use crate::disk::{self, DiskError, Result, Spool};
use crate::log::journal::Journal;
use crate::outbox::Outbox;
use crate::storage::Files;
use crate::store::Store;

pub struct Storage {
    pub store: Arc<Store>,
    pub core: StateMachine,
    pub outbox: Outbox,
    pub journal: Journal,
    /// Holds the snapshot beside the outbox's tables, so that one commit makes both durable.
    state: Arc<Database>,
    /// The files of the two databases.
    spools: [Spool; 2],
    snapshot_bytes: u64,
}

/// Both databases at one commit, with all that the journal held.
pub struct BackupSnapshot {
    pub store: ReadTransaction,
    pub state: ReadTransaction,
    pub mark: Mark,
}

impl Storage {
    pub fn recover(files: Files, limits: &Limits) -> Result<Self> {
        // redb panics at a page that is not one of its own.
        let panicked = |_| Err(DiskError::Damaged("a page of a database cannot be read".into()));
        catch_unwind(AssertUnwindSafe(|| Self::load(files, limits))).unwrap_or_else(panicked)
    }

    fn load(files: Files, limits: &Limits) -> Result<Self> {
        let spools = [files.store, files.state].map(Spool::new);
        let store = Arc::new(Store::open(disk::database(spools[0].clone(), limits.max_memory)?)?);
        let state = Arc::new(disk::database(spools[1].clone(), limits.max_memory)?);
        let (Mark { frame: mut last_frame, commit }, mut core) = snapshot::read(&state)?;
        if store.snapshot()?.commit()? < commit {
            return Err(DiskError::Damaged(format!("the store lacks commit {commit}")));
        }
        let mut outbox = Outbox::open(state.clone(), files.id, KINDS, limits.clone())?;
        let journal = store.write(|batch| {
            outbox.write(|ledger| {
                let journal = Journal::open(files.journal, last_frame, |frame| {
                    // The outbox may be ahead of the snapshot.
                    last_frame += 1;
                    let is_new = last_frame > ledger.progress().frame;
                    for record in sharing(|| disk::decode::<Vec<Record>>(frame))? {
                        match &record {
                            Record::Write(commit) => batch.redo(commit.number, &commit.change)?,
                            Record::Outcome { commit }
                            | Record::Restored { number: commit, .. } => {
                                batch.commit = batch.commit.max(*commit)
                            }
                            _ => {}
                        }
                        core.apply(record, is_new.then_some(&mut *ledger))?;
                    }
                    Ok(())
                })?;
                ledger.progress().frame = journal.last();
                Ok(journal)
            })
        })?;
        let (commit, known) = (store.snapshot()?.commit()?, outbox.progress.last_commit);
        if known < commit {
            return Err(DiskError::Damaged(format!(
                "the store has commit {commit}, and the journal ends at {known}"
            )));
        }
        (core.tally, core.questions) = (Default::default(), core.engine.questions());
        let mut durable = Self { store, core, outbox, journal, state, spools, snapshot_bytes: 0 };
        durable.checkpoint()?;
        Ok(durable)
    }

    pub fn has_intent(&self) -> bool {
        self.core.intent.is_some()
    }

    /// Whether the disk has taken all that the databases gave it.
    pub fn has_room(&self) -> Result<bool> {
        Ok(self.spools[0].drain()? && self.spools[1].drain()?)
    }

    /// Whether the journal is long enough to pay for a snapshot.
    pub fn needs_checkpoint(&self, limits: &Limits) -> bool {
        self.journal.bytes() > limits.max_journal.max(self.snapshot_bytes)
    }

    /// A crash or a full disk between any two of these steps leaves what recovery needs. Tells whether
    /// there was room for all of them.
    pub fn checkpoint(&mut self) -> Result<bool> {
        if !self.has_room()? {
            return Ok(false);
        }
        self.store.checkpoint()?;
        if !self.has_room()? {
            return Ok(false);
        }
        self.snapshot_bytes = snapshot::write(&self.state, &self.mark()?, &self.core)?;
        if !self.has_room()? {
            return Ok(false);
        }
        Ok(self.journal.clear().map(|()| true)?)
    }

    /// Gives nothing on a full disk.
    pub fn freeze(&mut self) -> Result<Option<BackupSnapshot>> {
        if !self.checkpoint()? {
            return Ok(None);
        }
        Ok(Some(BackupSnapshot {
            store: self.store.freeze()?,
            state: self.state.begin_read()?,
            mark: self.mark()?,
        }))
    }

    fn mark(&self) -> Result<Mark> {
        Ok(Mark { frame: self.journal.last(), commit: self.store.snapshot()?.commit()? })
    }
}
