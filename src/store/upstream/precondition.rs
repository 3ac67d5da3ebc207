//! What a write relies on, in a form that the store checks in the write's own transaction.
//!
//! Each query of a speculative transaction has the store compute a checksum of every row. The write then repeats
//! the query, and fails unless the number of rows and the sum of the checksums are the same. The store computes
//! both sides, so nothing depends on how it spells a term.
//!
//! A write also expires. A copy that the network delivers late then fails, and cannot undo later writes.

use std::time::Duration;

use oxrdf::vocab::xsd;
use oxsdatatypes::{DateTime, DayTimeDuration};
use serde::{Deserialize, Serialize};

use super::dialect::Dialect;
use super::select::{ResultPage, SelectQuery};

/// The names of its fields are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Precondition {
    /// The declarations of the client whose `WHERE` is among the assertions.
    pub prologue: String,
    pub assertions: Vec<Assertion>,
    /// How often the write has already failed its precondition. Each time doubles its life, up to a bound.
    pub conflicts: u32,
}

/// A pattern with one solution, and an expression that is true of it unless the store has changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assertion {
    /// The `USING` clauses of the pattern.
    pub dataset: String,
    pub pattern: String,
    /// A variable of the pattern, whose value is a number.
    pub number: String,
    pub violation: String,
}

impl Precondition {
    /// Asserts that a query still has the answer that it had.
    pub fn add(&mut self, dialect: &dyn Dialect, select: &SelectQuery, answer: &ResultPage) {
        let number = format!("?count{}", self.assertions.len());
        let sum = format!("?sum{}", self.assertions.len());
        let mut columns = format!("(COUNT(*) AS {number})");
        let mut violation = format!("{number} != {}", answer.rows.len());
        if let Some(expected) = answer.checksum().filter(|_| !answer.rows.is_empty()) {
            columns += &format!(
                " (SUM({}({})) AS {sum})",
                xsd::INTEGER,
                checksum(dialect, &select.checked)
            );
            violation += &format!(" || {sum} != {expected}");
        }
        if !select.prologue.is_empty() {
            self.prologue.clone_from(&select.prologue);
        }
        self.assertions.push(Assertion {
            dataset: select.dataset.replace(" FROM ", " USING "),
            pattern: format!("{{ SELECT {columns} WHERE {} }}", select.pattern),
            number,
            violation,
        });
    }
}

impl Assertion {
    /// Holds until a time of the store's own clock.
    pub fn until(expiry: DateTime) -> Self {
        Self::unless(format!("NOW() > \"{expiry}\"^^{}", xsd::DATE_TIME))
    }

    /// Holds unless an expression without variables is true.
    pub fn unless(violation: String) -> Self {
        Self {
            dataset: String::new(),
            pattern: "{ SELECT (1 AS ?once) WHERE { } }".into(),
            number: "?once".into(),
            violation,
        }
    }
}

/// An expression that gives a text of ten digits for the values of some variables.
pub fn checksum(dialect: &dyn Dialect, variables: &[String]) -> String {
    let parts = variables.iter().flat_map(|name| {
        let standard =
            [format!("STR(?{name})"), format!("LANG(?{name})"), format!("STR(DATATYPE(?{name}))")];
        standard.into_iter().chain(dialect.exact(name))
    });
    let texts = Vec::from_iter(parts.map(|part| format!("COALESCE({part}, \"\")")));
    let hash = format!("MD5(CONCAT({}))", texts.join(", \" \", "));
    format!("SUBSTR(CONCAT(\"1\", REPLACE({hash}, \"[a-f]\", \"\")), 1, 10)")
}

/// A reading of the store's clock.
#[derive(Clone, Copy)]
pub struct StoreTime {
    /// It is missing if the store does not tell the time.
    pub shown: Option<DateTime>,
    /// The steady time at which the reading arrived.
    pub read_at: Duration,
}

impl StoreTime {
    /// A time that the store's clock has reached at the latest when ours is at `steady`.
    pub fn at(self, steady: Duration) -> Option<DateTime> {
        let since = DayTimeDuration::try_from(steady.saturating_sub(self.read_at)).ok()?;
        self.shown?.checked_add_day_time_duration(since)
    }
}
