//! The quads that a pattern's solutions can depend on.

use oxrdf::Term;
use spargebra::algebra::{GraphPattern as P, PropertyPathExpression as Path};
use spargebra::term::TermPattern;

use crate::algebra::Part;
use crate::compat::rewrite::is_tied_to_graph;
use crate::term::Value;

/// The terms that a quad must have: graph, subject, predicate and object.
pub type Constants = [Option<Value>; 4];

/// The patterns of quads that can change the solutions of `pattern`. They may fit too many quads,
/// but never too few. Their graph is left open.
pub fn footprint(pattern: &mut P) -> Vec<Constants> {
    let mut patterns = Vec::new();
    collect(Part::Pattern(pattern), false, &mut patterns);
    patterns
}

fn collect(part: Part<'_>, mut is_in_graph: bool, patterns: &mut Vec<Constants>) {
    let constant = |term: &TermPattern| {
        Term::try_from(term.clone()).ok().map(Value::new).filter(|term| !term.has_blank_node())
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
        Part::Pattern(P::Bgp { patterns: own }) => patterns.extend(own.iter().map(|triple| {
            [
                None,
                constant(&triple.subject),
                constant(&triple.predicate.clone().into()),
                constant(&triple.object),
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
    for child in part.children() {
        collect(child, is_in_graph, patterns);
    }
}

fn steps(path: &Path, patterns: &mut Vec<Constants>) {
    match path {
        Path::NamedNode(iri) => patterns.push([None, None, Some(Value::new(iri.clone())), None]),
        Path::NegatedPropertySet(_) => patterns.push(Constants::default()),
        Path::Sequence(a, b) | Path::Alternative(a, b) => {
            steps(a, patterns);
            steps(b, patterns);
        }
        Path::Reverse(inner)
        | Path::ZeroOrMore(inner)
        | Path::OneOrMore(inner)
        | Path::ZeroOrOne(inner) => steps(inner, patterns),
    }
}

fn needs_no_step(path: &Path) -> bool {
    match path {
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => true,
        Path::Reverse(inner) | Path::OneOrMore(inner) => needs_no_step(inner),
        Path::Alternative(a, b) => needs_no_step(a) || needs_no_step(b),
        Path::Sequence(a, b) => needs_no_step(a) && needs_no_step(b),
        Path::NamedNode(_) | Path::NegatedPropertySet(_) => false,
    }
}
