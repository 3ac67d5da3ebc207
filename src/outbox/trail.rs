//! What became of each firing's deliveries, for people to look at. Nothing else depends on it.

use redb::{ReadableDatabase, ReadableTable, ReadableTableMetadata};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Occasion;
use triplewire_sparql::term::{Name, Time};

use super::tables::{DEAD, PENDING, PROGRESS, TRAILS};
use super::{Delivery, OutboxReader, OutboxTxn, Page, Progress};
use crate::config::PAGE_BYTES;
use crate::disk::{Result, decode, encode};

/// One thing that happened to one delivery.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// See [`super::Notice::anchor`].
    pub anchor: u64,
    pub delivery: u64,
    pub action: Name,
    pub rule: Name,
    pub occasion: Occasion,
    pub time: Time,
    pub what: AttemptEvent,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum AttemptEvent {
    Queued,
    Tried {
        millis: u64,
        succeeded: bool,
        /// What the receiver said, or why it said nothing.
        answer: String,
    },
    /// Each row of its `ev:forEach` became a delivery.
    Split {
        rows: usize,
    },
    Retried,
    Discarded,
}

/// All that is known of one delivery.
#[derive(Serialize, Deserialize)]
pub struct DeliveryLog {
    /// Oldest first, and at least one.
    pub entries: Vec<Entry>,
    /// Itself, while it is pending or dead.
    pub left: Option<Delivery>,
}

impl Delivery {
    pub fn entry(&self, time: Time, what: AttemptEvent) -> Option<Entry> {
        let Self { id, action, notice, .. } = self;
        let (rule, occasion) = (notice.event.rule.clone(), notice.occasion);
        let (anchor, action) = (notice.anchor(), action.clone()?);
        Some(Entry { anchor, delivery: *id, action, rule, occasion, time, what })
    }
}

impl OutboxTxn<'_> {
    pub(super) fn note(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        for entry in entries {
            self.progress().last_entry += 1;
            let key = (entry.anchor, entry.delivery, self.progress().last_entry);
            self.trails.insert(key, &*encode(&entry)?)?;
        }
        Ok(())
    }

    /// Those of the oldest firings go.
    pub(super) fn forget_trails(&mut self) -> Result<()> {
        let kept = self.outbox.limits.keep_attempts;
        let spare = self.trails.len()?.saturating_sub(kept);
        if spare > kept / 100 { self.forget_oldest_trails(spare) } else { Ok(()) }
    }

    pub(super) fn forget_oldest_trails(&mut self, count: u64) -> Result<()> {
        if count > 0 {
            let last = self.trails.iter()?.nth(count as usize - 1).transpose()?;
            let last = last.map(|(key, _)| key.value()).unwrap_or_default();
            self.trails.retain_in(..=last, |_, _| false)?;
            self.progress().forgotten_trail = last.0.max(self.progress().forgotten_trail);
        }
        Ok(())
    }
}

impl OutboxReader {
    /// Those of one firing, by the ids of their deliveries.
    pub fn trails(&self, firing: u64, after: u64, limit: usize) -> Result<Page<DeliveryLog>> {
        let transaction = self.database.begin_read()?;
        let tables = [transaction.open_table(PENDING)?, transaction.open_table(DEAD)?];
        let has_gap = Progress::read(&transaction.open_table(PROGRESS)?)?.forgotten_trail >= firing;
        let range = (firing, after.saturating_add(1), 0)..=(firing, u64::MAX, u64::MAX);
        let (mut items, mut size, mut last) = (Vec::<DeliveryLog>::new(), 0, after);
        for row in transaction.open_table(TRAILS)?.range(range)? {
            let bytes = row?.1;
            let entry: Entry = decode(bytes.value())?;
            if entry.delivery != last {
                if items.len() >= limit || size >= PAGE_BYTES {
                    return Ok(Page { items, next: Some(last), has_gap });
                }
                last = entry.delivery;
                let left = tables[0].get(last)?.or(tables[1].get(last)?);
                size += left.as_ref().map_or(0, |it| it.value().len());
                let left = left.map(|it| decode(it.value())).transpose()?;
                items.push(DeliveryLog { entries: Vec::new(), left });
            }
            size += bytes.value().len();
            items.last_mut().into_iter().zip([entry]).for_each(|(it, new)| it.entries.push(new));
        }
        Ok(Page { items, next: None, has_gap })
    }
}
