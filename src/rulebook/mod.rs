//! The rules that run: those of the files, those that were written over HTTP, and their switches.
//!
//! Every change is checked as one whole set, and is then one record of the journal. In a cluster it goes
//! to the shared shelf first. Its methods block.

mod graphs;
mod shared;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tracing::{info, warn};
use triplewire_engine::rules::{Need, Problems, RuleSet, Source, Switches};
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::Name;

use crate::action::{Secrets, signer};
use crate::cluster::{ClusterError, SharedRules};
use crate::config::Limits;
use crate::outside::AllowList;
use crate::pipeline::{Applied, CommitError, Handle, Proposal};
use crate::store::{Operation, Store, UpdateError};
pub use graphs::{SourceText, with_draft};

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error("the cluster's rules cannot be reached: {0}")]
    Cluster(ClusterError),
}

impl From<UpdateError> for RuleError {
    fn from(refusal: UpdateError) -> Self {
        Self::Commit(refusal.into())
    }
}

impl From<Problems> for RuleError {
    fn from(problems: Problems) -> Self {
        Self::Invalid(problems.to_string())
    }
}

/// What the settings let rules use.
#[derive(Clone)]
pub struct RulePolicy {
    pub secrets: Arc<Secrets>,
    pub allowed: AllowList,
    pub databases: Vec<Name>,
    pub runtime: tokio::runtime::Handle,
}

impl RulePolicy {
    /// Takes `old` with other files.
    pub fn with_files(&self, files: Vec<Source>, old: &RuleSet) -> Result<RuleSet, String> {
        let stored = old.sources.iter().filter(|source| !source.is_file).cloned();
        self.load(files.into_iter().chain(stored).collect(), old.switched.clone(), old)
            .map_err(|problems| problems.to_string())
    }

    /// A stored graph that has not changed passes even if the settings have, for it can be mended
    /// only while the server runs. Its requests are checked again as they are sent. In a cluster, so does
    /// a file, which may be another front end's.
    pub fn load(
        &self,
        sources: Vec<Source>,
        switched: Switches,
        old: &RuleSet,
    ) -> Result<RuleSet, Problems> {
        let policy = |source: &Source, need: Need<'_>| match need {
            _ if (!source.is_file || old.edition.number > 0) && old.sources.contains(source) => {
                Ok(())
            }
            Need::Host(_) if source.is_file => Ok(()),
            Need::Host(url) => self.runtime.block_on(self.allowed.permit(url)),
            Need::Database(name) if self.databases.iter().any(|own| own == name) => Ok(()),
            Need::Database(name) => {
                Err(format!("give --postgres {name}=postgres://user@host/database"))
            }
            Need::Secret { name, signs, url } => {
                let value = self.secrets.get(name, url, source.is_file)?;
                signs.then(|| signer(value)).transpose().map(drop)
            }
        };
        RuleSet::load_under(sources, switched, &old.sources, &policy)
    }
}

pub struct Rulebook {
    pub gate: RulePolicy,
    commits: Handle,
    limits: Limits,
    shelf: Option<SharedRules>,
    current: watch::Sender<Arc<RuleSet>>,
    /// The current rules as a dataset, once that was needed. It is locked while they change.
    graphs: Mutex<Option<Arc<Store>>>,
    /// Why the rule files as they are now are not the rules that run.
    pub reload_error: watch::Sender<Option<String>>,
}

type Editing<'a> = MutexGuard<'a, Option<Arc<Store>>>;

impl Rulebook {
    pub fn new(
        rules: Arc<RuleSet>,
        gate: RulePolicy,
        commits: Handle,
        limits: Limits,
        shelf: Option<SharedRules>,
    ) -> Self {
        let (graphs, reload_error) = Default::default();
        Self {
            gate,
            commits,
            limits,
            shelf,
            current: watch::Sender::new(rules),
            graphs,
            reload_error,
        }
    }

    pub fn rules(&self) -> Arc<RuleSet> {
        self.current.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<Arc<RuleSet>> {
        self.current.subscribe()
    }

    pub fn dataset(&self) -> Result<Arc<Store>, UpdateError> {
        let mut graphs = self.edit();
        let build = || Syntax::stored_turtle().apply(|| graphs::build(&self.rules(), &self.limits));
        let store = graphs.take().map_or_else(|| build().map(Arc::new), Ok)?;
        Ok(graphs.insert(store).clone())
    }

    /// Rules that have not changed can start on a full disk too.
    pub fn start(&self, rules: RuleSet) -> Result<(), RuleError> {
        let is_known = rules.sources == self.rules().sources;
        match self.install(&mut self.edit(), rules) {
            Err(RuleError::Commit(CommitError::Journal(_))) if is_known => Ok(()),
            result => result.map(drop),
        }
    }

    pub fn set_files(&self, files: Vec<Source>) -> Result<Applied, RuleError> {
        let make = |old: &RuleSet| {
            self.gate.with_files(files.clone(), old).map(Some).map_err(RuleError::Invalid)
        };
        self.change(make).inspect(|_| self.note_supplied(&files))
    }

    /// Overrides a rule's `ev:isActive`.
    pub fn switch(&self, rule: &str, active: bool) -> Result<Applied, RuleError> {
        self.change(|old| {
            let switched =
                old.switched.clone().into_iter().chain([(rule.into(), active)]).collect();
            Ok(Some(self.gate.load(old.sources.clone(), switched, old)?))
        })
    }

    /// Runs a request on the rules as a dataset.
    pub fn write(
        &self,
        operations: &[Operation],
        wording: &SourceText,
    ) -> Result<Applied, RuleError> {
        let mut created_graph = false;
        let applied = self.change(|old| {
            let rewrite = || graphs::rewrite(old, operations.into(), wording, &self.limits);
            let sources;
            (sources, created_graph) = Syntax::stored_turtle().apply(rewrite)?;
            let is_new = sources != old.sources;
            Ok(is_new.then(|| self.gate.load(sources, old.switched.clone(), old)).transpose()?)
        })?;
        Ok(Applied { created_graph, ..applied })
    }

    /// Runs the rules that `make` gives for the latest ones, if it gives any.
    fn change(
        &self,
        mut make: impl FnMut(&RuleSet) -> Result<Option<RuleSet>, RuleError>,
    ) -> Result<Applied, RuleError> {
        let mut editing = self.edit();
        loop {
            self.catch_up(&mut editing)?;
            let old = self.rules();
            let Some(rules) = make(&old)? else { return Ok(Applied::default()) };
            if let Some(rules) = self.share(rules, &old)? {
                return self.install(&mut editing, rules);
            }
        }
    }

    fn edit(&self) -> Editing<'_> {
        self.graphs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn install(&self, graphs: &mut Editing<'_>, rules: RuleSet) -> Result<Applied, RuleError> {
        let (rules, old) = (Arc::new(rules), self.rules());
        let applied = self
            .gate
            .runtime
            .block_on(self.commits.submit(Proposal::Rules(rules.clone()), None))?;
        **graphs = None;
        self.current.send_replace(rules.clone());
        let is_news = |text: &String| {
            old.sources == rules.sources || old.warnings.iter().all(|it| it.to_string() != *text)
        };
        rules
            .warnings
            .iter()
            .map(ToString::to_string)
            .filter(is_news)
            .for_each(|warning| warn!("\n{warning}"));
        for (rule, count) in &applied.dropped {
            warn!(%rule, count, "rule {rule} was changed, switched off or removed, which dropped {} or waiting event{}", counted(*count, "open instance"), if *count == 1 { "" } else { "s" });
        }
        info!("loaded {}", summary(&rules));
        Ok(applied)
    }
}

pub fn summary(rules: &RuleSet) -> String {
    let files = rules.sources.iter().filter(|source| source.is_file).count();
    let graphs = Some(rules.sources.len() - files).filter(|count| *count > 0);
    let graphs =
        graphs.map(|count| format!(" and {}", counted(count, "graph"))).unwrap_or_default();
    format!("{} from {}{graphs}", counted(rules.rules.len(), "rule"), counted(files, "file"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
