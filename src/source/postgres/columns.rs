//! A row's JSON as typed fields.

use std::collections::HashMap;

use indexmap::IndexMap;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNodeRef, Term};
use serde_json::Value as Json;
use serde_json::value::RawValue;
use tokio_postgres::types::{Oid, Type};
use triplewire_engine::rules::{On, Table, hint};
use triplewire_sparql::term::{Fields, Name, Value, json};

use super::error::UnknownColumn;
use crate::trigger::{OLD, RowChange};

/// The type of each column of a table.
pub struct Columns(pub HashMap<String, Oid>);

impl Columns {
    pub fn change(&self, versions: &[Option<String>; 2]) -> serde_json::Result<RowChange> {
        let [old, new] = versions.each_ref().map(|row| row.as_ref().map(|row| self.fields(row)));
        let taken = self.0.keys().filter(|name| name.starts_with(OLD)).map(Name::from).collect();
        Ok(RowChange { old: old.transpose()?, new: new.transpose()?, taken })
    }

    fn fields(&self, row: &str) -> serde_json::Result<Fields> {
        let row: IndexMap<Name, &RawValue> = serde_json::from_str(row)?;
        let fields =
            row.into_iter().filter(|(_, value)| value.get() != "null").map(|(name, value)| {
                let sql_type = self.0.get(&*name).copied().and_then(Type::from_oid);
                (name, Value::new(term(value.get(), sql_type)))
            });
        Ok(fields.collect())
    }

    /// Finds a misspelt column.
    pub fn check(&self, table: &Table) -> Result<(), UnknownColumn> {
        let Some(column) = table.reads().into_iter().find(|name| !self.has_field(table, name))
        else {
            return Ok(());
        };
        let hint = hint(&column, self.0.keys().map(String::as_str));
        Err(UnknownColumn { table: table.name.clone(), column, hint })
    }

    /// The events of an update also have the old value of each column, which `ev:column` cannot name.
    fn has_field(&self, table: &Table, name: &str) -> bool {
        let may_be_old =
            table.on == On::Update && !table.columns.iter().any(|column| column == name);
        let old_column = name.strip_prefix(OLD).and_then(|rest| rest.strip_prefix('_'));
        self.0.contains_key(name)
            || (may_be_old && old_column.is_some_and(|column| self.0.contains_key(column)))
    }
}

/// A value that its datatype cannot hold, such as the date `infinity`, stays text.
fn term(raw: &str, sql_type: Option<Type>) -> Term {
    let is_scalar =
        !raw.starts_with(['[', '{']) && !matches!(sql_type, Some(Type::JSON | Type::JSONB));
    let Some(Ok(value)) = is_scalar.then(|| serde_json::from_str::<Json>(raw)) else {
        return Literal::from(raw).into();
    };
    let text = value.as_str().unwrap_or(raw);
    let datatype = match sql_type {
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
    let term = json::term(&value, datatype.map(NamedNodeRef::into_owned).as_ref());
    term.ok().flatten().unwrap_or_else(|| Literal::from(text).into())
}
