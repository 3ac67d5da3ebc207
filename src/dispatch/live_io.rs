//! The I/O of a server's conditions and actions: the dataset, the network and the log.

use std::sync::Arc;

use tokio::sync::watch;
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Fields, Time};
use url::Url;

use crate::action::{
    ActionIo, CallLimits, Clients, ConditionIo, DatasetClient, DatasetQuery, DatasetUpdate,
    DeliveryError, Message, Reply,
};
use crate::log::EventBatch;
use crate::pipeline::{Handle, Proposal};

pub struct LiveIo {
    pub clients: Arc<Clients>,
    pub dataset: Arc<dyn DatasetClient>,
    pub commits: Handle,
    pub rules: watch::Receiver<Arc<RuleSet>>,
}

impl ConditionIo for LiveIo {
    fn now(&self) -> Time {
        self.commits.clock.now()
    }

    fn secret(&self, name: &str, url: Option<&Url>, is_trusted: bool) -> Result<String, String> {
        let value = self.clients.secrets.get(name, url, is_trusted);
        value.map(str::to_owned).map_err(|error| error.to_string())
    }

    fn hide(&self, text: String) -> String {
        self.clients.secrets.hide(text)
    }

    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>, DeliveryError> {
        self.dataset.rows(select).await
    }

    async fn send(&self, message: Message) -> Result<Reply, DeliveryError> {
        self.clients.allowed.follow(&self.rules.borrow());
        self.clients.send(message).await
    }

    fn call_limits(&self) -> Option<&CallLimits> {
        Some(&self.clients.call_limits)
    }
}

impl ActionIo for LiveIo {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.borrow().clone()
    }

    async fn update(&self, update: DatasetUpdate) -> Result<(), DeliveryError> {
        self.dataset.update(update).await
    }

    async fn signal(&self, event: Event, delivery: u64) -> Result<(), DeliveryError> {
        self.commits.submit(Proposal::Signal(EventBatch::signal(event, delivery)), None).await?;
        Ok(())
    }

    fn clients(&self) -> Option<&Clients> {
        Some(&self.clients)
    }
}
