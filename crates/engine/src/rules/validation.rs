//! Reads a Violation or a Repair rule, with the SHACL shapes that stand among the rules.

use oxrdf::{NamedNode, NamedOrBlankNode, Triple};
use triplewire_sparql::Constants;
use triplewire_sparql::shacl::{self, DataGraph, ShapeError, ShapesGraph, WatchedShapes};
use triplewire_sparql::term::Value;

use super::graph::Graph;
use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Kind, On, Problem, query};

/// An atomic event that watches the results of validating the store.
#[derive(Debug)]
pub struct Validation {
    pub on: On,
    pub shapes: WatchedShapes,
    pub data: DataGraph,
    /// A quad that fits none of these changes no result.
    pub patterns: Vec<Constants>,
}

pub fn read(rule: RuleNode<'_>, on: On) -> Result<(Kind, Shape)> {
    let graph = shapes_graph(rule.graph);
    let named = rule.each("shape")?;
    if let Some(shape) = named.iter().find(|shape| !graph.has_target(shape.term)) {
        let message = format!("{shape} is no shape with a target");
        return Err(shape
            .problem(message, "define it among the rules, with sh:targetClass or another target"));
    }
    let named = Vec::from_iter(named.iter().map(|shape| shape.term.clone()));
    let shapes = graph.load(rule.has("shape").then_some(&named));
    let shapes = WatchedShapes::new(shapes.map_err(|error| problem(rule.graph, &error))?);
    let data = rule.get("graph", data_graph)?.unwrap_or(DataGraph::All);
    let name = if let DataGraph::Named(iri) = &data { Some(Value::new(iri.clone())) } else { None };
    let in_graph = |[_, subject, predicate, object]: &Constants| {
        [name.clone(), subject.clone(), predicate.clone(), object.clone()]
    };
    let patterns = shapes.patterns().map(in_graph).collect();
    Ok((
        Kind::Validation(Validation { on, shapes, data, patterns }.into()),
        Shape::of(shacl::FIELDS),
    ))
}

pub fn warnings(validation: &Validation, rule: RuleNode<'_>) -> Vec<Problem> {
    let mut warnings =
        Vec::from_iter(validation.shapes.warnings().iter().map(|own| problem(rule.graph, own)));
    if validation.shapes.is_empty() {
        let help =
            "add a shape with sh:targetClass or another target, in any file or graph of the rules";
        warnings.push(rule.problem("no shape has a target, so it never fires", help));
    }
    warnings
}

/// Its triples have the positions of the statements.
fn shapes_graph(graph: &Graph) -> ShapesGraph<'_> {
    let triples = graph.statements.iter().map(|statement| {
        let subject = NamedOrBlankNode::try_from(statement.subject.clone());
        let subject = subject.expect("the parser gives no other subject");
        Triple::new(subject, statement.predicate.clone(), statement.object.clone())
    });
    let sparql_context = |position: usize| {
        let statement = &graph.statements[position];
        (query::parser(RuleNode::object(graph, statement)), graph.syntax[statement.source])
    };
    ShapesGraph::new(triples, Box::new(sparql_context))
}

fn problem(graph: &Graph, ShapeError { triple, message, help }: &ShapeError) -> Problem {
    RuleNode::object(graph, &graph.statements[*triple]).problem_with_property(message, help)
}

fn data_graph(value: RuleNode<'_>) -> Result<DataGraph> {
    let iri = value.iri().map(NamedNode::new_unchecked);
    Ok(iri
        .ok_or_else(|| value.wrong("the IRI of a graph", "write it as :graph, without quotes"))?
        .into())
}
