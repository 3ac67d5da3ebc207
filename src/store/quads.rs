//! Reading a store, whether it is embedded or upstream.

use std::iter;

use oxrdf::Term;
use spargebra::Query;
use spargebra::algebra::GraphTarget;
use triplewire_sparql::Binding;
use triplewire_sparql::term::{Fields, Quad, Value};

use super::QueryError;
use crate::config::MOST_SAMPLED_QUADS;
use crate::disk::Result;

/// The number of a term. Numbers of terms start at 1.
pub type Id = u64;
pub const DEFAULT_GRAPH: Id = 0;

/// The numbers of a quad's graph, subject, predicate and object.
pub type Ids = [Id; 4];
/// The positions of [`Ids`], of which some are open. An open graph means every named graph.
pub type Pattern = [Option<Id>; 4];
pub type Scan<'a, T = Ids> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// The graphs that an operation applies to.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// One graph, which is the default graph if it has no name.
    Graph(Option<Value>),
    Named,
    All,
}

impl From<GraphTarget> for Target {
    fn from(target: GraphTarget) -> Self {
        match target {
            GraphTarget::NamedNode(name) => Self::Graph(Some(Value::new(name))),
            GraphTarget::DefaultGraph => Self::Graph(None),
            GraphTarget::NamedGraphs => Self::Named,
            GraphTarget::AllGraphs => Self::All,
        }
    }
}

/// Gives the rows of a rule's query on one state of a store, with the fields of its match bound.
pub type Evaluate<'a> =
    &'a dyn Fn(&dyn Quads, Query) -> std::result::Result<Vec<Fields>, QueryError>;

/// A state of a store that can count solutions more cheaply than it can list their quads.
pub trait Counter {
    /// Gives the same rows as `evaluate` on this state. `lookup` has what that binds.
    fn rows(
        &self,
        query: Query,
        lookup: &dyn Fn(&str) -> Binding,
        evaluate: Evaluate<'_>,
    ) -> std::result::Result<Vec<Fields>, QueryError>;
}

/// One state of a store, with its terms numbered.
pub trait Quads {
    /// The number of a term, unless it is known to be in no quad.
    fn id(&self, value: &Value) -> Result<Option<Id>>;

    fn value(&self, id: Id) -> Result<Value>;

    fn term(&self, id: Id) -> Result<Term> {
        self.value(id).map(Value::into_term)
    }

    /// The quads that fit a pattern. With no graph given, the copies of a triple follow each other.
    fn scan(&self, pattern: Pattern) -> Scan<'_>;

    /// As [`Self::scan`], for an estimate. It is right only for the first [`Self::most_sampled`] quads.
    fn sample(&self, pattern: Pattern) -> Scan<'_> {
        self.scan(pattern)
    }

    fn most_sampled(&self) -> usize {
        MOST_SAMPLED_QUADS
    }

    fn contains(&self, ids: Ids) -> Result<bool>;

    fn contains_graph(&self, graph: Id) -> Result<bool>;

    fn named_graphs(&self) -> Result<Scan<'_, Id>>;

    /// Each triple of the named graphs that fits a subject, a predicate and an object, once.
    fn union(&self, [subject, predicate, object]: [Option<Id>; 3]) -> Scan<'_> {
        let mut previous = Ids::default();
        Box::new(self.scan([None, subject, predicate, object]).filter(move |found| match found {
            Ok(ids) => std::mem::replace(&mut previous, *ids)[1..] != ids[1..],
            Err(_) => true,
        }))
    }

    /// Whether Jena's [names](super::alias) mean the default graph and the union here.
    fn has_aliases(&self) -> bool {
        false
    }

    fn counter(&self) -> Option<&dyn Counter> {
        None
    }

    /// Whether others may change the store before this write reaches it.
    fn has_other_writers(&self) -> bool {
        false
    }

    /// A value that an expression has computed, in the spelling of the store's own evaluator.
    fn computed(&self, term: Term) -> Term {
        term
    }

    /// Whether the store would keep a rule's constant as the term `stored`.
    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        constant == stored
    }

    /// The numbers of a quad, unless one of its terms is known to be in no quad.
    fn ids(&self, quad: &Quad) -> Result<Option<Ids>> {
        let mut ids = [DEFAULT_GRAPH; 4];
        for (id, term) in ids.iter_mut().zip(quad.terms()) {
            let Some(term) = term else { continue };
            let Some(found) = self.id(term)? else { return Ok(None) };
            *id = found;
        }
        Ok(Some(ids))
    }

    fn quad(&self, ids: Ids) -> Result<Quad> {
        quad(ids, |id| self.value(id))
    }

    /// Those graphs of `target` that exist.
    fn graphs_of(&self, target: &Target) -> Result<Vec<Id>> {
        match target {
            Target::Graph(None) => Ok(vec![DEFAULT_GRAPH]),
            Target::Graph(Some(name)) => match self.id(name)? {
                Some(id) if self.contains_graph(id)? => Ok(vec![id]),
                _ => Ok(Vec::new()),
            },
            Target::Named => self.named_graphs()?.collect(),
            Target::All => iter::once(Ok(DEFAULT_GRAPH)).chain(self.named_graphs()?).collect(),
        }
    }
}

impl<Q: Quads> Quads for &Q {
    fn id(&self, value: &Value) -> Result<Option<Id>> {
        (**self).id(value)
    }

    fn value(&self, id: Id) -> Result<Value> {
        (**self).value(id)
    }

    fn term(&self, id: Id) -> Result<Term> {
        (**self).term(id)
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        (**self).scan(pattern)
    }

    fn sample(&self, pattern: Pattern) -> Scan<'_> {
        (**self).sample(pattern)
    }

    fn most_sampled(&self) -> usize {
        (**self).most_sampled()
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        (**self).contains(ids)
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        (**self).contains_graph(graph)
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        (**self).named_graphs()
    }

    fn has_aliases(&self) -> bool {
        (**self).has_aliases()
    }

    fn counter(&self) -> Option<&dyn Counter> {
        (**self).counter()
    }

    fn has_other_writers(&self) -> bool {
        (**self).has_other_writers()
    }

    fn computed(&self, term: Term) -> Term {
        (**self).computed(term)
    }

    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        (**self).keeps_as(constant, stored)
    }
}

/// The quads in any graph that have these terms, up to one more than `most`.
pub fn matching(store: &dyn Quads, terms: [Option<&Value>; 4], most: usize) -> Result<Vec<Quad>> {
    let mut pattern = [None; 4];
    for (position, term) in pattern.iter_mut().zip(terms) {
        let Some(term) = term else { continue };
        let Some(id) = store.id(term)? else { return Ok(Vec::new()) };
        *position = Some(id);
    }
    let [graph, subject, predicate, object] = pattern;
    let default = graph.is_none().then_some([Some(DEFAULT_GRAPH), subject, predicate, object]);
    let found = default.into_iter().chain([pattern]).flat_map(|pattern| store.scan(pattern));
    let found = found.take(most.saturating_add(1));
    found.map(|ids| quad(ids?, |id| store.value(id))).collect()
}

/// The quad with these numbers, where `value` gives the term of a number.
pub fn quad(
    [graph, subject, predicate, object]: Ids,
    mut value: impl FnMut(Id) -> Result<Value>,
) -> Result<Quad> {
    Ok(Quad {
        graph: (graph != DEFAULT_GRAPH).then(|| value(graph)).transpose()?,
        subject: value(subject)?,
        predicate: value(predicate)?,
        object: value(object)?,
    })
}
