//! The JSON types that several operations share. Their doc comments are the OpenAPI document's
//! descriptions.

use std::num::NonZeroU64;

use serde::{Serialize, Serializer};
use serde_json::Value;
use triplewire_engine::event;
use triplewire_sparql::term::{self, Time, json};
use utoipa::ToSchema;

use crate::history::FiringRecord;

/// A time in UTC, to the millisecond
#[derive(ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(pub Time);

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// An event's fields as plain JSON
#[derive(Serialize, ToSchema)]
#[schema(value_type = std::collections::BTreeMap<String, FieldValue>)]
pub struct Fields(Value);

impl From<&term::Fields> for Fields {
    fn from(fields: &term::Fields) -> Self {
        Self(json::plain(fields))
    }
}

/// Fields as a row of SPARQL's JSON results
#[derive(Serialize, ToSchema)]
#[schema(value_type = std::collections::BTreeMap<String, Term>)]
pub struct Row(Value);

impl From<&term::Fields> for Row {
    fn from(fields: &term::Fields) -> Self {
        Self(json::bindings(fields))
    }
}

/// An event that a complex event took
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    rule: String,
    time: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    commit: Option<u64>,
    /// In a cluster, the front end whose commit it is
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    front_end: Option<u32>,
    fields: Fields,
}

impl From<&event::Cause> for Cause {
    fn from(cause: &event::Cause) -> Self {
        Self {
            rule: cause.rule.to_string(),
            time: Timestamp(cause.time),
            commit: cause.commit.map(NonZeroU64::get),
            front_end: cause.front.map(event::FrontId::get),
            fields: Fields::from(&cause.fields),
        }
    }
}

/// A firing, as the CloudEvent that a webhook gets
#[derive(Serialize, ToSchema)]
#[schema(value_type = CloudEvent)]
pub struct Firing(Value);

impl Firing {
    /// `source` is the id of the data directory or of the cluster.
    pub fn new(record: &FiringRecord, source: &str) -> Self {
        Self(record.cloud_event(source))
    }
}

/// A number or a boolean where JSON holds it exactly, or else its text
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "it describes what `json::plain` writes")]
enum FieldValue {
    Text(String),
    Number(f64),
    Boolean(bool),
}

/// An RDF term, as in SPARQL's JSON results
#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `json::bindings` writes")]
struct Term {
    /// `uri`, `bnode`, `literal` or `triple`
    #[schema(rename = "type")]
    kind: String,
    #[schema(inline)]
    value: TermValue,
    #[schema(nullable = false)]
    datatype: Option<String>,
    #[schema(rename = "xml:lang", nullable = false)]
    language: Option<String>,
    #[schema(rename = "its:dir", nullable = false)]
    direction: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "it describes what `json::bindings` writes")]
enum TermValue {
    Text(String),
    #[schema(no_recursion)]
    Triple {
        #[schema(value_type = Term)]
        subject: (),
        #[schema(value_type = Term)]
        predicate: (),
        #[schema(value_type = Term)]
        object: (),
    },
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `FiringRecord::cloud_event` writes")]
struct CloudEvent {
    #[schema(inline)]
    specversion: SpecVersion,
    id: String,
    source: String,
    /// The rule's IRI
    #[schema(rename = "type")]
    iri: String,
    time: Timestamp,
    #[schema(inline)]
    datacontenttype: DataContentType,
    data: FiringData,
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `FiringRecord::cloud_event` writes")]
enum SpecVersion {
    #[schema(rename = "1.0")]
    First,
}

#[derive(ToSchema)]
#[allow(dead_code, reason = "it describes what `FiringRecord::cloud_event` writes")]
enum DataContentType {
    #[schema(rename = "application/json")]
    Json,
}

#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
#[allow(dead_code, reason = "it describes what `FiringRecord::cloud_event` writes")]
struct FiringData {
    rule: String,
    fields: Fields,
    bindings: Row,
    causes: Vec<Cause>,
    #[schema(nullable = false)]
    stage: Option<usize>,
    #[schema(nullable = false)]
    timed_out: Option<bool>,
    /// The firing's id, in a run for a row or after another action
    #[schema(nullable = false)]
    firing: Option<String>,
    #[schema(nullable = false)]
    commit: Option<u64>,
    /// In a cluster, the front end whose commit it is
    #[schema(nullable = false)]
    front_end: Option<u32>,
    #[schema(nullable = false)]
    origin: Option<String>,
    /// The authenticated name of the writer, or the empty string
    #[schema(nullable = false)]
    user: Option<String>,
    #[schema(nullable = false)]
    inserted: Option<Vec<Row>>,
    #[schema(nullable = false)]
    deleted: Option<Vec<Row>>,
    #[schema(nullable = false)]
    added: Option<Vec<Row>>,
    #[schema(nullable = false)]
    removed: Option<Vec<Row>>,
    #[schema(nullable = false)]
    rows: Option<Vec<Row>>,
}
