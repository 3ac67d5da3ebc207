//! Connects the pipeline to actions in a server: each effect gets a task, whose result goes back.

mod live_io;
mod local_dataset;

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

use crate::action::Runner;
use crate::config::CONDITION_CONCURRENCY;
use crate::outbox::{DeliveryBatch, DeliveryResult, Failure};
use crate::pipeline::Effect;
pub use live_io::LiveIo;
pub use local_dataset::LocalDataset;

static ATTEMPTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Attempts at deliveries, by whether they were done, will be retried, or are dead";
    register_int_counter_vec!("triplewire_delivery_attempts_total", help, &["action", "outcome"])
        .expect("no other metric has this name")
});

pub struct Dispatcher {
    runner: Runner<LiveIo>,
    /// Whether anything may be sent to another server.
    may_send: bool,
    /// When each action or rule last logged a failure that may well repeat.
    last_warnings: Mutex<HashMap<Name, Instant>>,
}

impl Dispatcher {
    pub fn new(runner: Runner<LiveIo>, may_send: bool) -> Self {
        Self { runner, may_send, last_warnings: Mutex::default() }
    }

    /// Runs until the channel closes, which also ends the tasks that are under way.
    pub async fn serve(self, mut effects: UnboundedReceiver<Effect>) {
        let dispatcher = Arc::new(self);
        let mut permits_by_rule = HashMap::<Name, Arc<Semaphore>>::new();
        let mut tasks = JoinSet::new();
        while let Some(effect) = effects.recv().await {
            while tasks.try_join_next().is_some() {}
            match effect {
                Effect::Run(batch) => tasks.spawn(dispatcher.clone().deliver(batch)),
                Effect::ReportCaughtUp(action, key) => {
                    let dispatcher = dispatcher.clone();
                    tasks.spawn(
                        async move { dispatcher.runner.report_caught_up(&action, key).await },
                    )
                }
                Effect::Ask(request) => {
                    let permits = permits_by_rule
                        .entry(request.event.rule.clone())
                        .or_insert_with(|| Semaphore::new(CONDITION_CONCURRENCY).into());
                    tasks.spawn(dispatcher.clone().answer(request, permits.clone()))
                }
            };
        }
    }

    async fn deliver(self: Arc<Self>, batch: DeliveryBatch) {
        let outcome = self.runner.run(&batch).await;
        let action = &*batch.action.name;
        for ((delivery, result), attempted) in outcome.results.iter().zip(&batch.deliveries) {
            let rule = &*attempted.firing.event.rule;
            let label = match result {
                DeliveryResult::Split(_) => continue,
                DeliveryResult::Done(_) => "done",
                DeliveryResult::Failed(Failure { retry_at: Some(time), error: cause, .. }) => {
                    if self.may_warn(&batch.action.id) {
                        warn!(
                            action,
                            rule,
                            delivery,
                            "action {action} failed: {cause}; next attempt at {time}"
                        );
                    }
                    "retry"
                }
                DeliveryResult::Failed(Failure { error: cause, .. }) => {
                    error!(
                        action,
                        rule, delivery, "action {action} failed: {cause}; it is now a dead letter"
                    );
                    "dead"
                }
            };
            ATTEMPTS.with_label_values(&[action, label]).inc();
        }
        self.runner.io.commits.settle(outcome);
    }

    async fn answer(self: Arc<Self>, request: Box<ConditionRequest>, permits: Arc<Semaphore>) {
        let _permit = permits.acquire().await;
        let answer = match request.subject {
            Subject::Call(_) | Subject::Query(_, Some(_)) if !self.may_send => {
                request.answer(Err("nothing is sent (no-actions)".into()))
            }
            _ => self.runner.answer(&request).await,
        };
        let rule = &answer.rule;
        if let Err(cause) = &answer.result
            && self.may_warn(rule)
        {
            let outcome = if answer.is_missing { "got no answer" } else { "failed" };
            warn!(%rule, "a condition of {rule} {outcome}: {cause}");
        }
        self.runner.io.commits.answer(answer);
    }

    /// A receiver that is down fails for every key, so each name gets one line a second.
    fn may_warn(&self, name: &Name) -> bool {
        let mut last_warnings = self.last_warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if last_warnings.get(name).is_some_and(|last| last.elapsed() <= Duration::from_secs(1)) {
            return false;
        }
        last_warnings.insert(name.clone(), Instant::now());
        true
    }
}
