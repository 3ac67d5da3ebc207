//! Turns rules written in RDF into a checked model. Nothing later looks at rule triples. No I/O.

mod action;
mod atomic;
mod complex;
mod graph;
mod lint;
mod load;
mod model;
mod node;
mod problem;
mod query;
mod set;
mod shape;
mod stage;
mod vocabulary;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use model::*;
pub use problem::{Problem, Problems};
pub use set::Set;

use crate::event::Name;

/// One Turtle document of rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// The IRI that its relative IRIs are resolved against.
    pub base: String,
    pub text: String,
}

/// Rules that have passed every check.
#[derive(Debug, Default)]
pub struct RuleSet {
    pub sources: Vec<Source>,
    /// In the order of their names.
    pub rules: Vec<Rule>,
    /// By [`Action::id`].
    pub actions: BTreeMap<Name, Action>,
    /// The prefixes of all sources. A later source wins.
    pub prefixes: BTreeMap<String, String>,
    pub warnings: Vec<Problem>,
}

/// Says what is wrong with the secret of a name, if anything.
pub type SecretCheck<'a> = &'a dyn Fn(&str) -> Result<(), String>;

impl RuleSet {
    /// Loads the rules whole, or gives the reasons why not. Secrets need not be set.
    pub fn load(sources: Vec<Source>) -> Result<Self, Problems> {
        Self::load_with_secrets(sources, &|_| Ok(()))
    }

    pub fn load_with_secrets(
        sources: Vec<Source>,
        secrets: SecretCheck<'_>,
    ) -> Result<Self, Problems> {
        let rules = load::load(&sources, secrets)?;
        Ok(Self { sources, ..rules })
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.rules.binary_search_by(|rule| (*rule.name).cmp(name)).ok()
    }

    pub fn get(&self, name: &str) -> Option<&Rule> {
        self.position(name).map(|position| &self.rules[position])
    }
}

/// On disk a rule set is its sources, so the model is free to change between versions.
impl Serialize for RuleSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sources.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RuleSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::load(Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// The prefixes of some sources, as far as they can be parsed. A later source wins.
pub fn prefixes_of(sources: &[Source]) -> BTreeMap<String, String> {
    graph::Graph::parse(sources).map(|graph| graph.all_prefixes()).unwrap_or_default()
}

/// Prefixes as one line of Turtle.
pub fn declarations(prefixes: &BTreeMap<String, String>) -> String {
    prefixes.iter().map(|(name, iri)| format!("@prefix {name}: <{iri}> . ")).collect()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|(distance, _)| *distance <= word.len().div_ceil(3))
        .map(|(_, candidate)| candidate)
}
