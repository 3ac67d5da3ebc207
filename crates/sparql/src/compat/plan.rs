//! Keeps large queries away from the evaluator's planner, and orders patterns where no store is at hand.
//!
//! That planner cannot be stopped, and its time grows with the fourth power of the patterns in a
//! join: 0.1 s for 50, and minutes for 400.

use std::collections::HashSet;

use spargebra::algebra::{Expression, GraphPattern as P};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use crate::algebra::Part;

/// What one triple pattern weighs, where one level of an expression weighs 1.
const TRIPLE_WEIGHT: usize = 8;
/// The heaviest pattern that the evaluator plans itself.
const MAX_WEIGHT: usize = 50 * TRIPLE_WEIGHT;

pub fn is_too_large_to_optimize(pattern: &mut P) -> bool {
    weight(Part::Pattern(pattern)) > MAX_WEIGHT
}

/// An estimate of the planner's work on a part.
fn weight(part: Part<'_>) -> usize {
    let (own, are_joined) = match &part {
        Part::Pattern(P::Bgp { patterns }) => (patterns.len() * TRIPLE_WEIGHT, true),
        Part::Pattern(P::Path { .. } | P::Values { .. }) => (TRIPLE_WEIGHT, true),
        Part::Pattern(P::Union { .. }) | Part::Expression(_) => (1, false),
        Part::Pattern(_) => (0, true),
    };
    let is_leaf =
        matches!(part, Part::Expression(Expression::NamedNode(_) | Expression::Literal(_)));
    let weights: Vec<_> = part.children().into_iter().map(weight).collect();
    let sum: usize = weights.iter().sum();
    let most = weights.into_iter().max().unwrap_or(0);
    match (is_leaf, are_joined) {
        (true, _) => 0,
        (_, true) => own + sum,
        (_, false) => own + most + (sum - most) / 4,
    }
}

/// Runs each pattern for each row of those before it.
pub fn nest(steps: impl IntoIterator<Item = P>) -> P {
    let nest = |left, right| P::Lateral { left: Box::new(left), right: Box::new(right) };
    steps.into_iter().reduce(nest).unwrap_or_default()
}

/// Orders triple patterns greedily, so that each has as few unbound positions as possible.
pub fn most_bound_first<T>(
    mut items: Vec<T>,
    mut bound: HashSet<TermPattern>,
    triple: fn(&T) -> &TriplePattern,
) -> Vec<T> {
    let mut plan = Vec::new();
    loop {
        let is_open = |end: &TermPattern| {
            matches!(end, TermPattern::Variable(_) | TermPattern::BlankNode(_))
                && !bound.contains(end)
        };
        let openness = |triple: &TriplePattern| {
            let ends = [&triple.subject, &triple.object];
            let is_linked = ends.iter().any(|end| bound.contains(*end));
            (
                !is_linked,
                ends.map(is_open),
                matches!(triple.predicate, NamedNodePattern::Variable(_)),
            )
        };
        let Some(next) = (0..items.len()).min_by_key(|at| openness(triple(&items[*at]))) else {
            return plan;
        };
        let TriplePattern { subject, object, .. } = triple(&items[next]);
        let newly_bound: Vec<_> =
            [subject, object].into_iter().filter(|end| is_open(end)).cloned().collect();
        bound.extend(newly_bound);
        plan.push(items.remove(next));
    }
}
