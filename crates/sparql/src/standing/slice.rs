//! `ORDER BY` with `LIMIT` or `OFFSET`. Its summary counts the rows in their order.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::Emit;
use super::summary::{Amounts, key_of_values, key_part, last_values};
use crate::Ranked;
use crate::term::{Fields, Key, Name};

#[derive(Debug)]
pub struct Slice {
    /// Each variable to sort by, and whether it descends. The columns decide among rows that tie.
    pub order: Vec<(Name, bool)>,
    pub columns: Vec<Name>,
    pub is_distinct: bool,
    pub start: usize,
    pub length: Option<usize>,
}

impl Slice {
    pub fn add(&self, amounts: &mut Amounts<'_>, prefix: &[u8], row: &Fields, count: i64) {
        let mut key = prefix.to_vec();
        for (name, is_descending) in &self.order {
            let sort_key = row.get(name).map(|value| Ranked::from(value.clone()).sort_key());
            let sort_key = sort_key.unwrap_or_default();
            key.extend(key_part(&sort_key).map(|byte| if *is_descending { !byte } else { byte }));
        }
        key.push(0);
        key.extend(key_of_values(self.columns.iter().map(|name| row.get(name))));
        amounts.add(key, count);
    }

    pub fn rows(&self, amounts: &Amounts<'_>, prefix: &[u8], emit: Emit<'_>) -> ControlFlow<()> {
        let mut seen = HashSet::new();
        let rows = amounts.entries(prefix, false).flat_map(|(entry, count)| {
            let row = Key::from_iter(last_values(&entry, self.columns.len()));
            let count = match self.is_distinct {
                true => seen.insert(row.clone()).into(),
                false => usize::try_from(count.trunc()).unwrap_or_default(),
            };
            std::iter::repeat_n(row, count)
        });
        let mut wanted = rows.skip(self.start).take(self.length.unwrap_or(usize::MAX));
        wanted.try_for_each(|row| emit(&Fields::of_key(&self.columns, &row)))
    }
}
