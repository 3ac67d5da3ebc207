//! A store as the SPARQL evaluator reads them. A view is used only inside [`guard::run`].

use std::convert::Infallible;
use std::iter;
use std::rc::Rc;

use oxrdf::{GraphName, Term};
use spareval::{
    ExpressionTerm, InternalQuad, QueryDatasetSpecification, QueryEvaluator, QueryResults,
    QueryableDataset,
};
use spargebra::Query;

use super::QueryError;
use super::quads::{DEFAULT_GRAPH, Id, Ids, Quads};
use crate::disk;
use crate::event::{Fields, Value};
use crate::limits::Cap;
use crate::sparql::guard::{self, Deadline, Stopped};
use crate::sparql::{self, as_written};

/// What a pattern outside `GRAPH` reads when the query has no `FROM`.
#[derive(Clone, Copy)]
pub enum Unnamed {
    DefaultGraph,
    AllGraphs,
}

pub fn query<Q: Quads, T>(
    quads: &Q,
    unnamed: Unnamed,
    evaluator: &QueryEvaluator,
    mut query: Query,
    deadline: Deadline,
    consume: impl FnOnce(QueryResults<'_>) -> T,
) -> Result<T, QueryError> {
    guard::run(deadline, || {
        let evaluator = sparql::plan(sparql::pattern_of(&mut query), evaluator);
        let mut prepared = evaluator.prepare(&query);
        let view = View::new(quads, unnamed, prepared.dataset_mut());
        Ok(consume(prepared.execute(view)?))
    })?
}

/// The rows of a rule's query over all graphs. A true ASK has one empty row.
pub fn rows(
    quads: &impl Quads,
    evaluator: &QueryEvaluator,
    query: Query,
    deadline: Deadline,
    most: Cap,
) -> Result<Vec<Fields>, QueryError> {
    let read = |results: QueryResults<'_>| match results {
        QueryResults::Boolean(true) => Ok(vec![Fields::default()]),
        QueryResults::Solutions(rows) => rows
            .zip(1..)
            .map(|(row, count)| {
                most.check(count, "the query gave", "rows")?;
                Ok(Fields::of_row(&row?))
            })
            .collect(),
        _ => Ok(Vec::new()),
    };
    self::query(quads, Unnamed::AllGraphs, evaluator, query, deadline, read)?
}

pub struct View<'a, Q: Quads> {
    quads: &'a Q,
    /// The graphs whose merge is the query's default graph. `None` is all of them.
    merged: Option<Rc<[Id]>>,
}

impl<'a, Q: Quads> View<'a, Q> {
    /// Takes over the default graph of `dataset`: the evaluator would repeat a triple that is in
    /// two of its graphs.
    pub fn new(quads: &'a Q, unnamed: Unnamed, dataset: &mut QueryDatasetSpecification) -> Self {
        let id = |graph: &GraphName| match Value::of_graph(graph.clone()) {
            Some(name) => or_stop(quads.id(&name)),
            None => Some(DEFAULT_GRAPH),
        };
        let merged = match unnamed {
            Unnamed::AllGraphs if dataset.is_default_dataset() => None,
            _ => {
                dataset.default_graph_graphs().map(|graphs| graphs.iter().filter_map(id).collect())
            }
        };
        dataset.set_default_graph(vec![GraphName::DefaultGraph]);
        Self { quads, merged }
    }

    /// Each triple of the merged graphs once.
    fn merge(
        &self,
        [subject, predicate, object]: [Option<Id>; 3],
    ) -> Box<dyn Iterator<Item = Ids> + 'a> {
        let quads = self.quads;
        let scan = move |graph| quads.scan([graph, subject, predicate, object]).map(or_stop);
        let is_in = move |graph: Id, [_, s, p, o]: Ids| or_stop(quads.contains([graph, s, p, o]));
        let Some(graphs) = self.merged.clone() else {
            let mut previous = Ids::default();
            let named = iter::once_with(move || scan(None)).flatten().filter(move |ids| {
                std::mem::replace(&mut previous, *ids)[1..] != ids[1..]
                    && !is_in(DEFAULT_GRAPH, *ids)
            });
            return Box::new(scan(Some(DEFAULT_GRAPH)).chain(named));
        };
        Box::new((0..graphs.len()).flat_map(move |index| {
            let graphs = graphs.clone();
            scan(Some(graphs[index]))
                .filter(move |ids| !graphs[..index].iter().any(|earlier| is_in(*earlier, *ids)))
        }))
    }
}

fn or_stop<T>(result: disk::Result<T>) -> T {
    guard::tick();
    result.unwrap_or_else(|error| guard::stop(Stopped::Fault(error.to_string())))
}

/// A term during evaluation.
#[derive(PartialEq, Eq, Hash)]
pub enum Node {
    Stored(Id),
    /// A term that is in no quad.
    Other(Value),
}

/// The evaluator copies terms for every row that it builds, even where it reads no data.
impl Clone for Node {
    fn clone(&self) -> Self {
        guard::tick();
        match self {
            Self::Stored(id) => Self::Stored(*id),
            Self::Other(value) => Self::Other(value.clone()),
        }
    }
}

impl<'a, Q: Quads + 'a> QueryableDataset<'a> for View<'a, Q> {
    type InternalTerm = Node;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Node>,
        predicate: Option<&Node>,
        object: Option<&Node>,
        graph: Option<Option<&Node>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Node>, Infallible>> + use<'a, Q> {
        // No quad has the greatest number, so a term that is not stored matches nothing.
        let id = |node: Option<&Node>| {
            node.map(|node| if let Node::Stored(id) = node { *id } else { Id::MAX })
        };
        let [subject, predicate, object] = [subject, predicate, object].map(id);
        let (quads, is_named): (Box<dyn Iterator<Item = Ids>>, _) = match graph {
            Some(None) => (self.merge([subject, predicate, object]), false),
            _ => (
                Box::new(
                    self.quads.scan([id(graph.flatten()), subject, predicate, object]).map(or_stop),
                ),
                true,
            ),
        };
        guard::tick();
        quads.map(move |ids| {
            let [graph, subject, predicate, object] = ids.map(Node::Stored);
            Ok(InternalQuad { subject, predicate, object, graph_name: is_named.then_some(graph) })
        })
    }

    fn internal_named_graphs(&self) -> impl Iterator<Item = Result<Node, Infallible>> + use<'a, Q> {
        or_stop(self.quads.named_graphs()).map(|graph| Ok(Node::Stored(or_stop(graph))))
    }

    fn contains_internal_graph_name(&self, graph: &Node) -> Result<bool, Infallible> {
        Ok(matches!(graph, Node::Stored(id) if or_stop(self.quads.contains_graph(*id))))
    }

    fn internalize_term(&self, term: Term) -> Result<Node, Infallible> {
        if matches!(&term, Term::NamedNode(iri) if *iri == sparql::DEFAULT_GRAPH) {
            return Ok(Node::Stored(DEFAULT_GRAPH));
        }
        let value = Value::new(sparql::term_behind(term));
        Ok(or_stop(self.quads.id(&value)).map_or(Node::Other(value), Node::Stored))
    }

    fn internalize_expression_term(&self, term: ExpressionTerm) -> Result<Node, Infallible> {
        self.internalize_term(self.quads.computed(term.into()))
    }

    fn externalize_term(&self, node: Node) -> Result<Term, Infallible> {
        Ok(match node {
            Node::Stored(id) => or_stop(self.quads.term(id)),
            Node::Other(value) => value.into_term(),
        })
    }

    fn externalize_expression_term(&self, node: Node) -> Result<ExpressionTerm, Infallible> {
        self.externalize_term(node).inspect(as_written::note).map(Into::into)
    }
}
