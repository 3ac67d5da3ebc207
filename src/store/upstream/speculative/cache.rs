//! What the store has answered so far in one speculative transaction.

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use indexmap::IndexMap;
use oxrdf::TermRef;
use triplewire_sparql::term::{Value, nested};

use super::dictionary::Dictionary;
use super::index::QuadIndex;
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Pattern};
use crate::store::upstream::dialect::{DefaultGraph, Dialect};
use crate::store::upstream::error::UpstreamError;
use crate::store::upstream::precondition::Precondition;
use crate::store::upstream::select::{Row, SelectQuery};

/// Something to read from the store.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ReadRequest {
    /// The form in which the store would keep this term.
    StoredForm(Value),
    /// All quads of a pattern.
    Quads(Pattern),
    /// Whether a graph exists.
    Graph(Id),
    /// The names of all graphs.
    AllGraphs,
    /// Whether patterns outside `GRAPH` read all graphs.
    Union,
    /// The solutions of a `WHERE`. The number keeps two equal clauses apart, since they may be
    /// random. It is 0 for what a rule has the store count.
    Solutions(usize, Box<SelectQuery>),
}

/// In `quads` and `covered`, the value tells whether the client itself was shown it. What only
/// Triplewire's own credentials showed must not reach a client's `WHERE`.
pub struct ReadCache {
    pub dialect: Arc<dyn Dialect>,
    pub terms: Dictionary,
    /// Every quad that the store has shown, or that a request has changed.
    pub index: QuadIndex,
    /// The quads that the store has shown.
    pub quads: HashMap<Ids, bool>,
    /// The patterns whose quads are all known.
    pub covered: HashMap<Pattern, bool>,
    /// The patterns with so many quads that the first answer was only a sample.
    pub large_patterns: HashSet<Pattern>,
    /// Whether each graph exists.
    pub graphs: IndexMap<Id, bool>,
    pub has_all_graphs: bool,
    /// The answer to [`ReadRequest::Union`], if the store's data could tell.
    pub is_union: Option<bool>,
    pub was_union_asked: bool,
    /// The whole answers so far, if a write is going to rely on them.
    pub precondition: Option<Precondition>,
    /// Whether the answers to rules decide if a write passes.
    pub rules_may_refuse: bool,
    /// Whether the store has shown a quoted triple where the evaluator takes no triple term.
    pub has_quoted_subject: bool,
    pub solutions: HashMap<ReadRequest, Vec<Row>>,
    /// Why each failed read of a rule failed.
    pub failures: HashMap<ReadRequest, UpstreamError>,
    /// How long the reads of rules may still hold up all writes.
    pub time_for_rules: Duration,
    /// When a read of a rule first failed, in steady time.
    pub rules_failing_since: Option<Duration>,
}

impl ReadCache {
    pub fn new(dialect: Arc<dyn Dialect>, time_for_rules: Duration) -> Self {
        let is_union = match dialect.profile().default_graph {
            DefaultGraph::Own => Some(false),
            DefaultGraph::OwnOrUnion(_) => None,
            DefaultGraph::Union | DefaultGraph::OwnAndUnion => Some(true),
        };
        Self {
            terms: Dictionary::new(dialect.clone()),
            dialect,
            index: QuadIndex::default(),
            quads: HashMap::new(),
            covered: HashMap::new(),
            large_patterns: HashSet::new(),
            graphs: IndexMap::new(),
            has_all_graphs: false,
            is_union,
            was_union_asked: false,
            precondition: None,
            rules_may_refuse: false,
            has_quoted_subject: false,
            solutions: HashMap::new(),
            failures: HashMap::new(),
            rules_failing_since: None,
            time_for_rules,
        }
    }

    /// Whether the store has shown a quad. With `as_client`, it must have shown it to the client.
    pub fn has(&self, ids: Ids, as_client: bool) -> bool {
        self.quads.get(&ids).is_some_and(|by_client| *by_client || !as_client)
    }

    /// Whether a graph exists, if that is known.
    pub fn graph_exists(&self, graph: Id) -> Option<bool> {
        let is_absent = self.has_all_graphs || self.terms.is_new_blank_node(graph);
        self.graphs.get(&graph).copied().or(is_absent.then_some(false))
    }

    /// Whether all quads that the store has for a pattern are cached.
    pub fn covers(&self, pattern: Pattern, as_client: bool) -> bool {
        let is_in_default_graph = pattern[0] == Some(DEFAULT_GRAPH);
        let mut generalizations = (0..16)
            .filter(|open| !is_in_default_graph || open & 1 == 0)
            .map(|open| std::array::from_fn(|at| pattern[at].filter(|_| open >> at & 1 == 0)));
        self.matches_nothing(pattern)
            || generalizations.any(|wider: Pattern| {
                self.covered.get(&wider).is_some_and(|by_client| *by_client || !as_client)
            })
    }

    /// Whether no quad of the store can fit.
    fn matches_nothing(&self, pattern: Pattern) -> bool {
        let [graph, subject, predicate, object] =
            pattern.map(|id| id.map(|id| self.terms.value(id)));
        let has_default_graph = self.dialect.profile().default_graph != DefaultGraph::Union;
        let is_new = |leaf: TermRef<'_>| {
            leaf.is_blank_node()
                && self
                    .terms
                    .known_id(&Value::new(leaf))
                    .is_some_and(|id| self.terms.is_new_blank_node(id))
        };
        pattern.iter().flatten().any(|id| self.terms.is_new_blank_node(*id))
            || object
                .filter(|term| term.is_triple())
                .is_some_and(|term| nested::leaves(&term.term()).any(is_new))
            || graph.is_some_and(Value::is_triple)
            || (subject.is_some_and(Value::is_triple)
                && !self.dialect.features().has_quoted_triples)
            || [graph, subject].iter().flatten().any(|term| term.is_literal())
            || predicate.is_some_and(|term| !term.is_named_node())
            || (pattern[0] == Some(DEFAULT_GRAPH) && !has_default_graph)
    }
}
