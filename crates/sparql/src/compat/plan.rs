//! Keeps large queries away from the evaluator's planner.
//!
//! That planner cannot be stopped, and its time grows with the fourth power of the patterns in a
//! join: 0.1 s for 50, and minutes for 400.

use spargebra::algebra::{Expression, GraphPattern as P};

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
