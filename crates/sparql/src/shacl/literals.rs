//! What SHACL's constraints ask of a single term.

use std::cmp::Ordering;
use std::str::FromStr;

use oxrdf::vocab::xsd;
use oxrdf::{LiteralRef, Term, TermRef};
use oxsdatatypes::{Date, DateTime, Time};

use crate::compat::function::compare::{self, LiteralValue};
use crate::is_cast;
use crate::term::{Value, lexical};

/// Whether the literal's datatype allows its lexical form. Any form will do for a datatype that is not known.
pub fn is_well_formed(literal: LiteralRef<'_>) -> bool {
    let text = literal.value();
    match literal.datatype() {
        xsd::ANY_URI => true,
        xsd::DATE_TIME_STAMP => {
            DateTime::from_str(text).is_ok_and(|time| time.timezone_offset().is_some())
        }
        xsd::HEX_BINARY => {
            text.len().is_multiple_of(2) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
        xsd::LANGUAGE => lexical::check_language_tag(text).is_ok(),
        datatype => {
            !is_cast(datatype) || !matches!(LiteralValue::of(literal), LiteralValue::Unknown)
        }
    }
}

/// SPARQL's order, except that a time without a zone has none, as in XML Schema.
pub fn order(left: TermRef<'_>, right: TermRef<'_>) -> Option<Ordering> {
    fn as_values<T: FromStr + PartialOrd>(left: &str, right: &str) -> Option<Ordering> {
        left.parse::<T>().ok()?.partial_cmp(&right.parse().ok()?)
    }
    let (TermRef::Literal(first), TermRef::Literal(second)) = (left, right) else { return None };
    match (first.datatype(), second.datatype()) {
        (xsd::DATE_TIME | xsd::DATE_TIME_STAMP, xsd::DATE_TIME | xsd::DATE_TIME_STAMP) => {
            as_values::<DateTime>(first.value(), second.value())
        }
        (xsd::DATE, xsd::DATE) => as_values::<Date>(first.value(), second.value()),
        (xsd::TIME, xsd::TIME) => as_values::<Time>(first.value(), second.value()),
        _ => compare::order(left, right).flatten(),
    }
}

/// SPARQL's `STR`.
pub fn text(value: &Value) -> Option<String> {
    (value.is_literal() || value.is_named_node()).then(|| value.text())
}

/// The language tag of a literal, in lower case.
pub fn language(value: &Value) -> Option<String> {
    let Term::Literal(literal) = value.shared()? else { return None };
    literal.language().map(str::to_ascii_lowercase)
}

/// SPARQL's `langMatches`, for a tag and a range in lower case.
pub fn language_matches(tag: &str, range: &str) -> bool {
    range == "*"
        || tag.strip_prefix(range).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}
