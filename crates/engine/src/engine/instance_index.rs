//! Finds, among the many instances of one key, those whose filters an event may pass.
//!
//! The index has each instance under its value of every variable that the filters of its stage read. A search
//! halves the values of one variable, and skips each range for which no filter can hold. A key gets its index when
//! an event first meets many instances there. The index never changes what fires.

use std::ops::ControlFlow;

use oxrdf::Term;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Name, Value, digest, is_same};
use triplewire_sparql::{Range, RangeFilter, Ranked};

use super::key_context::KeyContext;
use super::open_instances::{Place, StoredInstance};
use crate::event::Event;
use crate::rules::{Kind, Pattern};
use crate::state::{Pages, Slot, Tree};

/// A key with this many instances gets an index, and keeps it down to [`FEWEST_INDEXED`].
const MANY_INSTANCES: usize = if cfg!(test) { 3 } else { 32 };
const FEWEST_INDEXED: usize = if cfg!(test) { 2 } else { 8 };
/// How many instances a search may find before the next variable is tried. After the last, all are visited.
const SEARCH_BUDGETS: [usize; 4] = [16, 512, 16 << 10, 512 << 10];

pub type InstanceIndex = Tree<IndexEntry, ()>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IndexEntry(Column, ValueKind, Option<(Ranked, Value)>, u64);

/// A stage, as the place of an instance with the id 0, and a variable.
type Column = (Place, Name);
/// Values of one kind compare with others in the same way. A missing value has the kind 0.
type ValueKind = u64;

fn kind_of(value: &Value) -> ValueKind {
    match &*value.term() {
        _ if value.number().is_some_and(|number| number.double().is_nan()) => 1,
        Term::NamedNode(_) => 2,
        Term::BlankNode(_) | Term::Triple(_) => 3,
        Term::Literal(literal) => (digest([literal.datatype().as_str()]) as u64 >> 1).max(4),
    }
}

fn entries(pattern: &Pattern, place: Place, fields: &Fields) -> Vec<IndexEntry> {
    let operands =
        pattern.stages[pattern.takers(place.stage())].iter().flat_map(|stage| &stage.operands);
    let filters = operands.filter_map(|operand| operand.range_filter.as_ref());
    let entry = |name: &Name| {
        let value = fields.get(name);
        let ranked = value.map(|value| (value.clone().into(), value.clone()));
        IndexEntry((place.with_id(0), name.clone()), value.map_or(0, kind_of), ranked, place.id())
    };
    filters.flat_map(RangeFilter::variables).map(entry).collect()
}

impl KeyContext<'_, '_> {
    /// The ids of those instances in a stage that may take an event, oldest first. Gives nothing if all must be
    /// visited.
    pub fn search_instances(
        &mut self,
        pattern: &Pattern,
        row: Slot,
        stage: usize,
        event: &Event,
    ) -> Option<Vec<u64>> {
        if pattern.contiguous || self.state.instances.len_of(row) < MANY_INSTANCES {
            return None;
        }
        let operands =
            pattern.stages[pattern.takers(stage)].iter().flat_map(|stage| &stage.operands);
        let awaiting = operands.filter(|operand| is_same(&operand.event, &event.rule));
        let filters =
            awaiting.map(|operand| operand.range_filter.as_ref()).collect::<Option<_>>()?;
        let search = Search { filters, event };
        if !search.may_hold("", &Range::Unknown) {
            return Some(Vec::new());
        }
        let variables = search.filters.iter().flat_map(|filter| filter.variables());
        let variables = Vec::from_iter(variables.filter(|name| event.fields.get(name).is_none()));
        if variables.is_empty() {
            return None;
        }
        let slot = self.index_of(row);
        let place = Place::new(self.version, stage, 0);
        let (indexes, pages) = self.state.instance_indexes.open(self.engine.pager);
        let index = indexes.read(slot);
        SEARCH_BUDGETS.into_iter().find_map(|budget| {
            let mut columns = variables.iter().map(|name| (place, (*name).clone()));
            columns.find_map(|column| search.run(index, column, budget, pages))
        })
    }

    /// The key's index, which is built if there is none.
    fn index_of(&mut self, row: Slot) -> Slot {
        let (indexes, pages) = self.state.instance_indexes.open(self.engine.pager);
        if let Some(slot) = indexes.find(self.key, pages) {
            return slot;
        }
        let slot = indexes.insert(self.key, Tree::default(), pages);
        let instance_pages = self.state.instances.pages(self.engine.pager);
        let mut from = Place::new(0, 0, 0);
        while let Some((place, stored)) = self.state.instances.first_from(row, from, instance_pages)
        {
            let (place, fields) = (*place, stored.waiting().fields.clone());
            from = place.with_id(place.id() + 1);
            self.edit_index(slot, place, &fields, |index, entry| index.insert(entry, (), pages));
        }
        slot
    }

    /// Is called after an instance has entered a row that now has `len`.
    #[inline]
    pub fn index_instance(&mut self, row: Slot, place: Place, len: usize) {
        if len > FEWEST_INDEXED {
            self.add_to_index(row, place);
        }
    }

    #[inline(never)]
    fn add_to_index(&mut self, row: Slot, place: Place) {
        let (indexes, pages) = self.state.instance_indexes.open(self.engine.pager);
        let Some(slot) = indexes.find(self.key, pages) else { return };
        let (instances, instance_pages) = self.state.instances.open(self.engine.pager);
        let stored = instances.get(row, place, instance_pages).map(StoredInstance::waiting);
        if let Some(fields) = stored.map(|waiting| waiting.fields.clone()) {
            self.edit_index(slot, place, &fields, |index, entry| index.insert(entry, (), pages));
        }
    }

    /// Is called after an instance has left a row that now has `len`.
    #[inline]
    pub fn unindex_instance(&mut self, place: Place, fields: &Fields, len: usize) {
        if len + 1 >= FEWEST_INDEXED {
            self.remove_from_index(place, fields, len);
        }
    }

    #[inline(never)]
    fn remove_from_index(&mut self, place: Place, fields: &Fields, len: usize) {
        let (indexes, pages) = self.state.instance_indexes.open(self.engine.pager);
        match indexes.find(self.key, pages) {
            Some(slot) if len < FEWEST_INDEXED => indexes.remove(slot, pages).clear(pages),
            Some(slot) => {
                self.edit_index(slot, place, fields, |index, entry| index.remove(&entry, pages))
            }
            None => {}
        }
    }

    fn edit_index(
        &mut self,
        slot: Slot,
        place: Place,
        fields: &Fields,
        mut edit: impl FnMut(&mut InstanceIndex, IndexEntry) -> Option<()>,
    ) {
        let Kind::Complex(complex) = &self.rule_of(place.version()).1.kind else { return };
        let (indexes, pages) = self.state.instance_indexes.open(self.engine.pager);
        let index = indexes.edit(slot, pages);
        for entry in entries(&complex.pattern, place, fields) {
            edit(index, entry);
        }
    }
}

struct Search<'a> {
    filters: Vec<&'a RangeFilter>,
    event: &'a Event,
}

impl Search<'_> {
    /// Whether a filter may hold for an instance whose `variable` is in a range.
    fn may_hold(&self, variable: &str, range: &Range) -> bool {
        let ranges = |name: &str| match self.event.fields.get(name) {
            Some(value) => Range::Exactly(Some(value.clone())),
            None if name == variable => range.clone(),
            None => Range::Unknown,
        };
        self.filters.iter().any(|filter| filter.may_hold(self.event.time, &ranges))
    }

    /// Gives nothing if it finds more than `budget` instances.
    fn run(
        &self,
        index: &mut InstanceIndex,
        column: Column,
        budget: usize,
        pages: Pages<'_>,
    ) -> Option<Vec<u64>> {
        let start_of = |kind| IndexEntry(column.clone(), kind, None, 0);
        let mut may_have = |low: &IndexEntry, high: &IndexEntry| {
            let [low, high] =
                [low, high].map(|entry| entry.2.as_ref().map(|(_, value)| value.clone()));
            let range = match (low, high) {
                (Some(low), Some(high)) if low != high => Range::Between(low, high),
                (value, _) => Range::Exactly(value),
            };
            self.may_hold(&column.1, &range)
        };
        let mut ids = Vec::new();
        let mut kind = 0;
        while let Some((first, ())) = index
            .first_from(&start_of(kind), pages)
            .filter(|(first, ())| first.0 == column)
            .cloned()
        {
            kind = first.1 + 1;
            let (last, ()) = index.last_until(&start_of(kind), pages)?.clone();
            let mut collect = |entry: &IndexEntry| {
                ids.push(entry.3);
                if ids.len() > budget { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            index.search([&first, &last], pages, &mut may_have, &mut collect).continue_value()?;
        }
        ids.sort_unstable();
        Some(ids)
    }
}
