//! The conditions that got no answer, and when each is asked again.
//!
//! None of this is in the log. After a restart, the engine hands out every open request again.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use triplewire_engine::engine::Answer;

/// Jitter adds up to as much again, so the waits start near 0.3 s and level off at 2.5 to 5 s.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(200))
    .with_max_delay(Duration::from_millis(2_500))
    .without_max_times()
    .with_jitter();

#[derive(Default)]
pub struct Unanswered {
    /// The failures, by the steady time of the next attempt and the number of the request.
    waiting: BTreeMap<(Duration, u64), Answer>,
    /// How often each request has failed.
    failures: HashMap<u64, usize>,
}

impl Unanswered {
    pub fn add(&mut self, answer: Answer, now: Duration) {
        let failures = self.failures.entry(answer.request).or_default();
        let wait = BACKOFF.build().nth((*failures).min(16)).unwrap_or_default();
        *failures += 1;
        self.waiting.insert((now + wait, answer.request), answer);
    }

    /// The request is not going to be asked again.
    pub fn forget(&mut self, request: u64) {
        self.failures.remove(&request);
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.waiting.keys().next().map(|(due, _)| *due)
    }

    pub fn pop_due(&mut self, now: Duration) -> Option<Answer> {
        self.waiting.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }
}
