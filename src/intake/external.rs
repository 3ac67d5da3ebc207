//! Finds the External rule that an event names.

use triplewire_engine::rules::{External, Kind, RuleSet, hint};

#[derive(Debug, thiserror::Error)]
#[error("no External rule is named {name:?}{hint}")]
pub struct EventError {
    name: String,
    hint: String,
}

pub fn external<'r>(rules: &'r RuleSet, name: &str) -> Result<&'r External, EventError> {
    if let Some(Kind::External(external)) = rules.get(name).map(|rule| &rule.kind) {
        return Ok(external);
    }
    let externals = rules.rules.iter().filter(|rule| matches!(rule.kind, Kind::External(_)));
    let hint = hint(name, externals.map(|rule| &*rule.name));
    Err(EventError { name: name.into(), hint })
}
