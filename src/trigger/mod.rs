//! Turns the net change of a request into the events of the rules that watch the store.

mod backfill;
mod detect;
mod evidence;
mod index;
mod matching;
mod queries;
mod reads;
mod requester;
mod row;
mod standing;
mod views;
mod watch;

use std::sync::Arc;

use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Value;

pub use detect::{Detected, Refused, TriggerInput};
pub use evidence::evidence;
use index::TriggerIndex;
pub use queries::QueryBounds;
pub use reads::{Reads, has_digest};
pub use requester::Requester;
pub use row::{OLD, RowChange, table_rules};

/// The rules in force, with an index of those that watch the store.
pub struct Triggers {
    pub rules: Arc<RuleSet>,
    index: TriggerIndex,
    /// The graphs of all views, also of those that are switched off.
    pub view_graphs: Vec<Value>,
    /// The position of a standing query or a validation that is being backfilled, and so fires for its whole result.
    backfilled: Option<usize>,
}

impl Triggers {
    pub fn new(rules: Arc<RuleSet>) -> Self {
        let index = TriggerIndex::new(rules.rules.iter().enumerate());
        Self::indexed(rules, index)
    }

    /// The triggers of the rules that take the place of these.
    pub fn followed_by(&self, rules: Arc<RuleSet>) -> Self {
        match rules.addition_to(&self.rules).map(|addition| self.index.with(addition)) {
            Some(index) => Self::indexed(rules, index),
            None => Self::new(rules),
        }
    }

    pub fn may_refuse(&self) -> bool {
        self.index.may_refuse
    }

    fn indexed(rules: Arc<RuleSet>, index: TriggerIndex) -> Self {
        let view_graphs = rules.all_views().map(|(_, view)| view.graph.clone()).collect();
        Self { index, view_graphs, rules, backfilled: None }
    }
}
