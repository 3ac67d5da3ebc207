//! A database file that waits out a full disk.
//!
//! redb takes any failed write as the end of the database, for readers too. So a write that finds no
//! room is held in memory, and with it all that follows, in order. The file on disk is then what a crash
//! at that write would have left, which recovery knows how to open.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use redb::{BackendError, StorageBackend};

use super::Backend;

type Result<T> = std::result::Result<T, BackendError>;

#[derive(Clone, Debug)]
pub struct Spool {
    file: Backend,
    held: Arc<RwLock<VecDeque<HeldWrite>>>,
    refuses_writes: Arc<AtomicBool>,
}

#[derive(Debug)]
enum HeldWrite {
    Bytes(u64, Vec<u8>),
    Resize(u64),
    Sync,
}

impl Spool {
    pub fn new(file: Backend) -> Self {
        Self { file, held: Arc::default(), refuses_writes: Arc::default() }
    }

    /// Leaves the file as a crash would leave it now.
    pub fn refuse_writes(&self) {
        self.refuses_writes.store(true, Ordering::SeqCst);
    }

    pub fn is_drained(&self) -> bool {
        self.held().is_empty()
    }

    /// Writes what is held, and tells whether there was room for all of it.
    pub fn drain(&self) -> io::Result<bool> {
        if self.is_drained() {
            return Ok(true);
        }
        let mut held = self.held_mut();
        while let Some(step) = held.front() {
            self.check_open()?;
            let result = match step {
                HeldWrite::Bytes(offset, bytes) => self.file.write(*offset, bytes),
                HeldWrite::Resize(length) => self.file.set_len(*length),
                HeldWrite::Sync => {
                    Ok(self.file.sync_data().inspect_err(|_| self.refuse_writes())?)
                }
            };
            if !had_room(result)? {
                return Ok(false);
            }
            held.pop_front();
        }
        Ok(true)
    }

    fn check_open(&self) -> io::Result<()> {
        match self.refuses_writes.load(Ordering::SeqCst) {
            true => Err(io::Error::other("the file is closed")),
            false => Ok(()),
        }
    }

    fn held(&self) -> RwLockReadGuard<'_, VecDeque<HeldWrite>> {
        self.held.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn held_mut(&self) -> RwLockWriteGuard<'_, VecDeque<HeldWrite>> {
        self.held.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(
        &self,
        now: impl FnOnce() -> Result<bool>,
        later: impl FnOnce() -> HeldWrite,
    ) -> Result<()> {
        self.check_open()?;
        if !(self.is_drained() && now()?) {
            self.held_mut().push_back(later());
        }
        Ok(())
    }
}

fn had_room(result: Result<()>) -> Result<bool> {
    match result {
        Err(BackendError::Io(error)) if super::is_full(&error) => Ok(false),
        result => result.map(|()| true),
    }
}

impl StorageBackend for Spool {
    fn len(&self) -> Result<u64> {
        let held = self.held();
        Ok(held.iter().fold(self.file.len()?, |length, step| match step {
            HeldWrite::Bytes(offset, bytes) => length.max(offset + bytes.len() as u64),
            HeldWrite::Resize(length) => *length,
            HeldWrite::Sync => length,
        }))
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let held = self.held();
        if held.is_empty() {
            return self.file.read(offset, out);
        }
        let size = out.len() as u64;
        let place = |position: u64| position.saturating_sub(offset).min(size) as usize;
        let (stored, beyond) = out.split_at_mut(place(self.file.len()?));
        beyond.fill(0);
        if !stored.is_empty() {
            self.file.read(offset, stored)?;
        }
        for step in held.iter() {
            match step {
                HeldWrite::Bytes(start, bytes) => {
                    let part = &mut out[place(*start)..place(start + bytes.len() as u64)];
                    let skipped = (offset.saturating_sub(*start) as usize).min(bytes.len());
                    part.copy_from_slice(&bytes[skipped..][..part.len()]);
                }
                HeldWrite::Resize(length) => out[place(*length)..].fill(0),
                HeldWrite::Sync => {}
            }
        }
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<()> {
        self.attempt(|| had_room(self.file.set_len(length)), || HeldWrite::Resize(length))
    }

    /// A sync that fails may have lost pages, so it is never tried again.
    fn sync_data(&self) -> Result<()> {
        self.attempt(|| self.file.sync_data().map(|()| true), || HeldWrite::Sync)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.attempt(
            || had_room(self.file.write(offset, bytes)),
            || HeldWrite::Bytes(offset, bytes.to_vec()),
        )
    }
}
