//! Fits the history into a number of bytes. Deliveries, dead letters and exports are no part of it.

use std::iter::repeat_n;

use super::HistoryTxn;
use super::block::Block;
use crate::disk::Result;
use crate::disk::buffered::ReadableTable;

/// About what the keys and the framing of one row take in a snapshot.
const ROW_OVERHEAD: u64 = 32;

/// The bytes of each kept firing and each entry of the deliveries' logs, oldest first.
pub struct HistorySizes {
    firings: Vec<u64>,
    attempts: Vec<u64>,
}

impl HistorySizes {
    pub fn total(&self) -> u64 {
        self.firings.iter().chain(&self.attempts).sum()
    }
}

impl HistoryTxn<'_> {
    pub fn sizes(&self) -> Result<HistorySizes> {
        let mut firings = Vec::new();
        for row in self.firings.iter()? {
            let (_, row) = row?;
            let rules = Block::rules_in(row.value())?;
            let count: u64 = rules.iter().map(|rule| rule.count).sum();
            // The index by rule has each name too.
            let names = rules.iter().map(|rule| ROW_OVERHEAD + 2 * rule.name.len() as u64);
            let bytes = row.value().1.len() as u64 + names.sum::<u64>();
            firings.extend(repeat_n(bytes.div_ceil(count), count as usize));
        }
        let attempts =
            self.attempts.iter()?.map(|row| Ok(ROW_OVERHEAD + row?.1.value().len() as u64));
        Ok(HistorySizes { firings, attempts: attempts.collect::<Result<_>>()? })
    }

    /// Forgets the oldest firings and entries. The entries keep at most half of `room`.
    pub fn trim(&mut self, sizes: &HistorySizes, room: u64) -> Result<()> {
        let (old_attempts, attempt_bytes) = fit(&sizes.attempts, room / 2);
        let (old_firings, _) = fit(&sizes.firings, room - attempt_bytes);
        self.forget_oldest_attempts(old_attempts)?;
        self.forget_oldest_firings(old_firings, 0)
    }
}

/// Returns how many of the first rows must go for the others to fit, and the bytes of those others.
fn fit(sizes: &[u64], room: u64) -> (u64, u64) {
    let mut bytes: u64 = sizes.iter().sum();
    let mut count = 0;
    for size in sizes {
        if bytes <= room {
            break;
        }
        bytes -= size;
        count += 1;
    }
    (count, bytes)
}
