//! Gives each errand of the commit thread a task, and takes its result back.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use prometheus::{IntCounterVec, register_int_counter_vec};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::JoinSet;
use tracing::{error, warn};
use triplewire_engine::engine::{ConditionRequest, Subject};
use triplewire_sparql::term::Name;

use super::{LiveIo, Runner};
use crate::config::CONDITION_CONCURRENCY;
use crate::outbox::{DeliveryBatch, DeliveryResult, FiringRecord};
use crate::pipeline::Effect;

static ATTEMPTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Attempts at deliveries, by whether they were done, will be retried, or are dead";
    register_int_counter_vec!("triplewire_delivery_attempts_total", help, &["action", "outcome"])
        .expect("its name is its own")
});

pub struct Dispatcher {
    runner: Runner<LiveIo>,
    /// Whether anything may be sent.
    acts: bool,
    /// When each action or rule last logged a failure that may well repeat.
    warned: Mutex<HashMap<Name, Instant>>,
}

impl Dispatcher {
    pub fn new(runner: Runner<LiveIo>, acts: bool) -> Self {
        Self { runner, acts, warned: Mutex::default() }
    }

    /// Whatever is under way ends with the errands.
    pub async fn serve(self, mut effects: UnboundedReceiver<Effect>) {
        let (dispatcher, mut places) = (Arc::new(self), HashMap::<Name, Arc<Semaphore>>::new());
        let mut tasks = JoinSet::new();
        while let Some(effect) = effects.recv().await {
            while tasks.try_join_next().is_some() {}
            match effect {
                Effect::Run(run) => tasks.spawn(dispatcher.clone().deliver(run)),
                Effect::Ask(question) => {
                    let own = places.entry(question.event.rule.clone());
                    let own = own.or_insert_with(|| Semaphore::new(CONDITION_CONCURRENCY).into());
                    tasks.spawn(dispatcher.clone().ask(question, own.clone()))
                }
            };
        }
    }

    async fn deliver(self: Arc<Self>, run: DeliveryBatch) {
        let (outcome, action) = (self.runner.run(&run).await, &*run.action.name);
        for ((delivery, fate), FiringRecord { event, .. }) in
            outcome.fates.iter().zip(run.deliveries.iter().map(|it| &it.notice))
        {
            let rule = &*event.rule;
            let outcome = match fate {
                DeliveryResult::Split(_) => continue,
                DeliveryResult::Done(_) => "done",
                DeliveryResult::Failed(failure) => match (failure.retry_at, &failure.error) {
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

    async fn ask(self: Arc<Self>, question: Box<ConditionRequest>, places: Arc<Semaphore>) {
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
