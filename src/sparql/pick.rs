//! `MIN`, `MAX` and `SAMPLE` that give one of their inputs as it was written.
//!
//! The evaluator's own give its canonical form, which is another term and joins with nothing.

use std::cmp::Ordering;

use oxrdf::{NamedNodeRef, Term};
use spareval::{AggregateFunctionAccumulator, QueryEvaluator};
use spargebra::algebra::{AggregateFunction, Expression};

use super::{Ranked, as_written};
use crate::event::Value;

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
    best: Option<Ranked>,
}

impl AggregateFunctionAccumulator for Pick {
    fn accumulate(&mut self, read: Term) {
        let term = match read {
            Term::NamedNode(iri) if iri == NOTHING => return,
            Term::Literal(read) => as_written::original(&read).into(),
            node => node,
        };
        let term = Ranked::from(Value::new(term));
        if self.best.as_ref().is_none_or(|best| self.better == Some(term.cmp(best))) {
            self.best = Some(term);
        }
    }

    fn finish(&mut self) -> Option<Term> {
        self.best.take().map(|best| as_written::seal(best.value.into_term()))
    }
}
