//! Turns rules written in RDF into a checked model. Nothing later looks at rule triples.

mod action;
mod action_kind;
mod action_model;
mod addition;
mod atomic;
mod calendar;
mod collection;
mod complex;
mod condition;
mod definitions;
mod event_time;
mod external;
mod graph;
mod lint;
mod load;
mod loops;
mod model;
mod names;
mod node;
mod problem;
pub mod query;
mod rate_limits;
mod refusal;
mod select;
mod set;
mod shape;
mod stage;
mod stream;
mod stream_firing;
mod stream_model;
mod table;
mod target;
#[cfg(test)]
pub(crate) mod test_kinds;
mod topic;
mod uses;
mod validation;
mod view;
mod vocabulary;
mod wait;
mod warnings;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize, Serializer};
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::Name;
use url::Url;

use crate::event::FrontId;
pub use action_kind::{
    ActionDefinition, ActionKind, ActionKinds, ActionProperties, ActionReader, AnswerPath,
    Feedback, RegisteredKind,
};
pub use action_model::*;
pub use addition::Addition;
pub use calendar::Calendar;
pub use collection::{Collection, Pick, Position};
pub use condition::is_own_call;
use definitions::Definitions;
pub use external::{External, ExternalField, InvalidField, UnknownExternal};
pub use graph::{DECLARE, NAMESPACE, PREFIX, Prefixes};
pub use model::*;
pub use node::RuleNode;
pub use problem::{Problem, Problems};
pub use set::{Operator, Set};
pub use shape::Shape;
pub use stream_model::*;
pub use table::{RowField, Table};
pub use topic::Topic;
pub use validation::Validation;
pub use view::View;
pub use vocabulary::{EV, ontology_terms};
pub use wait::Wait;

/// One Turtle document of rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RuleDocument {
    /// What messages call the document.
    pub name: String,
    /// The IRI that its relative IRIs are resolved against.
    pub base: String,
    pub text: String,
    /// Whether the document is a file of the operator's, and not a graph that was written over HTTP.
    pub is_file: bool,
}

impl RuleDocument {
    /// The order of a rule set's sources. Graphs come after the files, in the order of their IRIs.
    pub fn comes_before(&self, graph: &Self) -> bool {
        self.is_file || self.base < graph.base
    }
}

/// Rules that have passed every check.
#[derive(Default)]
pub struct RuleSet {
    pub sources: Vec<Arc<RuleDocument>>,
    /// The rules, in the order of their names.
    pub rules: Vec<Arc<Rule>>,
    /// The positions of the views among the rules, each after those that it reads.
    pub views: Vec<usize>,
    /// The actions, by [`Action::id`].
    pub actions: RedBlackTreeMapSync<Name, Arc<Action>>,
    /// The rules that were switched to the opposite of their `ev:isActive`, and to what.
    pub switched: Switches,
    /// The hosts that an administrator has added to the allow-list. They are here so that they reach all that run the rules.
    pub hosts: Hosts,
    /// The prefixes of all sources. A later source wins.
    pub prefixes: BTreeMap<String, String>,
    pub warnings: Vec<Problem>,
    pub version: RulesVersion,
    /// The kinds of action that the rules were loaded with.
    pub kinds: ActionKinds,
    /// Whether some rule has SHACL shapes, which any source may add to.
    has_shapes: bool,
    definitions: Definitions,
    addition: Option<Addition>,
}

/// What a cluster knows of its rules.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RulesVersion {
    /// The number rises with each change, and is 0 outside a cluster.
    pub number: u64,
    /// The front end whose store is the dataset of a firing that no write led to.
    pub main: Option<FrontId>,
}

pub type Switches = BTreeMap<Name, bool>;
pub type Hosts = Arc<BTreeSet<Name>>;

/// What a rule asks of the server that runs it.
pub enum Need<'a> {
    Host(&'a Url),
    Database(&'a str),
    /// The URL that the secret goes to is not known if a field or a secret gives it.
    Secret {
        name: &'a str,
        purpose: SecretPurpose,
        url: Option<&'a Url>,
    },
}

#[derive(Clone, Copy)]
pub enum SecretPurpose {
    Header,
    Signature,
    Url,
}

/// Says what to do if a source may not have what it needs.
pub type Policy<'a> = &'a dyn Fn(&RuleDocument, Need<'_>) -> Result<(), String>;

impl RuleSet {
    /// Each view with its position, after those that it reads.
    pub fn all_views(&self) -> impl Iterator<Item = (usize, &View)> {
        self.views.iter().filter_map(|position| match &self.rules[*position].kind {
            Kind::View(view) => Some((*position, &**view)),
            _ => None,
        })
    }

    pub fn active_views(&self) -> impl Iterator<Item = (usize, &View)> {
        self.all_views().filter(|(position, _)| self.rules[*position].active)
    }

    /// Loads the rules whole, or gives the reasons why not. Secrets need not be set.
    pub fn load(sources: Vec<RuleDocument>, kinds: ActionKinds) -> Result<Self, Problems> {
        Self::load_under(
            sources.into_iter().map(Arc::new).collect(),
            kinds,
            Switches::new(),
            &[],
            &|_, _| Ok(()),
        )
    }

    /// Sources with the text of one that was `accepted` before are not held to lowered syntax limits.
    pub fn load_under(
        sources: Vec<Arc<RuleDocument>>,
        kinds: ActionKinds,
        switched: Switches,
        accepted: &[Arc<RuleDocument>],
        policy: Policy<'_>,
    ) -> Result<Self, Problems> {
        let mut graph = graph::Graph::parse(sources.clone(), 0)?;
        let accepted: HashSet<_> = accepted.iter().map(|old| &old.text).collect();
        for (source, syntax) in sources.iter().zip(&mut graph.syntax) {
            if accepted.contains(&source.text) {
                *syntax = Syntax::stored();
            }
        }
        let set = load::load(&graph, kinds, switched, policy)?.set;
        let mut definitions = Definitions::default();
        definitions.add(graph, sources.len());
        Ok(Self { sources, prefixes: definitions.prefixes(), definitions, ..set })
    }

    /// The sources that are files, and those that are graphs.
    pub fn files_and_graphs(&self) -> (&[Arc<RuleDocument>], &[Arc<RuleDocument>]) {
        self.sources.split_at(self.sources.partition_point(|source| source.is_file))
    }

    /// The sources that have this base IRI.
    pub fn sources_at(&self, base: &str) -> impl Iterator<Item = &Arc<RuleDocument>> {
        let (files, graphs) = self.files_and_graphs();
        let graph = graphs.binary_search_by(|graph| (*graph.base).cmp(base)).ok();
        files.iter().filter(move |file| file.base == base).chain(graph.map(|at| &graphs[at]))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.search(name).ok()
    }

    /// The position of a rule, or else the one that it would have.
    fn search(&self, name: &str) -> Result<usize, usize> {
        self.rules.binary_search_by(|rule| (*rule.name).cmp(name))
    }

    pub fn get(&self, name: &str) -> Option<&Rule> {
        self.position(name).map(|position| &*self.rules[position])
    }

    /// Each rule that is switched off, with the active rules that await its events, directly or through others.
    pub fn affected_by_inactive(&self) -> BTreeMap<&Name, BTreeSet<&Name>> {
        self.awaiting(self.rules.iter().filter(|rule| !rule.active).map(|rule| &rule.name))
    }

    /// Each of these rules that active rules await, directly or through others, with those rules.
    pub fn awaiting<'r>(
        &'r self,
        awaited: impl IntoIterator<Item = &'r Name>,
    ) -> BTreeMap<&'r Name, BTreeSet<&'r Name>> {
        let mut awaited_by = BTreeMap::<_, Vec<_>>::new();
        for rule in self.rules.iter().filter(|rule| rule.active) {
            for operand in rule.operands() {
                awaited_by.entry(operand).or_default().push(&rule.name);
            }
        }
        let mut all = BTreeMap::new();
        for first in awaited {
            let mut affected = BTreeSet::new();
            let mut unvisited = vec![first];
            while let Some(name) = unvisited.pop() {
                let listeners = awaited_by.get(name).into_iter().flatten().copied();
                unvisited.extend(listeners.filter(|listener| affected.insert(*listener)));
            }
            if !affected.is_empty() {
                all.insert(first, affected);
            }
        }
        all
    }
}

/// On disk a rule set is its sources, so the model is free to change between versions.
impl Serialize for RuleSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.sources, &self.switched, self.version, &self.hosts).serialize(serializer)
    }
}

/// What a serialized [`RuleSet`] is read as, until it is loaded with the kinds of action.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredRules(
    Vec<Arc<RuleDocument>>,
    Switches,
    #[serde(default)] RulesVersion,
    #[serde(default)] Hosts,
);

impl From<&RuleSet> for StoredRules {
    fn from(rules: &RuleSet) -> Self {
        Self(rules.sources.clone(), rules.switched.clone(), rules.version, rules.hosts.clone())
    }
}

impl StoredRules {
    /// The rules were accepted before, so they load whatever the settings now allow.
    pub fn load(self, kinds: ActionKinds) -> Result<RuleSet, Problems> {
        let Self(sources, switched, version, hosts) = self;
        let set = RuleSet::load_under(sources.clone(), kinds, switched, &sources, &|_, _| Ok(()))?;
        Ok(RuleSet { version, hosts, ..set })
    }
}

/// The prefixes of some sources, as far as they can be parsed. A later source wins.
pub fn prefixes_of(sources: &[RuleDocument]) -> BTreeMap<String, String> {
    let sources = sources.iter().cloned().map(Arc::new).collect();
    graph::Graph::parse(sources, 0).map(|graph| graph.all_prefixes()).unwrap_or_default()
}

/// Prefixes as one line of Turtle.
pub fn declarations(prefixes: &BTreeMap<String, String>) -> String {
    prefixes.iter().map(|(name, iri)| format!("@prefix {name}: <{iri}> . ")).collect()
}

/// What to add to a message about a name that is not among `candidates`.
pub fn hint<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|like| format!("; did you mean {like}?")).unwrap_or_default()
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
