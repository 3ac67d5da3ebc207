//! Many machines on NATS JetStream. `docs/cluster.md` says what holds.
//!
//! Each partition's stream is its log: whoever reads it gets the same state. Front ends and other
//! partitions relay events into it, and the worker that has claimed it appends the rest.
//!
//! Only `nats` and `join` use the NATS client. The protocol reaches the network through a `Broker`, and
//! tasks and time through a `Runtime`, so that the simulation can run it.

mod blob;
pub mod broker;
mod call;
mod dataset;
mod entries;
mod error;
mod front;
mod inbox;
mod join;
mod log;
mod members;
mod nats;
mod options;
mod partition;
mod pieces;
mod quota;
mod relay;
mod replica;
mod retry;
pub mod runtime;
mod shared_rules;
mod snapshot;
mod store_log;
pub mod streams;
mod usage;
mod view;
mod worker;

pub use error::ClusterError;
use error::{Result, decode};
pub use front::Front;
#[cfg(test)]
pub use log::PartitionLog;
pub use options::Options;
pub use partition::Effects;
pub use shared_rules::SharedRules;
pub use store_log::StoreLog;
pub use streams::Cluster;
pub use worker::{Health, Worker};
