//! One aggregate of one group. Values are added, and taken back when their rows leave.

use std::collections::BTreeMap;

use foldhash::HashMap;
use oxrdf::Literal;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Number, Value, digest};

use super::extreme::Extreme;
use super::firsts::Firsts;
use super::median::Median;
use super::row::Row;
use super::sum::Sum;
use super::{RowId, Turnover};
use crate::rules::{Aggregate, Function};

#[derive(Serialize, Deserialize)]
pub struct Tally {
    /// How many rows have a value that makes the aggregate an error.
    spoilers: u64,
    /// With `DISTINCT`, how many rows have each value.
    repeats: HashMap<Value, u64>,
    state: State,
}

#[derive(Serialize, Deserialize)]
enum State {
    Count(u64),
    Sum(Box<Sum>),
    Median(Median),
    Extreme(Extreme),
    /// All values, in the order of their rows.
    List(BTreeMap<RowId, Value>),
    Firsts(Box<Firsts>),
    /// The first value, of rows that never leave.
    First(Option<Value>),
}

impl Tally {
    #[inline]
    pub fn new(aggregate: &Aggregate, turnover: Turnover) -> Self {
        let state = match aggregate.function {
            Function::Count => State::Count(0),
            Function::Sum | Function::Average => State::Sum(Sum::new(false).into()),
            Function::Deviation { .. } => State::Sum(Sum::new(true).into()),
            Function::Median => State::Median(Median::default()),
            Function::Least => State::Extreme(Extreme::new(false, turnover)),
            Function::Greatest => State::Extreme(Extreme::new(true, turnover)),
            Function::Sample if turnover == Turnover::Never => State::First(None),
            Function::Concat { .. } if aggregate.distinct => {
                State::Firsts(Firsts::new(turnover).into())
            }
            Function::Sample | Function::Concat { .. } => State::List(BTreeMap::new()),
        };
        Self { spoilers: 0, repeats: HashMap::default(), state }
    }

    #[inline]
    pub fn take(&mut self, aggregate: &Aggregate, row: &Row<'_>, is_added: bool) {
        let value = match (&aggregate.argument, &mut self.state) {
            (Some(argument), _) => row.value(argument),
            (None, State::Count(count)) if !aggregate.distinct => return step(count, is_added),
            (None, _) => Some(fingerprint(row)),
        };
        let Some(value) = value.filter(|value| fits(&aggregate.function, value)) else {
            let spoils = !matches!(aggregate.function, Function::Count | Function::Sample);
            return if spoils {
                step(&mut self.spoilers, is_added)
            };
        };
        if aggregate.distinct
            && !matches!(self.state, State::Firsts(_))
            && self.is_repeat(&value, is_added)
        {
            return;
        }
        match &mut self.state {
            State::Count(count) => step(count, is_added),
            State::Sum(sum) if let Some(number) = value.number() => sum.take(number, is_added),
            State::Median(median) if let Some(it) = value.number() => {
                median.take(it.double(), is_added)
            }
            State::Sum(_) | State::Median(_) => step(&mut self.spoilers, is_added),
            State::Extreme(extreme) => extreme.take(row.id, value, is_added),
            State::Firsts(firsts) => firsts.take(row.id, value, is_added),
            State::List(list) if is_added => drop(list.insert(row.id, value)),
            State::List(list) => drop(list.remove(&row.id)),
            State::First(first) => drop(first.get_or_insert(value)),
        }
    }

    /// How many values it keeps.
    #[inline]
    pub fn kept(&self) -> usize {
        self.repeats.len().max(match &self.state {
            State::Median(median) => median.len(),
            State::List(list) => list.len(),
            State::Firsts(firsts) => firsts.values.len(),
            _ => 0,
        })
    }

    /// Whether another row has the value.
    fn is_repeat(&mut self, value: &Value, is_added: bool) -> bool {
        let count = self.repeats.entry(value.clone()).or_default();
        step(count, is_added);
        let others = *count - u64::from(is_added);
        if *count == 0 {
            self.repeats.remove(value);
        }
        others > 0
    }

    /// Gives nothing for an error.
    pub fn value(&self, aggregate: &Aggregate) -> Option<Value> {
        match (&self.state, &aggregate.function) {
            _ if self.spoilers > 0 => None,
            (State::Count(count), _) => Some(Value::from(*count)),
            (State::Sum(sum), Function::Deviation { of_sample }) => {
                sum.deviation(*of_sample).map(Value::from)
            }
            (State::Sum(sum), Function::Average) => sum.average().map(Value::from),
            (State::Sum(sum), _) => sum.total().map(Value::from),
            (State::Median(median), _) => median.value().map(Number::Double).map(Value::from),
            (State::Extreme(extreme), _) => extreme.value(),
            (State::List(list), function) => of_list(list, function),
            (State::Firsts(firsts), function) => of_list(&firsts.values, function),
            (State::First(first), _) => first.clone(),
        }
    }
}

fn of_list(list: &BTreeMap<RowId, Value>, function: &Function) -> Option<Value> {
    let Function::Concat { separator } = function else { return list.values().next().cloned() };
    Some(Value::new(Literal::from(Vec::from_iter(list.values().map(Value::text)).join(separator))))
}

pub fn step(count: &mut u64, is_added: bool) {
    *count = if is_added { *count + 1 } else { *count - 1 };
}

/// A blank node has no text, and NaN no place in an order.
#[inline]
fn fits(function: &Function, value: &Value) -> bool {
    match function {
        Function::Concat { .. } => !value.is_blank_node(),
        Function::Median => value.number().is_some_and(|it| !it.double().is_nan()),
        _ => true,
    }
}

/// What stands for a whole row in `COUNT(DISTINCT *)`.
fn fingerprint(row: &Row<'_>) -> Value {
    let fields = Fields::clone(&row.fields).sorted();
    let parts = fields.iter().flat_map(|(name, value)| [name.to_string(), value.encode()]);
    Value::new(Literal::from(digest(parts).to_string()))
}
