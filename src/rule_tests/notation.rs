//! Converts between the values of a test file and RDF terms.

use std::collections::BTreeMap;

use oxrdf::Term;
use oxrdf::vocab::xsd;
use serde_json::Value as Json;
use toml::Value as Toml;
use triplewire_engine::event::Event;
use triplewire_sparql::term::{Fields, Value, json};

/// How many rows of a Change rule's list a report shows.
const SHOWN_ROWS: usize = 10;

/// The way a test file writes terms, which depends on the rules' prefixes.
#[derive(Clone, Copy)]
pub struct Notation<'a>(pub &'a BTreeMap<String, String>);

impl Notation<'_> {
    fn expand(self, text: &str) -> Option<String> {
        let (prefix, local) = text.split_once(':')?;
        Some(format!("{}{local}", self.0.get(prefix)?))
    }

    /// Whether a field has the expected value.
    pub fn matches(self, expected: &Toml, value: Option<&Value>) -> bool {
        match (expected, value) {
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
        }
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

    /// Writes an event as a test would expect it.
    pub fn show_event(self, event: &Event) -> String {
        let lists = event.lists().into_iter().map(|(name, rows)| {
            let shown = rows.iter().take(SHOWN_ROWS).map(|row| self.show(row));
            let rest = (rows.len() > SHOWN_ROWS).then(|| "…".into());
            format!("{name} = [{}]", Vec::from_iter(shown.chain(rest)).join(", "))
        });
        inline_table(self.pairs(&event.fields).chain(lists))
    }

    /// Writes fields as a test would expect them.
    pub fn show(self, fields: &Fields) -> String {
        inline_table(self.pairs(fields))
    }

    fn pairs(self, fields: &Fields) -> impl Iterator<Item = String> {
        fields.iter().map(move |(name, value)| {
            let text = value.text();
            let names = self
                .0
                .iter()
                .filter_map(|(prefix, iri)| Some(format!("{prefix}:{}", text.strip_prefix(iri)?)));
            match names.filter(|_| value.is_named_node()).min_by_key(String::len) {
                Some(short) => format!("{name} = {short:?}"),
                None => format!("{name} = {}", json::plain_value(value)),
            }
        })
    }
}

fn inline_table(pairs: impl Iterator<Item = String>) -> String {
    format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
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
