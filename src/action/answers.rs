//! Turns the values of a reply into fields, as `ev:answer` says.

use oxrdf::Literal;
use serde_json::Value as Json;
use triplewire_engine::rules::AnswerField;
use triplewire_sparql::term::{Fields, Name, Value, json};

use super::error::{DeliveryError, Result};
use super::io::ConditionIo;
use crate::config::ANSWER_ROWS;

/// Gives one row, or with arrays one for each of their positions. A single value is in every row.
pub fn rows(fields: &[AnswerField], find: impl Fn(&AnswerField) -> Json) -> Result<Vec<Fields>> {
    let values = Vec::from_iter(fields.iter().map(find));
    let lengths = values.iter().map(|value| value.as_array().map_or(1, Vec::len));
    let count = lengths.max().unwrap_or(1);
    if count > ANSWER_ROWS {
        let message = format!("the reply has more than the limit of {ANSWER_ROWS} items");
        return Err(DeliveryError::permanent(message));
    }
    let row = |index: usize| {
        let cells = fields.iter().zip(&values).map(|(field, value)| {
            cell(field, if value.is_array() { &value[index] } else { value })
        });
        cells.filter_map(Result::transpose).collect()
    };
    (0..count).map(row).collect()
}

/// An array, or an object that is no JSON-LD value, becomes its JSON text.
fn cell(field: &AnswerField, value: &Json) -> Result<Option<(Name, Value)>> {
    let is_term = !value.is_array()
        && (!value.is_object() || value.get("@id").or(value.get("@value")).is_some());
    let value = if is_term { value } else { &value.to_string().into() };
    let term = json::term(value, field.datatype().as_ref())
        .map_err(|cause| DeliveryError::permanent(format!("the answer {}: {cause}", field.name)))?;
    Ok(term.map(|term| (field.name.clone(), Value::new(term))))
}

/// A reply may repeat a secret in any encoding, so secrets are looked for once it is decoded.
pub fn hide_secrets(io: &impl ConditionIo, rows: Result<Vec<Fields>>) -> Result<Vec<Fields>> {
    let rows = rows.map_err(|error| DeliveryError { error: io.hide(error.error), ..error })?;
    let hide = |(name, value): (&Name, &Value)| match io.hide(value.text()) {
        text if text == value.text() => (name.clone(), value.clone()),
        text => (name.clone(), Value::new(Literal::from(text))),
    };
    Ok(rows.iter().map(|row| row.iter().map(hide).collect()).collect())
}
