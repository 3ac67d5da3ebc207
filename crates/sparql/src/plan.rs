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

use super::Part;
use super::walk::in_scope;

/// What one triple pattern weighs, where one level of an expression weighs 1.
const TRIPLE: usize = 8;
/// The heaviest pattern that the evaluator plans itself.
const HEAVIEST: usize = 50 * TRIPLE;

/// Gives the evaluator to run `pattern` with.
pub fn plan<'a>(pattern: &mut P, evaluator: &'a QueryEvaluator) -> Cow<'a, QueryEvaluator> {
    if weight(Part::Pattern(pattern)) <= HEAVIEST {
        return Cow::Borrowed(evaluator);
    }
    nest_loops(Part::Pattern(pattern), &HashSet::new());
    Cow::Owned(evaluator.clone().without_optimizations())
}

fn weight(part: Part<'_>) -> usize {
    let (own, are_joined) = match &part {
        Part::Pattern(P::Bgp { patterns }) => (patterns.len() * TRIPLE, true),
        Part::Pattern(P::Path { .. } | P::Values { .. }) => (TRIPLE, true),
        Part::Pattern(P::Union { .. }) | Part::Expression(_) => (1, false),
        Part::Pattern(_) => (0, true),
    };
    let is_leaf =
        matches!(part, Part::Expression(Expression::NamedNode(_) | Expression::Literal(_)));
    let weights: Vec<_> = part.children().into_iter().map(weight).collect();
    let (sum, most) = (weights.iter().sum::<usize>(), weights.into_iter().max().unwrap_or(0));
    match (is_leaf, are_joined) {
        (true, _) => 0,
        (_, true) => own + sum,
        (_, false) => own + most + (sum - most) / 4,
    }
}

/// `bound` holds the variables that are likely to have values when `part` runs.
fn nest_loops(part: Part<'_>, bound: &HashSet<TermPattern>) {
    super::guard::tick();
    let Part::Pattern(pattern) = part else {
        return part.children().into_iter().for_each(|child| nest_loops(child, bound));
    };
    let (left, right) = match pattern {
        P::Service { .. } => return,
        P::Bgp { patterns } => {
            let steps = most_bound_first(take(patterns), bound.clone(), |triple| triple);
            return *pattern =
                nest(steps.into_iter().map(|triple| P::Bgp { patterns: vec![triple] }));
        }
        P::Join { left, right } | P::LeftJoin { left, right, .. } if only_matches(right) => {
            (left, right)
        }
        _ => {
            return Part::Pattern(pattern)
                .children()
                .into_iter()
                .for_each(|child| nest_loops(child, bound));
        }
    };
    let bound_by_left =
        in_scope(left).into_iter().map(TermPattern::from).chain(bound.iter().cloned());
    nest_loops(Part::Pattern(right), &bound_by_left.collect());
    nest_loops(Part::Pattern(left), bound);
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
pub(super) fn nest(steps: impl IntoIterator<Item = P>) -> P {
    let nest = |left, right| P::Lateral { left: Box::new(left), right: Box::new(right) };
    steps.into_iter().reduce(nest).unwrap_or_default()
}

pub(super) fn most_bound_first<T>(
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
        super::guard::tick();
        let TriplePattern { subject, object, .. } = triple(&items[next]);
        let newly_bound: Vec<_> =
            [subject, object].into_iter().filter(|end| is_open(end)).cloned().collect();
        bound.extend(newly_bound);
        plan.push(items.remove(next));
    }
}
