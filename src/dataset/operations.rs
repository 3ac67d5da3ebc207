//! The operations of a dataset, as they run on the service's threads.

use std::sync::Arc;
use std::time::SystemTime;

use spareval::QueryEvaluator;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use triplewire_engine::event::Trace;
use triplewire_engine::rules::RuleDocument;
use triplewire_sparql::guard::Deadline;

use triplewire_sparql::term::Name;
use triplewire_sparql::{Binding, Part, bind, parse_query, parser, pattern_of, regex};

use super::{Error, QueryResults, Result};
use crate::config::{Limits, try_acquire};
use crate::input::Format;
use crate::outbox::OutboxReader;
use crate::outside::Fetcher;
use crate::pipeline::{self, Origin, WriteRequest};
use crate::rulebook::Rulebook;
use crate::service::Service;
use crate::source::posted::Submission;
use crate::store::upstream::Credentials;
use crate::store::{Request, Unnamed};

/// The parts of a service that operations use.
pub struct Context {
    pub history: OutboxReader,
    data: Arc<pipeline::StoreHandle>,
    rulebook: Arc<Rulebook>,
    fetcher: Fetcher,
    evaluator: QueryEvaluator,
    query_permits: Arc<Semaphore>,
    limits: Limits,
}

impl Context {
    pub fn new(service: &Service, limits: Limits) -> Self {
        Self {
            history: service.node.history.clone(),
            data: service.data.clone(),
            rulebook: service.rulebook.clone(),
            fetcher: service.fetcher.clone(),
            evaluator: service.fetcher.evaluator(),
            query_permits: Semaphore::new(limits.max_queries as usize).into(),
            limits,
        }
    }

    /// Runs `work` on a thread that may block.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let context = self.clone();
        spawn_blocking(move || work(&context)).await?
    }

    pub async fn update(self: Arc<Self>, sparql: String) -> Result<Option<u64>> {
        self.check_size(&sparql)?;
        let permit = self.data.commits.reserve()?;
        let request = self.blocking(move |context| context.parse_update(&sparql)).await?;
        let write = WriteRequest::new(request, Origin::Client);
        Ok(self.data.write(write, Credentials::Own, &[], Some(permit)).await?.commit)
    }

    pub async fn query(self: Arc<Self>, sparql: String) -> Result<QueryResults> {
        self.check_size(&sparql)?;
        let _permit = try_acquire(&self.query_permits, "max-queries", "queries are running")?;
        self.blocking(move |context| context.evaluate(&sparql)).await
    }

    pub async fn post(
        self: Arc<Self>,
        rule: Name,
        key: Option<String>,
        json: String,
    ) -> Result<usize> {
        self.check_size(&json)?;
        let permit = self.data.commits.reserve()?;
        let prepare = move |context: &Self| {
            let groups = Format::Json.read(&json, context.rulebook.rules().external(&rule)?)?;
            let idempotency_key = key.as_deref().map(str::as_bytes);
            let submission =
                Submission { rule, account: "", idempotency_key, trace: Trace::default() };
            Ok(submission.into_proposal(groups)?)
        };
        let (proposal, _) = self.blocking(prepare).await?;
        Ok(self.data.commits.submit(proposal, Some(permit)).await?.count)
    }

    pub async fn replace_rules(self: Arc<Self>, files: Vec<RuleDocument>) -> Result<()> {
        self.blocking(move |context| Ok(context.rulebook.set_files(&files).map(drop)?)).await
    }

    fn check_size(&self, text: &str) -> Result<()> {
        Ok(self.limits.body().check(text.len(), "the request has", "bytes")?)
    }

    fn parse_update(&self, sparql: &str) -> Result<Request> {
        let spelling = self.data.spelling();
        let load = |source: &_, graph: &_| self.fetcher.load(source, graph, spelling);
        Ok(Request::parse(&parser(), sparql, spelling, None, Name::default(), &load)?)
    }

    fn evaluate(&self, sparql: &str) -> Result<QueryResults> {
        let deadline = Deadline::after(self.limits.query_timeout);
        let mut query = parse_query(&parser(), sparql)?;
        regex::check_patterns(Part::Pattern(pattern_of(&mut query))).map_err(Error::refused)?;
        bind(Part::Pattern(pattern_of(&mut query)), SystemTime::now().into(), &|_| Binding::Free);
        let snapshot = self.data.store.snapshot()?;
        let collect = QueryResults::collect;
        snapshot.query(Unnamed::DefaultGraph, &self.evaluator, query, deadline, collect)?
    }
}
