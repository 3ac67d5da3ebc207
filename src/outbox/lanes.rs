//! Puts deliveries into their tables and takes them out, so that the first of each lane has a turn.

use redb::ReadableTable;
use triplewire_sparql::term::{Name, Time};

use super::schedule::turns_of;
use super::tables::DEAD;
use super::{Delivery, Failure, OrderingKey, OutboxTxn};
use crate::disk::{Result, decode, encode};

impl OutboxTxn<'_> {
    pub(super) fn put(&mut self, delivery: &Delivery) -> Result<()> {
        let bytes = encode(delivery)?;
        if let Some(action) = &delivery.action {
            *self.progress().backlog.entry(action.clone()).or_default() += 1;
        }
        let (Some(action), None | Some(Failure { retry_at: Some(_), .. })) =
            (&delivery.action, &delivery.failure)
        else {
            return Ok(self
                .transaction
                .open_table(DEAD)?
                .insert(delivery.id, &*bytes)
                .map(drop)?);
        };
        let (first, place @ (lane, firing, id)) = (self.first(delivery.lane)?, delivery.place());
        self.pending.insert(id, &*bytes)?;
        self.lanes.insert(place, delivery.due().0)?;
        match first {
            Some((_, earlier, its_id)) if (earlier, its_id) < (firing, id) => return Ok(()),
            Some((due, firing, id)) => drop(self.turns.remove((&**action, due, firing, id))?),
            None => {}
        }
        self.give_turn(action, lane, (delivery.due().0, firing, id))
    }

    /// Takes a delivery out, whether it waits or is dead, and lets its lane go on.
    pub(super) fn take(&mut self, id: u64) -> Result<Option<Delivery>> {
        if let Some(delivery) = self.take_pending(id)? {
            return Ok(Some(delivery));
        }
        let dead = self
            .transaction
            .open_table(DEAD)?
            .remove(id)?
            .map(|it| decode(it.value()))
            .transpose()?;
        Ok(dead.inspect(|delivery| self.uncount(delivery)))
    }

    pub(super) fn take_pending(&mut self, id: u64) -> Result<Option<Delivery>> {
        let taken =
            self.pending.remove(id)?.map(|it| decode::<Delivery>(it.value())).transpose()?;
        if let Some(delivery @ Delivery { action: Some(action), .. }) = &taken {
            let place @ (lane, firing, _) = delivery.place();
            self.uncount(delivery);
            self.lanes.remove(place)?;
            if self.turns.remove((&**action, delivery.due().0, firing, id))?.is_some()
                && let Some(next) = self.first(lane)?
            {
                self.give_turn(action, lane, next)?;
            }
        }
        Ok(taken)
    }

    /// The first deliveries of those of an action's lanes that wait for some time.
    pub(super) fn postponed(&self, action: &str) -> Result<Vec<u64>> {
        let turns = self.turns.range((action, 1, 0, 0)..=*turns_of(action).end())?;
        turns.map(|entry| Ok(entry?.0.value().3)).collect()
    }

    /// The due time, the firing and the id of a lane's first delivery.
    fn first(&self, lane: OrderingKey) -> Result<Option<(i64, u64, u64)>> {
        let first =
            self.lanes.range((lane, 0, 0)..=(lane, u64::MAX, u64::MAX))?.next().transpose()?;
        Ok(first.map(|(place, due)| (due.value(), place.value().1, place.value().2)))
    }

    fn give_turn(
        &mut self,
        action: &Name,
        lane: OrderingKey,
        (due, firing, id): (i64, u64, u64),
    ) -> Result<()> {
        self.outbox.schedule.offer(action, Time(due));
        Ok(self.turns.insert((&**action, due, firing, id), lane).map(drop)?)
    }

    fn uncount(&mut self, delivery: &Delivery) {
        let backlog = &mut self.progress().backlog;
        if let Some(action) = &delivery.action
            && let Some(count @ 2..) = backlog.remove(action)
        {
            backlog.insert(action.clone(), count - 1);
        }
    }
}
