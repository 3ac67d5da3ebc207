//! A store as the SPARQL evaluator reads it. A view is used only inside [`guard::run`].

use std::cell::OnceCell;
use std::convert::Infallible;
use std::iter;
use std::rc::Rc;

use foldhash::HashSet;
use oxrdf::{GraphName, NamedNode, Term};
use spareval::{
    ExpressionTerm, InternalQuad, QueryDatasetSpecification, QueryEvaluator, QueryResults,
    QueryableDataset,
};
use spargebra::Query;
use spargebra::algebra::QueryDataset;
use triplewire_sparql::guard::{self, Deadline, Guard, Stopped};
use triplewire_sparql::limits::{Cap, memory};
use triplewire_sparql::shacl::Data;
use triplewire_sparql::standing::{Graph, OpenTerms, State, Unnamed};
use triplewire_sparql::term::{Fields, Value};
use triplewire_sparql::{EVALUATOR, SampledGraph, Sampler};

use super::alias::Alias;
use super::error::QueryError;
use super::quads::{DEFAULT_GRAPH, Id, Ids, Quads, Scan};
use crate::disk;

/// Evaluates a bound query. The results are computed while `consume` reads them.
pub fn query<T>(
    quads: &dyn Quads,
    unnamed: Unnamed,
    evaluator: &QueryEvaluator,
    query: Query,
    deadline: Deadline,
    consume: impl FnOnce(QueryResults<'_>) -> T,
) -> Result<T, QueryError> {
    guard::run(deadline, |guard| {
        View::new(quads, guard, unnamed, query.dataset().cloned())
            .evaluate(evaluator, query, consume)
    })?
}

/// The rows of a rule's query over all graphs. A true ASK has one empty row.
pub fn rows(
    quads: &dyn Quads,
    evaluator: &QueryEvaluator,
    query: Query,
    deadline: Deadline,
    most: Cap,
) -> Result<Vec<Fields>, QueryError> {
    self::query(quads, Unnamed::AllGraphs, evaluator, query, deadline, |results| {
        rows_of(results, most)
    })?
}

fn rows_of(results: QueryResults<'_>, most: Cap) -> Result<Vec<Fields>, QueryError> {
    match results {
        QueryResults::Boolean(true) => Ok(vec![Fields::default()]),
        QueryResults::Solutions(rows) => rows
            .zip(1..)
            .map(|(row, count)| {
                most.check(count, "the query gave", "rows")?;
                Ok(Fields::of_row(&row?))
            })
            .collect(),
        _ => Ok(Vec::new()),
    }
}

#[derive(Clone)]
pub struct View<'a> {
    quads: &'a dyn Quads,
    guard: &'a Guard,
    default_graph: Merge,
    /// The named graphs, if the request lists them.
    listed: Option<ListedGraphs>,
    /// What the alias of the union stands for.
    union: Merge,
    /// Whether a graph may be named by an [`Alias`]. Rules name graphs as their changes do.
    has_aliases: bool,
    /// The nodes of the aliases, once a named graph has been read.
    aliases: OnceCell<[(Node, Alias); 3]>,
}

/// The graphs of `FROM NAMED` or `USING NAMED`.
#[derive(Clone)]
struct ListedGraphs {
    /// In the request's order, and with its repeats.
    names: Vec<Node>,
    set: HashSet<Node>,
}

impl ListedGraphs {
    fn new(names: Vec<Node>) -> Self {
        Self { set: names.iter().cloned().collect(), names }
    }

    fn contains(&self, graph: &Node) -> bool {
        self.set.contains(graph)
    }
}

/// Graphs that are read as one.
#[derive(Clone)]
enum Merge {
    Listed(Rc<[Id]>),
    Named,
    All,
}

impl<'a> View<'a> {
    /// The view makes the choice of graphs, and the evaluator must be given none. It would repeat a triple that
    /// is in two of its default graphs, and hide an alias that it does not list.
    pub fn new(
        quads: &'a dyn Quads,
        guard: &'a Guard,
        unnamed: Unnamed,
        dataset: Option<QueryDataset>,
    ) -> Self {
        let dataset = dataset.map_or_else(QueryDatasetSpecification::new, Into::into);
        let has_aliases = quads.has_aliases() && matches!(unnamed, Unnamed::DefaultGraph);
        let mut view = Self {
            quads,
            guard,
            default_graph: if let Unnamed::NamedGraphs = unnamed {
                Merge::Named
            } else {
                Merge::All
            },
            listed: None,
            union: Merge::Named,
            has_aliases,
            aliases: OnceCell::new(),
        };
        let reads_all = !matches!(unnamed, Unnamed::DefaultGraph) && dataset.is_default_dataset();
        if let Some(graphs) = dataset.default_graph_graphs().filter(|_| !reads_all) {
            view.default_graph = view.merge_of(graphs);
        }
        if let Some(names) = dataset.available_named_graphs() {
            view.union = view.merge_of(&Vec::from_iter(names.iter().cloned().map(Into::into)));
            let nodes = names.iter().map(|name| view.node(Value::new(name.clone())));
            view.listed = Some(ListedGraphs::new(nodes.collect()));
        }
        view
    }

    fn evaluate<T>(
        self,
        evaluator: &QueryEvaluator,
        mut query: Query,
        consume: impl FnOnce(QueryResults<'_>) -> T,
    ) -> Result<T, QueryError> {
        let needs_all = !matches!(query, Query::Ask { .. });
        let pattern = triplewire_sparql::pattern_of(&mut query);
        let evaluator = triplewire_sparql::plan(pattern, needs_all, evaluator, &self, self.guard);
        let mut prepared = evaluator.prepare(&query);
        *prepared.dataset_mut() = QueryDatasetSpecification::new();
        Ok(consume(prepared.execute(self)?))
    }

    fn merge_of(&self, graphs: &[GraphName]) -> Merge {
        let mut listed = Vec::new();
        let mut has_union = false;
        for name in graphs.iter().cloned().map(Value::of_graph) {
            match (name.as_ref().and_then(Alias::of).filter(|_| self.has_aliases), name) {
                (Some(Alias::Union), _) => has_union = true,
                (Some(Alias::Default), _) | (None, None) => listed.push(DEFAULT_GRAPH),
                (None, Some(name)) => listed.extend(or_stop(self.guard, self.quads.id(&name))),
            }
        }
        match has_union {
            true if listed.contains(&DEFAULT_GRAPH) => Merge::All,
            true => Merge::Named,
            false => Merge::Listed(listed.into()),
        }
    }

    fn node(&self, value: Value) -> Node {
        or_stop(self.guard, self.quads.id(&value)).map_or(Node::Other(value), Node::Stored)
    }

    fn value(&self, node: Node) -> Value {
        match node {
            Node::Stored(id) => or_stop(self.guard, self.quads.value(id)),
            Node::Other(value) => value,
        }
    }

    fn alias(&self, graph: &Node) -> Option<Alias> {
        let node = |(name, alias)| (self.node(Value::new(NamedNode::new_unchecked(name))), alias);
        let aliases =
            self.has_aliases.then(|| self.aliases.get_or_init(|| Alias::NAMES.map(node)))?;
        aliases.iter().find(|(known, _)| known == graph).map(|(_, alias)| *alias)
    }

    /// The quads that fit `triple`. With `Some(None)` they are those of the default graph, and with
    /// `None` those of all stored named graphs.
    fn quads_in(
        &self,
        graph: Option<Option<&Node>>,
        triple: [Option<Id>; 3],
    ) -> impl Iterator<Item = Result<InternalQuad<Node>, Infallible>> + use<'a> {
        let [subject, predicate, object] = triple;
        let is_named = graph != Some(None);
        let named = graph.flatten();
        let quads = match (named.and_then(|name| self.alias(name)), &self.listed) {
            _ if !is_named => self.merged(self.default_graph.clone(), triple),
            (Some(Alias::Default), Some(_)) => self.merged(self.default_graph.clone(), triple),
            (Some(Alias::Default), None) => {
                self.merged(Merge::Listed([DEFAULT_GRAPH].into()), triple)
            }
            (Some(Alias::Union), _) => self.merged(self.union.clone(), triple),
            (None, Some(listed)) if named.is_some_and(|name| !listed.contains(name)) => {
                Box::new(iter::empty())
            }
            (None, _) => {
                let pattern = [named.map(Node::id), subject, predicate, object];
                Box::new(read_all(self.guard, self.quads.scan(pattern)))
            }
        };
        self.guard.tick();
        let asked = named.cloned();
        quads.map(move |ids| {
            let [graph, subject, predicate, object] = ids.map(Node::Stored);
            let graph_name = is_named.then(|| asked.clone().unwrap_or(graph));
            Ok(InternalQuad { subject, predicate, object, graph_name })
        })
    }

    /// Each triple of the merged graphs once.
    fn merged(&self, merge: Merge, triple: [Option<Id>; 3]) -> Box<dyn Iterator<Item = Ids> + 'a> {
        let quads = self.quads;
        let guard = self.guard;
        let [subject, predicate, object] = triple;
        let scan =
            move |graph| read_all(guard, quads.scan([Some(graph), subject, predicate, object]));
        let is_in =
            move |graph: Id, [_, s, p, o]: Ids| or_stop(guard, quads.contains([graph, s, p, o]));
        let named = iter::once_with(move || read_all(guard, quads.union(triple))).flatten();
        match merge {
            Merge::Named => Box::new(named),
            Merge::All => Box::new(
                scan(DEFAULT_GRAPH).chain(named.filter(move |ids| !is_in(DEFAULT_GRAPH, *ids))),
            ),
            Merge::Listed(graphs) => Box::new((0..graphs.len()).flat_map(move |index| {
                let graphs = graphs.clone();
                scan(graphs[index])
                    .filter(move |ids| !graphs[..index].iter().any(|earlier| is_in(*earlier, *ids)))
            })),
        }
    }
}

impl Sampler for View<'_> {
    type Id = Id;

    fn id(&self, term: Term) -> Id {
        let Ok(node) = self.internalize_term(term);
        node.id()
    }

    fn matches(
        &self,
        graph: SampledGraph<Id>,
        triple: [Option<Id>; 3],
    ) -> Box<dyn Iterator<Item = [Id; 3]> + '_> {
        let graphs = match (graph, &self.default_graph) {
            (SampledGraph::Named(id), _) if self.alias(&Node::Stored(id)).is_none() => {
                vec![Some(id)]
            }
            (SampledGraph::Unnamed, Merge::Listed(graphs)) => {
                graphs.iter().copied().map(Some).collect()
            }
            (SampledGraph::AnyNamed, _) | (SampledGraph::Unnamed, Merge::Named) => vec![None],
            _ => vec![Some(DEFAULT_GRAPH), None],
        };
        let [subject, predicate, object] = triple;
        let sample = move |graph| {
            read_all(self.guard, self.quads.sample([graph, subject, predicate, object]))
        };
        Box::new(graphs.into_iter().flat_map(sample).map(|[_, s, p, o]| [s, p, o]))
    }

    fn most_counted(&self) -> usize {
        self.quads.most_sampled()
    }
}

impl State for View<'_> {
    fn quads(
        &self,
        graph: Graph<'_>,
        triple: [Option<&Value>; 3],
    ) -> Box<dyn Iterator<Item = OpenTerms> + '_> {
        let name =
            if let Graph::Named(name) = graph { Some(self.node(name.clone())) } else { None };
        let [subject, predicate, object] =
            triple.map(|term| term.map(|term| self.node(term.clone())));
        let is_open = [
            matches!(graph, Graph::AnyNamed),
            subject.is_none(),
            predicate.is_none(),
            object.is_none(),
        ];
        let graph = (!is_open[0]).then_some(name.as_ref());
        let quads = self.internal_quads_for_pattern(
            subject.as_ref(),
            predicate.as_ref(),
            object.as_ref(),
            graph,
        );
        Box::new(quads.map(move |Ok(quad)| {
            let mut nodes =
                [quad.graph_name, Some(quad.subject), Some(quad.predicate), Some(quad.object)];
            std::array::from_fn(|at| {
                nodes[at].take().filter(|_| is_open[at]).map(|node| self.value(node))
            })
        }))
    }

    fn estimate(&self, graph: Graph<'_>, triple: [Option<&Value>; 3], most: usize) -> usize {
        let id = |term: &Value| self.node(term.clone()).id();
        let graph = match graph {
            Graph::Unnamed => SampledGraph::Unnamed,
            Graph::Named(name) => SampledGraph::Named(id(name)),
            Graph::AnyNamed => SampledGraph::AnyNamed,
        };
        self.matches(graph, triple.map(|term| term.map(id))).take(most).count()
    }

    fn named_graphs(&self) -> Box<dyn Iterator<Item = Value> + '_> {
        Box::new(self.internal_named_graphs().map(|Ok(graph)| self.value(graph)))
    }

    fn has_graph(&self, name: &Value) -> bool {
        let Ok(exists) = self.contains_internal_graph_name(&self.node(name.clone()));
        exists
    }
}

impl Data for View<'_> {
    fn rows(&self, query: Query) -> Vec<Fields> {
        let rows = self.clone().evaluate(&EVALUATOR, query, |results| rows_of(results, Cap::NONE));
        rows.flatten().unwrap_or_else(|error| match error {
            QueryError::Stopped(stopped) => guard::stop(stopped),
            error => guard::stop(Stopped::Unsupported(error.to_string())),
        })
    }

    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        self.quads.keeps_as(constant, stored)
    }
}

fn read_all<'a>(guard: &'a Guard, scan: Scan<'a>) -> impl Iterator<Item = Ids> + 'a {
    scan.map(move |ids| or_stop(guard, ids))
}

/// Counts a read as a step of work, and stops the evaluation if the read failed.
pub fn or_stop<T>(guard: &Guard, result: disk::Result<T>) -> T {
    guard.tick();
    result.unwrap_or_else(|error| guard::stop(Stopped::Upstream(error.to_string())))
}

/// A term during evaluation.
#[derive(PartialEq, Eq, Hash)]
pub enum Node {
    Stored(Id),
    /// A term that is in no quad.
    Other(Value),
}

impl Node {
    /// No quad has the greatest number, so a term that is not stored matches nothing.
    fn id(&self) -> Id {
        if let Self::Stored(id) = self { *id } else { Id::MAX }
    }
}

/// The evaluator copies terms for every row that it builds, even where it reads no data.
impl Clone for Node {
    fn clone(&self) -> Self {
        guard::tick_current();
        match self {
            Self::Stored(id) => Self::Stored(*id),
            Self::Other(value) => Self::Other(value.clone()),
        }
    }
}

impl<'a> QueryableDataset<'a> for View<'a> {
    type InternalTerm = Node;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Node>,
        predicate: Option<&Node>,
        object: Option<&Node>,
        graph: Option<Option<&Node>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Node>, Infallible>> + use<'a> {
        let triple = [subject, predicate, object].map(|node| node.map(Node::id));
        let (one, listed) = match (graph, &self.listed) {
            (None, Some(listed)) => (None, listed.names.as_slice()),
            _ => (Some(self.quads_in(graph, triple)), [].as_slice()),
        };
        let listed = listed.iter().map(|name| self.quads_in(Some(Some(name)), triple));
        one.into_iter().chain(Vec::from_iter(listed)).flatten()
    }

    fn internal_named_graphs(&self) -> impl Iterator<Item = Result<Node, Infallible>> + use<'a> {
        let stored = self.listed.is_none().then(|| or_stop(self.guard, self.quads.named_graphs()));
        let guard = self.guard;
        let stored =
            stored.into_iter().flatten().map(move |graph| Node::Stored(or_stop(guard, graph)));
        let listed = self.listed.as_ref().map(|listed| listed.names.clone());
        listed.into_iter().flatten().chain(stored).map(Ok)
    }

    fn contains_internal_graph_name(&self, graph: &Node) -> Result<bool, Infallible> {
        let is_named = match &self.listed {
            Some(listed) => listed.contains(graph),
            None => {
                matches!(graph, Node::Stored(id) if or_stop(self.guard, self.quads.contains_graph(*id)))
            }
        };
        Ok(is_named || self.alias(graph).is_some())
    }

    fn internalize_term(&self, term: Term) -> Result<Node, Infallible> {
        if matches!(&term, Term::NamedNode(iri) if *iri == triplewire_sparql::DEFAULT_GRAPH) {
            return Ok(Node::Stored(DEFAULT_GRAPH));
        }
        Ok(self.node(Value::new(triplewire_sparql::term_behind(term))))
    }

    fn internalize_expression_term(&self, term: ExpressionTerm) -> Result<Node, Infallible> {
        let node = self.internalize_term(self.quads.computed(term.into()))?;
        // The next expression may copy it several times, and double it, before memory is checked again.
        if let Node::Other(value) = &node
            && let Err(excess) = memory::check_available(8 * value.size())
        {
            guard::stop(excess.into());
        }
        Ok(node)
    }

    fn externalize_term(&self, node: Node) -> Result<Term, Infallible> {
        Ok(match node {
            Node::Stored(id) => or_stop(self.guard, self.quads.term(id)),
            Node::Other(value) => value.into_term(),
        })
    }

    fn externalize_expression_term(&self, node: Node) -> Result<ExpressionTerm, Infallible> {
        self.externalize_term(node).map(|term| triplewire_sparql::seal(term).into())
    }
}
