//! Reads and changes one table through the buffers. The methods are those of redb's tables.

use std::borrow::Borrow;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use redb::{ReadableTable as _, ReadableTableMetadata, TableDefinition};

use super::buffer::{Bytes, Change, EncodedKey, KeyRange, ROW_WEIGHT, Version};
use super::range::{Guard, Range, Row};
use super::view::Layers;
use super::{Key, Value, WriteTransaction};
use crate::disk::Result;

pub trait ReadableTable<K: Key, V: Value> {
    fn get<'k>(&self, key: impl Borrow<K::SelfType<'k>>) -> Result<Option<Guard<'_, V>>>;

    fn range<'k>(&self, keys: impl RangeBounds<K::SelfType<'k>>) -> Result<Range<'_, K, V>>;

    fn len(&self) -> Result<u64>;

    fn iter(&self) -> Result<Range<'_, K, V>> {
        self.range(..)
    }

    fn last(&self) -> Result<Option<Row<'_, K, V>>> {
        self.iter()?.next_back().transpose()
    }
}

pub struct ReadOnlyTable<K: Key, V: Value> {
    pub(super) layers: Arc<Layers<K, V>>,
    pub(super) version: Version,
}

impl<K: Key, V: Value> ReadOnlyTable<K, V> {
    fn find(&self, key: &EncodedKey<K>) -> Result<Option<Guard<'_, V>>> {
        let Layers { stored, changes, .. } = &*self.layers;
        match (changes.iter().find_map(|changes| changes.get(key, self.version)), stored) {
            (Some(change), _) => Ok(change.map(Guard::Buffered)),
            (None, Some(stored)) => Ok(stored.get(key.value())?.map(Guard::Stored)),
            (None, None) => Ok(None),
        }
    }

    /// Only the write transaction's version may be changed.
    fn set(&self, key: EncodedKey<K>, change: Change, was_present: bool) {
        let bytes = key.0.len() + change.as_ref().map_or(0, Bytes::len);
        self.layers.open_buffer.add_weight(ROW_WEIGHT + bytes);
        self.layers.changes[0].set(key, change, was_present, self.version);
    }
}

impl<K: Key, V: Value> ReadableTable<K, V> for ReadOnlyTable<K, V> {
    fn get<'k>(&self, key: impl Borrow<K::SelfType<'k>>) -> Result<Option<Guard<'_, V>>> {
        self.find(&EncodedKey::new(key.borrow()))
    }

    fn range<'k>(&self, keys: impl RangeBounds<K::SelfType<'k>>) -> Result<Range<'_, K, V>> {
        let keys = encode_range::<K>(&keys);
        let stored = self.layers.stored.as_ref().map(|stored| stored.range(decode_range(&keys)));
        Ok(Range::merged(stored.transpose()?, self, keys))
    }

    fn len(&self) -> Result<u64> {
        let stored = self.layers.stored.as_ref().map_or(Ok(0), ReadableTableMetadata::len)?;
        let growth = self.layers.changes.iter().map(|changes| changes.growth(self.version));
        Ok(stored.saturating_add_signed(growth.sum()))
    }
}

pub struct Table<'t, K: Key, V: Value> {
    pub(super) transaction: &'t WriteTransaction<'t>,
    /// It is up to date for as long as there is no direct table.
    pub(super) buffered: ReadOnlyTable<K, V>,
    pub(super) direct: Option<redb::Table<'t, K, V>>,
}

impl<K: Key, V: Value> Table<'_, K, V> {
    /// Goes on in the file, unless the buffer has room for a change of this many bytes.
    fn make_room(&mut self, bytes: usize) -> Result<()> {
        if self.direct.is_none() && !self.transaction.has_room(ROW_WEIGHT + bytes) {
            let definition = TableDefinition::new(&self.buffered.layers.name);
            self.direct = Some(self.transaction.direct()?.open_table(definition)?);
        }
        Ok(())
    }

    /// Gives the value that the key had.
    pub fn insert<'k, 'v>(
        &mut self,
        key: impl Borrow<K::SelfType<'k>>,
        value: impl Borrow<V::SelfType<'v>>,
    ) -> Result<Option<Guard<'_, V>>> {
        let bytes = V::as_bytes(value.borrow());
        self.make_room(bytes.as_ref().len())?;
        if let Some(direct) = &mut self.direct {
            return Ok(direct.insert(key, value.borrow())?.map(Guard::Stored));
        }
        let key = EncodedKey::new(key.borrow());
        let old = self.buffered.find(&key)?;
        self.buffered.set(key, Some(Bytes::from_slice(bytes.as_ref())), old.is_some());
        Ok(old)
    }

    /// As [`Self::insert`], for a key that the table cannot have. That spares a lookup.
    pub fn insert_new<'k, 'v>(
        &mut self,
        key: impl Borrow<K::SelfType<'k>>,
        value: impl Borrow<V::SelfType<'v>>,
    ) -> Result<()> {
        debug_assert!(
            self.get(key.borrow())?.is_none(),
            "{} has the key",
            self.buffered.layers.name
        );
        let bytes = V::as_bytes(value.borrow());
        self.make_room(bytes.as_ref().len())?;
        match &mut self.direct {
            Some(direct) => drop(direct.insert(key, value.borrow())?),
            None => {
                let value = Bytes::from_slice(bytes.as_ref());
                self.buffered.set(EncodedKey::new(key.borrow()), Some(value), false);
            }
        }
        Ok(())
    }

    /// Gives the value that the key had.
    pub fn remove<'k>(
        &mut self,
        key: impl Borrow<K::SelfType<'k>>,
    ) -> Result<Option<Guard<'_, V>>> {
        self.make_room(0)?;
        if let Some(direct) = &mut self.direct {
            return Ok(direct.remove(key)?.map(Guard::Stored));
        }
        let key = EncodedKey::new(key.borrow());
        let old = self.buffered.find(&key)?;
        if old.is_some() {
            self.buffered.set(key, None, true);
        }
        Ok(old)
    }

    /// Removes the rows of a range that fail a test. Each is tested once, in order.
    pub fn retain_in<'k>(
        &mut self,
        keys: impl RangeBounds<K::SelfType<'k>>,
        mut is_kept: impl FnMut(K::SelfType<'_>, V::SelfType<'_>) -> bool,
    ) -> Result<()> {
        let mut untested = encode_range::<K>(&keys);
        self.make_room(0)?;
        if self.direct.is_none() {
            for row in self.buffered.range(keys)? {
                let (key, value) = row?;
                let encoded = EncodedKey::new(&key.value());
                if !is_kept(key.value(), value.value()) {
                    self.buffered.set(encoded.clone(), None, true);
                }
                untested.0 = Bound::Excluded(encoded);
                if !self.transaction.has_room(ROW_WEIGHT) {
                    break;
                }
            }
            self.make_room(0)?;
        }
        if let Some(direct) = &mut self.direct {
            direct.retain_in(decode_range(&untested), |key, value| is_kept(key, value))?;
        }
        Ok(())
    }
}

impl<K: Key, V: Value> ReadableTable<K, V> for Table<'_, K, V> {
    fn get<'k>(&self, key: impl Borrow<K::SelfType<'k>>) -> Result<Option<Guard<'_, V>>> {
        match &self.direct {
            Some(direct) => Ok(direct.get(key)?.map(Guard::Stored)),
            None => self.buffered.get(key),
        }
    }

    fn range<'k>(&self, keys: impl RangeBounds<K::SelfType<'k>>) -> Result<Range<'_, K, V>> {
        match &self.direct {
            Some(direct) => {
                Ok(Range::stored(direct.range(decode_range(&encode_range::<K>(&keys)))?))
            }
            None => self.buffered.range(keys),
        }
    }

    fn len(&self) -> Result<u64> {
        match &self.direct {
            Some(direct) => Ok(direct.len()?),
            None => self.buffered.len(),
        }
    }
}

fn encode_range<'k, K: Key>(keys: &impl RangeBounds<K::SelfType<'k>>) -> KeyRange<K> {
    (keys.start_bound().map(EncodedKey::new), keys.end_bound().map(EncodedKey::new))
}

fn decode_range<K: Key>(
    (start, end): &KeyRange<K>,
) -> (Bound<K::SelfType<'_>>, Bound<K::SelfType<'_>>) {
    (start.as_ref().map(EncodedKey::value), end.as_ref().map(EncodedKey::value))
}
