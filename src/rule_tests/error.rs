//! Why a rule test, or a trial of a draft, failed.

use triplewire_engine::rules::{Problems, UnknownExternal};
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::Time;

use crate::disk::DiskError;
use crate::input::ReadError;
use crate::store::UpdateError;
use crate::store::document::ParseError;

pub type Result<T, E = TestError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error(transparent)]
    Toml(#[from] toml::de::Error),
    #[error("the sample is wrong: {0}")]
    Sample(toml::de::Error),
    /// The test breaks a rule of the file format.
    #[error("{0}")]
    Malformed(&'static str),
    /// A duration cannot be read.
    #[error("{0}")]
    Value(String),
    #[error("no {kind} is named {name}{hint}")]
    UnknownName { kind: &'static str, name: String, hint: String },
    #[error(transparent)]
    UnknownEvent(#[from] UnknownExternal),
    #[error(transparent)]
    InvalidEvent(#[from] ReadError),
    #[error("no active rule watches the table {0}")]
    UnwatchedTable(String),
    #[error("data is not valid TriG: {0}")]
    Data(#[from] ParseError),
    #[error(transparent)]
    Endpoint(#[from] url::ParseError),

    #[error(transparent)]
    Rules(Problems),
    #[error("the rules were expected to be refused with {0:?}, and were accepted")]
    RulesAccepted(String),
    #[error("the rules were refused, but not with {expected:?}:\n{problems}")]
    OtherRefusal { expected: String, problems: Problems },
    #[error("step {number}, at {time}: {description}\n{report}")]
    Step { number: usize, time: Time, description: String, report: String },
    /// Nothing in a test does real I/O, so this is a bug of a condition or an action.
    #[error("{0} had to wait")]
    Blocked(&'static str),

    #[error(transparent)]
    Update(#[from] UpdateError),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    Disk(#[from] DiskError),
}
