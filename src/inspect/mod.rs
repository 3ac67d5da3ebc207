//! The queries and commands that the API puts to one engine and its outbox.
//!
//! Each one is a type that can be serialised, so a front end can also send it to another member of its
//! cluster.

mod commands;
mod counts;
mod deliveries;
mod evidence;
mod firings;
mod instances;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::ADMIN_QUERY_TIMEOUT;
use crate::disk;
use crate::outbox::OutboxReader;
use crate::pipeline::{CommitError, Handle};
use crate::store::UpdateError;
pub use commands::{AbortInstances, Resolution, ResolveDeliveries, Resolved, RunCommand};
pub use counts::{
    CountLosses, GetRuleCounts, GetTotals, GetUsage, ListRefusals, ListTakenAway, Totals,
};
pub use deliveries::{ListDeliveries, ListDeliveryLogs};
pub use evidence::{Evidence, GetEvidence};
pub use firings::{CheckFiringsKept, FiringRange, GetFiring, GetLatestFirings, ListFirings};
pub use instances::{InstanceFilter, ListInstances, ListVersions};

type Result<T> = std::result::Result<T, CommitError>;

/// The engine and the outbox of a single server, of a front end or of a partition.
#[derive(Clone)]
pub struct Node {
    pub commits: Handle,
    pub history: OutboxReader,
}

/// A request that a [`Node`] answers, in this process or in another.
pub trait AdminQuery: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The name of the call between the members of a cluster. It is one token of a NATS subject.
    const NAME: &str;
    /// How long another member gets to answer the call.
    const TIME: Duration = ADMIN_QUERY_TIMEOUT;
    /// The answer.
    type Output: Serialize + DeserializeOwned + Send;

    /// Answers the request from a node of this process.
    fn at(self, node: &Node) -> impl Future<Output = Result<Self::Output>> + Send;
}

impl Node {
    /// Reads the outbox on a thread that may block.
    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&OutboxReader) -> disk::Result<T> + Send + 'static,
    ) -> Result<T> {
        let history = self.history.clone();
        let found = tokio::task::spawn_blocking(move || read(&history)).await;
        Ok(found.map_err(|_| CommitError::Stopped)?.map_err(UpdateError::from)?)
    }
}
