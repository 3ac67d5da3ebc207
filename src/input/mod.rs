//! Reads the events of an External rule from JSON, JSON Lines, CSV, XML and CloudEvents.

mod cell;
mod columns;
mod csv;
mod document;
mod error;
mod format;
mod json_array;
mod json_lines;
mod line_counter;
mod message;
mod row;
mod value;
mod xml;

use std::io::{BufRead, BufReader};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use triplewire_engine::rules::External;
use triplewire_sparql::term::Value;

pub use csv::Header;
pub use document::read_json;
pub use error::ReadError;
pub use format::{Format, Posted};
pub use message::Message;
pub use row::Rows;

/// Reads a recording as it is needed. It is UTF-8, unless it is given an encoding or is XML that names one.
pub fn rows<'a>(
    input: impl BufRead + 'a,
    rule: External,
    header: Header,
    encoding: Option<&'static Encoding>,
) -> Result<Rows<'a>, ReadError> {
    let Some(other) = encoding.filter(|encoding| *encoding != UTF_8) else {
        return decoded_rows(input, rule, header, encoding.map(Encoding::name));
    };
    let text = DecodeReaderBytesBuilder::new().encoding(encoding).bom_override(true).build(input);
    let rows = decoded_rows(BufReader::new(text), rule, header, Some(UTF_8.name()))?;
    // The decoder replaces the bytes that it cannot read.
    let is_damaged = |value: &Value| value.text().contains(char::REPLACEMENT_CHARACTER);
    Ok(Box::new(rows.map(move |row| match row? {
        (line, fields) if fields.iter().any(|(_, value)| is_damaged(value)) => {
            Err(ReadError::Undecodable(other.name()).at_line(line))
        }
        row => Ok(row),
    })))
}

/// The first character tells JSON Lines, a JSON array and XML from CSV.
fn decoded_rows<'a>(
    mut input: impl BufRead + 'a,
    rule: External,
    header: Header,
    charset: Option<&str>,
) -> Result<Rows<'a>, ReadError> {
    match first_character(input.fill_buf()?) {
        Some('{') | None => Ok(json_lines::read(input, rule)),
        Some('[') => json_array::read(input, rule),
        Some('<') => {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes)?;
            let events = xml::read(&Format::Xml.decode(&bytes, charset)?, &rule)?;
            Ok(Box::new(events.into_iter().map(|fields| Ok((1, fields)))))
        }
        Some(_) => csv::read(input, rule, header),
    }
}

fn first_character(bytes: &[u8]) -> Option<char> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.trim_ascii_start().first().copied().map(char::from)
}
