//! A database file that waits out a full disk.
//!
//! redb takes any failed write as the end of the database, for readers too. So a write that finds no
//! room is held in memory, and with it all that follows, in order. The file on disk is then what a crash
//! at that write would have left, which recovery knows how to open.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use redb::{BackendError, StorageBackend};

use super::Backend;

type Result<T> = std::result::Result<T, BackendError>;

#[derive(Clone, Debug)]
pub struct Spool {
    medium: Backend,
    held: Arc<RwLock<VecDeque<Step>>>,
}

#[derive(Debug)]
enum Step {
    Write(u64, Vec<u8>),
    Resize(u64),
    Sync,
}

impl Spool {
    pub fn new(medium: Backend) -> Self {
        Self { medium, held: Arc::default() }
    }

    /// Writes what is held, and tells whether there was room for all of it.
    pub fn drain(&self) -> io::Result<bool> {
        if self.held().is_empty() {
            return Ok(true);
        }
        let mut held = self.held_mut();
        while let Some(step) = held.front() {
            let result = match step {
                Step::Write(offset, bytes) => self.medium.write(*offset, bytes),
                Step::Resize(length) => self.medium.set_len(*length),
                Step::Sync => Ok(self.medium.sync_data()?),
            };
            if !had_room(result)? {
                return Ok(false);
            }
            held.pop_front();
        }
        Ok(true)
    }

    fn held(&self) -> RwLockReadGuard<'_, VecDeque<Step>> {
        self.held.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn held_mut(&self) -> RwLockWriteGuard<'_, VecDeque<Step>> {
        self.held.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(
        &self,
        now: impl FnOnce() -> Result<bool>,
        later: impl FnOnce() -> Step,
    ) -> Result<()> {
        let is_free = self.held().is_empty();
        if !(is_free && now()?) {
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
        Ok(held.iter().fold(self.medium.len()?, |length, step| match step {
            Step::Write(offset, bytes) => length.max(offset + bytes.len() as u64),
            Step::Resize(length) => *length,
            Step::Sync => length,
        }))
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let held = self.held();
        if held.is_empty() {
            return self.medium.read(offset, out);
        }
        let size = out.len() as u64;
        let place = |position: u64| position.saturating_sub(offset).min(size) as usize;
        let (stored, beyond) = out.split_at_mut(place(self.medium.len()?));
        beyond.fill(0);
        if !stored.is_empty() {
            self.medium.read(offset, stored)?;
        }
        for step in held.iter() {
            match step {
                Step::Write(start, bytes) => {
                    let part = &mut out[place(*start)..place(start + bytes.len() as u64)];
                    let skipped = (offset.saturating_sub(*start) as usize).min(bytes.len());
                    part.copy_from_slice(&bytes[skipped..][..part.len()]);
                }
                Step::Resize(length) => out[place(*length)..].fill(0),
                Step::Sync => {}
            }
        }
        Ok(())
    }

    fn set_len(&self, length: u64) -> Result<()> {
        self.attempt(|| had_room(self.medium.set_len(length)), || Step::Resize(length))
    }

    /// A sync that fails may have lost pages, so it is never tried again.
    fn sync_data(&self) -> Result<()> {
        self.attempt(|| self.medium.sync_data().map(|()| true), || Step::Sync)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.attempt(
            || had_room(self.medium.write(offset, bytes)),
            || Step::Write(offset, bytes.to_vec()),
        )
    }
}
