//! What a source that fetches its events must do, and what it gets for that.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::watch;
use tokio::task::JoinSet;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Name;

use crate::mqtt::Broker;
use crate::outbox::OutboxReader;
use crate::pipeline::Handle;

/// Why a source cannot be made from its settings. Each source has its own error type.
pub type SetupError = Box<dyn Error + Send + Sync>;

pub trait EventSource: Sized {
    /// These become flags, variables and keys of the settings file.
    type Settings: clap::Args;

    /// Checks the settings. It runs before the data directory is opened, and connects to nothing.
    fn new(settings: Self::Settings) -> Result<Self, SetupError>;

    /// The names of the databases whose tables rules may watch through this source.
    fn databases(&self) -> Vec<Name> {
        Vec::new()
    }

    /// Spawns the tasks that submit events. The rules are in force by now, and the server takes no
    /// requests until this returns. If a task panics, the server stops.
    async fn start(self, context: &SourceContext, tasks: &mut JoinSet<()>);
}

#[derive(Clone)]
pub struct SourceContext {
    pub rules: watch::Receiver<Arc<RuleSet>>,
    /// Takes the events. Once it has answered they are on disk, and the source may acknowledge them.
    pub commits: Handle,
    /// Has the id of the data directory, and the last number that each sender has submitted.
    pub history: OutboxReader,
    /// The data directory.
    pub directory: PathBuf,
    pub broker: Option<Broker>,
}
