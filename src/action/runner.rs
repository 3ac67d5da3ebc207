//! Makes the attempts at a batch of deliveries, in order, and decides what each result means.

use std::time::Duration;

use triplewire_engine::engine::Occasion;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{Action, Sparql};
use triplewire_sparql::term::{Fields, Millis, Name, digest};

use super::call_limits::Permit;
use super::dataset::DatasetQuery;
use super::error::{DeliveryError, Result};
use super::execute::{Attempt, Receipt};
use super::io::{ActionIo, ConditionIo};
use super::isolate::isolate;
use super::kinds;
use super::template_context::TemplateContext;
use crate::config::{BATCH_DELIVERY_TIME, CAUGHT_UP_PERIOD, Limits, RATE_PATIENCE};
use crate::history::{AttemptEvent, FiringRecord};
use crate::outbox::{Delivery, DeliveryBatch, DeliveryResult, Failure, OrderingKey, Outcome};

pub struct Runner<Io> {
    pub io: Io,
    /// The id of the data directory.
    pub directory: Name,
    pub limits: Limits,
}

/// What an attempt that has not failed has done.
enum Success {
    /// It has run the query of `ev:forEach`. A delivery for each row takes the place of the attempt's own.
    Split(Vec<Fields>),
    Delivered(Receipt),
}

impl<Io: ActionIo> Runner<Io> {
    /// The deliveries that the outcome does not name go on waiting.
    pub async fn run(&self, batch: &DeliveryBatch) -> Outcome {
        let action = &*batch.action;
        let start = self.io.now();
        let mut results = Vec::new();
        let mut attempts = Vec::new();
        let mut resume_at = None;
        let mut group_size = action.batch().unwrap_or(1);
        let mut rest = &batch.deliveries[..];
        while !rest.is_empty() {
            let group = next_group(action, rest, group_size);
            let is_call = action.for_each.is_none() || group[0].is_row;
            let admitted = if is_call { self.admit(action, RATE_PATIENCE).await } else { Ok(None) };
            let _permit = match admitted {
                Ok(permit) => permit,
                Err(wait) => {
                    resume_at = Some(self.io.now() + wait.as_micros().div_ceil(1_000) as Millis);
                    break;
                }
            };
            let began = self.io.now();
            let result = isolate(self.attempt(action, group)).await;
            let event = attempt_event(&result, began.until(self.io.now()));
            attempts
                .extend(group.iter().filter_map(|delivery| delivery.entry(began, event.clone())));
            match result {
                Ok(Success::Delivered(receipt)) => {
                    for delivery in group {
                        results.push((delivery.id, DeliveryResult::Done(receipt.answers.clone())));
                    }
                }
                Ok(Success::Split(rows)) => {
                    results.push((group[0].id, DeliveryResult::Split(rows)));
                    break;
                }
                // The receiver may object to one firing of a batch, so each gets a chance alone.
                Err(error) if error.is_permanent() && group.len() > 1 => {
                    group_size = 1;
                    continue;
                }
                Err(error) => {
                    let failure = self.failure(action, group, error);
                    if failure.retry_at.is_some() {
                        results.push((group[0].id, DeliveryResult::Failed(failure)));
                        break;
                    }
                    for delivery in group {
                        results.push((delivery.id, DeliveryResult::Failed(failure.clone())));
                    }
                    // The next attempt would be in the log as it takes effect. If this dead letter were
                    // not there by then, a crash would let it run again, and out of order.
                    let feedback = action.properties().feedback.as_ref();
                    if failure.holds_key || feedback.is_some_and(|feedback| feedback.is_logged()) {
                        break;
                    }
                }
            }
            rest = &rest[group.len()..];
            if action.batch().is_none() && start.until(self.io.now()) > BATCH_DELIVERY_TIME {
                break;
            }
        }
        Outcome {
            ordering_key: batch.ordering_key,
            action: action.id.clone(),
            results,
            attempts,
            resume_at,
        }
    }

    async fn attempt(&self, action: &Action, group: &[Delivery]) -> Result<Success> {
        let first = &group[0];
        let timeout = duration_or(action.timeout, self.limits.action_timeout);
        if let Some(for_each) = &action.for_each
            && !first.is_row
        {
            let rows = self.select(&for_each.select, &first.firing, timeout, None).await?;
            return Ok(Success::Split(rows));
        }
        let attempt = Attempt {
            io: &self.io,
            action,
            firings: group.iter().map(|delivery| &delivery.firing).collect(),
            templates: TemplateContext::new(&self.directory, &first.firing),
            request_id: self.request_id(action, group),
            ordering_key: first.ordering_key,
            timeout,
            limits: &self.limits,
        };
        kinds::execute(&attempt, group).await.map(Success::Delivered)
    }

    /// Runs an action with no deliveries, which tells its receiver that none wait. The next report makes up for a
    /// failure.
    pub async fn report_caught_up(&self, action: &Action, ordering_key: OrderingKey) {
        let event = Event::new(action.name.clone(), self.io.now(), Fields::default());
        let nothing = FiringRecord {
            event,
            iri: Name::new(),
            occasion: Occasion::Fired,
            declared: [].into(),
            part: None,
        };
        let attempt = Attempt {
            io: &self.io,
            action,
            firings: vec![&nothing],
            templates: TemplateContext::new(&self.directory, &nothing),
            request_id: String::new(),
            ordering_key,
            timeout: CAUGHT_UP_PERIOD,
            limits: &self.limits,
        };
        _ = isolate(kinds::execute(&attempt, &[])).await;
    }

    fn request_id(&self, action: &Action, group: &[Delivery]) -> String {
        let id_of = |delivery: &Delivery| delivery.webhook_id(&self.directory);
        match action.batch() {
            Some(_) => format!("batch-{:032x}", digest(group.iter().map(id_of))),
            None => id_of(&group[0]),
        }
    }

    fn failure(&self, action: &Action, group: &[Delivery], mut error: DeliveryError) -> Failure {
        let retry_for = if action.properties().never_gives_up {
            error.wait.get_or_insert_default();
            Duration::MAX
        } else {
            duration_or(action.retry_for, self.limits.retry_for)
        };
        let may_hold_key = !error.is_permanent() && action.retry_for.is_none();
        let failure =
            error.into_failure(group[0].failure.as_ref(), self.io.now(), retry_for, group.len());
        Failure { holds_key: may_hold_key && failure.retry_at.is_none(), ..failure }
    }
}

impl<Io: ConditionIo> Runner<Io> {
    /// See [`CallLimits::admit`](super::CallLimits::admit).
    pub(super) async fn admit(
        &self,
        action: &Action,
        patience: Duration,
    ) -> Result<Permit, Duration> {
        let Some(limits) = self.io.call_limits() else { return Ok(None) };
        limits.admit(action, self.io.now(), patience).await
    }

    /// Runs a rule's query on the dataset.
    pub(super) async fn select(
        &self,
        query: &Sparql,
        firing: &FiringRecord,
        timeout: Duration,
        max_rows: Option<usize>,
    ) -> Result<Vec<Fields>> {
        let select =
            DatasetQuery { text: query.clone(), firing: firing.clone(), timeout, max_rows };
        let rows = self.io.rows(select).await?;
        Ok(rows.into_iter().map(|row| new_bindings(row, firing)).collect())
    }
}

/// The deliveries of the next attempt. One that has yet to run its `ev:forEach` goes alone.
fn next_group<'d>(action: &Action, deliveries: &'d [Delivery], size: usize) -> &'d [Delivery] {
    let is_ready = |delivery: &&Delivery| action.for_each.is_none() || delivery.is_row;
    &deliveries[..deliveries.iter().take(size).take_while(is_ready).count().max(1)]
}

fn attempt_event(result: &Result<Success>, duration: Duration) -> AttemptEvent {
    let (succeeded, answer) = match result {
        Ok(Success::Split(rows)) => return AttemptEvent::Split { rows: rows.len() },
        Ok(Success::Delivered(receipt)) => (true, receipt.text.clone()),
        Err(failure) => (false, failure.error.clone()),
    };
    AttemptEvent::Tried { millis: duration.as_millis() as u64, succeeded, answer }
}

/// A row without the fields that its query passed on, which an evaluator may have spelt otherwise.
pub(super) fn new_bindings(mut row: Fields, firing: &FiringRecord) -> Fields {
    for (name, _) in firing.event.fields.iter() {
        row.remove(name);
    }
    row
}

/// The duration that a rule gives, or else that of the settings.
pub(super) fn duration_or(of_rule: Option<Millis>, setting: Duration) -> Duration {
    of_rule.map_or(setting, |millis| Duration::from_millis(millis.unsigned_abs()))
}
