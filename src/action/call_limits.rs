//! Keeps each action within its `ev:maxRate` and `ev:maxConcurrent`, for all partitions of a process together.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use triplewire_engine::limits::ACTION_CONCURRENCY;
use triplewire_engine::rules::{Action, Rate};
use triplewire_sparql::term::{Name, Time};

pub struct CallLimits {
    /// When the real clock stood at 0. A rule test has none, and goes by its virtual clock.
    start: Option<Instant>,
    by_action: Mutex<HashMap<Name, Calls>>,
}

struct Calls {
    max_concurrent: usize,
    permits: Arc<Semaphore>,
    /// The time of the latest call, which may be yet to come.
    latest: Option<Duration>,
}

/// A call is under way for as long as this is kept.
pub type Permit = Option<OwnedSemaphorePermit>;

impl CallLimits {
    pub fn in_real_time() -> Self {
        Self { start: Some(Instant::now()), by_action: Mutex::default() }
    }

    pub fn in_virtual_time() -> Self {
        Self { start: None, by_action: Mutex::default() }
    }

    /// Waits until the action may make a call. If its rate would take longer than `patience`, says how long.
    pub async fn admit(
        &self,
        action: &Action,
        now: Time,
        patience: Duration,
    ) -> Result<Permit, Duration> {
        let permit =
            self.with_calls(action, |calls| calls.permits.clone()).acquire_owned().await.ok();
        let Some(Rate { calls, period }) = action.max_rate else { return Ok(permit) };
        let interval = Duration::from_millis(period.unsigned_abs()) / calls as u32;
        let (now, patience) = match self.start {
            Some(start) => (start.elapsed(), patience),
            None => (Time(0).until(now), Duration::ZERO),
        };
        let wait = self.with_calls(action, |calls| {
            let wait = calls
                .latest
                .map_or(Duration::ZERO, |latest| (latest + interval).saturating_sub(now));
            if wait > patience {
                return Err(wait);
            }
            calls.latest = Some(now + wait);
            Ok(wait)
        })?;
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Ok(permit)
    }

    fn with_calls<T>(&self, action: &Action, work: impl FnOnce(&mut Calls) -> T) -> T {
        let max_concurrent = action.max_concurrent.unwrap_or(ACTION_CONCURRENCY);
        let permits = || Arc::new(Semaphore::new(max_concurrent));
        let mut by_action = self.by_action.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = by_action.entry(action.id.clone()).or_insert_with(|| Calls {
            max_concurrent,
            permits: permits(),
            latest: None,
        });
        if calls.max_concurrent != max_concurrent {
            *calls = Calls { max_concurrent, permits: permits(), latest: calls.latest };
        }
        work(calls)
    }
}
