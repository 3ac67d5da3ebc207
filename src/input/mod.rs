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

use std::io::BufRead;

use triplewire_engine::rules::External;

pub use csv::Header;
pub use document::read_json;
pub use error::ReadError;
pub use format::{Format, Posted};
pub use message::Message;
pub use row::Rows;

/// Reads a recording as it is needed. Its first character tells JSON Lines, a JSON array and XML from CSV.
pub fn rows<'a>(
    mut input: impl BufRead + 'a,
    rule: External,
    header: Header,
) -> Result<Rows<'a>, ReadError> {
    match first_character(input.fill_buf()?) {
        Some('{') | None => Ok(json_lines::read(input, rule)),
        Some('[') => json_array::read(input, rule),
        Some('<') => {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes)?;
            let events = xml::read(&Format::Xml.decode(&bytes, None)?, &rule)?;
            Ok(Box::new(events.into_iter().map(|fields| Ok((1, fields)))))
        }
        Some(_) => csv::read(input, rule, header),
    }
}

fn first_character(bytes: &[u8]) -> Option<char> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    bytes.trim_ascii_start().first().copied().map(char::from)
}
