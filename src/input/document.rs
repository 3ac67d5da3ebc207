//! Finds the events in a tree of JSON or XML, and their fields, by `ev:each` and `ev:path`.

use serde_json::Value as Json;
use triplewire_engine::rules::{External, ExternalField, InvalidField};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::term::{Fields, Name, Value};

use super::xml::{ATTRIBUTE, TEXT};
use super::{ReadError, value};

/// What a tree was read from.
#[derive(Clone, Copy)]
pub enum Markup<'a> {
    Json,
    /// Its values are all text, and it cannot tell an array of one item from that item.
    Xml {
        root: &'a str,
    },
}

struct Document<'a> {
    top: &'a Json,
    markup: Markup<'a>,
    rule: &'a External,
}

pub fn read_json(body: &Json, rule: &External) -> Result<Vec<Fields>, ReadError> {
    read(body, Markup::Json, rule)
}

/// An array is read as one message for each item, unless it is itself what `ev:each` or a path goes into.
pub fn read(body: &Json, markup: Markup<'_>, rule: &External) -> Result<Vec<Fields>, ReadError> {
    let is_row = |items: &[Json]| has_positions(rule) && !items.iter().all(Json::is_array);
    let messages = match body {
        Json::Array(items) if rule.each.as_deref() != Some("") && !is_row(items) => items,
        _ => return Document { top: body, markup, rule }.events(),
    };
    let mut events = Vec::new();
    for (top, number) in messages.iter().zip(1..) {
        events.extend(
            Document { top, markup, rule }.events().map_err(|error| error.in_event(number))?,
        );
    }
    Ok(events)
}

/// The position in a row that a path such as `/0` names.
pub fn position(field: &ExternalField) -> Option<usize> {
    field.path.as_ref()?.strip_prefix('/')?.parse().ok()
}

pub fn has_positions(rule: &External) -> bool {
    rule.each.is_none() && rule.fields.values().any(|field| position(field).is_some())
}

impl<'a> Document<'a> {
    fn events(&self) -> Result<Vec<Fields>, ReadError> {
        let Some(each) = &self.rule.each else { return Ok(vec![self.own_fields(self.top)?]) };
        let (parent, _) = each.rsplit_once('/').unwrap_or_default();
        let is_empty_element =
            |node: &Json| matches!(self.markup, Markup::Xml { .. }) && node == "";
        let items = match self.find(self.top, each) {
            Some(Json::Array(items)) => items,
            Some(item) if item.is_object() || matches!(self.markup, Markup::Xml { .. }) => {
                std::slice::from_ref(item)
            }
            None if self.find(self.top, parent).is_some_and(is_empty_element) => &[],
            _ => return Err(ReadError::NoArray(each.clone())),
        };
        let shared = self.shared_fields(each)?;
        let mut budget = Budget::open();
        let read = |(item, number)| {
            budget.check()?;
            let mut fields = self.own_fields(item).map_err(|error| error.in_item(each, number))?;
            fields.merge(&shared);
            Ok(fields)
        };
        items.iter().zip(1..).map(read).collect()
    }

    /// The fields whose paths lead out of the array.
    fn shared_fields(&self, each: &str) -> Result<Fields, ReadError> {
        let values = self.rule.fields.iter().filter_map(|(name, field)| {
            let mut path = field.path.as_deref().filter(|path| path.starts_with("../"))?;
            let mut base = each;
            while let Some(rest) = path.strip_prefix("../") {
                path = rest;
                base = base.rsplit_once('/')?.0;
            }
            Some((name.clone(), field, self.find(self.top, &format!("{base}/{path}"))?))
        });
        self.convert(values)
    }

    fn own_fields(&self, event: &'a Json) -> Result<Fields, ReadError> {
        let has_paths = self.rule.fields.values().any(|field| field.path.is_some());
        let is_element = matches!(self.markup, Markup::Xml { .. }) && event == "";
        if !event.is_object() && !has_paths && !is_element {
            return Err(ReadError::NotAnObject);
        }
        let undeclared = ExternalField::default();
        let by_name = event.as_object().into_iter().flatten().filter_map(|(name, value)| {
            let name = match self.markup {
                Markup::Json => name,
                Markup::Xml { .. } => name.trim_start_matches([ATTRIBUTE, '#']),
            };
            match self.rule.fields.get_key_value(name) {
                Some((name, field)) => field.path.is_none().then(|| (name.clone(), field, value)),
                None => self.rule.fields.is_empty().then(|| (name.into(), &undeclared, value)),
            }
        });
        let by_path = self.rule.fields.iter().filter_map(|(name, field)| {
            let found = match field.path.as_deref()? {
                path if path.starts_with("../") => None,
                path if path.is_empty() || path.starts_with('/') => self.find(event, path),
                heading => self.member(event, heading),
            };
            Some((name.clone(), field, found?))
        });
        self.convert(by_name.chain(by_path))
    }

    fn convert<'f>(
        &self,
        values: impl Iterator<Item = (Name, &'f ExternalField, &'a Json)>,
    ) -> Result<Fields, ReadError> {
        let fields = values.filter_map(|(name, field, found)| {
            let term = match (self.markup, found.get(TEXT).unwrap_or(found)) {
                (Markup::Xml { .. }, Json::String(text)) => value::of_text(text, field),
                (Markup::Xml { .. }, Json::Object(_)) => return Some(Err(ReadError::NoText(name))),
                _ => value::of_json(found, field),
            };
            Some(match term.transpose()? {
                Ok(term) => Ok((name, Value::new(term))),
                Err(cause) => Err(InvalidField::new(&name, cause).into()),
            })
        });
        fields.collect()
    }

    /// Follows a JSON pointer. In XML, it may start with the name of the root element, as an XPath does.
    fn find(&self, start: &'a Json, pointer: &str) -> Option<&'a Json> {
        let Markup::Xml { root } = self.markup else { return start.pointer(pointer) };
        let mut steps = pointer.split('/').skip(1).peekable();
        let is_top = std::ptr::eq(start, self.top) && self.member(start, root).is_none();
        steps.next_if(|step| is_top && *step == root);
        steps.try_fold(start, |node, step| match (node, step.parse::<usize>()) {
            (Json::Array(items), Ok(index)) => items.get(index),
            (Json::Array(_), _) => Some(node),
            (_, Ok(0)) => Some(node),
            _ => self.member(node, step),
        })
    }

    fn member(&self, node: &'a Json, name: &str) -> Option<&'a Json> {
        node.get(name).or_else(|| match self.markup {
            Markup::Json => None,
            Markup::Xml { .. } => node.get(format!("{ATTRIBUTE}{name}")),
        })
    }
}
