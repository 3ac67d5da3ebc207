//! Runs the deliveries that the outbox hands out, and answers the engine's conditions.
//!
//! Each kind of action is one file of [`kinds`]. [`Runner`] does what all kinds share: batches,
//! `ev:forEach` and retries. All I/O goes through [`ConditionIo`] and [`ActionIo`], which are the network
//! in a server, and a store in memory in a rule test.

mod answers;
mod call_limits;
mod clients;
mod condition;
mod content_type;
mod dataset;
mod error;
mod execute;
mod http;
mod io;
mod isolate;
mod kinds;
mod nats;
mod remote_sparql;
mod runner;
mod secrets;
mod stored_rules;
mod template_context;
#[cfg(test)]
mod tests;

pub use call_limits::CallLimits;
pub use clients::Clients;
pub use dataset::{DatasetClient, DatasetQuery, DatasetUpdate};
pub use error::DeliveryError;
pub use http::{Message, Reply};
pub use io::{ActionIo, ConditionIo};
pub use kinds::forward::FORWARD_PATH;
pub use kinds::{ActionSettings, KINDS};
pub use nats::{NatsLogin, NatsServers};
pub use runner::Runner;
pub use secrets::{SECRET_PREFIX, Secrets, parse_url, signer};
pub use stored_rules::{LoadedRules, deserialize_rules};
pub use template_context::TemplateContext;
