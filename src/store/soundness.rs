//! What parsers let by: cut-off XML, and input that costs far more than its size.

use std::collections::HashMap;

use oxrdfio::RdfFormat;
use quick_xml::events::{BytesStart, Event};

use super::document::Flaw;
use crate::limits::{ENTITY_GROWTH, Excess, Syntax, XML_NAMES, check_json};
use crate::sparql::Tokens;

/// Leaves any other fault to the parser, which says where it is.
pub fn check(format: RdfFormat, document: &[u8]) -> Result<(), Flaw> {
    match format {
        RdfFormat::RdfXml => check_xml(document),
        RdfFormat::JsonLd { .. } => Ok(check_json(document)?),
        RdfFormat::Turtle | RdfFormat::TriG => Ok(check_turtle(document)?),
        _ => Ok(()),
    }
}

pub fn check_xml(document: &[u8]) -> Result<(), Flaw> {
    // For each open element, how many namespaces are declared on it and around it.
    let (mut reader, mut open, mut has_root) =
        (quick_xml::Reader::from_reader(document), Vec::new(), false);
    let (mut entities, most_growth) =
        (HashMap::new(), document.len().saturating_mul(ENTITY_GROWTH));
    loop {
        let outer = open.last().copied().unwrap_or(0);
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                deeper(open.len())?;
                open.push(namespaces(&tag, outer)?);
                has_root = true;
            }
            Ok(Event::Empty(tag)) => {
                namespaces(&tag, outer)?;
                has_root = true;
            }
            Ok(Event::End(_)) => drop(open.pop()),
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
            Ok(Event::Eof) if !open.is_empty() || !has_root => {
                return Err(Flaw::Unsound("the XML ends before its root element does".into()));
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    if growth(document, &entities) > most_growth {
        return Err(Flaw::Unsound(format!(
            "its entities expand past the limit of {ENTITY_GROWTH} times its size"
        )));
    }
    Ok(())
}

/// How many are in scope inside `tag`. XML parsers compare each name with all of those, and with all
/// attributes before it.
fn namespaces(tag: &BytesStart<'_>, mut count: usize) -> Result<usize, Flaw> {
    for (index, attribute) in tag.attributes().with_checks(false).enumerate() {
        count += usize::from(attribute.is_ok_and(|it| it.key.as_namespace_binding().is_some()));
        if count.max(index + 1) > XML_NAMES {
            return Err(Flaw::Unsound(format!(
                "an element has more than the limit of {XML_NAMES} attributes, or of namespaces in scope"
            )));
        }
    }
    Ok(count)
}

/// How many bytes the references in `text` stand for, at most.
fn growth(text: &[u8], entities: &HashMap<Vec<u8>, usize>) -> usize {
    let names = text
        .split(|byte| *byte == b'&')
        .skip(1)
        .filter_map(|rest| rest.split(|byte| *byte == b';').next());
    names.filter_map(|name| entities.get(name)).fold(0, |sum, size| sum.saturating_add(*size))
}

fn check_turtle(document: &[u8]) -> Result<(), Excess> {
    let opening = document.iter().filter(|byte| matches!(byte, b'[' | b'(')).count();
    let text = str::from_utf8(document).ok().filter(|_| opening > Syntax::get().max_data_nesting);
    let depth = Tokens::new(text.unwrap_or_default()).try_fold(0, |depth, token| match token {
        "[" | "(" => deeper(depth),
        "]" | ")" => Ok(depth.saturating_sub(1)),
        _ => Ok(depth),
    });
    depth.map(drop)
}

fn deeper(depth: usize) -> Result<usize, Excess> {
    let most = Syntax::get().max_data_nesting;
    if depth < most {
        return Ok(depth + 1);
    }
    Err(Excess::new(
        "max-data-nesting",
        format!("the document nests deeper than the limit of {most}"),
    ))
}
