//! A bound on parsed SPARQL, which keeps its evaluation within the stack.

use spargebra::algebra::GraphPattern;

use crate::algebra::Part;
use crate::limits::{LimitExceeded, LimitKind, Syntax};

/// Refuses a pattern that is deeper than `max-sparql-chain`.
pub fn check(pattern: &mut GraphPattern) -> Result<(), LimitExceeded> {
    check_depth(Part::Pattern(pattern), 0, Syntax::get().max_sparql_chain)
}

/// Each operator of a chain is a level of the algebra, and each triple pattern one of the plan.
fn check_depth(part: Part<'_>, outer: usize, most: usize) -> Result<(), LimitExceeded> {
    let depth = match &part {
        Part::Pattern(GraphPattern::Bgp { patterns }) => outer + patterns.len(),
        Part::Pattern(GraphPattern::OrderBy { expression: keys, .. }) => outer + keys.len(),
        _ => outer + 1,
    };
    if depth > most {
        let what = format!(
            "the SPARQL chains more than the limit of {most} patterns or operators; use VALUES"
        );
        return Err(LimitExceeded::new(LimitKind::TooComplex, "max-sparql-chain", what));
    }
    part.children().into_iter().try_for_each(|child| check_depth(child, depth, most))
}
