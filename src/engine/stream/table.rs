//! The result of a stream's SELECT, kept up to date as rows come and go.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::tally::Tally;
use super::{Context, RowId, Turnover};
use crate::event::{Fields, Key, Time, Value};
use crate::rules::{Aggregate, Grouping, Step};
use crate::sparql::{Expr, Ranked};

pub struct Row {
    pub id: RowId,
    /// That of its latest event.
    pub time: Time,
    pub fields: Fields,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    In { is_passive: bool },
    Out,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    groups: HashMap<Key, Group>,
    /// The groups whose lines are yet to be made.
    stale: HashSet<Key>,
    /// With a slide, the whole result in its order. Without, the part that one arrival fires.
    lines: BTreeMap<Place, Fields>,
    /// How many values the aggregates keep of rows that never leave.
    values: usize,
}

/// Where a line stands: by `ORDER BY`, then by age.
type Place = (Vec<Rank>, RowId);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Rank {
    Ascending(Option<Ranked>),
    Descending(Reverse<Option<Ranked>>),
}

#[derive(Serialize, Deserialize)]
struct Group {
    /// That of the row that opened it.
    id: RowId,
    rows: u64,
    /// One for each aggregate.
    tallies: Vec<Tally>,
    place: Option<Place>,
}

impl Table {
    pub fn weight(&self) -> usize {
        self.values.max(self.groups.len()).max(self.lines.len())
    }

    pub fn take(&mut self, cx: &Context<'_>, mut row: Row, way: Move) {
        let select = &cx.stream.select;
        row.fields.merge(&cx.key);
        if !row.passes(&select.steps) {
            return;
        }
        match (&select.grouping, way) {
            (Some(grouping), _) => self.take_into_group(cx, grouping, &row, way),
            (None, Move::Out) => drop(self.lines.remove(&row.place(cx))),
            (None, Move::In { .. }) => {
                self.lines.insert(row.place(cx), row.project(cx));
                let is_final = !select.distinct && cx.stream.turnover() == Turnover::Never;
                let most = select.limit.filter(|_| is_final);
                if most.is_some_and(|most| self.lines.len() > most.saturating_add(select.offset)) {
                    self.lines.pop_last();
                }
            }
        }
    }

    fn take_into_group(&mut self, cx: &Context<'_>, grouping: &Grouping, row: &Row, way: Move) {
        let key = row.fields.key(&grouping.by);
        let mut slot = match self.groups.entry(key.clone()) {
            Entry::Occupied(slot) => slot,
            Entry::Vacant(slot) => slot.insert_entry(Group::new(cx, grouping, row.id)),
        };
        let group = slot.get_mut();
        group.rows = if way == Move::Out { group.rows - 1 } else { group.rows + 1 };
        if group.rows == 0 {
            slot.remove().place.and_then(|place| self.lines.remove(&place));
            self.stale.remove(&key);
            return;
        }
        for (tally, aggregate) in group.tallies.iter_mut().zip(&grouping.aggregates) {
            let before = tally.kept();
            tally.take(aggregate, row, way != Move::Out);
            if cx.stream.turnover() == Turnover::Never {
                self.values = self.values + tally.kept() - before;
            }
        }
        if cx.stream.slide.is_some() || way == (Move::In { is_passive: false }) {
            self.stale.insert(key);
        }
    }

    /// The results that the latest arrival is part of.
    pub fn fresh(&mut self, cx: &Context<'_>) -> Vec<Fields> {
        self.refresh(cx);
        slice(cx, std::mem::take(&mut self.lines).into_values())
    }

    /// The whole result, of a window that is not empty.
    pub fn whole(&mut self, cx: &Context<'_>) -> Vec<Fields> {
        match &cx.stream.select.grouping {
            // Without GROUP BY there is one group, even if FILTER leaves no row.
            Some(grouping) if grouping.by.is_empty() && self.groups.is_empty() => {
                let row = Group::new(cx, grouping, (0, 0)).row(cx, grouping, &Key::default());
                return slice(cx, row.map(|row| row.project(cx)).into_iter());
            }
            Some(grouping) if grouping.reads_clock => {
                self.stale.extend(self.groups.keys().cloned())
            }
            _ => {}
        }
        self.refresh(cx);
        slice(cx, self.lines.values().cloned())
    }

    fn refresh(&mut self, cx: &Context<'_>) {
        let Some(grouping) = &cx.stream.select.grouping else { return };
        // Draining would cost as much as the most groups that were ever stale.
        for key in std::mem::take(&mut self.stale) {
            let Some(group) = self.groups.get_mut(&key) else { continue };
            group.place.take().and_then(|place| self.lines.remove(&place));
            if let Some(row) = group.row(cx, grouping, &key) {
                let place = group.place.insert(row.place(cx));
                self.lines.insert(place.clone(), row.project(cx));
            }
        }
    }
}

/// `DISTINCT`, `OFFSET` and `LIMIT`.
fn slice(cx: &Context<'_>, lines: impl Iterator<Item = Fields>) -> Vec<Fields> {
    let (select, mut seen) = (&cx.stream.select, HashSet::new());
    let lines = lines.filter(|line| !select.distinct || seen.insert(line.clone().sorted()));
    lines.skip(select.offset).take(select.limit.unwrap_or(usize::MAX)).collect()
}

impl Group {
    fn new(cx: &Context<'_>, grouping: &Grouping, id: RowId) -> Self {
        let tally = |it: &Aggregate| Tally::new(it, cx.stream.turnover());
        Self { id, rows: 0, tallies: grouping.aggregates.iter().map(tally).collect(), place: None }
    }

    /// Gives nothing if `HAVING` is false.
    fn row(&self, cx: &Context<'_>, grouping: &Grouping, key: &Key) -> Option<Row> {
        let mut fields = cx.key.clone();
        fields.merge(&Fields::of_key(&grouping.by, key));
        for (tally, aggregate) in self.tallies.iter().zip(&grouping.aggregates) {
            tally
                .value(aggregate)
                .into_iter()
                .for_each(|it| fields.set(aggregate.name.clone(), it));
        }
        let mut row = Row { id: self.id, time: cx.now, fields };
        row.passes(&grouping.steps).then_some(row)
    }
}

impl Row {
    pub fn value(&self, expression: &Expr) -> Option<Value> {
        expression.value(self.time, &|name| self.fields.get(name).into())
    }

    fn passes(&mut self, steps: &[Step]) -> bool {
        steps.iter().all(|step| match step {
            Step::Filter(it) => it.test(self.time, &|name| self.fields.get(name).into()).is_ok(),
            Step::Bind(name, expression) => {
                match self.value(expression) {
                    Some(value) => self.fields.set(name.clone(), value),
                    None => self.fields.remove(name),
                }
                true
            }
        })
    }

    fn place(&self, cx: &Context<'_>) -> Place {
        let rank = |(by, is_descending): &(Expr, bool)| match self.value(by).map(Ranked::from) {
            value if *is_descending => Rank::Descending(Reverse(value)),
            value => Rank::Ascending(value),
        };
        (cx.stream.select.order.iter().map(rank).collect(), self.id)
    }

    fn project(self, cx: &Context<'_>) -> Fields {
        let Some(columns) = &cx.stream.select.columns else { return self.fields };
        let own = columns.iter().filter(|name| cx.key.get(name).is_none());
        let own = own.filter_map(|name| Some((name, self.fields.get(name)?)));
        cx.key.iter().chain(own).map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}
