//! Why an attempt failed, and whether and when its delivery is tried again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Time;

use crate::outbox::Failure;

/// Jitter adds up to as much again, so the waits start near 1 s and level off at 5 to 10 minutes.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(750))
    .with_max_delay(Duration::from_secs(300))
    .without_max_times()
    .with_jitter();

pub type Result<T, E = DeliveryError> = std::result::Result<T, E>;

/// Why one attempt failed.
#[derive(Serialize, Deserialize)]
pub struct DeliveryError {
    pub error: String,
    /// The least time to wait, or `None` if trying again cannot help.
    pub wait: Option<Duration>,
    #[serde(default)]
    pub kind: FailureKind,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum FailureKind {
    /// The receiver has understood the request, and said no. For a condition, that is an answer.
    Refusal,
    /// A reply came, but it cannot be read. For a condition, that is no answer.
    Unreadable,
    /// The settings name no server to send to. No time limit runs until they do.
    Unconfigured,
    #[default]
    Other,
}

impl DeliveryError {
    pub fn transient(error: impl ToString) -> Self {
        Self { error: error.to_string(), wait: Some(Duration::ZERO), kind: FailureKind::Other }
    }

    pub fn permanent(error: impl ToString) -> Self {
        Self { error: error.to_string(), wait: None, kind: FailureKind::Other }
    }

    /// It is tried again after `wait`, or never.
    pub fn with_wait(error: impl ToString, wait: Option<Duration>) -> Self {
        Self { wait, ..Self::transient(error) }
    }

    pub fn of_kind(self, kind: FailureKind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_permanent(&self) -> bool {
        self.wait.is_none()
    }

    /// Adds this attempt to the `earlier` ones. The last attempt falls at the end of `retry_for`.
    pub fn into_failure(
        self,
        earlier: Option<&Failure>,
        now: Time,
        retry_for: Duration,
        batch_size: usize,
    ) -> Failure {
        let (attempts, first_attempt) =
            earlier.map_or((0, now), |failure| (failure.attempts, failure.first_attempt));
        let first_attempt =
            if self.kind == FailureKind::Unconfigured { now } else { first_attempt };
        let end = first_attempt + retry_for;
        let backoff = BACKOFF.build().nth(attempts.min(32) as usize).unwrap_or_default();
        let retry_at = self.wait.map(|wait| (now + backoff).min(end).max(now + wait));
        let retry_at = retry_at.filter(|at| now < end && *at <= end);
        Failure {
            attempts: attempts + 1,
            first_attempt,
            error: self.error,
            retry_at,
            together: batch_size,
            holds_key: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAYS: Duration = Duration::from_secs(3 * 86_400);

    #[test]
    fn waits_double_from_a_second_and_end_after_the_retry_time() {
        let mut failure = None;
        let mut now = Time(0);
        let mut waits = Vec::new();
        loop {
            let next = DeliveryError::transient(String::new()).into_failure(
                failure.as_ref(),
                now,
                DAYS,
                1,
            );
            let Some(at) = next.retry_at else { break };
            waits.push(at.0 - now.0);
            failure = Some(next);
            now = at;
        }
        assert_eq!(now, Time(0) + DAYS);
        for (wait, minimum) in waits.iter().zip([750, 1_500, 3_000, 6_000]) {
            assert!((minimum..=2 * minimum).contains(wait), "{waits:?}");
        }
        assert!(waits.iter().all(|wait| *wait <= 600_000));
    }

    #[test]
    fn the_receivers_own_wait_is_honoured() {
        let retry_at =
            |wait| DeliveryError::with_wait("", wait).into_failure(None, Time(0), DAYS, 1).retry_at;
        assert_eq!(retry_at(Some(Duration::from_secs(90))), Some(Time(90_000)));
        assert_eq!(retry_at(Some(DAYS * 2)), None);
        assert_eq!(retry_at(None), None);
    }
}
