//! Finds the External rule that an event names.

pub use triplewire_engine::rules::UnknownExternal as EventError;
use triplewire_engine::rules::{External, RuleSet};

pub fn external<'r>(rules: &'r RuleSet, name: &str) -> Result<&'r External, EventError> {
    rules.external(name)
}
