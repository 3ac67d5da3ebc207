//! One firing on its way to one action, and what became of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::event::{Key, Name, Time};
use crate::rules::Action;

/// The deliveries that must stay in order: those of one action, rule and key.
pub type Lane = u128;

pub fn lane(action: &str, rule: &str, key: &Key) -> Lane {
    let values = key.iter().map(|value| value.as_ref().map(|it| it.encode()).unwrap_or_default());
    let mut hash = Sha256::new();
    for part in [action.to_owned(), rule.to_owned()].into_iter().chain(values) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    Lane::from_le_bytes(hash.finalize().as_chunks().0[0])
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Delivery {
    /// The firing's number.
    pub number: u64,
    /// The firing's CloudEvent.
    pub event: String,
    pub failure: Option<Failure>,
}

impl Delivery {
    pub fn due(&self) -> Time {
        self.failure.as_ref().and_then(|failure| failure.retry_at).unwrap_or_default()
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
}

/// The first deliveries of a lane, to be tried in order until one fails.
pub struct Run {
    pub lane: Lane,
    pub action: Arc<Action>,
    pub deliveries: Vec<Delivery>,
}

/// How a [`Run`] went. Applying it twice is the same as once.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub lane: Lane,
    pub action: Name,
    pub delivered: Vec<u64>,
    pub failed: Option<(u64, Failure)>,
}
