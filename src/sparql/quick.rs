//! Works out the commonest expressions directly, where the evaluator would plan a query for each.

use std::cmp::Ordering;

use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term, TermRef};
use spargebra::algebra::Expression as E;

use super::number::Operator;
use super::{Binding, Number};
use crate::event::Value;

/// The expression needs the evaluator.
pub struct Unknown;

/// `None` is an error in the sense of SPARQL.
type Outcome<T> = Result<Option<T>, Unknown>;
type Lookup<'a> = &'a dyn Fn(&str) -> Binding;

enum Operand<'e> {
    Flag(bool),
    Number(Number),
    Constant(TermRef<'e>),
    Field(Value),
}

pub fn value(expression: &E, lookup: Lookup<'_>) -> Outcome<Term> {
    match operand(expression, lookup)? {
        None => Ok(None),
        Some(Operand::Flag(flag)) => Ok(Some(Literal::from(flag).into())),
        Some(Operand::Number(number)) => Ok(Some(number.into())),
        Some(_) => Err(Unknown),
    }
}

pub fn truth(expression: &E, lookup: Lookup<'_>) -> Outcome<bool> {
    let compare = |a, b, is_wanted: fn(Ordering) -> bool| {
        both(a, b, lookup, |a, b| Ok(Some(is_wanted(a.compare(&b)?))))
    };
    // One operand with this value decides, even if the other is an error.
    let either = |a, b, decisive| match truth(a, lookup)? {
        first if first == Some(decisive) => Ok(first),
        first => Ok(truth(b, lookup)?.filter(|second| *second == decisive || first.is_some())),
    };
    match expression {
        E::And(a, b) => either(a, b, false),
        E::Or(a, b) => either(a, b, true),
        E::Not(inner) => Ok(truth(inner, lookup)?.map(|flag| !flag)),
        E::Bound(variable) => Ok(Some(matches!(lookup(variable.as_str()), Binding::Bound(_)))),
        E::Less(a, b) => compare(a, b, Ordering::is_lt),
        E::LessOrEqual(a, b) => compare(a, b, Ordering::is_le),
        E::Greater(a, b) => compare(a, b, Ordering::is_gt),
        E::GreaterOrEqual(a, b) => compare(a, b, Ordering::is_ge),
        E::Equal(a, b) => both(a, b, lookup, |a, b| match (a.term(), b.term()) {
            (Some(a), Some(b)) if !a.is_literal() || !b.is_literal() => Ok(Some(a == b)),
            _ => Ok(Some(a.compare(&b)?.is_eq())),
        }),
        _ => Err(Unknown),
    }
}

fn operand<'e>(expression: &'e E, lookup: Lookup<'_>) -> Outcome<Operand<'e>> {
    let apply = |a, operator, b| {
        both(a, b, lookup, |a, b| match (a, b) {
            (Operand::Number(a), Operand::Number(b)) => {
                Ok(a.apply(operator, b).map(Operand::Number))
            }
            _ => Err(Unknown),
        })
    };
    let number = |term: TermRef<'_>| Number::of(term).map(Operand::Number);
    match expression {
        E::NamedNode(iri) => Ok(Some(Operand::Constant(iri.into()))),
        E::Literal(it) => Ok(number(it.into()).or(Some(Operand::Constant(it.into())))),
        E::Variable(variable) => Ok(match lookup(variable.as_str()) {
            Binding::Bound(value) => number(value.as_ref()).or(Some(Operand::Field(value))),
            _ => None,
        }),
        E::Add(a, b) => apply(a, Operator::Add, b),
        E::Subtract(a, b) => apply(a, Operator::Subtract, b),
        E::Multiply(a, b) => apply(a, Operator::Multiply, b),
        E::Divide(a, b) => apply(a, Operator::Divide, b),
        _ => Ok(truth(expression, lookup)?.map(Operand::Flag)),
    }
}

fn both<'e, T>(
    a: &'e E,
    b: &'e E,
    lookup: Lookup<'_>,
    work: impl FnOnce(Operand<'e>, Operand<'e>) -> Outcome<T>,
) -> Outcome<T> {
    operand(a, lookup)?.zip(operand(b, lookup)?).map_or(Ok(None), |(a, b)| work(a, b))
}

impl Operand<'_> {
    fn term(&self) -> Option<TermRef<'_>> {
        match self {
            Self::Constant(term) => Some(*term),
            Self::Field(value) => Some(value.as_ref()),
            Self::Flag(_) | Self::Number(_) => None,
        }
    }

    fn string(&self) -> Option<&str> {
        let TermRef::Literal(literal) = self.term()? else { return None };
        (literal.datatype() == xsd::STRING).then(|| literal.value())
    }

    fn compare(&self, other: &Self) -> Result<Ordering, Unknown> {
        let order = match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.compare(*b),
            _ => self.string().zip(other.string()).map(|(a, b)| a.cmp(b)),
        };
        order.ok_or(Unknown)
    }
}
