//! Assembles the running parts of one dataset: its pipeline, its rules, its actions and its sources.
//!
//! The library and the `serve` command are both built on a [`Service`]. It knows nothing of HTTP,
//! and it starts in steps, so that the command can join a cluster between two of them.

mod error;
mod runtime;
mod startup;
mod store_check;

use std::path::PathBuf;
use std::sync::Arc;

use tokio::task::{JoinError, JoinHandle, JoinSet};

use crate::disk;
use crate::dispatch::LocalDataset;
use crate::inspect::Node;
use crate::outside::Fetcher;
use crate::pipeline::{self, Handle};
use crate::rulebook::Rulebook;
pub use error::ServiceError;
pub use runtime::{install_tls_provider, runtime};
pub use startup::{ClusterRole, Startup};

pub struct Service {
    pub data: Arc<pipeline::StoreHandle>,
    pub node: Node,
    pub rulebook: Arc<Rulebook>,
    /// Runs the `LOAD` and `SERVICE` clauses of clients, within the allow-list.
    pub fetcher: Fetcher,
    /// The dataset as conditions and actions reach it.
    pub rule_access: Arc<LocalDataset>,
    /// False if the rule files could not be put in force, so that the older rules run.
    pub runs_given_rules: bool,
    pipeline: PipelineThread,
    dispatcher: JoinHandle<()>,
    /// The tasks that bring events or rules from outside.
    inputs: JoinSet<()>,
}

impl Service {
    /// Waits until a part of the service ends, which before [`Self::stop`] is a failure. Without
    /// that part the service would look healthy, and leave work undone until a restart.
    pub async fn supervise(&mut self) -> Result<(), ServiceError> {
        tokio::select! {
            ended = self.pipeline.join() => ended,
            Err(panic) = &mut self.dispatcher => Err(panic.into()),
            Some(panic) = first_panic(&mut self.inputs) => Err(panic.into()),
        }
    }

    /// Takes no more events from sources, and no more rules from the cluster.
    pub fn stop_inputs(&mut self) {
        self.inputs.abort_all();
    }

    /// Lets the deliveries that are under way finish, and takes a checkpoint.
    pub async fn stop(mut self) -> Result<(), ServiceError> {
        self.stop_inputs();
        self.pipeline.commits.stop();
        self.pipeline.join().await
    }
}

/// The thread that commits. It is told to stop when this is dropped, so that it never outlives a
/// start that fails.
struct PipelineThread {
    commits: Handle,
    thread: JoinHandle<disk::Result<()>>,
    directory: PathBuf,
}

impl PipelineThread {
    async fn join(&mut self) -> Result<(), ServiceError> {
        (&mut self.thread).await?.map_err(ServiceError::in_directory(&self.directory))
    }
}

impl Drop for PipelineThread {
    fn drop(&mut self) {
        self.commits.stop();
    }
}

/// Waits until one of the tasks panics, or until all have ended.
pub async fn first_panic<T: 'static>(tasks: &mut JoinSet<T>) -> Option<JoinError> {
    loop {
        if let Err(panic) = tasks.join_next().await? {
            return Some(panic);
        }
    }
}
