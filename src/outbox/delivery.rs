//! One firing on its way to one action, and what became of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::event::Event;
use triplewire_engine::rules::Action;
use triplewire_sparql::term::{Fields, Key, Name, Time, Value, digest};

use crate::history::{AttemptEntry, AttemptEvent, FiringRecord, firing_id};

/// The deliveries that must stay in order: those of one action, rule and key.
pub type OrderingKey = u128;

/// The ordering key of all updates of the server's own dataset, whatever their actions.
pub const OWN_UPDATES: OrderingKey = OrderingKey::MAX;

/// The one ordering key of an action that sends batches.
pub fn batch_key(action: &Action) -> OrderingKey {
    digest([action.id.to_string()])
}

/// An action that sends batches has one ordering key for all its deliveries. An action whose URL is a
/// field has one for each receiver too, so that a subscriber who is down holds up no other.
pub fn ordering_key(action: &Action, event: &Event, key: &Key) -> OrderingKey {
    if action.batch().is_some() {
        return batch_key(action);
    }
    let receiver =
        action.properties().receiver_field.as_ref().and_then(|name| event.fields.get(name));
    let values = key
        .iter()
        .map(Option::as_ref)
        .chain([receiver])
        .map(|value| value.map(Value::encode).unwrap_or_default());
    digest([event.rule.to_string()].into_iter().chain(values).chain([action.id.to_string()]))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// The ids count up from 1. Recovery gives a delivery the same id.
    #[serde(rename = "id")]
    pub id: u64,
    /// The action's id. An event that was set aside has none, nor has a match whose query failed in format 1.
    #[serde(rename = "action")]
    pub action: Option<Name>,
    #[serde(rename = "notice")]
    pub firing: FiringRecord,
    /// The firing's key under its rule's `ev:partitionBy`.
    #[serde(rename = "key")]
    pub key: Key,
    #[serde(rename = "lane")]
    pub ordering_key: OrderingKey,
    /// Where it stands among the deliveries of that key, if not where its firing does.
    #[serde(rename = "position", default, skip_serializing_if = "Option::is_none")]
    pub position: Option<u64>,
    /// The rule that could not take the event of `firing` at that event's time, or could not read the message in it.
    #[serde(rename = "set_aside_by", default, skip_serializing_if = "Option::is_none")]
    pub set_aside_by: Option<Name>,
    /// Whether the delivery is for one row of the action's `ev:forEach`.
    #[serde(rename = "is_row")]
    pub is_row: bool,
    /// Whether its `webhook-id` differs from its firing's id, which only one delivery may use.
    #[serde(rename = "has_own_id", default)]
    pub has_own_id: bool,
    /// The end of the action's `ev:delay`.
    #[serde(rename = "not_before")]
    pub not_before: Time,
    #[serde(rename = "failure")]
    pub failure: Option<Failure>,
    /// Counts up each time that any delivery is queued, becomes a dead letter, or ceases to be one. It is 0 in format 1.
    #[serde(rename = "arrival", default)]
    pub arrival: u64,
}

impl Delivery {
    /// No other delivery has this id, and it is the same on every attempt.
    pub fn webhook_id(&self, directory: &str) -> String {
        if self.has_own_id {
            format!("{}_{}", firing_id(directory, self.firing.event.number), self.id)
        } else {
            self.firing.id(directory)
        }
    }

    /// The rule that has set its event aside, or else the one that has fired.
    pub fn rule(&self) -> &Name {
        self.set_aside_by.as_ref().unwrap_or(&self.firing.event.rule)
    }

    pub fn due(&self) -> Time {
        let retry = self.failure.as_ref().and_then(|failure| failure.retry_at);
        retry.unwrap_or_default().max(self.not_before)
    }

    /// Whether it has not been tried yet, and has an `ev:delay`.
    pub fn is_delayed(&self) -> bool {
        self.failure.is_none() && self.not_before > Time::default()
    }

    pub fn is_dead(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.retry_at.is_none())
    }

    /// Whether the later deliveries of its ordering key wait for it.
    pub fn is_in_order(&self) -> bool {
        self.failure.as_ref().is_none_or(|failure| failure.retry_at.is_some() || failure.holds_key)
    }

    /// Returns `None` if the delivery goes as soon as it is first for its key, or never.
    pub fn next_attempt(&self) -> Option<Time> {
        Some(self.due()).filter(|due| *due > Time::default() && !self.is_dead())
    }

    /// An entry for the delivery's log. One without an action has no log.
    pub fn entry(&self, time: Time, what: AttemptEvent) -> Option<AttemptEntry> {
        Some(AttemptEntry {
            anchor: self.firing.anchor(),
            delivery: self.id,
            action: self.action.clone()?,
            rule: self.firing.event.rule.clone(),
            occasion: self.firing.occasion,
            time,
            what,
        })
    }
}

/// The failed attempts so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    #[serde(rename = "attempts")]
    pub attempts: u32,
    #[serde(rename = "first_attempt")]
    pub first_attempt: Time,
    /// Why the last attempt failed.
    #[serde(rename = "error")]
    pub error: String,
    /// Without this time, the delivery is a dead letter.
    #[serde(rename = "retry_at")]
    pub retry_at: Option<Time>,
    /// How many deliveries the failed request had, so that the next attempt is the same request.
    #[serde(rename = "together")]
    pub together: usize,
    /// Whether it is a dead letter that has only run out of time, and so must not be overtaken.
    #[serde(rename = "holds_key", default)]
    pub holds_key: bool,
}

impl Failure {
    /// That of a dead letter which could not be tried at all.
    pub fn at_once(error: String, time: Time) -> Self {
        Self {
            attempts: 1,
            first_attempt: time,
            error,
            retry_at: None,
            together: 1,
            holds_key: false,
        }
    }
}

/// The first deliveries of an ordering key, to be tried in order until one fails.
pub struct DeliveryBatch {
    pub ordering_key: OrderingKey,
    pub action: Arc<Action>,
    pub deliveries: Vec<Delivery>,
}

/// How a [`DeliveryBatch`] went, by the ids of its deliveries. Those that were not tried are left out.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    #[serde(rename = "lane")]
    pub ordering_key: OrderingKey,
    #[serde(rename = "action")]
    pub action: Name,
    #[serde(rename = "fates")]
    pub results: Vec<(u64, DeliveryResult)>,
    #[serde(rename = "attempts", default)]
    pub attempts: Vec<AttemptEntry>,
    /// The time before which the action's `ev:maxRate` allows no further call, if that ended the batch.
    #[serde(rename = "resume_at", default, skip_serializing_if = "Option::is_none")]
    pub resume_at: Option<Time>,
}

#[derive(Serialize, Deserialize)]
pub enum DeliveryResult {
    /// The actions of `ev:then` run once for each of these answers.
    #[serde(rename = "Done")]
    Done(Vec<Fields>),
    /// The rows of `ev:forEach`, whose deliveries take this delivery's place.
    #[serde(rename = "Split")]
    Split(Vec<Fields>),
    #[serde(rename = "Failed")]
    Failed(Failure),
}

impl DeliveryResult {
    pub fn done() -> Self {
        Self::Done(vec![Fields::default()])
    }
}
