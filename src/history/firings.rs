//! Keeps the latest firings, and reads them by rule and by commit.

use std::iter::from_fn;

use redb::{ReadableDatabase, ReadableTable, ReadableTableMetadata};
use serde::{Deserialize, Serialize};
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::Name;

use super::tables::{FIRINGS, FIRINGS_BY_RULE, FORGOTTEN_FIRINGS};
use super::{FiringRecord, HistoryReader, HistoryTxn, Page, Retention, is_past_limit};
use crate::config::FOLLOWED_FIRINGS;
use crate::disk::{Result, decode, encode};

/// Which firings to read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FiringFilter {
    pub rule: Option<Name>,
    /// Only the firings for which this was the last write that led to them.
    pub commit: Option<(Option<FrontId>, u64)>,
    /// The number to go on from, or 0.
    pub after: u64,
    pub is_newest_first: bool,
}

impl HistoryTxn<'_> {
    /// The firing is in the tables once [`Self::flush_firings`] has been called.
    pub fn record_firing(&mut self, firing: FiringRecord) -> Result<()> {
        self.retention.last_firing = firing.event.number;
        if is_past_limit(self.unwritten.len() as u64, self.keep_firings) {
            // Without a follower, most firings of a very large write would be written only to be forgotten.
            if !self.reader.firing_followers.is_empty() {
                self.flush_firings()?;
            } else if let Some(FiringRecord { event, .. }) = self.unwritten.pop_front() {
                self.skipped.insert(event.rule, event.number);
            }
        }
        self.unwritten.push_back(firing);
        Ok(())
    }

    pub fn flush_firings(&mut self) -> Result<()> {
        for firing in self.unwritten.drain(..) {
            let rule = &*firing.event.rule;
            let number = firing.event.number;
            self.firings.insert(number, (rule, &*encode(&firing)?))?;
            self.firings_by_rule.insert((rule, number), ())?;
        }
        Ok(())
    }

    pub(super) fn forget_firings(&mut self) -> Result<()> {
        let count = self.firings.len()?;
        if is_past_limit(count, self.keep_firings) {
            let excess = count - self.keep_firings;
            let read =
                if self.skipped.is_empty() { self.count_read_firings(excess)? } else { excess };
            self.forget_oldest_firings(read.max(excess.saturating_sub(FOLLOWED_FIRINGS)))?;
        }
        Ok(())
    }

    /// How many of the oldest firings, up to `most`, every follower has read.
    fn count_read_firings(&self, most: u64) -> Result<u64> {
        let followers = &self.reader.firing_followers;
        if followers.is_empty() {
            return Ok(most);
        }
        let last = followers.release(self.retention.last_firing, self.client_timeout);
        Ok(self.firings.range(..=last)?.take(most as usize).count() as u64)
    }

    pub(super) fn forget_oldest_firings(&mut self, count: u64) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let mut last = 0;
        let mut last_by_rule = std::mem::take(&mut self.skipped);
        for row in self.firings.iter()?.take(count as usize) {
            let (number, firing) = row?;
            last = number.value();
            let last_of_rule = last_by_rule.entry(firing.value().0.into()).or_default();
            *last_of_rule = last.max(*last_of_rule);
        }
        self.firings.retain_in(..=last, |_, _| false)?;
        let mut forgotten = self.transaction.open_table(FORGOTTEN_FIRINGS)?;
        for (rule, last) in last_by_rule {
            self.firings_by_rule.retain_in((&*rule, 0)..=(&*rule, last), |_, _| false)?;
            forgotten.insert(&*rule, last)?;
        }
        self.retention.forgotten_firing = last;
        Ok(())
    }
}

impl HistoryReader {
    /// All firings after a number, as far as a page goes.
    pub fn firings(&self, after: u64) -> Result<Page<FiringRecord>> {
        self.choose(&FiringFilter { after, ..FiringFilter::default() }, usize::MAX)
    }

    pub fn choose(&self, choice: &FiringFilter, limit: usize) -> Result<Page<FiringRecord>> {
        let FiringFilter { ref rule, commit, after, is_newest_first } = *choice;
        let (first, last) = if is_newest_first {
            (0, after.checked_sub(1).unwrap_or(u64::MAX))
        } else {
            (after.saturating_add(1), u64::MAX)
        };
        let transaction = self.database.begin_read()?;
        let firings = transaction.open_table(FIRINGS)?;
        let by_rule = transaction.open_table(FIRINGS_BY_RULE)?;
        let forgotten = match rule.as_deref() {
            Some(rule) => {
                let forgotten = transaction.open_table(FORGOTTEN_FIRINGS)?;
                forgotten.get(rule)?.map_or(0, |number| number.value())
            }
            None => Retention::read(&transaction)?.forgotten_firing,
        };
        let mut numbers: Box<dyn DoubleEndedIterator<Item = Result<u64>>> = match rule.as_deref() {
            Some(rule) => {
                let rows = by_rule.range((rule, first)..=(rule, last))?;
                Box::new(rows.map(|row| Ok(row?.0.value().1)))
            }
            None => Box::new(firings.range(first..=last)?.map(|row| Ok(row?.0.value()))),
        };
        let numbers =
            from_fn(|| if is_newest_first { numbers.next_back() } else { numbers.next() });
        let read = |number: u64| {
            let bytes = firings.get(number)?.map(|row| row.value().1.to_vec());
            Ok((number, bytes.unwrap_or_default()))
        };
        let is_chosen = |firing: &FiringRecord| {
            let write = firing.event.trace.write.as_ref();
            commit.is_none() || commit == write.map(|write| (write.front, write.commit))
        };
        let page = Page::of_rows(numbers.map(|number| read(number?)), is_chosen, limit)?;
        Ok(Page { has_gap: forgotten > after, ..page })
    }

    pub fn firing(&self, number: u64) -> Result<Option<FiringRecord>> {
        let firings = self.database.begin_read()?.open_table(FIRINGS)?;
        firings.get(number)?.map(|row| decode(row.value().1)).transpose()
    }

    /// The number after which the latest `count` firings come.
    pub fn before_latest(&self, count: usize) -> Result<u64> {
        let firings = self.database.begin_read()?.open_table(FIRINGS)?;
        Ok(firings.iter()?.nth_back(count).transpose()?.map_or(0, |(number, _)| number.value()))
    }

    pub fn count_firings(&self) -> Result<u64> {
        Ok(self.database.begin_read()?.open_table(FIRINGS)?.len()?)
    }
}
