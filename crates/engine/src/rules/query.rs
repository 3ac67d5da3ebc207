//! Parses and checks the SPARQL inside a rule's literals.

use std::collections::BTreeSet;
use std::fmt::Display;

use oxrdf::NamedNode;
use spargebra::algebra::{Function, GraphPattern};
use spargebra::{GraphUpdateOperation, Query};
use triplewire_sparql::term::Name;
use triplewire_sparql::{
    Expr, Parser, Part, Spelling, Step, SyntaxError, Tokens, USER, Usage, regex,
};

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::vocabulary::{AGGREGATES, EV};
use super::{Formula, Prefixes, Problem, Sparql};

/// The literal between `before` and `after`, behind the declarations of its file that it uses.
fn standalone(node: RuleNode<'_>, before: &str, after: &str) -> Result<String> {
    let text = node.text()?;
    let mut declarations = BTreeSet::new();
    for token in Tokens::new(text) {
        let prefix = token.split_once(':').map(|(name, _)| name);
        let is_relative = token.starts_with('<') && token.ends_with('>') && prefix.is_none();
        let needs_base = is_relative || ["iri", "uri", "base"].contains(&&*token.to_lowercase());
        let base = &node.source().base;
        if needs_base && !base.is_empty() {
            declarations.insert(format!("BASE <{base}> "));
        }
    }
    let prefixes: Prefixes = node.graph.prefixes[node.via.source]
        .iter()
        .chain(&*node.via.prefixes)
        .map(|(name, iri)| (name.clone(), iri.clone()))
        .collect();
    let used = prefixes.iter().filter(|(name, _)| text.contains(&format!("{name}:")));
    declarations.extend(used.map(|(name, iri)| format!("PREFIX {name}: <{iri}> ")));
    let prologue: String = declarations.into_iter().collect();
    Ok(format!("{prologue}{before}{text}{after}"))
}

pub fn parser(node: RuleNode<'_>) -> Parser {
    let parser = triplewire_sparql::parser()
        .with_base_iri(&node.source().base)
        .unwrap_or_else(|_| triplewire_sparql::parser());
    let owner = RuleNode::subject(node.graph, node.via);
    let reads_events = owner.is_a("Stream") || owner.has("event");
    let aggregates =
        AGGREGATES.split(' ').filter(|_| reads_events && node.via.term() == Some("select"));
    let parser = aggregates.fold(parser, |parser, name| {
        parser.with_aggregate(NamedNode::new_unchecked(format!("{EV}{name}")))
    });
    let prefixes = node.graph.prefixes[node.via.source].iter().chain(&*node.via.prefixes);
    prefixes.fold(parser, |parser, (name, iri)| parser.with_prefix(name, iri))
}

/// Parses the literal, between `before` and `after`, with the prefixes of its file.
pub fn parse(node: RuleNode<'_>, before: &str, after: &str) -> Result<Query> {
    let text = node.text()?;
    let parse = || triplewire_sparql::parse_query(&parser(node), &format!("{before}{text}{after}"));
    let mut query =
        node.graph.syntax[node.via.source].apply(parse).map_err(|error| match error {
            // Its position counts the wrapping, and would only mislead.
            SyntaxError::At { cause, .. } if !before.is_empty() => {
                malformed(node, format!("SPARQL syntax error: {cause}"))
            }
            error => malformed(node, error),
        })?;
    check_regexes(node, triplewire_sparql::pattern_of(&mut query))?;
    Ok(query)
}

fn check_regexes(node: RuleNode<'_>, pattern: &mut GraphPattern) -> Result<()> {
    // Another endpoint may have regular expressions of its own.
    let is_remote = RuleNode::subject(node.graph, node.via).has("endpoint");
    let checked = if is_remote { Ok(()) } else { regex::check_calls(Part::Pattern(pattern)) };
    let Err(error) = checked else { return Ok(()) };
    let problem = node.problem(error.to_string(), "write it as XPath does; each call of it fails");
    if !node.graph.syntax[node.via.source].is_stored {
        return Err(problem);
    }
    // A literal may be parsed more than once.
    node.graph.tolerated.borrow_mut().insert(problem.to_string(), problem);
    Ok(())
}

fn malformed(node: RuleNode<'_>, cause: impl Display) -> Problem {
    let property = node.via.term().unwrap_or("hasCondition");
    let help = match property {
        "match" => "write one triple pattern, as in \"?s :p ?o FILTER(?o > 1)\"",
        "within" | "delay" => "write a duration, or a SPARQL expression, as in \"?minutes * 60\"",
        "where" | "value" | "hasCondition" => "write a SPARQL expression, as in \"?pulse > 100\"",
        _ => "correct it; it may use the prefixes of this file",
    };
    node.problem(format!("ev:{property}: {cause}"), help)
}

/// A query or an update that is parsed again when it runs.
pub fn sparql(node: RuleNode<'_>) -> Result<Sparql> {
    Ok(Sparql { text: standalone(node, "", "")?, is_trusted: node.source().is_file })
}

pub fn update(node: RuleNode<'_>) -> Result<Vec<Step>> {
    let text = node.text()?;
    let parse = || triplewire_sparql::parse_update(&parser(node), text, Spelling::Normal);
    let parsed = node.graph.syntax[node.via.source].apply(parse);
    let mut steps = parsed.map_err(|error| malformed(node, error))?;
    for step in &mut steps {
        if let Step::Plain {
            operation: GraphUpdateOperation::DeleteInsert { pattern, .. }, ..
        } = step
        {
            check_regexes(node, pattern)?;
        }
    }
    Ok(steps)
}

/// The group graph pattern of an ASK query.
pub fn body(mut query: Query) -> GraphPattern {
    match std::mem::take(triplewire_sparql::pattern_of(&mut query)) {
        GraphPattern::Project { inner, .. } => *inner,
        pattern => pattern,
    }
}

/// Reads an `ev:ask`, `ev:select` or `ev:forEach`.
pub fn query(node: RuleNode<'_>) -> Result<Query> {
    match (node.via.term(), parse(node, "", "")?) {
        (Some("ask"), query @ Query::Ask { .. })
        | (Some("select" | "forEach"), query @ Query::Select { .. }) => Ok(query),
        _ => Err(node.problem(
            "this is the wrong form of query",
            "give ev:ask an ASK, and ev:select or ev:forEach a SELECT",
        )),
    }
}

/// The fields that a query's rows have.
pub fn columns(query: &Query) -> Vec<Name> {
    let mut columns = Vec::new();
    if let Query::Select { pattern, .. } = query {
        pattern.on_in_scope_variable(|column| columns.push(column.as_str().into()));
    }
    columns
}

pub fn usage(query: &Query) -> Usage {
    Usage::of(Part::Pattern(triplewire_sparql::pattern_of(&mut query.clone())))
}

pub fn expression_usage(expr: &Expr) -> Usage {
    Usage::of(Part::Expression(&mut expr.0.clone()))
}

/// Checks a pattern in which the variables of `bound` are pre-bound.
pub fn check_variables(node: RuleNode<'_>, usage: &Usage, bound: &Shape) -> Result<()> {
    if let Some(name) = usage.assigned.iter().find(|name| bound.declares(name)) {
        return Err(node.problem(
            format!("?{name} is pre-bound, so AS cannot assign it"),
            "choose another name",
        ));
    }
    // The parser makes up a variable for each aggregate, which a message should not offer.
    let own =
        usage.matched.union(&usage.assigned).filter(|name| !triplewire_sparql::is_fresh(name));
    let known = bound.clone().with(&Shape::of(own));
    usage.free().try_for_each(|name| known.require(name, "the event or the query", node))
}

/// Reads a query of a trigger.
pub fn of_trigger(node: RuleNode<'_>, bound: &Shape) -> Result<Query> {
    let query = query(node)?;
    let usage = usage(&query);
    if usage.service {
        let help = "make it a condition; this query holds up the write, so it reads only the store";
        return Err(node.problem("a trigger's query cannot use SERVICE", help));
    }
    check_variables(node, &usage, bound)?;
    check_functions_beside(node, usage, bound).map(|()| query)
}

pub fn formula(node: RuleNode<'_>) -> Result<Formula> {
    Ok(Formula { expr: expression(node)?, text: standalone(node, "ASK { FILTER(", "\n) }")? })
}

/// Reads an `ev:where`, or another expression over fields.
pub fn expression(node: RuleNode<'_>) -> Result<Expr> {
    let GraphPattern::Filter { mut expr, inner } = body(parse(node, "ASK { FILTER(", "\n) }")?)
    else {
        return Err(node.wrong("one expression", "write it as in \"?pulse > 100\""));
    };
    if *inner != GraphPattern::default() {
        return Err(node.wrong("one expression", "write it as in \"?pulse > 100\""));
    }
    check_repeatable(node, &Usage::of(Part::Expression(&mut expr)))?;
    Ok(Expr::from(expr).written_as(node.text()?))
}

pub fn check_repeatable(node: RuleNode<'_>, usage: &Usage) -> Result<()> {
    usage.functions.iter().find(|function| triplewire_sparql::is_random(function)).map_or(
        Ok(()),
        |function| {
            Err(node.problem(
                format!("ev:{} cannot use {function}", node.via.term().unwrap_or("hasCondition")),
                "remove it; evaluating it again must give the same result",
            ))
        },
    )
}

/// Checks that an expression reads no data, and only variables that `bound` has.
pub fn check_expression(node: RuleNode<'_>, expr: &Expr, bound: &Shape, whose: &str) -> Result<()> {
    let usage = expression_usage(expr);
    if usage.exists {
        let help = "move the EXISTS into the ev:ask of a trigger or a condition";
        return Err(node.problem("this expression cannot read the store", help));
    }
    usage.free().try_for_each(|name| bound.require(name, whose, node))?;
    check_functions_beside(node, usage, bound)
}

/// As [`check_functions`], but allows `ev:user()` if that is among what is `bound`.
fn check_functions_beside(node: RuleNode<'_>, mut usage: Usage, bound: &Shape) -> Result<()> {
    let user = Function::Custom(NamedNode::new_unchecked(USER));
    usage.functions.retain(|function| !bound.has_user || *function != user);
    check_functions(node, &usage)
}

/// An unknown function would make every evaluation fail.
pub fn check_functions(node: RuleNode<'_>, usage: &Usage) -> Result<()> {
    if usage.calls(USER) {
        let help = "bind it there, as with ev:select \"SELECT (ev:user() AS ?user) {}\"";
        return Err(
            node.problem("ev:user() has a value only in a trigger's own filters and queries", help)
        );
    }
    let is_unknown = |function: &&Function| matches!(function, Function::Custom(iri) if !triplewire_sparql::is_known_function(iri.as_ref()));
    usage.functions.iter().find(is_unknown).map_or(Ok(()), |function| {
        let help = "use a function of SPARQL 1.1, an XSD cast, a math: function of XPath, ev:mod or ev:distance; a stream's ev:select also has ev:median, ev:stddev and ev:stddevPop";
        Err(node.problem(format!("the function {function} is not supported"), help))
    })
}
