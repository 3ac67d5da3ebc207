//! The SPARQL inside a rule's literals.

use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::{Query, SparqlParser};

use super::node::{Node, Result};
use super::shape::Shape;
use crate::sparql::{self, Expr, Part, SyntaxError, Usage};

/// Parses the literal, between `before` and `after`, with the prefixes of its file.
pub fn parse(node: Node<'_>, before: &str, after: &str) -> Result<Query> {
    let mut parser = SparqlParser::new();
    parser = parser.with_base_iri(&node.graph.sources[node.via.source].base).unwrap_or_default();
    for (name, iri) in node.graph.prefixes[node.via.source].iter().chain(&*node.via.prefixes) {
        parser = parser.with_prefix(name, iri).unwrap_or_default();
    }
    let property = node.via.term().unwrap_or_default();
    let text = node.text()?;
    sparql::parse_query(&parser, &format!("{before}{text}{after}")).map_err(|error| {
        let cause = match error {
            // Its position counts the wrapping, and would only mislead.
            SyntaxError::At { expected, .. } if !before.is_empty() => {
                format!("SPARQL syntax error: {expected}")
            }
            error => error.to_string(),
        };
        let help = match property {
            "match" => "write one triple pattern, as in \"?s :p ?o FILTER(?o > 1)\"",
            "where" => "write a SPARQL expression, as in \"?pulse > 100\"",
            _ => "correct the query; it may use the prefixes of this file",
        };
        node.problem(format!("ev:{property}: {cause}"), help)
    })
}

/// The group graph pattern of an ASK query.
pub fn body(mut query: Query) -> GraphPattern {
    match std::mem::take(sparql::pattern_of(&mut query)) {
        GraphPattern::Project { inner, .. } => *inner,
        pattern => pattern,
    }
}

/// Reads an `ev:ask` or `ev:select`, in which the variables of `bound` are pre-bound.
pub fn query(node: Node<'_>, bound: &Shape) -> Result<Query> {
    let mut query = parse(node, "", "")?;
    match (node.via.term(), &query) {
        (Some("ask"), Query::Ask { .. }) | (Some("select"), Query::Select { .. }) => {}
        _ => {
            return Err(node.problem(
                "this is the wrong form of query",
                "give ev:ask an ASK, and ev:select a SELECT",
            ));
        }
    }
    let usage = Usage::of(Part::Pattern(sparql::pattern_of(&mut query)));
    if usage.service {
        let help = "remove it; this query holds up the write, so it reads only the store";
        return Err(node.problem("a trigger's query cannot use SERVICE", help));
    }
    if let Some(name) = usage.assigned.iter().find(|name| bound.declares(name)) {
        return Err(node.problem(
            format!("?{name} is pre-bound, so AS cannot assign it"),
            "choose another name",
        ));
    }
    let known = bound.clone().with(&Shape::of(usage.matched.union(&usage.assigned)));
    usage.free().try_for_each(|name| known.require(name, "the event or the query", node))?;
    check_functions(node, &usage)?;
    Ok(query)
}

/// Reads an `ev:where`.
pub fn condition(node: Node<'_>) -> Result<Expr> {
    let GraphPattern::Filter { mut expr, inner } = body(parse(node, "ASK { FILTER(", "\n) }")?)
    else {
        return Err(node.wrong("one expression", "write it as in \"?pulse > 100\""));
    };
    if *inner != GraphPattern::default() {
        return Err(node.wrong("one expression", "write it as in \"?pulse > 100\""));
    }
    let is_random = |function: &&Function| {
        matches!(function, Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode)
    };
    if let Some(function) = Usage::of(Part::Expression(&mut expr)).functions.iter().find(is_random)
    {
        let help = "remove it; recovery must give the same result again";
        return Err(node.problem(format!("ev:where cannot use {function}"), help));
    }
    Ok(Expr(expr))
}

/// Checks that an expression reads no data, and only variables that `bound` has.
pub fn check_expression(node: Node<'_>, expr: &Expr, bound: &Shape, whose: &str) -> Result<()> {
    let usage = Usage::of(Part::Expression(&mut expr.0.clone()));
    if usage.exists {
        let help = "move the EXISTS into the ev:ask of an atomic event";
        return Err(node.problem("this expression cannot read the store", help));
    }
    usage.free().try_for_each(|name| bound.require(name, whose, node))?;
    check_functions(node, &usage)
}

/// An unknown function would make every evaluation fail, so the evaluator is asked now.
fn check_functions(node: Node<'_>, usage: &Usage) -> Result<()> {
    for function in
        usage.functions.iter().filter(|function| matches!(function, Function::Custom(_)))
    {
        let argument = Expression::Variable(oxrdf::Variable::new_unchecked("x"));
        let expr = Expression::FunctionCall(function.clone(), vec![argument]);
        let pattern = GraphPattern::Filter { expr, inner: Box::default() };
        let probe = Query::Ask { dataset: None, pattern, base_iri: None };
        if sparql::EVALUATOR.prepare(&probe).execute(&oxrdf::Dataset::new()).is_err() {
            let help = "use a function of SPARQL 1.1, or an XSD cast";
            return Err(node.problem(format!("the function {function} is not supported"), help));
        }
    }
    Ok(())
}
