//! One row for each key, with a cache of those in use and a set of those that have changed.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use slab::Slab;
use triplewire_sparql::term::Key;

use super::{Pages, Stored, Upkeep};

/// What a row counts for until it is first written, beside its fixed size.
const NEW_ROW_BYTES: usize = 512;
/// Each change may add an event to a row, so it counts for this much more until the row is measured again.
const CHANGE_BYTES: u32 = 256;
/// Larger trees have pages, which count for themselves.
const UNMEASURED_ROW_BYTES: u32 = 16 << 10;

/// Where a row is in the cache. It is valid until that row is removed, or the table evicts.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(u32);

/// Only the number of its rows is stored with its owner.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct KeyedTable<T> {
    len: usize,
    #[serde(skip)]
    cache: Cache<T>,
}

struct Cache<T> {
    rows: Slab<Row<T>>,
    index: HashTable<Slot>,
    hasher: RandomState,
    /// A bit for each slot, which is set if its row has changed since it was written.
    changed: Vec<u64>,
    /// The cutoff of the last eviction, and the slot up to which that has come.
    sweep: (u64, usize),
}

struct Row<T> {
    key: Key,
    value: T,
    used_at: u64,
    weight: u32,
    is_in_store: bool,
}

impl<T> Default for KeyedTable<T> {
    fn default() -> Self {
        Self { len: 0, cache: Cache::default() }
    }
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self {
            rows: Slab::new(),
            index: HashTable::new(),
            hasher: RandomState::default(),
            changed: Vec::new(),
            sweep: (0, 0),
        }
    }
}

impl<T: Stored> KeyedTable<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// While all rows are cached, the store is never read.
    #[inline(always)]
    pub fn find(&mut self, key: &Key, pages: Pages<'_>) -> Option<Slot> {
        if self.len == 0 {
            return None;
        }
        let Cache { rows, index, hasher, .. } = &mut self.cache;
        match index.find(hasher.hash_one(key), |slot| rows[slot.0 as usize].key == *key) {
            Some(&slot) => {
                rows[slot.0 as usize].used_at = pages.now();
                Some(slot)
            }
            None if rows.len() == self.len => None,
            None => self.load(key, pages),
        }
    }

    #[inline(never)]
    fn load(&mut self, key: &Key, pages: Pages<'_>) -> Option<Slot> {
        let (value, bytes) = pages.read(&pages.row_key(key))?;
        Some(self.cache.add(key, value, bytes, true, pages))
    }

    /// The key must have no row.
    pub fn insert(&mut self, key: &Key, value: T, pages: Pages<'_>) -> Slot {
        self.len += 1;
        let slot = self.cache.add(key, value, NEW_ROW_BYTES, false, pages);
        self.cache.set_changed(slot, true);
        slot
    }

    /// The value is `&mut` only so that its trees can load their pages. A change needs [`Self::edit`].
    #[inline]
    pub fn read(&mut self, slot: Slot) -> &mut T {
        &mut self.cache.rows[slot.0 as usize].value
    }

    #[inline]
    pub fn edit(&mut self, slot: Slot, pages: Pages<'_>) -> &mut T {
        self.cache.set_changed(slot, true);
        let row = &mut self.cache.rows[slot.0 as usize];
        if row.weight < UNMEASURED_ROW_BYTES {
            let bytes = row.weight + CHANGE_BYTES;
            pages.reweigh(&mut row.weight, bytes as usize);
        }
        &mut row.value
    }

    /// The pages of the value stay, for its new owner to keep or to delete.
    pub fn remove(&mut self, slot: Slot, pages: Pages<'_>) -> T {
        self.len -= 1;
        let row = self.cache.remove(slot, pages);
        if row.is_in_store {
            pages.delete(pages.row_key(&row.key));
        }
        row.value
    }
}

impl<T: Stored> Cache<T> {
    #[inline]
    fn add(
        &mut self,
        key: &Key,
        value: T,
        bytes: usize,
        is_in_store: bool,
        pages: Pages<'_>,
    ) -> Slot {
        let mut weight = 0;
        pages.reweigh(&mut weight, size_of::<Row<T>>() + bytes);
        let row = Row { key: key.clone(), value, used_at: pages.now(), weight, is_in_store };
        let Self { rows, index, hasher, changed, .. } = self;
        let slot = Slot(rows.insert(row) as u32);
        index.insert_unique(hasher.hash_one(key), slot, |slot| {
            hasher.hash_one(&rows[slot.0 as usize].key)
        });
        if slot.0 as usize / 64 >= changed.len() {
            changed.push(0);
        }
        slot
    }

    fn remove(&mut self, slot: Slot, pages: Pages<'_>) -> Row<T> {
        self.set_changed(slot, false);
        let mut row = self.rows.remove(slot.0 as usize);
        pages.reweigh(&mut row.weight, 0);
        if let Ok(entry) = self.index.find_entry(self.hasher.hash_one(&row.key), |own| *own == slot)
        {
            entry.remove();
        }
        if self.rows.is_empty() && self.rows.capacity() > 1_024 {
            *self = Self::default();
        }
        row
    }

    #[inline]
    fn set_changed(&mut self, slot: Slot, is_changed: bool) {
        let word = &mut self.changed[slot.0 as usize / 64];
        let bit = 1 << (slot.0 % 64);
        *word = if is_changed { *word | bit } else { *word & !bit };
    }

    fn is_changed(&self, slot: Slot) -> bool {
        self.changed[slot.0 as usize / 64] & (1 << (slot.0 % 64)) != 0
    }

    fn write(&mut self, slot: Slot, pages: Pages<'_>) {
        let row = &mut self.rows[slot.0 as usize];
        let bytes = pages.write(pages.row_key(&row.key), pages.encode(&mut row.value));
        pages.reweigh(&mut row.weight, size_of::<Row<T>>() + bytes);
        row.is_in_store = true;
        self.set_changed(slot, false);
    }

    fn save(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        for word in 0..self.changed.len() {
            while self.changed[word] != 0 {
                let slot = Slot(word as u32 * 64 + self.changed[word].trailing_zeros());
                if !(pages.may_write(upkeep)
                    && self.rows[slot.0 as usize].value.upkeep(upkeep, pages))
                {
                    return false;
                }
                self.write(slot, pages);
            }
        }
        true
    }

    /// Goes on where the last eviction with this cutoff has stopped.
    fn evict(&mut self, unused_since: u64, pages: Pages<'_>) {
        let mut next = if self.sweep.0 == unused_since { self.sweep.1 } else { 0 };
        while next < self.rows.capacity() && pages.needs_room() {
            if let Some(row) = self.rows.get_mut(next)
                && row.value.upkeep(Upkeep::Evict { unused_since }, pages)
                && row.used_at < unused_since
            {
                let slot = Slot(next as u32);
                if self.is_changed(slot) {
                    self.write(slot, pages);
                }
                // Writing may have moved trees inside it to new pages.
                self.remove(slot, pages).value.upkeep(Upkeep::Forget, pages);
            }
            // A large row may have more pages to give the next time.
            next += usize::from(pages.needs_room());
        }
        self.sweep = (unused_since, next);
    }
}

impl<T: Stored> Stored for KeyedTable<T> {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        match upkeep {
            Upkeep::Save | Upkeep::SaveSome => return self.cache.save(upkeep, pages),
            Upkeep::Evict { unused_since } => self.cache.evict(unused_since, pages),
            Upkeep::Spill => {}
            Upkeep::Forget => {
                for (_, row) in &mut self.cache.rows {
                    row.value.upkeep(upkeep, pages);
                    pages.reweigh(&mut row.weight, 0);
                }
            }
            Upkeep::Delete => unreachable!("a table is deleted with its space"),
        }
        true
    }
}
