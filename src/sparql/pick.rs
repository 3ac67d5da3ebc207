//! `MIN`, `MAX` and `SAMPLE` that give one of their inputs as it was written.
//!
//! The evaluator's own give its canonical form, which is another term and joins with nothing.

use std::cmp::Ordering;

use oxrdf::{Literal, NamedNodeRef, Term};
use oxsdatatypes::{Decimal, Double, Duration};
use spareval::{AggregateFunctionAccumulator, ExpressionTerm as E, QueryEvaluator};
use spargebra::algebra::{AggregateFunction, Expression};

use super::as_written;

const MIN: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("MIN as written");
const MAX: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("MAX as written");
const SAMPLE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("SAMPLE as written");
/// What `SAMPLE` gets for a row without a value, which would otherwise spoil the group.
const NOTHING: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("no value");

pub(super) fn rewrite(function: &mut AggregateFunction, argument: &mut Expression) {
    let name = match (&*function, &*argument) {
        (AggregateFunction::Min, Expression::Variable(_)) => MIN,
        (AggregateFunction::Max, Expression::Variable(_)) => MAX,
        (AggregateFunction::Sample, Expression::Variable(_)) => {
            *argument = Expression::Coalesce(vec![argument.clone(), NOTHING.into_owned().into()]);
            SAMPLE
        }
        _ => return,
    };
    *function = AggregateFunction::Custom(name.into());
}

pub(super) fn with_aggregates(evaluator: QueryEvaluator) -> QueryEvaluator {
    let all = [(MIN, Some(Ordering::Less)), (MAX, Some(Ordering::Greater)), (SAMPLE, None)];
    all.into_iter().fold(evaluator, |evaluator, (name, better)| {
        evaluator.with_custom_aggregate_function(name.into(), move || {
            Box::new(Pick { better, best: None })
        })
    })
}

struct Pick {
    /// How a term must compare with the best so far to replace it.
    better: Option<Ordering>,
    best: Option<Term>,
}

impl AggregateFunctionAccumulator for Pick {
    fn accumulate(&mut self, read: Term) {
        let term = match read {
            Term::NamedNode(iri) if iri == NOTHING => return,
            Term::Literal(read) => as_written::original(&read).into(),
            node => node,
        };
        if self
            .best
            .as_ref()
            .is_none_or(|best| self.better.is_some_and(|better| order(&term, best) == better))
        {
            self.best = Some(term);
        }
    }

    fn finish(&mut self) -> Option<Term> {
        self.best.take().map(as_written::seal)
    }
}

/// The order of `ORDER BY`.
fn order(a: &Term, b: &Term) -> Ordering {
    match (a, b) {
        (Term::Literal(a), Term::Literal(b)) => by_value(a, b).unwrap_or_else(|| {
            (a.value(), a.datatype(), a.language()).cmp(&(b.value(), b.datatype(), b.language()))
        }),
        (Term::NamedNode(a), Term::NamedNode(b)) => a.cmp(b),
        _ => (a.is_literal(), a.is_named_node()).cmp(&(b.is_literal(), b.is_named_node())),
    }
}

fn by_value(a: &Literal, b: &Literal) -> Option<Ordering> {
    let exact = |term: &E| match term {
        E::IntegerLiteral(n) => Some(Decimal::from(*n)),
        E::DecimalLiteral(n) => Some(*n),
        _ => None,
    };
    let rounded = |term: &E| match term {
        E::FloatLiteral(n) => Some(Double::from(*n)),
        E::DoubleLiteral(n) => Some(*n),
        _ => exact(term).map(Double::from),
    };
    let duration = |term: &E| match term {
        E::DurationLiteral(length) => Some(*length),
        E::YearMonthDurationLiteral(length) => Some(Duration::from(*length)),
        E::DayTimeDurationLiteral(length) => Some(Duration::from(*length)),
        _ => None,
    };
    match [a, b].map(|literal| E::from(Term::from(literal.clone()))) {
        [E::BooleanLiteral(a), E::BooleanLiteral(b)] => a.partial_cmp(&b),
        [E::DateTimeLiteral(a), E::DateTimeLiteral(b)] => a.partial_cmp(&b),
        [E::DateLiteral(a), E::DateLiteral(b)] => a.partial_cmp(&b),
        [E::TimeLiteral(a), E::TimeLiteral(b)] => a.partial_cmp(&b),
        [E::GYearLiteral(a), E::GYearLiteral(b)] => a.partial_cmp(&b),
        [E::GYearMonthLiteral(a), E::GYearMonthLiteral(b)] => a.partial_cmp(&b),
        [a, b] => compare(&a, &b, exact)
            .or_else(|| compare(&a, &b, rounded))
            .or_else(|| compare(&a, &b, duration)),
    }
}

fn compare<T: PartialOrd>(a: &E, b: &E, value: impl Fn(&E) -> Option<T>) -> Option<Ordering> {
    value(a)?.partial_cmp(&value(b)?)
}
