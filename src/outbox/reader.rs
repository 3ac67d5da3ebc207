//! Reads the deliveries, a page at a time, while the driver writes them.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use triplewire_sparql::term::{Name, Time};

use super::tables::{DEAD, NEVER_DUE, ORDERED, PENDING};
use super::{Delivery, DeliveryFilter, Progress};
use crate::config::PAGE_BYTES;
use crate::disk::buffered::{Database, ReadableTable};
use crate::disk::{Result, decode};
use crate::history::{AttemptEntry, HistoryReader, Page, Retention, attempts_of};

/// It also reads the history, which is in the same database.
#[derive(Clone)]
pub struct OutboxReader {
    pub(super) database: Arc<Database>,
    pub(super) history: HistoryReader,
    /// The id of the data directory, or on a worker that of the cluster.
    pub directory: Name,
    pub progress: watch::Receiver<Progress>,
}

impl Deref for OutboxReader {
    type Target = HistoryReader;

    fn deref(&self) -> &HistoryReader {
        &self.history
    }
}

#[derive(Serialize, Deserialize)]
pub struct ListedDelivery {
    pub delivery: Delivery,
    /// By the wall clock.
    pub next_attempt: Option<Time>,
    /// The id of the dead letter that must be retried or discarded before this delivery can go.
    pub waits_behind: Option<u64>,
}

/// All that is known of one delivery.
#[derive(Serialize, Deserialize)]
pub struct DeliveryLog {
    /// There is at least one entry, and the oldest comes first.
    pub entries: Vec<AttemptEntry>,
    /// The delivery itself, while it is pending or dead.
    pub left: Option<Delivery>,
}

impl OutboxReader {
    /// The dead letters or the pending deliveries, oldest first.
    #[cfg(test)]
    pub fn deliveries(&self, dead: bool, after: u64, limit: usize) -> Result<Page<Delivery>> {
        self.find_deliveries(&DeliveryFilter { dead, ..DeliveryFilter::default() }, after, limit)
    }

    /// As [`Self::find_deliveries`], each with what it waits for.
    pub fn list_deliveries(
        &self,
        filter: &DeliveryFilter,
        after: u64,
        limit: usize,
    ) -> Result<Page<ListedDelivery>> {
        let Page { items, next, has_gap } = self.find_deliveries(filter, after, limit)?;
        let ordered = self.database.begin_read().open_table(ORDERED)?;
        let offset = self.progress.borrow().clock_offset;
        let describe = |delivery: Delivery| {
            let key = delivery.ordering_key;
            let first =
                ordered.range((key, 0, 0)..=(key, u64::MAX, u64::MAX))?.next().transpose()?;
            let blocker = first.filter(|(_, due)| !filter.dead && due.value() == NEVER_DUE);
            Ok(ListedDelivery {
                waits_behind: blocker.map(|(place, _)| place.value().2),
                next_attempt: delivery.next_attempt().map(|time| time + offset),
                delivery,
            })
        };
        Ok(Page { items: items.into_iter().map(describe).collect::<Result<_>>()?, next, has_gap })
    }

    pub fn dead_letter(&self, id: u64) -> Result<Option<Delivery>> {
        self.database
            .begin_read()
            .open_table(DEAD)?
            .get(id)?
            .map(|row| decode(row.value()))
            .transpose()
    }

    /// How many deliveries are pending, and how many are dead.
    pub fn count_deliveries(&self) -> Result<(u64, u64)> {
        let transaction = self.database.begin_read();
        Ok((transaction.open_table(PENDING)?.len()?, transaction.open_table(DEAD)?.len()?))
    }

    pub fn is_pending(&self, delivery: u64) -> Result<bool> {
        let receipt = self.progress.borrow().cluster.receipt(delivery);
        match receipt {
            Some(receipt) => Ok(!self.has_event_id(receipt)?),
            None => Ok(self.database.begin_read().open_table(PENDING)?.get(delivery)?.is_some()),
        }
    }

    /// The logs of one firing's deliveries, in the order of the deliveries' ids.
    pub fn delivery_logs(
        &self,
        firing: u64,
        after: u64,
        limit: usize,
    ) -> Result<Page<DeliveryLog>> {
        let transaction = self.database.begin_read();
        let pending = transaction.open_table(PENDING)?;
        let dead = transaction.open_table(DEAD)?;
        let has_gap = Retention::read(&transaction)?.forgotten_attempts >= firing;
        let mut page = Page { items: Vec::<DeliveryLog>::new(), next: None, has_gap };
        let mut bytes_read = 0;
        let mut last = after;
        attempts_of(&transaction, firing, after, |entry, entry_bytes| {
            if entry.delivery != last {
                if page.items.len() >= limit || bytes_read >= PAGE_BYTES {
                    page.next = Some(last);
                    return Ok(false);
                }
                last = entry.delivery;
                let row = pending.get(last)?.or(dead.get(last)?);
                bytes_read += row.as_ref().map_or(0, |row| row.value().len());
                let left = row.map(|row| decode(row.value())).transpose()?;
                page.items.push(DeliveryLog { entries: Vec::new(), left });
            }
            bytes_read += entry_bytes;
            if let Some(log) = page.items.last_mut() {
                log.entries.push(entry);
            }
            Ok(true)
        })?;
        Ok(page)
    }
}
