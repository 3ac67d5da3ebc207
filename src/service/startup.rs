//! The steps from settings to a running service.
//!
//! Whatever can refuse the start comes before whatever changes the data directory.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::task::{JoinHandle, block_in_place, spawn_blocking};
use tracing::{error, warn};
use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_sparql::limits::memory;

use super::{PipelineThread, Service, ServiceError, store_check};
use crate::action::{Clients, Runner, Secrets};
use crate::config::Limits;
use crate::disk;
use crate::dispatch::{Dispatcher, LiveIo, LocalDataset};
use crate::inspect::Node;
use crate::mqtt::Broker;
use crate::outside::Fetcher;
use crate::pipeline::peers::Peers;
use crate::pipeline::{
    self, CommitError, Effect, Feed, HoldsState, JournalDriver, Proxy, Storage, Writer, Writes,
};
use crate::rulebook::{
    InvalidRules, RuleError, RulePolicy, RuleRepository, Rulebook, check_none_emptied,
};
use crate::settings::{DatasetSettings, SettingsError, SharedSettings};
use crate::source::{SourceContext, Sources};
use crate::storage::Directory;
use crate::store::upstream::{self, StoreLocation, Upstream};

/// The checked settings of a service, and the clients that they make.
pub struct Startup {
    path: PathBuf,
    /// The rule files, or nothing if none were named. An empty folder gives an empty list.
    pub files: Option<Vec<RuleDocument>>,
    policy: RulePolicy,
    clients: Clients,
    sources: Sources,
    broker: Option<Broker>,
    fetcher: Fetcher,
    upstream: Option<Arc<Upstream>>,
    upstream_options: upstream::Options,
    change_feed: Feed,
    runs_actions: bool,
    limits: Limits,
}

/// The state of a data directory after recovery, before anything runs.
pub struct Recovered {
    pub storage: Storage,
    /// The store that the settings name, with which the directory may be used.
    location: StoreLocation,
}

/// What a service that is a cluster's front end needs of the cluster.
pub struct ClusterRole {
    pub repository: Box<dyn RuleRepository>,
    /// Whether this front end is to become the main one.
    pub is_main: bool,
    /// The other front ends of its upstream store, if it has one.
    pub peers: Option<Arc<dyn Peers>>,
}

/// Where the first rules of a service come from.
enum InitialRules {
    Own(Box<RuleSet>),
    /// The rules that ran last go on, since the files were refused.
    Stored(InvalidRules),
    Cluster(ClusterRole),
}

/// A pipeline that takes writes, and hands out no deliveries yet.
struct Pipeline {
    data: Arc<pipeline::StoreHandle>,
    node: Node,
    effects: UnboundedReceiver<Effect>,
    thread: PipelineThread,
}

impl Startup {
    /// Makes the clients that the settings describe. It must be called in a [`super::runtime()`].
    pub fn new(
        dataset: DatasetSettings,
        common: &SharedSettings,
        secrets: Secrets,
        files: Option<Vec<RuleDocument>>,
    ) -> Result<Self, SettingsError> {
        let limits = common.limits.clone();
        let secrets = Arc::new(secrets);
        let clients = common.clients(secrets.clone())?;
        let sources = Sources::new(dataset.sources).map_err(SettingsError::unusable)?;
        let broker = common.actions.mqtt_broker().map_err(SettingsError::unusable)?;
        let policy = RulePolicy {
            secrets,
            allowed: clients.allowed.clone(),
            databases: sources.databases(),
            runtime: tokio::runtime::Handle::current(),
        };
        let fetcher = Fetcher::new(Some(clients.allowed.clone()), limits.clone())
            .map_err(SettingsError::unusable)?;
        let upstream = Upstream::new(dataset.upstream.clone(), limits.clone())
            .map_err(SettingsError::unusable)?;
        Ok(Self {
            path: dataset.data,
            files,
            policy,
            clients,
            sources,
            broker,
            fetcher,
            upstream: upstream.map(Arc::new),
            upstream_options: dataset.upstream,
            change_feed: dataset.change_feed,
            runs_actions: !common.no_actions,
            limits,
        })
    }

    /// Loads the rule files together with the stored graphs and switches of `stored`.
    pub fn load_rules(&self, stored: &RuleSet) -> Result<RuleSet, RuleError> {
        let files = self.files.clone().unwrap_or_default();
        Ok(block_in_place(|| self.policy.with_files(files, stored))?)
    }

    /// Checks the rules if the data directory is yet to be made, so that wrong rules make none. In
    /// a directory that exists, the stored rules may complete the files.
    pub fn check_rules_of_new_directory(&self) -> Result<(), RuleError> {
        if !Directory::exists(&self.path) {
            self.load_rules(&RuleSet::default())?;
        }
        Ok(())
    }

    pub fn recover(&self, directory: &Directory) -> Result<Recovered, ServiceError> {
        let files = directory.files().map_err(ServiceError::in_directory(&self.path))?;
        let storage = Storage::recover(files, &self.limits)
            .map_err(ServiceError::in_directory(&self.path))?;
        let location = store_check::check(directory.store(), &self.upstream_options, &storage)
            .map_err(ServiceError::in_directory(&self.path))?;
        Ok(Recovered { storage, location })
    }

    /// Starts every part. `before_rules` runs once the pipeline takes commands, and before the
    /// rules are put in force.
    pub async fn start(
        self,
        directory: &mut Directory,
        Recovered { storage, location }: Recovered,
        cluster: Option<ClusterRole>,
        before_rules: impl AsyncFnOnce(&Node) -> Result<(), CommitError>,
    ) -> Result<Service, ServiceError> {
        let stored_rules = storage.machine.engine.rules().clone();
        let peers = cluster.as_ref().and_then(|role| role.peers.clone());
        let initial_rules = match cluster {
            Some(role) => InitialRules::Cluster(role),
            None => self.load_own_rules(&storage)?,
        };
        self.record_settings(directory, location)?;

        let Pipeline { data, node, effects, thread } = self.start_pipeline(storage, peers)?;
        before_rules(&node).await.map_err(RuleError::Commit)?;
        let (rulebook, runs_given_rules) =
            block_in_place(|| self.start_rules(stored_rules, initial_rules, &node, &data))?;

        let rule_access = LocalDataset::new(data.clone(), self.policy.allowed, &self.limits)
            .map(Arc::new)
            .map_err(SettingsError::unusable)?;
        let io = LiveIo {
            clients: self.clients.into(),
            dataset: rule_access.clone(),
            commits: node.commits.clone(),
            rules: rulebook.watch(),
        };
        let dispatcher = start_actions(io, effects, &node, &self.limits, self.runs_actions);

        // Recovery must never be refused, so the limit on memory comes after it.
        memory::set_limit(self.limits.max_memory);
        let context = SourceContext {
            rules: rulebook.watch(),
            commits: node.commits.clone(),
            history: node.history.clone(),
            directory: directory.path.clone(),
            broker: self.broker,
        };
        let mut inputs = self.sources.start(&context).await;
        inputs.spawn(rulebook.clone().follow());
        inputs.spawn(data.clone().keep_up(rulebook.watch()));
        if let Some(reconciler) = data.proxy.as_ref().and_then(|proxy| proxy.reconciler.clone()) {
            inputs.spawn(reconciler.follow_schedule(rulebook.watch()));
        }
        if let Some(proxy @ Writes { turns: Some(turns), .. }) = &data.proxy {
            inputs.spawn(turns.clone().follow());
            inputs.spawn(turns.clone().watch_store(proxy.upstream.clone()));
        }
        Ok(Service {
            data,
            node,
            rulebook,
            fetcher: self.fetcher,
            rule_access,
            runs_given_rules,
            pipeline: thread,
            dispatcher,
            inputs,
        })
    }

    /// Loads the rules of a service outside a cluster. Files that are missing or empty, and a `--rules` that is left
    /// out, may be an oversight, so they must not drop any rule's state.
    fn load_own_rules(&self, storage: &Storage) -> Result<InitialRules, ServiceError> {
        let engine = &storage.machine.engine;
        if let Err(refusal) =
            check_none_emptied(self.files.as_deref().unwrap_or_default(), engine.rules())
        {
            return Ok(InitialRules::Stored(refusal));
        }
        let rules = self.load_rules(engine.rules())?;
        let taken_away = engine.taken_away(&rules);
        match (HoldsState::check(&taken_away), &self.files) {
            (Ok(()), _) => Ok(InitialRules::Own(rules.into())),
            (Err(refusal), Some(_)) => Ok(InitialRules::Stored(refusal.into())),
            (Err(_), None) => Err(ServiceError::RulesOmitted(taken_away[0].clone())),
        }
    }

    fn record_settings(
        &self,
        directory: &mut Directory,
        location: StoreLocation,
    ) -> Result<(), ServiceError> {
        let has_moved = directory.store().is_some_and(|recorded| !recorded.admits(&location));
        match directory.record_settings(location) {
            // A server must be able to start on a full disk. The next start records its settings.
            Err(error) if disk::is_full(&error) && !has_moved && !directory.is_outdated() => Ok(()),
            recorded => recorded.map_err(ServiceError::in_directory(&self.path)),
        }
    }

    fn start_pipeline(
        &self,
        storage: Storage,
        peers: Option<Arc<dyn Peers>>,
    ) -> Result<Pipeline, ServiceError> {
        let store = storage.store.clone();
        let history = storage.outbox.history();
        let rules = storage.machine.engine.rules().clone();
        let writer = Writer::new(rules, self.fetcher.evaluator(), self.limits.clone());
        let (driver, commits, effects) =
            JournalDriver::new(storage, writer, Arc::new(Instant::now()), self.runs_actions)
                .map_err(ServiceError::in_directory(&self.path))?;
        let proxy = (self.upstream.clone())
            .map(|upstream| Proxy::start(upstream, self.change_feed, peers, &driver))
            .transpose()
            .map_err(ServiceError::in_directory(&self.path))?;
        let thread = PipelineThread {
            commits: commits.clone(),
            thread: spawn_blocking(|| driver.run()),
            directory: self.path.clone(),
        };
        let data = pipeline::StoreHandle::new(store, proxy, commits.clone());
        Ok(Pipeline { data, node: Node { commits, history }, effects, thread })
    }

    /// Puts the first rules in force, and tells whether they are those of the given files. It blocks.
    fn start_rules(
        &self,
        stored: Arc<RuleSet>,
        initial: InitialRules,
        node: &Node,
        data: &Arc<pipeline::StoreHandle>,
    ) -> Result<(Arc<Rulebook>, bool), RuleError> {
        let open = |repository| {
            Rulebook::new(
                stored,
                self.policy.clone(),
                data.clone(),
                self.limits.clone(),
                repository,
            )
        };
        match initial {
            InitialRules::Own(rules) => {
                self.clients.warn_of_missing_services(&rules);
                let rulebook = open(None);
                rulebook.start(*rules)?;
                Ok((rulebook.into(), true))
            }
            InitialRules::Stored(refusal) => Ok((run_old_rules(open(None), &refusal), false)),
            InitialRules::Cluster(ClusterRole { repository, is_main, .. }) => {
                let rulebook = open(Some(repository));
                let published = node.history.progress.borrow().cluster.published_files;
                match rulebook.join(self.files.as_deref(), published, is_main) {
                    Ok(()) => Ok((rulebook.into(), true)),
                    Err(error @ RuleError::Cluster(_))
                        if rulebook.rules().version.number > 0 && !is_main =>
                    {
                        warn!("the rule files have changed, and the old rules run while {error}");
                        Ok((rulebook.into(), false))
                    }
                    Err(RuleError::Invalid(
                        refusal @ (InvalidRules::HoldsState(_) | InvalidRules::EmptiedFile(_)),
                    )) => Ok((run_old_rules(rulebook, &refusal), false)),
                    Err(error) => Err(error),
                }
            }
        }
    }
}

fn run_old_rules(rulebook: Rulebook, refusal: &InvalidRules) -> Arc<Rulebook> {
    error!("the rule files were not loaded, so the old rules keep running: {refusal}");
    rulebook.reload_error.send_replace(Some(refusal.to_string()));
    rulebook.into()
}

/// Starts the task that runs deliveries and conditions. The rules must be in force, so that waiting
/// deliveries follow the latest definition of their action.
fn start_actions(
    io: LiveIo,
    effects: UnboundedReceiver<Effect>,
    node: &Node,
    limits: &Limits,
    runs_actions: bool,
) -> JoinHandle<()> {
    if !runs_actions {
        warn!("firings are recorded, and no action runs (no-actions)");
    }
    let directory = node.history.directory.clone();
    let runner = Runner { io, directory, limits: limits.clone() };
    let dispatcher = tokio::spawn(Dispatcher::new(runner, runs_actions).serve(effects));
    node.commits.start_dispatch();
    dispatcher
}
