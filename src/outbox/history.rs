//! Reads firings, changes and deliveries, a page at a time, beside the writer.

use std::iter::from_fn;
use std::sync::Arc;

use redb::{Database, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableDefinition};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::Name;

use super::tables::*;
use super::{Delivery, FiringRecord};
use crate::config::PAGE_BYTES;
use crate::disk::{Result, decode};

#[derive(Clone)]
pub struct OutboxReader {
    pub(super) database: Arc<Database>,
    /// The id of the data directory.
    pub directory: Name,
    pub progress: watch::Receiver<Progress>,
}

/// Which firings to read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choice {
    pub rule: Option<Name>,
    /// Only those that this write caused at last.
    pub commit: Option<(Option<FrontId>, u64)>,
    /// The number to go on from, or 0.
    pub after: u64,
    pub is_newest_first: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// The number to go on after, if there is more.
    pub next: Option<u64>,
    /// Whether some of what was asked for is no longer kept.
    pub has_gap: bool,
}

impl OutboxReader {
    /// All firings after a number, as far as a page goes.
    pub fn firings(&self, after: u64) -> Result<Page<FiringRecord>> {
        self.choose(&Choice { after, ..Choice::default() }, usize::MAX)
    }

    pub fn choose(&self, choice: &Choice, limit: usize) -> Result<Page<FiringRecord>> {
        let Choice { ref rule, commit, after, is_newest_first } = *choice;
        let (first, last) = match is_newest_first {
            true => (0, after.checked_sub(1).unwrap_or(u64::MAX)),
            false => (after.saturating_add(1), u64::MAX),
        };
        let transaction = self.database.begin_read()?;
        let (firings, by_rule) =
            (transaction.open_table(FIRINGS)?, transaction.open_table(FIRINGS_BY_RULE)?);
        let (mut numbers, forgotten): (Box<dyn DoubleEndedIterator<Item = Result<u64>>>, _) =
            match rule.as_deref() {
                Some(rule) => (
                    Box::new(
                        by_rule.range((rule, first)..=(rule, last))?.map(|it| Ok(it?.0.value().1)),
                    ),
                    transaction
                        .open_table(FORGOTTEN)?
                        .get(rule)?
                        .map_or(0, |number| number.value()),
                ),
                None => (
                    Box::new(firings.range(first..=last)?.map(|it| Ok(it?.0.value()))),
                    Progress::read(&transaction.open_table(PROGRESS)?)?.forgotten_firing,
                ),
            };
        let numbers =
            from_fn(|| if is_newest_first { numbers.next_back() } else { numbers.next() });
        let read = |number: u64| {
            Ok((number, firings.get(number)?.map(|it| it.value().1.to_vec()).unwrap_or_default()))
        };
        let is_chosen = |notice: &FiringRecord| {
            commit.is_none()
                || commit == notice.event.trace.write.as_ref().map(|it| (it.front, it.commit))
        };
        let page = page(numbers.map(|number| read(number?)), is_chosen, limit)?;
        Ok(Page { has_gap: forgotten > after, ..page })
    }

    pub fn firing(&self, number: u64) -> Result<Option<FiringRecord>> {
        let firings = self.database.begin_read()?.open_table(FIRINGS)?;
        firings.get(number)?.map(|it| decode(it.value().1)).transpose()
    }

    /// It is `None` for a commit that changed no quad, or is no longer kept.
    pub fn change(&self, commit: u64) -> Result<Option<Patch>> {
        let changes = self.database.begin_read()?.open_table(CHANGES)?;
        changes.get(commit)?.map(|it| decode(it.value())).transpose()
    }

    /// The number after which the latest `count` firings come.
    pub fn before_latest(&self, count: usize) -> Result<u64> {
        let firings = self.database.begin_read()?.open_table(FIRINGS)?;
        Ok(firings.iter()?.nth_back(count).transpose()?.map_or(0, |(number, _)| number.value()))
    }

    /// The changes after a commit, oldest first.
    pub fn changes(&self, after: u64, limit: usize) -> Result<Page<Patch>> {
        let page = self.page(CHANGES, after, limit)?;
        // What was forgotten by the time of the page is also forgotten now.
        let progress = Progress::read(&self.database.begin_read()?.open_table(PROGRESS)?)?;
        Ok(Page { has_gap: progress.forgotten_commit > after, ..page })
    }

    /// Dead letters or pending deliveries, oldest first.
    pub fn deliveries(&self, dead: bool, after: u64, limit: usize) -> Result<Page<Delivery>> {
        self.page(if dead { DEAD } else { PENDING }, after, limit)
    }

    pub fn count_firings(&self) -> Result<u64> {
        Ok(self.database.begin_read()?.open_table(FIRINGS)?.len()?)
    }

    /// How many deliveries are pending, and how many dead.
    pub fn count_deliveries(&self) -> Result<(u64, u64)> {
        let transaction = self.database.begin_read()?;
        Ok((transaction.open_table(PENDING)?.len()?, transaction.open_table(DEAD)?.len()?))
    }

    pub fn is_pending(&self, delivery: u64) -> Result<bool> {
        let receipt = self.progress.borrow().receipt(delivery);
        match receipt {
            Some(receipt) => Ok(!self.has_event_id(receipt)?),
            None => Ok(self.database.begin_read()?.open_table(PENDING)?.get(delivery)?.is_some()),
        }
    }

    pub fn has_event_id(&self, id: u128) -> Result<bool> {
        Ok(self.database.begin_read()?.open_table(EVENT_IDS)?.get(id)?.is_some())
    }

    /// The last number that a sender has used, or 0.
    pub fn cursor(&self, sender: u128) -> Result<u64> {
        let cursors = self.database.begin_read()?.open_table(CURSORS)?;
        Ok(cursors.get(sender)?.map_or(0, |number| number.value()))
    }

    fn page<T: DeserializeOwned>(
        &self,
        table: TableDefinition<u64, &[u8]>,
        after: u64,
        limit: usize,
    ) -> Result<Page<T>> {
        let table = self.database.begin_read()?.open_table(table)?;
        let entries = table.range(after.saturating_add(1)..)?;
        page(
            entries.map(|entry| {
                Ok(entry.map(|(number, bytes)| (number.value(), bytes.value().to_vec()))?)
            }),
            |_| true,
            limit,
        )
    }
}

fn page<T: DeserializeOwned>(
    entries: impl Iterator<Item = Result<(u64, Vec<u8>)>>,
    is_chosen: impl Fn(&T) -> bool,
    limit: usize,
) -> Result<Page<T>> {
    let (mut items, mut size, mut last) = (Vec::new(), 0, 0);
    for entry in entries {
        if items.len() >= limit || size >= PAGE_BYTES {
            return Ok(Page { items, next: Some(last), has_gap: false });
        }
        let (number, bytes) = entry?;
        items.extend(Some(decode(&bytes)?).filter(&is_chosen));
        (size, last) = (size + bytes.len(), number);
    }
    Ok(Page { items, next: None, has_gap: false })
}
