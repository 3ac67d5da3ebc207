//! A `SELECT` for the store, and its rows with each term exactly as the store keeps it.

use std::collections::HashMap;

use triplewire_sparql::term::Value;
use triplewire_sparql::term::json::Binding;

use super::dialect::Dialect;
use super::error::UpstreamError;
use super::precondition::checksum;
use super::results;

/// Ends the name of the column for [`Dialect::exact`].
const EXACT: &str = "__exact";
const CHECKSUM: &str = "row__sum";

pub type Row = Vec<Option<Value>>;

/// A `SELECT` without its `LIMIT` and `OFFSET`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SelectQuery {
    pub prologue: String,
    pub variables: Vec<String>,
    /// The variables whose values count for the checksum of a row. With none, no checksum is asked for.
    pub checked: Vec<String>,
    /// Its `FROM` clauses, each after a space.
    pub dataset: String,
    /// A group, with its braces.
    pub pattern: String,
}

#[derive(Default)]
pub struct ResultPage {
    pub rows: Vec<Row>,
    /// The checksum of each row, if the store has given one.
    checksums: Vec<Option<u64>>,
    /// Whether there may be more rows.
    pub is_truncated: bool,
}

impl SelectQuery {
    pub fn new(variables: &[&str], pattern: &str) -> Self {
        let variables = variables.iter().map(|name| name.to_string()).collect();
        Self { variables, pattern: format!("{{ {pattern} }}"), ..Self::default() }
    }

    pub(super) fn text(&self, dialect: &dyn Dialect, limit: usize, offset: usize) -> String {
        let columns = self.variables.iter().map(|name| match dialect.exact(name) {
            Some(expression) => format!("?{name} ({expression} AS ?{name}{EXACT}) "),
            None => format!("?{name} "),
        });
        let mut columns =
            if self.variables.is_empty() { "*".to_owned() } else { columns.collect() };
        if !self.checked.is_empty() {
            columns += &format!("({} AS ?{CHECKSUM})", checksum(dialect, &self.checked));
        }
        let offset = if offset > 0 { format!(" OFFSET {offset}") } else { String::new() };
        format!("{}\nLIMIT {limit}{offset}", self.with_columns(&columns))
    }

    pub(super) fn with_columns(&self, columns: &str) -> String {
        let Self { prologue, dataset, pattern, .. } = self;
        format!("{prologue}\nSELECT {columns}{dataset} WHERE {pattern}")
    }

    /// A function that reads the cells of one solution as a row, with its checksum.
    pub(super) fn reader(
        &self,
        dialect: &dyn Dialect,
    ) -> impl Fn(HashMap<String, Binding>) -> Result<(Row, Option<u64>), UpstreamError> {
        let exact_names =
            Vec::from_iter(self.variables.iter().map(|name| format!("{name}{EXACT}")));
        move |mut cells| {
            let mut take = |name: &str| cells.remove(name).map(results::term).transpose();
            let checksum = take(CHECKSUM)?.and_then(|sum| Value::new(sum).text().parse().ok());
            let terms = self.variables.iter().zip(&exact_names).map(|(name, exact)| {
                let Some(shown) = take(name)? else { return Ok(None) };
                Ok(Some(Value::new(dialect.read(shown, take(exact)?)?)))
            });
            Ok((terms.collect::<Result<_, UpstreamError>>()?, checksum))
        }
    }
}

impl ResultPage {
    pub(super) fn push(&mut self, row: Row, checksum: Option<u64>) {
        self.rows.push(row);
        self.checksums.push(checksum);
    }

    pub(super) fn remove_rows(&mut self, is_removed: impl Fn(&Row) -> bool) {
        let mut rows = self.rows.iter();
        self.checksums.retain(|_| !rows.next().is_some_and(&is_removed));
        self.rows.retain(|row| !is_removed(row));
    }

    /// The sum of the checksums, if each row has one.
    pub(super) fn checksum(&self) -> Option<u64> {
        self.checksums.iter().try_fold(0_u64, |sum, own| sum.checked_add((*own)?))
    }
}
