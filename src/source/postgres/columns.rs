//! A row's JSON as typed fields.

use std::collections::HashMap;

use indexmap::IndexMap;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term};
use serde_json::Value as Json;
use serde_json::value::RawValue;
use tokio_postgres::types::{Oid, Type};
use triplewire_engine::rules::{On, Table, hint};
use triplewire_sparql::term::{Fields, Name, Value, json};

use crate::trigger::{OLD, RowChange};

/// The type of each column of a table.
pub struct Columns(pub HashMap<String, Oid>);

impl Columns {
    pub fn change(&self, versions: &[Option<String>; 2]) -> serde_json::Result<RowChange> {
        let [old, new] = versions.each_ref().map(|it| it.as_ref().map(|row| self.fields(row)));
        let taken = self.0.keys().filter(|name| name.starts_with(OLD)).map(Name::from).collect();
        Ok(RowChange { old: old.transpose()?, new: new.transpose()?, taken })
    }

    fn fields(&self, row: &str) -> serde_json::Result<Fields> {
        let row: IndexMap<Name, &RawValue> = serde_json::from_str(row)?;
        let fields = row.into_iter().filter(|(_, it)| it.get() != "null").map(|(name, value)| {
            let kind = self.0.get(&*name).copied().and_then(Type::from_oid);
            (name, Value::new(term(value.get(), kind)))
        });
        Ok(fields.collect())
    }

    /// Finds a misspelt column.
    pub fn check(&self, table: &Table) -> Result<(), String> {
        let is_known = |name: &String| {
            let before = name.strip_prefix(OLD).and_then(|it| it.strip_prefix('_'));
            let before = before.filter(|_| {
                table.on == On::Update && !table.columns.iter().any(|it| it == name.as_str())
            });
            self.0.contains_key(name) || before.is_some_and(|name| self.0.contains_key(name))
        };
        table.reads().into_iter().find(|name| !is_known(name)).map_or(Ok(()), |name| {
            let hint = hint(&name, self.0.keys().map(String::as_str));
            Err(format!("{} has no column {name}{hint}", table.name))
        })
    }
}

/// What its datatype cannot hold, such as the date `infinity`, stays text.
fn term(raw: &str, kind: Option<Type>) -> Term {
    let scalar = Some(raw).filter(|it| !it.starts_with(['[', '{']));
    let scalar = scalar.filter(|_| !matches!(kind, Some(Type::JSON | Type::JSONB)));
    let Some(value) = scalar.and_then(|it| serde_json::from_str::<Json>(it).ok()) else {
        return Literal::from(raw).into();
    };
    let text = value.as_str().unwrap_or(raw);
    let datatype = match kind {
        Some(Type::NUMERIC) if value.is_number() => {
            // Every digit counts, and zeros at the end of a fraction would make equal keys differ.
            let short = text.trim_end_matches('0').trim_end_matches('.');
            let text = if text.contains('.') { short } else { text };
            return Literal::new_typed_literal(text, xsd::DECIMAL).into();
        }
        Some(Type::BYTEA) if text.starts_with("\\x") => {
            return Literal::new_typed_literal(text[2..].to_uppercase(), xsd::HEX_BINARY).into();
        }
        Some(Type::FLOAT4 | Type::FLOAT8 | Type::NUMERIC) => Some(xsd::DOUBLE),
        Some(Type::TIMESTAMP | Type::TIMESTAMPTZ) => Some(xsd::DATE_TIME),
        Some(Type::DATE) => Some(xsd::DATE),
        Some(Type::TIME) => Some(xsd::TIME),
        Some(Type::INTERVAL) => Some(xsd::DURATION),
        _ => None,
    };
    let term = json::term(&value, datatype.map(|it| it.into_owned()).as_ref());
    term.ok().flatten().unwrap_or_else(|| Literal::from(text).into())
}
