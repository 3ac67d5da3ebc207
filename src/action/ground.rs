//! The dataset, as conditions and actions read and change it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use triplewire_engine::rules::Sparql;
use triplewire_sparql::guard::{Cancel, Deadline, Stopped};
use triplewire_sparql::limits::{Cap, Syntax};
use triplewire_sparql::term::{Fields, Name, Time};
use triplewire_sparql::{EVALUATOR, Part, Spelling};

use super::{DeliveryError, Result};
use crate::config::{ALL_RULE_QUERIES, Limits, RULE_QUERIES, count_limit_hit};
use crate::outbox::FiringRecord;
use crate::outside::{AllowList, Fetcher};
use crate::pipeline::{CommitError, Dataset, Origin, UpstreamWriteError, WriteRequest};
use crate::store::upstream::{Credentials, UpstreamError};
use crate::store::{self, Load, QueryError, Request, Store, UpdateError};

/// A rule's query of the dataset.
#[derive(Serialize, Deserialize)]
pub struct Select {
    pub text: Sparql,
    pub notice: FiringRecord,
    pub timeout: Duration,
    /// How many rows are wanted.
    pub most: Option<usize>,
}

impl Select {
    fn query(&self, now: Time) -> Result<Query> {
        let mut query =
            Syntax::stored().apply(|| self.text.query()).map_err(DeliveryError::last)?;
        let scope = self.notice.scope();
        let is_select = matches!(query, Query::Select { .. });
        let pattern = triplewire_sparql::pattern_of(&mut query);
        triplewire_sparql::bind(Part::Pattern(pattern), now, &|name| scope.lookup(name));
        if is_select && self.most.is_some() {
            let inner = std::mem::take(pattern).into();
            *pattern = GraphPattern::Slice { inner, start: 0, length: self.most };
        }
        Ok(query)
    }

    /// For a world that is nothing but a store.
    pub fn rows_in(&self, store: &Store, now: Time, cancel: &Cancel) -> Result<Vec<Fields>> {
        let (snapshot, most) =
            (store.snapshot().map_err(DeliveryError::last)?, Limits::default().rows());
        let query = self.query(now)?;
        let deadline = Deadline::after(self.timeout).cancelled_by(cancel);
        store::rows(snapshot.tables(), &EVALUATOR, query, deadline, most)
            .map_err(DeliveryError::last)
    }
}

/// An update of the dataset itself.
pub struct Update {
    pub text: Sparql,
    pub notice: FiringRecord,
    pub delivery: u64,
    pub chain: Vec<Name>,
}

impl Update {
    pub fn request(
        &self,
        spelling: Spelling,
        load: Load<'_>,
    ) -> std::result::Result<Request, UpdateError> {
        let origin = self.notice.event.rule.clone();
        // The update was accepted before, but a document that it loads is new.
        let load = |source: &_, into: &_| Syntax::configured().apply(|| load(source, into));
        let parse = || {
            Request::parse(
                &triplewire_sparql::parser(),
                &self.text.text,
                spelling,
                None,
                origin,
                &load,
            )
        };
        let mut request = Syntax::stored().apply(parse)?;
        request.bind(&self.notice.scope());
        Ok(request)
    }
}

/// The dataset of this process, or in a worker that of a front end.
pub trait DatasetClient: Send + Sync {
    fn rows(&self, select: Select) -> BoxFuture<'_, Result<Vec<Fields>>>;
    fn update(&self, update: Update) -> BoxFuture<'_, Result<()>>;
}

pub struct LocalDataset {
    data: Arc<Dataset>,
    /// For any host, and for those of the allow-list.
    trusted: Fetcher,
    guarded: Fetcher,
    /// Places for the queries of all rules, and for those of each.
    queries: Arc<Semaphore>,
    own_queries: Mutex<HashMap<Name, Arc<Semaphore>>>,
    max_rows: Cap,
}

impl LocalDataset {
    pub fn new(data: Arc<Dataset>, allowed: AllowList, limits: &Limits) -> reqwest::Result<Self> {
        Ok(Self {
            data,
            trusted: Fetcher::new(None, limits.clone())?,
            guarded: Fetcher::new(Some(allowed), limits.clone())?,
            queries: Semaphore::new(ALL_RULE_QUERIES).into(),
            own_queries: Mutex::default(),
            max_rows: limits.rows(),
        })
    }

    fn fetcher(&self, text: &Sparql) -> &Fetcher {
        if text.is_trusted { &self.trusted } else { &self.guarded }
    }

    fn queries_of(&self, rule: &Name) -> Arc<Semaphore> {
        let mut all = self.own_queries.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(rule.clone()).or_insert_with(|| Semaphore::new(RULE_QUERIES).into()).clone()
    }
}

impl DatasetClient for LocalDataset {
    fn rows(&self, select: Select) -> BoxFuture<'_, Result<Vec<Fields>>> {
        async move {
            let (data, most, timeout) = (self.data.clone(), self.max_rows, select.timeout);
            let evaluator = self.fetcher(&select.text).evaluator();
            let own = self.queries_of(&select.notice.event.rule);
            let now = data.commits.clock.now();
            let place = (own.acquire_owned().await, self.queries.clone().acquire_owned().await);
            let rows = spawn_blocking(move || {
                let _place = place;
                Ok(data.rows(select.query(now)?, &evaluator, Deadline::after(timeout), most)?)
            });
            let late = |_| {
                DeliveryError::passing(format!(
                    "the query timed out after {} s",
                    timeout.as_secs_f64()
                ))
            };
            tokio::time::timeout(timeout, rows).await.map_err(late)?.map_err(DeliveryError::last)?
        }
        .boxed()
    }

    fn update(&self, update: Update) -> BoxFuture<'_, Result<()>> {
        let (fetcher, spelling) = (self.fetcher(&update.text).clone(), self.data.spelling());
        let work = spawn_blocking(move || {
            let request =
                update.request(spelling, &|source, into| fetcher.load(source, into, spelling))?;
            let Update { delivery, chain, .. } = update;
            let by = Origin::Action { delivery, chain, evaluator: fetcher.evaluator().into() };
            Ok::<_, CommitError>(WriteRequest { request, by })
        });
        async move {
            let work = work.await.map_err(DeliveryError::last)??;
            Ok(self.data.write(work, Credentials::Own, &[], None).await.map(drop)?)
        }
        .boxed()
    }
}

/// What the store refuses, it would refuse again.
impl From<CommitError> for DeliveryError {
    fn from(error: CommitError) -> Self {
        match &error {
            CommitError::Refused(
                UpdateError::Limit(it)
                | UpdateError::Query(QueryError::Stopped(Stopped::Limit(it))),
            )
            | CommitError::Upstream(UpstreamWriteError::Upstream(UpstreamError::Limit(it))) => {
                count_limit_hit(it.setting);
                if it.setting == "max-memory" { Self::passing(error) } else { Self::last(error) }
            }
            CommitError::Refused(
                UpdateError::Query(_) | UpdateError::Load { .. } | UpdateError::Disk(_),
            ) => Self::passing(error),
            CommitError::Refused(_)
            | CommitError::Upstream(UpstreamWriteError::Upstream(UpstreamError::Inexact(_))) => {
                Self::last(error)
            }
            CommitError::Upstream(UpstreamWriteError::Upstream(UpstreamError::Refused {
                status,
                ..
            })) if *status == 400 => Self::last(error),
            _ => Self::passing(error),
        }
    }
}
