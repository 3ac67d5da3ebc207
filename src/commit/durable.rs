//! All that outlives the process, recovered from a snapshot and the journal after it.

use std::sync::Arc;

use redb::{Database, ReadableTable, TableDefinition};

use super::Core;
use super::record::{Intent, Record};
use crate::disk::{self, DiskError, Result};
use crate::engine::{Engine, State};
use crate::journal::{Directory, Journal};
use crate::limits::{JOURNAL_BYTES, Limits};
use crate::outbox::Outbox;
use crate::store::Store;

/// The number of the journal's last frame, the last commit, and the engine's state after them.
const SNAPSHOT: TableDefinition<(), (u64, u64, &[u8])> = TableDefinition::new("snapshot");
/// The intent that was open at the snapshot, if any.
const INTENT: TableDefinition<(), &[u8]> = TableDefinition::new("intent");

pub struct Durable {
    pub store: Arc<Store>,
    pub core: Core,
    pub outbox: Outbox,
    pub journal: Journal,
    /// Holds the snapshot beside the outbox's tables, so that one commit makes both durable.
    state: Arc<Database>,
    snapshot_bytes: u64,
    _directory: Directory,
}

impl Durable {
    pub fn recover(directory: Directory, limits: &Limits) -> Result<Self> {
        let store = Arc::new(Store::open(Some(&directory.store()))?);
        let state = Arc::new(disk::database(Some(&directory.state()))?);
        let (mut last_frame, last_commit, engine) = read_snapshot(&state)?;
        let mut core = Core { engine, intent: read_intent(&state)?, ..Core::default() };
        if store.snapshot()?.commit()? < last_commit {
            return Err(DiskError::Damaged(format!("the store lacks commit {last_commit}")));
        }
        let mut outbox = Outbox::open(state.clone(), directory.id.clone(), limits.clone())?;
        let journal = store.write(|batch| {
            outbox.write(|ledger| {
                let journal = Journal::open(&directory.journal(), last_frame, |frame| {
                    // The outbox may be ahead of the snapshot.
                    last_frame += 1;
                    let is_new = last_frame > ledger.progress().frame;
                    for record in disk::decode::<Vec<Record>>(frame)? {
                        match &record {
                            Record::Write(commit) => batch.redo(commit.number, &commit.change)?,
                            Record::Outcome { commit } => batch.commit = batch.commit.max(*commit),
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
        (core.tally, core.questions) = (Default::default(), core.engine.questions());
        let mut durable =
            Self { store, core, outbox, journal, state, snapshot_bytes: 0, _directory: directory };
        durable.checkpoint()?;
        Ok(durable)
    }

    pub fn has_intent(&self) -> bool {
        self.core.intent.is_some()
    }

    /// Whether the journal is long enough to pay for a snapshot.
    pub fn needs_checkpoint(&self) -> bool {
        self.journal.bytes() > JOURNAL_BYTES.max(self.snapshot_bytes)
    }

    /// A crash between any two of these steps leaves what recovery needs.
    pub fn checkpoint(&mut self) -> Result<()> {
        self.store.checkpoint()?;
        let (commit, engine) =
            (self.store.snapshot()?.commit()?, disk::encode(self.core.engine.state())?);
        let transaction = disk::checkpoint_transaction(&self.state)?;
        transaction.open_table(SNAPSHOT)?.insert((), (self.journal.last(), commit, &*engine))?;
        transaction.open_table(INTENT)?.insert((), &*disk::encode(&self.core.intent)?)?;
        transaction.commit()?;
        self.snapshot_bytes = engine.len() as u64;
        Ok(self.journal.clear()?)
    }
}

fn read_snapshot(state: &Database) -> Result<(u64, u64, Engine)> {
    let transaction = disk::lazy_transaction(state)?;
    let table = transaction.open_table(SNAPSHOT)?;
    let Some(entry) = table.get(())? else { return Ok(Default::default()) };
    let (frame, commit, engine) = entry.value();
    Ok((frame, commit, disk::decode::<State>(engine)?.into()))
}

fn read_intent(state: &Database) -> Result<Option<Intent>> {
    let transaction = disk::lazy_transaction(state)?;
    let table = transaction.open_table(INTENT)?;
    table.get(())?.map_or(Ok(None), |entry| disk::decode(entry.value()))
}
