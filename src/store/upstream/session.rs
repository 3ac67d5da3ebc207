//! Queries and updates on behalf of one client. The methods that are not `async` block.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use oxrdf::Term;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Value;

use super::client::{Credentials, successful_body, with_timeout};
use super::dialect::{Dialect, EXACT, text};
use super::{Endpoints, Upstream, UpstreamError, endpoints, results};
use crate::config::{Limits, UPSTREAM_BYTES_PER_SECOND, UPSTREAM_PAGE_ROWS, UPSTREAM_REPEATS};
use crate::store::edit::Purpose;

/// The memory that a row takes once a speculative transaction has cached it.
const ROW_BYTES: usize = 1_000;

pub type Row = Vec<Option<Value>>;

#[derive(Clone)]
pub struct Session<'u> {
    pub(super) upstream: &'u Upstream,
    pub(super) endpoints: &'u Endpoints,
    pub credentials: Credentials,
}

/// A `SELECT` without its `LIMIT` and `OFFSET`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SelectQuery {
    pub prologue: String,
    pub variables: Vec<String>,
    /// All that follows the variables, up to `LIMIT`.
    pub pattern: String,
}

pub struct ResultPage {
    pub rows: Vec<Row>,
    /// Whether there may be more rows.
    pub is_truncated: bool,
}

/// Why updates were not all taken.
pub struct SendError {
    pub cause: UpstreamError,
    /// Whether the store is certain to be as it was.
    pub is_untouched: bool,
}

impl SelectQuery {
    pub fn new(variables: &[&str], pattern: &str) -> Self {
        let variables = variables.iter().map(|name| name.to_string()).collect();
        Self { variables, pattern: format!("WHERE {{ {pattern} }}"), ..Self::default() }
    }
}

impl Session<'_> {
    pub fn dialect(&self) -> &'static dyn Dialect {
        self.endpoints.dialect
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.upstream.limits
    }

    /// Whether the store answers for this purpose as it would answer the client.
    pub(super) fn reads_as_client(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Request
            || self.credentials == Credentials::Own
            || self.upstream.client.login.is_none()
    }

    /// Runs calls side by side.
    pub(super) fn concurrently<F: Future>(&self, calls: impl Iterator<Item = F>) -> Vec<F::Output> {
        self.upstream.runtime.block_on(join_all(calls))
    }

    /// Succeeds if the store can read its data at all.
    pub(super) fn ping(&self) -> Result<(), UpstreamError> {
        let text = "ASK { GRAPH ?g { <urn:triplewire:nothing> ?p ?o } }";
        self.upstream.runtime.block_on(self.query(Purpose::Change, text)).map(drop)
    }

    /// All rows of a query whose rows differ from each other, whatever cap the store puts on them.
    pub(super) fn select_all(
        &self,
        purpose: Purpose,
        select: &SelectQuery,
    ) -> Result<Vec<Row>, UpstreamError> {
        self.upstream.runtime.block_on(async {
            let counted =
                self.query(purpose, &format!("SELECT (COUNT(*) AS ?n) {}", select.pattern)).await?;
            let cell =
                results::solutions(counted.body())?.pop().and_then(|mut row| row.remove("n"));
            let count = cell.and_then(|cell| Value::new(cell).text().parse().ok());
            let count: usize =
                count.ok_or_else(|| UpstreamError::Unusable("gave no count".into()))?;
            self.limits().quads().check(count, "the request reads", "quads")?;
            memory::check_available(count * ROW_BYTES)?;
            let mut rows = Vec::new();
            while rows.len() < count {
                match self.select(purpose, select, UPSTREAM_PAGE_ROWS, rows.len()).await?.rows {
                    page if page.is_empty() => break,
                    page => rows.extend(page),
                }
            }
            // Sorting for each page would cost far more than checking that the order held.
            match HashSet::<&Row>::from_iter(&rows).len() {
                found if found == count => Ok(rows),
                found => {
                    Err(UpstreamError::Unusable(format!("counted {count} rows, and gave {found}")))
                }
            }
        })
    }

    /// One page of the rows of a query, with each term exactly as the store keeps it.
    pub(super) async fn select(
        &self,
        purpose: Purpose,
        select: &SelectQuery,
        limit: usize,
        offset: usize,
    ) -> Result<ResultPage, UpstreamError> {
        let SelectQuery { prologue, variables, pattern } = select;
        let dialect = self.dialect();
        let columns = variables.iter().map(|name| match dialect.exact(name) {
            Some(expression) => format!("?{name} ({expression} AS ?{name}{EXACT}) "),
            None => format!("?{name} "),
        });
        let columns = if variables.is_empty() { "*".to_owned() } else { columns.collect() };
        let offset = if offset > 0 { format!(" OFFSET {offset}") } else { String::new() };
        let query = format!("{prologue}\nSELECT {columns} {pattern}\nLIMIT {limit}{offset}");
        let answer = self.query(purpose, &query).await?;
        let exact_names: Vec<_> = variables.iter().map(|name| format!("{name}{EXACT}")).collect();
        let rows = results::solutions(answer.body())?.into_iter().map(|mut cells| {
            let terms = variables.iter().zip(&exact_names).map(|(name, exact)| {
                let shown = cells.remove(name)?.into();
                let exact = cells.remove(exact).map(Term::from);
                Some(Value::new(dialect.read(shown, exact)))
            });
            terms.collect()
        });
        let rows: Vec<Row> = rows.collect();
        Ok(ResultPage {
            is_truncated: dialect.is_truncated(answer.headers())? || rows.len() >= limit,
            rows,
        })
    }

    async fn query(
        &self,
        purpose: Purpose,
        text: &str,
    ) -> Result<http::Response<hyper::body::Bytes>, UpstreamError> {
        let client = &self.upstream.client;
        let as_form = self.dialect().profile().takes_forms;
        let text = self.dialect().declarations(text) + text;
        let request =
            endpoints::post(&self.endpoints.query, "query", &text, as_form, &self.credentials)?;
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
            self.dialect().is_truncated(answer.headers()).map(|_| answer)
        };
        with_timeout(time, self.retry_transient(call)).await
    }

    /// Joins operations into updates: into one, if the store makes that one transaction. With no
    /// operations, the update still asks whether the client may write.
    pub(super) fn join(&self, prologue: &str, operations: &[String]) -> Vec<String> {
        match operations {
            [] => vec![self.dialect().no_op_update().to_owned()],
            _ if self.dialect().profile().is_atomic => {
                vec![format!("{prologue}\n{}", operations.join("\n;\n"))]
            }
            _ => text::pack(operations, " ;\n"),
        }
    }

    /// Sends updates in order, up to the first that fails.
    pub(super) fn send(&self, updates: &[String]) -> Result<(), SendError> {
        let is_atomic = self.dialect().profile().is_atomic;
        for (number, update) in updates.iter().enumerate() {
            let Err(cause) = self.update(update) else { continue };
            let had_no_effect = match &cause {
                UpstreamError::Refused { status, .. } => {
                    status.is_client_error() && (is_atomic || *status == 401)
                }
                cause => matches!(cause, UpstreamError::Unreachable(_)),
            };
            return Err(SendError { cause, is_untouched: had_no_effect && number == 0 });
        }
        Ok(())
    }

    /// Sends one update. If its answer is lost, it is not sent again.
    fn update(&self, text: &str) -> Result<(), UpstreamError> {
        let as_form = self.dialect().profile().takes_forms;
        let text = self.dialect().declarations(text) + text;
        let request =
            endpoints::post(&self.endpoints.update, "update", &text, as_form, &self.credentials)?;
        let time = self.limits().upstream_timeout
            + Duration::from_secs((text.len() / UPSTREAM_BYTES_PER_SECOND) as u64);
        let call = async || {
            successful_body(self.upstream.client.send(request.clone()).await?).await.map(drop)
        };
        self.upstream.runtime.block_on(with_timeout(time, self.retry_transient(call)))
    }

    /// Repeats a call at once while the store reports a conflict that passes, such as a deadlock.
    async fn retry_transient<T>(
        &self,
        call: impl AsyncFn() -> Result<T, UpstreamError>,
    ) -> Result<T, UpstreamError> {
        for _ in 0..UPSTREAM_REPEATS {
            match call().await {
                Err(UpstreamError::Refused { message, .. })
                    if self.dialect().is_transient(&message) => {}
                result => return result,
            }
        }
        call().await
    }
}
