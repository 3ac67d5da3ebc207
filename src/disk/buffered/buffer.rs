//! The rows that some transactions have changed, each with its versions, so that every reader finds those of its time.

use std::any::Any;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use redb::TableDefinition;
use smallvec::SmallVec;

use super::{Key, Value, lock};
use crate::disk::Result;

/// The number of a transaction.
pub type Version = u64;
pub type Bytes = SmallVec<[u8; 48]>;
/// The value of a row, or nothing if the row has been removed.
pub type Change = Option<Bytes>;

/// What a change weighs beside the bytes of its key and value.
pub const ROW_WEIGHT: usize = 150;
const ROWS_BETWEEN_PAUSES: usize = 32;

#[derive(Default)]
pub struct Buffer {
    tables: Mutex<BTreeMap<String, Arc<dyn AnyChanges>>>,
    /// About how much memory it takes. Reading past a removed row adds to it too, so that a table that is used as a
    /// queue is soon rid of those.
    weight: AtomicUsize,
    is_checkpoint: AtomicBool,
}

impl Buffer {
    pub fn table<K: Key, V: Value>(&self, name: &str) -> Arc<Changes<K, V>> {
        let new = || Arc::new(Changes::<K, V>::default()) as _;
        let table: Arc<dyn Any + Send + Sync> =
            lock(&self.tables).entry(name.into()).or_insert_with(new).clone();
        table.downcast().expect("a table has one definition")
    }

    pub fn weight(&self) -> usize {
        self.weight.load(Relaxed)
    }

    pub fn add_weight(&self, weight: usize) {
        self.weight.fetch_add(weight, Relaxed);
    }

    /// Has its commit be a durable one.
    pub fn make_checkpoint(&self) {
        self.is_checkpoint.store(true, Relaxed);
    }

    pub fn is_checkpoint(&self) -> bool {
        self.is_checkpoint.load(Relaxed)
    }

    /// Writes the latest version of each row, and calls `pause` every few rows. This also creates each table that has
    /// been opened.
    pub fn write_to(&self, transaction: &redb::WriteTransaction, pause: &dyn Fn()) -> Result<()> {
        let tables = lock(&self.tables).clone();
        tables.iter().try_for_each(|(name, changes)| changes.write_to(name, transaction, pause))
    }

    /// Takes back the changes of the latest transaction.
    pub fn undo(&self, version: Version) {
        lock(&self.tables).values().for_each(|changes| changes.undo(version));
    }
}

trait AnyChanges: Any + Send + Sync {
    fn write_to(
        &self,
        name: &str,
        transaction: &redb::WriteTransaction,
        pause: &dyn Fn(),
    ) -> Result<()>;
    fn undo(&self, version: Version);
}

/// What a buffer has of one table.
pub struct Changes<K, V>(RwLock<Rows<K>>, PhantomData<V>);

struct Rows<K> {
    by_key: BTreeMap<EncodedKey<K>, Versions<Change>>,
    /// How many more rows the table has than it had before the buffer.
    growth: Versions<i64>,
}

impl<K, V> Default for Changes<K, V> {
    fn default() -> Self {
        let rows = Rows { by_key: BTreeMap::new(), growth: Versions::default() };
        Self(rows.into(), PhantomData)
    }
}

impl<K: Key, V: Value> Changes<K, V> {
    fn rows(&self) -> RwLockReadGuard<'_, Rows<K>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn rows_mut(&self) -> RwLockWriteGuard<'_, Rows<K>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &EncodedKey<K>, version: Version) -> Option<Change> {
        self.rows().by_key.get(key)?.at(version).cloned()
    }

    /// The change of the first or the last key of a range.
    pub fn at_end(
        &self,
        end: End,
        keys: &KeyRange<K>,
        version: Version,
    ) -> Option<(EncodedKey<K>, Change)> {
        let rows = self.rows();
        let is_in_range = |(key, _): &(&EncodedKey<K>, _)| keys.contains(*key);
        let visible = |(key, versions): (&EncodedKey<K>, &Versions<Change>)| {
            versions.at(version).map(|change| (key.clone(), change.clone()))
        };
        // A map panics at a range that ends before it starts, so it is given only one bound.
        match end {
            End::Front => {
                let later = rows.by_key.range((keys.start_bound(), Bound::Unbounded));
                later.take_while(is_in_range).find_map(visible)
            }
            End::Back => {
                let earlier = rows.by_key.range((Bound::Unbounded, keys.end_bound()));
                earlier.rev().take_while(is_in_range).find_map(visible)
            }
        }
    }

    pub fn growth(&self, version: Version) -> i64 {
        self.rows().growth.at(version).copied().unwrap_or(0)
    }

    pub fn set(&self, key: EncodedKey<K>, change: Change, was_present: bool, version: Version) {
        let mut rows = self.rows_mut();
        let earlier = rows.growth.at(version).copied().unwrap_or(0);
        rows.growth.set(version, earlier + i64::from(change.is_some()) - i64::from(was_present));
        rows.by_key.entry(key).or_default().set(version, change);
    }
}

impl<K: Key, V: Value> AnyChanges for Changes<K, V> {
    fn write_to(
        &self,
        name: &str,
        transaction: &redb::WriteTransaction,
        pause: &dyn Fn(),
    ) -> Result<()> {
        let mut table = transaction.open_table(TableDefinition::<K, V>::new(name))?;
        for (count, (key, versions)) in (1_usize..).zip(&self.rows().by_key) {
            if count.is_multiple_of(ROWS_BETWEEN_PAUSES) {
                pause();
            }
            match versions.at(Version::MAX) {
                Some(Some(value)) => table.insert(key.value(), V::from_bytes(value))?,
                _ => table.remove(key.value())?,
            };
        }
        Ok(())
    }

    fn undo(&self, version: Version) {
        let mut rows = self.rows_mut();
        if rows.growth.undo(version) {
            rows.by_key.retain(|_, versions| !(versions.undo(version) && versions.0.is_empty()));
        }
    }
}

/// The values that something has had, oldest first.
#[derive(Default)]
struct Versions<T>(SmallVec<[(Version, T); 1]>);

impl<T> Versions<T> {
    fn at(&self, version: Version) -> Option<&T> {
        self.0.iter().rev().find(|(own, _)| *own <= version).map(|(_, value)| value)
    }

    fn set(&mut self, version: Version, value: T) {
        self.undo(version);
        self.0.push((version, value));
    }

    /// Tells whether it had this version, which must be the latest.
    fn undo(&mut self, version: Version) -> bool {
        let has_version = self.0.last().is_some_and(|(own, _)| *own == version);
        self.0.truncate(self.0.len() - usize::from(has_version));
        has_version
    }
}

#[derive(Clone, Copy)]
pub enum End {
    Front,
    Back,
}

impl End {
    /// Turns the order of two keys into the order in which they are met from this end.
    pub fn order(self, order: Ordering) -> Ordering {
        match self {
            Self::Front => order,
            Self::Back => order.reverse(),
        }
    }
}

pub type KeyRange<K> = (Bound<EncodedKey<K>>, Bound<EncodedKey<K>>);

/// The bytes of a key, which are ordered as redb orders them.
pub struct EncodedKey<K>(pub Bytes, PhantomData<K>);

impl<K: Key> EncodedKey<K> {
    pub fn new(key: &K::SelfType<'_>) -> Self {
        Self(Bytes::from_slice(K::as_bytes(key).as_ref()), PhantomData)
    }

    pub fn value(&self) -> K::SelfType<'_> {
        K::from_bytes(&self.0)
    }
}

impl<K> Clone for EncodedKey<K> {
    fn clone(&self) -> Self {
        Self(Bytes::from_slice(&self.0), PhantomData)
    }
}

impl<K: Key> Ord for EncodedKey<K> {
    fn cmp(&self, other: &Self) -> Ordering {
        K::compare(&self.0, &other.0)
    }
}

impl<K: Key> PartialOrd for EncodedKey<K> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Key> PartialEq for EncodedKey<K> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K: Key> Eq for EncodedKey<K> {}
