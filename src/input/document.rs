//! Finds the events in a tree of JSON or XML, and their fields, by `ev:each` and `ev:path`.

use serde_json::Value as Json;
use triplewire_engine::rules::{External, ExternalField, InvalidField};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::term::{Fields, Name};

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
    let messages = match body {
        Json::Array(items) if rule.each.as_deref() != Some("") && !is_row(items, rule) => items,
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

/// Whether a path starts with a position in this array, which is not the name of a member of its items.
fn is_row(items: &[Json], rule: &External) -> bool {
    let is_position = |step: &str| {
        step.parse().is_ok_and(|index: usize| index < items.len())
            && items.iter().all(|item| item.get(step).is_none())
    };
    rule.each.is_none() && !items.iter().all(Json::is_array) && first_steps(rule).any(is_position)
}

/// The first step of each path that is a pointer into the event.
fn first_steps(rule: &External) -> impl Iterator<Item = &str> {
    let paths = rule.fields.values().filter_map(|field| field.path.as_ref()?.strip_prefix('/'));
    paths.filter_map(|path| path.split('/').next())
}

impl<'a> Document<'a> {
    fn events(&self) -> Result<Vec<Fields>, ReadError> {
        let Some(each) = &self.rule.each else { return Ok(vec![self.own_fields(self.top)?]) };
        let mut budget = Budget::open();
        let mut events = Vec::new();
        let mut has_array = false;
        for steps in self.places(each.split('/').map(str::to_owned).collect()) {
            let Some(items) = self.items_at(&steps) else { continue };
            has_array = true;
            let shared = self.shared_fields(&steps)?;
            for item in items {
                budget.check()?;
                let in_item = |error: ReadError| error.in_item(each, events.len() + 1);
                let mut fields = self.own_fields(item).map_err(in_item)?;
                fields.merge(&shared);
                events.push(fields);
            }
        }
        if has_array { Ok(events) } else { Err(ReadError::NoArray(each.clone())) }
    }

    /// The steps of `ev:each`, once for each XML element that repeats on their way. Its step then has its position.
    fn places(&self, steps: Vec<String>) -> Vec<Vec<String>> {
        let repeated = (1..steps.len()).find_map(|next| {
            let elements = self.find(self.top, &steps[..next].join("/"))?.as_array()?;
            (self.is_xml() && steps[next].parse::<usize>().is_err()).then(|| (next - 1, elements))
        });
        let Some((depth, elements)) = repeated else { return vec![steps] };
        let within = |index| {
            let mut steps = steps.clone();
            steps[depth] = format!("{}/{index}", steps[depth]);
            self.places(steps)
        };
        (0..elements.len()).flat_map(within).collect()
    }

    fn items_at(&self, steps: &[String]) -> Option<&'a [Json]> {
        let parent = &steps[..steps.len() - 1];
        match self.find(self.top, &steps.join("/")) {
            Some(Json::Array(items)) => Some(items),
            Some(item) if self.is_xml() || parent.is_empty() => Some(std::slice::from_ref(item)),
            None if self.is_xml() => {
                let element = self.find(self.top, &parent.join("/"))?;
                (element.get(TEXT).unwrap_or(element) == "").then_some(&[])
            }
            _ => None,
        }
    }

    /// The fields whose paths lead out of the array.
    fn shared_fields(&self, steps: &[String]) -> Result<Fields, ReadError> {
        let values = self.rule.fields.iter().filter_map(|(name, field)| {
            let mut path = field.path.as_deref().filter(|path| path.starts_with("../"))?;
            let mut base = steps;
            while let Some(rest) = path.strip_prefix("../") {
                path = rest;
                base = base.split_last()?.1;
            }
            let found = self.find(self.top, &format!("{}/{path}", base.join("/")))?;
            Some((name.clone(), field, found))
        });
        self.convert(values)
    }

    fn is_xml(&self) -> bool {
        matches!(self.markup, Markup::Xml { .. })
    }

    /// Whether a field of the rule could have a value in it.
    fn is_event(&self, node: &Json) -> bool {
        let mut paths = self.rule.fields.values().filter_map(|field| field.path.as_deref());
        match node {
            Json::Object(_) => true,
            Json::String(text) if self.is_xml() => text.is_empty() || paths.next().is_some(),
            Json::Array(_) if first_steps(self.rule).any(|step| step.parse::<usize>().is_ok()) => {
                true
            }
            _ => paths.any(str::is_empty),
        }
    }

    fn own_fields(&self, event: &'a Json) -> Result<Fields, ReadError> {
        if !self.is_event(event) {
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
            let value = match (self.markup, found.get(TEXT).unwrap_or(found)) {
                (Markup::Xml { .. }, Json::String(text)) => value::of_text(text, field),
                (Markup::Xml { .. }, Json::Object(_)) => return Some(Err(ReadError::NoText(name))),
                _ => value::of_json(found, field),
            };
            Some(match value.transpose()? {
                Ok(value) => Ok((name, value)),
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
