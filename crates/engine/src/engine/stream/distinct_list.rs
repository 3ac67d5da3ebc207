//! The different values of rows that come and go, each at the place of its first row.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Value;

use super::RowId;
use super::plan::EvictionOrder;
use crate::state::{Pages, Stored, Tree, Upkeep};

#[derive(Serialize, Deserialize)]
pub struct DistinctList {
    pub values: Tree<RowId, Value>,
    /// The rows that have each value.
    pub(super) rows: Tree<(Value, RowId), ()>,
    /// Whether a value's later rows are kept, since they become its first when that one leaves.
    pub(super) keeps_later_rows: bool,
}

impl DistinctList {
    pub(super) fn new(order: EvictionOrder) -> Self {
        Self {
            values: Tree::default(),
            rows: Tree::default(),
            keeps_later_rows: order != EvictionOrder::Never,
        }
    }

    pub fn update(&mut self, row: RowId, value: Value, is_added: bool, pages: Pages<'_>) {
        let first = self.first_row(&value, pages);
        if let Some(first) = first {
            self.values.remove(&first, pages);
        }
        if is_added {
            self.rows.insert((value.clone(), row), (), pages);
        } else {
            self.rows.remove(&(value.clone(), row), pages);
        }
        if let Some(first) = first.filter(|_| !self.keeps_later_rows) {
            self.rows.remove(&(value.clone(), first.max(row)), pages);
        }
        if let Some(first) = self.first_row(&value, pages) {
            self.values.insert(first, value, pages);
        }
    }

    fn first_row(&mut self, value: &Value, pages: Pages<'_>) -> Option<RowId> {
        let ((own, row), ()) = self.rows.first_from(&(value.clone(), (0, 0)), pages)?;
        (own == value).then_some(*row)
    }
}

impl Stored for DistinctList {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.values.upkeep(upkeep, pages) & self.rows.upkeep(upkeep, pages)
    }
}
