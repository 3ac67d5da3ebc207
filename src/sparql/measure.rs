//! Bounds on parsed SPARQL, which keep its evaluation within the stack and within memory.

use spargebra::algebra::{Expression, GraphPattern};

use super::{Part, SyntaxError};
use crate::limits::{Excess, SPARQL_EXPANDED_SIZE, Syntax};

pub fn check(pattern: &mut GraphPattern) -> Result<(), SyntaxError> {
    expanded_size(Part::Pattern(pattern), 0).map(drop)
}

/// Each operator of a chain is a level of the algebra, and each triple pattern one of the plan.
fn expanded_size(part: Part<'_>, depth: usize) -> Result<u64, SyntaxError> {
    let (levels, copies) = match &part {
        Part::Pattern(GraphPattern::Bgp { patterns }) => (patterns.len(), 1),
        // The evaluator copies the left side of `IN` for each item on the right.
        Part::Expression(Expression::In(_, items)) => (1, items.len() as u64),
        _ => (1, 1),
    };
    let most = Syntax::get().max_sparql_chain;
    if depth + levels > most {
        let what = format!(
            "the SPARQL chains more than the limit of {most} patterns or operators; use VALUES"
        );
        return Err(Excess::new("max-sparql-chain", what).into());
    }
    let mut size = 1;
    for (index, child) in part.children().into_iter().enumerate() {
        size += expanded_size(child, depth + levels)? * if index == 0 { copies } else { 1 };
    }
    if size > SPARQL_EXPANDED_SIZE { Err(SyntaxError::TooSlow) } else { Ok(size) }
}
