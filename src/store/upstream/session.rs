//! Queries and updates on behalf of one client. Those that are not `async` block.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use oxrdf::Term;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Value;

use super::client::{Credentials, success, within};
use super::dialect::{Dialect, EXACT};
use super::{Endpoints, Upstream, UpstreamError, results, site, text};
use crate::config::{Limits, UPSTREAM_BYTES_PER_SECOND, UPSTREAM_PAGE_ROWS, UPSTREAM_REPEATS};
use crate::store::quads::Purpose;

/// What a row takes by the time that a draft has it.
const ROW_BYTES: usize = 1_000;

pub type Row = Vec<Option<Value>>;

#[derive(Clone)]
pub struct Session<'u> {
    pub(super) upstream: &'u Upstream,
    pub(super) site: &'u Endpoints,
    pub credentials: Credentials,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Select {
    pub prologue: String,
    pub variables: Vec<String>,
    /// All that follows the variables, up to `LIMIT`.
    pub pattern: String,
}

pub struct Table {
    pub rows: Vec<Row>,
    /// Whether there may be more rows.
    pub is_cut: bool,
}

impl Select {
    pub fn new(variables: &[&str], pattern: &str) -> Self {
        let variables = variables.iter().map(|name| name.to_string()).collect();
        Self { variables, pattern: format!("WHERE {{ {pattern} }}"), ..Self::default() }
    }
}

impl Session<'_> {
    pub fn dialect(&self) -> &'static dyn Dialect {
        self.site.dialect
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
    pub(super) fn together<F: Future>(&self, calls: impl Iterator<Item = F>) -> Vec<F::Output> {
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
        select: &Select,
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

    pub(super) async fn select(
        &self,
        purpose: Purpose,
        select: &Select,
        limit: usize,
        offset: usize,
    ) -> Result<Table, UpstreamError> {
        let (Select { prologue, variables, pattern }, dialect) = (select, self.dialect());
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
                let (shown, exact) =
                    (cells.remove(name)?.into(), cells.remove(exact).map(Term::from));
                Some(Value::new(dialect.read(shown, exact)))
            });
            terms.collect()
        });
        let rows: Vec<Row> = rows.collect();
        Ok(Table { is_cut: dialect.is_cut(answer.headers())? || rows.len() >= limit, rows })
    }

    async fn query(
        &self,
        purpose: Purpose,
        text: &str,
    ) -> Result<http::Response<hyper::body::Bytes>, UpstreamError> {
        let (client, as_form) = (&self.upstream.client, self.dialect().profile().takes_forms);
        let text = self.dialect().declarations(text) + text;
        let request = site::post(&self.site.query, "query", &text, as_form, &self.credentials)?;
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
            let answer = success(answer?).await?;
            self.dialect().is_cut(answer.headers()).map(|_| answer)
        };
        within(time, self.retry_with_timeout(call)).await
    }

    /// Makes updates of operations: one, if that makes them one transaction. With no operations,
    /// the update still asks whether the client may write.
    pub(super) fn join(&self, prologue: &str, operations: &[String]) -> Vec<String> {
        match operations {
            [] => vec![self.dialect().nothing().to_owned()],
            _ if self.dialect().profile().is_atomic => {
                vec![format!("{prologue}\n{}", operations.join("\n;\n"))]
            }
            _ => text::pack(operations, " ;\n"),
        }
    }

    /// Sends updates in order. An error tells whether the store is surely untouched.
    pub(super) fn send(&self, updates: &[String]) -> Result<(), (UpstreamError, bool)> {
        let is_atomic = self.dialect().profile().is_atomic;
        updates.iter().enumerate().try_for_each(|(number, update)| {
            self.update(update).map_err(|fault| {
                let is_untouched = match &fault {
                    UpstreamError::Refused { status, .. } => {
                        status.is_client_error() && (is_atomic || *status == 401)
                    }
                    fault => matches!(fault, UpstreamError::Unreachable(_)),
                };
                (fault, is_untouched && number == 0)
            })
        })
    }

    /// An update whose answer is lost is not sent again.
    fn update(&self, text: &str) -> Result<(), UpstreamError> {
        let as_form = self.dialect().profile().takes_forms;
        let text = self.dialect().declarations(text) + text;
        let request = site::post(&self.site.update, "update", &text, as_form, &self.credentials)?;
        let time = self.limits().upstream_timeout
            + Duration::from_secs((text.len() / UPSTREAM_BYTES_PER_SECOND) as u64);
        let call =
            async || success(self.upstream.client.send(request.clone()).await?).await.map(drop);
        self.upstream.runtime.block_on(within(time, self.retry_with_timeout(call)))
    }

    async fn retry_with_timeout<T>(
        &self,
        call: impl AsyncFn() -> Result<T, UpstreamError>,
    ) -> Result<T, UpstreamError> {
        for _ in 0..UPSTREAM_REPEATS {
            match call().await {
                Err(UpstreamError::Refused { message, .. })
                    if self.dialect().is_passing(&message) => {}
                result => return result,
            }
        }
        call().await
    }
}
