//! Reads a page of the kept firings that pass a filter.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use triplewire_engine::event::{Event, FrontId};
use triplewire_engine::search::{Facet, Search, Token};
use triplewire_sparql::term::Name;

use super::firings::block_of;
use super::page::{in_order, numbers_after};
use super::tables::{FIRING_SEGMENTS, FIRINGS, FIRINGS_BY_RULE, FORGOTTEN_FIRINGS};
use super::{FiringRecord, HistoryReader, Page, Retention, Segment};
use crate::config::PAGE_BYTES;
use crate::disk::Result;
use crate::disk::buffered::{ReadOnlyTable, ReadableTable, Row, Value};

/// Which firings to read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FiringFilter {
    pub rule: Option<Name>,
    /// Only the firings for which this was the last write that led to them.
    pub commit: Option<(Option<FrontId>, u64)>,
    pub search: Search,
    /// The number to go on from, or 0.
    pub after: u64,
    pub is_newest_first: bool,
}

/// Numbers that each lead to a block of firings, lowest first.
type Numbers<'t> = Box<dyn DoubleEndedIterator<Item = Result<u64>> + 't>;

/// The tokens that the search index has for a rule and a commit.
pub(super) fn tokens(rule: Option<&Name>, commit: Option<u64>) -> impl Iterator<Item = Token> {
    let rule = rule.map(|rule| Facet::Rule.token(rule.as_bytes()));
    rule.into_iter().chain(commit.map(|commit| Facet::Commit.token(commit.to_be_bytes())))
}

impl FiringFilter {
    fn needs_search_index(&self) -> bool {
        self.commit.is_some() || !self.search.finds_all()
    }

    fn passes(&self, event: &Event) -> bool {
        let write = event.trace.write.as_ref().map(|write| (write.front, write.commit));
        self.rule.as_ref().is_none_or(|rule| *rule == event.rule)
            && (self.commit.is_none() || self.commit == write)
            && self.search.finds(event.time, event.all_fields())
    }
}

impl HistoryReader {
    /// All firings after a number, as far as a page goes.
    pub fn firings(&self, after: u64) -> Result<Page<FiringRecord>> {
        self.choose(&FiringFilter { after, ..FiringFilter::default() }, usize::MAX)
    }

    pub fn choose(&self, filter: &FiringFilter, limit: usize) -> Result<Page<FiringRecord>> {
        let transaction = self.database.begin_read();
        let firings = transaction.open_table(FIRINGS)?;
        let by_rule = transaction.open_table(FIRINGS_BY_RULE)?;
        let segments = transaction.open_table(FIRING_SEGMENTS)?;
        let forgotten = match filter.rule.as_deref() {
            Some(rule) => {
                let forgotten = transaction.open_table(FORGOTTEN_FIRINGS)?;
                forgotten.get(rule)?.map_or(0, |number| number.value())
            }
            None => Retention::read(&transaction)?.forgotten_firing,
        };
        let (first, last) = numbers_after(filter.after, filter.is_newest_first).into_inner();
        let first = first.max(forgotten + 1);
        let last_segment = if filter.needs_search_index() { segments.last()? } else { None };
        let last_indexed = last_segment.map_or(0, |(number, _)| number.value());
        let indexed = in_segments(&segments, filter, first..=last.min(last_indexed))?;
        let unindexed = first.max(last_indexed + 1)..=last;
        let unindexed = match filter.rule.as_deref() {
            Some(rule) => blocks_of_rule(&by_rule, rule, unindexed)?,
            None => Box::new(rows_with(&firings, unindexed)?.map(|row| Ok(row?.0.value()))),
        };

        let mut page = Page { items: Vec::new(), next: None, has_gap: forgotten > filter.after };
        let mut bytes_read = 0;
        let mut last_read = 0;
        let mut last_block = None::<RangeInclusive<u64>>;
        for number in in_order(indexed.chain(unindexed), filter.is_newest_first) {
            let number = number?;
            if last_block.as_ref().is_some_and(|block| block.contains(&number)) {
                continue;
            }
            let (mut block, stored_bytes) = block_of(&firings, number)?;
            let ends = block.first().zip(block.last());
            last_block = ends.map(|(first, last)| first.event.number..=last.event.number);
            let bytes_of_each = stored_bytes / block.len().max(1);
            block.retain(|firing| (first..=last).contains(&firing.event.number));
            for firing in in_order(block.into_iter(), filter.is_newest_first) {
                let passes = filter.passes(&firing.event);
                if bytes_read >= PAGE_BYTES || (passes && page.items.len() >= limit) {
                    return Ok(Page { next: Some(last_read), ..page });
                }
                if page.items.len() < limit {
                    last_read = firing.event.number;
                }
                if passes {
                    bytes_read += size_of::<Event>() + firing.event.bytes();
                    page.items.push(firing);
                } else {
                    bytes_read += bytes_of_each;
                }
            }
        }
        Ok(page)
    }
}

/// The numbers of the indexed firings that may pass a filter.
fn in_segments<'t>(
    segments: &'t ReadOnlyTable<u64, &'static [u8]>,
    FiringFilter { rule, commit, search, .. }: &'t FiringFilter,
    numbers: RangeInclusive<u64>,
) -> Result<Numbers<'t>> {
    let own = tokens(rule.as_ref(), commit.map(|(_, number)| number));
    let tokens = Vec::from_iter(own.chain(search.token()));
    Ok(Box::new(rows_with(segments, numbers.clone())?.flat_map(move |row| {
        match row.and_then(|(_, bytes)| Ok(Segment::new(bytes.value())?.find(&tokens, search))) {
            Ok(found) => found.into_iter().filter(|own| numbers.contains(own)).map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    })))
}

fn blocks_of_rule<'t>(
    by_rule: &'t ReadOnlyTable<(&'static str, u64), ()>,
    rule: &str,
    numbers: RangeInclusive<u64>,
) -> Result<Numbers<'t>> {
    let (first, last) = numbers.into_inner();
    if first > last {
        return Ok(Box::new(std::iter::empty()));
    }
    let beyond = by_rule.range((rule, last)..=(rule, u64::MAX))?.next().transpose()?;
    let end = beyond.map_or(last, |(key, _)| key.value().1);
    Ok(Box::new(by_rule.range((rule, first)..=(rule, end))?.map(|row| Ok(row?.0.value().1))))
}

/// The rows that have some of these firings. Each is filed under the number of its last one.
fn rows_with<V: Value>(
    table: &ReadOnlyTable<u64, V>,
    numbers: RangeInclusive<u64>,
) -> Result<impl DoubleEndedIterator<Item = Result<Row<'_, u64, V>>>> {
    let (first, last) = numbers.into_inner();
    if first > last {
        return Ok(None.into_iter().flatten());
    }
    let end = table.range(last..)?.next().transpose()?.map_or(last, |(key, _)| key.value());
    Ok(Some(table.range(first..=end)?).into_iter().flatten())
}
