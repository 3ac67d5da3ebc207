//! What an instance keeps of all the events that one operand has taken, for `ev:pick` and `ev:select`.

use std::borrow::Cow;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use triplewire_sparql::Ranked;
use triplewire_sparql::term::{Fields, Name, Time, Value};

use super::stream::{Row, Sum};
use crate::event::Event;
use crate::rules::{Aggregate, Collection, Function, Position, Select, Step};

/// The names of its fields are stored.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Collected {
    /// The operand's stage, and its position there.
    pub operand: (usize, usize),
    count: u64,
    /// The fields of the latest events, newest first, as far back as a pick reaches.
    latest: VecDeque<Fields>,
    /// One for each aggregate.
    totals: Vec<Total>,
}

/// An aggregate of values that are never taken back. The names of the variants are stored.
#[derive(Clone, Serialize, Deserialize)]
enum Total {
    Count(u64),
    Sum(Box<Sum>),
    /// The least, the greatest or the first value.
    Chosen(Option<Value>),
    Error,
}

impl Collected {
    pub fn new(operand: (usize, usize), collection: &Collection) -> Self {
        let grouping = collection.select.as_ref().and_then(|select| select.grouping.as_ref());
        let totals = grouping.iter().flat_map(|grouping| &grouping.aggregates).map(Total::new);
        Self { operand, totals: totals.collect(), ..Self::default() }
    }

    /// Takes the next event, and gives the alias and the fields of each pick that this changes.
    pub fn pick<'a>(
        &'a mut self,
        collection: &'a Collection,
        event: &Event,
    ) -> impl Iterator<Item = (&'a Name, &'a Fields)> {
        let reach = collection.picks.iter().map(|pick| match pick.position {
            Position::FromStart(_) => 1,
            Position::FromEnd(number) => number,
        });
        self.count += 1;
        self.latest.push_front(event.fields.clone());
        self.latest.truncate(reach.max().unwrap_or(0));
        collection.picks.iter().filter_map(|pick| {
            let fields = match pick.position {
                Position::FromStart(number) => self.latest.front().filter(|_| number == self.count),
                Position::FromEnd(number) => self.latest.get(number - 1),
            };
            Some((&pick.alias, fields?))
        })
    }

    /// Takes the next event, and gives each column of the query with its value.
    pub fn aggregate<'s>(
        &mut self,
        select: &'s Select,
        event: &Event,
    ) -> Vec<(&'s Name, Option<Value>)> {
        let Some(grouping) = &select.grouping else { return Vec::new() };
        let mut row = row_of(event.time, Cow::Borrowed(&event.fields));
        let is_counted = row.passes(&select.steps);
        let mut values = Fields::default();
        for (total, aggregate) in self.totals.iter_mut().zip(&grouping.aggregates) {
            if is_counted {
                total.add(aggregate, &row);
            }
            if let Some(value) = total.value(&aggregate.function) {
                values.set(aggregate.name.clone(), value);
            }
        }
        let mut result = row_of(event.time, Cow::Owned(values));
        result.passes(&grouping.steps);
        let assigned = grouping.steps.iter().filter_map(|step| match step {
            Step::Bind(name, _) => Some(name),
            Step::Filter(_) => None,
        });
        let names = grouping.aggregates.iter().map(|aggregate| &aggregate.name).chain(assigned);
        let is_column =
            |name: &&Name| select.columns.as_ref().is_none_or(|columns| columns.contains(name));
        names.filter(is_column).map(|name| (name, result.fields.get(name).cloned())).collect()
    }
}

fn row_of(time: Time, fields: Cow<'_, Fields>) -> Row<'_> {
    Row { id: (0, 0), time, fields }
}

impl Total {
    fn new(aggregate: &Aggregate) -> Self {
        match aggregate.function {
            Function::Count => Self::Count(0),
            Function::Sum | Function::Average => Self::Sum(Sum::new(false).into()),
            Function::Deviation { .. } => Self::Sum(Sum::new(true).into()),
            Function::Least | Function::Greatest | Function::Sample => Self::Chosen(None),
            Function::Median | Function::Concat { .. } => Self::Error,
        }
    }

    fn add(&mut self, aggregate: &Aggregate, row: &Row<'_>) {
        let value =
            aggregate.argument.as_ref().map_or(Some(1.into()), |argument| row.value(argument));
        let rank = |value: &Value| Ranked::from(value.clone());
        match (&mut *self, &aggregate.function, value) {
            (_, Function::Count | Function::Sample, None) => {}
            (Self::Count(count), ..) => *count += 1,
            (Self::Sum(sum), _, Some(value)) if let Some(number) = value.number() => {
                sum.update(number, true)
            }
            (Self::Chosen(chosen), function, Some(value)) => {
                let is_better = |earlier: &Value| match function {
                    Function::Least => rank(&value) < rank(earlier),
                    Function::Greatest => rank(&value) > rank(earlier),
                    _ => false,
                };
                if chosen.as_ref().is_none_or(is_better) {
                    *chosen = Some(value);
                }
            }
            _ => *self = Self::Error,
        }
    }

    fn value(&self, function: &Function) -> Option<Value> {
        match self {
            Self::Count(count) => Some(Value::from(*count)),
            Self::Sum(sum) => sum.value(function),
            Self::Chosen(value) => value.clone(),
            Self::Error => None,
        }
    }
}
