//! The formats in which events are posted.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use triplewire_engine::rules::External;
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::limits::{LimitExceeded, check_json};
use triplewire_sparql::term::Fields;

use super::{Rows, csv, lines};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    JsonLines,
    Csv,
    CloudEvent,
    CloudEvents,
}

/// Events that share the source and id of one CloudEvent, or that have none.
pub struct Posted {
    pub id: Option<[String; 2]>,
    pub events: Vec<Fields>,
}

pub enum Unreadable {
    Wrong(String),
    Limit(LimitExceeded),
}

impl From<String> for Unreadable {
    fn from(cause: String) -> Self {
        Self::Wrong(cause)
    }
}

impl Format {
    pub const NAMES: &str = "application/json, application/x-ndjson, text/csv, \
        application/cloudevents+json or application/cloudevents-batch+json";

    pub fn of(media_type: &str) -> Option<Self> {
        Some(match media_type.split(['/', ';']).nth(1)?.trim().trim_start_matches("x-") {
            "cloudevents+json" => Self::CloudEvent,
            "cloudevents-batch+json" => Self::CloudEvents,
            "ndjson" | "jsonl" | "jsonlines" | "json-lines" => Self::JsonLines,
            "csv" | "tab-separated-values" => Self::Csv,
            name if name == "json" || name.ends_with("+json") => Self::Json,
            _ => return None,
        })
    }

    /// Reads all events of a body, or none if any is wrong.
    pub fn read(self, text: &str, rule: &External) -> Result<Vec<Posted>, Unreadable> {
        let json = || {
            check_json(text.as_bytes()).map_err(Unreadable::Limit)?;
            serde_json::from_str::<Json>(text)
                .map_err(|error| Unreadable::Wrong(format!("the body is not JSON: {error}")))
        };
        let events = match self {
            Self::Json => rule.read_all(&json()?)?,
            Self::JsonLines => all(lines::read(text.as_bytes(), rule.clone()))?,
            Self::Csv => all(csv::read(text.as_bytes(), rule.clone())?)?,
            Self::CloudEvent => return Ok(vec![cloud_event(&json()?, rule)?]),
            Self::CloudEvents => {
                let Json::Array(batch) = json()? else {
                    return Err(Unreadable::Wrong("a batch must be a JSON array".into()));
                };
                let read = |(event, number)| {
                    cloud_event(event, rule).map_err(|it| match it {
                        Unreadable::Wrong(cause) => format!("CloudEvent {number}: {cause}").into(),
                        excess => excess,
                    })
                };
                return batch.iter().zip(1..).map(read).collect();
            }
        };
        Ok(vec![Posted { id: None, events }])
    }
}

fn all(rows: Rows<'_>) -> Result<Vec<Fields>, Unreadable> {
    let mut budget = Budget::open();
    rows.map(|row| budget.check().map_err(Unreadable::Limit).and(Ok(row?.1))).collect()
}

fn cloud_event(event: &Json, rule: &External) -> Result<Posted, Unreadable> {
    let attribute = |name: &str| event[name].as_str();
    let decoded = attribute("data_base64").map(|data| {
        let bytes = BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("data_base64 is not base64: {error}"))?;
        String::from_utf8(bytes).map_err(|error| format!("data_base64 is not UTF-8: {error}"))
    });
    let decoded = decoded.transpose()?;
    let mut posted = Posted::cloud_event(
        attribute,
        attribute("datacontenttype"),
        decoded.as_deref().or(attribute("data")),
        rule,
    )?;
    if !matches!(event["data"], Json::Null | Json::String(_)) {
        posted.events = rule.read_all(&event["data"])?;
    }
    Ok(posted)
}

impl Posted {
    /// Reads a CloudEvent whose data is text, or that has none.
    pub fn cloud_event<'a>(
        attribute: impl Fn(&str) -> Option<&'a str>,
        media_type: Option<&str>,
        data: Option<&str>,
        rule: &External,
    ) -> Result<Self, Unreadable> {
        let required = |name| {
            attribute(name)
                .filter(|it| !it.is_empty())
                .ok_or(format!("the CloudEvent has no {name}"))
        };
        let (version, source, id, _) =
            (required("specversion")?, required("source")?, required("id")?, required("type")?);
        if version != "1.0" {
            return Err(format!("the CloudEvent's specversion is {version:?}, not 1.0").into());
        }
        let events = match (data, media_type.map_or(Some(Format::Json), Format::of)) {
            (None | Some(""), _) => vec![Fields::default()],
            (Some(data), Some(format @ (Format::Json | Format::JsonLines | Format::Csv))) => {
                format.read(data, rule)?.into_iter().flat_map(|posted| posted.events).collect()
            }
            _ => {
                return Err(Unreadable::Wrong(
                    "the CloudEvent's data must be JSON, JSON Lines or CSV".into(),
                ));
            }
        };
        Ok(Self { id: Some([source.into(), id.into()]), events })
    }
}
