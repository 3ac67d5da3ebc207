//! Keeps the quads that subscriptions read among the known ones.

use std::sync::{Arc, PoisonError};

use triplewire_sparql::Constants;
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use triplewire_sparql::standing::{Standing, Unnamed};
use triplewire_sparql::term::Value;

use super::{ReconcileError, Reconciler, Work};
use crate::config::RECONCILED_QUADS;
use crate::store::alias::Alias;
use crate::store::upstream::Credentials;
use crate::trigger::Reads;

/// Patterns that are kept known for as long as somebody holds this.
pub type Demand = Arc<Vec<Constants>>;

/// These methods block.
impl Reconciler {
    /// What a query without `FROM` reads in the store.
    pub fn unnamed(&self) -> Result<Unnamed, ReconcileError> {
        if let Some(known) = self.unnamed.get() {
            return Ok(*known);
        }
        let told = self.upstream.session(Credentials::Own)?.unnamed()?;
        Ok(told.map_or(Unnamed::DefaultGraph, |unnamed| *self.unnamed.get_or_init(|| unnamed)))
    }

    /// Makes the quads of a query known. If there is room, those are all quads of its predicates, so that other
    /// subscriptions of its kind need no scan.
    pub fn cover(self: &Arc<Self>, standing: &Standing) -> Result<Demand, ReconcileError> {
        let session = self.upstream.session(Credentials::Own)?;
        let literals = standing
            .patterns
            .iter()
            .filter_map(|[.., object]| object.clone().filter(Value::is_literal));
        self.store.learn_forms(session.forms_of(&Vec::from_iter(literals))?)?;
        let exact = exact_patterns(standing);
        let by_predicate = |pattern: &Constants| match pattern {
            [_, _, predicate @ Some(_), _] => [None, None, predicate.clone(), None],
            _ => pattern.clone(),
        };
        let choices = [exact.iter().map(by_predicate).collect(), exact];
        let recorded = self.proxy.blocking_lock().recorded.clone();
        if let Some(patterns) = choices.iter().find(|patterns| recorded.covers(patterns)) {
            return Ok(self.demand(patterns));
        }
        for patterns in &choices {
            let mut wider = self.wanted();
            wider.add(patterns);
            if self.has_no_size_limit()
                || !session.has_more_than(&wider.widest_patterns(), RECONCILED_QUADS)?
            {
                let demand = self.demand(patterns);
                tokio::runtime::Handle::current().block_on(self.work(Work::Record))?;
                return Ok(demand);
            }
        }
        let what = format!(
            "rules and subscriptions would read more than {RECONCILED_QUADS} quads of the store, which needs a schedule of your own"
        );
        Err(LimitExceeded::new(LimitKind::TooComplex, "reconcile-every", what).into())
    }

    /// Runs `work` unless the quads of a query have been forgotten. They cannot be meanwhile.
    pub fn while_covered<T>(
        &self,
        standing: &Standing,
        work: impl FnOnce() -> T,
    ) -> Result<T, ReconcileError> {
        let proxy = self.proxy.blocking_lock();
        is_covered(standing, &proxy.recorded).then(work).ok_or(ReconcileError::Forgotten)
    }

    fn demand(&self, patterns: &Vec<Constants>) -> Demand {
        let mut demands = self.demands.lock().unwrap_or_else(PoisonError::into_inner);
        let demand = demands.get(patterns).cloned().unwrap_or_else(|| Arc::new(patterns.clone()));
        demands.insert(demand.clone());
        demand
    }

    pub(super) fn add_demands(&self, reads: &mut Reads) {
        let mut demands = self.demands.lock().unwrap_or_else(PoisonError::into_inner);
        demands.retain(|demand| Arc::strong_count(demand) > 1);
        demands.iter().for_each(|demand| reads.add(demand));
    }
}

pub fn is_covered(standing: &Standing, known: &Reads) -> bool {
    known.covers(&exact_patterns(standing))
}

/// The store has no graph under the name of an alias.
fn exact_patterns(standing: &Standing) -> Vec<Constants> {
    let mut patterns = standing.patterns.clone();
    for [graph, ..] in &mut patterns {
        graph.take_if(|name| Alias::of(name).is_some());
    }
    patterns
}
