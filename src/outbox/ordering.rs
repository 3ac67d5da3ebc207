//! Puts deliveries into their tables and takes them out, so that exactly the first delivery of each
//! ordering key is in the table of those that are ready.

use redb::ReadableTable;
use triplewire_sparql::term::{Name, Time};

use super::schedule::ready_keys_of;
use super::tables::DEAD;
use super::{Delivery, OrderingKey, OutboxTxn};
use crate::disk::{Result, decode, encode};

/// Where a delivery stands among those of its action.
#[derive(Clone, Copy)]
struct Rank {
    due: i64,
    firing: u64,
    id: u64,
}

impl Rank {
    fn of(delivery: &Delivery) -> Self {
        Self { due: delivery.due().0, firing: delivery.firing.event.number, id: delivery.id }
    }
}

impl OutboxTxn<'_> {
    /// Stores a delivery as pending or as a dead letter.
    pub(super) fn insert(&mut self, delivery: &Delivery) -> Result<()> {
        let bytes = encode(delivery)?;
        if let Some(action) = &delivery.action {
            *self.outbox.progress.backlog.entry(action.clone()).or_default() += 1;
        }
        let Some(action) = delivery.action.as_ref().filter(|_| !delivery.is_dead()) else {
            self.transaction.open_table(DEAD)?.insert(delivery.id, &*bytes)?;
            return Ok(());
        };
        let rank = Rank::of(delivery);
        let first = self.first_of(delivery.ordering_key)?;
        self.pending.insert(rank.id, &*bytes)?;
        // The rows and the later actions of one firing come before the next firing.
        self.ordered.insert((delivery.ordering_key, rank.firing, rank.id), rank.due)?;
        if let Some(first) = first {
            if (first.firing, first.id) < (rank.firing, rank.id) {
                return Ok(());
            }
            self.unmark_ready(action, first)?;
        }
        self.mark_ready(action, delivery.ordering_key, rank)
    }

    /// Takes a delivery out, whether it is pending or dead.
    pub(super) fn remove(&mut self, id: u64) -> Result<Option<Delivery>> {
        if let Some(delivery) = self.remove_pending(id)? {
            return Ok(Some(delivery));
        }
        let mut dead = self.transaction.open_table(DEAD)?;
        let Some(row) = dead.remove(id)? else { return Ok(None) };
        let delivery: Delivery = decode(row.value())?;
        if let Some(action) = &delivery.action {
            self.shrink_backlog(action);
        }
        Ok(Some(delivery))
    }

    /// Takes a pending delivery out, and lets the next one of its ordering key go.
    pub(super) fn remove_pending(&mut self, id: u64) -> Result<Option<Delivery>> {
        let removed =
            self.pending.remove(id)?.map(|row| decode::<Delivery>(row.value())).transpose()?;
        if let Some(delivery @ Delivery { action: Some(action), .. }) = &removed {
            let rank = Rank::of(delivery);
            self.shrink_backlog(action);
            self.ordered.remove((delivery.ordering_key, rank.firing, id))?;
            if self.unmark_ready(action, rank)?
                && let Some(next) = self.first_of(delivery.ordering_key)?
            {
                self.mark_ready(action, delivery.ordering_key, next)?;
            }
        }
        Ok(removed)
    }

    /// The ids of an action's deliveries that are first for their keys, and wait for some time.
    pub(super) fn postponed(&self, action: &str) -> Result<Vec<u64>> {
        let rows = self.ready.range((action, 1, 0, 0)..=*ready_keys_of(action).end())?;
        rows.map(|row| Ok(row?.0.value().3)).collect()
    }

    fn first_of(&self, key: OrderingKey) -> Result<Option<Rank>> {
        let mut rows = self.ordered.range((key, 0, 0)..=(key, u64::MAX, u64::MAX))?;
        let Some((key, due)) = rows.next().transpose()? else { return Ok(None) };
        let (_, firing, id) = key.value();
        Ok(Some(Rank { due: due.value(), firing, id }))
    }

    fn mark_ready(&mut self, action: &Name, key: OrderingKey, rank: Rank) -> Result<()> {
        self.outbox.schedule.offer(action, Time(rank.due));
        self.ready.insert((&**action, rank.due, rank.firing, rank.id), key)?;
        Ok(())
    }

    /// Returns whether the delivery was marked.
    fn unmark_ready(&mut self, action: &str, rank: Rank) -> Result<bool> {
        Ok(self.ready.remove((action, rank.due, rank.firing, rank.id))?.is_some())
    }

    fn shrink_backlog(&mut self, action: &Name) {
        let backlog = &mut self.outbox.progress.backlog;
        if let Some(count @ 2..) = backlog.remove(action) {
            backlog.insert(action.clone(), count - 1);
        }
    }
}
