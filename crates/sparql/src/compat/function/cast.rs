//! The casts to the types of XML Schema, as in section 19 of XPath's Functions and Operators.

use oxrdf::vocab::xsd;
use oxrdf::{Literal, LiteralRef, NamedNodeRef, Term, TermRef};
use oxsdatatypes::{Date, DateTime, GDay, GMonth, GMonthDay, GYear, GYearMonth, Time};
use spareval::ExpressionTerm;

use super::compare::{LiteralValue, effective_boolean_value};
use super::seal;
use super::temporal::Temporal;
use crate::term::json::{XSD, integer_range};
use crate::term::numeric::{Numeric, parse_decimal};
use crate::term::{Number, Width};

/// The types that can be cast to, beside those of integers.
const TYPES: &str = "string boolean decimal float double anyURI dateTime date time gYear gYearMonth \
    gMonth gMonthDay gDay duration yearMonthDuration dayTimeDuration";

/// Whether the function with this IRI is a cast to a type of XML Schema.
pub fn is_cast(function: NamedNodeRef<'_>) -> bool {
    function.as_str().strip_prefix(XSD).is_some_and(|name| {
        integer_range(name).is_some() || TYPES.split(' ').any(|known| known == name)
    })
}

pub fn cast(term: TermRef<'_>, target: NamedNodeRef<'_>) -> Option<Term> {
    let literal = match term {
        TermRef::Literal(literal) => literal,
        TermRef::NamedNode(iri) if target == xsd::STRING || target == xsd::ANY_URI => {
            return Some(Literal::new_typed_literal(iri.as_str(), target).into());
        }
        _ => return None,
    };
    if target == xsd::STRING {
        return Some(Literal::from(to_string(literal)).into());
    }
    let source = match literal.datatype() {
        xsd::STRING => LiteralRef::new_typed_literal(
            literal.value().trim_matches([' ', '\t', '\r', '\n']),
            target,
        ),
        _ => literal,
    };
    match LiteralValue::of(source) {
        LiteralValue::Numeric(_) | LiteralValue::Boolean(_) if target == xsd::BOOLEAN => {
            Some(Literal::from(effective_boolean_value(source.into())?).into())
        }
        LiteralValue::Numeric(number) => to_number(number, target),
        LiteralValue::Boolean(flag) => to_number(Number::Integer(flag.into()).into(), target),
        LiteralValue::Temporal(_) if source.datatype() == target => Some(source.into()),
        LiteralValue::Temporal(value) => to_temporal(value, target).map(Term::from),
        LiteralValue::Unknown if source.datatype() == xsd::ANY_URI && target == xsd::ANY_URI => {
            Some(source.into())
        }
        LiteralValue::String(_) | LiteralValue::Unknown => None,
    }
}

/// The canonical form of a value. Any other literal gives its lexical form.
fn to_string(literal: LiteralRef<'_>) -> String {
    let canonical: Term = match LiteralValue::of(literal) {
        LiteralValue::Numeric(Numeric::Small(Number::Float(float)))
            if is_scientific(float.into()) =>
        {
            return scientific(format!("{float:E}"));
        }
        LiteralValue::Numeric(Numeric::Small(Number::Double(double))) if is_scientific(double) => {
            return scientific(format!("{double:E}"));
        }
        LiteralValue::Numeric(number) => number.into(),
        LiteralValue::Boolean(_) | LiteralValue::Temporal(_) => {
            ExpressionTerm::from(Term::from(literal)).into()
        }
        LiteralValue::String(_) | LiteralValue::Unknown => literal.into(),
    };
    lexical_form(canonical)
}

fn is_scientific(number: f64) -> bool {
    number.is_finite() && number != 0.0 && !(0.000_001..1_000_000.0).contains(&number.abs())
}

/// XPath writes at least one digit after the point.
fn scientific(text: String) -> String {
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

fn to_number(number: Numeric, target: NamedNodeRef<'_>) -> Option<Term> {
    let is_floating = number.width() >= Width::Float;
    match target {
        xsd::DOUBLE => Some(Number::Double(number.double()).into()),
        xsd::FLOAT if is_floating => Some(Number::Float(number.double() as f32).into()),
        xsd::FLOAT => Number::rounded(&number.exact()?, Width::Float).map(Term::from),
        // A double gives the shortest decimal that is that double, so 0.1e0 gives 0.1.
        xsd::DECIMAL => {
            let exact = parse_decimal(&lexical_form(number.into()))?;
            Numeric::from_exact(exact, Width::Decimal).map(Term::from)
        }
        _ => {
            integer_range(target.as_str().strip_prefix(XSD)?)?;
            let integer = Numeric::from_exact(number.exact()?, Width::Integer)?;
            let typed =
                Term::from(Literal::new_typed_literal(lexical_form(integer.into()), target));
            Numeric::of(typed.as_ref()).map(|_| seal::seal(typed))
        }
    }
}

fn to_temporal(value: Temporal, target: NamedNodeRef<'_>) -> Option<Literal> {
    let instant = match value {
        Temporal::DateTime(instant) if target == xsd::TIME => {
            return Some(Time::from(instant).into());
        }
        Temporal::DateTime(instant) => instant,
        Temporal::Date(date) => DateTime::try_from(date).ok()?,
        Temporal::Duration(length, _) => return to_duration(length, target),
        _ => return None,
    };
    let date = Date::try_from(instant).ok()?;
    Some(match target {
        xsd::DATE_TIME => instant.into(),
        xsd::DATE => date.into(),
        xsd::G_YEAR => GYear::try_from(date).ok()?.into(),
        xsd::G_YEAR_MONTH => GYearMonth::from(date).into(),
        xsd::G_MONTH => GMonth::from(date).into(),
        xsd::G_MONTH_DAY => GMonthDay::from(date).into(),
        xsd::G_DAY => GDay::from(date).into(),
        _ => return None,
    })
}

/// A narrower type keeps its own part of the duration.
fn to_duration(length: oxsdatatypes::Duration, target: NamedNodeRef<'_>) -> Option<Literal> {
    let months = oxsdatatypes::YearMonthDuration::new(length.years() * 12 + length.months());
    match target {
        xsd::DURATION => Some(length.into()),
        xsd::YEAR_MONTH_DURATION => Some(months.into()),
        xsd::DAY_TIME_DURATION => {
            oxsdatatypes::DayTimeDuration::try_from(length.checked_sub(months)?)
                .ok()
                .map(Literal::from)
        }
        _ => None,
    }
}

fn lexical_form(term: Term) -> String {
    Literal::try_from(term).map(|literal| literal.destruct().0).unwrap_or_default()
}
