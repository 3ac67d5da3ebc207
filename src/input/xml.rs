//! Events in XML, whose elements become the tree that JSON would give.

use roxmltree::Node;
use serde_json::{Map, Value as Json};
use triplewire_engine::rules::External;
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::term::Fields;

use super::ReadError;
use super::document::{self, Markup};
use crate::xml;

/// What the member of an attribute has before its name.
pub const ATTRIBUTE: char = '@';
/// The member that has the text of an element with attributes.
pub const TEXT: &str = "#text";
const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// The root element is one event, as in Esper. Siddhi's `<events>` has one in each `<event>`.
pub fn read(text: &str, rule: &External) -> Result<Vec<Fields>, ReadError> {
    let text = xml::normalize(text)?;
    let parsed = xml::parse(&text)?;
    let element = parsed.root_element();
    let root = element.tag_name().name();
    let mut budget = Budget::open();
    let children = || element.children().filter(|child| child.has_tag_name("event"));
    let is_list = children().next().is_some() || element.first_element_child().is_none();
    if root == "events" && is_list && rule.each.is_none() {
        let events = children().map(|child| tree(child, &mut budget)).collect::<Result<_, _>>()?;
        return document::read(&events, Markup::Xml { root: "event" }, rule);
    }
    document::read(&tree(element, &mut budget)?, Markup::Xml { root }, rule)
}

/// Names lose their namespaces, and an element that repeats becomes an array.
fn tree(element: Node<'_, '_>, budget: &mut Budget) -> Result<Json, ReadError> {
    budget.check()?;
    let mut members = Map::new();
    for attribute in element.attributes().filter(|own| own.namespace() != Some(SCHEMA_INSTANCE)) {
        members.insert(format!("{ATTRIBUTE}{}", attribute.name()), attribute.value().into());
    }
    for child in element.children().filter(Node::is_element) {
        let value = tree(child, budget)?;
        match members.entry(child.tag_name().name()).or_insert(Json::Null) {
            first @ Json::Null => *first = value,
            Json::Array(items) => items.push(value),
            earlier => *earlier = Json::Array(vec![earlier.take(), value]),
        }
    }
    if element.first_element_child().is_none() {
        let text: String =
            element.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        let text = if text.trim().is_empty() { String::new() } else { text };
        if members.is_empty() {
            return Ok(text.into());
        }
        members.insert(TEXT.into(), text.into());
    }
    Ok(members.into())
}
