//! Where the history begins and ends.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::PROGRESS;
use crate::disk::buffered::{ReadTransaction, ReadableTable};
use crate::disk::{Result, decode};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Retention {
    #[serde(rename = "last_firing")]
    pub last_firing: u64,
    /// The last firing that is no longer kept.
    #[serde(rename = "forgotten_firing")]
    pub forgotten_firing: u64,
    /// How many more firings are kept than their table has rows.
    #[serde(rename = "firings_beyond_rows")]
    pub(super) firings_beyond_rows: u64,
    /// The number of the last entry in the deliveries' logs.
    #[serde(rename = "last_entry")]
    pub(super) last_entry: u64,
    /// The last firing whose deliveries have lost an entry of their logs.
    #[serde(rename = "forgotten_trail")]
    pub forgotten_attempts: u64,
    #[serde(rename = "last_commit")]
    pub last_commit: u64,
    /// The last commit whose change is not kept.
    #[serde(rename = "forgotten_commit")]
    pub forgotten_commit: u64,
    /// The commits that a restore has undone, or that never were.
    #[serde(rename = "undone")]
    pub undone: Vec<Range<u64>>,
    /// The size of the changes that are kept.
    #[serde(rename = "change_bytes")]
    pub change_bytes: u64,
    /// Whether anybody has asked for the change feed.
    #[serde(rename = "is_followed")]
    pub is_followed: bool,
}

impl Retention {
    /// The retention that goes with the tables as this transaction sees them.
    pub fn read(transaction: &ReadTransaction) -> Result<Self> {
        let progress = transaction.open_table(PROGRESS)?;
        progress.get(())?.map_or(Ok(Self::default()), |row| decode(row.value()))
    }
}
