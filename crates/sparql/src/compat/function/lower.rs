//! Rewrites the expressions of a pattern so that the evaluator calls our operations.

use std::mem::{replace, take};

use oxrdf::{BlankNode, Literal, NamedNode, Term};
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, Function, GraphPattern, OrderExpression,
};

use super::{CALL, ERROR, aggregate, is_cast, math, seal};
use crate::algebra::{Part, fresh_variable};

pub fn lower(mut part: Part<'_>) {
    // Another endpoint evaluates the inside of a SERVICE, and knows none of our operations.
    if matches!(part, Part::Pattern(GraphPattern::Service { .. })) {
        return;
    }
    for child in part.reborrow().children() {
        lower(child);
    }
    match part {
        Part::Pattern(pattern) => lower_pattern(pattern),
        Part::Expression(expression) => replace_with(expression, lowered),
    }
}

/// An expression whose value is this very blank node.
pub fn blank_node(node: &BlankNode) -> Expression {
    call("blank node", [Literal::from(node.as_str()).into()])
}

fn lower_pattern(pattern: &mut GraphPattern) {
    match pattern {
        GraphPattern::Filter { expr: condition, .. }
        | GraphPattern::LeftJoin { expression: Some(condition), .. } => {
            replace_with(condition, truth)
        }
        GraphPattern::Group { aggregates, .. } => {
            for (_, aggregate) in aggregates {
                lower_aggregate(aggregate);
            }
        }
        // The evaluator's own order is not total, and it computes a key anew for each comparison.
        GraphPattern::OrderBy { inner, expression: keys } => {
            for OrderExpression::Asc(key) | OrderExpression::Desc(key) in keys {
                let variable = fresh_variable();
                let expression = call("sort key", [replace(key, variable.clone().into())]);
                **inner = GraphPattern::Extend { inner: take(inner), variable, expression };
            }
        }
        _ => {}
    }
}

fn lower_aggregate(aggregate: &mut AggregateExpression) {
    let AggregateExpression::FunctionCall { name, expr, distinct } = aggregate else { return };
    if *distinct && !matches!(expr, Expression::Variable(_)) {
        // `DISTINCT` must not tell a sealed literal from the same one unsealed.
        replace_with(expr, |argument| call("seal", [argument]));
    }
    match name {
        AggregateFunction::GroupConcat { .. } => {
            replace_with(expr, |argument| call("STR", [argument]))
        }
        AggregateFunction::Sample => replace_with(expr, or_error),
        AggregateFunction::Count if matches!(expr, Expression::Variable(_)) => return,
        AggregateFunction::Count => replace_with(expr, or_error),
        _ => {}
    }
    if let Some(ours) = aggregate::replacement(name) {
        *name = AggregateFunction::Custom(ours.into());
    }
}

/// Lowers one expression, whose operands are lowered already.
fn lowered(expression: Expression) -> Expression {
    use Expression as E;
    let as_truth = |operand: Box<Expression>| Box::new(truth(*operand));
    match expression {
        E::Literal(literal) => match seal::seal(literal.into()) {
            Term::Literal(sealed) => sealed.into(),
            _ => unreachable!("a sealed literal is a literal"),
        },
        E::Or(a, b) => E::Or(as_truth(a), as_truth(b)),
        E::And(a, b) => E::And(as_truth(a), as_truth(b)),
        E::Not(a) => E::Not(as_truth(a)),
        E::If(condition, then, otherwise) => E::If(as_truth(condition), then, otherwise),
        // The evaluator compares a stored term with an IRI by their numbers, which is quicker.
        E::Equal(a, b) if matches!(*a, E::NamedNode(_)) || matches!(*b, E::NamedNode(_)) => {
            E::SameTerm(a, b)
        }
        E::SameTerm(a, b) if matches!(*a, E::Variable(_)) && matches!(*b, E::Variable(_)) => {
            E::SameTerm(a, b)
        }
        E::SameTerm(a, b) => call("sameTerm", [*a, *b]),
        E::Equal(a, b) => call("=", [*a, *b]),
        E::Less(a, b) => call("<", [*a, *b]),
        E::LessOrEqual(a, b) => call("<=", [*a, *b]),
        E::Greater(a, b) => call(">", [*a, *b]),
        E::GreaterOrEqual(a, b) => call(">=", [*a, *b]),
        E::In(_, list) if list.is_empty() => Literal::from(false).into(),
        E::In(a, list) => call("IN", [*a].into_iter().chain(list.into_iter().map(or_error))),
        E::Add(a, b) => call("+", [*a, *b]),
        E::Subtract(a, b) => call("-", [*a, *b]),
        E::Multiply(a, b) => call("*", [*a, *b]),
        E::Divide(a, b) => call("/", [*a, *b]),
        E::UnaryPlus(a) => call("+", [*a]),
        E::UnaryMinus(a) => call("-", [*a]),
        E::FunctionCall(function, arguments) => lowered_call(function, arguments),
        E::NamedNode(_) | E::Variable(_) | E::Bound(_) | E::Exists(_) | E::Coalesce(_) => {
            expression
        }
    }
}

fn lowered_call(function: Function, arguments: Vec<Expression>) -> Expression {
    use Function as F;
    let each_through = |operation: &str, arguments: Vec<Expression>| {
        arguments.into_iter().map(|argument| call(operation, [argument])).collect()
    };
    if let Some(operation) = operation_of(&function) {
        return call(operation, arguments);
    }
    match function {
        F::Custom(datatype) if is_cast(datatype.as_ref()) && arguments.len() == 1 => {
            call("cast", arguments.into_iter().chain([datatype.into()]))
        }
        F::Iri => Expression::FunctionCall(function, each_through("absolute IRI", arguments)),
        _ if takes_values(&function) => {
            Expression::FunctionCall(function, each_through("open", arguments))
        }
        _ => Expression::FunctionCall(function, arguments),
    }
}

/// Whether the evaluator must see the values of a function's operands, which are dates and times.
pub fn takes_values(function: &Function) -> bool {
    use Function as F;
    matches!(
        function,
        F::Year
            | F::Month
            | F::Day
            | F::Hours
            | F::Minutes
            | F::Seconds
            | F::Timezone
            | F::Tz
            | F::Adjust
    )
}

/// The name of the operation of ours that takes the place of a function, with the same operands.
pub fn operation_of(function: &Function) -> Option<&str> {
    use Function as F;
    Some(match function {
        F::Str => "STR",
        F::Datatype => "DATATYPE",
        F::StrDt => "STRDT",
        F::StrLang => "STRLANG",
        F::IsNumeric => "isNumeric",
        F::Abs => "ABS",
        F::Ceil => "CEIL",
        F::Floor => "FLOOR",
        F::Round => "ROUND",
        F::SubStr => "SUBSTR",
        F::Regex => "REGEX",
        F::Replace => "REPLACE",
        F::Custom(name) if math::is_math(name.as_ref()) => name.as_str(),
        _ => return None,
    })
}

/// The effective boolean value of a lowered expression.
fn truth(expression: Expression) -> Expression {
    use Expression as E;
    let is_boolean = match &expression {
        E::Or(..) | E::And(..) | E::Not(_) | E::SameTerm(..) | E::Bound(_) | E::Exists(_) => true,
        E::Literal(literal) => literal.datatype() == oxrdf::vocab::xsd::BOOLEAN,
        E::FunctionCall(Function::Custom(function), arguments) if *function == CALL => {
            let tests = ["truth", "=", "<", "<=", ">", ">=", "IN", "sameTerm", "REGEX"];
            matches!(&arguments[0], E::NamedNode(operation) if tests.contains(&operation.as_str()))
        }
        _ => false,
    };
    if is_boolean { expression } else { call("truth", [expression]) }
}

/// Makes an expression give [`ERROR`] where it would raise an error.
fn or_error(expression: Expression) -> Expression {
    match expression {
        Expression::NamedNode(_) | Expression::Literal(_) => expression,
        _ => Expression::Coalesce(vec![expression, ERROR.into_owned().into()]),
    }
}

fn call(operation: &str, operands: impl IntoIterator<Item = Expression>) -> Expression {
    let name = Expression::from(NamedNode::new_unchecked(operation));
    Expression::FunctionCall(
        Function::Custom(CALL.into()),
        [name].into_iter().chain(operands).collect(),
    )
}

fn replace_with(expression: &mut Expression, rewrite: impl FnOnce(Expression) -> Expression) {
    *expression = rewrite(replace(expression, Expression::Coalesce(Vec::new())));
}
