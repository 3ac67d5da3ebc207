//! Reconciles by itself: at the start, when the rules read other quads, and after each pause.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout_at};
use tracing::{info, warn};
use triplewire_engine::rules::RuleSet;

use super::{Found, ReconcileError, Reconciler, Work};
use crate::config::{RECONCILE_PAUSE_FACTOR, RECONCILE_PERIOD, RECONCILE_RETRY, RECONCILED_QUADS};
use crate::pipeline::CommitError;
use crate::store::upstream::Credentials;

impl Reconciler {
    pub async fn follow_schedule(self: Arc<Self>, mut rules: watch::Receiver<Arc<RuleSet>>) {
        let given = self.upstream.options.reconcile_every;
        if given == Some(Duration::ZERO) {
            return;
        }
        let mut last_warning = None;
        let mut retry = RECONCILE_RETRY;
        loop {
            let reads = self.wanted();
            let start = Instant::now();
            let outcome = self.reconcile_if_small().await;
            let mut pause =
                given.unwrap_or(RECONCILE_PERIOD.max(start.elapsed() * RECONCILE_PAUSE_FACTOR));
            retry = if outcome.is_err() { retry.min(pause) } else { RECONCILE_RETRY };
            let warning = match outcome {
                Ok(Some(Found { inserted: 0, deleted: 0 })) => None,
                Ok(Some(Found { inserted, deleted })) => {
                    info!(
                        "writes that went past this server have inserted {inserted} quads and deleted {deleted}"
                    );
                    None
                }
                Ok(None) => Some(format!(
                    "the rules read more than {RECONCILED_QUADS} quads; give reconcile-every to have them compared"
                )),
                Err(error) => {
                    pause = retry;
                    retry *= 2;
                    Some(error.to_string())
                }
            };
            if let Some(cause) = warning.as_ref().filter(|_| warning != last_warning) {
                warn!("writes that go past this server are not found for now: {cause}");
            }
            last_warning = warning;
            let end = Instant::now() + pause;
            while self.wanted() == reads {
                match timeout_at(end, rules.changed()).await {
                    Ok(Ok(())) => {}
                    Ok(Err(_)) => return,
                    Err(_) => break,
                }
            }
        }
    }

    /// Gives nothing if the rules read too many quads.
    async fn reconcile_if_small(self: &Arc<Self>) -> Result<Option<Found>, ReconcileError> {
        let upstream = self.upstream.clone();
        let patterns = self.wanted().widest_patterns();
        if !self.has_no_size_limit() && !patterns.is_empty() {
            let is_large = spawn_blocking(move || {
                upstream.session(Credentials::Own)?.has_more_than(&patterns, RECONCILED_QUADS)
            });
            if is_large.await.map_err(|_| CommitError::Stopped)?? {
                // Without the known quads, each write would read the whole group of an aggregate.
                if !self.store.live.of_rules().is_empty() {
                    self.work(Work::Record).await?;
                }
                return Ok(None);
            }
        }
        self.reconcile().await.map(Some)
    }
}
