//! The formats in which events are posted.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::{Encoding, UTF_8};
use mediatype::{MediaType, Name, ReadParams};
use serde_json::Value as Json;
use triplewire_engine::rules::External;
use triplewire_sparql::limits::check_json;
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::term::Fields;

use super::{Header, ReadError, Rows, csv, json_lines, read_json, xml};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    JsonLines,
    Csv(Header),
    Xml,
    CloudEvent,
    CloudEvents,
}

/// Events that share the source and id of one CloudEvent, or that have none.
pub struct Posted {
    pub id: Option<[String; 2]>,
    pub events: Vec<Fields>,
}

impl Format {
    pub const NAMES: &str = "application/json, application/x-ndjson, text/csv, application/xml, \
        application/cloudevents+json or application/cloudevents-batch+json";

    pub fn of(media_type: &str) -> Option<Self> {
        Some(
            match media_type
                .to_lowercase()
                .split(['/', ';'])
                .nth(1)?
                .trim()
                .trim_start_matches("x-")
            {
                "cloudevents+json" => Self::CloudEvent,
                "cloudevents-batch+json" => Self::CloudEvents,
                "ndjson" | "jsonl" | "jsonlines" | "json-lines" => Self::JsonLines,
                "csv" | "tab-separated-values" => Self::Csv(header_of(media_type)),
                name if name == "xml" || name.ends_with("+xml") => Self::Xml,
                name if name == "json" || name.ends_with("+json") => Self::Json,
                _ => return None,
            },
        )
    }

    /// A byte order mark counts before `charset`. Only XML may name its encoding itself.
    pub fn decode<'b>(
        self,
        bytes: &'b [u8],
        charset: Option<&str>,
    ) -> Result<Cow<'b, str>, ReadError> {
        if self == Self::Xml {
            return Ok(crate::xml::decode(bytes, charset)?);
        }
        // The library would read ASCII as Windows-1252, and so misread UTF-8 that is labelled so.
        let encoding = match charset.filter(|label| *label != "us-ascii") {
            Some(label) => Encoding::for_label(label.as_bytes())
                .ok_or_else(|| ReadError::UnknownEncoding(label.into()))?,
            None => UTF_8,
        };
        match encoding.decode(bytes) {
            (text, _, false) => Ok(text),
            (_, used, true) if used == UTF_8 => Err(ReadError::NotUtf8),
            (_, used, true) => Err(ReadError::Undecodable(used.name())),
        }
    }

    /// Reads all events of a body, or none if any is wrong.
    pub fn read(self, text: &str, rule: &External) -> Result<Vec<Posted>, ReadError> {
        let events = match self {
            Self::Json => read_json(&parse_json(text)?, rule)?,
            Self::JsonLines => collect(json_lines::read(text.as_bytes(), rule.clone()))?,
            Self::Csv(header) => collect(csv::read(text.as_bytes(), rule.clone(), header)?)?,
            Self::Xml => xml::read(text, rule)?,
            Self::CloudEvent => return Ok(vec![read_structured(&parse_json(text)?, rule)?]),
            Self::CloudEvents => return read_batch(&parse_json(text)?, rule),
        };
        Ok(vec![Posted { id: None, events }])
    }
}

/// The parameter `header` of RFC 4180.
fn header_of(media_type: &str) -> Header {
    let parsed = MediaType::parse(media_type).ok();
    let value = parsed.and_then(|parsed| {
        Some(parsed.get_param(Name::new_unchecked("header"))?.unquoted_str().to_lowercase())
    });
    match value.as_deref() {
        Some("present") => Header::Present,
        Some("absent") => Header::Absent,
        _ => Header::Unstated,
    }
}

pub(super) fn parse_json(text: &str) -> Result<Json, ReadError> {
    check_json(text.as_bytes())?;
    serde_json::from_str(text).map_err(ReadError::BodyNotJson)
}

fn collect(rows: Rows<'_>) -> Result<Vec<Fields>, ReadError> {
    let mut budget = Budget::open();
    let mut events = Vec::new();
    for row in rows {
        let (_, fields) = row?;
        budget.check()?;
        events.push(fields);
    }
    Ok(events)
}

fn read_batch(batch: &Json, rule: &External) -> Result<Vec<Posted>, ReadError> {
    let read = |(event, number)| {
        read_structured(event, rule).map_err(|error| match error {
            ReadError::Limit(_) => error,
            _ => ReadError::InBatch { number, cause: error.into() },
        })
    };
    batch.as_array().ok_or(ReadError::BatchNotAnArray)?.iter().zip(1..).map(read).collect()
}

/// Reads a CloudEvent whose attributes and data are one JSON object.
fn read_structured(event: &Json, rule: &External) -> Result<Posted, ReadError> {
    let attribute = |name: &str| event[name].as_str();
    let decoded = attribute("data_base64").map(decode_base64).transpose()?;
    let text = decoded.as_deref().or(attribute("data"));
    let mut posted = Posted::cloud_event(attribute, attribute("datacontenttype"), text, rule)?;
    if !matches!(event["data"], Json::Null | Json::String(_)) {
        posted.events = read_json(&event["data"], rule)?;
    }
    Ok(posted)
}

fn decode_base64(data: &str) -> Result<String, ReadError> {
    let bytes = BASE64_STANDARD.decode(data).map_err(ReadError::DataNotBase64)?;
    String::from_utf8(bytes).map_err(ReadError::DataNotUtf8)
}

impl Posted {
    /// Reads a CloudEvent whose data is text, or that has none.
    pub fn cloud_event<'a>(
        attribute: impl Fn(&str) -> Option<&'a str>,
        media_type: Option<&str>,
        data: Option<&str>,
        rule: &External,
    ) -> Result<Self, ReadError> {
        let required = |name: &'static str| {
            attribute(name)
                .filter(|value| !value.is_empty())
                .ok_or(ReadError::MissingAttribute(name))
        };
        let version = required("specversion")?;
        let source = required("source")?;
        let id = required("id")?;
        required("type")?;
        if version != "1.0" {
            return Err(ReadError::SpecVersion(version.into()));
        }
        let events = match (data, media_type.map_or(Some(Format::Json), Format::of)) {
            (None | Some(""), _) => vec![Fields::default()],
            (
                Some(data),
                Some(format @ (Format::Json | Format::JsonLines | Format::Csv(_) | Format::Xml)),
            ) => format.read(data, rule)?.into_iter().flat_map(|posted| posted.events).collect(),
            _ => return Err(ReadError::DataFormat),
        };
        Ok(Self { id: Some([source.into(), id.into()]), events })
    }
}
