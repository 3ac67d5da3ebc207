//! One part of a list that is ordered by numbers.

use std::iter::from_fn;
use std::ops::RangeInclusive;

use redb::TableDefinition;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::config::PAGE_BYTES;
use crate::disk::buffered::{ReadTransaction, ReadableTable};
use crate::disk::{Result, decode};

#[derive(Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The number to go on after, if there is more.
    pub next: Option<u64>,
    /// Whether some of what was asked for is no longer kept.
    pub has_gap: bool,
}

impl<T: DeserializeOwned> Page<T> {
    /// The rows of a table after this number.
    pub fn of_table(
        transaction: &ReadTransaction,
        table: TableDefinition<u64, &[u8]>,
        after: u64,
        limit: usize,
    ) -> Result<Self> {
        let table = transaction.open_table(table)?;
        let rows = table.range(after.saturating_add(1)..)?.map(|row| {
            let (number, bytes) = row?;
            Ok((number.value(), bytes.value().to_vec()))
        });
        Self::of_rows(rows, limit)
    }

    /// Decodes numbered rows until it has `limit` of them, or a page's bytes are read.
    pub(super) fn of_rows(
        rows: impl Iterator<Item = Result<(u64, Vec<u8>)>>,
        limit: usize,
    ) -> Result<Self> {
        let mut items = Vec::new();
        let mut bytes_read = 0;
        let mut last = 0;
        for row in rows {
            if items.len() >= limit || bytes_read >= PAGE_BYTES {
                return Ok(Self { items, next: Some(last), has_gap: false });
            }
            let (number, bytes) = row?;
            items.push(decode(&bytes)?);
            bytes_read += bytes.len();
            last = number;
        }
        Ok(Self { items, next: None, has_gap: false })
    }
}

/// The numbers that are left to read after a cursor, which is 0 at the start of either order.
pub(super) fn numbers_after(after: u64, is_newest_first: bool) -> RangeInclusive<u64> {
    match is_newest_first {
        true => 0..=after.checked_sub(1).unwrap_or(u64::MAX),
        false => after.saturating_add(1)..=u64::MAX,
    }
}

pub(super) fn in_order<T>(
    mut items: impl DoubleEndedIterator<Item = T>,
    is_reversed: bool,
) -> impl Iterator<Item = T> {
    from_fn(move || if is_reversed { items.next_back() } else { items.next() })
}
