//! The I/O of conditions and actions in a simulation: a dataset, and the [`Outside`].

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Fields, Time};
use triplewire_sparql::{EVALUATOR, Spelling};
use url::Url;

use super::outside::Outside;
use crate::action::{
    ActionIo, ConditionIo, DatasetClient, DatasetQuery, DatasetUpdate, DeliveryError, Message,
    Reply, Runner,
};
use crate::log::EventBatch;
use crate::pipeline::{Effect, Handle, Origin, Proposal, StoreHandle, WriteRequest};
use crate::store::upstream::Credentials;

/// A server's own dataset, without the threads that a real server queries it on.
pub struct SimulatedDataset {
    pub data: Arc<StoreHandle>,
    pub outside: Outside,
}

impl DatasetClient for SimulatedDataset {
    fn rows(&self, select: DatasetQuery) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
        async move {
            let now = self.data.commits.clock.now();
            self.outside.delay().await;
            if self.outside.is_store_away() {
                return Err(DeliveryError::transient("the store is away"));
            }
            select.rows_in(&self.data.store, now, &Default::default())
        }
        .boxed()
    }

    fn update(&self, update: DatasetUpdate) -> BoxFuture<'_, Result<(), DeliveryError>> {
        async move {
            let request = update
                .request(Spelling::Normal, &|_, _| unreachable!())
                .map_err(DeliveryError::permanent)?;
            let by = Origin::Action {
                delivery: update.delivery,
                chain: update.chain,
                evaluator: EVALUATOR.clone().into(),
            };
            self.data.write(WriteRequest::new(request, by), Credentials::Own, &[], None).await?;
            Ok(())
        }
        .boxed()
    }
}

pub struct SimulatedIo {
    pub dataset: Arc<dyn DatasetClient>,
    pub commits: Handle,
    pub outside: Outside,
    pub rules: Arc<RuleSet>,
}

/// Runs an effect, and reports its result to the driver.
pub async fn run_effect(runner: Arc<Runner<SimulatedIo>>, effect: Effect) {
    let commits = &runner.io.commits;
    match effect {
        Effect::Run(batch) => commits.settle(runner.run(&batch).await),
        Effect::Ask(request) => commits.answer(runner.answer(&request).await),
        Effect::ReportCaughtUp(action, key) => runner.report_caught_up(&action, key).await,
    }
}

impl ConditionIo for SimulatedIo {
    fn now(&self) -> Time {
        self.commits.clock.now()
    }

    fn secret(&self, name: &str, _: Option<&Url>, _: bool) -> Result<String, String> {
        Err(format!("{name} is not set"))
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>, DeliveryError> {
        self.dataset.rows(select).await
    }

    async fn send(&self, message: Message) -> Result<Reply, DeliveryError> {
        self.outside.receive(&message.body).await
    }
}

impl ActionIo for SimulatedIo {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.clone()
    }

    async fn update(&self, update: DatasetUpdate) -> Result<(), DeliveryError> {
        self.dataset.update(update).await
    }

    async fn signal(&self, event: Event, delivery: u64) -> Result<(), DeliveryError> {
        let signal = EventBatch::signal(event, delivery);
        Ok(self.commits.submit(Proposal::Signal(signal), None).await.map(drop)?)
    }
}
