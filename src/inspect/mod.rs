//! What the API wants of one engine and its outbox, in a form that can also go to another machine.

mod counts;
mod firings;
mod lists;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::LOOK_TIME;
use crate::disk;
use crate::outbox::OutboxReader;
use crate::pipeline::{CommitError, Handle};
use crate::store::UpdateError;
pub use counts::{Losses, RuleState, States, Total, Totals};
pub use firings::Firings;
pub use lists::{
    DeadLetters, Deliveries, Evidence, Firing, Instance, Instances, Kept, Latest, Obey, Shown,
    Trails,
};

type Result<T> = std::result::Result<T, CommitError>;

/// A single server, a front end or a partition.
#[derive(Clone)]
pub struct Node {
    pub commits: Handle,
    pub history: OutboxReader,
}

pub trait AdminQuery: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What it is called between machines.
    const NAME: &str;
    /// How long another machine gets for it.
    const TIME: Duration = LOOK_TIME;
    type Found: Serialize + DeserializeOwned + Send;

    fn at(self, node: &Node) -> impl Future<Output = Result<Self::Found>> + Send;
}

impl Node {
    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&OutboxReader) -> disk::Result<T> + Send + 'static,
    ) -> Result<T> {
        let history = self.history.clone();
        let found = tokio::task::spawn_blocking(move || read(&history)).await;
        Ok(found.map_err(|_| CommitError::Stopped)?.map_err(UpdateError::from)?)
    }
}
