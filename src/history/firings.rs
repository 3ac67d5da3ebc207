//! Keeps the latest firings, and reads them by rule and by commit.

use std::collections::BTreeMap;
use std::iter::from_fn;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Firing;
use triplewire_engine::event::{Event, FrontId};
use triplewire_sparql::term::Name;

use super::block::{Block, Row};
use super::tables::{FIRINGS, FIRINGS_BY_RULE, FORGOTTEN_FIRINGS};
use super::{FiringRecord, HistoryReader, HistoryTxn, Page, Retention, is_past_limit};
use crate::config::{FOLLOWED_FIRINGS, PAGE_BYTES};
use crate::disk::Result;
use crate::disk::buffered::{ReadOnlyTable, ReadableTable};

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
    pub fn record_firing(&mut self, firing: &Firing<'_>) -> Result<()> {
        let Firing { rule, event, declared, .. } = firing;
        if !self.block.takes(&rule.name, &rule.iri, declared) {
            self.write_block()?;
            // A follower cannot read on before the commit, so it must not be found to be slow yet.
            if self.reader.firing_followers.is_empty() {
                self.forget_firings()?;
            }
        }
        self.retention.last_firing = event.number;
        self.block.push((*event).clone(), &rule.iri, declared);
        Ok(())
    }

    /// Moves the firings of the open block into the tables.
    pub(super) fn write_block(&mut self) -> Result<()> {
        let Some(last) = self.block.last_number() else { return Ok(()) };
        self.firings.insert_new(last, ("", &*self.block.encode()?))?;
        for rule in &self.block.rules {
            self.firings_by_rule.insert_new((&*rule.name, rule.last), ())?;
        }
        self.retention.firings_beyond_rows += self.block.len() as u64 - 1;
        self.block.clear();
        Ok(())
    }

    pub(super) fn forget_firings(&mut self) -> Result<()> {
        let count = self.firings.len()? + self.retention.firings_beyond_rows;
        if is_past_limit(count, self.keep_firings) {
            let excess = count - self.keep_firings;
            let read = self.count_read_firings(excess)?;
            let due = read.max(excess.saturating_sub(FOLLOWED_FIRINGS));
            self.forget_oldest_firings(due, self.keep_firings / 100)?;
        }
        Ok(())
    }

    /// How many of the oldest firings, up to `most`, are in blocks that every follower has read.
    fn count_read_firings(&self, most: u64) -> Result<u64> {
        let followers = &self.reader.firing_followers;
        if followers.is_empty() {
            return Ok(most);
        }
        let last = followers.release(self.retention.last_firing, self.client_timeout);
        let mut rows = self.firings.range(..=last)?;
        let mut count = 0;
        while count < most
            && let Some(row) = rows.next()
        {
            count += Block::count_in(row?.1.value())?;
        }
        Ok(count.min(most))
    }

    /// Up to `slack` of them stay, if that spares cutting a block.
    pub(super) fn forget_oldest_firings(&mut self, mut count: u64, slack: u64) -> Result<()> {
        let mut last_by_rule = BTreeMap::new();
        let mut number = 0;
        while count > 0 {
            let Some((key, row)) = self.firings.range(number..)?.next().transpose()? else { break };
            number = key.value();
            let mut rules = Block::rules_in(row.value())?;
            let size: u64 = rules.iter().map(|rule| rule.count).sum();
            if size <= count {
                drop((key, row));
                self.firings.remove(number)?;
                self.retention.firings_beyond_rows -= size - 1;
            } else if count > slack {
                let mut firings = Block::firings_in(row.value())?;
                drop((key, row));
                let kept = Block::from_iter(firings.split_off(count as usize));
                self.firings.insert(number, ("", &*kept.encode()?))?;
                self.retention.firings_beyond_rows -= count;
                rules = Block::from_iter(firings).rules;
            } else {
                break;
            }
            count = count.saturating_sub(size);
            last_by_rule.extend(rules.into_iter().map(|rule| (rule.name, rule.last)));
        }
        let mut forgotten = self.transaction.open_table(FORGOTTEN_FIRINGS)?;
        for (rule, last) in last_by_rule {
            self.firings_by_rule.retain_in((&*rule, 0)..=(&*rule, last), |_, _| false)?;
            forgotten.insert(&*rule, last)?;
            self.retention.forgotten_firing = self.retention.forgotten_firing.max(last);
        }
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
        let transaction = self.database.begin_read();
        let firings = transaction.open_table(FIRINGS)?;
        let by_rule = transaction.open_table(FIRINGS_BY_RULE)?;
        let forgotten = match rule.as_deref() {
            Some(rule) => {
                let forgotten = transaction.open_table(FORGOTTEN_FIRINGS)?;
                forgotten.get(rule)?.map_or(0, |number| number.value())
            }
            None => Retention::read(&transaction)?.forgotten_firing,
        };
        // A block is filed under its last number, so the one that has `last` may be filed under a higher one.
        let keys: Box<dyn DoubleEndedIterator<Item = Result<u64>>> = match rule.as_deref() {
            Some(rule) => {
                let beyond = by_rule.range((rule, last)..=(rule, u64::MAX))?.next().transpose()?;
                let end = beyond.map_or(last, |(key, _)| key.value().1);
                Box::new(
                    by_rule.range((rule, first)..=(rule, end))?.map(|row| Ok(row?.0.value().1)),
                )
            }
            None => {
                let end =
                    firings.range(last..)?.next().transpose()?.map_or(last, |(key, _)| key.value());
                Box::new(firings.range(first..=end)?.map(|row| Ok(row?.0.value())))
            }
        };
        let is_wanted = |firing: &FiringRecord| {
            (first..=last).contains(&firing.event.number)
                && rule.as_ref().is_none_or(|rule| *rule == firing.event.rule)
        };
        let mut page = Page { items: Vec::new(), next: None, has_gap: forgotten > after };
        let mut bytes_read = 0;
        let mut last_read = 0;
        for key in in_order(keys, is_newest_first) {
            let (block, stored_bytes) = block_of(&firings, key?)?;
            let bytes_of_each = stored_bytes / block.len().max(1);
            for firing in in_order(block.into_iter(), is_newest_first).filter(is_wanted) {
                if page.items.len() >= limit || bytes_read >= PAGE_BYTES {
                    return Ok(Page { next: Some(last_read), ..page });
                }
                last_read = firing.event.number;
                let write = firing.event.trace.write.as_ref();
                if commit.is_none() || commit == write.map(|write| (write.front, write.commit)) {
                    bytes_read += size_of::<Event>() + firing.event.bytes();
                    page.items.push(firing);
                } else {
                    bytes_read += bytes_of_each;
                }
            }
        }
        Ok(page)
    }

    pub fn firing(&self, number: u64) -> Result<Option<FiringRecord>> {
        let firings = self.database.begin_read().open_table(FIRINGS)?;
        Ok(block_of(&firings, number)?.0.into_iter().find(|firing| firing.event.number == number))
    }

    /// The number after which the latest `count` firings come.
    pub fn before_latest(&self, mut count: usize) -> Result<u64> {
        for row in self.database.begin_read().open_table(FIRINGS)?.iter()?.rev() {
            let (_, row) = row?;
            match count.checked_sub(Block::count_in(row.value())? as usize) {
                Some(earlier) => count = earlier,
                None => {
                    let firing = Block::firings_in(row.value())?.into_iter().nth_back(count);
                    return Ok(firing.map_or(0, |firing| firing.event.number));
                }
            }
        }
        Ok(0)
    }

    pub fn count_firings(&self) -> Result<u64> {
        let transaction = self.database.begin_read();
        Ok(transaction.open_table(FIRINGS)?.len()?
            + Retention::read(&transaction)?.firings_beyond_rows)
    }
}

/// The firings of the block that would have this number, and its stored size.
fn block_of(
    firings: &ReadOnlyTable<u64, Row<'static>>,
    number: u64,
) -> Result<(Vec<FiringRecord>, usize)> {
    let Some((_, row)) = firings.range(number..)?.next().transpose()? else {
        return Ok((Vec::new(), 0));
    };
    Ok((Block::firings_in(row.value())?, row.value().1.len()))
}

fn in_order<T>(
    mut items: impl DoubleEndedIterator<Item = T>,
    is_reversed: bool,
) -> impl Iterator<Item = T> {
    from_fn(move || if is_reversed { items.next_back() } else { items.next() })
}
