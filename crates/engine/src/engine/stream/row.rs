//! One row on its way through a stream's SELECT.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::mem::take;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Time, Value};
use triplewire_sparql::{Expr, Ranked};

use super::{RowId, WindowContext};
use crate::rules::Step;

pub struct Row<'f> {
    pub id: RowId,
    /// The time of its latest event.
    pub time: Time,
    pub fields: Cow<'f, Fields>,
}

/// Where a line of the result stands: by `ORDER BY`, then by age.
pub type SortKey = (Vec<Rank>, RowId);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rank {
    Ascending(Option<Ranked>),
    Descending(Reverse<Option<Ranked>>),
}

impl Row<'_> {
    /// Applies the steps of the query that each row goes through, and tells whether every `FILTER` is true.
    #[inline]
    pub(super) fn enters(&mut self, context: &WindowContext<'_>) -> bool {
        // Without an alias, its fields have the key already.
        if context.stream.inputs[0].alias.is_some() {
            self.fields.to_mut().merge_key(context.names, context.key);
        }
        self.passes(&context.stream.select.steps)
    }

    #[inline(always)]
    pub fn value(&self, expression: &Expr) -> Option<Value> {
        expression.value(self.time, &*self.fields)
    }

    #[inline]
    pub fn passes(&mut self, steps: &[Step]) -> bool {
        steps.iter().all(|step| self.apply(step))
    }

    fn apply(&mut self, step: &Step) -> bool {
        match step {
            Step::Filter(filter) => filter.test(self.time, &*self.fields).is_ok(),
            Step::Bind(name, expression) => {
                match self.value(expression) {
                    Some(value) => self.fields.to_mut().set(name.clone(), value),
                    None => self.fields.to_mut().remove(name),
                }
                true
            }
        }
    }

    pub(super) fn sort_key(&self, context: &WindowContext<'_>) -> SortKey {
        let rank = |(by, is_descending): &(Expr, bool)| match self.value(by).map(Ranked::from) {
            value if *is_descending => Rank::Descending(Reverse(value)),
            value => Rank::Ascending(value),
        };
        (context.stream.select.order.iter().map(rank).collect(), self.id)
    }

    /// The fields of its result: the key, and then the columns.
    #[inline]
    pub(super) fn project(&mut self, context: &WindowContext<'_>) -> Fields {
        let Some(columns) = &context.stream.select.columns else {
            return take(self.fields.to_mut());
        };
        let names = context
            .names
            .iter()
            .chain(columns.iter().filter(|column| !context.names.contains(column)));
        names.filter_map(|name| Some((name.clone(), self.fields.get(name)?.clone()))).collect()
    }
}
