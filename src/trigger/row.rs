//! A changed row of a table, as events.

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Kind, On, RowField, RuleSet, Table};
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, Value, json};

/// The prefix of a column's name that stands for its value before an update.
pub const OLD: &str = "old";

/// An insert has no old row, and a delete no new one. A `NULL` is an unbound field.
pub struct RowChange {
    pub old: Option<Fields>,
    pub new: Option<Fields>,
    /// Columns whose names no old value may take, even where they are `NULL`.
    pub taken: Vec<Name>,
}

/// The active rules that watch a table, by their names.
pub fn table_rules(set: &RuleSet) -> impl Iterator<Item = (&Name, &Table)> {
    set.rules.iter().filter_map(|rule| match &rule.kind {
        Kind::Table(table) if rule.active => Some((&rule.name, &**table)),
        _ => None,
    })
}

impl RowChange {
    /// The events of those rules that the change of this row fires.
    pub fn events(
        &self,
        rules: &[(&Name, &Table)],
        now: Time,
        misses: &mut dyn Misses,
    ) -> Vec<Event> {
        let Some((on, row)) = self.kind_and_row() else { return Vec::new() };
        let mut events = Vec::new();
        for (rule, table) in rules.iter().filter(|(_, table)| table.on == on) {
            match self.test(table, &row, now) {
                Ok(()) => events.push(Event::new((*rule).clone(), now, fields(table, &row, now))),
                Err(why) => {
                    misses.missed(rule, why, &fields(table, &row, now));
                    let filter = table.filter.as_ref().filter(|_| why == Miss::ExpressionError);
                    if let Some(cause) = filter.and_then(|filter| filter.error(now, &row)) {
                        misses.explain_error(rule, cause);
                    }
                }
            }
        }
        events
    }

    /// The kind of the change, and the row as rules see it. An update to the same values is no
    /// change.
    fn kind_and_row(&self) -> Option<(On, Fields)> {
        match (&self.old, &self.new) {
            (None, None) => None,
            (None, Some(new)) => Some((On::Insert, new.clone())),
            (Some(old), None) => Some((On::Delete, old.clone())),
            (Some(old), Some(new)) => {
                let mut row = new.clone();
                for (name, value) in old.aliased(OLD).iter() {
                    if new.get(name).is_none() && !self.taken.contains(name) {
                        row.set(name.clone(), value.clone());
                    }
                }
                let mut columns = old.iter().chain(new.iter());
                columns.any(|(name, _)| self.changes(name)).then_some((On::Update, row))
            }
        }
    }

    fn changes(&self, column: &str) -> bool {
        let [old, new] = [&self.old, &self.new].map(|row| row.as_ref()?.get(column));
        old != new
    }

    fn test(&self, table: &Table, row: &Fields, now: Time) -> Result<(), Miss> {
        if !table.columns.is_empty() && !table.columns.iter().any(|column| self.changes(column)) {
            return Err(Miss::FilterFalse);
        }
        table.filter.iter().try_for_each(|filter| filter.test(now, row))
    }
}

/// A field whose expression or conversion fails is unbound, as with SPARQL's `BIND`.
fn fields(table: &Table, row: &Fields, now: Time) -> Fields {
    let field = |RowField { name, value, datatype }: &RowField| {
        let value = value
            .as_ref()
            .map_or_else(|| row.get(name).cloned(), |expression| expression.value(now, row))?;
        let value = match datatype {
            Some(datatype) => Value::new(json::cast(value.into_term(), datatype).ok()?),
            None => value,
        };
        Some((name.clone(), value))
    };
    if table.fields.is_empty() {
        row.clone()
    } else {
        table.fields.iter().filter_map(field).collect()
    }
}
