//! The real world: the dataset, the network, and the log.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reqwest::Client;
use reqwest::redirect::Policy;
use spargebra::Query;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;
use tracing::info;
use url::Url;

use super::{
    Act, Letter, Mailer, Message, Publication, Publisher, Reach, Rejection, Reply, Result, Secrets,
    Update,
};
use crate::commit::{Arrival, By, CommitError, Dataset, Input, Setback, Work};
use crate::event::{Fields, Name, Time};
use crate::limits::{ALL_RULE_QUERIES, Cap, Excess, Limits, MESSAGE_BYTES, RULE_QUERIES};
use crate::outbox::Notice;
use crate::outside::{self, AllowList, Fetcher, NOT_ALLOWED, describe, read_body};
use crate::rules::{Action, RuleSet};
use crate::sparql::guard::{Deadline, Stopped};
use crate::store::{QueryError, Refusal};
use crate::upstream::{Credentials, Fault};

/// How much of a reply that nobody needs is read, so that its connection can be used again.
const UNWANTED_BYTES: usize = 64 << 10;

pub struct Server {
    data: Arc<Dataset>,
    rules: watch::Receiver<Arc<RuleSet>>,
    secrets: Arc<Secrets>,
    mailer: Mailer,
    publisher: Publisher,
    allowed: AllowList,
    /// For any host, and for those of the allow-list.
    trusted: (Client, Fetcher),
    guarded: (Client, Fetcher),
    /// Places for the queries of all rules, and for those of each.
    queries: Arc<Semaphore>,
    own_queries: Mutex<HashMap<Name, Arc<Semaphore>>>,
    max_rows: Cap,
}

impl Server {
    pub fn new(
        data: Arc<Dataset>,
        rules: watch::Receiver<Arc<RuleSet>>,
        secrets: Arc<Secrets>,
        mailer: Mailer,
        publisher: Publisher,
        allowed: AllowList,
        limits: &Limits,
    ) -> reqwest::Result<Self> {
        let clients = |list: Option<&AllowList>| {
            let client = outside::client(|builder| {
                list.into_iter().fold(builder.redirect(Policy::none()), |it, list| list.guard(it))
            })?;
            Ok::<_, reqwest::Error>((client, Fetcher::new(list.cloned(), limits.clone())?))
        };
        let (trusted, guarded) = (clients(None)?, clients(Some(&allowed))?);
        let (queries, max_rows) = (Semaphore::new(ALL_RULE_QUERIES).into(), limits.rows());
        Ok(Self {
            data,
            rules,
            secrets,
            mailer,
            publisher,
            allowed,
            trusted,
            guarded,
            queries,
            own_queries: Mutex::default(),
            max_rows,
        })
    }

    fn clients(&self, is_trusted: bool) -> &(Client, Fetcher) {
        if is_trusted { &self.trusted } else { &self.guarded }
    }
}

impl Reach for Server {
    fn now(&self) -> Time {
        self.data.commits.clock.now()
    }

    fn secret(
        &self,
        name: &str,
        url: &Url,
        is_trusted: bool,
    ) -> std::result::Result<String, String> {
        self.secrets.get(name, Some(url), is_trusted).map(str::to_owned)
    }

    fn hide(&self, text: String) -> String {
        self.secrets.hide(text)
    }

    async fn rows(
        &self,
        rule: &Name,
        query: Query,
        is_trusted: bool,
        timeout: Duration,
    ) -> Result<Vec<Fields>> {
        let (data, evaluator, most) =
            (self.data.clone(), self.clients(is_trusted).1.evaluator(), self.max_rows);
        let own = self
            .own_queries
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(rule.clone())
            .or_insert_with(|| Semaphore::new(RULE_QUERIES).into())
            .clone();
        let place = (own.acquire_owned().await, self.queries.clone().acquire_owned().await);
        let rows = spawn_blocking(move || {
            (data.rows(query, &evaluator, Deadline::after(timeout), most), place).0
        });
        let late = |_| {
            Rejection::passing(format!("the query timed out after {} s", timeout.as_secs_f64()))
        };
        Ok(tokio::time::timeout(timeout, rows).await.map_err(late)?.map_err(Rejection::last)??)
    }

    async fn send(&self, message: Message) -> Result<Reply> {
        let Message {
            method,
            url,
            is_guarded,
            headers,
            body,
            timeout,
            wants_reply,
            is_private,
            ..
        } = message;
        is_guarded.then(|| self.allowed.check(&url)).transpose().map_err(Rejection::last)?;
        let request = self.clients(!is_guarded).0.request(method, url).headers(headers).body(body);
        let mut response =
            request.timeout(timeout).send().await.map_err(|error| match describe(error) {
                cause if cause.ends_with(NOT_ALLOWED) => Rejection::last(cause),
                cause => Rejection::passing(cause),
            })?;
        let body = match read_body(
            &mut response,
            if wants_reply { MESSAGE_BYTES } else { UNWANTED_BYTES },
        )
        .await
        {
            Ok(body) => String::from_utf8_lossy(&body).into_owned(),
            Err(cause) if wants_reply && response.status().is_success() => {
                return Err(Rejection::passing(cause));
            }
            _ => String::new(),
        };
        Ok(Reply {
            status: response.status(),
            headers: response.headers().clone(),
            body,
            is_private,
        })
    }
}

impl Act for Server {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.borrow().clone()
    }

    async fn update(&self, update: Update) -> Result<()> {
        let (fetcher, spelling) =
            (self.clients(update.text.is_trusted).1.clone(), self.data.spelling());
        let work = spawn_blocking(move || {
            let request =
                update.request(spelling, &|source, into| fetcher.load(source, into, spelling))?;
            let Update { delivery, chain, .. } = update;
            Ok::<_, CommitError>(Work {
                request,
                by: By::Action { delivery, chain, evaluator: fetcher.evaluator().into() },
            })
        });
        self.data.write(work.await.map_err(Rejection::last)??, Credentials::Own, &[], None).await?;
        Ok(())
    }

    async fn signal(&self, signal: Arrival) -> Result<()> {
        Ok(self.data.commits.submit(Input::Signal(signal), None).await.map(drop)?)
    }

    async fn mail(&self, letter: Letter) -> Result<()> {
        self.mailer.send(letter).await
    }

    fn log(&self, action: &Action, notice: &Notice, line: &str) {
        info!(action = &*action.name, rule = &*notice.event.rule, "{}: {line}", action.name);
    }

    async fn publish(&self, publication: Publication) -> Result<()> {
        self.publisher.send(publication).await
    }
}

/// What the store refuses, it would refuse again.
impl From<CommitError> for Rejection {
    fn from(error: CommitError) -> Self {
        match &error {
            CommitError::Refused(
                Refusal::Excess(it) | Refusal::Query(QueryError::Stopped(Stopped::Excess(it))),
            )
            | CommitError::Upstream(Setback::Upstream(Fault::Excess(it))) => {
                Excess::count(it.setting);
                if it.setting == "max-memory" { Self::passing(error) } else { Self::last(error) }
            }
            CommitError::Refused(Refusal::Query(_) | Refusal::Load { .. } | Refusal::Disk(_)) => {
                Self::passing(error)
            }
            CommitError::Refused(_)
            | CommitError::Upstream(Setback::Upstream(Fault::Inexact(_))) => Self::last(error),
            CommitError::Upstream(Setback::Upstream(Fault::Refused { status, .. }))
                if *status == 400 =>
            {
                Self::last(error)
            }
            _ => Self::passing(error),
        }
    }
}
