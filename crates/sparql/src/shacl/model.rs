//! Shapes that have passed every check.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;
use oxrdf::{Literal, NamedNode};
use spargebra::Query;

use super::path::Path;
use crate::regex::Regex;
use crate::standing::Standing;
use crate::term::{Fields, Value};

/// The position of a shape in [`Shapes`].
pub type ShapeId = usize;

/// The shapes that have targets, and all that those refer to.
pub struct Shapes(pub(super) Vec<Shape>);

/// A deactivated shape has no targets, constraints or properties.
pub struct Shape {
    /// Its IRI, or a blank node whose label is the same at each load.
    pub node: Value,
    /// The triple of the shapes graph at which a message about the shape points.
    pub triple: usize,
    /// That of a node shape is empty.
    /// Whether it is more than an IRI that another shape refers to.
    pub is_defined: bool,
    pub path: Arc<Path>,
    pub targets: Vec<Target>,
    pub constraints: Vec<Constraint>,
    /// The values of `sh:property`.
    pub properties: Vec<ShapeId>,
    pub severity: NamedNode,
    pub messages: Vec<Literal>,
    pub links: Links,
}

/// How a shape is used by others.
#[derive(Default)]
pub struct Links {
    /// The shapes that have it as an `sh:property`.
    pub parents: Vec<ShapeId>,
    /// The shapes that name it in a constraint, such as `sh:node`.
    pub referrers: Vec<ShapeId>,
    /// Whether its results are reported: it has targets, or a parent that is reported.
    pub is_reported: bool,
    /// Whether a constraint asks if nodes conform to it, or to one of its ancestors.
    pub is_tested: bool,
    /// Shapes that depend on each other have the same number. Any other shape that it depends on has a lower one.
    pub stratum: usize,
    pub is_recursive: bool,
}

pub enum Target {
    Nodes(IndexSet<Value>),
    Class(Value),
    SubjectsOf(Value),
    ObjectsOf(Value),
    /// A SELECT whose only column is `?this`.
    Query(Box<Standing>),
}

pub struct Constraint {
    pub component: NamedNode,
    pub test: Test,
    /// The end of the message of a shape that has none, as in "must be an IRI".
    pub requirement: String,
}

pub enum Test {
    /// Gives a result for each value that fails.
    Each(ValueTest),
    MinCount(usize),
    MaxCount(usize),
    HasValue(Value),
    UniqueLang,
    Equals(Value),
    LessThan {
        other: Value,
        or_equal: bool,
    },
    /// The predicates that a value may have.
    Closed(HashSet<Value>),
    QualifiedMinCount(Qualifier, usize),
    QualifiedMaxCount(Qualifier, usize),
    Select(Box<SparqlTest>),
    Ask(Box<SparqlTest>),
}

pub enum ValueTest {
    Class(Value),
    Datatype(NamedNode),
    NodeKind {
        iri: bool,
        blank_node: bool,
        literal: bool,
    },
    /// A bound, and how a value may compare with it.
    Range(Literal, fn(std::cmp::Ordering) -> bool),
    MinLength(usize),
    MaxLength(usize),
    Pattern(Arc<Regex>),
    LanguageIn(Vec<String>),
    In(IndexSet<Value>),
    Disjoint(Value),
    Not(ShapeId),
    /// `sh:and`, and `sh:node`.
    All(Vec<ShapeId>),
    Any(Vec<ShapeId>),
    ExactlyOne(Vec<ShapeId>),
}

/// A value counts if it conforms to the shape, and to none of the siblings.
#[derive(Clone)]
pub struct Qualifier {
    pub shape: ShapeId,
    pub siblings: Vec<ShapeId>,
}

pub struct SparqlTest {
    pub query: Query,
    /// The variables that are pre-bound beside `$this` and `$value`.
    pub parameters: Fields,
    pub messages: Vec<Literal>,
    /// The value of `sh:sparql`, unless the query is a component's validator.
    pub source: Option<Value>,
    /// The triple of the shapes graph that has the query.
    pub triple: usize,
}

/// Whether it may make a constraint fail that more values conform to a shape.
#[derive(Clone, Copy, PartialEq)]
pub enum Polarity {
    Positive,
    Negative,
}

impl Shapes {
    pub(super) fn iter(&self) -> impl Iterator<Item = (ShapeId, &Shape)> {
        self.0.iter().enumerate()
    }
}

impl Shape {
    /// The shapes that its constraints name.
    pub fn references(&self) -> Vec<(ShapeId, Polarity)> {
        use Polarity::{Negative, Positive};
        let mut all = Vec::new();
        let mut add = |ids: &[ShapeId], polarity| all.extend(ids.iter().map(|id| (*id, polarity)));
        for constraint in &self.constraints {
            match &constraint.test {
                Test::Each(ValueTest::All(ids) | ValueTest::Any(ids)) => add(ids, Positive),
                Test::Each(ValueTest::ExactlyOne(ids)) => add(ids, Negative),
                Test::Each(ValueTest::Not(id)) => add(&[*id], Negative),
                Test::QualifiedMinCount(qualifier, _) => {
                    add(&[qualifier.shape], Positive);
                    add(&qualifier.siblings, Negative);
                }
                Test::QualifiedMaxCount(qualifier, _) => {
                    add(&[qualifier.shape], Negative);
                    add(&qualifier.siblings, Negative);
                }
                _ => {}
            }
        }
        all
    }

    /// The shapes that its values are checked against.
    pub fn successors(&self) -> impl Iterator<Item = ShapeId> {
        self.references().into_iter().map(|(id, _)| id).chain(self.properties.iter().copied())
    }

    /// The shapes that check their values against it.
    pub fn predecessors(&self) -> impl Iterator<Item = ShapeId> {
        self.links.parents.iter().chain(&self.links.referrers).copied()
    }
}
