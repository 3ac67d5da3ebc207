//! The queries that follow the changes of a store: for their summaries, or for their subscribers.

mod follow;
mod states;
mod subscription;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use triplewire_sparql::standing::{Changed, Standing};

use super::{Change, PatternIndex};
pub use follow::{Followed, follow};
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
    pub fn is_for_rule(&self) -> bool {
        self.is_for_rule.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct LiveQueries(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    /// By the id of the query, so that all who ask the same share the work.
    queries: HashMap<u128, Arc<LiveQuery>>,
    index: PatternIndex<u128>,
    of_rules: Vec<Arc<LiveQuery>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Registry {
    fn hold(&mut self, standing: &Arc<Standing>) -> Arc<LiveQuery> {
        let add = || {
            standing.patterns.iter().for_each(|pattern| self.index.add(pattern, standing.id));
            let is_for_rule = AtomicBool::new(false);
            Arc::new(LiveQuery {
                standing: standing.clone(),
                is_for_rule,
                subscribers: Mutex::default(),
            })
        };
        self.queries.entry(standing.id).or_insert_with(add).clone()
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
        let held = Vec::from_iter(queries.map(|standing| registry.hold(standing)));
        for (queries, is_for_rule) in [(&registry.of_rules, false), (&held, true)] {
            queries
                .iter()
                .for_each(|query| query.is_for_rule.store(is_for_rule, Ordering::Relaxed));
        }
        registry.of_rules = held;
    }

    pub fn has_unheld(&self) -> bool {
        lock(&self.0).queries.values().any(|query| Arc::strong_count(query) == 1)
    }

    /// Stops following the queries that nobody holds. Their summaries must be dropped before the store changes again.
    pub fn remove_unheld(&self) {
        let Registry { queries, index, .. } = &mut *lock(&self.0);
        for (id, query) in queries.extract_if(|_, query| Arc::strong_count(query) == 1) {
            query.standing.patterns.iter().for_each(|pattern| index.remove(pattern, &id));
        }
    }

    /// The queries whose patterns a change fits.
    pub fn affected<'c>(&self, change: &'c Change) -> Vec<(Arc<LiveQuery>, Changed<'c>)> {
        let registry = lock(&self.0);
        let affected = registry.index.affected(change).into_iter();
        affected.map(|(id, changed)| (registry.queries[&id].clone(), changed)).collect()
    }
}
