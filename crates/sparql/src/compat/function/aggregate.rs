//! `SUM` and `AVG` with our arithmetic, `MIN`, `MAX` and `SAMPLE` that give one of their inputs as it was written, and
//! a `COUNT` that passes over the rows for which its expression is an error.

use std::cmp::Ordering;

use oxrdf::{NamedNodeRef, Term};
use spareval::{AggregateFunctionAccumulator, QueryEvaluator};
use spargebra::algebra::AggregateFunction;

use super::{ERROR, seal};
use crate::order::Ranked;
use crate::term::numeric::Numeric;
use crate::term::{Number, Operator, Value};

const COUNT: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our COUNT");
const SUM: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our SUM");
const AVG: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our AVG");
const MIN: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our MIN");
const MAX: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our MAX");
const SAMPLE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("our SAMPLE");

/// The custom aggregate that is evaluated in place of a standard one.
pub fn replacement(function: &AggregateFunction) -> Option<NamedNodeRef<'static>> {
    match function {
        AggregateFunction::Count => Some(COUNT),
        AggregateFunction::Sum => Some(SUM),
        AggregateFunction::Avg => Some(AVG),
        AggregateFunction::Min => Some(MIN),
        AggregateFunction::Max => Some(MAX),
        AggregateFunction::Sample => Some(SAMPLE),
        _ => None,
    }
}

pub fn register(evaluator: QueryEvaluator) -> QueryEvaluator {
    let sum = |is_average| Sum { is_average, total: Some(Number::Integer(0).into()), count: 0 };
    let pick = |better| BestTerm { better, best: None };
    evaluator
        .with_custom_aggregate_function(COUNT.into(), || Box::new(Count(0)))
        .with_custom_aggregate_function(SUM.into(), move || Box::new(sum(false)))
        .with_custom_aggregate_function(AVG.into(), move || Box::new(sum(true)))
        .with_custom_aggregate_function(MIN.into(), move || Box::new(pick(Some(Ordering::Less))))
        .with_custom_aggregate_function(MAX.into(), move || Box::new(pick(Some(Ordering::Greater))))
        .with_custom_aggregate_function(SAMPLE.into(), move || Box::new(pick(None)))
}

struct Count(i64);

impl AggregateFunctionAccumulator for Count {
    fn accumulate(&mut self, term: Term) {
        self.0 += i64::from(term.as_ref() != ERROR.into());
    }

    fn finish(&mut self) -> Option<Term> {
        Some(Number::Integer(self.0).into())
    }
}

struct Sum {
    is_average: bool,
    /// The sum so far, or `None` once a value was not a number.
    total: Option<Numeric>,
    count: i64,
}

impl AggregateFunctionAccumulator for Sum {
    fn accumulate(&mut self, term: Term) {
        let add = |total: Numeric| total.apply(Operator::Add, &Numeric::of(seal::open(&term))?);
        self.total = self.total.take().and_then(add);
        self.count += 1;
    }

    fn finish(&mut self) -> Option<Term> {
        let total = self.total.take()?;
        if self.is_average && self.count > 0 {
            return total
                .apply(Operator::Divide, &Number::Integer(self.count).into())
                .map(Term::from);
        }
        Some(total.into())
    }
}

/// `MIN`, `MAX` or `SAMPLE`.
struct BestTerm {
    /// How a term must compare with the best so far to replace it. With `None`, the first stays.
    better: Option<Ordering>,
    best: Option<Ranked>,
}

impl AggregateFunctionAccumulator for BestTerm {
    fn accumulate(&mut self, term: Term) {
        if term.as_ref() == ERROR.into() {
            return;
        }
        let candidate = Ranked::from(Value::new(seal::unseal(term)));
        if self.best.as_ref().is_none_or(|best| self.better == Some(candidate.cmp(best))) {
            self.best = Some(candidate);
        }
    }

    fn finish(&mut self) -> Option<Term> {
        self.best.take().map(|best| seal::seal(best.value.into_term()))
    }
}
