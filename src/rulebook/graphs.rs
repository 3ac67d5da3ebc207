//! The rules as an RDF dataset, with a graph for each source, and back.
//!
//! A graph's prefixes are `sh:declare`s in it, since the SPARQL inside its literals needs them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use oxrdfio::RdfFormat;
use oxttl::TurtleSerializer;
use triplewire_engine::rules::{
    DECLARE, NAMESPACE, PREFIX, Prefixes, RuleDocument, RuleSet, prefixes_of,
};
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{BASE, Spelling};

use super::{InvalidRules, RuleError};
use crate::config::Limits;
use crate::store::alias::{Alias, written_graph};
use crate::store::document::{Destination, Document};
use crate::store::{Change, Operation, Store, Target, UpdateError};

/// The parts of a request's text that its quads do not keep.
#[derive(Default)]
pub struct SourceText {
    pub prefixes: Prefixes,
    /// Turtle that replaces one graph. It is kept as it is, so that errors point at its lines.
    pub turtle: Option<String>,
}

fn graph_of(source: &RuleDocument) -> Option<Value> {
    (!source.base.is_empty()).then(|| Value::new(NamedNode::new_unchecked(&source.base)))
}

/// The base of a graph's document. That of the default graph is empty, by whichever name it is called.
pub fn base_of(graph: Option<&Value>) -> String {
    graph
        .filter(|name| Alias::of(name) != Some(Alias::Default))
        .map(Value::text)
        .unwrap_or_default()
}

pub fn build(sources: &[Arc<RuleDocument>], limits: &Limits) -> Result<Store, UpdateError> {
    let mut operations = Vec::new();
    for source in sources {
        let graph = graph_of(source);
        let document = Document {
            base: &source.base,
            ..Document::new(RdfFormat::Turtle, source.text.as_bytes())
        };
        let mut quads = document
            .quads(Destination::Graph(&graph), Spelling::Normal, limits.quads())
            .map_err(|error| UpdateError::Unsupported(format!("{}: {error}", source.name)))?;
        let known = declared_prefixes(&quads);
        let new = prefixes_of(std::slice::from_ref(&**source))
            .into_iter()
            .filter(|(name, _)| !known.contains_key(name));
        quads.extend(new.flat_map(|(name, iri)| declaration(&graph, &name, &iri)));
        operations.extend(graph.map(|graph| Operation::Create { graph, silent: true }));
        operations.push(Operation::Insert(quads));
    }
    let store = Store::in_memory()?;
    store.execute(operations, limits).map(|_| store)
}

/// What a request does to the sources of the rules. A graph that it edits is removed and added.
pub struct Rewritten {
    pub removed: Vec<Arc<RuleDocument>>,
    pub added: Vec<Arc<RuleDocument>>,
    pub created_graph: bool,
}

/// Runs a request on the rules as a dataset, and writes each graph that it changed as Turtle.
pub fn rewrite(
    rules: &RuleSet,
    operations: Vec<Operation>,
    request_text: &SourceText,
    limits: &Limits,
) -> Result<Rewritten, RuleError> {
    let replaced = operations.iter().find_map(|operation| match operation {
        Operation::Clear { target: Target::Graph(graph), .. } if request_text.turtle.is_some() => {
            Some(written_graph(graph.clone()))
        }
        _ => None,
    });
    let replaced = replaced.transpose()?;
    let store = match named_graphs(&operations) {
        Some(graphs) => {
            let bases = IndexSet::<_>::from_iter(graphs.into_iter().map(base_of));
            let sources = bases.iter().flat_map(|base| rules.sources_at(base)).cloned();
            build(&Vec::from_iter(sources), limits)?
        }
        None => build(&rules.sources, limits)?,
    };
    let Change { removed, added, dropped_graphs, created_graphs } =
        store.execute(operations, limits)?;
    let graphs = removed.iter().chain(&added).map(|quad| quad.graph.clone());
    let graphs = graphs
        .chain(dropped_graphs.iter().chain(&created_graphs).cloned().map(Some))
        .chain(replaced.clone());
    let mut rewritten = Rewritten {
        removed: Vec::new(),
        added: Vec::new(),
        created_graph: !created_graphs.is_empty(),
    };
    for graph in graphs.collect::<IndexSet<_>>() {
        let base = base_of(graph.as_ref());
        if base.to_lowercase().starts_with("file:") {
            return Err(InvalidRules::FileGraph(base).into());
        } else if base.starts_with("_:") {
            return Err(InvalidRules::BlankGraph.into());
        }
        let text = match &request_text.turtle {
            _ if graph.as_ref().is_some_and(|graph| dropped_graphs.contains(graph)) => None,
            Some(turtle) if replaced.as_ref() == Some(&graph) => Some(turtle.clone()),
            _ => Some(to_turtle(&store, &graph, &added, &request_text.prefixes)?),
        };
        let old = Vec::from_iter(rules.sources_at(&base).cloned());
        let new = Vec::from_iter(text.map(|text| document(base, text)));
        if old != new {
            rewritten.removed.extend(old);
            rewritten.added.extend(new);
        }
    }
    Ok(rewritten)
}

/// The graphs that some operations read or write, unless they may concern any.
fn named_graphs(operations: &[Operation]) -> Option<IndexSet<Option<&Value>>> {
    let mut graphs = IndexSet::new();
    for operation in operations {
        match operation {
            Operation::Insert(quads) | Operation::Delete(quads) => {
                graphs.extend(quads.iter().map(|quad| quad.graph.as_ref()))
            }
            Operation::Create { graph, .. } | Operation::Require(graph) => {
                graphs.extend([Some(graph)])
            }
            Operation::Clear { target: Target::Graph(graph), .. }
            | Operation::Drop(Target::Graph(graph)) => graphs.extend([graph.as_ref()]),
            Operation::Transfer { from, to, .. } => graphs.extend([from.as_ref(), to.as_ref()]),
            Operation::KeepLabels(_) => {}
            Operation::Modify(_) | Operation::Clear { .. } | Operation::Drop(_) => return None,
        }
    }
    let reads_union = graphs.iter().flatten().any(|name| Alias::of(name) == Some(Alias::Union));
    (!reads_union).then_some(graphs)
}

/// The sources of some rules, without those that are `removed` and with the graphs that are `added`.
pub fn replace(
    rules: &RuleSet,
    removed: &[Arc<RuleDocument>],
    added: &[Arc<RuleDocument>],
) -> Vec<Arc<RuleDocument>> {
    let removed: HashSet<_> = removed.iter().map(Arc::as_ptr).collect();
    let mut sources = rules.sources.clone();
    sources.retain(|source| !removed.contains(&Arc::as_ptr(source)));
    for graph in added {
        sources.insert(sources.partition_point(|source| source.comes_before(graph)), graph.clone());
    }
    sources
}

/// Returns the sources with `text` in place of the graph `base`, and the one that has that text.
pub fn with_draft(
    rules: &RuleSet,
    base: String,
    text: String,
) -> (Vec<Arc<RuleDocument>>, Arc<RuleDocument>) {
    let old = rules.sources_at(&base).next().cloned();
    match old {
        Some(old) if old.text == text => (rules.sources.clone(), old),
        old => {
            let draft = document(base, text);
            (replace(rules, old.as_slice(), std::slice::from_ref(&draft)), draft)
        }
    }
}

fn document(base: String, text: String) -> Arc<RuleDocument> {
    let name = if base.is_empty() { "the default graph".into() } else { format!("<{base}>") };
    Arc::new(RuleDocument { name, base, text, is_file: false })
}

/// Writes a graph as Turtle. A graph that gains triples also gains the request's prefixes. A prefix
/// that the graph has with another IRI is added only if a new literal uses it, and the loader then
/// refuses the ambiguity.
fn to_turtle(
    store: &Store,
    graph: &Option<Value>,
    added: &[Quad],
    given: &Prefixes,
) -> Result<String, UpdateError> {
    let mut quads =
        store.snapshot()?.quads(&Target::Graph(graph.clone()))?.collect::<Result<Vec<_>, _>>()?;
    let added: Vec<_> =
        added.iter().filter(|quad| quad.graph == *graph).map(|quad| &quad.object).collect();
    let literals: HashSet<_> =
        added.iter().filter(|object| object.is_literal()).map(|literal| literal.text()).collect();
    let mut prefixes = declared_prefixes(&quads);
    for (name, iri) in given.iter().filter(|_| !added.is_empty()) {
        let is_used = || literals.iter().any(|text| uses_prefix(text, name));
        if prefixes.get(name).is_none_or(|known| known != iri && is_used()) {
            quads.extend(declaration(graph, name, iri));
            prefixes.entry(name.clone()).or_insert(iri.clone());
        }
    }
    let mut serializer = TurtleSerializer::new();
    for (name, iri) in prefixes {
        // A prefix with an invalid IRI is left for the loader to report.
        serializer = serializer.clone().with_prefix(name, iri).unwrap_or(serializer);
    }
    let mut serializer = serializer.for_writer(Vec::new());
    let written = quads
        .iter()
        .filter_map(|quad| quad.clone().into_rdf())
        .try_for_each(|quad| serializer.serialize_triple(quad.as_ref()));
    let bytes = written.and_then(|()| serializer.finish()).map_err(crate::disk::DiskError::from)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn uses_prefix(text: &str, prefix: &str) -> bool {
    triplewire_sparql::Tokens::new(text)
        .any(|token| token.split_once(':').is_some_and(|(name, _)| name == prefix))
}

fn declared_prefixes(quads: &[Quad]) -> Prefixes {
    let values = |property: oxrdf::NamedNodeRef<'static>| {
        quads.iter().filter(move |quad| *quad.predicate.term() == property.into())
    };
    let iris: BTreeMap<_, _> =
        values(NAMESPACE).map(|quad| (quad.subject.encode(), quad.object.text())).collect();
    values(PREFIX)
        .filter_map(|quad| Some((quad.object.text(), iris.get(&quad.subject.encode())?.clone())))
        .collect()
}

fn declaration(graph: &Option<Value>, name: &str, iri: &str) -> [Quad; 3] {
    let owner = graph.clone().unwrap_or_else(|| Value::new(NamedNode::new_unchecked(BASE)));
    let node = Value::new(BlankNode::default());
    let triples = [
        (owner, DECLARE, node.clone().into_term()),
        (node.clone(), PREFIX, Term::from(Literal::from(name))),
        (node, NAMESPACE, Literal::new_typed_literal(iri, xsd::ANY_URI).into()),
    ];
    triples.map(|(subject, predicate, object)| Quad {
        graph: graph.clone(),
        subject,
        predicate: Value::new(predicate),
        object: Value::new(object),
    })
}
