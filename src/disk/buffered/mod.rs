//! A redb database whose small transactions are kept in memory, and written to it many at a time.
//!
//! A commit of redb copies and checksums each page on the way to each changed row, which costs far more than a small
//! write itself. So a transaction changes a buffer, and readers see the file through the buffers. A full buffer is
//! frozen, and then written in one commit of redb. A crash loses the buffers, which the log can bring back.
//!
//! A transaction that outgrows the buffer goes on in a transaction of redb, so its size is not bounded by memory.

mod buffer;
mod range;
mod table;
#[cfg(test)]
mod tests;
mod transaction;
mod view;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use redb::ReadableDatabase;

use super::{DiskError, Result, checkpoint_transaction, lazy_transaction};
use buffer::{Buffer, Version};
pub use range::Row;
pub use table::{ReadOnlyTable, ReadableTable, Table};
pub use transaction::{ReadTransaction, WriteTransaction};
use view::View;

/// A buffer is full at this weight, or at one part in [`MEMORY_SHARE`] of the server's memory.
const FULL_WEIGHT: usize = if cfg!(test) { 4 << 10 } else { 512 << 10 };
const MEMORY_SHARE: usize = 512;
/// While an earlier buffer is being written, the open one may grow to this many times its full weight.
const OVERFILL: usize = 4;

pub trait Key: redb::Key + Send + Sync + 'static {}
impl<K: redb::Key + Send + Sync + 'static> Key for K {}

pub trait Value: redb::Value + Send + Sync + 'static {}
impl<V: redb::Value + Send + Sync + 'static> Value for V {}

pub struct Database {
    shared: Arc<Shared>,
    /// The one write transaction holds it.
    writer: Mutex<()>,
    full_weight: usize,
    /// The thread that writes frozen buffers, and the means to wake it.
    thread: OnceLock<(Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    /// What the last commit has left.
    latest: Mutex<ReadTransaction>,
    /// Whoever writes frozen buffers holds it.
    flusher: Mutex<()>,
    /// How many threads are in [`Database::flush`].
    waiting: AtomicUsize,
    /// Why a buffer could not be written. No more are tried.
    failure: OnceLock<String>,
    file: redb::Database,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Database {
    /// Until [`Self::start_thread`], a frozen buffer is written when somebody has to wait for it.
    pub fn new(file: redb::Database, memory: usize) -> Result<Self> {
        let latest = ReadTransaction { view: View::of_file(&file)?, version: 0 };
        let shared = Shared {
            latest: latest.into(),
            flusher: Mutex::default(),
            waiting: 0.into(),
            failure: OnceLock::new(),
            file,
        };
        Ok(Self {
            shared: shared.into(),
            writer: Mutex::default(),
            full_weight: FULL_WEIGHT.min(memory / MEMORY_SHARE),
            thread: OnceLock::new(),
        })
    }

    pub fn start_thread(&self, name: &str) -> io::Result<()> {
        let shared = self.shared.clone();
        let (waker, wakeups) = channel();
        let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
            // `Database::check` reports the error.
            _ = wakeups.iter().try_for_each(|()| shared.flush());
        })?;
        _ = self.thread.set((waker, thread));
        Ok(())
    }

    /// Fails once a buffer could not be written, on whichever thread. Only recovery can then tell what the file holds.
    pub fn check(&self) -> Result<()> {
        self.shared.check()
    }

    pub fn begin_read(&self) -> ReadTransaction {
        lock(&self.shared.latest).clone()
    }

    /// Waits for the transaction before it to end. Its commit is not durable.
    pub fn begin_write(&self) -> Result<WriteTransaction<'_>> {
        self.check()?;
        let writer = lock(&self.writer);
        let weight = self.begin_read().view.open_buffer().weight();
        if weight >= OVERFILL * self.full_weight {
            self.flush()?;
        }
        if weight >= self.full_weight && self.begin_read().view.frozen_buffers().is_empty() {
            self.freeze(&writer);
        }
        Ok(WriteTransaction::new(self, writer))
    }

    /// Makes all commits so far durable, at the latest with the next [`Self::flush`].
    pub fn start_checkpoint(&self) {
        let writer = lock(&self.writer);
        self.begin_read().view.open_buffer().make_checkpoint();
        self.freeze(&writer);
    }

    /// Returns when the buffers that are frozen now have been written.
    pub fn flush(&self) -> Result<()> {
        self.shared.waiting.fetch_add(1, Ordering::Relaxed);
        let flushed = self.shared.flush();
        self.shared.waiting.fetch_sub(1, Ordering::Relaxed);
        flushed
    }

    /// The file itself, once it has all commits so far.
    pub fn read_file(&self) -> Result<redb::ReadTransaction> {
        let writer = lock(&self.writer);
        self.freeze(&writer);
        self.flush()?;
        Ok(self.shared.file.begin_read()?)
    }

    fn freeze(&self, _writer: &MutexGuard<'_, ()>) {
        self.shared.change_view(View::with_new_buffer);
        if let Some((waker, _)) = self.thread.get() {
            _ = waker.send(());
        }
    }
}

impl Shared {
    fn flush(&self) -> Result<()> {
        let _flusher = lock(&self.flusher);
        self.check()?;
        let frozen = lock(&self.latest).view.frozen_buffers().to_vec();
        let write = || frozen.iter().try_for_each(|buffer| self.write_oldest(buffer));
        // redb panics at a page that is not one of its own.
        let panicked = |_| Err(DiskError::Damaged("a page of a database cannot be read".into()));
        let written = catch_unwind(AssertUnwindSafe(write)).unwrap_or_else(panicked);
        written.inspect_err(|error| _ = self.failure.set(error.to_string()))
    }

    fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(io::Error::other(cause.clone()).into()))
    }

    fn write_oldest(&self, buffer: &Buffer) -> Result<()> {
        let transaction = match buffer.is_checkpoint() {
            true => checkpoint_transaction(&self.file)?,
            false => lazy_transaction(&self.file)?,
        };
        // A thread that serves a request may be woken on this core, and would wait for the whole buffer.
        let pause = || {
            if self.waiting.load(Ordering::Relaxed) == 0 {
                std::thread::yield_now();
            }
        };
        buffer.write_to(&transaction, &pause)?;
        transaction.commit()?;
        let file = self.file.begin_read()?;
        self.change_view(|view| view.without_oldest_buffer(file));
        Ok(())
    }

    /// The new view must show the same rows as the old one.
    fn change_view(&self, change: impl FnOnce(&View) -> Arc<View>) {
        let mut latest = lock(&self.latest);
        let new = change(&latest.view);
        let old = std::mem::replace(&mut latest.view, new);
        drop(latest);
        drop(old);
    }

    /// Lets readers see a commit. It brings a view of its own if it has written to the file.
    fn publish(&self, version: Version, view: Option<Arc<View>>) {
        let mut latest = lock(&self.latest);
        latest.version = version;
        if let Some(view) = view {
            latest.view = view;
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((waker, thread)) = self.thread.take() {
            drop(waker);
            _ = thread.join();
        }
    }
}
