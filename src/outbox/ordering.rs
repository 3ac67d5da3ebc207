//! Puts deliveries into their tables and takes them out, so that exactly the first delivery of each
//! ordering key is in the table of those that are ready.
//!
//! A dead letter that has run out of time stays in its key's order, and is never ready. So the later ones wait.

use triplewire_sparql::term::{Name, Time};

use super::delivery::OWN_UPDATES;
use super::schedule::ready_keys_of;
use super::tables::{DEAD, NEVER_DUE};
use super::{Delivery, OrderingKey, OutboxTxn};
use crate::disk::buffered::ReadableTable;
use crate::disk::{Result, decode, encode};

/// A position by the due time has that time in the high bits, and counts those of one millisecond in this many.
const COUNTER_BITS: u32 = 20;

/// Where a delivery stands among those of its ordering key.
#[derive(Clone, Copy)]
struct Rank {
    due: i64,
    position: u64,
    id: u64,
}

impl Rank {
    fn of(delivery: &Delivery) -> Self {
        let due = if delivery.is_dead() { NEVER_DUE } else { delivery.due().0 };
        // The rows and the later actions of one firing come before the next firing.
        Self {
            due,
            position: delivery.position.unwrap_or(delivery.firing.event.number),
            id: delivery.id,
        }
    }
}

impl OutboxTxn<'_> {
    /// Stores a delivery as pending or as a dead letter.
    pub(super) fn insert(&mut self, delivery: &mut Delivery) -> Result<()> {
        if delivery.is_dead() {
            delivery.arrival = self.outbox.progress.offsets.next_arrival();
            self.transaction.open_table(DEAD)?.insert(delivery.id, &*encode(delivery)?)?;
        } else {
            self.pending.insert_new(delivery.id, &*encode(delivery)?)?;
        }
        self.outbox.progress.count_failure(delivery, 1);
        let Some(action) = &delivery.action else { return Ok(()) };
        *self.outbox.progress.backlog.entry(action.clone()).or_default() += 1;
        if !delivery.is_in_order() {
            return Ok(());
        }
        let key = delivery.ordering_key;
        let rank = Rank::of(delivery);
        let first = self.first_of(key)?;
        self.ordered.insert_new((key, rank.position, rank.id), rank.due)?;
        if let Some(first) = first {
            if (first.position, first.id) < (rank.position, rank.id) {
                return Ok(());
            }
            self.unmark_ready(&self.action_of(key, first, action)?, first)?;
        }
        self.mark_ready(action, key, rank)
    }

    /// Takes a delivery out, whether it is pending or dead.
    pub(super) fn remove(&mut self, id: u64) -> Result<Option<Delivery>> {
        if let Some(delivery) = self.remove_pending(id)? {
            return Ok(Some(delivery));
        }
        let removed = self.transaction.open_table(DEAD)?.remove(id)?.map(|row| decode(row.value()));
        self.leave_order(removed.transpose()?)
    }

    pub(super) fn remove_pending(&mut self, id: u64) -> Result<Option<Delivery>> {
        let removed = self.pending.remove(id)?.map(|row| decode(row.value())).transpose()?;
        self.leave_order(removed)
    }

    /// Lets the next delivery of the ordering key go, after one that has been taken out.
    fn leave_order(&mut self, removed: Option<Delivery>) -> Result<Option<Delivery>> {
        let Some(delivery) = &removed else { return Ok(None) };
        self.note_removed(delivery.id);
        self.outbox.progress.count_failure(delivery, -1);
        let Some(action) = &delivery.action else { return Ok(removed) };
        self.shrink_backlog(action);
        if delivery.is_in_order() {
            let key = delivery.ordering_key;
            let rank = Rank::of(delivery);
            self.ordered.remove((key, rank.position, rank.id))?;
            if (self.unmark_ready(action, rank)? || delivery.is_dead())
                && let Some(next) = self.first_of(key)?
            {
                self.mark_ready(&self.action_of(key, next, action)?, key, next)?;
            }
        }
        Ok(removed)
    }

    /// The position of a delivery that goes by the time when it is due, behind all of its key that are due no later.
    pub(super) fn due_position(
        &mut self,
        key: OrderingKey,
        not_before: Time,
        now: Time,
    ) -> Result<u64> {
        let latest = &mut self.outbox.progress.offsets.latest_update;
        *latest = now.max(*latest);
        let due = (not_before.max(*latest).0 as u64).min(u64::MAX >> COUNTER_BITS);
        let first = due << COUNTER_BITS;
        let last = first | ((1 << COUNTER_BITS) - 1);
        let mut taken = self.ordered.range((key, first, 0)..=(key, last, u64::MAX))?;
        Ok(taken.next_back().transpose()?.map_or(first, |(key, _)| key.value().1.min(last - 1) + 1))
    }

    /// The ids of an action's deliveries that are first for their keys, and wait for some time.
    pub(super) fn postponed(&self, action: &str) -> Result<Vec<u64>> {
        let rows = self.ready.range((action, 1, 0, 0)..=*ready_keys_of(action).end())?;
        rows.map(|row| Ok(row?.0.value().3)).collect()
    }

    fn first_of(&self, key: OrderingKey) -> Result<Option<Rank>> {
        let mut rows = self.ordered.range((key, 0, 0)..=(key, u64::MAX, u64::MAX))?;
        let Some((key, due)) = rows.next().transpose()? else { return Ok(None) };
        let (_, position, id) = key.value();
        Ok(Some(Rank { due: due.value(), position, id }))
    }

    /// Only the updates of the server's own dataset share their key with other actions.
    fn action_of(&self, key: OrderingKey, rank: Rank, action_of_key: &Name) -> Result<Name> {
        let row = if key == OWN_UPDATES { self.pending.get(rank.id)? } else { None };
        let delivery = row.map(|row| decode::<Delivery>(row.value())).transpose()?;
        Ok(delivery.and_then(|delivery| delivery.action).unwrap_or_else(|| action_of_key.clone()))
    }

    fn mark_ready(&mut self, action: &Name, key: OrderingKey, rank: Rank) -> Result<()> {
        if rank.due != NEVER_DUE {
            self.outbox.schedule.offer(action, Time(rank.due));
            self.ready.insert((&**action, rank.due, rank.position, rank.id), key)?;
        }
        Ok(())
    }

    /// Returns whether the delivery was marked.
    fn unmark_ready(&mut self, action: &str, rank: Rank) -> Result<bool> {
        Ok(self.ready.remove((action, rank.due, rank.position, rank.id))?.is_some())
    }

    fn shrink_backlog(&mut self, action: &Name) {
        let backlog = &mut self.outbox.progress.backlog;
        if let Some(count @ 2..) = backlog.remove(action) {
            backlog.insert(action.clone(), count - 1);
        }
    }
}
