//! Turns a reply into fields, as `ev:answer` says.

use serde_json::Value as Json;
use triplewire_engine::rules::Answer;
use triplewire_sparql::term::{Fields, Value, json};

use super::{DeliveryError, Result};
use crate::config::ANSWER_ROWS;

pub fn of_json(body: &str, answers: &[Answer]) -> Result<Vec<Fields>> {
    let reply = match body.trim() {
        body if body.is_empty() || answers.is_empty() => Json::Null,
        body => serde_json::from_str(body)
            .map_err(|error| DeliveryError::last(format!("the reply is not JSON: {error}")))?,
    };
    rows(answers, |answer| reply.pointer(&answer.path).cloned().unwrap_or_default())
}

/// Gives one row, or with arrays one for each of their positions. A single value is in every row.
pub fn rows(answers: &[Answer], find: impl Fn(&Answer) -> Json) -> Result<Vec<Fields>> {
    let found: Vec<_> = answers.iter().map(|answer| (answer, find(answer))).collect();
    let count =
        found.iter().filter_map(|(_, value)| Some(value.as_array()?.len())).max().unwrap_or(1);
    let count = count.max(found.iter().any(|(_, value)| !value.is_array()).into());
    if count > ANSWER_ROWS {
        return Err(DeliveryError::last(format!(
            "the reply has more than the limit of {ANSWER_ROWS} items"
        )));
    }
    let field = |answer: &Answer, value: &Json| {
        let is_term = !value.is_array()
            && (!value.is_object() || value.get("@id").or(value.get("@value")).is_some());
        let value = if is_term { value } else { &value.to_string().into() };
        let term = json::term(value, answer.datatype().as_ref());
        let term = term
            .map_err(|cause| DeliveryError::last(format!("the answer {}: {cause}", answer.name)))?;
        Ok(term.map(|term| (answer.name.clone(), Value::new(term))))
    };
    let row = |index: usize| {
        let cells = found.iter().map(|(answer, value)| {
            field(answer, if value.is_array() { &value[index] } else { value })
        });
        cells.filter_map(Result::transpose).collect()
    };
    (0..count).map(row).collect()
}
