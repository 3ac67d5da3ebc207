//! Repeats what has failed, and logs such failures without flooding the log.

use std::fmt::Display;
use std::time::Instant;

use backon::{ConstantBuilder, Retryable};
use tracing::{info, warn};

use super::runtime::Runtime;
use super::{ClusterError, Result};
use crate::config::{HEARTBEAT, JOIN_TIME};

/// Logs a failure that may well repeat: when it begins, now and then, and when it ends.
#[derive(Default)]
pub struct FailureLog {
    last_warning: Option<Instant>,
}

impl FailureLog {
    /// `what` completes "cannot ...".
    pub fn failed(&mut self, what: impl Display, error: &ClusterError) {
        if self.last_warning.is_none_or(|last| last.elapsed() > JOIN_TIME) {
            self.last_warning = Some(Instant::now());
            warn!("cannot {what}, and will go on trying: {error}");
        }
    }

    pub fn succeeded(&mut self, what: impl Display) {
        if self.last_warning.take().is_some() {
            info!("can {what} again");
        }
    }

    pub fn report<T>(&mut self, what: impl Display, result: &Result<T>) {
        match result {
            Ok(_) => self.succeeded(what),
            Err(error) => self.failed(what, error),
        }
    }
}

impl Runtime {
    /// Repeats `attempt` once a heartbeat, until it succeeds or `may_repeat` refuses its error.
    pub(super) async fn retry_while<T, F: Future<Output = Result<T>>>(
        &self,
        what: &str,
        attempt: impl FnMut() -> F,
        may_repeat: impl FnMut(&ClusterError) -> bool,
    ) -> Result<T> {
        let mut failures = FailureLog::default();
        let runtime = self.clone();
        let result = attempt
            .retry(ConstantBuilder::new().with_delay(HEARTBEAT).without_max_times())
            .sleep(move |pause| runtime.sleep(pause))
            .when(may_repeat)
            .notify(|error, _| failures.failed(what, error))
            .await;
        if result.is_ok() {
            failures.succeeded(what);
        }
        result
    }

    pub(super) async fn retry_forever<T, F: Future<Output = Result<T>>>(
        &self,
        what: &str,
        attempt: impl FnMut() -> F,
    ) -> T {
        match self.retry_while(what, attempt, |_| true).await {
            Ok(done) => done,
            Err(_) => unreachable!("every error is retried, without a limit"),
        }
    }

    /// Repeats `attempt` for as long as a start may take.
    pub(super) async fn retry_with_timeout<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl FnMut() -> F,
    ) -> Result<T> {
        let end = self.now() + JOIN_TIME;
        self.retry_while("reach JetStream", attempt, |_| self.now() < end).await
    }
}
