//! One row on its way through a stream's SELECT.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::mem::take;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Time, Value};
use triplewire_sparql::{Expr, Ranked};

use super::{Context, RowId};
use crate::rules::Step;

pub struct Row<'f> {
    pub id: RowId,
    /// That of its latest event.
    pub time: Time,
    pub fields: Cow<'f, Fields>,
}

/// Where a line stands: by `ORDER BY`, then by age.
pub type Place = (Vec<Rank>, RowId);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rank {
    Ascending(Option<Ranked>),
    Descending(Reverse<Option<Ranked>>),
}

impl Row<'_> {
    /// Takes it through the steps for each row. Tells whether every `FILTER` is true.
    #[inline]
    pub fn enters(&mut self, cx: &Context<'_>) -> bool {
        // Without an alias, its fields have the key already.
        if cx.stream.inputs[0].alias.is_some() {
            self.fields.to_mut().merge_key(cx.names, cx.key);
        }
        self.passes(&cx.stream.select.steps)
    }

    #[inline(always)]
    pub fn value(&self, expression: &Expr) -> Option<Value> {
        expression.value(self.time, &*self.fields)
    }

    #[inline]
    pub fn passes(&mut self, steps: &[Step]) -> bool {
        steps.iter().all(|step| self.take(step))
    }

    fn take(&mut self, step: &Step) -> bool {
        match step {
            Step::Filter(it) => it.test(self.time, &*self.fields).is_ok(),
            Step::Bind(name, expression) => {
                match self.value(expression) {
                    Some(value) => self.fields.to_mut().set(name.clone(), value),
                    None => self.fields.to_mut().remove(name),
                }
                true
            }
        }
    }

    pub fn place(&self, cx: &Context<'_>) -> Place {
        let rank = |(by, is_descending): &(Expr, bool)| match self.value(by).map(Ranked::from) {
            value if *is_descending => Rank::Descending(Reverse(value)),
            value => Rank::Ascending(value),
        };
        (cx.stream.select.order.iter().map(rank).collect(), self.id)
    }

    /// Takes out the key, and then the columns.
    #[inline]
    pub fn project(&mut self, cx: &Context<'_>) -> Fields {
        let Some(columns) = &cx.stream.select.columns else { return take(self.fields.to_mut()) };
        let names = cx.names.iter().chain(columns.iter().filter(|it| !cx.names.contains(it)));
        names.filter_map(|name| Some((name.clone(), self.fields.get(name)?.clone()))).collect()
    }
}
