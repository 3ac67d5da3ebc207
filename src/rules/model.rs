//! The checked model. The short and the long form of a rule both become this.

use std::collections::BTreeMap;

use oxrdf::NamedNode;
use serde::{Deserialize, Serialize};
use spargebra::Query;

use super::Set;
use crate::event::{Millis, Name, Value};
use crate::sparql::Expr;

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    /// The CloudEvents type of its firings.
    pub iri: Name,
    pub active: bool,
    /// The fields of `ev:partitionBy`, sorted.
    pub key: Vec<Name>,
    /// Ids of actions.
    pub actions: Vec<Name>,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Trigger(Box<Trigger>),
    External(External),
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
    /// Ids of actions, for each stage.
    pub stage_actions: Vec<Vec<Name>>,
}

/// What a complex event matches. While this and its key stay equal, its instances stay open.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// Its IRI, or for a blank node a name made from where it is used.
    pub id: Name,
    /// What rule tests and the log call it.
    pub name: Name,
    pub timeout: Option<Millis>,
    pub retry_for: Option<Millis>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Webhook(Webhook),
    Log { body: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    /// The name of a secret, never its value.
    pub secret: Option<String>,
    pub body: Option<String>,
    pub content_type: Option<String>,
}
