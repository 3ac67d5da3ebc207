//! The operators and functions that Triplewire computes in place of the evaluator.
//!
//! The evaluator turns each literal into a value before any function sees it, so `STR(1.50)` would
//! be `"1.5"`. It also departs from the standard in comparisons, casts, regular expressions and
//! large numbers. So literals reach it [sealed](seal), and [`lower`] replaces those operations by
//! calls of one function of ours. The evaluator keeps the logic, the dates and the plain strings.

mod aggregate;
mod cast;
pub mod compare;
mod lower;
pub mod math;
pub mod regex;
pub mod seal;
mod temporal;

use oxrdf::vocab::{rdf, xsd};
use oxrdf::{BlankNode, Literal, LiteralRef, NamedNodeRef, Term, TermRef};
use spareval::QueryEvaluator;

use crate::order::Ranked;
use crate::term::numeric::{Numeric, Rounding};
use crate::term::{Operator, Value, lexical};
pub use cast::is_cast;
pub use lower::{blank_node, lower, operation_of, takes_values};

/// The one custom function. Its first argument names the operation. No parser gives an IRI with a
/// space, so no request can call it.
const CALL: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our operation");
/// Stands for an operand that is an error, where that must not make the whole call one.
const ERROR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("an error");

pub fn evaluator() -> QueryEvaluator {
    let evaluator = QueryEvaluator::new().with_custom_function(CALL.into(), |arguments| {
        let [Term::NamedNode(operation), operands @ ..] = arguments else { return None };
        if operands.iter().any(Term::is_triple) {
            let opened = Vec::from_iter(operands.iter().cloned().map(seal::unseal));
            return call(operation.as_str(), &Vec::from_iter(opened.iter().map(Term::as_ref)));
        }
        call(operation.as_str(), &Vec::from_iter(operands.iter().map(seal::open)))
    });
    aggregate::register(evaluator)
}

/// Computes an operation. It gives nothing for an error in the sense of SPARQL.
pub fn call(operation: &str, operands: &[TermRef<'_>]) -> Option<Term> {
    use TermRef::{Literal as Lit, NamedNode as Iri};
    let flag = |holds: bool| Some(Literal::from(holds).into());
    let rounded = |term, rounding| Some(Numeric::of(term)?.round(rounding)?.into());
    match (operation, operands) {
        ("truth", &[a]) => flag(compare::effective_boolean_value(a)?),
        ("=", &[a, b]) => flag(compare::equals(a, b)?),
        ("<", &[a, b]) => flag(compare::order(a, b)?.is_some_and(|order| order.is_lt())),
        ("<=", &[a, b]) => flag(compare::order(a, b)?.is_some_and(|order| order.is_le())),
        (">", &[a, b]) => flag(compare::order(a, b)?.is_some_and(|order| order.is_gt())),
        (">=", &[a, b]) => flag(compare::order(a, b)?.is_some_and(|order| order.is_ge())),
        ("IN", &[a, ref list @ ..]) => flag(is_in(a, list)?),
        ("sameTerm", &[a, b]) => flag(a == b),

        ("+", &[a, b]) => arithmetic(a, Operator::Add, b),
        ("-", &[a, b]) => arithmetic(a, Operator::Subtract, b),
        ("*", &[a, b]) => arithmetic(a, Operator::Multiply, b),
        ("/", &[a, b]) => arithmetic(a, Operator::Divide, b),
        ("+", &[a]) => Numeric::of(a).map(Term::from).or_else(|| temporal::signed(a, false)),
        ("-", &[a]) => match Numeric::of(a) {
            Some(number) => Some(number.negate()?.into()),
            None => temporal::signed(a, true),
        },
        ("ABS", &[a]) => Some(Numeric::of(a)?.absolute()?.into()),
        ("CEIL", &[a]) => rounded(a, Rounding::Up),
        ("FLOOR", &[a]) => rounded(a, Rounding::Down),
        ("ROUND", &[a]) => rounded(a, Rounding::Nearest),
        ("isNumeric", &[a]) => flag(Numeric::of(a).is_some()),

        ("STR", &[Iri(iri)]) => Some(Literal::from(iri.as_str()).into()),
        ("STR", &[Lit(literal)]) => Some(Literal::from(literal.value()).into()),
        ("DATATYPE", &[Lit(literal)]) => Some(literal.datatype().into()),
        ("STRDT", &[text, Iri(datatype)])
            if ![rdf::LANG_STRING, rdf::DIR_LANG_STRING].contains(&datatype) =>
        {
            Some(seal::seal(Literal::new_typed_literal(simple_string(text)?, datatype).into()))
        }
        ("STRLANG", &[text, tag]) => {
            lexical::tagged(simple_string(text)?, simple_string(tag)?).ok().map(Term::from)
        }
        ("SUBSTR", &[text, start, ref length @ ..]) => substring(text, start, length.first()),
        ("REGEX", &[text, pattern, ref options @ ..]) => {
            flag(regex::of_operands(pattern, options)?.is_match(string(text)?.value())?)
        }
        ("REPLACE", &[text, pattern, replacement, ref options @ ..]) => {
            let text = string(text)?;
            let regex = regex::of_operands(pattern, options)?;
            Some(with_language_of(text, regex.replace(text.value(), simple_string(replacement)?)?))
        }
        ("cast", &[a, Iri(datatype)]) => cast::cast(a, datatype),

        // The evaluator's `IRI` resolves a relative one, and refuses those that only fit the grammar.
        ("absolute IRI", &[a]) => match simple_string(a).map(lexical::iri) {
            Some(Ok(iri)) => Some(iri.into()),
            _ => Some(a.into()),
        },
        ("blank node", &[Lit(label)]) => Some(BlankNode::new_unchecked(label.value()).into()),
        ("open", &[a]) => Some(a.into()),
        ("seal", &[a]) => Some(seal::seal(a.into())),
        ("sort key", &[a]) => Some(Literal::from(Ranked::from(Value::new(a)).sort_key()).into()),
        _ => math::call(operation, operands),
    }
}

/// Whether the evaluator has the function with this IRI.
pub fn is_known_function(function: NamedNodeRef<'_>) -> bool {
    is_cast(function) || math::is_math(function)
}

/// The operator `IN`.
fn is_in(term: TermRef<'_>, list: &[TermRef<'_>]) -> Option<bool> {
    let mut result = Some(false);
    for &member in list {
        match compare::equals(term, member).filter(|_| member != ERROR.into()) {
            Some(true) => return Some(true),
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn arithmetic(a: TermRef<'_>, operator: Operator, b: TermRef<'_>) -> Option<Term> {
    match (Numeric::of(a), Numeric::of(b)) {
        (Some(a), Some(b)) => a.apply(operator, &b).map(Term::from),
        _ => temporal::apply(a, operator, b),
    }
}

/// A string with or without a language tag.
pub fn string(term: TermRef<'_>) -> Option<LiteralRef<'_>> {
    let TermRef::Literal(literal) = term else { return None };
    (literal.datatype() == xsd::STRING || literal.language().is_some()).then_some(literal)
}

pub fn simple_string(term: TermRef<'_>) -> Option<&str> {
    string(term).filter(|literal| literal.language().is_none()).map(LiteralRef::value)
}

/// A string with the language tag of another.
pub fn with_language_of(model: LiteralRef<'_>, text: String) -> Term {
    match lexical::full_tag(model) {
        Some(tag) => lexical::with_full_tag(text, &tag).into(),
        None => Literal::from(text).into(),
    }
}

/// XPath's `fn:substring`, whose positions count from 1 and are rounded.
fn substring(text: TermRef<'_>, start: TermRef<'_>, length: Option<&TermRef<'_>>) -> Option<Term> {
    let whole = |term| Some(Numeric::of(term)?.round(Rounding::Nearest)?.double());
    let text = string(text)?;
    let start = whole(start)?;
    let end = match length {
        Some(length) => start + whole(*length)?,
        None => f64::INFINITY,
    };
    let first = start.max(1.0);
    let count = if start.is_nan() { 0.0 } else { end - first };
    let characters = text.value().chars().skip(first as usize - 1).take(count as usize);
    Some(with_language_of(text, characters.collect()))
}
