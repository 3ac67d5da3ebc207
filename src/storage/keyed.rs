//! The engine's keyed state, in a database that is written in the background.
//!
//! Changes gather in a batch in memory. A full batch joins a queue, and a thread commits it without making it
//! durable. A checkpoint is a batch whose commit is durable, so a crash falls back to the last checkpoint. The
//! driver slows its largest clients down while the queue is long, and waits only if it is full.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use foldhash::HashMap;
use redb::{
    Database, ReadOnlyTable, ReadTransaction, ReadableDatabase, ReadableTable, TableDefinition,
    WriteTransaction,
};
use triplewire_engine::state::StateStore;

use crate::disk::{self, DiskError, Layout, Result, Spool};

const ROWS: TableDefinition<&[u8], &[u8]> = TableDefinition::new("keyed_state");
/// The prefixes of rows that are to be deleted.
const GARBAGE: TableDefinition<&[u8], ()> = TableDefinition::new("keyed_state_garbage");
/// It has its one row in every commit that is not a checkpoint.
const BETWEEN_CHECKPOINTS: TableDefinition<(), ()> = TableDefinition::new("between_checkpoints");

/// A batch is full at this size. With scattered keys each row changes a page, so this bounds one commit.
const BATCH_BYTES: usize = if cfg!(test) { 1 << 10 } else { 128 << 10 };
/// What a row counts for beside its bytes.
const ROW_OVERHEAD: usize = 100;
const QUEUED_BATCHES: usize = if cfg!(test) { 2 } else { 32 };
/// With more batches in the queue, the thread is behind.
const FEW_BATCHES: usize = 1;
/// How many rows of garbage each commit deletes.
const GARBAGE_ROWS: usize = if cfg!(test) { 3 } else { 2_000 };

type Rows = ReadOnlyTable<&'static [u8], &'static [u8]>;

pub struct KeyedStore {
    shared: Arc<Shared>,
    thread: OnceLock<JoinHandle<()>>,
}

struct Shared {
    buffers: Mutex<Buffers>,
    /// Wakes the thread when a batch is queued, and those who wait for it when one is written.
    changed: Condvar,
    database: Database,
    file: Spool,
}

struct Buffers {
    open: Batch,
    /// The oldest is first, and stays until it can be read from `table`.
    queued: VecDeque<Arc<Batch>>,
    table: Rows,
    /// How many lookups have gone to `table` since the last checkpoint was started.
    lookups: u64,
    has_garbage: bool,
    is_at_checkpoint: bool,
    /// Whether the last checkpoint was given up, since what had to come before it could not be done.
    is_given_up: bool,
    /// Whether the thread leaves the garbage alone, since somebody may want a view of the checkpoint.
    is_gc_paused: bool,
    is_closing: bool,
    /// Why a commit has failed. No more are tried.
    failure: Option<String>,
}

#[derive(Default)]
struct Batch {
    rows: HashMap<Vec<u8>, Option<Vec<u8>>>,
    garbage: Vec<Vec<u8>>,
    bytes: usize,
    /// It is there if the batch is a checkpoint.
    prerequisite: Option<Box<dyn Fn() -> Result<bool> + Send + Sync>>,
}

/// What the commit of a batch has left.
struct Commit {
    table: Rows,
    has_garbage: bool,
    is_checkpoint: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CheckpointState {
    UnderWay,
    Durable,
    GivenUp,
}

impl KeyedStore {
    pub fn layouts() -> Vec<Box<dyn Layout>> {
        vec![Box::new(ROWS), Box::new(GARBAGE), Box::new(BETWEEN_CHECKPOINTS)]
    }

    /// Until [`Self::start_thread`], a batch is written when somebody has to wait for it.
    pub fn open(database: Database, file: Spool) -> Result<Self> {
        let transaction = disk::lazy_transaction(&database)?;
        if transaction.open_table(BETWEEN_CHECKPOINTS)?.get(())?.is_some() {
            return Err(DiskError::Damaged(
                "the state of the rules is not that of a checkpoint".into(),
            ));
        }
        drop(transaction.open_table(ROWS)?);
        let has_garbage = transaction.open_table(GARBAGE)?.first()?.is_some();
        transaction.commit()?;
        let buffers = Buffers {
            open: Batch::default(),
            queued: VecDeque::new(),
            table: database.begin_read()?.open_table(ROWS)?,
            lookups: 0,
            has_garbage,
            is_at_checkpoint: true,
            is_given_up: false,
            is_gc_paused: false,
            is_closing: false,
            failure: None,
        };
        let shared = Shared { buffers: buffers.into(), changed: Condvar::new(), database, file };
        Ok(Self { shared: shared.into(), thread: OnceLock::new() })
    }

    pub fn start_thread(&self) -> io::Result<()> {
        let shared = self.shared.clone();
        let thread = std::thread::Builder::new().name("state-writer".into());
        _ = self.thread.set(thread.spawn(move || shared.write_until_closed())?);
        Ok(())
    }

    /// Makes all that it has been given so far durable, soon. `prerequisite` runs just before that, and tells whether
    /// the checkpoint may go on.
    pub fn start_checkpoint(
        &self,
        prerequisite: impl Fn() -> Result<bool> + Send + Sync + 'static,
    ) -> io::Result<()> {
        let mut buffers = self.shared.buffers();
        buffers.open.prerequisite = Some(Box::new(prerequisite));
        buffers.lookups = 0;
        self.queue_open_batch(buffers)
    }

    /// How far the checkpoint that was last started has come. Without a thread, each call writes a batch.
    pub fn poll_checkpoint(&self) -> io::Result<CheckpointState> {
        let mut buffers = self.shared.buffers();
        if self.thread.get().is_none() && !buffers.queued.is_empty() {
            buffers = self.wait_for_one_batch(buffers)?;
        }
        buffers.check()?;
        let is_committed = buffers.queued.iter().all(|batch| batch.prerequisite.is_none());
        let is_given_up = buffers.is_given_up;
        buffers.is_gc_paused &= !is_committed;
        drop(buffers);
        self.shared.changed.notify_all();
        Ok(match is_committed {
            true if is_given_up => CheckpointState::GivenUp,
            true if self.has_room()? => CheckpointState::Durable,
            _ => CheckpointState::UnderWay,
        })
    }

    /// Whether changes have come faster than the thread writes them.
    pub fn is_behind(&self) -> bool {
        self.thread.get().is_some() && self.shared.buffers().queued.len() > FEW_BATCHES
    }

    /// How many rows were looked for on disk since the last checkpoint. A recovery would look for them again.
    pub fn lookups(&self) -> u64 {
        self.shared.buffers().lookups
    }

    /// Waits until all queued batches are committed.
    pub fn flush(&self) -> io::Result<()> {
        let mut buffers = self.shared.buffers();
        while !buffers.queued.is_empty() {
            buffers = self.wait_for_one_batch(buffers)?;
        }
        Ok(())
    }

    /// Whether the disk has taken all that was committed.
    fn has_room(&self) -> io::Result<bool> {
        self.shared.file.drain()
    }

    /// A view of the last checkpoint, which must have been flushed and not polled, and be the last change.
    pub fn view(&self) -> Result<ReadTransaction> {
        Ok(self.shared.database.begin_read()?)
    }

    fn queue_open_batch<'s>(&'s self, mut buffers: MutexGuard<'s, Buffers>) -> io::Result<()> {
        let batch = std::mem::take(&mut buffers.open);
        buffers.queued.push_back(batch.into());
        self.shared.changed.notify_all();
        while buffers.queued.len() > QUEUED_BATCHES {
            buffers = self.wait_for_one_batch(buffers)?;
        }
        Ok(())
    }

    fn wait_for_one_batch<'s>(
        &'s self,
        buffers: MutexGuard<'s, Buffers>,
    ) -> io::Result<MutexGuard<'s, Buffers>> {
        buffers.check()?;
        let buffers = match self.thread.get() {
            Some(_) => self.shared.changed.wait(buffers).unwrap_or_else(PoisonError::into_inner),
            None => self.shared.write_next(buffers, false),
        };
        buffers.check().map(|()| buffers)
    }
}

impl StateStore for KeyedStore {
    fn get(&self, key: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut buffers = self.shared.buffers();
        let queued = buffers.queued.iter().rev().map(Arc::as_ref);
        if let Some(value) =
            [&buffers.open].into_iter().chain(queued).find_map(|batch| batch.rows.get(key))
        {
            return Ok(value.clone());
        }
        buffers.lookups += 1;
        let value = buffers.table.get(key).map_err(io::Error::other)?;
        Ok(value.map(|value| value.value().to_vec()))
    }

    fn set(&self, key: Vec<u8>, value: Option<Vec<u8>>) -> io::Result<()> {
        let mut buffers = self.shared.buffers();
        buffers.open.bytes += key.len() + value.as_ref().map_or(0, Vec::len) + ROW_OVERHEAD;
        buffers.open.rows.insert(key, value);
        if buffers.open.bytes > BATCH_BYTES { self.queue_open_batch(buffers) } else { Ok(()) }
    }

    fn delete_prefix(&self, prefix: &[u8]) -> io::Result<()> {
        self.shared.buffers().open.garbage.push(prefix.to_vec());
        Ok(())
    }
}

impl Drop for KeyedStore {
    fn drop(&mut self) {
        self.shared.buffers().is_closing = true;
        self.shared.changed.notify_all();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
        // Closing the database would make its last commit durable.
        if !self.shared.buffers().is_at_checkpoint {
            self.shared.file.refuse_writes();
        }
    }
}

impl Buffers {
    fn check(&self) -> io::Result<()> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(io::Error::other(failure.clone())))
    }
}

impl Shared {
    fn buffers(&self) -> MutexGuard<'_, Buffers> {
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_until_closed(&self) {
        let mut buffers = self.buffers();
        while !buffers.is_closing && buffers.failure.is_none() {
            // On a full disk, deleting garbage would only fill the memory with what cannot be written.
            if !buffers.queued.is_empty()
                || (buffers.has_garbage && !buffers.is_gc_paused && self.file.is_drained())
            {
                buffers = self.write_next(buffers, true);
            } else {
                buffers = self.changed.wait(buffers).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Commits the oldest batch, or with none only deletes garbage. The lock is released meanwhile.
    fn write_next<'s>(
        &'s self,
        mut buffers: MutexGuard<'s, Buffers>,
        syncs: bool,
    ) -> MutexGuard<'s, Buffers> {
        let queued = buffers.queued.front().cloned();
        let batch = queued.clone().unwrap_or_default();
        buffers.is_at_checkpoint = false;
        drop(buffers);
        // redb panics at a page that is not one of its own, and nobody must go on waiting for this batch.
        let committed =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.commit(&batch, syncs)));
        let mut buffers = self.buffers();
        match committed {
            Ok(Ok(Commit { table, has_garbage, is_checkpoint })) => {
                buffers.table = table;
                buffers.has_garbage = has_garbage;
                buffers.is_gc_paused = is_checkpoint;
                buffers.is_at_checkpoint = is_checkpoint;
                if batch.prerequisite.is_some() {
                    buffers.is_given_up = !is_checkpoint;
                }
                buffers.queued.pop_front_if(|_| queued.is_some());
            }
            Ok(Err(error)) => buffers.failure = Some(error.to_string()),
            Err(_) => buffers.failure = Some("a page of the rules' state cannot be read".into()),
        }
        self.changed.notify_all();
        buffers
    }

    fn commit(&self, batch: &Batch, syncs: bool) -> Result<Commit> {
        let is_checkpoint = batch.prerequisite.as_ref().map_or(Ok(false), |work| work())?;
        self.file.drain()?;
        let transaction = match is_checkpoint {
            true => disk::checkpoint_transaction(&self.database)?,
            false => disk::lazy_transaction(&self.database)?,
        };
        let has_garbage = batch.apply(&transaction, is_checkpoint)?;
        transaction.commit()?;
        // Many unsynced pages would slow down the next sync of the journal, and that of the checkpoint.
        if syncs && !is_checkpoint {
            redb::StorageBackend::sync_data(&self.file)?;
        }
        let table = self.database.begin_read()?.open_table(ROWS)?;
        Ok(Commit { table, has_garbage, is_checkpoint })
    }
}

impl Batch {
    /// Tells whether garbage is left.
    fn apply(&self, transaction: &WriteTransaction, is_checkpoint: bool) -> Result<bool> {
        let mut rows = transaction.open_table(ROWS)?;
        let mut sorted = Vec::from_iter(&self.rows);
        sorted.sort_unstable_by_key(|(key, _)| *key);
        for (key, value) in sorted {
            match value {
                Some(value) => rows.insert(&**key, &**value)?,
                None => rows.remove(&**key)?,
            };
        }
        let mut garbage = transaction.open_table(GARBAGE)?;
        for prefix in &self.garbage {
            garbage.insert(&**prefix, ())?;
        }
        for _ in 0..GARBAGE_ROWS {
            let Some(prefix) = garbage.first()?.map(|(prefix, _)| prefix.value().to_vec()) else {
                break;
            };
            let next =
                rows.range(&*prefix..)?.next().transpose()?.map(|(key, _)| key.value().to_vec());
            match next.filter(|key| key.starts_with(&prefix)) {
                Some(key) => drop(rows.remove(&*key)?),
                None => drop(garbage.remove(&*prefix)?),
            }
        }
        let mut between = transaction.open_table(BETWEEN_CHECKPOINTS)?;
        if is_checkpoint {
            between.remove(())?;
        } else {
            between.insert((), ())?;
        }
        Ok(garbage.first()?.is_some())
    }
}
