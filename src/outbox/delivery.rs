//! One firing on its way to one action, and what became of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::event::Event;
use triplewire_engine::rules::Action;
use triplewire_sparql::term::{Fields, Key, Name, Time, Value, digest};

use super::{Entry, FiringRecord, firing_id};

/// The deliveries that must stay in order: those of one action, rule and key.
pub type OrderingKey = u128;

/// An action that sends batches has one lane for all. One whose URL is a field has one for each
/// receiver too, so that a subscriber who is down holds up no other.
pub fn lane(action: &Action, event: &Event, key: &Key) -> OrderingKey {
    let receiver =
        action.properties().receiver_field.as_ref().and_then(|name| event.fields.get(name));
    let values = key
        .iter()
        .map(Option::as_ref)
        .chain([receiver])
        .map(|it| it.map(Value::encode).unwrap_or_default());
    let own =
        [event.rule.to_string()].into_iter().chain(values).filter(|_| action.batch().is_none());
    digest(own.chain([action.id.to_string()]))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// Counts up from 1. Recovery gives it the same one.
    pub id: u64,
    /// The action's id. A match whose trigger query failed has none.
    pub action: Option<Name>,
    pub notice: FiringRecord,
    /// That of the rule.
    pub key: Key,
    pub lane: OrderingKey,
    /// Whether it is for one row of the action's `ev:forEach`.
    pub is_row: bool,
    /// Whether its `webhook-id` differs from its firing's id, which only one delivery may use.
    #[serde(default)]
    pub has_own_id: bool,
    /// The end of the action's `ev:delay`.
    pub not_before: Time,
    pub failure: Option<Failure>,
}

impl Delivery {
    /// No other delivery has it, and it is the same on every attempt.
    pub fn webhook_id(&self, directory: &str) -> String {
        if self.has_own_id {
            format!("{}_{}", firing_id(directory, self.notice.event.number), self.id)
        } else {
            self.notice.id(directory)
        }
    }

    pub fn due(&self) -> Time {
        let retry = self.failure.as_ref().and_then(|failure| failure.retry_at);
        retry.unwrap_or_default().max(self.not_before)
    }

    pub fn is_dead(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.retry_at.is_none())
    }

    /// Nothing if it goes as soon as its turn comes, or never.
    pub fn next_attempt(&self) -> Option<Time> {
        Some(self.due()).filter(|due| *due > Time::default() && !self.is_dead())
    }

    /// Rows and later actions of one firing come before the next firing.
    pub(super) fn place(&self) -> (OrderingKey, u64, u64) {
        (self.lane, self.notice.event.number, self.id)
    }
}

/// The failed attempts so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub attempts: u32,
    pub first_attempt: Time,
    /// The cause of the last one.
    pub error: String,
    /// With none, the delivery is a dead letter.
    pub retry_at: Option<Time>,
    /// How many deliveries its request had, so that the next attempt is the same request.
    pub together: usize,
}

/// The first deliveries of a lane, to be tried in order until one fails.
pub struct DeliveryBatch {
    pub lane: OrderingKey,
    pub action: Arc<Action>,
    pub deliveries: Vec<Delivery>,
}

/// How a [`DeliveryBatch`] went, by the ids of its deliveries. Those that were not tried are left out.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub lane: OrderingKey,
    pub action: Name,
    pub fates: Vec<(u64, DeliveryResult)>,
    #[serde(default)]
    pub attempts: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub enum DeliveryResult {
    /// The actions of `ev:then` run once for each of these answers.
    Done(Vec<Fields>),
    /// The rows of `ev:forEach`, each of which takes its place.
    Split(Vec<Fields>),
    Failed(Failure),
}

impl DeliveryResult {
    pub fn done() -> Self {
        Self::Done(vec![Fields::default()])
    }
}
