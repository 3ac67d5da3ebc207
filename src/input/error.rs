//! Why posted events cannot be read, and where.

use std::io;
use std::string::FromUtf8Error;

use triplewire_engine::rules::InvalidField;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::Name;

use crate::config::ROW_BYTES;
use crate::xml::XmlError;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    Field(#[from] InvalidField),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "the text is not UTF-8; save it as UTF-8, or name its encoding as a charset or with --encoding"
    )]
    NotUtf8,
    #[error("the encoding {0:?} is not known")]
    UnknownEncoding(String),
    #[error("the text is not {0}")]
    Undecodable(&'static str),
    #[error("the row is longer than the limit of {ROW_BYTES} bytes")]
    RowTooLong,

    #[error("the body is not JSON: {0}")]
    BodyNotJson(serde_json::Error),
    #[error("not JSON; write one object on each line")]
    LineNotJson,
    #[error("not JSON; a file that starts with [ must be one whole array")]
    BrokenArray,
    #[error("an event must be a JSON object, or an element with children or attributes")]
    NotAnObject,
    #[error("there is no array at {0:?}, which ev:each names")]
    NoArray(String),

    #[error("the XML cannot be read: {0}")]
    Xml(XmlError),
    #[error(
        "field {0:?}: its element has other elements in place of text; ev:path reads inside it"
    )]
    NoText(Name),

    #[error("the message is neither JSON nor XML; to take it whole, give a field ev:path \"\"")]
    BareValue,
    #[error("the message is longer than the limit of {ROW_BYTES} bytes")]
    MessageTooLong,
    #[error("the rule's ev:topic does not match {0:?}")]
    OtherTopic(String),

    #[error(transparent)]
    Csv(csv::Error),
    #[error("the CSV has no header row with the names of fields{}", list(.0))]
    NoHeader(Vec<String>),
    #[error("the CSV has two columns named {0:?}")]
    RepeatedColumn(String),
    #[error(
        "without a header, the rule must list its fields in order, as ev:field (\"a\" \"b\"), or give them paths such as \"/0\""
    )]
    NoOrder,
    #[error(
        "the cells may be separated by {0:?} or by {1:?}; put quotes around a cell that has either"
    )]
    AmbiguousDelimiter(char, char),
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
    #[error("the CloudEvent's data must be JSON, JSON Lines, CSV or XML")]
    DataFormat,
    #[error("data_base64 is not base64: {0}")]
    DataNotBase64(base64::DecodeError),
    #[error("data_base64 is not UTF-8: {0}")]
    DataNotUtf8(FromUtf8Error),

    #[error("line {line}: {cause}")]
    AtLine { line: u64, cause: Box<ReadError> },
    #[error("line {line}, column {column}: {cause}")]
    AtColumn { line: u64, column: usize, cause: Box<ReadError> },
    #[error("event {number}: {cause}")]
    InEvent { number: usize, cause: Box<ReadError> },
    #[error("item {number} of {array:?}: {cause}")]
    InItem { array: String, number: usize, cause: Box<ReadError> },
    #[error("CloudEvent {number}: {cause}")]
    InBatch { number: usize, cause: Box<ReadError> },
}

impl From<XmlError> for ReadError {
    fn from(error: XmlError) -> Self {
        if let XmlError::Limit(exceeded) = error { Self::Limit(exceeded) } else { Self::Xml(error) }
    }
}

impl ReadError {
    pub(super) fn in_event(self, number: usize) -> Self {
        if let Self::Limit(_) = self { self } else { Self::InEvent { number, cause: self.into() } }
    }

    pub(super) fn in_item(self, array: &str, number: usize) -> Self {
        Self::InItem { array: array.into(), number, cause: self.into() }
    }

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
