//! One aggregate of a group, as amounts in its summary. Sums are exact until they are read, so they cannot drift.

use oxrdf::{Literal, Term};
use spargebra::algebra::AggregateFunction as Function;

use super::summary::{Amount, Amounts, key_of_values, key_part, last_values};
use crate::Ranked;
use crate::term::numeric::Numeric;
use crate::term::{Fields, Name, Number, Operator, Value, Width};

/// The last byte of the keys of an aggregate's totals. The widths and the numbers that are not finite have one each.
const VALUES: u8 = 0;
const ERRORS: u8 = 1;
const SUM: u8 = 2;
const WIDTHS: [(u8, Width); 3] = [(3, Width::Decimal), (4, Width::Float), (5, Width::Double)];
const NOT_FINITE: [(u8, f64); 3] = [(6, f64::INFINITY), (7, f64::NEG_INFINITY), (8, f64::NAN)];
/// Starts the keys that count each value, in the order of the values.
const EACH_VALUE: u8 = 9;

#[derive(Debug)]
pub struct Aggregate {
    /// The variable of its value.
    pub variable: Name,
    pub function: Function,
    /// The variable that it aggregates, or nothing for `COUNT(*)`.
    pub argument: Option<Name>,
    pub is_distinct: bool,
}

impl Aggregate {
    pub fn add(&self, amounts: &mut Amounts<'_>, group: &[u8], member: &Fields, mut count: i64) {
        let value = match &self.argument {
            Some(argument) => member.get(argument).cloned(),
            None if self.is_distinct => {
                Some(Value::new(Literal::from(member.clone().sorted().digest().to_string())))
            }
            None => Some(Value::from(1)),
        };
        let Some(value) = value.filter(|value| self.takes(value)) else {
            if !matches!(self.function, Function::Count | Function::Sample) {
                amounts.add(self.key(group, ERRORS), count);
            }
            return;
        };
        let is_total = matches!(self.function, Function::Count | Function::Sum | Function::Avg);
        if self.is_distinct || !is_total {
            let mut key = self.key(group, EACH_VALUE);
            key.extend(key_part(&Ranked::from(value.clone()).sort_key()));
            key.extend(key_of_values([Some(&value)]));
            let before = is_total.then(|| amounts.get(&key));
            amounts.add(key, count);
            let Some(before) = before else { return };
            count = i64::from(&before + Amount::from(count) > Amount::ZERO)
                - i64::from(before > Amount::ZERO);
        }
        amounts.add(self.key(group, VALUES), count);
        if self.function != Function::Count
            && let Some(number) = numeric(&value)
        {
            self.add_number(amounts, group, &number, count);
        }
    }

    fn add_number(&self, amounts: &mut Amounts<'_>, group: &[u8], number: &Numeric, count: i64) {
        if let Some((kind, _)) = WIDTHS.into_iter().find(|(_, width)| *width == number.width()) {
            amounts.add(self.key(group, kind), count);
        }
        if let Some(exact) = number.exact() {
            return amounts.add(self.key(group, SUM), exact * Amount::from(count));
        }
        let infinite = NOT_FINITE.into_iter().find(|(_, special)| *special == number.double());
        amounts.add(self.key(group, infinite.unwrap_or(NOT_FINITE[2]).0), count);
    }

    /// Gives nothing for an error. `SAMPLE` is the least value, and `GROUP_CONCAT` has its values in their order.
    pub fn value(&self, amounts: &Amounts<'_>, group: &[u8]) -> Option<Value> {
        let amount = |kind| amounts.get(&self.key(group, kind));
        let count = || i64::try_from(amount(VALUES).trunc()).ok().map(Number::Integer);
        let values = |is_descending| {
            let entries = amounts.entries(&self.key(group, EACH_VALUE), is_descending);
            entries.filter_map(|(key, count)| Some((last_values(&key, 1).pop()??, count)))
        };
        match &self.function {
            Function::Count => count().map(Value::from),
            _ if !amount(ERRORS).is_zero() => None,
            Function::Sum | Function::Avg => {
                let mut sum = sum(amount)?;
                if self.function == Function::Avg && !amount(VALUES).is_zero() {
                    sum = sum.apply(Operator::Divide, &count()?.into())?;
                }
                Some(Value::new(Term::from(sum)))
            }
            Function::GroupConcat { separator } => {
                let texts = values(false).flat_map(|(value, count)| {
                    let count = usize::try_from(count.trunc()).unwrap_or_default();
                    std::iter::repeat_n(value.text(), if self.is_distinct { 1 } else { count })
                });
                let text = Vec::from_iter(texts).join(separator.as_deref().unwrap_or(" "));
                Some(Value::new(Literal::from(text)))
            }
            function => values(*function == Function::Max).next().map(|(value, _)| value),
        }
    }

    fn takes(&self, value: &Value) -> bool {
        match self.function {
            Function::Sum | Function::Avg => numeric(value).is_some(),
            Function::GroupConcat { .. } => value.is_literal() || value.is_named_node(),
            _ => true,
        }
    }

    fn key(&self, group: &[u8], kind: u8) -> Vec<u8> {
        group.iter().copied().chain(key_part(&self.variable)).chain([kind]).collect()
    }
}

fn numeric(value: &Value) -> Option<Numeric> {
    value.number().map(Numeric::from).or_else(|| Numeric::of(value.shared()?.as_ref()))
}

/// A sum has the widest kind of its numbers.
fn sum(amount: impl Fn(u8) -> Amount) -> Option<Numeric> {
    let widest = WIDTHS.into_iter().rfind(|(kind, _)| !amount(*kind).is_zero());
    let width = widest.map_or(Width::Integer, |(_, width)| width);
    if width < Width::Float {
        return Numeric::from_exact(amount(SUM), width);
    }
    let special = NOT_FINITE.into_iter().filter(|(kind, _)| !amount(*kind).is_zero());
    match special.map(|(_, number)| number).reduce(|sum, number| sum + number) {
        Some(not_finite) => Some(Number::floating(not_finite, width).into()),
        None => Number::rounded(&amount(SUM), width).map(Numeric::from),
    }
}
