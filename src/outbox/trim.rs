//! Fits the history into a number of bytes. Deliveries, dead letters and exports are no part of it.

use redb::ReadableTable;

use super::OutboxTxn;
use crate::disk::Result;

/// About what the keys and the framing of one firing or attempt take in a snapshot.
const ROW_HEAD: u64 = 32;

/// The bytes of each kept firing and each line of the deliveries' logs, oldest first.
pub struct HistorySizes {
    firings: Vec<u64>,
    trails: Vec<u64>,
}

impl HistorySizes {
    pub fn total(&self) -> u64 {
        self.firings.iter().chain(&self.trails).sum()
    }
}

impl OutboxTxn<'_> {
    pub fn history_sizes(&self) -> Result<HistorySizes> {
        let firings = self.firings.iter()?.map(|row| {
            let (_, firing) = row?;
            let (rule, notice) = firing.value();
            // The index by rule has the name too.
            Ok(ROW_HEAD + (2 * rule.len() + notice.len()) as u64)
        });
        let trails = self.trails.iter()?.map(|row| Ok(ROW_HEAD + row?.1.value().len() as u64));
        Ok(HistorySizes {
            firings: firings.collect::<Result<_>>()?,
            trails: trails.collect::<Result<_>>()?,
        })
    }

    /// Forgets the oldest firings and lines. The lines keep at most half of `room`.
    pub fn trim_history(&mut self, sizes: &HistorySizes, room: u64) -> Result<()> {
        let (old_trails, trail_bytes) = fit(&sizes.trails, room / 2);
        let (old_firings, _) = fit(&sizes.firings, room - trail_bytes);
        self.forget_oldest_trails(old_trails)?;
        self.forget_oldest_firings(old_firings)
    }
}

/// Gives how many of the first rows must go for the others to fit, and the bytes of those others.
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
