//! The life of a delivery: queued, tried, and then done, split into rows, or dead.

use std::sync::Arc;

use oxrdf::Literal;
use triplewire_engine::engine::PartitionAssignment;
use triplewire_engine::rules::Action;
use triplewire_sparql::term::{Fields, Key, Name, Time, Value};

use super::delivery::lane;
use super::tables::ACTIONS;
use super::{
    AttemptEvent, Delivery, DeliveryResult, Failure, FiringRecord, OrderingKey, OutboxTxn, Outcome,
};
use crate::disk::{Result, encode};

impl OutboxTxn<'_> {
    /// Queues a delivery for each of these actions whose `ev:where` allows it.
    pub(super) fn queue(
        &mut self,
        actions: &[Name],
        notice: &FiringRecord,
        key: &Key,
        now: Time,
    ) -> Result<()> {
        let mut is_firing_id_taken = false;
        for id in actions {
            let action = self.outbox.action(id)?;
            // The `ev:where` of an action with rows is for each row.
            if action.for_each.is_some() || allows(&action, notice) {
                let not_before = action.delay.map_or(Time::default(), |delay| now + delay);
                let lane = self.lane(&action, notice, key);
                let takes_firing_id =
                    !is_firing_id_taken && action.sends_webhook_id() && action.for_each.is_none();
                is_firing_id_taken |= takes_firing_id;
                let has_own_id = !takes_firing_id && !self.progress().shares_webhook_ids;
                let (action, notice, key) = (Some(id.clone()), notice.clone(), key.clone());
                self.add(
                    now,
                    Delivery {
                        id: 0,
                        action,
                        notice,
                        key,
                        lane,
                        is_row: false,
                        has_own_id,
                        not_before,
                        failure: None,
                    },
                )?;
            }
        }
        Ok(())
    }

    /// Keeps, as a dead letter, what might have been a firing had its trigger's query not failed.
    pub fn record_undecided(&mut self, notice: FiringRecord, error: String) -> Result<()> {
        let first_attempt = notice.event.time;
        let failure =
            Some(Failure { attempts: 1, first_attempt, error, retry_at: None, together: 1 });
        let (key, not_before) = Default::default();
        self.add(
            first_attempt,
            Delivery {
                id: 0,
                action: None,
                notice,
                key,
                lane: 0,
                is_row: false,
                has_own_id: false,
                not_before,
                failure,
            },
        )
    }

    /// Two partitions have no lane in common, since a centre keeps a cursor for each lane.
    fn lane(&self, action: &Action, notice: &FiringRecord, key: &Key) -> OrderingKey {
        let partition =
            self.outbox.progress.seat.as_ref().map_or(0, PartitionAssignment::first_number);
        lane(action, &notice.event, key) ^ OrderingKey::from(partition)
    }

    fn add(&mut self, now: Time, mut delivery: Delivery) -> Result<()> {
        self.progress().last_delivery +=
            self.outbox.progress.seat.as_ref().map_or(1, PartitionAssignment::stride);
        delivery.id = self.progress().last_delivery;
        delivery.notice.part = delivery.notice.part.map(|_| delivery.id);
        self.note(delivery.entry(now, AttemptEvent::Queued))?;
        self.put(&delivery)
    }

    /// Ends a run.
    pub fn settle(&mut self, outcome: Outcome, now: Time) -> Result<()> {
        let Outcome { lane, action, fates, attempts } = outcome;
        self.note(attempts)?;
        let has_failed = matches!(fates[..], [(_, DeliveryResult::Failed(_))]);
        self.outbox.schedule.finish(&action, lane, has_failed, now);
        self.progress().time = now;
        for (id, fate) in fates {
            if let Some(delivery) = self.take_pending(id)? {
                self.follow(delivery, fate, now)?;
            }
        }
        Ok(())
    }

    /// Ends a delivery in the very record that holds its update or signal, so that it happens once.
    pub fn complete(&mut self, id: u64, now: Time) -> Result<()> {
        if let Some(receipt) = self.outbox.progress.receipt(id) {
            return self.record_event_ids(&[receipt], now);
        }
        self.take(id)?.map_or(Ok(()), |delivery| self.follow(delivery, DeliveryResult::done(), now))
    }

    fn follow(&mut self, delivery: Delivery, fate: DeliveryResult, now: Time) -> Result<()> {
        let action = self.outbox.action(delivery.action.as_deref().unwrap_or_default())?;
        let sequel = |row: &Fields, names: Vec<Name>| FiringRecord {
            part: Some(0),
            ..delivery.notice.with(row, names)
        };
        match fate {
            DeliveryResult::Done(_) if action.then.is_empty() => Ok(()),
            DeliveryResult::Done(answers) => answers.iter().try_for_each(|row| {
                let names = action.answers.iter().map(|answer| answer.name.clone()).collect();
                self.queue(&action.then, &sequel(row, names), &delivery.key, now)
            }),
            DeliveryResult::Split(rows) => {
                let columns: Vec<_> =
                    action.for_each.iter().flat_map(|it| it.columns.clone()).collect();
                let mut notices = rows
                    .iter()
                    .map(|row| sequel(row, columns.clone()))
                    .filter(|it| allows(&action, it));
                notices.try_for_each(|notice| {
                    let lane = self.lane(&action, &notice, &delivery.key);
                    self.add(
                        now,
                        Delivery { notice, lane, is_row: true, failure: None, ..delivery.clone() },
                    )
                })
            }
            DeliveryResult::Failed(failure) => {
                if failure.retry_at.is_none() {
                    let error = Fields::from_iter([(
                        "error".into(),
                        Value::new(Literal::from(&*failure.error)),
                    )]);
                    self.queue(
                        &action.on_failure,
                        &sequel(&error, Vec::new()),
                        &delivery.key,
                        now,
                    )?;
                }
                self.put(&Delivery { failure: Some(failure), ..delivery })
            }
        }
    }

    /// Makes a delivery due now. A dead letter starts afresh, with its time and its chain.
    pub fn retry(&mut self, id: u64, now: Time) -> Result<Option<Delivery>> {
        let Some(mut delivery) = self.take(id)? else { return Ok(None) };
        self.note(delivery.entry(now, AttemptEvent::Retried))?;
        delivery.not_before = Time::default();
        match &mut delivery.failure {
            Some(Failure { retry_at: Some(at), .. }) => *at = Time::default(),
            failure @ Some(_) if delivery.action.is_some() => {
                (*failure, delivery.notice.event.trace.chain) = (None, Vec::new())
            }
            _ => {}
        }
        self.put(&delivery).map(|()| Some(delivery))
    }

    pub fn discard(&mut self, id: u64, now: Time) -> Result<Option<Delivery>> {
        let Some(delivery) = self.take(id)? else { return Ok(None) };
        self.note(delivery.entry(now, AttemptEvent::Discarded)).map(|()| Some(delivery))
    }

    /// Makes waiting deliveries follow this definition. A change may be the cure, so they go now.
    pub fn define_action(&mut self, action: &Arc<Action>) -> Result<()> {
        if self.outbox.actions.get(&action.id) != Some(action) {
            self.transaction.open_table(ACTIONS)?.insert(&*action.id, &*encode(action)?)?;
            self.outbox.actions.insert(action.id.clone(), action.clone());
            for id in self.postponed(&action.id)? {
                let Some(mut delivery) = self.take_pending(id)? else { continue };
                delivery.failure.iter_mut().for_each(|it| it.retry_at = Some(Time::default()));
                self.put(&delivery)?;
            }
        }
        Ok(())
    }
}

fn allows(action: &Action, FiringRecord { event, .. }: &FiringRecord) -> bool {
    action.filter.iter().all(|it| it.expr.test(event.time, &event.fields).is_ok())
}
