//! The rules that run: those of the files, those that were written over HTTP, and their switches.
//!
//! Every change is checked as one whole set of rules, and then becomes one record of the log. In a
//! cluster it goes to the shared repository first. The methods of [`Rulebook`] block.

mod graphs;
mod policy;
mod precondition;
mod repository;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;
use tracing::{info, warn};
use triplewire_engine::rules::{Addition, Problems, RuleDocument, RuleSet};
use triplewire_sparql::limits::Syntax;

use crate::config::Limits;
use crate::pipeline::{Applied, CommitError, HoldsState, Proposal, StoreHandle, ViewError};
use crate::store::{Operation, Store, Target, UpdateError};
pub use graphs::{SourceText, base_of, with_draft};
pub use policy::RulePolicy;
pub use precondition::{Precondition, PreconditionFailed, etag, etag_of};
pub use repository::{RepositoryError, RuleRepository};

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error(transparent)]
    Invalid(#[from] InvalidRules),
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error(transparent)]
    Precondition(#[from] PreconditionFailed),
    #[error("the cluster's rules cannot be reached: {0}")]
    Cluster(#[from] RepositoryError),
}

/// Why a change of the rules was refused.
#[derive(Debug, thiserror::Error)]
pub enum InvalidRules {
    #[error(transparent)]
    Problems(Problems),
    #[error("the graph <{0}> stands for a file, and so is read-only")]
    FileGraph(String),
    #[error("{0} is now empty; to remove its rules on purpose, leave a comment in it")]
    EmptiedFile(String),
    #[error(transparent)]
    HoldsState(#[from] HoldsState),
    #[error(transparent)]
    View(#[from] ViewError),
    #[error("a graph of rules must have an IRI")]
    BlankGraph,
}

impl From<UpdateError> for RuleError {
    fn from(error: UpdateError) -> Self {
        Self::Commit(error.into())
    }
}

impl From<Problems> for RuleError {
    fn from(problems: Problems) -> Self {
        InvalidRules::Problems(problems).into()
    }
}

pub struct Rulebook {
    pub policy: RulePolicy,
    data: Arc<StoreHandle>,
    limits: Limits,
    repository: Option<Box<dyn RuleRepository>>,
    current: watch::Sender<Arc<RuleSet>>,
    /// The current rules as a dataset, which is built on first use. Its lock also serialises changes
    /// of the rules.
    graphs: Mutex<Option<Arc<Store>>>,
    /// Why the rule files, as they are now, are not the rules that run.
    pub reload_error: watch::Sender<Option<String>>,
}

/// Makes the proposal for new rules.
type Propose = fn(Arc<RuleSet>) -> Proposal;

/// Proof that the caller alone is changing the rules.
type EditGuard<'a> = MutexGuard<'a, Option<Arc<Store>>>;

impl Rulebook {
    pub fn new(
        rules: Arc<RuleSet>,
        policy: RulePolicy,
        data: Arc<StoreHandle>,
        limits: Limits,
        repository: Option<Box<dyn RuleRepository>>,
    ) -> Self {
        policy.allowed.follow(&rules);
        Self {
            policy,
            data,
            limits,
            repository,
            current: watch::Sender::new(rules),
            graphs: Mutex::default(),
            reload_error: watch::Sender::default(),
        }
    }

    pub fn rules(&self) -> Arc<RuleSet> {
        self.current.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<Arc<RuleSet>> {
        self.current.subscribe()
    }

    /// The current rules as an RDF dataset.
    pub fn dataset(&self) -> Result<Arc<Store>, UpdateError> {
        let mut cached = self.lock();
        if let Some(store) = &*cached {
            return Ok(store.clone());
        }
        let store =
            Syntax::stored_turtle().apply(|| graphs::build(&self.rules().sources, &self.limits))?;
        Ok(cached.insert(store.into()).clone())
    }

    /// Puts the first rules in force. Rules that have not changed start on a full disk too.
    pub fn start(&self, rules: RuleSet) -> Result<(), RuleError> {
        let is_unchanged = rules.sources == self.rules().sources;
        if !is_unchanged {
            self.data.check_views(&rules).map_err(InvalidRules::from)?;
        }
        match self.install(&mut self.lock(), rules, Proposal::Rules) {
            Err(RuleError::Commit(CommitError::Journal(_))) if is_unchanged => Ok(()),
            installed => installed.map(drop),
        }
    }

    /// Replaces the rules that come from files, unless that would take away a rule that holds state.
    pub fn set_files(&self, files: &[RuleDocument]) -> Result<Applied, RuleError> {
        let applied =
            self.change(Proposal::FileRules, |old| self.load_files(files, old).map(Some))?;
        self.record_published(files);
        Ok(applied)
    }

    fn load_files(&self, files: &[RuleDocument], old: &RuleSet) -> Result<RuleSet, RuleError> {
        check_none_emptied(files, old)?;
        let rules = self.policy.with_files(files.to_vec(), old)?;
        self.check_cluster_keeps_state(old, rules)
    }

    /// Overrides a rule's `ev:isActive`.
    pub fn switch(&self, rule: &str, active: bool) -> Result<Applied, RuleError> {
        self.change(Proposal::Rules, |old| {
            let mut switches = old.switched.clone();
            switches.insert(rule.into(), active);
            Ok(Some(self.policy.load(old.sources.clone(), switches, old)?))
        })
    }

    /// Adds a host to the allow-list, or takes one off that was added. Tells whether that has changed the list.
    pub fn set_host(&self, host: &str, is_allowed: bool) -> Result<bool, RuleError> {
        let mut is_changed = false;
        self.change(Proposal::Rules, |old| {
            let mut rules = self.policy.load(old.sources.clone(), old.switched.clone(), old)?;
            let hosts = Arc::make_mut(&mut rules.hosts);
            is_changed = if is_allowed { hosts.insert(host.into()) } else { hosts.remove(host) };
            Ok(is_changed.then_some(rules))
        })?;
        Ok(is_changed)
    }

    /// Runs a request on the rules as a dataset. It also gives the tag that the precondition's target has afterwards.
    pub fn write(
        &self,
        operations: &[Operation],
        text: &SourceText,
        precondition: &Precondition,
    ) -> Result<(Applied, Option<String>), RuleError> {
        let mut created_graph = false;
        let mut etag = None;
        let applied = self.change(Proposal::Rules, |old| {
            precondition.check(old)?;
            let rewritten = Syntax::stored_turtle()
                .apply(|| graphs::rewrite(old, operations.into(), text, &self.limits))?;
            created_graph = rewritten.created_graph;
            let new = match (&rewritten.removed[..], &rewritten.added[..]) {
                ([], []) => None,
                ([], [graph]) => Some(self.policy.add(graph.clone(), old)?),
                (removed, added) => {
                    let sources = graphs::replace(old, removed, added);
                    Some(self.policy.load(sources, old.switched.clone(), old)?)
                }
            };
            // The tag of all rules takes reading them all, which a write that adds one graph must not do unasked.
            if matches!(precondition.target, Target::Graph(_)) || precondition.if_match.is_some() {
                etag = etag_of(new.as_ref().unwrap_or(old), &precondition.target);
            }
            Ok(new)
        })?;
        Ok((Applied { created_graph, ..applied }, etag))
    }

    /// Puts in force the rules that `edit` makes from the latest ones, unless it returns none. If
    /// another front end changes the rules meanwhile, `edit` is called again.
    fn change(
        &self,
        propose: Propose,
        mut edit: impl FnMut(&Arc<RuleSet>) -> Result<Option<RuleSet>, RuleError>,
    ) -> Result<Applied, RuleError> {
        let mut guard = self.lock();
        loop {
            self.catch_up(&mut guard)?;
            let old = self.rules();
            let Some(rules) = edit(&old)? else { return Ok(Applied::default()) };
            if rules.addition_to(&old).is_none_or(Addition::has_views) {
                self.data.check_views(&rules).map_err(InvalidRules::from)?;
            }
            if let Some(rules) = self.publish(rules, &old)? {
                return self.install(&mut guard, rules, propose);
            }
        }
    }

    fn lock(&self) -> EditGuard<'_> {
        self.graphs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn install(
        &self,
        guard: &mut EditGuard<'_>,
        rules: RuleSet,
        propose: Propose,
    ) -> Result<Applied, RuleError> {
        let old = self.rules();
        let rules = Arc::new(rules);
        let addition = rules.addition_to(&old);
        let _summaries = self.data.prepare_rules(addition.map_or(&rules.rules, |new| &new.rules));
        let committed = self.data.commits.submit(propose(rules.clone()), None);
        let applied = self.policy.runtime.block_on(committed).map_err(|error| match error {
            CommitError::HoldsState(refusal) => RuleError::Invalid(refusal.into()),
            error => error.into(),
        })?;
        **guard = None;
        self.current.send_replace(rules.clone());
        self.policy.allowed.follow(&rules);
        if addition.is_none_or(Addition::has_views)
            && let Err(failure) = self.data.fill_views(&rules, &old, &self.policy.runtime)
        {
            warn!("{failure}");
        }
        log_change(&old, &rules, &applied);
        Ok(applied)
    }
}

/// An editor or a checkout empties a file before it writes it.
pub fn check_none_emptied(files: &[RuleDocument], old: &RuleSet) -> Result<(), InvalidRules> {
    let had_text =
        |name: &str| old.sources.iter().any(|old| old.name == name && !old.text.is_empty());
    match files.iter().find(|file| file.text.is_empty() && had_text(&file.name)) {
        Some(file) => Err(InvalidRules::EmptiedFile(file.name.clone())),
        None => Ok(()),
    }
}

/// The loader warns of rules that await one with `ev:isActive false`. These are the warnings for one that an
/// operator has switched off.
pub fn switch_warnings(rules: &RuleSet) -> Vec<String> {
    let affected = rules.affected_by_inactive().into_iter();
    let warnings = affected.filter(|(name, _)| rules.switched.contains_key(*name)).map(|(name, others)| {
        let others = Vec::from_iter(others.into_iter().cloned()).join(", ");
        format!("{name} is switched off, so its events no longer reach {others}, where their absence always holds")
    });
    warnings.collect()
}

fn log_change(old: &RuleSet, new: &RuleSet, applied: &Applied) {
    // At a start the sources are the stored ones, and every warning is worth repeating.
    let is_reload = old.sources != new.sources;
    let known: HashSet<_> = old.warnings.iter().filter(|_| is_reload).collect();
    for warning in new.warnings.iter().filter(|warning| !known.contains(warning)) {
        warn!("\n{warning}");
    }
    if old.switched != new.switched || !is_reload {
        for warning in switch_warnings(new) {
            warn!("{warning}");
        }
    }
    for (rule, count) in &applied.dropped {
        let instances = with_count(*count, "open instance");
        let events = if *count == 1 { "waiting event" } else { "waiting events" };
        warn!(
            %rule,
            count,
            "rule {rule} was changed, switched off or removed, which dropped {instances} or {events}"
        );
    }
    info!("loaded {}", summary(new));
}

/// Says how many rules there are, and from how many files and graphs they come.
pub fn summary(rules: &RuleSet) -> String {
    let files = rules.files_and_graphs().0.len();
    let graphs = rules.sources.len() - files;
    let mut text =
        format!("{} from {}", with_count(rules.rules.len(), "rule"), with_count(files, "file"));
    if graphs > 0 {
        text += &format!(" and {}", with_count(graphs, "graph"));
    }
    text
}

fn with_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
