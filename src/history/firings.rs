//! Keeps the latest firings, with their search index.

use std::collections::BTreeMap;

use triplewire_engine::engine::Firing;
use triplewire_engine::event::Event;
use triplewire_sparql::term::Name;

use super::block::{Block, Row};
use super::firing_search::tokens;
use super::tables::{FIRING_SEGMENTS, FIRINGS, FORGOTTEN_FIRINGS};
use super::{FiringRecord, HistoryReader, HistoryTxn, Retention, is_past_limit};
use crate::config::FOLLOWED_FIRINGS;
use crate::disk::Result;
use crate::disk::buffered::{ReadOnlyTable, ReadableTable};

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
        self.index(event)
    }

    fn index(&mut self, event: &Event) -> Result<()> {
        let commit = event.trace.write.as_ref().map(|write| write.commit);
        self.unindexed.push(event.number, event, tokens(Some(&event.rule), commit));
        if self.unindexed.is_full() {
            let mut segments = self.transaction.open_table(FIRING_SEGMENTS)?;
            segments.insert_new(event.number, &*self.unindexed.finish())?;
        }
        Ok(())
    }

    /// Indexes the firings after the last segment. Those are all in a backup, and in a directory of format 1.
    pub fn resume_index(&mut self) -> Result<()> {
        let last =
            self.transaction.open_table(FIRING_SEGMENTS)?.last()?.map(|(key, _)| key.value());
        let mut next = last.unwrap_or(0) + 1;
        loop {
            let Some((key, row)) = self.firings.range(next..)?.next().transpose()? else {
                return Ok(());
            };
            let (end, firings) = (key.value(), Block::firings_in(row.value())?);
            drop((key, row));
            for firing in firings.iter().filter(|firing| firing.event.number >= next) {
                self.index(&firing.event)?;
            }
            next = end + 1;
        }
    }

    pub fn has_firing_of(&self, rule: &str) -> Result<bool> {
        let mut blocks = self.firings_by_rule.range((rule, 0)..=(rule, u64::MAX))?;
        Ok(blocks.next().is_some() || self.block.rules.iter().any(|own| own.name == rule))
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
        let mut segments = self.transaction.open_table(FIRING_SEGMENTS)?;
        segments.retain_in(..=self.retention.forgotten_firing, |_, _| false)
    }
}

impl HistoryReader {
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

    pub fn count_firings_by_rule(&self) -> Result<BTreeMap<Name, u64>> {
        let mut counts = BTreeMap::new();
        for row in self.database.begin_read().open_table(FIRINGS)?.iter()? {
            for rule in Block::rules_in(row?.1.value())? {
                *counts.entry(rule.name).or_default() += rule.count;
            }
        }
        Ok(counts)
    }

    pub fn count_firings(&self) -> Result<u64> {
        let transaction = self.database.begin_read();
        Ok(transaction.open_table(FIRINGS)?.len()?
            + Retention::read(&transaction)?.firings_beyond_rows)
    }
}

/// The firings of the block that would have this number, and its stored size.
pub(super) fn block_of(
    firings: &ReadOnlyTable<u64, Row<'static>>,
    number: u64,
) -> Result<(Vec<FiringRecord>, usize)> {
    let Some((_, row)) = firings.range(number..)?.next().transpose()? else {
        return Ok((Vec::new(), 0));
    };
    Ok((Block::firings_in(row.value())?, row.value().1.len()))
}
