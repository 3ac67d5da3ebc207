//! Bounds JSON before a parser builds all of it in memory.

use json_event_parser::{JsonEvent, SliceJsonParser};

use super::{LimitExceeded, LimitKind, Syntax, memory};

/// What a value takes by the time that it is part of an event or a quad.
const VALUE_BYTES: usize = 400;

/// Refuses JSON that nests too deeply or would not fit in memory. A syntax error is left to the
/// parser, which says where it is.
pub fn check_json(text: &[u8]) -> Result<(), LimitExceeded> {
    let mut parser = SliceJsonParser::new(text);
    let most = Syntax::get().max_nesting;
    let mut depth = 0;
    let mut values = 0;
    while depth <= most {
        match parser.parse_next() {
            Ok(JsonEvent::StartObject | JsonEvent::StartArray) => depth += 1,
            Ok(JsonEvent::EndObject | JsonEvent::EndArray) => depth -= 1,
            Ok(JsonEvent::ObjectKey(_)) => continue,
            Ok(JsonEvent::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        values += 1;
        memory::check_available(values * VALUE_BYTES + 2 * text.len())?;
    }
    Err(LimitExceeded::new(
        LimitKind::TooComplex,
        "max-nesting",
        format!("the JSON nests deeper than the limit of {most}"),
    ))
}
