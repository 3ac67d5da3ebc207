//! Keeps the rules of a front end equal to those of its cluster.
//!
//! A single server has no repository, and for it these methods do nothing.

use std::fmt::Display;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use tokio::task::block_in_place;
use triplewire_engine::event::FrontId;
use triplewire_engine::rules::{Kind, Rule, RuleDocument, RuleSet, StoredRules};
use triplewire_sparql::term::{Name, digest};

use super::{EditGuard, InvalidRules, RuleError, Rulebook};
use crate::config::HEARTBEAT;
use crate::log::AdminCommand;
use crate::pipeline::{HoldsState, Proposal};

/// The versioned rules that the front ends of a cluster share.
pub trait RuleRepository: Send + Sync {
    /// The id of the front end that this process is.
    fn front_end(&self) -> FrontId;

    /// Returns the latest rules, if their version is higher than this one.
    fn newer_than(&self, version: u64) -> BoxFuture<'_, Result<Option<RuleSet>, RepositoryError>>;

    /// The rules whose state the partitions would drop, if these rules came from files.
    fn taken_away(&self, rules: Arc<RuleSet>) -> BoxFuture<'_, Result<Vec<Name>, RepositoryError>>;

    /// Stores the rules if `expected` is still the latest version, and then returns their version.
    fn compare_and_set<'a>(
        &'a self,
        expected: u64,
        rules: &'a RuleSet,
    ) -> BoxFuture<'a, Result<Option<u64>, RepositoryError>>;
}

/// Why the repository could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct RepositoryError(String);

impl RepositoryError {
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

/// Only the texts count, because the same files may have other paths on another machine.
fn fingerprint(files: &[RuleDocument]) -> u128 {
    digest(files.iter().map(|file| &file.text))
}

fn files_of(rules: &RuleSet) -> Vec<RuleDocument> {
    rules.files_and_graphs().0.iter().map(|file| RuleDocument::clone(file)).collect()
}

impl Rulebook {
    /// Starts a front end. If it has no `files`, or only those whose fingerprint it has `published`
    /// before, it leaves the cluster's rules alone, and so can start while the cluster is away.
    /// `is_main` makes it the main front end.
    pub fn join(
        &self,
        files: Option<&[RuleDocument]>,
        published: Option<u128>,
        is_main: bool,
    ) -> Result<(), RuleError> {
        let is_new = self.rules().version.number == 0;
        let files = files.filter(|files| is_new || Some(fingerprint(files)) != published);
        let main = self.repository.as_deref().filter(|_| is_main).map(RuleRepository::front_end);
        let is_up_to_date = |rules: &RuleSet| {
            rules.version.number > 0
                && files.is_none_or(|files| fingerprint(files) == fingerprint(&files_of(rules)))
                && main.is_none_or(|main| rules.version.main == Some(main))
        };
        if !is_up_to_date(&self.rules()) {
            self.change(Proposal::Rules, |old| {
                let mut rules = self.load_files(files.unwrap_or(&files_of(old)), old)?;
                rules.version.main = main;
                Ok((!is_up_to_date(old)).then_some(rules))
            })?;
        }
        if let Some(files) = files {
            self.record_published(files);
        }
        Ok(())
    }

    /// Refuses rules from files that would drop state in a partition. The partitions are asked only if a rule is gone
    /// or awaits other events, so that all else can be changed while one has no worker.
    pub(super) fn check_cluster_keeps_state(
        &self,
        old: &RuleSet,
        rules: RuleSet,
    ) -> Result<RuleSet, RuleError> {
        let may_lose = |old: &Arc<Rule>| match rules.get(&old.name) {
            Some(new) if !old.has_same_kind_of_clock_as(new) => true,
            Some(new) => matches!(old.kind, Kind::Complex(_)) && !old.has_same_sources_as(new),
            None => old.active && old.can_hold_state(),
        };
        let Some(repository) = self
            .repository
            .as_ref()
            .filter(|_| old.version.number > 0 && old.rules.iter().any(may_lose))
        else {
            return Ok(rules);
        };
        let copy = StoredRules::from(&rules).load(rules.kinds)?;
        let taken = self.policy.runtime.block_on(repository.taken_away(copy.into()))?;
        HoldsState::check(&taken).map_err(InvalidRules::from)?;
        Ok(rules)
    }

    /// Records that the cluster has got these files. If the record is lost, the next start only
    /// publishes them again, so a failure is ignored.
    pub(super) fn record_published(&self, files: &[RuleDocument]) {
        if self.repository.is_some() {
            let command = Proposal::Admin(AdminCommand::RuleFilesPublished(fingerprint(files)));
            drop(self.policy.runtime.block_on(self.data.commits.submit(command, None)));
        }
    }

    /// Adopts each version that another front end publishes.
    pub async fn follow(self: Arc<Self>) {
        let Some(repository) = &self.repository else { return };
        loop {
            // A cluster that cannot be reached is already reported when the lease is renewed.
            if let Ok(Some(rules)) = repository.newer_than(self.rules().version.number).await {
                _ = block_in_place(|| self.adopt(&mut self.lock(), rules));
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// Adopts the cluster's latest version now.
    pub fn refresh(&self) -> Result<(), RuleError> {
        if self.repository.is_some() { self.catch_up(&mut self.lock()) } else { Ok(()) }
    }

    pub(super) fn catch_up(&self, guard: &mut EditGuard<'_>) -> Result<(), RuleError> {
        let Some(repository) = &self.repository else { return Ok(()) };
        match self.policy.runtime.block_on(repository.newer_than(self.rules().version.number))? {
            Some(rules) => self.adopt(guard, rules),
            None => Ok(()),
        }
    }

    fn adopt(&self, guard: &mut EditGuard<'_>, rules: RuleSet) -> Result<(), RuleError> {
        if rules.version.number > self.rules().version.number {
            self.install(guard, rules, Proposal::Rules)?;
        }
        Ok(())
    }

    /// Makes `rules` the cluster's next version after `old`. Returns nothing if another front end
    /// has published one first.
    pub(super) fn publish(
        &self,
        mut rules: RuleSet,
        old: &RuleSet,
    ) -> Result<Option<RuleSet>, RuleError> {
        let Some(repository) = &self.repository else { return Ok(Some(rules)) };
        rules.version.main =
            rules.version.main.or(old.version.main).or(Some(repository.front_end()));
        let stored = repository.compare_and_set(old.version.number, &rules);
        let Some(version) = self.policy.runtime.block_on(stored)? else { return Ok(None) };
        rules.version.number = version;
        Ok(Some(rules))
    }
}
