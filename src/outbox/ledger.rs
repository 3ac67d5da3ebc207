//! Changes the outbox within one transaction.

use std::sync::Arc;

use redb::{ReadableTable, ReadableTableMetadata, Table, WriteTransaction};

use super::cloud_event::cloud_event;
use super::delivery::lane;
use super::tables::{ACTIONS, DEAD, FIRINGS, FIRINGS_BY_RULE, LANES, PENDING, RECORDED};
use super::{Delivery, Failure, Lane, Outbox, Outcome};
use crate::disk::{Result, decode, encode};
use crate::engine::Firing;
use crate::rules::Action;

pub struct Ledger<'t> {
    outbox: &'t mut Outbox,
    transaction: &'t WriteTransaction,
    firings: Table<'t, u64, (&'static str, &'static str)>,
    by_rule: Table<'t, (&'static str, u64), ()>,
    pending: Table<'t, (u64, &'static str), &'static [u8]>,
    lanes: Table<'t, (Lane, u64), &'static str>,
}

impl<'t> Ledger<'t> {
    pub(super) fn open(outbox: &'t mut Outbox, transaction: &'t WriteTransaction) -> Result<Self> {
        Ok(Self {
            outbox,
            transaction,
            firings: transaction.open_table(FIRINGS)?,
            by_rule: transaction.open_table(FIRINGS_BY_RULE)?,
            pending: transaction.open_table(PENDING)?,
            lanes: transaction.open_table(LANES)?,
        })
    }

    /// Keeps a firing and queues its actions. Gives its CloudEvent, unless it was recorded before.
    pub fn record(&mut self, firing: &Firing<'_>) -> Result<Option<String>> {
        let Some(delivery) = self.first_sight(firing) else { return Ok(None) };
        let (number, rule) = (firing.number, firing.rule);
        if firing.stage.is_none() {
            self.firings.insert(number, (&*rule.name, &*delivery.event))?;
            self.by_rule.insert((&*rule.name, number), ())?;
        }
        for action in firing.actions {
            let lane = lane(action, &rule.name, &firing.event.fields.key(&rule.key));
            self.pending.insert((number, &**action), &*encode(&delivery)?)?;
            self.lanes.insert((lane, number), &**action)?;
            self.outbox.schedule.add(action, lane, (delivery.due(), number));
        }
        Ok(Some(delivery.event))
    }

    /// Keeps, as a dead letter, what might have been a firing had its trigger's query not failed.
    pub fn record_undecided(&mut self, firing: &Firing<'_>, error: String) -> Result<()> {
        if let Some(mut delivery) = self.first_sight(firing) {
            delivery.failure = Some(Failure {
                attempts: 1,
                first_attempt: firing.event.time,
                error,
                retry_at: None,
            });
            self.transaction.open_table(DEAD)?.insert((firing.number, ""), &*encode(&delivery)?)?;
        }
        Ok(())
    }

    /// The tables may be ahead of the snapshot, so recovery can bring a firing a second time.
    fn first_sight(&mut self, firing: &Firing<'_>) -> Option<Delivery> {
        (firing.number > self.outbox.recorded).then(|| {
            self.outbox.recorded = firing.number;
            Delivery {
                number: firing.number,
                event: cloud_event(&self.outbox.directory, firing),
                failure: None,
            }
        })
    }

    pub fn settle(&mut self, outcome: Outcome) -> Result<()> {
        let Outcome { lane, action, delivered, failed } = outcome;
        for number in delivered {
            self.take(lane, number, &action)?;
        }
        if let Some((number, failure)) = failed
            && let Some(bytes) = self.take(lane, number, &action)?
        {
            let is_dead = failure.retry_at.is_none();
            let bytes = encode(&Delivery { failure: Some(failure), ..decode(&bytes)? })?;
            if is_dead {
                self.transaction.open_table(DEAD)?.insert((number, &*action), &*bytes)?;
            } else {
                self.pending.insert((number, &*action), &*bytes)?;
                self.lanes.insert((lane, number), &*action)?;
            }
        }
        self.outbox.schedule.remove(&action, lane);
        self.schedule_first(lane..=lane).map(drop)
    }

    fn take(&mut self, lane: Lane, number: u64, action: &str) -> Result<Option<Vec<u8>>> {
        self.lanes.remove((lane, number))?;
        Ok(self.pending.remove((number, action))?.map(|bytes| bytes.value().to_vec()))
    }

    /// Queues the first of these lanes that has a delivery, and tells which that is.
    pub(super) fn schedule_first(
        &mut self,
        lanes: std::ops::RangeInclusive<Lane>,
    ) -> Result<Option<Lane>> {
        let mut entries = self.lanes.range((*lanes.start(), 0)..=(*lanes.end(), u64::MAX))?;
        let Some((key, action)) = entries.next().transpose()? else { return Ok(None) };
        let (lane, number) = key.value();
        let due = super::delivery_in(&self.pending, number, action.value())?.due();
        self.outbox.schedule.add(&action.value().into(), lane, (due, number));
        Ok(Some(lane))
    }

    /// Makes waiting deliveries follow this definition. A change may be the cure, so they go now.
    pub fn define(&mut self, action: &Action) -> Result<()> {
        if self.outbox.actions.get(&action.id).is_none_or(|known| **known != *action) {
            self.transaction.open_table(ACTIONS)?.insert(&*action.id, &*encode(action)?)?;
            self.outbox.actions.insert(action.id.clone(), Arc::new(action.clone()));
            self.outbox.schedule.hurry(&action.id);
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        // Forgetting a hundredth at a time spares most writes two more paths of pages to copy.
        let excess = self.firings.len()?.saturating_sub(self.outbox.keep_firings);
        if excess > self.outbox.keep_firings / 100 {
            for _ in 0..excess {
                let Some((oldest, entry)) = self.firings.pop_first()? else { break };
                self.by_rule.remove((entry.value().0, oldest.value()))?;
            }
        }
        self.transaction.open_table(RECORDED)?.insert((), self.outbox.recorded)?;
        Ok(())
    }
}
