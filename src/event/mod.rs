//! What flows through the system: terms, quads, fields, events and time. No I/O.

mod fields;
pub mod json;
mod time;
mod value;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use fields::Fields;
pub use time::{Millis, Time, parse_duration, parse_std_duration};
pub use value::{Quad, Value};

/// The name of a rule, a field or an action.
pub type Name = Arc<str>;

/// The values of a rule's `ev:partitionBy` fields.
pub type Key = Box<[Option<Value>]>;

/// The names of a quad's four positions as fields.
pub const POSITIONS: [&str; 4] = ["graph", "subj", "pred", "obj"];

/// One firing of a rule, as other rules and actions see it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub rule: Name,
    pub time: Time,
    pub fields: Fields,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub write: Option<Write>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quads: Option<Box<Listing>>,
}

impl Event {
    pub fn new(rule: Name, time: Time, fields: Fields) -> Self {
        Self { rule, time, fields, write: None, causes: Vec::new(), quads: None }
    }
}

/// The request that an event came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub commit: u64,
    pub origin: Name,
}

/// What a complex event remembers of an event that it took.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub rule: Name,
    pub time: Time,
    pub commit: Option<u64>,
    pub fields: Fields,
}

impl From<&Event> for Cause {
    fn from(event: &Event) -> Self {
        Self {
            rule: event.rule.clone(),
            time: event.time,
            commit: event.write.as_ref().map(|write| write.commit),
            fields: event.fields.clone(),
        }
    }
}

/// The quads of a Change event, each under the names of [`POSITIONS`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub inserted: Vec<Fields>,
    pub deleted: Vec<Fields>,
}

/// Why something that reached a rule did not make it fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Miss {
    FilterFalse,
    ExpressionError,
    AskFalse,
    NoRows,
    QueryFailed,
    NoKey,
    NotAwaited,
    SettledFalse,
    Deadline,
}

impl Miss {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::FilterFalse => "its FILTER or ev:where was false",
            Self::ExpressionError => "its FILTER or ev:where raised an error",
            Self::AskFalse => "its ev:ask was false",
            Self::NoRows => "its ev:select gave no row",
            Self::QueryFailed => "its query failed",
            Self::NoKey => "the event lacks a field of ev:partitionBy",
            Self::NotAwaited => "no stage was waiting for the event",
            Self::SettledFalse => "the event settled a stage false",
            Self::Deadline => "a deadline passed",
        }
    }
}

/// Hears of each [`Miss`], with the rule's name and the fields in question.
pub trait Misses {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields);
}
