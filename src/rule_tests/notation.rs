//! Converts between the values of a test file and RDF terms.

use std::collections::BTreeMap;

use oxrdf::Term;
use oxrdf::vocab::xsd;
use serde_json::Value as Json;
use toml::{Table, Value as Toml};
use triplewire_sparql::term::{Fields, Value, json};

/// The way a test file writes terms, which depends on the rules' prefixes.
#[derive(Clone, Copy)]
pub struct Notation<'a>(pub &'a BTreeMap<String, String>);

impl Notation<'_> {
    fn expand(self, text: &str) -> Option<String> {
        let (prefix, local) = text.split_once(':')?;
        Some(format!("{}{local}", self.0.get(prefix)?))
    }

    /// Whether an event has the expected value for each field that is named.
    pub fn matches(self, expected: &Table, fields: &Fields) -> bool {
        expected.iter().all(|(name, expected)| match (expected, fields.get(name)) {
            (Toml::Array(nothing), value) => nothing.is_empty() && value.is_none(),
            (_, None) | (Toml::Table(_), _) => false,
            (Toml::String(text), Some(value)) => {
                value.text() == *text
                    || (value.is_named_node() && self.expand(text) == Some(value.text()))
            }
            (Toml::Datetime(time), Some(value)) => value.text() == time.to_string(),
            (Toml::Boolean(flag), Some(value)) => json::plain_value(value) == *flag,
            (Toml::Integer(whole), Some(value)) => match value.text().parse::<i64>() {
                Ok(actual) => number(value).is_some() && actual == *whole,
                Err(_) => is_near(*whole as f64, value),
            },
            (Toml::Float(real), Some(value)) => is_near(*real, value),
        })
    }

    /// The JSON that a step posts. Prefixed names are expanded where an IRI is meant.
    pub fn to_json(self, value: &Toml, is_iri: &dyn Fn(&str) -> bool) -> Json {
        match value {
            Toml::Table(table) => Json::from_iter(table.iter().map(|(key, value)| {
                let name = value.as_str().filter(|_| key == "@id" || key == "@type" || is_iri(key));
                (
                    key.clone(),
                    name.and_then(|name| self.expand(name))
                        .map_or_else(|| self.to_json(value, is_iri), Json::from),
                )
            })),
            Toml::Array(items) => items.iter().map(|item| self.to_json(item, is_iri)).collect(),
            Toml::String(text) => text.as_str().into(),
            Toml::Integer(whole) => (*whole).into(),
            Toml::Float(real) if real.is_finite() => (*real).into(),
            Toml::Boolean(flag) => (*flag).into(),
            Toml::Float(_) | Toml::Datetime(_) => value.to_string().into(),
        }
    }

    /// Writes fields as a test would expect them.
    pub fn show(self, fields: &Fields) -> String {
        let shown = fields.iter().map(|(name, value)| {
            let text = value.text();
            let names = self
                .0
                .iter()
                .filter_map(|(prefix, iri)| Some(format!("{prefix}:{}", text.strip_prefix(iri)?)));
            match names.filter(|_| value.is_named_node()).min_by_key(String::len) {
                Some(short) => format!("{name} = {short:?}"),
                None => format!("{name} = {}", json::plain_value(value)),
            }
        });
        format!("{{ {} }}", shown.collect::<Vec<_>>().join(", "))
    }
}

fn number(value: &Value) -> Option<f64> {
    let Term::Literal(literal) = &*value.term() else { return None };
    let datatype = literal.datatype();
    let is_integer =
        datatype.as_str().strip_prefix(json::XSD).and_then(json::integer_range).is_some();
    (is_integer || [xsd::DECIMAL, xsd::DOUBLE, xsd::FLOAT].contains(&datatype))
        .then(|| literal.value().parse().ok())?
}

fn is_near(expected: f64, value: &Value) -> bool {
    number(value).is_some_and(|actual| actual == expected || (actual - expected).abs() <= 1e-9)
}
