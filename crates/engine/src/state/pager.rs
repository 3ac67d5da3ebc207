//! Reads and writes rows and pages, and counts how much of them is cached.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use triplewire_sparql::Ranked;
use triplewire_sparql::term::{Fields, Key, Time, Value, digest};

use super::StateStore;

/// Past this many bytes, a row moves its trees to pages, and a page is split.
pub const PAGE_BYTES: usize = if cfg!(test) { 1 << 10 } else { 64 << 10 };
/// A value in memory takes up to about this many times its bytes in the store.
const EXPANSION: usize = 4;
/// The most that one eviction frees, which bounds its pause.
const EVICTION_BYTES: usize = 512 << 10;
/// How often the trees of one long operation evict. It is prime, so that trees that take turns all do.
const TRIM_PERIOD: u32 = 61;
/// Past this length, the rest of a key is replaced by a digest.
const KEY_BYTES: usize = 128;

/// The store has failed, or holds something that cannot be read. The engine must not be used again.
#[derive(Debug, thiserror::Error)]
pub enum StateError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the state of the rules cannot be read: {0}")]
    Damaged(String),
}

/// Runs `work`, which uses an engine whose store can fail.
///
/// Almost any step of the engine may read a page, and none can go on without it. So a failure unwinds to here.
pub fn catch_state_error<T>(work: impl FnOnce() -> T) -> Result<T, StateError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast() {
        Ok(error) => *error,
        Err(panic) => resume_unwind(panic),
    })
}

fn fail(error: impl Into<StateError>) -> ! {
    resume_unwind(Box::new(error.into()))
}

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).unwrap_or_else(|error| fail(std::io::Error::other(error)))
}

/// Something to do to all the pages and rows that a value owns.
#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    /// Write those that have changed.
    Save,
    /// The same, until the pager's quota is used up.
    SaveSome,
    /// Drop from the cache those that were last used before this reading of the pager's clock, until
    /// there is room.
    Evict { unused_since: u64 },
    /// Move the entries of small trees to pages, since together they make their owner too large.
    Spill,
    /// Delete them, since the value is about to be dropped.
    Delete,
    /// Stop counting them as cached, since their whole space is about to be deleted.
    Forget,
}

/// A value that can be part of a row or a page.
pub trait Stored: Serialize + DeserializeOwned {
    /// Whether [`Self::upkeep`] has nothing to do for any value of this type.
    const IS_PLAIN: bool = false;

    /// Tells whether all was done. An owner is saved or evicted only after all that it owns.
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool;
}

/// Declares types that own no pages.
macro_rules! plain {
    ($($type:ty),*) => {$(
        impl $crate::state::Stored for $type {
            const IS_PLAIN: bool = true;

            fn upkeep(&mut self, _: $crate::state::Upkeep, _: $crate::state::Pages<'_>) -> bool {
                true
            }
        }
    )*};
}
pub(crate) use plain;

plain!((), u64, i64, Key, Value, Ranked, Fields, (Time, u64), (u128, Fields));

pub struct Pager {
    store: Arc<dyn StateStore>,
    /// How many bytes the cache may take.
    capacity: usize,
    /// An estimate of the bytes that it takes.
    cached: Cell<usize>,
    /// Eviction starts past this. It is above the capacity while too much cannot be evicted.
    threshold: Cell<usize>,
    /// How many bytes have ever entered the cache. Rows and pages note it when they are used.
    clock: Cell<u64>,
    /// What was last used before this reading of the clock is evicted first.
    cutoff: Cell<u64>,
    /// How many bytes [`Upkeep::SaveSome`] may still write.
    quota: Cell<usize>,
    trims: Cell<u32>,
    /// How many bytes were read since all that had changed was last measured. See [`Self::must_measure`].
    unmeasured: Cell<usize>,
    /// The last number of a space or a page.
    pub last_number: Cell<u64>,
}

impl Pager {
    pub fn new(store: Arc<dyn StateStore>, capacity: usize) -> Self {
        Self {
            store,
            capacity,
            cached: Cell::new(0),
            threshold: Cell::new(capacity),
            clock: Cell::new(0),
            cutoff: Cell::new(0),
            quota: Cell::new(0),
            trims: Cell::new(0),
            unmeasured: Cell::new(0),
            last_number: Cell::new(0),
        }
    }

    pub fn store(&self) -> Arc<dyn StateStore> {
        self.store.clone()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn cached(&self) -> usize {
        self.cached.get()
    }

    /// Space 0 has the engine's own rows.
    #[inline]
    pub fn pages(&self, space: u64) -> Pages<'_> {
        Pages { pager: self, space }
    }

    pub fn next_number(&self) -> u64 {
        self.last_number.update(|number| number + 1);
        self.last_number.get()
    }

    pub fn set_quota(&self, bytes: usize) {
        self.quota.set(bytes);
    }

    /// If the cache is full, has `evict` go over the state, for ever more recent parts of it.
    #[inline]
    pub fn make_room(&self, evict: impl FnMut(Upkeep)) {
        if self.cached.get() > self.threshold.get() || self.must_measure() {
            self.evict_oldest(evict);
        }
    }

    /// A new row or page counts for a fixed size until it is written, which measures it. One event may move any
    /// amount of what is read into new ones, so those are written before they can fill the memory.
    #[inline]
    fn must_measure(&self) -> bool {
        self.unmeasured.get() > self.capacity
    }

    /// All that had changed has been written.
    pub fn note_measured(&self) {
        self.unmeasured.set(0);
    }

    #[cold]
    fn evict_oldest(&self, mut evict: impl FnMut(Upkeep)) {
        if self.must_measure() {
            evict(Upkeep::Save);
            self.note_measured();
        }
        let now = self.clock.get();
        let span = self.capacity as u64;
        // A table resumes its sweep for as long as the cutoff stays, so that moves only in steps.
        if self.cutoff.get() < now.saturating_sub(span.saturating_mul(4)) {
            self.cutoff.set(now - span * 2);
        }
        loop {
            evict(Upkeep::Evict { unused_since: self.cutoff.get() });
            // Writing may split a page, which moves the clock.
            let now = self.clock.get();
            if !self.needs_room() || self.cutoff.get() > now {
                break;
            }
            self.cutoff.update(|cutoff| (cutoff + span / 8 + 1).min(now + 1));
        }
        let is_stuck = self.needs_room();
        self.threshold.set(if is_stuck { self.cached.get() + self.slack() } else { self.capacity });
    }

    fn slack(&self) -> usize {
        EVICTION_BYTES.min(self.capacity / 8)
    }

    fn needs_room(&self) -> bool {
        self.cached.get() > self.capacity - self.slack()
    }
}

/// The pager, for the rows and pages of one space. A space is deleted whole, without being read.
#[derive(Clone, Copy)]
pub struct Pages<'p> {
    pub pager: &'p Pager,
    space: u64,
}

impl Pages<'_> {
    #[inline]
    pub(super) fn now(self) -> u64 {
        self.pager.clock.get()
    }

    /// Changes how many bytes a cached row or page counts for.
    #[inline]
    pub(super) fn reweigh(self, weight: &mut u32, bytes: usize) {
        let bytes = bytes.min(u32::MAX as usize);
        let before = std::mem::replace(weight, bytes as u32) as usize;
        self.pager.cached.update(|cached| cached - before + bytes);
        self.pager.clock.update(|clock| clock + bytes.saturating_sub(before) as u64);
    }

    pub(super) fn needs_room(self) -> bool {
        self.pager.needs_room()
    }

    /// Whether a tree must evict its own pages, since one operation has gone far past the capacity.
    #[inline]
    pub(super) fn must_trim(self) -> bool {
        let pager = self.pager;
        if pager.cached.get().saturating_sub(2 * pager.slack()) <= pager.threshold.get()
            && !pager.must_measure()
        {
            return false;
        }
        pager.trims.update(|trims| (trims + 1) % TRIM_PERIOD);
        pager.trims.get() == 0
    }

    pub(super) fn must_measure(self) -> bool {
        self.pager.must_measure()
    }

    pub(super) fn may_write(self, upkeep: Upkeep) -> bool {
        upkeep != Upkeep::SaveSome || self.pager.quota.get() > 0
    }

    pub(super) fn page_key(self, page: u64) -> Vec<u8> {
        [&self.space.to_be_bytes()[..], b"p", &page.to_be_bytes()].concat()
    }

    /// Keys that count up get neighbouring rows, which a B-tree writes far more cheaply than scattered ones.
    pub(super) fn row_key(self, key: &Key) -> Vec<u8> {
        let mut bytes = self.named_key("");
        for value in key.iter() {
            if let Some(value) = value {
                bytes.extend(value.encode().as_bytes());
            }
            // No UTF-8 has this byte.
            bytes.push(0xFF);
        }
        if bytes.len() > KEY_BYTES {
            let rest = digest([bytes.split_off(KEY_BYTES)]);
            bytes.extend(rest.to_be_bytes());
        }
        bytes
    }

    pub fn named_key(self, name: &str) -> Vec<u8> {
        [&self.space.to_be_bytes()[..], b"r", name.as_bytes()].concat()
    }

    /// Gives the value, and the bytes that it counts for in the cache.
    pub fn read<T: DeserializeOwned>(self, key: &[u8]) -> Option<(T, usize)> {
        let bytes = self.pager.store.get(key).unwrap_or_else(|error| fail(error))?;
        let weight = bytes.len() * EXPANSION;
        self.pager.unmeasured.update(|unmeasured| unmeasured.saturating_add(weight));
        match rmp_serde::from_slice(&bytes) {
            Ok(value) => Some((value, weight)),
            Err(error) => self.damaged(error),
        }
    }

    /// Stops the engine, since something that was read makes no sense.
    pub fn damaged(self, cause: impl ToString) -> ! {
        fail(StateError::Damaged(cause.to_string()))
    }

    pub(super) fn read_page<T: DeserializeOwned>(self, page: u64) -> (T, usize) {
        let missing = || self.damaged(format!("page {page} is missing"));
        self.read(&self.page_key(page)).unwrap_or_else(missing)
    }

    /// All that the value owns must be saved.
    pub fn encode(self, value: &mut impl Stored) -> Vec<u8> {
        let bytes = to_bytes(value);
        if bytes.len() <= PAGE_BYTES {
            return bytes;
        }
        drop(bytes);
        value.upkeep(Upkeep::Spill, self);
        value.upkeep(Upkeep::Save, self);
        to_bytes(value)
    }

    /// Gives the bytes that the value counts for in the cache.
    pub fn write(self, key: Vec<u8>, value: Vec<u8>) -> usize {
        let length = value.len();
        self.pager.quota.update(|quota| quota.saturating_sub(length));
        self.pager.store.set(key, Some(value)).unwrap_or_else(|error| fail(error));
        length * EXPANSION
    }

    pub fn delete(self, key: Vec<u8>) {
        self.pager.store.set(key, None).unwrap_or_else(|error| fail(error));
    }

    pub(super) fn delete_space(self) {
        self.pager
            .store
            .delete_prefix(&self.space.to_be_bytes())
            .unwrap_or_else(|error| fail(error));
    }
}
