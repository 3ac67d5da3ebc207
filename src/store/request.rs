//! The one form that every way to write takes.

use std::collections::HashMap;

use oxrdf::{BlankNode, GraphName, NamedNode, Term};
use spargebra::algebra::{GraphTarget, QueryDataset};
use spargebra::{GraphUpdateOperation, term};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::{Name, Quad, Scope, Value};
use triplewire_sparql::{Parser, RegexError, Spelling, Step, SyntaxError};

use super::{Modify, QueryError};
use crate::disk::DiskError;

/// Operations that take effect together or not at all.
#[derive(Clone)]
pub struct Request {
    pub operations: Vec<Operation>,
    /// What rules see as `?origin`.
    pub origin: Name,
}

#[derive(Clone)]
pub enum Operation {
    Insert(Vec<Quad>),
    Delete(Vec<Quad>),
    Modify(Box<Modify>),
    Create {
        graph: Value,
        silent: bool,
    },
    Clear {
        target: Target,
        silent: bool,
    },
    /// Fails unless the graph exists.
    Require(Value),
    /// Dropping a graph that does not exist succeeds, as in Fuseki.
    Drop(Target),
    Transfer {
        from: Option<Value>,
        to: Option<Value>,
        silent: bool,
        clears_target: bool,
        drops_source: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// One graph, which is the default graph if it has no name.
    Graph(Option<Value>),
    Named,
    All,
}

/// Why a request changed nothing.
#[derive(Debug, thiserror::Error)]
pub enum UpdateError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Regex(#[from] RegexError),
    #[error(
        "the update has USING or WITH, so using-graph-uri and using-named-graph-uri are not allowed"
    )]
    TwoDatasets,
    #[error("LOAD {document} failed: {cause}")]
    Load { document: NamedNode, cause: String },
    #[error("the graph {0} does not exist")]
    NoSuchGraph(Value),
    #[error("the graph {0} already exists")]
    GraphExists(Value),
    #[error("urn:x-arq:UnionGraph cannot be written")]
    UnionGraph,
    #[error("a literal of the datatype rdf:langString must have a language tag")]
    NoLanguage,
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The upstream store cannot do this, or cannot tell exactly what it would change.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Query(#[from] QueryError),
    /// Not the request's fault, and the end of its batch.
    #[error(transparent)]
    Disk(#[from] DiskError),
}

/// Fetches the document of a `LOAD`, with its default graph put into the given one.
pub type Load<'a> = &'a dyn Fn(&NamedNode, &Option<Value>) -> Result<Vec<Quad>, String>;

impl Request {
    /// Reads a SPARQL update. Documents are loaded now, so that other writes need not wait.
    pub fn parse(
        parser: &Parser,
        text: &str,
        spelling: Spelling,
        using: Option<&QueryDataset>,
        origin: Name,
        load: Load<'_>,
    ) -> Result<Self, UpdateError> {
        let mut operations = Vec::new();
        for step in triplewire_sparql::parse_update(parser, text, spelling)? {
            let (operation, base, source) = match step {
                Step::Plain { operation, base, source } => (operation, base, source),
                Step::Transfer { from, to, silent, clears_target, drops_source } => {
                    let (from, to) = (graph(from), graph(to));
                    operations.push(Operation::Transfer {
                        from,
                        to,
                        silent,
                        clears_target,
                        drops_source,
                    });
                    continue;
                }
            };
            match operation {
                GraphUpdateOperation::InsertData { data } => {
                    operations.push(Operation::Insert(with_new_blank_nodes(data)))
                }
                GraphUpdateOperation::DeleteData { data } => {
                    let quads = data.into_iter().map(|quad| Quad {
                        graph: graph(quad.graph_name),
                        subject: Value::new(quad.subject),
                        predicate: Value::new(quad.predicate),
                        object: Value::new(quad.object),
                    });
                    operations.push(Operation::Delete(quads.collect()));
                }
                GraphUpdateOperation::DeleteInsert { using: Some(_), .. } if using.is_some() => {
                    return Err(UpdateError::TwoDatasets);
                }
                GraphUpdateOperation::DeleteInsert { delete, insert, using: own, pattern } => {
                    let source = source.filter(|_| using.is_none());
                    let using = own.or(using.cloned());
                    operations.push(Operation::Modify(Box::new(Modify {
                        delete,
                        insert,
                        using,
                        pattern: *pattern,
                        base,
                        source,
                        scope: Scope::default(),
                    })));
                }
                GraphUpdateOperation::Load { silent, source, destination } => {
                    let destination = graph(destination);
                    match load(&source, &destination) {
                        Ok(quads) => {
                            operations.extend(
                                destination.map(|graph| Operation::Create { graph, silent: true }),
                            );
                            operations.push(Operation::Insert(quads));
                        }
                        Err(_) if silent => {}
                        Err(cause) => return Err(UpdateError::Load { document: source, cause }),
                    }
                }
                GraphUpdateOperation::Create { silent, graph } => {
                    operations.push(Operation::Create { graph: Value::new(graph), silent });
                }
                GraphUpdateOperation::Clear { silent, graph } => {
                    operations.push(Operation::Clear { target: graph.into(), silent });
                }
                GraphUpdateOperation::Drop { graph, .. } => {
                    operations.push(Operation::Drop(graph.into()))
                }
            }
        }
        Ok(Self { operations, origin })
    }

    /// Pre-binds a rule's fields. The text alone then no longer says what the request does.
    pub fn bind(&mut self, scope: &Scope) {
        for operation in &mut self.operations {
            if let Operation::Modify(modify) = operation {
                (modify.scope, modify.source) = (scope.clone(), None);
            }
        }
    }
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

fn graph(name: term::GraphName) -> Option<Value> {
    Value::of_graph(match name {
        term::GraphName::NamedNode(name) => name.into(),
        term::GraphName::DefaultGraph => GraphName::DefaultGraph,
    })
}

fn with_new_blank_nodes(data: Vec<term::Quad>) -> Vec<Quad> {
    let mut fresh = HashMap::new();
    let mut value = |term: Term| match term {
        Term::BlankNode(label) => {
            fresh.entry(label).or_insert_with(|| Value::new(BlankNode::default())).clone()
        }
        term => Value::new(term),
    };
    let quads = data.into_iter().map(|quad| Quad {
        graph: graph(quad.graph_name),
        subject: value(quad.subject.into()),
        predicate: Value::new(quad.predicate),
        object: value(quad.object),
    });
    quads.collect()
}
