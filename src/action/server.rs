//! Does the commit thread's errands in the real world.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use prometheus::{IntCounterVec, register_int_counter_vec};
use reqwest::Client;
use reqwest::redirect::Policy;
use spargebra::Query;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;
use tracing::{error, info, warn};
use url::Url;

use super::{Letter, Mailer, Message, Reach, Rejection, Reply, Result, Runner, Secrets, Update};
use crate::commit::{Arrival, By, CommitError, Dataset, Errand, Input, Setback, Work};
use crate::engine::{Question, Subject};
use crate::event::{Fields, Name, Time};
use crate::limits::{CONDITION_CONCURRENCY, Limits, MESSAGE_BYTES, RULE_QUERIES};
use crate::outbox::{Fate, Notice, Run};
use crate::outside::{self, AllowList, Fetcher, NOT_ALLOWED, describe, read_body};
use crate::rules::{Action, RuleSet};
use crate::sparql::guard::Deadline;
use crate::store::{QueryError, Refusal};
use crate::upstream::{Credentials, Fault};

/// How much of a reply that nobody needs is read, so that its connection can be used again.
const UNWANTED_BYTES: usize = 64 << 10;

static ATTEMPTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Attempts at deliveries, by whether they were done, will be retried, or are dead";
    register_int_counter_vec!("triplewire_delivery_attempts_total", help, &["action", "outcome"])
        .expect("its name is its own")
});

pub struct Server {
    data: Arc<Dataset>,
    rules: watch::Receiver<Arc<RuleSet>>,
    secrets: Arc<Secrets>,
    mailer: Mailer,
    allowed: AllowList,
    /// For any host, and for those of the allow-list.
    trusted: (Client, Fetcher),
    guarded: (Client, Fetcher),
    queries: Arc<Semaphore>,
    max_rows: usize,
    /// Whether anything may be sent.
    acts: bool,
    /// When each action or rule last logged a failure that may well repeat.
    warned: Mutex<HashMap<Name, Instant>>,
}

impl Server {
    pub fn new(
        data: Arc<Dataset>,
        rules: watch::Receiver<Arc<RuleSet>>,
        secrets: Arc<Secrets>,
        mailer: Mailer,
        allowed: AllowList,
        acts: bool,
        limits: &Limits,
    ) -> reqwest::Result<Self> {
        let clients = |list: Option<&AllowList>| {
            let client = outside::client(|builder| {
                list.into_iter().fold(builder.redirect(Policy::none()), |it, list| list.guard(it))
            })?;
            Ok::<_, reqwest::Error>((client, Fetcher::new(list.cloned(), limits.clone())?))
        };
        let (trusted, guarded) = (clients(None)?, clients(Some(&allowed))?);
        let (queries, max_rows) = (Semaphore::new(RULE_QUERIES).into(), limits.max_trigger_rows);
        Ok(Self {
            data,
            rules,
            secrets,
            mailer,
            allowed,
            trusted,
            guarded,
            queries,
            max_rows,
            acts,
            warned: Mutex::default(),
        })
    }

    fn clients(&self, is_trusted: bool) -> &(Client, Fetcher) {
        if is_trusted { &self.trusted } else { &self.guarded }
    }

    /// A receiver that is down fails for every key, so each name gets a line a second.
    fn may_warn(&self, name: &Name) -> bool {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = warned.get(name).is_none_or(|last| last.elapsed() > Duration::from_secs(1));
        warned.extend(is_due.then(|| (name.clone(), Instant::now())));
        is_due
    }
}

impl Runner<Server> {
    pub async fn serve(self, mut errands: UnboundedReceiver<Errand>) {
        let (runner, mut places) = (Arc::new(self), HashMap::<Name, Arc<Semaphore>>::new());
        while let Some(errand) = errands.recv().await {
            match errand {
                Errand::Run(run) => tokio::spawn(runner.clone().deliver(run)),
                Errand::Ask(question) => {
                    let own = places.entry(question.event.rule.clone());
                    let own = own.or_insert_with(|| Semaphore::new(CONDITION_CONCURRENCY).into());
                    tokio::spawn(runner.clone().ask(question, own.clone()))
                }
            };
        }
    }

    async fn deliver(self: Arc<Self>, run: Run) {
        let (outcome, action) = (self.run(&run).await, &*run.action.name);
        for ((delivery, fate), Notice { event, .. }) in
            outcome.fates.iter().zip(run.deliveries.iter().map(|it| &it.notice))
        {
            let rule = &*event.rule;
            let outcome = match fate {
                Fate::Split(_) => continue,
                Fate::Done(_) => "done",
                Fate::Failed(failure) => match (failure.retry_at, &failure.error) {
                    (Some(at), cause) => {
                        if self.reach.may_warn(&run.action.id) {
                            warn!(
                                action,
                                rule,
                                delivery,
                                "action {action} failed: {cause}; next attempt at {at}"
                            );
                        }
                        "retry"
                    }
                    (None, cause) => {
                        error!(
                            action,
                            rule,
                            delivery,
                            "action {action} failed: {cause}; it is now a dead letter"
                        );
                        "dead"
                    }
                },
            };
            ATTEMPTS.with_label_values(&[action, outcome]).inc();
        }
        self.reach.data.commits.settle(outcome);
    }

    async fn ask(self: Arc<Self>, question: Box<Question>, places: Arc<Semaphore>) {
        let _place = places.acquire().await;
        let answer = match question.subject {
            Subject::Call(_) if !self.reach.acts => {
                question.answer(Err("calls are not sent (no-actions)".into()))
            }
            _ => self.answer(&question).await,
        };
        if let (Err(cause), rule) = (&answer.result, &answer.rule)
            && self.reach.may_warn(rule)
        {
            warn!(%rule, "a condition of {rule} failed: {cause}");
        }
        self.reach.data.commits.answer(answer);
    }
}

impl Reach for Server {
    fn now(&self) -> Time {
        SystemTime::now().into()
    }

    fn rules(&self) -> Arc<RuleSet> {
        self.rules.borrow().clone()
    }

    fn secret(
        &self,
        name: &str,
        url: &Url,
        is_trusted: bool,
    ) -> std::result::Result<String, String> {
        self.secrets.get(name, Some(url), is_trusted).map(str::to_owned)
    }

    async fn rows(&self, query: Query, is_trusted: bool, timeout: Duration) -> Result<Vec<Fields>> {
        let (data, evaluator, most) =
            (self.data.clone(), self.clients(is_trusted).1.evaluator(), self.max_rows);
        let place = self.queries.clone().acquire_owned().await;
        let rows = spawn_blocking(move || {
            (data.rows(query, &evaluator, Deadline::after(timeout), most), place).0
        });
        let late = |_| {
            Rejection::passing(format!("the query timed out after {} s", timeout.as_secs_f64()))
        };
        Ok(tokio::time::timeout(timeout, rows).await.map_err(late)?.map_err(Rejection::last)??)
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

    async fn send(&self, message: Message) -> Result<Reply> {
        let Message { method, url, is_guarded, headers, body, timeout, wants_reply, .. } = message;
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
            Ok(body) if wants_reply => {
                self.secrets.hide(String::from_utf8_lossy(&body).into_owned())
            }
            Err(cause) if wants_reply && response.status().is_success() => {
                return Err(Rejection::passing(cause));
            }
            _ => String::new(),
        };
        Ok(Reply { status: response.status(), headers: response.headers().clone(), body })
    }

    async fn mail(&self, letter: Letter) -> Result<()> {
        self.mailer.send(letter).await
    }

    fn log(&self, action: &Action, notice: &Notice, line: &str) {
        info!(action = &*action.name, rule = &*notice.event.rule, "{}: {line}", action.name);
    }
}

/// What the store refuses, it would refuse again.
impl From<CommitError> for Rejection {
    fn from(error: CommitError) -> Self {
        match &error {
            CommitError::Refused(Refusal::Query(QueryError::TooManyRows(_))) => Self::last(error),
            CommitError::Refused(Refusal::Query(_) | Refusal::Load { .. } | Refusal::Disk(_)) => {
                Self::passing(error)
            }
            CommitError::Refused(_)
            | CommitError::Upstream(Setback::Upstream(
                Fault::Inexact(_) | Fault::TooManyQuads(_),
            )) => Self::last(error),
            CommitError::Upstream(Setback::Upstream(Fault::Refused { status, .. }))
                if *status == 400 =>
            {
                Self::last(error)
            }
            _ => Self::passing(error),
        }
    }
}
