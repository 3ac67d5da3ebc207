//! What a `WHERE` clause reads, and what it asks of an evaluator.

use std::collections::HashSet;

use oxrdf::{NamedNode, Variable};
use spargebra::algebra::{Expression, Function, GraphPattern as P, PropertyPathExpression as Path};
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
    found && !usage.functions.iter().any(makes_new_value)
}

/// The variables that may get other values each time that a store evaluates the pattern on the same data.
pub fn volatile_variables(pattern: &mut P) -> HashSet<Variable> {
    let mut assignments = Vec::new();
    let mut parts = vec![Part::Pattern(pattern)];
    while let Some(mut part) = parts.pop() {
        if let Part::Pattern(P::Extend { variable, expression, .. }) = &mut part {
            assignments.push((variable.clone(), Usage::of(Part::Expression(expression))));
        }
        parts.extend(part.children());
    }
    let is_volatile =
        |function: &Function| makes_new_value(function) || store_only_function(function).is_some();
    let mut volatile = HashSet::<Variable>::new();
    // An assignment comes after those that it reads.
    for (variable, usage) in assignments.into_iter().rev() {
        if usage.functions.iter().any(is_volatile)
            || volatile.iter().any(|own| usage.read.contains(own.as_str()))
        {
            volatile.insert(variable);
        }
    }
    volatile
}

pub fn makes_new_value(function: &Function) -> bool {
    triplewire_sparql::is_random(function) || *function == Function::Now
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

/// XPath's `math:` functions count too, since the store may lack them, or round them otherwise.
pub fn store_only_function(function: &Function) -> Option<String> {
    let Function::Custom(iri) = function else { return None };
    let is_ours = triplewire_sparql::is_cast(iri.as_ref())
        || triplewire_sparql::is_own_function(iri.as_ref());
    (!is_ours).then(|| iri.to_string())
}

/// What a pattern's solutions depend on.
#[derive(Default)]
pub struct Footprint {
    pub predicates: HashSet<NamedNode>,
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
                                footprint.predicates.insert(iri.clone());
                            }
                            NamedNodePattern::Variable(_) => footprint.anything = true,
                        }
                    }
                }
                Part::Pattern(P::Path { path, .. }) => {
                    footprint.anything = true;
                    footprint.add_steps(path);
                }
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

    fn add_steps(&mut self, path: &Path) {
        match path {
            Path::NamedNode(iri) => _ = self.predicates.insert(iri.clone()),
            Path::Sequence(one, other) | Path::Alternative(one, other) => {
                self.add_steps(one);
                self.add_steps(other);
            }
            Path::Reverse(inner)
            | Path::ZeroOrMore(inner)
            | Path::OneOrMore(inner)
            | Path::ZeroOrOne(inner) => self.add_steps(inner),
            Path::NegatedPropertySet(_) => {}
        }
    }
}
