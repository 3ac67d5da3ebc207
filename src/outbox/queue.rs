//! The life of a delivery: queued, tried, and then done, split into rows, or dead.

use std::sync::Arc;

use oxrdf::Literal;
use triplewire_engine::rules::{Action, Feedback};
use triplewire_sparql::term::{Fields, Key, Name, Time, Value};

use super::delivery::{OWN_UPDATES, ordering_key};
use super::tables::ACTIONS;
use super::{Delivery, DeliveryResult, Failure, OrderingKey, OutboxTxn, Outcome};
use crate::disk::{Result, encode};
use crate::history::{AttemptEvent, FiringRecord};

impl OutboxTxn<'_> {
    /// Queues a delivery for each of these actions whose `ev:where` allows it. A delay counts from `since`.
    pub(super) fn queue(
        &mut self,
        actions: &[Name],
        firing: &FiringRecord,
        key: &Key,
        since: Time,
        now: Time,
    ) -> Result<()> {
        let mut is_firing_id_taken = false;
        for id in actions {
            let action = self.outbox.action(id)?;
            // The `ev:where` of an action with rows is tested on each row.
            if action.for_each.is_none() && !allows(&action, firing) {
                continue;
            }
            let takes_firing_id =
                !is_firing_id_taken && action.sends_webhook_id() && action.for_each.is_none();
            is_firing_id_taken |= takes_firing_id;
            let delay = match &action.computed_delay {
                Some(formula) => {
                    formula.wait(since + self.outbox.progress.clock_offset, &firing.event.fields)
                }
                None => action.delay,
            };
            let not_before = delay.map_or(Time::default(), |delay| since + delay);
            let ordering_key = match action.properties().feedback {
                Some(Feedback::Update(_)) => OWN_UPDATES,
                _ => self.ordering_key(&action, firing, key),
            };
            let goes_by_due_time = ordering_key == OWN_UPDATES || action.computed_delay.is_some();
            let position = goes_by_due_time
                .then(|| self.due_position(ordering_key, not_before, now))
                .transpose()?;
            let delivery = Delivery {
                id: 0,
                action: Some(id.clone()),
                firing: firing.clone(),
                key: key.clone(),
                ordering_key,
                position,
                set_aside_by: None,
                is_row: false,
                has_own_id: !takes_firing_id && !self.outbox.progress.shares_webhook_ids,
                not_before,
                failure: None,
                arrival: 0,
            };
            if action.computed_delay.is_some() && delay.is_none() {
                let failure = Failure::at_once("ev:delay gave no duration or time".into(), now);
                self.add_failed(delivery, failure, now)?;
            } else {
                self.add(delivery, now)?;
            }
        }
        Ok(())
    }

    /// Keeps, as a dead letter, what might have been a firing had its trigger's query not failed.
    pub fn record_undecided(&mut self, firing: FiringRecord, error: String) -> Result<()> {
        self.add_dead_letter(None, firing, error)
    }

    /// Keeps, as a dead letter, an event that a rule could not take.
    pub fn record_set_aside(
        &mut self,
        rule: Name,
        firing: FiringRecord,
        error: String,
    ) -> Result<()> {
        self.add_dead_letter(Some(rule), firing, error)
    }

    fn add_dead_letter(
        &mut self,
        set_aside_by: Option<Name>,
        firing: FiringRecord,
        error: String,
    ) -> Result<()> {
        let time = firing.event.time;
        let failure = Failure::at_once(error, time);
        let delivery = Delivery {
            id: 0,
            action: None,
            firing,
            key: Key::default(),
            ordering_key: 0,
            position: None,
            set_aside_by,
            is_row: false,
            has_own_id: false,
            not_before: Time::default(),
            failure: Some(failure),
            arrival: 0,
        };
        self.add(delivery, time)
    }

    /// Two partitions have no ordering key in common, since a server that takes forwarded firings keeps
    /// a cursor for each key.
    fn ordering_key(&self, action: &Action, firing: &FiringRecord, key: &Key) -> OrderingKey {
        let partition = self.outbox.progress.cluster.first_id();
        ordering_key(action, &firing.event, key) ^ OrderingKey::from(partition)
    }

    fn add(&mut self, mut delivery: Delivery, now: Time) -> Result<()> {
        self.register(&mut delivery, now)?;
        self.insert(&mut delivery)
    }

    fn add_failed(&mut self, mut delivery: Delivery, failure: Failure, now: Time) -> Result<()> {
        self.register(&mut delivery, now)?;
        self.apply_result(delivery, DeliveryResult::Failed(failure), now)
    }

    /// Gives a new delivery its id, and starts its log.
    fn register(&mut self, delivery: &mut Delivery, now: Time) -> Result<()> {
        let progress = &mut self.outbox.progress;
        progress.offsets.last_delivery += progress.cluster.id_stride();
        delivery.id = progress.offsets.last_delivery;
        delivery.arrival = progress.offsets.next_arrival();
        if let Some(part) = &mut delivery.firing.part {
            *part = delivery.id;
        }
        self.log(delivery, AttemptEvent::Queued, now)
    }

    fn log(&mut self, delivery: &Delivery, what: AttemptEvent, now: Time) -> Result<()> {
        self.history.record_attempts(delivery.entry(now + self.outbox.progress.clock_offset, what))
    }

    /// Applies the outcome of a batch, which lets the next batch of its ordering key start.
    pub fn settle(&mut self, outcome: Outcome, now: Time) -> Result<()> {
        let Outcome { ordering_key: key, action, results, attempts, resume_at } = outcome;
        self.history.record_attempts(attempts)?;
        let has_failed = matches!(results[..], [(_, DeliveryResult::Failed(_))]);
        self.outbox.schedule.finish(&action, key, has_failed, now);
        if let Some(time) = resume_at {
            self.outbox.schedule.limit_until(&action, time);
        }
        self.outbox.progress.last_settled = now;
        for (id, result) in results {
            if let Some(delivery) = self.remove_pending(id)? {
                self.apply_result(delivery, result, now)?;
            }
        }
        Ok(())
    }

    /// Ends a delivery in the very record that holds its update or signal, so that it happens once.
    pub fn complete(&mut self, id: u64, now: Time) -> Result<()> {
        if let Some(receipt) = self.outbox.progress.cluster.receipt(id) {
            return self.record_event_ids(&[receipt], now);
        }
        match self.remove(id)? {
            Some(delivery) => self.apply_result(delivery, DeliveryResult::done(), now),
            None => Ok(()),
        }
    }

    /// Queues what follows from the result of a delivery that has been taken out.
    fn apply_result(
        &mut self,
        delivery: Delivery,
        result: DeliveryResult,
        now: Time,
    ) -> Result<()> {
        let action = self.outbox.action(delivery.action.as_deref().unwrap_or_default())?;
        // The new delivery's id takes the place of the 0.
        let with_row = |row: &Fields, names: Vec<Name>| FiringRecord {
            part: Some(0),
            ..delivery.firing.with(row, names)
        };
        match result {
            DeliveryResult::Done(_) if action.then.is_empty() => {}
            DeliveryResult::Done(answers) => {
                for row in &answers {
                    let names = action.answers.iter().map(|answer| answer.name.clone()).collect();
                    self.queue(&action.then, &with_row(row, names), &delivery.key, now, now)?;
                }
            }
            DeliveryResult::Split(rows) => {
                let columns =
                    Vec::from_iter(action.for_each.iter().flat_map(|query| query.columns.clone()));
                for row in &rows {
                    let firing = with_row(row, columns.clone());
                    if allows(&action, &firing) {
                        let for_row = Delivery {
                            ordering_key: match delivery.ordering_key {
                                OWN_UPDATES => OWN_UPDATES,
                                _ => self.ordering_key(&action, &firing, &delivery.key),
                            },
                            firing,
                            is_row: true,
                            failure: None,
                            ..delivery.clone()
                        };
                        self.add(for_row, now)?;
                    }
                }
            }
            DeliveryResult::Failed(failure) => {
                if failure.retry_at.is_none() {
                    let error = Value::new(Literal::from(&*failure.error));
                    let firing =
                        with_row(&Fields::from_iter([("error".into(), error)]), Vec::new());
                    self.queue(&action.on_failure, &firing, &delivery.key, now, now)?;
                }
                self.insert(&mut Delivery { failure: Some(failure), ..delivery })?;
            }
        }
        Ok(())
    }

    /// Makes a delivery due now. A dead letter starts afresh, with a new retry time and an empty chain.
    pub fn retry(&mut self, id: u64, now: Time) -> Result<Option<Delivery>> {
        let Some(mut delivery) = self.remove(id)? else { return Ok(None) };
        self.log(&delivery, AttemptEvent::Retried, now)?;
        if std::mem::take(&mut delivery.not_before) > now && delivery.position.is_some() {
            delivery.position = Some(self.due_position(delivery.ordering_key, now, now)?);
        }
        match &mut delivery.failure {
            Some(Failure { retry_at: Some(at), .. }) => *at = Time::default(),
            Some(_) if delivery.action.is_some() => {
                delivery.failure = None;
                delivery.arrival = self.outbox.progress.offsets.next_arrival();
                delivery.firing.event.trace.chain.clear();
            }
            _ => {}
        }
        self.insert(&mut delivery)?;
        Ok(Some(delivery))
    }

    pub fn discard(&mut self, id: u64, now: Time) -> Result<Option<Delivery>> {
        let Some(delivery) = self.remove(id)? else { return Ok(None) };
        self.log(&delivery, AttemptEvent::Discarded, now)?;
        Ok(Some(delivery))
    }

    /// Makes waiting deliveries follow this definition. A change may cure their failure, so they go now.
    pub fn define_action(&mut self, action: &Arc<Action>) -> Result<()> {
        if self.outbox.actions.get(&action.id) == Some(action) {
            return Ok(());
        }
        self.transaction.open_table(ACTIONS)?.insert(&*action.id, &*encode(action)?)?;
        self.outbox.actions.insert(action.id.clone(), action.clone());
        self.outbox.schedule.limit_until(&action.id, Time::default());
        for id in self.postponed(&action.id)? {
            let Some(mut delivery) = self.remove_pending(id)? else { continue };
            if let Some(failure) = &mut delivery.failure {
                failure.retry_at = Some(Time::default());
            }
            self.insert(&mut delivery)?;
        }
        Ok(())
    }
}

fn allows(action: &Action, FiringRecord { event, .. }: &FiringRecord) -> bool {
    action.filter.iter().all(|filter| filter.expr.test(event.time, &event.fields).is_ok())
}
