//! Gives each errand of the commit thread a task, and takes its result back.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;
use tracing::{error, warn};

use super::{Runner, Server};
use crate::commit::Errand;
use crate::engine::{Question, Subject};
use crate::event::Name;
use crate::limits::CONDITION_CONCURRENCY;
use crate::outbox::{Fate, Notice, Run};

static ATTEMPTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Attempts at deliveries, by whether they were done, will be retried, or are dead";
    register_int_counter_vec!("triplewire_delivery_attempts_total", help, &["action", "outcome"])
        .expect("its name is its own")
});

pub struct Dispatcher {
    runner: Runner<Server>,
    /// Whether anything may be sent.
    acts: bool,
    /// When each action or rule last logged a failure that may well repeat.
    warned: Mutex<HashMap<Name, Instant>>,
}

impl Dispatcher {
    pub fn new(runner: Runner<Server>, acts: bool) -> Self {
        Self { runner, acts, warned: Mutex::default() }
    }

    /// Whatever is under way ends with the errands.
    pub async fn serve(self, mut errands: UnboundedReceiver<Errand>) {
        let (dispatcher, mut places) = (Arc::new(self), HashMap::<Name, Arc<Semaphore>>::new());
        let mut tasks = JoinSet::new();
        while let Some(errand) = errands.recv().await {
            while tasks.try_join_next().is_some() {}
            match errand {
                Errand::Run(run) => tasks.spawn(dispatcher.clone().deliver(run)),
                Errand::Ask(question) => {
                    let own = places.entry(question.event.rule.clone());
                    let own = own.or_insert_with(|| Semaphore::new(CONDITION_CONCURRENCY).into());
                    tasks.spawn(dispatcher.clone().ask(question, own.clone()))
                }
            };
        }
    }

    async fn deliver(self: Arc<Self>, run: Run) {
        let (outcome, action) = (self.runner.run(&run).await, &*run.action.name);
        for ((delivery, fate), Notice { event, .. }) in
            outcome.fates.iter().zip(run.deliveries.iter().map(|it| &it.notice))
        {
            let rule = &*event.rule;
            let outcome = match fate {
                Fate::Split(_) => continue,
                Fate::Done(_) => "done",
                Fate::Failed(failure) => match (failure.retry_at, &failure.error) {
                    (Some(at), cause) => {
                        if self.may_warn(&run.action.id) {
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
        self.runner.reach.commits.settle(outcome);
    }

    async fn ask(self: Arc<Self>, question: Box<Question>, places: Arc<Semaphore>) {
        let _place = places.acquire().await;
        let answer = match question.subject {
            Subject::Call(_) | Subject::Query(_, Some(_)) if !self.acts => {
                question.answer(Err("nothing is sent (no-actions)".into()))
            }
            _ => self.runner.answer(&question).await,
        };
        if let (Err(cause), rule) = (&answer.result, &answer.rule)
            && self.may_warn(rule)
        {
            warn!(%rule, "a condition of {rule} failed: {cause}");
        }
        self.runner.reach.commits.answer(answer);
    }

    /// A receiver that is down fails for every key, so each name gets a line a second.
    fn may_warn(&self, name: &Name) -> bool {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = warned.get(name).is_none_or(|last| last.elapsed() > Duration::from_secs(1));
        warned.extend(is_due.then(|| (name.clone(), Instant::now())));
        is_due
    }
}
