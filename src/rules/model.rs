//! The checked model. The short and the long form of a rule both become this.

use std::collections::BTreeMap;
use std::sync::Arc;

use oxrdf::NamedNode;
use spargebra::Query;

use super::{Set, Sparql, Target};
use crate::event::{Millis, Name, Time, Value};
use crate::sparql::Expr;

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    /// The CloudEvents type of its firings.
    pub iri: Name,
    pub active: bool,
    /// The fields of `ev:partitionBy`, sorted.
    pub key: Vec<Name>,
    pub kind: Kind,
    pub pace: Pace,
    /// What happens when it is about to fire.
    pub finish: Finish,
}

/// The end of a stage, or of a whole rule.
#[derive(Debug)]
pub struct Finish {
    pub conditions: Vec<Condition>,
    /// Ids of the actions that run if the conditions hold.
    pub actions: Vec<Name>,
    /// Ids of the actions that run if a stage's deadline discards the instance.
    pub on_timeout: Vec<Name>,
    /// The fields that an event can have by then.
    pub declared: Arc<[Name]>,
}

/// When and how often a rule may fire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub start: Option<Time>,
    pub recurrences: Option<u64>,
    pub period: Option<Millis>,
    pub throttle: Option<Millis>,
    pub gather: Option<Millis>,
}

#[derive(Debug)]
pub enum Kind {
    Trigger(Box<Trigger>),
    External(External),
    Timer,
    Complex(Complex),
}

/// An atomic event that watches the store.
#[derive(Debug)]
pub struct Trigger {
    pub on: On,
    /// Graph, subject, predicate and object.
    pub slots: [Slot; 4],
    /// Whether the match is inside `GRAPH`, which never names the default graph.
    pub named_graphs_only: bool,
    pub filters: Vec<Expr>,
    pub ask: Option<Query>,
    pub select: Option<Query>,
    /// Whether it is an Update whose events may have `?old`.
    pub has_old: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum On {
    Insert,
    Delete,
    Update,
    Change,
}

/// One position of an `ev:match`.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// The graph of a match that has no `GRAPH`.
    Any,
    Term(Value),
    Field(Name),
    /// A blank node, by its label. Its value is never passed on.
    Hidden(Name),
    /// `?origin`, which is bound beforehand.
    Origin,
}

#[derive(Debug)]
pub struct External {
    /// The declared fields and their datatypes. With none declared, any field is kept.
    pub fields: BTreeMap<Name, Option<NamedNode>>,
}

#[derive(Debug)]
pub struct Complex {
    pub pattern: Pattern,
    /// One for each stage.
    pub finishes: Vec<Finish>,
}

/// What a complex event matches. While this, its key and its conditions stay equal, its instances stay open.
#[derive(Debug, PartialEq)]
pub struct Pattern {
    pub stages: Vec<Stage>,
    pub within: Option<Millis>,
    pub overlapping: bool,
}

#[derive(Debug, PartialEq)]
pub struct Stage {
    /// The leaves of `set`. An instance has one count for each.
    pub operands: Vec<Operand>,
    pub set: Set,
    pub within: Option<Millis>,
    pub wait_till_end: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    /// The name of the rule whose events it takes.
    pub event: Name,
    pub filter: Option<Expr>,
    pub alias: Option<Name>,
    pub min: u64,
    pub max: Option<u64>,
    /// Whether it is under a Not, and so adds no fields.
    pub negated: bool,
}

/// Something that must hold before a stage completes or a rule fires.
#[derive(Debug, PartialEq)]
pub struct Condition {
    /// What the engine cannot answer itself. It comes first.
    pub inquiry: Option<Inquiry>,
    pub filter: Option<Expr>,
    /// The result of an inquiry that fails.
    pub on_error: bool,
}

#[derive(Debug)]
pub struct Inquiry {
    pub source: Informant,
    pub timeout: Option<Millis>,
    /// The fields that an event can have by then.
    pub declared: Arc<[Name]>,
}

/// The fields follow from other rules, whose changes do not count as this one's.
impl PartialEq for Inquiry {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

#[derive(Debug, PartialEq)]
pub enum Informant {
    /// An ASK or a SELECT, on the dataset or at another endpoint.
    Query(Sparql, Option<Target>),
    /// The id of an action.
    Call(Name),
}
