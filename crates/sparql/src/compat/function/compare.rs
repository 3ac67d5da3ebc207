//! Equality, order and truth, as in sections 17.2.2 and 17.3 of the standard.

use std::cmp::Ordering;

use oxrdf::vocab::xsd;
use oxrdf::{LiteralRef, Term, TermRef};
use spareval::ExpressionTerm;

use super::string;
use super::temporal::{self, Temporal};
use crate::term::Number;
use crate::term::json::{XSD, integer_range};
use crate::term::numeric::Numeric;

/// What a literal stands for.
pub enum LiteralValue<'a> {
    Numeric(Numeric),
    Boolean(bool),
    /// A string, with its language tag if it has one.
    String(LiteralRef<'a>),
    Temporal(Temporal),
    /// The literal's datatype is not known, or does not allow its lexical form.
    Unknown,
}

impl<'a> LiteralValue<'a> {
    pub fn of(literal: LiteralRef<'a>) -> Self {
        if let Some(text) = string(literal.into()) {
            return Self::String(text);
        }
        if let (xsd::BOOLEAN, Ok(flag)) = (literal.datatype(), literal.value().parse()) {
            return Self::Boolean(flag);
        }
        if let Some(number) = Numeric::of(literal.into()) {
            return Self::Numeric(number);
        }
        match ExpressionTerm::from(Term::from(literal)) {
            ExpressionTerm::BooleanLiteral(flag) => Self::Boolean(flag.into()),
            other => Temporal::of(other).map_or(Self::Unknown, Self::Temporal),
        }
    }
}

pub fn effective_boolean_value(term: TermRef<'_>) -> Option<bool> {
    let TermRef::Literal(literal) = term else { return None };
    match LiteralValue::of(literal) {
        LiteralValue::Boolean(flag) => Some(flag),
        LiteralValue::String(text) => Some(!text.value().is_empty()),
        LiteralValue::Numeric(number) => {
            Some(number.compare(&Number::Integer(0).into()).is_some_and(Ordering::is_ne))
        }
        LiteralValue::Temporal(_) => None,
        LiteralValue::Unknown => {
            let datatype = literal.datatype();
            let is_integer = datatype.as_str().strip_prefix(XSD).and_then(integer_range).is_some();
            let others = [xsd::BOOLEAN, xsd::DECIMAL, xsd::FLOAT, xsd::DOUBLE];
            (is_integer || others.contains(&datatype)).then_some(false)
        }
    }
}

/// Values of two known kinds are unequal, where the standard would also allow an error.
pub fn equals(a: TermRef<'_>, b: TermRef<'_>) -> Option<bool> {
    let (a, b) = match (a, b) {
        (TermRef::Literal(a), TermRef::Literal(b)) => (a, b),
        (TermRef::Triple(a), TermRef::Triple(b))
            if a.subject == b.subject && a.predicate == b.predicate =>
        {
            return equals(a.object.as_ref(), b.object.as_ref());
        }
        _ => return Some(a == b),
    };
    if a.language().is_some() || b.language().is_some() {
        return Some(a.value() == b.value() && have_same_language(a, b));
    }
    match (LiteralValue::of(a), LiteralValue::of(b)) {
        (LiteralValue::Unknown, _) | (_, LiteralValue::Unknown) => (a == b).then_some(true),
        (a, b) => Some(order_of_values(a, b) == Some(Some(Ordering::Equal))),
    }
}

/// Gives `None` for terms that cannot be compared, and `Some(None)` if one of two numbers is NaN.
pub fn order(a: TermRef<'_>, b: TermRef<'_>) -> Option<Option<Ordering>> {
    let (TermRef::Literal(a), TermRef::Literal(b)) = (a, b) else { return None };
    order_of_values(LiteralValue::of(a), LiteralValue::of(b))
}

fn order_of_values(a: LiteralValue<'_>, b: LiteralValue<'_>) -> Option<Option<Ordering>> {
    match (a, b) {
        (LiteralValue::Numeric(a), LiteralValue::Numeric(b)) => Some(a.compare(&b)),
        (LiteralValue::Boolean(a), LiteralValue::Boolean(b)) => Some(Some(a.cmp(&b))),
        (LiteralValue::String(a), LiteralValue::String(b)) if have_same_language(a, b) => {
            Some(Some(a.value().cmp(b.value())))
        }
        (LiteralValue::Temporal(a), LiteralValue::Temporal(b)) => temporal::order(a, b).map(Some),
        _ => None,
    }
}

fn have_same_language(a: LiteralRef<'_>, b: LiteralRef<'_>) -> bool {
    a.language().unwrap_or_default().eq_ignore_ascii_case(b.language().unwrap_or_default())
        && a.direction() == b.direction()
}
