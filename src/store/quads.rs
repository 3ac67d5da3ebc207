//! What a request and its triggers need of a store, whether embedded or upstream.

use std::iter;

use oxrdf::Term;
use triplewire_sparql::term::{Quad, Value};

use super::view::Unnamed;
use super::{Context, Grounded, Modify, Target, UpdateError};
use crate::disk::Result;

/// The number of a term. Numbers of terms start at 1.
pub type Id = u64;
pub const DEFAULT_GRAPH: Id = 0;

/// Graph, subject, predicate, object.
pub type Ids = [Id; 4];
/// The same positions, where an open graph means every named graph.
pub type Pattern = [Option<Id>; 4];
pub type Scan<'a, T = Ids> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// Something that the store holds or does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Quad(Ids),
    Graph(Id),
}

/// Why the store is read, which decides whose rights apply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// For a client's `WHERE` or graph operation.
    Request,
    /// To learn what a request changes.
    Change,
    /// For a rule's query.
    Rule,
}

pub trait Quads {
    /// The number of a term, unless it is known to be in no quad.
    fn id(&self, value: &Value) -> Result<Option<Id>>;

    fn value(&self, id: Id) -> Result<Value>;

    fn term(&self, id: Id) -> Result<Term> {
        self.value(id).map(Value::into_term)
    }

    /// The quads that fit a pattern. With no graph given, the copies of a triple follow each other.
    fn scan(&self, pattern: Pattern) -> Scan<'_>;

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

    /// The spelling of a value that an expression has computed.
    fn computed(&self, term: Term) -> Term {
        term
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

/// A store with changes that nobody else sees yet.
pub trait Edit {
    type Quads: Quads;

    fn read(&mut self, purpose: Purpose) -> &Self::Quads;

    /// The number of a term, which is added if it is new.
    fn intern(&mut self, value: &Value) -> Result<Id>;

    /// The numbers of a quad to insert or delete. There may be none for a quad that is absent.
    fn ids(&mut self, quad: &Quad, inserting: bool) -> Result<Option<Ids>>;

    fn value(&mut self, id: Id) -> Result<Value>;

    /// Makes an item present or absent, and gives the item that changed, if one did.
    fn set(&mut self, item: Item, present: bool) -> Result<Option<Item>>;

    fn ground(&mut self, modify: Modify, context: &Context<'_>) -> Result<Grounded, UpdateError> {
        modify.ground(self.read(Purpose::Request), Unnamed::DefaultGraph, context)
    }

    /// Refuses a quad that the store cannot take exactly.
    fn check(&self, _: &Quad, _inserting: bool) -> Result<(), UpdateError> {
        Ok(())
    }

    /// Whether the store would keep a rule's constant as the term `stored`.
    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        constant == stored
    }
}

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
