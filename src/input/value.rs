//! Converts one value to the term of its field. Dates are read alike in every format.

use oxrdf::vocab::{rdf, xsd};
use oxrdf::{Literal, NamedNode, NamedNodeRef, Term};
use serde_json::Value as Json;
use triplewire_engine::rules::ExternalField;
use triplewire_sparql::term::dates::{self, AmbiguousDate};
use triplewire_sparql::term::{Number, Time, Value, json};

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error(transparent)]
    Term(#[from] json::ValueError),
    #[error(transparent)]
    AmbiguousDate(#[from] AmbiguousDate),
    #[error("{text:?} does not have the ev:format {format:?}")]
    Format { text: String, format: String },
    #[error(
        "{0:?} may be thousands or a fraction; write numbers without a sign for thousands, and with one decimal sign"
    )]
    AmbiguousNumber(String),
}

pub fn of_json(value: &Json, field: &ExternalField) -> Result<Option<Value>, ValueError> {
    let common = match value {
        Json::String(text) if has_none_or(field, xsd::STRING) => Some(text.as_str().into()),
        Json::Number(number) => integer(number.as_str(), field),
        _ => None,
    };
    common.map_or_else(|| Ok(term_of_json(value, field)?.map(Value::new)), |value| Ok(Some(value)))
}

/// Reads text that has no types of its own. White space alone is no value.
pub fn of_text(whole: &str, field: &ExternalField) -> Result<Option<Value>, ValueError> {
    let text = whole.trim();
    let is_word = field.datatype.is_none()
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !["true", "false"].iter().any(|flag| text.eq_ignore_ascii_case(flag));
    let common = if is_word { Some(text.into()) } else { integer(text, field) };
    common.map_or_else(|| Ok(term_of_text(whole, field)?.map(Value::new)), |value| Ok(Some(value)))
}

fn has_none_or(field: &ExternalField, datatype: NamedNodeRef<'_>) -> bool {
    field.datatype.as_ref().is_none_or(|own| *own == datatype)
}

/// An integer that is spelt as it prints, and so needs no literal to be made and checked.
fn integer(text: &str, field: &ExternalField) -> Option<Value> {
    let is_padded = text != "0" && text.trim_start_matches('-').starts_with(['0', '+']);
    let integer = text.parse().ok().filter(|_| !is_padded && has_none_or(field, xsd::INTEGER))?;
    Some(Number::Integer(integer).into())
}

fn term_of_json(value: &Json, field: &ExternalField) -> Result<Option<Term>, ValueError> {
    let datatype = field.datatype.as_ref();
    match (value, datatype.map(NamedNode::as_ref)) {
        (Json::Array(_) | Json::Object(_), Some(rdf::JSON)) if value.get("@value").is_none() => {
            Ok(Some(Literal::new_typed_literal(value.to_string(), rdf::JSON).into()))
        }
        (Json::String(text), _) if is_date(field) => date(text.trim(), field),
        (Json::Number(number), _) if is_date(field) => date(number.as_str(), field),
        _ => Ok(json::term(value, datatype)?),
    }
}

fn term_of_text(whole: &str, field: &ExternalField) -> Result<Option<Term>, ValueError> {
    let text = whole.trim();
    let value = match field.datatype.as_ref().map(NamedNode::as_ref) {
        _ if text.is_empty() => Json::Null,
        None => json::guess(text),
        Some(xsd::STRING) => whole.into(),
        Some(xsd::BOOLEAN) => text.to_lowercase().into(),
        Some(_) => text.into(),
    };
    term_of_json(&value, field)
}

pub fn is_date(field: &ExternalField) -> bool {
    let datatype = field.datatype.as_ref().map(NamedNode::as_ref);
    matches!(datatype, Some(xsd::DATE | xsd::DATE_TIME | xsd::DATE_TIME_STAMP))
}

/// XML Schema's own spelling is read beside any `ev:format`.
fn date(text: &str, field: &ExternalField) -> Result<Option<Term>, ValueError> {
    let has_time = field.datatype.as_ref().is_some_and(|datatype| *datatype != xsd::DATE);
    let lexical = match &field.format {
        Some(format) => match dates::formatted(text, format) {
            Some(time) if has_time => time,
            Some(time) => time.split('T').next().unwrap_or_default().into(),
            None if Time::of_date(text).is_some() => text.into(),
            None => return Err(ValueError::Format { text: text.into(), format: format.clone() }),
        },
        None if has_time => dates::date_time(text)?,
        None => dates::date(text)?,
    };
    let zoned = field.zone.as_ref().and_then(|zone| dates::in_zone(&lexical, zone));
    Ok(json::term(&zoned.unwrap_or(lexical).into(), field.datatype.as_ref())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_values_are_those_of_the_general_way() {
        let texts = "0|-0|+0|00|7|07|+7|-7|-07|--7| 7 |7.0|1e3|9223372036854775807|9223372036854775808|\
            -9223372036854775808||p1| p1 |true|TRUE|False|truer|null|e5|NaN|inf|é|a longer text|2026-01-01";
        let datatypes = [xsd::STRING, xsd::INTEGER, xsd::INT, xsd::DOUBLE, xsd::BOOLEAN, xsd::DATE];
        for datatype in datatypes.map(|datatype| Some(datatype.into())).into_iter().chain([None]) {
            let field = ExternalField { datatype, ..ExternalField::default() };
            let general =
                |term: Result<Option<Term>, _>| term.ok().map(|term| term.map(Value::new));
            for text in texts.split('|') {
                assert_eq!(
                    of_text(text, &field).ok(),
                    general(term_of_text(text, &field)),
                    "{text}"
                );
                for json in serde_json::from_str(text).into_iter().chain([Json::from(text)]) {
                    assert_eq!(
                        of_json(&json, &field).ok(),
                        general(term_of_json(&json, &field)),
                        "{json}"
                    );
                }
            }
        }
    }
}
