//! Algebra as text for another endpoint.
//!
//! The library prints no brackets around sums and few around groups, which changes what they mean.
//! So the algebra first gets wrappers that change nothing, and that it does print brackets for.

use std::mem::{replace, take};

use oxrdf::Literal;
use spargebra::algebra::{Expression as E, GraphPattern as P};
use spargebra::{GraphUpdateOperation, Query};

use crate::algebra::{Part, pattern_of};

/// A query as text that means the same.
pub fn query(mut query: Query) -> String {
    bracket(Part::Pattern(pattern_of(&mut query)));
    match query {
        Query::Ask { dataset, pattern: P::Project { inner, .. }, .. } => {
            format!(
                "ASK{} WHERE {{ {inner} }}",
                dataset.map(|dataset| dataset.to_string()).unwrap_or_default()
            )
        }
        query => query.to_string(),
    }
}

/// An update operation as text that means the same.
pub fn operation(operation: GraphUpdateOperation) -> String {
    let GraphUpdateOperation::DeleteInsert { delete, insert, using, mut pattern } = operation
    else {
        return operation.to_string();
    };
    bracket(Part::Pattern(&mut pattern));
    // Virtuoso takes no dot after the brace of a GRAPH.
    let end = |quad: String| if quad.ends_with('}') { quad + " " } else { quad + " . " };
    let delete: String = delete.iter().map(ToString::to_string).map(end).collect();
    let insert: String = insert.iter().map(ToString::to_string).map(end).collect();
    let templates =
        [("DELETE", delete), ("INSERT", insert)].into_iter().filter(|(_, quads)| !quads.is_empty());
    let templates: String =
        templates.map(|(verb, quads)| format!("{verb} {{ {quads}}}\n")).collect();
    let using =
        using.map(|dataset| dataset.to_string().replace(" FROM ", " USING ")).unwrap_or_default();
    if templates.is_empty() {
        "INSERT DATA {}".into()
    } else {
        format!("{templates}{using} WHERE {{ {pattern} }}")
    }
}

fn bracket(mut part: Part<'_>) {
    match &mut part {
        Part::Pattern(pattern) => {
            for child in Part::Pattern(pattern).children() {
                bracket(child);
            }
            bracket_groups(pattern);
        }
        Part::Expression(expression) => {
            let is_operator = is_bare(expression);
            for child in Part::Expression(expression).children() {
                match child {
                    Part::Expression(operand) if is_operator && is_bare(operand) => {
                        bracket(Part::Expression(operand));
                        *operand = E::Coalesce(vec![replace(operand, E::Coalesce(Vec::new()))]);
                    }
                    child => bracket(child),
                }
            }
        }
    }
}

/// Whether the library prints this operator without brackets around it.
fn is_bare(expression: &E) -> bool {
    matches!(
        expression,
        E::Add(..)
            | E::Subtract(..)
            | E::Multiply(..)
            | E::Divide(..)
            | E::UnaryPlus(_)
            | E::UnaryMinus(_)
            | E::Not(_)
    )
}

fn bracket_groups(pattern: &mut P) {
    let filter = |holds: bool, inner: P| P::Filter {
        expr: Literal::from(holds).into(),
        inner: inner.into(),
    };
    // A filter on the right of a join is printed as a group of its own.
    let group = |inner: &mut P| {
        *inner = P::Join { left: Box::default(), right: filter(true, take(inner)).into() }
    };
    let is_filter = |inner: &P| matches!(inner, P::Filter { .. });
    let is_select = |inner: &P| {
        matches!(
            inner,
            P::Project { .. } | P::Slice { .. } | P::Distinct { .. } | P::Reduced { .. }
        )
    };
    match pattern {
        P::Values { bindings, .. } if bindings.is_empty() => *pattern = filter(false, P::default()),
        P::Join { left, right }
        | P::LeftJoin { left, right, .. }
        | P::Minus { left, right }
        | P::Lateral { left, right } => {
            if is_filter(left) {
                group(left);
            }
            let is_modified = |inner: &P| !matches!(inner, P::Bgp { .. } | P::Path { .. });
            if is_filter(right) || matches!(&**right, P::Join { left, .. } if is_modified(left)) {
                group(right);
            }
        }
        P::Extend { inner, .. } if is_filter(inner) || is_select(inner) => group(inner),
        P::Project { inner, .. } | P::OrderBy { inner, .. } if is_select(inner) => group(inner),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use oxrdf::Dataset;
    use spareval::QueryResults;

    use crate::compat::EVALUATOR;
    use crate::parse_query;
    use crate::parser;

    fn answer(text: &str) -> Vec<String> {
        match EVALUATOR
            .prepare(&parse_query(&parser(), text).unwrap())
            .execute(&Dataset::new())
            .unwrap()
        {
            QueryResults::Solutions(rows) => {
                rows.map(|row| format!("{:?}", row.unwrap())).collect()
            }
            results => vec![matches!(results, QueryResults::Boolean(true)).to_string()],
        }
    }

    #[test]
    fn a_printed_query_means_the_same() {
        for text in [
            "SELECT ((1 + 2) * 3 AS ?a) (8 - (4 - 1) AS ?b) (-(1 + 1) AS ?c) (!(!true) AS ?d) {}",
            "SELECT * { { FILTER(!BOUND(?x)) } VALUES ?x { 1 } }",
            "SELECT * { { FILTER(!BOUND(?x)) } BIND(1 AS ?x) }",
            "SELECT * { VALUES ?x { 1 } OPTIONAL { { BIND(2 AS ?y) FILTER(BOUND(?x)) } } }",
            "SELECT * { VALUES ?x { 1 } { OPTIONAL { VALUES ?x { 2 } } VALUES ?y { 3 } } }",
            "SELECT ?x { { SELECT ?x { VALUES ?x { 1 2 3 } } ORDER BY ?x LIMIT 2 } } ORDER BY DESC(?x) LIMIT 1",
            "SELECT ?x (SUM(?y * (?y + 1)) AS ?n) { VALUES (?x ?y) { (1 2) (1 3) (2 1) } } GROUP BY ?x HAVING(COUNT(*) > 1)",
            "ASK { VALUES ?x {} }",
        ] {
            let printed = super::query(parse_query(&parser(), text).unwrap());
            assert_eq!(answer(&printed), answer(text), "{printed}");
        }
    }
}
