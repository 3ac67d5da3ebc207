//! Runs the queries and updates of rules on the dataset of this process.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use triplewire_engine::rules::Sparql;
use triplewire_sparql::guard::{Deadline, Stopped};
use triplewire_sparql::limits::{Cap, LimitKind};
use triplewire_sparql::term::{Fields, Name};

use crate::action::{DatasetClient, DatasetQuery, DatasetUpdate, DeliveryError};
use crate::config::{ALL_RULE_QUERIES, Limits, RULE_QUERIES, count_limit_hit};
use crate::outside::{AllowList, Fetcher};
use crate::pipeline::{CommitError, Origin, StoreHandle, UpstreamWriteError, WriteRequest};
use crate::store::upstream::{Credentials, UpstreamError};
use crate::store::{QueryError, UpdateError};

pub struct LocalDataset {
    dataset: Arc<StoreHandle>,
    /// The fetcher for any host.
    trusted: Fetcher,
    /// The fetcher for the hosts of the allow-list.
    guarded: Fetcher,
    /// The permits for the queries of all rules together.
    permits: Arc<Semaphore>,
    permits_by_rule: Mutex<HashMap<Name, Arc<Semaphore>>>,
    max_rows: Cap,
}

impl LocalDataset {
    pub fn new(
        dataset: Arc<StoreHandle>,
        allowed: AllowList,
        limits: &Limits,
    ) -> reqwest::Result<Self> {
        Ok(Self {
            dataset,
            trusted: Fetcher::new(None, limits.clone())?,
            guarded: Fetcher::new(Some(allowed), limits.clone())?,
            permits: Semaphore::new(ALL_RULE_QUERIES).into(),
            permits_by_rule: Mutex::default(),
            max_rows: limits.rows(),
        })
    }

    fn fetcher(&self, text: &Sparql) -> &Fetcher {
        if text.is_trusted { &self.trusted } else { &self.guarded }
    }

    fn permits_of(&self, rule: &Name) -> Arc<Semaphore> {
        let mut by_rule = self.permits_by_rule.lock().unwrap_or_else(PoisonError::into_inner);
        by_rule.entry(rule.clone()).or_insert_with(|| Semaphore::new(RULE_QUERIES).into()).clone()
    }
}

impl DatasetClient for LocalDataset {
    fn rows(&self, select: DatasetQuery) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
        async move {
            let dataset = self.dataset.clone();
            let max_rows = self.max_rows;
            let timeout = select.timeout;
            let evaluator = self.fetcher(&select.text).evaluator();
            let now = dataset.commits.clock.wall_time();
            let rule_permit = self.permits_of(&select.firing.event.rule).acquire_owned().await;
            let permit = self.permits.clone().acquire_owned().await;
            let rows = spawn_blocking(move || {
                let _permits = (rule_permit, permit);
                let query = select.bound_query(now)?;
                Ok(dataset.rows(query, &evaluator, Deadline::after(timeout), max_rows)?)
            });
            let Ok(finished) = tokio::time::timeout(timeout, rows).await else {
                let message = format!("the query timed out after {} s", timeout.as_secs_f64());
                return Err(DeliveryError::transient(message));
            };
            finished.map_err(DeliveryError::permanent)?
        }
        .boxed()
    }

    fn update(&self, update: DatasetUpdate) -> BoxFuture<'_, Result<(), DeliveryError>> {
        let fetcher = self.fetcher(&update.text).clone();
        let spelling = self.dataset.spelling();
        let parsed = spawn_blocking(move || {
            let request =
                update.request(spelling, &|source, into| fetcher.load(source, into, spelling))?;
            let DatasetUpdate { delivery, chain, .. } = update;
            let by = Origin::Action { delivery, chain, evaluator: fetcher.evaluator().into() };
            Ok::<_, CommitError>(WriteRequest::new(request, by))
        });
        async move {
            let request = parsed.await.map_err(DeliveryError::permanent)??;
            self.dataset.write(request, Credentials::Own, &[], None).await?;
            Ok(())
        }
        .boxed()
    }
}

/// What the store refuses, it would refuse again.
impl From<CommitError> for DeliveryError {
    fn from(error: CommitError) -> Self {
        let is_transient = match &error {
            CommitError::Refused(
                UpdateError::Limit(exceeded)
                | UpdateError::Query(QueryError::Stopped(Stopped::Limit(exceeded)))
                | UpdateError::RuleQuery {
                    cause: QueryError::Stopped(Stopped::Limit(exceeded)), ..
                },
            )
            | CommitError::Upstream(UpstreamWriteError::Upstream(UpstreamError::Limit(exceeded))) =>
            {
                count_limit_hit(exceeded.setting);
                // The fault of a trigger is not the update's, which waits until that is corrected.
                matches!(error, CommitError::Refused(UpdateError::RuleQuery { .. }))
                    || matches!(exceeded.kind, LimitKind::OutOfMemory | LimitKind::Busy)
            }
            CommitError::Refused(refusal) => matches!(
                refusal,
                UpdateError::Query(_)
                    | UpdateError::RuleQuery { .. }
                    | UpdateError::Load { .. }
                    | UpdateError::Disk(_)
            ),
            CommitError::Upstream(UpstreamWriteError::Upstream(error)) => match error {
                UpstreamError::Inexact(_) | UpstreamError::ReadOnly(_) => false,
                UpstreamError::Refused { status, .. } => *status != 400,
                _ => true,
            },
            _ => true,
        };
        if is_transient { Self::transient(error) } else { Self::permanent(error) }
    }
}
