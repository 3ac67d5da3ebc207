//! All that outlives the process, recovered from a snapshot and the journal after it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use redb::{ReadTransaction, ReadableDatabase};
use triplewire_sparql::term::sharing;

use super::snapshot::{self, Mark};
use super::{Checkpoint, JournalLog, State, StateMachine};
use crate::action::KINDS;
use crate::config::Limits;
use crate::disk::{self, DiskError, Result, Spool};
use crate::log::journal::Journal;
use crate::log::{Log, Record};
use crate::outbox::Outbox;
use crate::storage::Files;
use crate::store::Store;

/// A recovered data directory, before a driver takes it over.
pub struct Storage {
    pub store: Arc<Store>,
    pub core: StateMachine,
    pub outbox: Outbox,
    pub(super) log: JournalLog,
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
            outbox.write(|txn| {
                let journal = Journal::open(files.journal, last_frame, |frame| {
                    // The outbox may be ahead of the snapshot.
                    last_frame += 1;
                    let is_new = last_frame > txn.log_frame();
                    for record in sharing(|| disk::decode::<Vec<Record>>(frame))? {
                        match &record {
                            Record::Write(commit) => batch.redo(commit.number, &commit.change)?,
                            Record::IntentResolved { commit }
                            | Record::Restored { number: commit, .. } => {
                                batch.commit = batch.commit.max(*commit)
                            }
                            _ => {}
                        }
                        core.apply(record, is_new.then_some(&mut *txn))?;
                    }
                    Ok(())
                })?;
                txn.set_log_position(journal.last(), journal.bytes());
                Ok(journal)
            })
        })?;
        let (commit, known) = (store.snapshot()?.commit()?, outbox.progress.last_commit);
        if known < commit {
            return Err(DiskError::Damaged(format!(
                "the store has commit {commit}, and the journal ends at {known}"
            )));
        }
        core.tally = Default::default();
        core.repeat_condition_requests();
        let mut log = JournalLog {
            journal,
            store: store.clone(),
            state,
            spools,
            snapshot_bytes: 0,
            max_bytes: limits.max_journal,
            committed: Vec::new(),
            appended: 0,
        };
        log.checkpoint(&core)?;
        Ok(Self { store, core, outbox, log })
    }

    pub fn has_intent(&self) -> bool {
        self.core.intent.is_some()
    }
}

impl Checkpoint for JournalLog {
    /// A checkpoint is due when the journal is long enough to pay for a snapshot.
    fn checkpoint_if_due(&mut self, state: &mut State) -> Result<Option<Duration>> {
        if self.journal.bytes() > self.max_bytes.max(self.snapshot_bytes) {
            self.checkpoint(&state.machine)?;
        }
        Ok(None)
    }

    /// There is no backup on a full disk.
    fn backup(&mut self, state: &mut State) -> Result<Option<BackupSnapshot>> {
        if !self.checkpoint(&state.machine)? {
            return Ok(None);
        }
        Ok(Some(BackupSnapshot {
            store: self.store.freeze()?,
            state: self.state.begin_read()?,
            mark: self.mark()?,
        }))
    }
}

impl JournalLog {
    /// A crash or a full disk between any two of these steps leaves what recovery needs. Tells whether
    /// there was room for all of them.
    pub(super) fn checkpoint(&mut self, machine: &StateMachine) -> Result<bool> {
        if !self.has_room()? {
            return Ok(false);
        }
        self.store.checkpoint()?;
        if !self.has_room()? {
            return Ok(false);
        }
        self.snapshot_bytes = snapshot::write(&self.state, &self.mark()?, machine)?;
        if !self.has_room()? {
            return Ok(false);
        }
        Ok(self.journal.clear().map(|()| true)?)
    }

    fn mark(&self) -> Result<Mark> {
        Ok(Mark { frame: self.journal.last(), commit: self.store.snapshot()?.commit()? })
    }
}
