//! A firing as it is kept, and as a structured CloudEvent.

use std::fmt::Display;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use triplewire_engine::engine::{Firing, Occasion};
use triplewire_engine::event::{Cause, Event};
use triplewire_engine::rules::Rule;
use triplewire_sparql::term::{Fields, Name, Scope, json};

#[derive(Clone, Serialize, Deserialize)]
pub struct FiringRecord {
    #[serde(rename = "event")]
    pub event: Event,
    /// The IRI of the rule that fired.
    #[serde(rename = "iri")]
    pub iri: Name,
    #[serde(rename = "occasion")]
    pub occasion: Occasion,
    /// The fields that the event could have had.
    #[serde(rename = "declared")]
    pub declared: Arc<[Name]>,
    /// Sets the run of an action for a row, or after another action, apart from its firing.
    #[serde(rename = "part", default, skip_serializing_if = "Option::is_none")]
    pub part: Option<u64>,
}

impl From<&Firing<'_>> for FiringRecord {
    fn from(firing: &Firing<'_>) -> Self {
        Self {
            event: firing.event.clone(),
            iri: firing.rule.iri.clone(),
            occasion: firing.occasion,
            declared: firing.declared.clone(),
            part: None,
        }
    }
}

/// The id of a firing. Recovery gives the firing the same number, and so the same id.
pub fn firing_id(directory: &str, number: impl Display) -> String {
    format!("{directory}-{number}")
}

impl FiringRecord {
    /// An event of this rule that runs no action.
    pub fn of_event(rule: &Rule, event: Event) -> Self {
        Self {
            event,
            iri: rule.iri.clone(),
            occasion: Occasion::Fired,
            declared: [].into(),
            part: None,
        }
    }

    pub fn id(&self, directory: &str) -> String {
        let part = self.part.map(|part| format!("_{part}"));
        firing_id(directory, self.event.number) + &part.unwrap_or_default()
    }

    /// The number of the firing that the deliveries are filed under. A stage is no firing itself, so it
    /// takes the firing that started its instance.
    pub fn anchor(&self) -> u64 {
        let first = self.event.causes.first().filter(|_| self.occasion != Occasion::Fired);
        first.map_or(self.event.number, |cause| cause.number)
    }

    pub fn scope(&self) -> Scope {
        Scope { fields: self.event.fields.clone(), declared: self.declared.clone() }
    }

    /// The same firing with more fields. `names` are those that `row` could have had.
    pub fn with(&self, row: &Fields, names: impl IntoIterator<Item = Name>) -> Self {
        let mut wider =
            Self { declared: self.declared.iter().cloned().chain(names).collect(), ..self.clone() };
        wider.event.fields.merge(row);
        wider
    }

    pub fn cloud_event(&self, directory: &str) -> Json {
        let event = &self.event;
        let mut data = json!({
            "rule": event.rule,
            "fields": json::plain(&event.fields),
            "bindings": json::bindings(&event.fields),
            "causes": Json::from_iter(event.causes.iter().map(cause_json)),
        });
        add_stage(self.occasion, &mut data);
        if self.part.is_some() {
            data["firing"] = firing_id(directory, event.number).into();
        }
        if let Some(write) = &event.trace.write {
            data["commit"] = write.commit.into();
            if let Some(front) = write.front {
                data["frontEnd"] = front.get().into();
            }
            data["origin"] = (*write.origin).into();
            if let Some(user) = &write.user {
                data["user"] = (**user).into();
            }
        }
        for (name, list) in event.lists() {
            data[name] = list.iter().map(json::bindings).collect();
        }
        let mut envelope = json!({
            "specversion": "1.0",
            "id": self.id(directory),
            "source": format!("urn:triplewire:{directory}"),
            "type": self.iri,
            "time": event.time.to_string(),
            "datacontenttype": "application/json",
        });
        envelope["data"] = data;
        envelope
    }
}

fn add_stage(occasion: Occasion, data: &mut Json) {
    match occasion {
        Occasion::Fired => {}
        Occasion::Completed(stage) => data["stage"] = stage.into(),
        Occasion::TimedOut(stage) => {
            data["stage"] = stage.into();
            data["timedOut"] = true.into();
        }
    }
}

fn cause_json(cause: &Cause) -> Json {
    let mut json = json!({"rule": cause.rule, "time": cause.time.to_string()});
    if let Some(commit) = cause.commit {
        json["commit"] = commit.get().into();
    }
    if let Some(front) = cause.front {
        json["frontEnd"] = front.get().into();
    }
    json["fields"] = json::plain(&cause.fields);
    json
}
