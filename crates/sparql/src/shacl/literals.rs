//! What SHACL's constraints ask of a single term.

use std::cmp::Ordering;
use std::str::FromStr;

use oxrdf::vocab::xsd;
use oxrdf::{LiteralRef, NamedNodeRef, Term, TermRef};
use oxsdatatypes::{Date, DateTime, Time};

use crate::compat::function::compare::{self, LiteralValue};
use crate::is_cast;
use crate::term::{Value, json, lexical};

/// Whether the literal's datatype allows its lexical form. Any form will do for a datatype that is not known.
pub fn is_well_formed(literal: LiteralRef<'_>) -> bool {
    let text = literal.value();
    match literal.datatype() {
        xsd::ANY_URI => true,
        xsd::DATE_TIME => DateTime::from_str(&with_short_fraction(text)).is_ok(),
        xsd::TIME => Time::from_str(&with_short_fraction(text)).is_ok(),
        xsd::DATE_TIME_STAMP => DateTime::from_str(&with_short_fraction(text))
            .is_ok_and(|time| time.timezone_offset().is_some()),
        xsd::BASE_64_BINARY => {
            let signs = text.replace(' ', "");
            let digits = signs.trim_end_matches('=');
            signs.len().is_multiple_of(4)
                && signs.len() - digits.len() <= 2
                && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        }
        xsd::NORMALIZED_STRING => !text.contains(['\t', '\n', '\r']),
        xsd::TOKEN => {
            !text.contains(['\t', '\n', '\r'])
                && !text.contains("  ")
                && text.trim_matches(' ') == text
        }
        xsd::NMTOKEN => is_name_token(text),
        xsd::NAME => is_name(text),
        xsd::NC_NAME => is_name(text) && !text.contains(':'),
        xsd::HEX_BINARY => {
            text.len().is_multiple_of(2) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
        xsd::LANGUAGE => lexical::check_language_tag(text).is_ok(),
        datatype => {
            !is_cast(datatype) || !matches!(LiteralValue::of(literal), LiteralValue::Unknown)
        }
    }
}

/// Whether a store may keep the values of a datatype under the one that it is derived from.
pub fn is_derived(datatype: NamedNodeRef<'_>) -> bool {
    let name = datatype.as_str().strip_prefix(json::XSD).unwrap_or_default();
    name == "dateTimeStamp" || (name != "integer" && json::integer_range(name).is_some())
}

/// Seconds may have more places than the library takes.
fn with_short_fraction(text: &str) -> String {
    let Some((whole, rest)) = text.split_once('.') else { return text.into() };
    let zone = rest.trim_start_matches(|character: char| character.is_ascii_digit());
    format!("{whole}.{}{zone}", &rest[..(rest.len() - zone.len()).min(9)])
}

/// XML allows nearly all characters beyond ASCII in a name.
fn is_name_token(text: &str) -> bool {
    let is_allowed = |character: char| {
        !character.is_ascii() || character.is_alphanumeric() || "_:.-".contains(character)
    };
    !text.is_empty() && text.chars().all(is_allowed)
}

fn is_name(text: &str) -> bool {
    is_name_token(text)
        && !text.starts_with(|first: char| first.is_ascii_digit() || ".-".contains(first))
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
