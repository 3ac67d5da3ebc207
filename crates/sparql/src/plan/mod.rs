//! Orders the joins of a query by what is bound, and by how many matches the store has.
//!
//! The evaluator's own planner knows nothing of the data, so among patterns that look alike it takes the one that
//! was written first. Here each join becomes a nested loop in a chosen order, which that planner then leaves alone.

mod join;
mod sample;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem::take;

use spareval::QueryEvaluator;
use spargebra::algebra::{Expression, GraphPattern as P};
use spargebra::term::{NamedNodePattern, Variable};

use crate::algebra::{Part, in_scope};
use crate::compat::guard::Guard;
use crate::compat::plan::is_too_large_to_optimize;
use sample::{Known, NoSamples};
pub use sample::{SampledGraph, Sampler};

/// How the name of a custom function starts that stands for `RAND` or `UUID`.
pub const SEEDED_FUNCTION: &str = "seeded ";

/// Orders the joins of `pattern`, and gives the evaluator to run it with. With `needs_all`, every solution will be
/// read, so that it pays to look further for the smallest pattern.
pub fn plan<'a>(
    pattern: &mut P,
    needs_all: bool,
    evaluator: &'a QueryEvaluator,
    sampler: &impl Sampler,
    guard: &Guard,
) -> Cow<'a, QueryEvaluator> {
    let is_too_large = is_too_large_to_optimize(pattern);
    if count_matchers(Part::Pattern(pattern)) > 1 {
        Planner { sampler, guard, needs_all }.pattern(pattern, None, Known::nothing());
    }
    match is_too_large {
        true => Cow::Owned(evaluator.clone().without_optimizations()),
        false => Cow::Borrowed(evaluator),
    }
}

/// For data without indexes, where the evaluator's hash joins beat nested loops. It orders only a pattern that is too
/// large for the evaluator's planner.
pub fn plan_without_indexes<'a>(
    pattern: &mut P,
    evaluator: &'a QueryEvaluator,
    guard: &Guard,
) -> Cow<'a, QueryEvaluator> {
    match is_too_large_to_optimize(pattern) {
        true => plan(pattern, true, evaluator, &NoSamples, guard),
        false => Cow::Borrowed(evaluator),
    }
}

/// How many triple patterns, paths and tables a part has.
fn count_matchers(part: Part<'_>) -> usize {
    match part {
        Part::Pattern(P::Bgp { patterns }) => patterns.len(),
        Part::Pattern(P::Path { .. } | P::Values { .. }) => 1,
        _ => part.children().into_iter().map(count_matchers).sum(),
    }
}

struct Planner<'a, S> {
    sampler: &'a S,
    guard: &'a Guard,
    needs_all: bool,
}

/// The name after the innermost `GRAPH`.
type Graph<'g> = Option<&'g NamedNodePattern>;

impl<S: Sampler> Planner<'_, S> {
    /// Plans a pattern that runs for rows like those of `known`, and tells what is known after it.
    fn pattern(&self, pattern: &mut P, graph: Graph<'_>, known: Known<S::Id>) -> Known<S::Id> {
        self.guard.tick();
        match pattern {
            P::Bgp { .. } | P::Path { .. } | P::Join { .. } => self.join(pattern, graph, known),
            P::Values { variables, bindings } => {
                known.with_table(variables, bindings, self.sampler)
            }
            P::Graph { name, inner } => {
                let known = self.pattern(inner, Some(name), known);
                known.with_unsampled(in_scope(pattern))
            }
            P::Lateral { left, right } => {
                let known = self.pattern(left, graph, known);
                self.pattern(right, graph, known)
            }
            P::LeftJoin { .. } => self.left_join(pattern, graph, known),
            P::Minus { .. } => self.minus(pattern, graph, known),
            P::Filter { expr, inner } => {
                let known = self.pattern(inner, graph, known);
                self.expression(expr, graph, &known);
                known
            }
            P::Extend { inner, variable, expression } => {
                let known = self.pattern(inner, graph, known);
                self.expression(expression, graph, &known);
                known.with_unsampled([variable.clone()])
            }
            P::Union { left, right } => {
                self.pattern(left, graph, known.clone());
                self.pattern(right, graph, known.clone());
                known.with_unsampled(in_scope(pattern))
            }
            P::Service { .. } => known.with_unsampled(in_scope(pattern)),
            _ => self.solution_modifier(pattern, graph, known),
        }
    }

    fn solution_modifier(
        &self,
        pattern: &mut P,
        graph: Graph<'_>,
        known: Known<S::Id>,
    ) -> Known<S::Id> {
        let needs_all = match pattern {
            P::Slice { length, .. } => self.needs_all && length.is_none(),
            P::Group { .. } | P::OrderBy { .. } => true,
            _ => self.needs_all,
        };
        let planner = Planner { needs_all, ..*self };
        let visible = in_scope(pattern);
        let mut inner = known.clone().only(&visible);
        for child in Part::Pattern(pattern).children() {
            match child {
                Part::Pattern(child) => inner = planner.pattern(child, graph, inner),
                Part::Expression(child) => planner.expression(child, graph, &inner),
            }
        }
        known.with_unsampled(visible)
    }

    /// The pattern of an `EXISTS` runs for each row, and only up to its first solution.
    fn expression(&self, expression: &mut Expression, graph: Graph<'_>, known: &Known<S::Id>) {
        for child in Part::Expression(expression).children() {
            match child {
                Part::Expression(child) => self.expression(child, graph, known),
                Part::Pattern(child) => {
                    Planner { needs_all: false, ..*self }.pattern(child, graph, known.clone());
                }
            }
        }
    }

    fn left_join(&self, pattern: &mut P, graph: Graph<'_>, outer: Known<S::Id>) -> Known<S::Id> {
        let P::LeftJoin { left, right, expression } = pattern else { return outer };
        let is_looked_up = only_matches(right) && !in_scope(left).is_disjoint(&in_scope(right));
        let known = self.pattern(left, graph, outer.clone());
        let after = self.pattern(right, graph, if is_looked_up { known.clone() } else { outer });
        if let Some(expression) = expression {
            self.expression(expression, graph, &after.with_unsampled(in_scope(left)));
        }
        let known = known.with_unsampled(in_scope(right));
        if is_looked_up {
            // What remains of the left join is run for each row on the left, and so keeps that row.
            let left = take(left);
            *pattern = P::Lateral { left, right: Box::new(take(pattern)) };
        }
        known
    }

    /// Where both sides always bind what they share, the right one is looked up for each row and not read whole.
    fn minus(&self, pattern: &mut P, graph: Graph<'_>, outer: Known<S::Id>) -> Known<S::Id> {
        let P::Minus { left, right } = pattern else { return outer };
        let shared = &in_scope(left) & &in_scope(right);
        let binds_shared = |side: &P| shared.is_subset(&always_bound(side));
        let is_lookup = outer.is_empty()
            && !shared.is_empty()
            && only_matches(right)
            && binds_shared(left)
            && binds_shared(right);
        if is_lookup {
            let expr = Expression::Not(Box::new(Expression::Exists(take(right))));
            *pattern = P::Filter { expr, inner: take(left) };
            return self.pattern(pattern, graph, outer);
        }
        self.pattern(right, graph, outer.clone());
        self.pattern(left, graph, outer)
    }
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

/// Some of the variables that every solution binds.
fn always_bound(pattern: &P) -> BTreeSet<Variable> {
    match pattern {
        P::Bgp { .. } | P::Path { .. } => in_scope(pattern),
        P::Join { left, right } => &always_bound(left) | &always_bound(right),
        P::Union { left, right } => &always_bound(left) & &always_bound(right),
        P::LeftJoin { left: inner, .. }
        | P::Minus { left: inner, .. }
        | P::Filter { inner, .. }
        | P::Extend { inner, .. }
        | P::Graph { inner, .. } => always_bound(inner),
        _ => BTreeSet::new(),
    }
}
