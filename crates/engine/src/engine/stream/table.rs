//! The result of a stream's SELECT, kept up to date as rows come and go.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Key};

use super::row::{Place, Row};
use super::tally::Tally;
use super::{Context, Results, RowId, Turnover};
use crate::rules::{Aggregate, Grouping, Select};

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    In { is_passive: bool },
    Out,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    groups: IndexMap<Key, Group, RandomState>,
    /// The groups whose lines are yet to be made. Without `GROUP BY`, the one line is never kept.
    stale: HashSet<Key>,
    /// With a slide, the whole result in its order. Without, the part that one arrival fires.
    lines: BTreeMap<Place, Fields>,
    /// How many values the aggregates keep of rows that never leave.
    values: usize,
    /// Whether the latest arrival is part of a group.
    #[serde(skip)]
    is_touched: bool,
}

#[derive(Serialize, Deserialize)]
struct Group {
    /// That of the row that opened it.
    id: RowId,
    rows: u64,
    /// One for each aggregate.
    tallies: SmallVec<[Tally; 1]>,
    place: Option<Place>,
}

impl Table {
    #[inline]
    pub fn weight(&self) -> usize {
        self.values.max(self.groups.len()).max(self.lines.len())
    }

    #[inline]
    pub fn take(&mut self, cx: &Context<'_>, row: &mut Row<'_>, way: Move) {
        match &cx.stream.select.grouping {
            _ if !row.enters(cx) => {}
            Some(grouping) => self.take_into_group(cx, grouping, row, way),
            None if way == Move::Out => drop(self.lines.remove(&row.place(cx))),
            None => self.add_line(cx, row),
        }
    }

    fn add_line(&mut self, cx: &Context<'_>, row: &mut Row<'_>) {
        let select = &cx.stream.select;
        self.lines.insert(row.place(cx), row.project(cx));
        let most = select.limit.filter(|_| !select.distinct && cx.turnover == Turnover::Never);
        if most.is_some_and(|most| self.lines.len() > most.saturating_add(select.offset)) {
            self.lines.pop_last();
        }
    }

    #[inline(never)]
    fn group_of(&mut self, cx: &Context<'_>, grouping: &Grouping, row: &Row<'_>) -> usize {
        let entry = self.groups.entry(row.fields.key(&grouping.by));
        let at = entry.index();
        entry.or_insert_with(|| Group::new(cx, grouping, row.id));
        at
    }

    #[inline(always)]
    fn take_into_group(&mut self, cx: &Context<'_>, grouping: &Grouping, row: &Row<'_>, way: Move) {
        let is_known = grouping.by.is_empty() && !self.groups.is_empty();
        let at = if is_known { 0 } else { self.group_of(cx, grouping, row) };
        let Some((key, group)) = self.groups.get_index_mut(at) else { return };
        group.rows = if way == Move::Out { group.rows - 1 } else { group.rows + 1 };
        if group.rows == 0 {
            group.place.as_ref().and_then(|place| self.lines.remove(place));
            self.stale.remove(key);
            return drop(self.groups.swap_remove_index(at));
        }
        self.is_touched |= way == Move::In { is_passive: false };
        for (tally, aggregate) in group.tallies.iter_mut().zip(&grouping.aggregates) {
            let before = tally.kept();
            tally.take(aggregate, row, way != Move::Out);
            if cx.turnover == Turnover::Never {
                self.values = self.values + tally.kept() - before;
            }
        }
        if !key.is_empty() && (cx.stream.slide.is_some() || way == (Move::In { is_passive: false }))
        {
            self.stale.insert(key.clone());
        }
    }

    /// Keeps its memory, for the next batch.
    pub fn clear(&mut self, cx: &Context<'_>) {
        match (&cx.stream.select.grouping, self.groups.first_mut()) {
            (Some(grouping), Some((Key::Empty, group))) => {
                group.rows = 0;
                let tallies = group.tallies.iter_mut().zip(&grouping.aggregates);
                tallies.for_each(|(tally, aggregate)| *tally = Tally::new(aggregate, cx.turnover));
            }
            _ => self.groups.clear(),
        }
        self.stale.clear();
        self.lines.clear();
        self.values = 0;
    }

    /// Adds the results that the latest arrival is part of.
    #[inline]
    pub fn fresh(&mut self, cx: &Context<'_>, results: &mut Results) {
        match (&cx.stream.select.grouping, std::mem::take(&mut self.is_touched)) {
            (Some(_), false) => {}
            (Some(grouping), _) if grouping.by.is_empty() => self.total(cx, grouping, results),
            _ => {
                self.refresh(cx);
                results.extend(slice(cx, std::mem::take(&mut self.lines).into_values()));
            }
        }
    }

    /// Adds the whole result, of a window that is not empty.
    pub fn whole(&mut self, cx: &Context<'_>, results: &mut Results) {
        match &cx.stream.select.grouping {
            Some(grouping) if grouping.by.is_empty() => return self.total(cx, grouping, results),
            Some(grouping) if grouping.reads_clock => {
                self.stale.extend(self.groups.keys().cloned())
            }
            _ => {}
        }
        self.refresh(cx);
        results.extend(slice(cx, self.lines.values().cloned()));
    }

    /// Without `GROUP BY` there is one group, even if `FILTER` leaves no row.
    fn total(&self, cx: &Context<'_>, grouping: &Grouping, results: &mut Results) {
        let mut row = match self.groups.first() {
            Some((key, group)) => group.row(cx, grouping, key),
            None => Group::new(cx, grouping, (0, 0)).row(cx, grouping, &Key::Empty),
        };
        let Select { offset, limit, .. } = cx.stream.select;
        if row.passes(&grouping.steps) && offset == 0 && limit != Some(0) {
            results.push(row.project(cx));
        }
    }

    fn refresh(&mut self, cx: &Context<'_>) {
        let Some(grouping) = &cx.stream.select.grouping else { return };
        // Draining would cost as much as the most groups that were ever stale.
        for key in std::mem::take(&mut self.stale) {
            let Some(group) = self.groups.get_mut(&key) else { continue };
            group.place.take().and_then(|place| self.lines.remove(&place));
            let mut row = group.row(cx, grouping, &key);
            if row.passes(&grouping.steps) {
                let place = group.place.insert(row.place(cx));
                self.lines.insert(place.clone(), row.project(cx));
            }
        }
    }
}

/// `DISTINCT`, `OFFSET` and `LIMIT`.
fn slice(cx: &Context<'_>, lines: impl Iterator<Item = Fields>) -> impl Iterator<Item = Fields> {
    let (select, mut seen) = (&cx.stream.select, HashSet::default());
    let lines = lines.filter(move |line| !select.distinct || seen.insert(line.clone().sorted()));
    lines.skip(select.offset).take(select.limit.unwrap_or(usize::MAX))
}

impl Group {
    fn new(cx: &Context<'_>, grouping: &Grouping, id: RowId) -> Self {
        let tally = |it: &Aggregate| Tally::new(it, cx.turnover);
        Self { id, rows: 0, tallies: grouping.aggregates.iter().map(tally).collect(), place: None }
    }

    #[inline]
    fn row(&self, cx: &Context<'_>, grouping: &Grouping, key: &Key) -> Row<'static> {
        let mut fields = Fields::with_capacity(cx.key.len() + key.len() + self.tallies.len());
        fields.merge_key(cx.names, cx.key);
        fields.merge_key(&grouping.by, key);
        for (tally, aggregate) in self.tallies.iter().zip(&grouping.aggregates) {
            if let Some(value) = tally.value(aggregate) {
                fields.set(aggregate.name.clone(), value);
            }
        }
        Row { id: self.id, time: cx.now, fields: Cow::Owned(fields) }
    }
}
