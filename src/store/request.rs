//! The one form that every way to write takes.

use std::collections::HashMap;

use oxrdf::{BlankNode, GraphName, NamedNode, Term};
use spargebra::algebra::QueryDataset;
use spargebra::{GraphUpdateOperation, term};
use triplewire_sparql::term::{Name, Quad, Scope, Value, nested};
use triplewire_sparql::{Parser, Spelling, Step};

use super::error::UpdateError;
use super::modify::Modify;
use super::quads::Target;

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
    /// Says that these blank nodes of the later operations are the store's own, as in RDF Patch.
    KeepLabels(Vec<Value>),
    /// Fails unless the graph exists.
    Require(Value),
    /// Dropping a graph that does not exist succeeds, as in Fuseki.
    Drop(Target),
    /// `ADD`, `COPY` or `MOVE`.
    Transfer {
        from: Option<Value>,
        to: Option<Value>,
        silent: bool,
        clears_target: bool,
        drops_source: bool,
    },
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
                    operations.push(Operation::Transfer {
                        from: graph(from),
                        to: graph(to),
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
                        prefers_store: false,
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
                            if let Some(graph) = destination {
                                operations.push(Operation::Create { graph, silent: true });
                            }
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
                modify.scope = scope.clone();
                modify.source = None;
            }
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
    let mut relabel = |term: Term| match term {
        Term::BlankNode(label) => {
            fresh.entry(label).or_insert_with(BlankNode::default).clone().into()
        }
        term => term,
    };
    let mut value = |term: Term| Value::new(nested::map_leaves(term, &mut relabel));
    let quads = data.into_iter().map(|quad| Quad {
        graph: graph(quad.graph_name),
        subject: value(quad.subject.into()),
        predicate: Value::new(quad.predicate),
        object: value(quad.object),
    });
    quads.collect()
}

impl Operation {
    /// Says that the blank nodes of some quads are the store's own.
    pub fn keeping_labels_of<'q>(quads: impl IntoIterator<Item = &'q Quad>) -> Self {
        let terms = quads.into_iter().flat_map(Quad::terms).flatten().filter_map(Value::shared);
        let nodes = terms.flat_map(nested::leaves).filter(|leaf| leaf.is_blank_node());
        Self::KeepLabels(nodes.map(Value::new).collect())
    }

    /// Whether it would change a graph that it names.
    pub fn names_for_writing(&self, graph: &Value) -> bool {
        let is_it = |name: &Option<Value>| name.as_ref() == Some(graph);
        match self {
            Self::Insert(quads) | Self::Delete(quads) => {
                quads.iter().any(|quad| is_it(&quad.graph))
            }
            Self::Modify(modify) => {
                let deleted = modify.delete.iter().map(|quad| &quad.graph_name);
                deleted.chain(modify.insert.iter().map(|quad| &quad.graph_name)).any(
                    |name| matches!(name, spargebra::term::GraphNamePattern::NamedNode(iri) if Value::new(iri.clone()) == *graph),
                )
            }
            Self::Create { graph: name, .. } => name == graph,
            Self::Clear { target: Target::Graph(name), .. } | Self::Drop(Target::Graph(name)) => {
                is_it(name)
            }
            Self::Transfer { from, to, drops_source, .. } => {
                is_it(to) || (*drops_source && is_it(from))
            }
            Self::Clear { .. } | Self::Drop(_) | Self::Require(_) | Self::KeepLabels(_) => false,
        }
    }
}
