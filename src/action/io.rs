//! All that conditions and actions ask of the world.

use std::sync::Arc;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Action, RuleSet};
use triplewire_sparql::term::{Fields, Time};
use url::Url;

use super::call_limits::CallLimits;
use super::clients::Clients;
use super::dataset::{DatasetQuery, DatasetUpdate};
use super::error::Result;
use super::http::{Message, Reply};

/// The I/O of conditions, which only read.
pub trait ConditionIo {
    fn now(&self) -> Time;
    /// The value of a secret if it may go to this URL, and else what to do about that. Without a URL, it is one itself.
    fn secret(&self, name: &str, url: Option<&Url>, is_trusted: bool) -> Result<String, String>;
    /// Takes the secrets out of what another server has said.
    fn hide(&self, text: String) -> String;
    async fn rows(&self, select: DatasetQuery) -> Result<Vec<Fields>>;
    async fn send(&self, message: Message) -> Result<Reply>;

    /// Where no call reaches a receiver, none need be limited.
    fn call_limits(&self) -> Option<&CallLimits> {
        None
    }
}

/// The I/O that only actions have.
pub trait ActionIo: ConditionIo {
    fn rules(&self) -> Arc<RuleSet>;
    /// Commits the update, and ends its delivery in the same record.
    async fn update(&self, update: DatasetUpdate) -> Result<()>;
    /// Commits the event, and ends the delivery that made it in the same record.
    async fn signal(&self, event: Event, delivery: u64) -> Result<()>;

    /// The clients with which kinds of action reach their own services. Only a server has them.
    fn clients(&self) -> Option<&Clients> {
        None
    }

    /// Without clients, this is the result of handing an action's message to its service.
    fn pretend_to_send(&self, _action: &Action) -> Result<()> {
        Ok(())
    }
}
