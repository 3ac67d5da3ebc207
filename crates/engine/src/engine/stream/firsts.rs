//! The different values of rows that come and go, each at the place of its first row.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Value;

use super::{RowId, Turnover};

#[derive(Serialize, Deserialize)]
pub struct Firsts {
    pub values: BTreeMap<RowId, Value>,
    rows: HashMap<Value, BTreeSet<RowId>>,
    /// Whether a later row can become the first.
    keeps_repeats: bool,
}

impl Firsts {
    pub fn new(turnover: Turnover) -> Self {
        Self {
            values: BTreeMap::new(),
            rows: HashMap::new(),
            keeps_repeats: turnover != Turnover::Never,
        }
    }

    pub fn take(&mut self, row: RowId, value: Value, is_added: bool) {
        let rows = self.rows.entry(value.clone()).or_default();
        rows.first().and_then(|first| self.values.remove(first));
        if is_added {
            rows.insert(row)
        } else {
            rows.remove(&row)
        };
        if !self.keeps_repeats && rows.len() > 1 {
            rows.pop_last();
        }
        match rows.first() {
            Some(first) => drop(self.values.insert(*first, value)),
            None => drop(self.rows.remove(&value)),
        }
    }
}
