//! Reads a stored rule set, which takes the kinds of action that its rules may use.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};
use triplewire_engine::rules::{RuleSet, StoredRules};

use super::kinds::KINDS;

/// A rule set that is loaded as it is deserialized.
pub struct LoadedRules(pub RuleSet);

impl<'de> Deserialize<'de> for LoadedRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredRules::deserialize(deserializer)?.load(KINDS).map(Self).map_err(de::Error::custom)
    }
}

impl From<LoadedRules> for Arc<RuleSet> {
    fn from(LoadedRules(rules): LoadedRules) -> Self {
        Arc::new(rules)
    }
}

/// For `#[serde(deserialize_with)]`.
pub fn deserialize_rules<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Arc<RuleSet>, D::Error> {
    LoadedRules::deserialize(deserializer).map(Arc::from)
}
