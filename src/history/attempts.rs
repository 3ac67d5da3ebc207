//! The log of each delivery: when it was queued, tried, retried or discarded.

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Occasion;
use triplewire_engine::statistics::RuleStats;
use triplewire_sparql::term::{Name, Time};

use super::tables::ATTEMPTS;
use super::{HistoryTxn, is_past_limit};
use crate::disk::buffered::{ReadTransaction, ReadableTable};
use crate::disk::{Result, decode, encode};

/// One thing that happened to one delivery.
#[derive(Serialize, Deserialize)]
pub struct AttemptEntry {
    /// The firing that the entry is filed under. See [`super::FiringRecord::anchor`].
    #[serde(rename = "anchor")]
    pub anchor: u64,
    #[serde(rename = "delivery")]
    pub delivery: u64,
    #[serde(rename = "action")]
    pub action: Name,
    #[serde(rename = "rule")]
    pub rule: Name,
    #[serde(rename = "occasion")]
    pub occasion: Occasion,
    #[serde(rename = "time")]
    pub time: Time,
    #[serde(rename = "what")]
    pub what: AttemptEvent,
}

impl AttemptEntry {
    pub fn count_in(&self, stats: &mut RuleStats) {
        match &self.what {
            AttemptEvent::Tried { succeeded: true, .. } => stats.delivered += 1,
            AttemptEvent::Tried { answer, .. } => {
                stats.failed += 1;
                stats.delivery_error = Some((self.time, answer.clone()));
            }
            _ => {}
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum AttemptEvent {
    #[serde(rename = "Queued")]
    Queued,
    #[serde(rename = "Tried")]
    Tried {
        #[serde(rename = "millis")]
        millis: u64,
        #[serde(rename = "succeeded")]
        succeeded: bool,
        /// What the receiver said, or why it said nothing.
        #[serde(rename = "answer")]
        answer: String,
    },
    /// Each row of the action's `ev:forEach` became a delivery.
    #[serde(rename = "Split")]
    Split {
        #[serde(rename = "rows")]
        rows: usize,
    },
    #[serde(rename = "Retried")]
    Retried,
    #[serde(rename = "Discarded")]
    Discarded,
}

impl HistoryTxn<'_> {
    pub fn record_attempts(
        &mut self,
        entries: impl IntoIterator<Item = AttemptEntry>,
    ) -> Result<()> {
        for entry in entries {
            self.retention.last_entry += 1;
            let key = (entry.anchor, entry.delivery, self.retention.last_entry);
            self.attempts.insert_new(key, &*encode(&entry)?)?;
        }
        Ok(())
    }

    /// The entries of the oldest firings go first.
    pub(super) fn forget_attempts(&mut self) -> Result<()> {
        let count = self.attempts.len()?;
        if is_past_limit(count, self.keep_attempts) {
            self.forget_oldest_attempts(count - self.keep_attempts)?;
        }
        Ok(())
    }

    pub(super) fn forget_oldest_attempts(&mut self, count: u64) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let last = self.attempts.iter()?.nth(count as usize - 1).transpose()?;
        let last @ (firing, ..) = last.map(|(key, _)| key.value()).unwrap_or_default();
        self.attempts.retain_in(..=last, |_, _| false)?;
        self.retention.forgotten_attempts = firing.max(self.retention.forgotten_attempts);
        Ok(())
    }
}

/// Gives `visit` the entries of a firing's deliveries after this one, by delivery and then by age, each
/// with its stored size. It ends early when `visit` returns `false`.
pub fn attempts_of(
    transaction: &ReadTransaction,
    firing: u64,
    after_delivery: u64,
    mut visit: impl FnMut(AttemptEntry, usize) -> Result<bool>,
) -> Result<()> {
    let keys = (firing, after_delivery.saturating_add(1), 0)..=(firing, u64::MAX, u64::MAX);
    for row in transaction.open_table(ATTEMPTS)?.range(keys)? {
        let (_, bytes) = row?;
        if !visit(decode(bytes.value())?, bytes.value().len())? {
            break;
        }
    }
    Ok(())
}
