//! Turns the net change of a request into the events of the rules that watch the store.

mod backfill;
mod detect;
mod evidence;
mod index;
mod matching;
mod queries;
mod reads;
mod row;
mod standing;
mod watch;

use std::sync::Arc;

use triplewire_engine::rules::RuleSet;

pub use detect::{Detected, TriggerInput};
pub use evidence::evidence;
use index::TriggerIndex;
pub use reads::{Reads, has_digest};
pub use row::{OLD, RowChange, table_rules};

/// The rules in force, with an index of those that watch the store.
pub struct Triggers {
    pub rules: Arc<RuleSet>,
    index: TriggerIndex,
    /// The position of an Appear rule that is being backfilled, and so fires for its whole result.
    backfilled: Option<usize>,
}

impl Triggers {
    pub fn new(rules: Arc<RuleSet>) -> Self {
        Self { index: TriggerIndex::new(rules.rules.iter().enumerate()), rules, backfilled: None }
    }
}
