//! Queries and updates on behalf of one client. The methods that are not `async` block.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use http::{Request, Response};
use hyper::body::Bytes;
use oxrdf::NamedNode;
use serde_json::de::SliceRead;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Value;

use super::client::{Credentials, successful_body, with_timeout};
use super::dialect::{Dialect, StoredForm, default_form, text};
use super::precondition::StoreTime;
use super::select::{ResultPage, SelectQuery};
use super::{Endpoints, Upstream, UpstreamError, endpoints, results};
use crate::config::{
    Limits, UPSTREAM_LEAST_ROW_CAP, UPSTREAM_PAGE_ROWS, UPSTREAM_PLAIN_PREDICATES, UPSTREAM_REPEATS,
};
use crate::store::edit::Purpose;

/// The memory that a row takes once a speculative transaction has cached it.
const ROW_BYTES: usize = 1_000;

#[derive(Clone)]
pub struct Session<'u> {
    pub(super) upstream: &'u Upstream,
    pub(super) endpoints: &'u Endpoints,
    pub(super) dialect: Arc<dyn Dialect>,
    pub credentials: Credentials,
}

impl Session<'_> {
    pub fn dialect(&self) -> &dyn Dialect {
        &*self.dialect
    }

    pub fn with_own_credentials(&self) -> Self {
        Self { credentials: Credentials::Own, ..self.clone() }
    }

    /// Whether the store may keep a term in another form than it was sent in.
    pub fn may_respell(&self, term: &Value) -> bool {
        term.is_triple() || !matches!(default_form(&term.term()), StoredForm::AsGiven)
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.upstream.limits
    }

    /// Whether the store answers for this purpose as it would answer the client.
    pub(super) fn reads_as_client(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Request
            || self.credentials == Credentials::Own
            || !self.upstream.has_own_credentials()
    }

    /// Runs calls side by side.
    pub(super) fn concurrently<F: Future>(&self, calls: impl Iterator<Item = F>) -> Vec<F::Output> {
        self.upstream.runtime.block_on(join_all(calls))
    }

    /// Succeeds if the store can read its data at all.
    pub(super) fn ping(&self) -> Result<(), UpstreamError> {
        self.ask("GRAPH ?g { <urn:triplewire:nothing> ?p ?o }").map(drop)
    }

    /// Whether a pattern has a solution.
    pub(super) fn ask(&self, pattern: &str) -> Result<bool, UpstreamError> {
        let text = format!("ASK {{ {pattern} }}");
        results::boolean(self.upstream.runtime.block_on(self.query(Purpose::Change, &text))?.body())
    }

    /// Whether the store computes the matches of a predicate, as Jena does for a property function.
    ///
    /// Such a function checks whether its arguments are lists, and so refuses one of two patterns that no data
    /// matches.
    pub(super) fn computes(&self, predicate: &NamedNode) -> Result<bool, UpstreamError> {
        let plain =
            || self.upstream.plain_predicates.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.dialect.profile().has_property_functions || plain().contains(predicate) {
            return Ok(false);
        }
        let name = text::term(self.dialect(), &predicate.clone().into())?;
        let node = "<urn:triplewire:nothing>";
        let pattern = format!("{{ ({node}) {name} ({node}) }} UNION {{ {node} {name} {node} }}");
        let is_computed = match self.ask(&pattern) {
            Err(error) if error.may_be_caused_by_request() => true,
            answer => answer?,
        };
        if !is_computed && plain().len() < UPSTREAM_PLAIN_PREDICATES {
            plain().insert(predicate.clone());
        }
        Ok(is_computed)
    }

    /// A reading of the store's clock that is no older than `max_age`.
    pub(super) fn store_time(&self, max_age: Duration) -> Result<StoreTime, UpstreamError> {
        let last = || self.upstream.store_time.lock().unwrap_or_else(PoisonError::into_inner);
        let clock = &self.upstream.time;
        if let Some(time) = last().filter(|time| clock.steady() <= time.read_at + max_age) {
            return Ok(time);
        }
        let now = self.first_term(&SelectQuery::new(&["now"], "BIND(NOW() AS ?now)"))?;
        let shown = now.and_then(|now| now.text().parse().ok());
        Ok(*last().insert(StoreTime { shown, read_at: clock.steady() }))
    }

    /// The first term of the first row of a query.
    pub(super) fn first_term(&self, select: &SelectQuery) -> Result<Option<Value>, UpstreamError> {
        let page = self.upstream.runtime.block_on(self.select(Purpose::Change, select, 1, 0))?;
        Ok(page.rows.into_iter().flatten().flatten().next())
    }

    /// All rows of a query whose rows differ from each other, whatever cap the store puts on them.
    pub(super) fn select_all(
        &self,
        purpose: Purpose,
        select: &SelectQuery,
    ) -> Result<ResultPage, UpstreamError> {
        self.upstream.runtime.block_on(async {
            let count = self.count(purpose, select).await?;
            self.limits().quads().check(count, "the request reads", "quads")?;
            memory::check_available(count * ROW_BYTES)?;
            let mut all = ResultPage::default();
            while all.rows.len() < count {
                let offset = all.rows.len();
                self.read_page(purpose, select, UPSTREAM_PAGE_ROWS, offset, &mut all).await?;
                if all.rows.len() == offset {
                    break;
                }
            }
            // Sorting for each page would cost far more than checking that the order held.
            let distinct = HashSet::<_>::from_iter(&all.rows).len();
            let has_moved = distinct != count || all.rows.len() != count;
            if has_moved { Err(UpstreamError::Conflict) } else { Ok(all) }
        })
    }

    /// One page of the rows of a query.
    pub(super) async fn select(
        &self,
        purpose: Purpose,
        select: &SelectQuery,
        limit: usize,
        offset: usize,
    ) -> Result<ResultPage, UpstreamError> {
        let mut page = ResultPage::default();
        let says_truncated = self.read_page(purpose, select, limit, offset, &mut page).await?;
        let rows = page.rows.len();
        let may_be_capped = self.dialect.profile().may_cap_rows && rows >= UPSTREAM_LEAST_ROW_CAP;
        page.is_truncated = rows >= limit
            || ((says_truncated || may_be_capped)
                && self.count(purpose, select).await? > offset + rows);
        Ok(page)
    }

    /// Adds rows to a page, and tells whether the store says that it has cut them off.
    async fn read_page(
        &self,
        purpose: Purpose,
        select: &SelectQuery,
        limit: usize,
        offset: usize,
        page: &mut ResultPage,
    ) -> Result<bool, UpstreamError> {
        let answer = self.query(purpose, &select.text(self.dialect(), limit, offset)).await?;
        let read = select.reader(self.dialect());
        results::each_solution(SliceRead::new(answer.body()), |solution| {
            read(solution).map(|(row, checksum)| page.push(row, checksum))
        })?;
        self.dialect.is_truncated(answer.headers())
    }

    async fn count(&self, purpose: Purpose, select: &SelectQuery) -> Result<usize, UpstreamError> {
        let answer = self.query(purpose, &select.with_columns("(COUNT(*) AS ?row__count)")).await?;
        let mut count = None;
        results::each_solution(SliceRead::new(answer.body()), |mut solution| {
            let cell = solution.remove("row__count").map(results::term).transpose()?;
            count = cell.and_then(|cell| Value::new(cell).text().parse().ok());
            Ok(())
        })?;
        count.ok_or_else(|| UpstreamError::Unusable("gave no count".into()))
    }

    pub(super) fn query_request(&self, text: &str) -> Result<Request<Bytes>, UpstreamError> {
        let as_form = self.dialect.profile().takes_forms;
        let text = self.dialect.declarations(text) + text;
        let url = self.endpoints.without_inference(&self.endpoints.query);
        endpoints::post(&url, "query", &text, as_form, &self.credentials)
    }

    async fn query(&self, purpose: Purpose, text: &str) -> Result<Response<Bytes>, UpstreamError> {
        let client = &self.upstream.client;
        let request = self.query_request(text)?;
        let time = match purpose {
            Purpose::Request => self.limits().query_timeout,
            Purpose::Change => self.limits().upstream_timeout,
            Purpose::Rule => self.limits().trigger_timeout,
        };
        let call = async || {
            let answer = match purpose {
                Purpose::Request => client.read(&request).await,
                _ => client.read_for_rules(&request).await,
            };
            let answer = successful_body(answer?).await?;
            self.dialect.is_truncated(answer.headers()).map(|_| answer)
        };
        with_timeout(time, self.retry_transient(call)).await
    }

    /// Sends one update, which gets `extra_time` beyond `upstream-timeout`. If its answer is lost, it is not sent
    /// again.
    pub(super) fn update(&self, text: &str, extra_time: Duration) -> Result<(), UpstreamError> {
        let as_form = self.dialect.profile().takes_forms;
        let text = self.dialect.declarations(text) + text;
        let url = self.endpoints.without_inference(self.update_url()?);
        let request = endpoints::post(&url, "update", &text, as_form, &self.credentials)?;
        let call = async || {
            successful_body(self.upstream.client.send(request.clone()).await?).await.map(drop)
        };
        let time = self.limits().upstream_timeout + extra_time;
        self.upstream.runtime.block_on(with_timeout(time, self.retry_transient(call)))
    }

    /// The store's update endpoint. It fails if there is none, or if the store is only watched.
    pub fn update_url(&self) -> Result<&str, UpstreamError> {
        self.upstream.runtime.block_on(self.upstream.update_url(&self.credentials))
    }

    /// Repeats a call at once while the store reports a conflict that passes, such as a deadlock.
    pub(super) async fn retry_transient<T>(
        &self,
        call: impl AsyncFn() -> Result<T, UpstreamError>,
    ) -> Result<T, UpstreamError> {
        for _ in 0..UPSTREAM_REPEATS {
            match call().await {
                Err(UpstreamError::Refused { message, .. })
                    if self.dialect.is_transient(&message) => {}
                result => return result,
            }
        }
        call().await
    }
}
