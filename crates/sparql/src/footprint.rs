//! The quads that a pattern's solutions can depend on.

use oxrdf::Term;
use spargebra::algebra::{GraphPattern as P, PropertyPathExpression as Path};
use spargebra::term::TermPattern;

use super::Part;
use super::mend::is_tied_to_graph;
use crate::term::Value;

/// The terms that a quad must have: graph, subject, predicate and object.
pub type Constants = [Option<Value>; 4];

/// It may take in too much, but never too little. The graph is left open.
pub fn footprint(pattern: &mut P) -> Vec<Constants> {
    let mut patterns = Vec::new();
    collect(Part::Pattern(pattern), false, &mut patterns);
    patterns
}

fn collect(part: Part<'_>, mut is_in_graph: bool, patterns: &mut Vec<Constants>) {
    let constant = |term: &TermPattern| {
        Term::try_from(term.clone()).ok().filter(|it| !it.is_blank_node()).map(Value::new)
    };
    match &part {
        // These have solutions merely because a graph has some quad.
        Part::Pattern(P::Bgp { patterns: own }) if own.is_empty() && is_in_graph => {
            patterns.push(Constants::default())
        }
        Part::Pattern(P::Graph { inner, .. }) => {
            patterns.extend((!is_tied_to_graph(inner)).then(Constants::default));
            is_in_graph = true;
        }
        Part::Pattern(P::Bgp { patterns: own }) => patterns.extend(own.iter().map(|it| {
            [
                None,
                constant(&it.subject),
                constant(&it.predicate.clone().into()),
                constant(&it.object),
            ]
        })),
        Part::Pattern(P::Path { subject, path, object }) => {
            // A path of no steps between two variables matches every node.
            let has_end = constant(subject).or(constant(object)).is_some() && !is_in_graph;
            patterns.extend((!has_end && needs_no_step(path)).then(Constants::default));
            steps(path, patterns);
        }
        _ => {}
    }
    part.children().into_iter().for_each(|child| collect(child, is_in_graph, patterns));
}

fn steps(path: &Path, patterns: &mut Vec<Constants>) {
    match path {
        Path::NamedNode(iri) => patterns.push([None, None, Some(Value::new(iri.clone())), None]),
        Path::NegatedPropertySet(_) => patterns.push(Constants::default()),
        Path::Sequence(a, b) | Path::Alternative(a, b) => {
            [a, b].iter().for_each(|it| steps(it, patterns))
        }
        Path::Reverse(it) | Path::ZeroOrMore(it) | Path::OneOrMore(it) | Path::ZeroOrOne(it) => {
            steps(it, patterns)
        }
    }
}

fn needs_no_step(path: &Path) -> bool {
    match path {
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => true,
        Path::Reverse(it) | Path::OneOrMore(it) => needs_no_step(it),
        Path::Alternative(a, b) => needs_no_step(a) || needs_no_step(b),
        Path::Sequence(a, b) => needs_no_step(a) && needs_no_step(b),
        Path::NamedNode(_) | Path::NegatedPropertySet(_) => false,
    }
}
