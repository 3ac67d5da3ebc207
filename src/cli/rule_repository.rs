//! Connects the rulebook to the rules that a cluster keeps in JetStream.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use triplewire_engine::event::FrontId;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Name;

use crate::cluster::SharedRules;
use crate::rulebook::{RepositoryError, RuleRepository};

impl RuleRepository for SharedRules {
    fn front_end(&self) -> FrontId {
        self.front
    }

    fn newer_than(&self, version: u64) -> BoxFuture<'_, Result<Option<RuleSet>, RepositoryError>> {
        self.fetch(version).map_err(RepositoryError::new).boxed()
    }

    fn taken_away(&self, rules: Arc<RuleSet>) -> BoxFuture<'_, Result<Vec<Name>, RepositoryError>> {
        self.ask_taken_away(rules).map_err(RepositoryError::new).boxed()
    }

    fn compare_and_set<'a>(
        &'a self,
        expected: u64,
        rules: &'a RuleSet,
    ) -> BoxFuture<'a, Result<Option<u64>, RepositoryError>> {
        self.put(rules, expected).map_err(RepositoryError::new).boxed()
    }
}
