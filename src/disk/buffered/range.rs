//! The rows of a range of keys, merged from the file and the buffers.

use std::cmp::Ordering;
use std::ops::Bound;

use redb::AccessGuard;

use super::buffer::{Bytes, Change, EncodedKey, End, KeyRange, ROW_WEIGHT};
use super::{Key, ReadOnlyTable, Value};
use crate::disk::Result;

/// A key or a value that has been read.
pub enum Guard<'t, V: Value> {
    Stored(AccessGuard<'t, V>),
    Buffered(Bytes),
}

impl<V: Value> Guard<'_, V> {
    pub fn value(&self) -> V::SelfType<'_> {
        match self {
            Self::Stored(guard) => guard.value(),
            Self::Buffered(bytes) => V::from_bytes(bytes),
        }
    }
}

pub type Row<'t, K, V> = (Guard<'t, K>, Guard<'t, V>);

pub struct Range<'t, K: Key, V: Value> {
    stored: Peekable<redb::Range<'t, K, V>>,
    changes: Peekable<ChangeRange<'t, K, V>>,
    /// It is missing if only the file is read.
    table: Option<&'t ReadOnlyTable<K, V>>,
}

impl<'t, K: Key, V: Value> Range<'t, K, V> {
    pub(super) fn stored(stored: redb::Range<'t, K, V>) -> Self {
        Self { stored: Peekable::new(Some(stored)), changes: Peekable::new(None), table: None }
    }

    pub(super) fn merged(
        stored: Option<redb::Range<'t, K, V>>,
        table: &'t ReadOnlyTable<K, V>,
        keys: KeyRange<K>,
    ) -> Self {
        let changes = Peekable::new(Some(ChangeRange { table, keys }));
        Self { stored: Peekable::new(stored), changes, table: Some(table) }
    }

    #[inline]
    fn next_at(&mut self, end: End) -> Option<Result<Row<'t, K, V>>> {
        while let Some((changed, _)) = self.changes.peek(end) {
            let stored_order = match self.stored.peek(end) {
                Some(Ok((key, _))) => {
                    end.order(K::compare(K::as_bytes(&key.value()).as_ref(), &changed.0))
                }
                Some(Err(_)) => break,
                None => Ordering::Greater,
            };
            match stored_order {
                Ordering::Less => break,
                Ordering::Equal => drop(self.stored.next(end)),
                Ordering::Greater => {}
            }
            match self.changes.next(end)? {
                (key, Some(value)) => {
                    return Some(Ok((Guard::Buffered(key.0), Guard::Buffered(value))));
                }
                (_, None) => self.table?.layers.open_buffer.add_weight(ROW_WEIGHT),
            }
        }
        Some(match self.stored.next(end)? {
            Ok((key, value)) => Ok((Guard::Stored(key), Guard::Stored(value))),
            Err(error) => Err(error.into()),
        })
    }
}

impl<'t, K: Key, V: Value> Iterator for Range<'t, K, V> {
    type Item = Result<Row<'t, K, V>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_at(End::Front)
    }
}

impl<K: Key, V: Value> DoubleEndedIterator for Range<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.next_at(End::Back)
    }
}

/// The latest change of each key in a range. It holds no lock between two of them.
struct ChangeRange<'t, K: Key, V: Value> {
    table: &'t ReadOnlyTable<K, V>,
    /// The keys that have not been given yet.
    keys: KeyRange<K>,
}

impl<K: Key, V: Value> ChangeRange<'_, K, V> {
    fn next_at(&mut self, end: End) -> Option<(EncodedKey<K>, Change)> {
        let ReadOnlyTable { layers, version } = self.table;
        let found =
            layers.changes.iter().filter_map(|changes| changes.at_end(end, &self.keys, *version));
        // Of equal keys this gives the first, which is from the newest buffer.
        let (key, change) = found.min_by(|(one, _), (other, _)| end.order(one.cmp(other)))?;
        match end {
            End::Front => self.keys.0 = Bound::Excluded(key.clone()),
            End::Back => self.keys.1 = Bound::Excluded(key.clone()),
        }
        Some((key, change))
    }
}

impl<K: Key, V: Value> Iterator for ChangeRange<'_, K, V> {
    type Item = (EncodedKey<K>, Change);

    fn next(&mut self) -> Option<Self::Item> {
        self.next_at(End::Front)
    }
}

impl<K: Key, V: Value> DoubleEndedIterator for ChangeRange<'_, K, V> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.next_at(End::Back)
    }
}

/// An iterator that can be looked into at both ends.
struct Peekable<I: Iterator> {
    /// The items between those that have been looked at. It is missing once it has run out.
    rest: Option<I>,
    front: Option<I::Item>,
    back: Option<I::Item>,
}

impl<I: DoubleEndedIterator> Peekable<I> {
    fn new(items: Option<I>) -> Self {
        Self { rest: items, front: None, back: None }
    }

    #[inline]
    fn slot(&mut self, end: End) -> &mut Option<I::Item> {
        match end {
            End::Front => &mut self.front,
            End::Back => &mut self.back,
        }
    }

    #[inline]
    fn peek(&mut self, end: End) -> Option<&I::Item> {
        if self.slot(end).is_none() {
            *self.slot(end) = Some(self.next(end)?);
        }
        self.slot(end).as_ref()
    }

    #[inline]
    fn next(&mut self, end: End) -> Option<I::Item> {
        if self.slot(end).is_some() {
            return self.slot(end).take();
        }
        if let Some(rest) = &mut self.rest {
            let item = match end {
                End::Front => rest.next(),
                End::Back => rest.next_back(),
            };
            if item.is_some() {
                return item;
            }
            self.rest = None;
        }
        self.front.take().or_else(|| self.back.take())
    }
}
