//! Reads firings and deliveries, a page at a time, beside the writer.

use std::sync::Arc;

use redb::{Database, ReadableDatabase, ReadableTable};

use super::Delivery;
use super::tables::{DEAD, FIRINGS, FIRINGS_BY_RULE, PENDING};
use crate::disk::{Result, decode};
use crate::limits::PAGE_BYTES;

pub struct History(pub(super) Arc<Database>);

pub struct Page<T> {
    pub items: Vec<T>,
    /// The number to go on after, if there is more.
    pub next: Option<u64>,
}

impl History {
    /// The CloudEvents of the firings after a number, oldest first.
    pub fn firings(&self, rule: Option<&str>, after: u64, limit: usize) -> Result<Page<String>> {
        let (transaction, first) = (self.0.begin_read()?, after.saturating_add(1));
        let (firings, by_rule) =
            (transaction.open_table(FIRINGS)?, transaction.open_table(FIRINGS_BY_RULE)?);
        let read = |number: u64| {
            let event =
                firings.get(number)?.map(|entry| entry.value().1.to_owned()).unwrap_or_default();
            Ok((number, event.len(), event))
        };
        match rule {
            Some(rule) => page(
                by_rule.range((rule, first)..=(rule, u64::MAX))?.map(|it| read(it?.0.value().1)),
                limit,
            ),
            None => page(firings.range(first..)?.map(|entry| read(entry?.0.value())), limit),
        }
    }

    /// Dead letters or pending deliveries, oldest first, each with its action's id.
    pub fn deliveries(
        &self,
        dead: bool,
        after: u64,
        limit: usize,
    ) -> Result<Page<(String, Delivery)>> {
        let table = self.0.begin_read()?.open_table(if dead { DEAD } else { PENDING })?;
        let entries = table.range((after.saturating_add(1), "")..)?.map(|entry| {
            let (key, bytes) = entry?;
            let (number, action) = key.value();
            Ok((number, bytes.value().len(), (action.to_owned(), decode(bytes.value())?)))
        });
        page(entries, limit)
    }
}

/// Takes items with their numbers and sizes. Those of one number stay on one page.
fn page<T>(
    entries: impl Iterator<Item = Result<(u64, usize, T)>>,
    limit: usize,
) -> Result<Page<T>> {
    let (mut items, mut bytes, mut last) = (Vec::new(), 0, 0);
    for entry in entries {
        let (number, size, item) = entry?;
        if number != last && (items.len() >= limit || bytes >= PAGE_BYTES) {
            return Ok(Page { items, next: Some(last) });
        }
        items.push(item);
        (bytes, last) = (bytes + size, number);
    }
    Ok(Page { items, next: None })
}
