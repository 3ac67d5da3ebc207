//! Converts one value to the term of its field. Dates are read alike in every format.

use oxrdf::vocab::{rdf, xsd};
use oxrdf::{Literal, NamedNode, Term};
use serde_json::Value as Json;
use triplewire_engine::rules::ExternalField;
use triplewire_sparql::term::dates::{self, AmbiguousDate};
use triplewire_sparql::term::{Time, json};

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

pub fn of_json(value: &Json, field: &ExternalField) -> Result<Option<Term>, ValueError> {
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

/// Reads text that has no types of its own. White space alone is no value.
pub fn of_text(whole: &str, field: &ExternalField) -> Result<Option<Term>, ValueError> {
    let text = whole.trim();
    let value = match field.datatype.as_ref().map(NamedNode::as_ref) {
        _ if text.is_empty() => Json::Null,
        None => json::guess(text),
        Some(xsd::STRING) => whole.into(),
        Some(xsd::BOOLEAN) => text.to_lowercase().into(),
        Some(_) => text.into(),
    };
    of_json(&value, field)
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
