//! A firing as a structured CloudEvent.

use serde_json::{Value as Json, json};

use crate::engine::Firing;
use crate::event::{Cause, Fields, json};

/// The id of a firing. Recovery gives the firing the same number, and so the same id.
pub fn firing_id(directory: &str, number: u64) -> String {
    format!("{directory}-{number}")
}

pub fn cloud_event(directory: &str, firing: &Firing<'_>) -> String {
    let event = firing.event;
    let mut data = json!({
        "rule": event.rule,
        "fields": json::plain(&event.fields),
        "bindings": json::bindings(&event.fields),
        "causes": Json::from_iter(event.causes.iter().map(cause)),
    });
    if let Some(stage) = firing.stage {
        data["stage"] = stage.into();
    }
    if let Some(write) = &event.write {
        data["commit"] = write.commit.into();
        data["origin"] = (*write.origin).into();
    }
    if let Some(quads) = &event.quads {
        let list = |quads: &[Fields]| quads.iter().map(json::bindings).collect();
        data["inserted"] = list(&quads.inserted);
        data["deleted"] = list(&quads.deleted);
    }
    let mut envelope = json!({
        "specversion": "1.0",
        "id": firing_id(directory, firing.number),
        "source": format!("urn:triplewire:{directory}"),
        "type": firing.rule.iri,
        "time": event.time.to_string(),
        "datacontenttype": "application/json",
    });
    envelope["data"] = data;
    envelope.to_string()
}

fn cause(cause: &Cause) -> Json {
    let mut json = json!({"rule": cause.rule, "time": cause.time.to_string()});
    if let Some(commit) = cause.commit {
        json["commit"] = commit.into();
    }
    json["fields"] = json::plain(&cause.fields);
    json
}
