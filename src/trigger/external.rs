//! Turns posted JSON into the events of an External rule.

use serde_json::Value as Json;

use crate::event::{Event, Fields, Time, Value, json};
use crate::rules::{External, Kind, RuleSet, nearest};

#[derive(Debug, thiserror::Error)]
pub enum EventError {
    #[error("no External rule is named {name:?}{hint}")]
    NoSuchRule { name: String, hint: String },
    #[error("{0}")]
    Invalid(String),
}

/// Gives one event for an object and one for each item of an array, or none if any is wrong.
pub fn external_events(
    rules: &RuleSet,
    name: &str,
    posted: &Json,
    time: Time,
) -> Result<Vec<Event>, EventError> {
    let Some((rule, Kind::External(external))) = rules.get(name).map(|rule| (rule, &rule.kind))
    else {
        let externals = rules.rules.iter().filter(|rule| matches!(rule.kind, Kind::External(_)));
        let like = nearest(name, externals.map(|rule| &*rule.name));
        let hint = like.map(|like| format!("; did you mean {like}?")).unwrap_or_default();
        return Err(EventError::NoSuchRule { name: name.into(), hint });
    };
    let objects = posted.as_array().map_or(std::slice::from_ref(posted), Vec::as_slice);
    let events = objects.iter().zip(1..).map(|(object, number)| match fields(external, object) {
        Ok(fields) => Ok(Event::new(rule.name.clone(), time, fields)),
        Err(cause) => Err(EventError::Invalid(format!("event {number}: {cause}"))),
    });
    events.collect()
}

fn fields(external: &External, object: &Json) -> Result<Fields, String> {
    let object = object.as_object().ok_or("an event must be a JSON object")?;
    let fields = object.iter().filter_map(|(name, value)| {
        let (name, datatype) = match external.fields.get_key_value(name.as_str()) {
            Some((name, datatype)) => (name.clone(), datatype.as_ref()),
            None if external.fields.is_empty() => (name.as_str().into(), None),
            None => return None,
        };
        let term = json::term(value, datatype).map_err(|cause| format!("field {name:?}: {cause}"));
        term.map(|term| term.map(|term| (name, Value::new(term)))).transpose()
    });
    fields.collect()
}
