//! A plain plan for queries too large for the evaluator's planner.
//!
//! That planner cannot be stopped, and its time grows with the fourth power of the patterns in a
//! join: 0.1 s for 50, and minutes for 400. The plain plan is a nested loop over the indexes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::mem::take;

use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, GraphPattern as P};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::guard::Guard;
use crate::algebra::{Part, in_scope};

/// What one triple pattern weighs, where one level of an expression weighs 1.
const TRIPLE_WEIGHT: usize = 8;
/// The heaviest pattern that the evaluator plans itself.
const MAX_WEIGHT: usize = 50 * TRIPLE_WEIGHT;

/// Gives the evaluator to run `pattern` with. If the pattern is too large for the planner, it is
/// rewritten into nested loops, and the evaluator leaves it as it is.
pub fn plan<'a>(
    pattern: &mut P,
    evaluator: &'a QueryEvaluator,
    guard: &Guard,
) -> Cow<'a, QueryEvaluator> {
    if weight(Part::Pattern(pattern)) <= MAX_WEIGHT {
        return Cow::Borrowed(evaluator);
    }
    nest_loops(Part::Pattern(pattern), &HashSet::new(), guard);
    Cow::Owned(evaluator.clone().without_optimizations())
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

/// Turns joins into nested loops. `bound` holds the variables that are likely to have values when
/// `part` runs.
fn nest_loops(mut part: Part<'_>, bound: &HashSet<TermPattern>, guard: &Guard) {
    guard.tick();
    match &mut part {
        Part::Pattern(P::Service { .. }) => {}
        Part::Pattern(pattern @ P::Bgp { .. }) => nest_triples(pattern, bound, guard),
        Part::Pattern(pattern) if is_nestable_join(pattern) => nest_join(pattern, bound, guard),
        _ => {
            for child in part.children() {
                nest_loops(child, bound, guard);
            }
        }
    }
}

fn nest_triples(pattern: &mut P, bound: &HashSet<TermPattern>, guard: &Guard) {
    let P::Bgp { patterns } = pattern else { return };
    let steps = most_bound_first(take(patterns), bound.clone(), |triple| triple, || guard.tick());
    *pattern = nest(steps.into_iter().map(|triple| P::Bgp { patterns: vec![triple] }));
}

fn is_nestable_join(pattern: &P) -> bool {
    matches!(pattern, P::Join { right, .. } | P::LeftJoin { right, .. } if only_matches(right))
}

/// Runs the right side of a join or a left join once for each row of its left side.
fn nest_join(pattern: &mut P, bound: &HashSet<TermPattern>, guard: &Guard) {
    let (P::Join { left, right } | P::LeftJoin { left, right, .. }) = pattern else { return };
    let bound_by_left =
        in_scope(left).into_iter().map(TermPattern::from).chain(bound.iter().cloned());
    nest_loops(Part::Pattern(right), &bound_by_left.collect(), guard);
    nest_loops(Part::Pattern(left), bound, guard);
    let left = take(left);
    // What remains of a left join is run for each row on the left, and so keeps that row.
    let right = match take(pattern) {
        P::Join { right, .. } => right,
        left_join => Box::new(left_join),
    };
    *pattern = P::Lateral { left, right };
}

/// Whether running a pattern with some variables filled in is the same as joining with it.
fn only_matches(pattern: &P) -> bool {
    match pattern {
        P::Bgp { .. } | P::Path { .. } | P::Values { .. } => true,
        P::Join { left, right } | P::Union { left, right } => {
            only_matches(right) && only_matches(left)
        }
        P::Graph { inner, .. } => only_matches(inner),
        _ => false,
    }
}

/// Runs each pattern for each row of those before it.
pub fn nest(steps: impl IntoIterator<Item = P>) -> P {
    let nest = |left, right| P::Lateral { left: Box::new(left), right: Box::new(right) };
    steps.into_iter().reduce(nest).unwrap_or_default()
}

/// Orders triple patterns greedily, so that each has as few unbound positions as possible. That
/// takes quadratic time, so `on_step` is called for each pattern.
pub fn most_bound_first<T>(
    mut items: Vec<T>,
    mut bound: HashSet<TermPattern>,
    triple: fn(&T) -> &TriplePattern,
    on_step: impl Fn(),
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
        on_step();
        let TriplePattern { subject, object, .. } = triple(&items[next]);
        let newly_bound: Vec<_> =
            [subject, object].into_iter().filter(|end| is_open(end)).cloned().collect();
        bound.extend(newly_bound);
        plan.push(items.remove(next));
    }
}
