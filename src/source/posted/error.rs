//! Why posted events cannot be read, and where.

use std::io;
use std::string::FromUtf8Error;

use triplewire_engine::rules::InvalidEvent;
use triplewire_sparql::limits::LimitExceeded;

use crate::config::ROW_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    Event(#[from] InvalidEvent),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the text is not UTF-8; save it as UTF-8")]
    NotUtf8,
    #[error("the row is longer than the limit of {ROW_BYTES} bytes")]
    RowTooLong,

    #[error("the body is not JSON: {0}")]
    BodyNotJson(serde_json::Error),
    #[error("not JSON; write one object on each line")]
    LineNotJson,
    #[error("it is a JSON array; write one object on each line")]
    ArrayInPlaceOfLines,

    #[error(transparent)]
    Csv(csv::Error),
    #[error("the CSV has no header row with the names of fields{}", list(.0))]
    NoHeader(Vec<String>),
    #[error("the CSV has two columns named {0:?}")]
    RepeatedColumn(String),
    #[error("the quote is never closed")]
    OpenQuote,
    #[error("it has {cells} cells, and the header {columns}")]
    RowWidth { cells: usize, columns: usize },

    #[error("a batch must be a JSON array")]
    BatchNotAnArray,
    #[error("the CloudEvent has no {0}")]
    MissingAttribute(&'static str),
    #[error("the CloudEvent's specversion is {0:?}, not 1.0")]
    SpecVersion(String),
    #[error("the CloudEvent's data must be JSON, JSON Lines or CSV")]
    DataFormat,
    #[error("data_base64 is not base64: {0}")]
    DataNotBase64(base64::DecodeError),
    #[error("data_base64 is not UTF-8: {0}")]
    DataNotUtf8(FromUtf8Error),

    #[error("line {line}: {cause}")]
    AtLine { line: u64, cause: Box<ReadError> },
    #[error("line {line}, column {column}: {cause}")]
    AtColumn { line: u64, column: usize, cause: Box<ReadError> },
    #[error("CloudEvent {number}: {cause}")]
    InBatch { number: usize, cause: Box<ReadError> },
}

impl ReadError {
    pub(super) fn at_line(self, line: u64) -> Self {
        Self::AtLine { line, cause: self.into() }
    }

    pub(super) fn at_column(self, line: u64, column: usize) -> Self {
        Self::AtColumn { line, column, cause: self.into() }
    }
}

fn list(names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) }
}
