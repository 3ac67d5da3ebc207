//! The queries that follow the changes of a store: for their summaries, or for their subscribers.

mod follow;
mod index;
mod states;
mod subscription;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use triplewire_sparql::standing::{Changed, Standing};

use super::{Change, PatternIndex, Quads};
use crate::disk::Result;
pub use follow::{Followed, follow};
use index::QueryIndex;
pub use states::States;
use subscription::Subscriber;
pub use subscription::{Notice, ResultChange, Subscription, SubscriptionEnd};

/// A query is followed for as long as somebody holds this, and a little longer.
pub struct LiveQuery {
    pub standing: Arc<Standing>,
    /// Whether a rule has it, so that it may take as long as a rule's query.
    is_for_rule: AtomicBool,
    subscribers: Mutex<Vec<Arc<Subscriber>>>,
}

impl LiveQuery {
    fn is_for_rule(&self) -> bool {
        self.is_for_rule.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct LiveQueries(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    /// By the id of the query, so that all who ask the same share the work.
    queries: HashMap<u128, Arc<LiveQuery>>,
    index: QueryIndex,
    of_rules: Vec<Arc<LiveQuery>>,
    /// It knows them by their positions.
    rule_index: PatternIndex<usize>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn hold(&mut self, standing: &Arc<Standing>) -> Arc<LiveQuery> {
        let add = || {
            self.index.add(standing);
            let is_for_rule = AtomicBool::new(false);
            Arc::new(LiveQuery {
                standing: standing.clone(),
                is_for_rule,
                subscribers: Mutex::default(),
            })
        };
        self.queries.entry(standing.id).or_insert_with(add).clone()
    }

    fn add_rule(&mut self, standing: &Arc<Standing>) {
        let query = self.hold(standing);
        query.is_for_rule.store(true, Ordering::Relaxed);
        for pattern in &standing.patterns {
            self.rule_index.add(pattern, self.of_rules.len());
        }
        self.of_rules.push(query);
    }
}

impl LiveQueries {
    pub fn hold(&self, standing: &Arc<Standing>) -> Arc<LiveQuery> {
        lock(&self.0).hold(standing)
    }

    pub fn all(&self) -> Vec<Arc<LiveQuery>> {
        lock(&self.0).queries.values().cloned().collect()
    }

    pub fn of_rules(&self) -> Vec<Arc<LiveQuery>> {
        lock(&self.0).of_rules.clone()
    }

    /// Holds these queries in place of those of the earlier rules.
    pub fn set_rules<'s>(&self, queries: impl Iterator<Item = &'s Arc<Standing>>) {
        let mut registry = lock(&self.0);
        let earlier = std::mem::take(&mut registry.of_rules);
        registry.rule_index = PatternIndex::default();
        queries.for_each(|standing| registry.add_rule(standing));
        let kept: HashSet<_> = registry.of_rules.iter().map(|query| query.standing.id).collect();
        for query in earlier.iter().filter(|query| !kept.contains(&query.standing.id)) {
            query.is_for_rule.store(false, Ordering::Relaxed);
        }
    }

    pub fn add_rule(&self, standing: &Arc<Standing>) {
        lock(&self.0).add_rule(standing);
    }

    pub fn has_unheld(&self) -> bool {
        lock(&self.0).queries.values().any(|query| Arc::strong_count(query) == 1)
    }

    /// Stops following the queries that nobody holds. Their summaries must be dropped before the store changes again.
    pub fn remove_unheld(&self) {
        let Registry { queries, index, .. } = &mut *lock(&self.0);
        for (_, query) in queries.extract_if(|_, query| Arc::strong_count(query) == 1) {
            index.remove(&query.standing);
        }
    }

    /// The queries that a change may concern. `states` are the store before and after it.
    pub fn affected<'c>(
        &self,
        change: &'c Change,
        states: [&dyn Quads; 2],
    ) -> Result<Affected<'c>> {
        let registry = lock(&self.0);
        let affected = registry.index.affected(change, states)?.into_iter();
        Ok(affected.map(|(id, changed)| (registry.queries[&id].clone(), changed)).collect())
    }

    /// The queries of rules whose patterns a change fits.
    pub fn affected_rules<'c>(&self, change: &'c Change) -> Affected<'c> {
        let registry = lock(&self.0);
        let affected = registry.rule_index.affected(change).into_iter();
        affected.map(|(position, changed)| (registry.of_rules[position].clone(), changed)).collect()
    }
}

/// Queries, each with its part of a change.
pub type Affected<'c> = Vec<(Arc<LiveQuery>, Changed<'c>)>;
