//! Starts subscriptions, and keeps the summaries and views of the rules in order.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use spargebra::Query;
use tokio::runtime::Handle as Runtime;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tracing::warn;
use triplewire_engine::rules::{Rule, RuleSet};
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::standing::{Standing, Unnamed};
use triplewire_sparql::term::Fields;

use super::reconcile::Demand;
use super::{ReconcileError, StoreHandle, Writes};
use crate::config::{UPKEEP_PERIOD, UPKEEP_RETRY};
use crate::store::{LiveQuery, States, Subscription, UpdateError};

/// A result at one commit, and its changes from then on.
pub struct Subscribed {
    pub commit: u64,
    pub rows: Vec<Fields>,
    pub changes: Subscription,
    /// For as long as it is held, the quads that the query reads stay known.
    _demand: Option<Demand>,
}

impl StoreHandle {
    /// It blocks. In front of a store, the query reads the known quads, which first come to have all that it needs.
    pub fn subscribe(
        &self,
        query: Query,
        deadline: &Deadline,
    ) -> Result<Subscribed, ReconcileError> {
        let reconciler =
            self.proxy.as_ref().and_then(|Writes { reconciler, .. }| reconciler.as_ref());
        let unnamed =
            reconciler.map_or(Ok(Unnamed::DefaultGraph), |reconciler| reconciler.unnamed())?;
        let standing = Arc::new(Standing::new(query, unnamed));
        let demand = reconciler.map(|reconciler| reconciler.cover(&standing)).transpose()?;
        let query = self.store.live.hold(&standing);
        self.store.build_summaries(&query, deadline)?;
        let start = || self.store.subscribe(query.clone());
        let (commit, snapshot, changes) = match reconciler {
            Some(reconciler) => reconciler.while_covered(&standing, start)??,
            None => start()?,
        };
        let mut rows = Vec::new();
        let states = States::unchanged(snapshot.tables(), snapshot.summaries());
        states
            .each_row(&standing, deadline.clone(), |row| rows.push(row))
            .map_err(UpdateError::from)?;
        Ok(Subscribed { commit, rows, changes, _demand: demand })
    }

    /// Builds the summaries of some rules before those are in force, so that no write has to do without. It blocks. The
    /// summaries stay for as long as the result is held.
    pub fn prepare_rules(&self, rules: &[Arc<Rule>]) -> Vec<Arc<LiveQuery>> {
        let deadline = Deadline::never().cancelled_by(&self.commits.cancel);
        let queries = rules.iter().filter_map(|rule| rule.summarised_query());
        let held = Vec::from_iter(queries.map(|standing| self.store.live.hold(standing)));
        // The upkeep tries again, and reports what fails.
        held.iter().for_each(|query| drop(self.store.build_summaries(query, &deadline)));
        held
    }

    /// Works until it is dropped.
    pub async fn keep_up(self: Arc<Self>, rules: watch::Receiver<Arc<RuleSet>>) {
        let mut last_failure = None;
        loop {
            let rules = rules.borrow().clone();
            let has_stale_views = self.commits.has_stale_views.load(Ordering::Relaxed)
                && rules.active_views().next().is_some();
            if has_stale_views || self.store.needs_upkeep() {
                let data = self.clone();
                let Ok(failure) = spawn_blocking(move || data.upkeep(&rules).err()).await else {
                    return;
                };
                if let Some(cause) = failure.as_ref().filter(|_| failure != last_failure) {
                    warn!("{cause}");
                }
                last_failure = failure;
            }
            tokio::time::sleep(if last_failure.is_some() { UPKEEP_RETRY } else { UPKEEP_PERIOD })
                .await;
        }
    }

    fn upkeep(&self, rules: &RuleSet) -> Result<(), String> {
        let summaries = self.store.upkeep(&Deadline::never().cancelled_by(&self.commits.cancel));
        self.refresh_stale_views(rules, &Runtime::current()).map_err(|error| error.to_string())?;
        summaries.map_err(|error| {
            format!(
                "a standing query reads whole groups, since its summary cannot be built: {error}"
            )
        })
    }
}
