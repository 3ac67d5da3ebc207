//! Indexes the deliveries that stay, and reads a page of those that pass a filter.
//!
//! Most deliveries end at once, so they are indexed only when enough of them are there to fill a segment. A segment goes
//! when the last of its deliveries does.

use serde::{Deserialize, Serialize};
use triplewire_engine::search::{Facet, Search, Token};
use triplewire_sparql::term::Name;

use super::tables::{DEAD, DELIVERY_SEGMENTS, PENDING};
use super::{Delivery, OutboxReader, OutboxTxn};
use crate::config::{PAGE_BYTES, SEGMENT_ITEMS};
use crate::disk::buffered::ReadableTable;
use crate::disk::{Result, decode};
use crate::history::{Page, Segment, SegmentBuilder};

/// Which deliveries to read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct DeliveryFilter {
    /// Whether they are the dead letters, and not the pending ones.
    pub dead: bool,
    /// See [`Delivery::rule`]. An empty list stands for all rules.
    pub rules: Vec<Name>,
    /// The id of an action.
    pub action: Option<Name>,
    /// Only the events that a rule has set aside.
    pub set_aside: bool,
    /// It goes by the time and the fields of the firing.
    pub search: Search,
}

/// How far the search index has got.
#[derive(Default)]
pub(super) struct IndexProgress {
    /// The key of its last segment, or a higher id.
    last_indexed: u64,
    /// The id of the last delivery when it last looked for enough new ones.
    looked_at: Option<u64>,
}

fn tokens(rule: Option<&Name>, action: Option<&Name>, set_aside: bool) -> Vec<Token> {
    let rule = rule.map(|rule| Facet::Rule.token(rule.as_bytes()));
    let action = action.map(|action| Facet::Action.token(action.as_bytes()));
    [rule, action, set_aside.then(|| Facet::SetAside.token("event"))]
        .into_iter()
        .flatten()
        .collect()
}

impl DeliveryFilter {
    fn passes(&self, delivery: &Delivery) -> bool {
        let event = &delivery.firing.event;
        (self.rules.is_empty() || self.rules.contains(delivery.rule()))
            && (self.action.is_none() || self.action == delivery.action)
            && (!self.set_aside || delivery.set_aside_by.is_some())
            && self.search.finds(event.time, event.all_fields())
    }

    /// The ids of those deliveries of a segment that may pass, lowest first.
    fn candidates(&self, segment: &Segment<'_>) -> Vec<u64> {
        let rules = self.rules.iter().map(Some).chain(self.rules.is_empty().then_some(None));
        let mut ids = Vec::from_iter(rules.flat_map(|rule| {
            let mut tokens = tokens(rule, self.action.as_ref(), self.set_aside);
            tokens.extend(self.search.token());
            segment.find(&tokens, &self.search)
        }));
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

impl OutboxTxn<'_> {
    /// Notes that a delivery has left its table, to which it may come back in this transaction.
    pub(super) fn note_removed(&mut self, id: u64) {
        if id <= self.outbox.index.last_indexed {
            self.removed_from_index.push(id);
        }
    }

    pub(super) fn update_index(&mut self) -> Result<()> {
        self.drop_empty_segments()?;
        let progress = &self.outbox.progress;
        let last = progress.offsets.last_delivery;
        let period = SEGMENT_ITEMS as u64 / 2 * progress.cluster.id_stride();
        if self.outbox.index.looked_at.is_none_or(|id| last >= id + period) {
            self.outbox.index.looked_at = Some(last);
            while self.add_segment()? {}
        }
        Ok(())
    }

    /// Tells whether there were enough deliveries for one.
    fn add_segment(&mut self) -> Result<bool> {
        let mut segments = self.transaction.open_table(DELIVERY_SEGMENTS)?;
        let dead = self.transaction.open_table(DEAD)?;
        let after = segments.last()?.map_or(0, |(id, _)| id.value());
        self.outbox.index.last_indexed = after;
        let mut rows = Vec::new();
        for table in [&self.pending, &dead] {
            for row in table.range(after + 1..)?.take(SEGMENT_ITEMS) {
                rows.push(row?);
            }
        }
        if rows.len() < SEGMENT_ITEMS {
            return Ok(false);
        }
        rows.sort_by_key(|(id, _)| id.value());
        let mut builder = SegmentBuilder::default();
        for (_, bytes) in rows {
            let delivery: Delivery = decode(bytes.value())?;
            let set_aside = delivery.set_aside_by.is_some();
            let tokens = tokens(Some(delivery.rule()), delivery.action.as_ref(), set_aside);
            builder.push(delivery.id, &delivery.firing.event, tokens);
            if builder.is_full() {
                segments.insert_new(delivery.id, &*builder.finish())?;
                break;
            }
        }
        Ok(true)
    }

    fn drop_empty_segments(&mut self) -> Result<()> {
        self.removed_from_index.sort_unstable();
        let mut last_checked = 0;
        for id in std::mem::take(&mut self.removed_from_index) {
            if id <= last_checked {
                continue;
            }
            let mut segments = self.transaction.open_table(DELIVERY_SEGMENTS)?;
            let Some((last, bytes)) = segments.range(id..)?.next().transpose()? else { break };
            let ids = Segment::new(bytes.value())?.first_number()..=last.value();
            last_checked = last.value();
            drop((last, bytes));
            // Deliveries mostly end in the order of their ids.
            if self.pending.range(ids.clone())?.next_back().is_none()
                && self.transaction.open_table(DEAD)?.range(ids)?.next_back().is_none()
            {
                segments.remove(last_checked)?;
            }
        }
        Ok(())
    }
}

impl OutboxReader {
    /// The deliveries after an id that pass a filter, oldest first.
    pub fn find_deliveries(
        &self,
        filter: &DeliveryFilter,
        after: u64,
        limit: usize,
    ) -> Result<Page<Delivery>> {
        let transaction = self.database.begin_read();
        let table = transaction.open_table(if filter.dead { DEAD } else { PENDING })?;
        let segments = transaction.open_table(DELIVERY_SEGMENTS)?;
        let mut page = Page { items: Vec::<Delivery>::new(), next: None, has_gap: false };
        let mut bytes_read = 0;
        let mut last_read = after;
        while let Some((first, _)) =
            table.range(last_read.saturating_add(1)..)?.next().transpose()?
        {
            let first = first.value();
            let (ids, last) = match segments.range(first..)?.next().transpose()? {
                Some((last, bytes)) => {
                    (filter.candidates(&Segment::new(bytes.value())?), last.value())
                }
                None => (vec![first], first),
            };
            for id in ids.into_iter().filter(|id| *id >= first) {
                let Some(bytes) = table.get(id)? else { continue };
                let delivery = decode(bytes.value())?;
                let passes = filter.passes(&delivery);
                if bytes_read >= PAGE_BYTES || (passes && page.items.len() >= limit) {
                    let last_item = page.items.last().filter(|_| page.items.len() >= limit);
                    return Ok(Page {
                        next: Some(last_item.map_or(last_read, |own| own.id)),
                        ..page
                    });
                }
                bytes_read += bytes.value().len();
                last_read = id;
                page.items.extend(passes.then_some(delivery));
            }
            last_read = last;
        }
        Ok(page)
    }
}
