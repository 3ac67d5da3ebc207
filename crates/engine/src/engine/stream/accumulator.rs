//! One aggregate of one group. Values are added, and taken back when their rows leave.

use oxrdf::Literal;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Number, Value, digest};

use super::distinct_list::DistinctList;
use super::extreme::Extreme;
use super::median::Median;
use super::plan::EvictionOrder;
use super::row::Row;
use super::sum::Sum;
use super::{RowId, WindowContext};
use crate::rules::{Aggregate, Function};
use crate::state::{Pages, Stored, Tree, TreeKey, Upkeep};

#[derive(Serialize, Deserialize)]
pub struct Accumulator {
    /// How many rows have a value that makes the aggregate an error.
    pub(super) error_count: u64,
    /// With `DISTINCT`, how many rows have each value.
    pub(super) value_counts: Tree<Value, u64>,
    pub(super) state: State,
}

#[derive(Serialize, Deserialize)]
pub enum State {
    Count(u64),
    Sum(Box<Sum>),
    Median(Box<Median>),
    Extreme(Extreme),
    /// All values, in the order of their rows.
    List(Tree<RowId, Value>),
    DistinctList(Box<DistinctList>),
    /// The first value, of rows that never leave.
    First(Option<Value>),
}

impl Accumulator {
    #[inline]
    pub(super) fn new(aggregate: &Aggregate, order: EvictionOrder) -> Self {
        let state = match aggregate.function {
            Function::Count => State::Count(0),
            Function::Sum | Function::Average => State::Sum(Sum::new(false).into()),
            Function::Deviation { .. } => State::Sum(Sum::new(true).into()),
            Function::Median => State::Median(Box::default()),
            Function::Least => State::Extreme(Extreme::new(false, order)),
            Function::Greatest => State::Extreme(Extreme::new(true, order)),
            Function::Sample if order == EvictionOrder::Never => State::First(None),
            Function::Concat { .. } if aggregate.distinct => {
                State::DistinctList(DistinctList::new(order).into())
            }
            Function::Sample | Function::Concat { .. } => State::List(Tree::default()),
        };
        Self { error_count: 0, value_counts: Tree::default(), state }
    }

    /// Starts the next batch.
    #[inline]
    pub(super) fn reset(&mut self, aggregate: &Aggregate, context: &WindowContext<'_>) {
        if self.kept() > 0 || context.eviction_order != EvictionOrder::Never {
            self.upkeep(Upkeep::Delete, context.pages);
        }
        *self = Self::new(aggregate, context.eviction_order);
    }

    #[inline]
    pub fn update(
        &mut self,
        aggregate: &Aggregate,
        row: &Row<'_>,
        is_added: bool,
        pages: Pages<'_>,
    ) {
        let value = match (&aggregate.argument, &mut self.state) {
            (Some(argument), _) => row.value(argument),
            (None, State::Count(count)) if !aggregate.distinct => return step(count, is_added),
            (None, _) => Some(fingerprint(row)),
        };
        let Some(value) = value.filter(|value| fits(&aggregate.function, value)) else {
            if !matches!(aggregate.function, Function::Count | Function::Sample) {
                step(&mut self.error_count, is_added);
            }
            return;
        };
        if aggregate.distinct
            && !matches!(self.state, State::DistinctList(_))
            && step_count(&mut self.value_counts, &value, is_added, pages) > u64::from(is_added)
        {
            return;
        }
        match &mut self.state {
            State::Count(count) => step(count, is_added),
            State::Sum(sum) if let Some(number) = value.number() => sum.update(number, is_added),
            State::Median(median) if let Some(number) = value.number() => {
                median.update(number.double(), is_added, pages)
            }
            State::Sum(_) | State::Median(_) => step(&mut self.error_count, is_added),
            State::Extreme(extreme) => extreme.update(row.id, value, is_added, pages),
            State::DistinctList(list) => list.update(row.id, value, is_added, pages),
            State::List(list) if is_added => drop(list.insert(row.id, value, pages)),
            State::List(list) => drop(list.remove(&row.id, pages)),
            State::First(first) => drop(first.get_or_insert(value)),
        }
    }

    /// How many values it keeps, where no row leaves.
    #[inline]
    pub fn kept(&self) -> usize {
        self.value_counts.len().max(match &self.state {
            State::Median(median) => median.len(),
            State::List(list) => list.len(),
            State::DistinctList(list) => list.values.len(),
            _ => 0,
        })
    }

    /// Gives nothing for an error.
    pub fn value(&mut self, aggregate: &Aggregate, pages: Pages<'_>) -> Option<Value> {
        match (&mut self.state, &aggregate.function) {
            _ if self.error_count > 0 => None,
            (State::Count(count), _) => Some(Value::from(*count)),
            (State::Sum(sum), function) => sum.value(function),
            (State::Median(median), _) => median.value(pages).map(Number::Double).map(Value::from),
            (State::Extreme(extreme), _) => extreme.value(pages),
            (State::List(list), function) => sample_or_concat(list, function, pages),
            (State::DistinctList(list), function) => {
                sample_or_concat(&mut list.values, function, pages)
            }
            (State::First(first), _) => first.clone(),
        }
    }
}

impl Stored for Accumulator {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.value_counts.upkeep(upkeep, pages)
            & match &mut self.state {
                State::Median(median) => median.upkeep(upkeep, pages),
                State::Extreme(extreme) => extreme.upkeep(upkeep, pages),
                State::List(list) => list.upkeep(upkeep, pages),
                State::DistinctList(list) => list.upkeep(upkeep, pages),
                State::Count(_) | State::Sum(_) | State::First(_) => true,
            }
    }
}

fn sample_or_concat(
    list: &mut Tree<RowId, Value>,
    function: &Function,
    pages: Pages<'_>,
) -> Option<Value> {
    let Function::Concat { separator } = function else {
        return list.first(pages).map(|(_, value)| value.clone());
    };
    let mut text = String::new();
    let mut next_separator = "";
    list.for_each(pages, |_, value| {
        text += std::mem::replace(&mut next_separator, separator);
        text += &value.text();
    });
    Some(Value::new(Literal::from(text)))
}

#[inline]
pub fn step(count: &mut u64, is_added: bool) {
    *count = if is_added { *count + 1 } else { *count - 1 };
}

/// Counts one more or one less of a key, and gives the new count. A count of 0 is not kept.
pub fn step_count<K: TreeKey>(
    counts: &mut Tree<K, u64>,
    key: &K,
    is_added: bool,
    pages: Pages<'_>,
) -> u64 {
    let Some(count) = counts.get_mut(key, pages) else {
        counts.insert(key.clone(), 1, pages);
        return 1;
    };
    step(count, is_added);
    let count = *count;
    if count == 0 {
        counts.remove(key, pages);
    }
    count
}

/// A blank node has no text, and NaN no place in an order.
#[inline]
fn fits(function: &Function, value: &Value) -> bool {
    match function {
        Function::Concat { .. } => !value.is_blank_node(),
        Function::Median => value.number().is_some_and(|number| !number.double().is_nan()),
        _ => true,
    }
}

/// What stands for a whole row in `COUNT(DISTINCT *)`.
fn fingerprint(row: &Row<'_>) -> Value {
    let fields = Fields::clone(&row.fields).sorted();
    let parts = fields.iter().flat_map(|(name, value)| [name.to_string(), value.encode()]);
    Value::new(Literal::from(digest(parts).to_string()))
}
