//! What the store has said about itself so far.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use indexmap::IndexMap;
use triplewire_sparql::term::Value;

use super::index::Index;
use super::terms::Terms;
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Pattern};
use crate::store::upstream::dialect::{DefaultGraph, Dialect};
use crate::store::upstream::session::{Row, Select};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    /// How would this term be stored?
    Form(Value),
    Quads(Pattern),
    Graph(Id),
    AllGraphs,
    /// Do patterns outside `GRAPH` read all graphs?
    Union,
    /// The solutions of a `WHERE`. Its number keeps two equal ones apart, for they may be random.
    Solutions(usize, Box<Select>),
}

/// In `quads` and `covered`, the value tells whether the client itself was shown it. What only
/// Triplewire's own credentials showed must not reach a client's `WHERE`.
pub struct Facts {
    pub dialect: &'static dyn Dialect,
    pub terms: Terms,
    /// Every quad that the store has shown or a request has inserted.
    pub index: Index,
    pub quads: HashMap<Ids, bool>,
    /// The patterns whose quads are all known.
    pub covered: HashMap<Pattern, bool>,
    /// The patterns with more quads than are fetched unasked.
    pub wide: HashSet<Pattern>,
    pub graphs: IndexMap<Id, bool>,
    pub has_all_graphs: bool,
    pub is_union: Option<bool>,
    pub solutions: HashMap<Question, Vec<Row>>,
    /// Why the store gave no answer to a question of a rule.
    pub failures: HashMap<Question, String>,
    /// How long the questions of rules may still hold up all writes.
    pub time_for_rules: Duration,
    pub rules_failing_since: Option<Duration>,
}

impl Facts {
    pub fn new(dialect: &'static dyn Dialect, time_for_rules: Duration) -> Self {
        let is_union = match dialect.profile().default_graph {
            DefaultGraph::Own => Some(false),
            DefaultGraph::OwnOrUnion(_) => None,
            DefaultGraph::Union => Some(true),
        };
        let (index, quads, covered, wide, graphs, solutions, failures) = Default::default();
        let terms = Terms::new(dialect);
        Self {
            dialect,
            terms,
            index,
            quads,
            covered,
            wide,
            graphs,
            has_all_graphs: false,
            is_union,
            solutions,
            failures,
            rules_failing_since: None,
            time_for_rules,
        }
    }

    pub fn has(&self, ids: Ids, as_client: bool) -> bool {
        self.quads.get(&ids).is_some_and(|by_client| *by_client || !as_client)
    }

    pub fn graph_exists(&self, graph: Id) -> Option<bool> {
        let is_absent = self.has_all_graphs || self.terms.is_unborn(graph);
        self.graphs.get(&graph).copied().or(is_absent.then_some(false))
    }

    /// Whether the store has no quad of this pattern that is not known.
    pub fn covers(&self, pattern: Pattern, as_client: bool) -> bool {
        let is_in_default_graph = pattern[0] == Some(DEFAULT_GRAPH);
        let mut wider = (0..16)
            .filter(|open| !is_in_default_graph || open & 1 == 0)
            .map(|open| std::array::from_fn(|at| pattern[at].filter(|_| open >> at & 1 == 0)));
        self.is_void(pattern)
            || wider.any(|it: Pattern| {
                self.covered.get(&it).is_some_and(|by_client| *by_client || !as_client)
            })
    }

    /// Whether no quad of the store can fit.
    fn is_void(&self, pattern: Pattern) -> bool {
        let [graph, subject, predicate, _] = pattern.map(|id| id.map(|id| self.terms.value(id)));
        let has_default_graph = self.dialect.profile().default_graph != DefaultGraph::Union;
        pattern.iter().flatten().any(|id| self.terms.is_unborn(*id))
            || [graph, subject].iter().flatten().any(|term| term.is_literal())
            || predicate.is_some_and(|term| !term.is_named_node())
            || (pattern[0] == Some(DEFAULT_GRAPH) && !has_default_graph)
    }
}
