//! What a `WHERE` clause reads, and what it asks of an evaluator.

use std::collections::HashSet;
use std::time::SystemTime;

use oxrdf::{Literal, Term};
use spargebra::algebra::{Expression, Function, GraphPattern as P};
use spargebra::term::NamedNodePattern;

use crate::event::Miss;
use crate::sparql::{Binding, Expr, Part, Usage};

pub const RANDOM: [Function; 3] = [Function::Rand, Function::Uuid, Function::StrUuid];

/// Visits all but those that another endpoint evaluates.
pub fn each_expression(pattern: &mut P, mut visit: impl FnMut(&mut Expression)) {
    let mut parts = vec![Part::Pattern(pattern)];
    while let Some(mut part) = parts.pop() {
        match &mut part {
            Part::Pattern(P::Service { .. }) => continue,
            Part::Expression(expression) => visit(expression),
            Part::Pattern(_) => {}
        }
        parts.extend(part.children());
    }
}

/// Whether a store may compute more than the standard asks, or with other digits. A clause that makes
/// new values stays with Triplewire all the same.
pub fn is_debatable(pattern: &mut P, usage: &Usage) -> bool {
    let mut found = !usage.functions.is_empty();
    each_expression(pattern, |expression| match expression {
        Expression::Literal(literal) => found |= literal.language().is_some(),
        other => found |= matches!(other, Expression::Divide(..)),
    });
    let is_new = |it| RANDOM.contains(it) || matches!(it, Function::Now | Function::BNode);
    found && !usage.functions.iter().any(is_new)
}

/// A regular expression that the evaluator cannot compile, such as one that looks behind.
pub fn foreign_regex(pattern: &mut P) -> Option<String> {
    let mut found = None;
    each_expression(pattern, |expression| {
        let Expression::FunctionCall(Function::Regex | Function::Replace, arguments) = expression
        else {
            return;
        };
        let Some(regex @ Expression::Literal(_)) = arguments.get(1) else { return };
        let trial = vec![Literal::from("").into(), regex.clone()];
        let trial = Expr::from(Expression::FunctionCall(Function::Regex, trial));
        if trial.test(SystemTime::UNIX_EPOCH.into(), &|_: &str| Binding::Free)
            == Err(Miss::ExpressionError)
        {
            found = Some(format!("the regular expression {regex}"));
        }
    });
    found
}

/// The evaluator's only functions with an IRI are the casts.
pub fn foreign_function(function: &Function) -> Option<String> {
    const CASTS: &str = "string boolean double float decimal integer date time dateTime duration \
        yearMonthDuration dayTimeDuration gYear gYearMonth gMonth gMonthDay gDay";
    let Function::Custom(iri) = function else { return None };
    let name = iri.as_str().strip_prefix("http://www.w3.org/2001/XMLSchema#");
    (!CASTS.split(' ').any(|cast| name == Some(cast))).then(|| iri.to_string())
}

/// What a pattern's solutions depend on.
#[derive(Default)]
pub struct Reads {
    pub predicates: HashSet<Term>,
    pub anything: bool,
    pub graphs: bool,
}

impl Reads {
    pub fn of(pattern: &mut P) -> Self {
        let (mut reads, mut parts) = (Self::default(), vec![Part::Pattern(pattern)]);
        while let Some(part) = parts.pop() {
            match &part {
                Part::Pattern(P::Bgp { patterns }) => {
                    for triple in patterns {
                        match &triple.predicate {
                            NamedNodePattern::NamedNode(iri) => {
                                _ = reads.predicates.insert(iri.clone().into())
                            }
                            NamedNodePattern::Variable(_) => reads.anything = true,
                        }
                    }
                }
                Part::Pattern(P::Path { .. }) => reads.anything = true,
                Part::Pattern(P::Graph { inner, .. }) => {
                    // It may have solutions merely because a graph exists.
                    reads.anything |=
                        !matches!(&**inner, P::Bgp { patterns } if !patterns.is_empty());
                    reads.graphs = true;
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        reads
    }
}
