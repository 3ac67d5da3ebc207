//! Tells the operator why a source gives some rules no events.

use std::collections::BTreeMap;

use tracing::{info, warn};
use triplewire_engine::statistics::{ErrorEnd, Statistics};
use triplewire_sparql::term::Name;

use crate::pipeline::Handle;

pub type RuleErrors = BTreeMap<Name, String>;

#[derive(Default)]
pub struct ErrorLog(RuleErrors);

impl ErrorLog {
    /// Makes each error its rule's last one, and logs those that come or go.
    pub fn report(&mut self, errors: RuleErrors, commits: &Handle) {
        let now = commits.clock.wall_time();
        let mut statistics = Statistics::default();
        for (rule, error) in &errors {
            statistics.of(rule).set_error(now, error.clone(), ErrorEnd::Recovery);
            if self.0.get(rule) != Some(error) {
                warn!(%rule, "rule {rule}: {error}");
            }
        }
        for rule in self.0.keys().filter(|rule| !errors.contains_key(*rule)) {
            info!(%rule, "rule {rule} has no more trouble with its source");
            statistics.recovered.push(rule.clone());
        }
        if !errors.is_empty() || !self.0.is_empty() {
            commits.note(statistics);
        }
        self.0 = errors;
    }
}
