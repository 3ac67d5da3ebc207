//! The result of a stream's SELECT, kept up to date as rows come and go.

use std::borrow::Cow;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Key};

use super::accumulator::Accumulator;
use super::plan::EvictionOrder;
use super::row::{Row, SortKey};
use super::{Results, RowId, WindowContext};
use crate::rules::{Grouping, Select, Stream};
use crate::state::{Pages, Stored, Tree, Upkeep};

#[derive(Clone, Copy, PartialEq)]
pub enum Move {
    In { is_passive: bool },
    Out { is_passive: bool },
}

impl Move {
    #[inline]
    pub fn is_in(self) -> bool {
        matches!(self, Self::In { .. })
    }

    /// Whether it fires its row, or that of its group, in a stream without a slide.
    #[inline]
    pub fn fires(self, stream: &Stream) -> bool {
        match self {
            Self::In { is_passive } => !is_passive && stream.fires.on_arrival,
            Self::Out { is_passive } => !is_passive && stream.fires.on_departure,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct ResultTable {
    pub(super) groups: Tree<Key, Group>,
    /// The groups whose lines are yet to be made. Without `GROUP BY`, the one line is never kept.
    pub(super) stale: Tree<Key, ()>,
    /// With a slide, the whole result in its order. Without, the part that one arrival fires.
    pub(super) lines: Tree<SortKey, Fields>,
    /// How many values the aggregates keep of rows that never leave.
    pub(super) values: usize,
    /// Whether the latest arrival is part of a group.
    #[serde(skip)]
    pub(super) is_touched: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Group {
    /// The id of the row that opened it.
    pub(super) id: RowId,
    pub(super) rows: u64,
    /// One for each aggregate.
    pub(super) accumulators: SmallVec<[Accumulator; 1]>,
    /// Where its line is, if it has one.
    pub(super) sort_key: Option<SortKey>,
}

impl ResultTable {
    #[inline]
    pub fn kept(&self) -> usize {
        self.values.max(self.groups.len()).max(self.lines.len())
    }

    #[inline]
    pub(super) fn update(
        &mut self,
        context: &WindowContext<'_>,
        row: &mut Row<'_>,
        direction: Move,
    ) {
        match &context.stream.select.grouping {
            _ if !row.enters(context) => {}
            Some(grouping) => self.update_group(context, grouping, row, direction),
            None if context.stream.slide.is_none() => {
                if direction.fires(context.stream) {
                    self.add_line(context, row);
                }
            }
            None if direction.is_in() => self.add_line(context, row),
            None => drop(self.lines.remove(&row.sort_key(context), context.pages)),
        }
    }

    fn add_line(&mut self, context: &WindowContext<'_>, row: &mut Row<'_>) {
        let select = &context.stream.select;
        self.lines.insert(row.sort_key(context), row.project(context), context.pages);
        let most = select
            .limit
            .filter(|_| !select.distinct && context.eviction_order == EvictionOrder::Never);
        if most.is_some_and(|most| self.lines.len() > most.saturating_add(select.offset)) {
            self.lines.pop_last(context.pages);
        }
    }

    #[inline(never)]
    fn open_group(
        &mut self,
        context: &WindowContext<'_>,
        grouping: &Grouping,
        row: &Row<'_>,
    ) -> Key {
        let key = row.fields.key(&grouping.by);
        if self.groups.get(&key, context.pages).is_none() {
            self.groups.insert(key.clone(), Group::new(context, grouping, row.id), context.pages);
        }
        key
    }

    #[inline(always)]
    fn update_group(
        &mut self,
        context: &WindowContext<'_>,
        grouping: &Grouping,
        row: &Row<'_>,
        direction: Move,
    ) {
        let pages = context.pages;
        if grouping.by.is_empty()
            && let Some(group) = self.groups.first_mut(pages)
        {
            if group.update(context, grouping, row, direction, &mut self.values) {
                self.is_touched |= direction.fires(context.stream);
            } else {
                self.remove_group(context, Key::Empty, direction);
            }
        } else {
            self.update_keyed_group(context, grouping, row, direction);
        }
    }

    #[inline(never)]
    fn update_keyed_group(
        &mut self,
        context: &WindowContext<'_>,
        grouping: &Grouping,
        row: &Row<'_>,
        direction: Move,
    ) {
        let key = self.open_group(context, grouping, row);
        let Some(group) = self.groups.get_mut(&key, context.pages) else { return };
        if !group.update(context, grouping, row, direction, &mut self.values) {
            return self.remove_group(context, key, direction);
        }
        let fires = direction.fires(context.stream);
        self.is_touched |= fires;
        if !key.is_empty() && (context.stream.slide.is_some() || fires) {
            self.stale.insert(key, (), context.pages);
        }
    }

    #[inline(never)]
    fn remove_group(&mut self, context: &WindowContext<'_>, key: Key, direction: Move) {
        let WindowContext { stream, pages, .. } = *context;
        let Some(mut group) = self.groups.remove(&key, pages) else { return };
        if let Some(sort_key) = &group.sort_key {
            self.lines.remove(sort_key, pages);
        }
        group.upkeep(Upkeep::Delete, pages);
        let fires = direction.fires(stream) || (stream.fires.when_empty && stream.slide.is_none());
        self.is_touched |= fires;
        if fires && !key.is_empty() {
            self.stale.insert(key, (), pages);
        } else {
            self.stale.remove(&key, pages);
        }
    }

    /// The one group of a query without `GROUP BY` keeps its memory, for the next batch.
    pub(super) fn clear(&mut self, context: &WindowContext<'_>) {
        let pages = context.pages;
        if let Some(grouping) =
            context.stream.select.grouping.as_ref().filter(|grouping| grouping.by.is_empty())
            && let Some(group) = self.groups.first_mut(pages)
        {
            group.rows = 0;
            for (accumulator, aggregate) in group.accumulators.iter_mut().zip(&grouping.aggregates)
            {
                accumulator.reset(aggregate, context);
            }
        } else {
            self.groups.clear(pages);
        }
        self.stale.clear(pages);
        self.lines.clear(pages);
        self.values = 0;
    }

    /// Makes the lines follow a new version of the query, which has the same groups.
    pub(super) fn restate(&mut self, context: &WindowContext<'_>) {
        let pages = context.pages;
        let has_slide = context.stream.slide.is_some();
        self.is_touched = false;
        if context.stream.select.grouping.is_some() || !has_slide {
            self.lines.clear(pages);
            self.stale.clear(pages);
        }
        if has_slide {
            self.groups.for_each(pages, |key, _| {
                if !key.is_empty() {
                    self.stale.insert(key.clone(), (), pages);
                }
            });
        }
    }

    /// Adds the results that the latest arrival or departures are part of.
    #[inline]
    pub(super) fn emit_latest(&mut self, context: &WindowContext<'_>, results: &mut Results) {
        match (&context.stream.select.grouping, std::mem::take(&mut self.is_touched)) {
            (Some(_), false) => {}
            (Some(grouping), _) if grouping.by.is_empty() => {
                self.emit_total(context, grouping, results)
            }
            _ => {
                self.emit_lines(context, results);
                self.lines.clear(context.pages);
            }
        }
    }

    /// Adds the whole result.
    pub(super) fn emit_all(&mut self, context: &WindowContext<'_>, results: &mut Results) {
        match &context.stream.select.grouping {
            Some(grouping) if grouping.by.is_empty() => {
                return self.emit_total(context, grouping, results);
            }
            Some(grouping) if grouping.reads_clock => {
                self.groups.for_each(context.pages, |key, _| {
                    self.stale.insert(key.clone(), (), context.pages);
                })
            }
            _ => {}
        }
        self.emit_lines(context, results);
    }

    /// Without `GROUP BY` there is one group, even if `FILTER` leaves no row.
    fn emit_total(
        &mut self,
        context: &WindowContext<'_>,
        grouping: &Grouping,
        results: &mut Results,
    ) {
        let mut row = match self.groups.first_mut(context.pages) {
            Some(group) => group.row(context, grouping, &Key::Empty),
            None => Group::new(context, grouping, (0, 0)).row(context, grouping, &Key::Empty),
        };
        let Select { offset, limit, .. } = context.stream.select;
        if row.passes(&grouping.steps) && offset == 0 && limit != Some(0) {
            results.push(row.project(context), context.pages);
        }
    }

    /// Adds the lines that `DISTINCT`, `OFFSET` and `LIMIT` leave.
    fn emit_lines(&mut self, context: &WindowContext<'_>, results: &mut Results) {
        self.refresh_stale_lines(context);
        let select = &context.stream.select;
        let end = select.limit.map_or(usize::MAX, |limit| limit.saturating_add(select.offset));
        let mut seen = Tree::<u128, ()>::default();
        let mut is_new = |line: &Fields| {
            seen.insert(line.clone().sorted().digest(), (), context.pages).is_none()
        };
        let mut count = 0;
        self.lines.scan(context.pages, |_, line| {
            if count < end && (!select.distinct || is_new(line)) {
                if count >= select.offset {
                    results.push(line.clone(), context.pages);
                }
                count += 1;
            }
            if count < end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        seen.clear(context.pages);
    }

    fn refresh_stale_lines(&mut self, context: &WindowContext<'_>) {
        let Some(grouping) = &context.stream.select.grouping else { return };
        while let Some((key, ())) = self.stale.pop_first(context.pages) {
            // A group whose last row has left gives a line of no rows, which is fired and not kept.
            let mut emptied = None;
            let group = self.groups.get_mut(&key, context.pages).unwrap_or_else(|| {
                emptied.insert(Group::new(context, grouping, (0, self.lines.len() as u64)))
            });
            if let Some(sort_key) = group.sort_key.take() {
                self.lines.remove(&sort_key, context.pages);
            }
            let mut row = group.row(context, grouping, &key);
            if row.passes(&grouping.steps) {
                let sort_key = group.sort_key.insert(row.sort_key(context));
                self.lines.insert(sort_key.clone(), row.project(context), context.pages);
            }
        }
    }
}

impl Group {
    fn new(context: &WindowContext<'_>, grouping: &Grouping, id: RowId) -> Self {
        let accumulators = grouping
            .aggregates
            .iter()
            .map(|aggregate| Accumulator::new(aggregate, context.eviction_order));
        Self { id, rows: 0, accumulators: accumulators.collect(), sort_key: None }
    }

    /// Adds a row or takes it back, and tells whether any row is left. It keeps `values` up to date.
    #[inline(always)]
    fn update(
        &mut self,
        context: &WindowContext<'_>,
        grouping: &Grouping,
        row: &Row<'_>,
        direction: Move,
        values: &mut usize,
    ) -> bool {
        self.rows = if direction.is_in() { self.rows + 1 } else { self.rows - 1 };
        if self.rows == 0 {
            return false;
        }
        for (accumulator, aggregate) in self.accumulators.iter_mut().zip(&grouping.aggregates) {
            let before = accumulator.kept();
            accumulator.update(aggregate, row, direction.is_in(), context.pages);
            if context.eviction_order == EvictionOrder::Never {
                *values = *values + accumulator.kept() - before;
            }
        }
        true
    }

    #[inline]
    fn row(&mut self, context: &WindowContext<'_>, grouping: &Grouping, key: &Key) -> Row<'static> {
        let mut fields =
            Fields::with_capacity(context.key.len() + key.len() + self.accumulators.len());
        fields.merge_key(context.names, context.key);
        fields.merge_key(&grouping.by, key);
        for (accumulator, aggregate) in self.accumulators.iter_mut().zip(&grouping.aggregates) {
            if let Some(value) = accumulator.value(aggregate, context.pages) {
                fields.set(aggregate.name.clone(), value);
            }
        }
        Row { id: self.id, time: context.now + context.clock_offset, fields: Cow::Owned(fields) }
    }
}

impl Stored for ResultTable {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.groups.upkeep(upkeep, pages)
            & self.stale.upkeep(upkeep, pages)
            & self.lines.upkeep(upkeep, pages)
    }
}

impl Stored for Group {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        let mut is_done = true;
        for accumulator in &mut self.accumulators {
            is_done &= accumulator.upkeep(upkeep, pages);
        }
        is_done
    }
}
