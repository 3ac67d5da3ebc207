//! What the RDF parsers let by: cut-off XML, and input that costs far more than its size.

use std::collections::HashMap;

use json_event_parser::{JsonEvent, SliceJsonParser};
use oxrdfio::RdfFormat;
use quick_xml::events::Event;

use crate::limits::{ENTITY_GROWTH, NESTING};

/// Leaves any other fault to the parser, which says where it is.
pub fn check(format: RdfFormat, document: &[u8]) -> Result<(), String> {
    match format {
        RdfFormat::RdfXml => check_xml(document),
        RdfFormat::JsonLd { .. } => check_json(document),
        _ => Ok(()),
    }
}

fn check_xml(document: &[u8]) -> Result<(), String> {
    let (mut reader, mut depth, mut has_root) =
        (quick_xml::Reader::from_reader(document), 0, false);
    let (mut entities, most_growth) =
        (HashMap::new(), document.len().saturating_mul(ENTITY_GROWTH));
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => (depth, has_root) = (depth + 1, true),
            Ok(Event::Empty(_)) => has_root = true,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::DocType(doctype)) => {
                for declaration in String::from_utf8_lossy(&doctype).split("<!ENTITY").skip(1) {
                    let name =
                        declaration.trim_start().trim_start_matches('%').split_whitespace().next();
                    let size =
                        declaration.len().saturating_add(growth(declaration.as_bytes(), &entities));
                    let known: &mut usize =
                        entities.entry(name.unwrap_or_default().into()).or_default();
                    *known = size.max(*known);
                }
            }
            Ok(Event::Eof) if depth > 0 || !has_root => {
                return Err("the XML ends before its root element does".into());
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    if growth(document, &entities) > most_growth {
        return Err(format!(
            "its entities expand past the limit of {ENTITY_GROWTH} times its size"
        ));
    }
    Ok(())
}

/// How many bytes the references in `text` stand for, at most.
fn growth(text: &[u8], entities: &HashMap<Vec<u8>, usize>) -> usize {
    let names = text
        .split(|byte| *byte == b'&')
        .skip(1)
        .filter_map(|rest| rest.split(|byte| *byte == b';').next());
    names.filter_map(|name| entities.get(name)).fold(0, |sum, size| sum.saturating_add(*size))
}

fn check_json(document: &[u8]) -> Result<(), String> {
    let (mut parser, mut depth) = (SliceJsonParser::new(document), 0);
    while depth <= NESTING {
        match parser.parse_next() {
            Ok(JsonEvent::StartObject | JsonEvent::StartArray) => depth += 1,
            Ok(JsonEvent::EndObject | JsonEvent::EndArray) => depth -= 1,
            Ok(JsonEvent::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
    Err(format!("it nests deeper than the limit of {NESTING}"))
}
