//! What a `WHERE` clause reads, and what it asks of an evaluator.

use std::collections::HashSet;

use oxrdf::Term;
use spargebra::algebra::{Expression, Function, GraphPattern as P};
use spargebra::term::NamedNodePattern;
use triplewire_sparql::{Part, RegexError, Usage, regex};

pub const RANDOM: [Function; 3] = [Function::Rand, Function::Uuid, Function::StrUuid];

/// Visits every expression but those inside a `SERVICE`.
pub fn each_expression(pattern: &mut P, mut visit: impl FnMut(&mut Expression)) {
    let mut parts = vec![Part::Pattern(pattern)];
    while let Some(mut part) = parts.pop() {
        match &mut part {
            Part::Pattern(P::Service { .. }) => continue,
            Part::Expression(expression) => visit(expression),
            Part::Pattern(_) => {}
        }
        parts.extend(part.children());
    }
}

/// Whether a store may compute more than the standard asks, or with other digits. A clause that makes
/// new values stays with Triplewire all the same.
pub fn may_differ_between_stores(pattern: &mut P, usage: &Usage) -> bool {
    let mut found = !usage.functions.is_empty();
    each_expression(pattern, |expression| match expression {
        Expression::Literal(literal) => found |= literal.language().is_some(),
        other => found |= matches!(other, Expression::Divide(..)),
    });
    let is_new =
        |function| RANDOM.contains(function) || matches!(function, Function::Now | Function::BNode);
    found && !usage.functions.iter().any(is_new)
}

/// A regular expression whose meaning only the store knows.
pub fn store_only_regex(pattern: &mut P) -> Option<String> {
    match regex::check_patterns(Part::Pattern(pattern)) {
        Err(RegexError::Pattern { pattern, .. }) => {
            Some(format!("the regular expression {pattern:?}"))
        }
        _ => None,
    }
}

/// The evaluator's only functions with an IRI are the casts.
pub fn store_only_function(function: &Function) -> Option<String> {
    let Function::Custom(iri) = function else { return None };
    (!triplewire_sparql::is_cast(iri.as_ref())).then(|| iri.to_string())
}

/// What a pattern's solutions depend on.
#[derive(Default)]
pub struct Footprint {
    pub predicates: HashSet<Term>,
    /// Whether a quad with any predicate can change the solutions.
    pub anything: bool,
    /// Whether the pattern has a `GRAPH`.
    pub graphs: bool,
}

impl Footprint {
    pub fn of(pattern: &mut P) -> Self {
        let mut footprint = Self::default();
        let mut parts = vec![Part::Pattern(pattern)];
        while let Some(part) = parts.pop() {
            match &part {
                Part::Pattern(P::Bgp { patterns }) => {
                    for triple in patterns {
                        match &triple.predicate {
                            NamedNodePattern::NamedNode(iri) => {
                                footprint.predicates.insert(iri.clone().into());
                            }
                            NamedNodePattern::Variable(_) => footprint.anything = true,
                        }
                    }
                }
                Part::Pattern(P::Path { .. }) => footprint.anything = true,
                Part::Pattern(P::Graph { inner, .. }) => {
                    // The pattern may have solutions merely because a graph exists.
                    footprint.anything |=
                        !matches!(&**inner, P::Bgp { patterns } if !patterns.is_empty());
                    footprint.graphs = true;
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        footprint
    }
}
