//! The rules as an RDF dataset, with a graph for each source, and back.
//!
//! A graph's prefixes are `sh:declare`s in it, since the SPARQL inside its literals needs them.

use std::collections::{BTreeMap, HashSet};

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use oxrdfio::RdfFormat;
use oxttl::TurtleSerializer;
use triplewire_engine::rules::{
    DECLARE, NAMESPACE, PREFIX, Prefixes, RuleSet, Source, prefixes_of,
};
use triplewire_sparql::term::{Quad, Value};
use triplewire_sparql::{BASE, Spelling};

use super::RuleError;
use crate::config::Limits;
use crate::store::document::{Destination, Document};
use crate::store::{Change, Operation, Store, Target, UpdateError};

/// What a request says beyond its quads.
#[derive(Default)]
pub struct SourceText {
    pub prefixes: Prefixes,
    /// Turtle that replaces one graph. It is kept as it is, so that errors point at its lines.
    pub turtle: Option<String>,
}

fn graph_of(source: &Source) -> Option<Value> {
    (!source.base.is_empty()).then(|| Value::new(NamedNode::new_unchecked(&source.base)))
}

pub fn build(rules: &RuleSet, limits: &Limits) -> Result<Store, UpdateError> {
    let mut operations = Vec::new();
    for source in &rules.sources {
        let graph = graph_of(source);
        let document = Document {
            base: &source.base,
            ..Document::new(RdfFormat::Turtle, source.text.as_bytes())
        };
        let mut quads = document
            .quads(Destination::Graph(&graph), Spelling::Normal, limits.quads())
            .map_err(|error| UpdateError::Unsupported(format!("{}: {error}", source.name)))?;
        let known = declared(&quads);
        let new = prefixes_of(std::slice::from_ref(source))
            .into_iter()
            .filter(|(name, _)| !known.contains_key(name));
        quads.extend(new.flat_map(|(name, iri)| declaration(&graph, &name, &iri)));
        operations.extend(graph.map(|graph| Operation::Create { graph, silent: true }));
        operations.push(Operation::Insert(quads));
    }
    let store = Store::in_memory()?;
    store.execute(operations, limits).map(|_| store)
}

/// Gives the sources after a request, and whether it made a graph.
pub fn rewrite(
    rules: &RuleSet,
    operations: Vec<Operation>,
    wording: &SourceText,
    limits: &Limits,
) -> Result<(Vec<Source>, bool), RuleError> {
    let replaced = operations.iter().find_map(|operation| match operation {
        Operation::Clear { target: Target::Graph(graph), .. } if wording.turtle.is_some() => {
            Some(graph.clone())
        }
        _ => None,
    });
    let store = build(rules, limits)?;
    let Change { removed, added, dropped_graphs, created_graphs } =
        store.execute(operations, limits)?;
    let graphs = removed.iter().chain(&added).map(|quad| quad.graph.clone());
    let graphs = graphs
        .chain(dropped_graphs.iter().chain(&created_graphs).cloned().map(Some))
        .chain(replaced.clone());
    let mut sources = rules.sources.clone();
    for graph in graphs.collect::<indexmap::IndexSet<_>>() {
        let base = graph.as_ref().map(Value::text).unwrap_or_default();
        if base.to_lowercase().starts_with("file:") {
            return Err(RuleError::Invalid(format!(
                "the graph <{base}> stands for a file, and so is read-only"
            )));
        } else if base.starts_with("_:") {
            return Err(RuleError::Invalid("a graph of rules must have an IRI".into()));
        }
        sources.retain(|source| source.base != base);
        let text = match &wording.turtle {
            _ if graph.as_ref().is_some_and(|graph| dropped_graphs.contains(graph)) => continue,
            Some(turtle) if replaced.as_ref() == Some(&graph) => turtle.clone(),
            _ => turtle(&store, &graph, &added, &wording.prefixes)?,
        };
        add(&mut sources, base, text);
    }
    Ok((sources, !created_graphs.is_empty()))
}

/// Gives the sources with this Turtle in place of a graph, and its position among them.
pub fn with_draft(rules: &RuleSet, base: String, text: String) -> (Vec<Source>, usize) {
    let mut sources = rules.sources.clone();
    let position = match sources.iter().position(|source| source.base == base) {
        Some(position) if sources[position].text == text => position,
        old => {
            old.into_iter().for_each(|position| drop(sources.remove(position)));
            add(&mut sources, base, text)
        }
    };
    (sources, position)
}

/// Graphs come after the files, in the order of their names.
fn add(sources: &mut Vec<Source>, base: String, text: String) -> usize {
    let position = sources.partition_point(|source| source.is_file || source.base < base);
    let name = if base.is_empty() { "the default graph".into() } else { format!("<{base}>") };
    sources.insert(position, Source { name, base, text, is_file: false });
    position
}

/// A graph that gains triples gains the request's prefixes. One that it has with another meaning
/// is added only if a new literal uses it, and the loader then refuses both.
fn turtle(
    store: &Store,
    graph: &Option<Value>,
    added: &[Quad],
    given: &Prefixes,
) -> Result<String, UpdateError> {
    let mut quads =
        store.snapshot()?.quads(&Target::Graph(graph.clone()))?.collect::<Result<Vec<_>, _>>()?;
    let added: Vec<_> =
        added.iter().filter(|quad| quad.graph == *graph).map(|quad| &quad.object).collect();
    let (mut prefixes, literals) = (
        declared(&quads),
        HashSet::<_>::from_iter(added.iter().filter(|it| it.is_literal()).map(|it| it.text())),
    );
    for (name, iri) in given.iter().filter(|_| !added.is_empty()) {
        let is_used = || literals.iter().any(|text| uses(text, name));
        if prefixes.get(name).is_none_or(|own| own != iri && is_used()) {
            quads.extend(declaration(graph, name, iri));
            prefixes.entry(name.clone()).or_insert(iri.clone());
        }
    }
    let with_prefix =
        |it: TurtleSerializer, (name, iri)| it.clone().with_prefix(name, iri).unwrap_or(it);
    let mut serializer =
        prefixes.into_iter().fold(TurtleSerializer::new(), with_prefix).for_writer(Vec::new());
    let written = quads
        .iter()
        .filter_map(|quad| quad.clone().into_rdf())
        .try_for_each(|quad| serializer.serialize_triple(quad.as_ref()));
    let bytes = written.and_then(|()| serializer.finish()).map_err(crate::disk::DiskError::from)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn uses(text: &str, prefix: &str) -> bool {
    triplewire_sparql::Tokens::new(text)
        .any(|token| token.split_once(':').is_some_and(|(own, _)| own == prefix))
}

fn declared(quads: &[Quad]) -> Prefixes {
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
