//! The open instances of one complex event.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Key, Time};

use super::instance::{Instance, Waiting};
use super::search_index::SearchIndex;
use super::versions::Version;
use crate::event::Cause;
use crate::search::Search;
use crate::state::{KeyedTable, Pages, Slot, Stored, Tree, Upkeep, plain};

const NEVER: Time = Time(i64::MAX);

/// A version of the rule, a stage of that, and the id of an instance that waits there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(Version, u32, u64);

impl Place {
    #[inline]
    pub fn new(version: Version, stage: usize, id: u64) -> Self {
        Self(version, stage as u32, id)
    }

    #[inline]
    pub fn version(self) -> Version {
        self.0
    }

    #[inline]
    pub fn stage(self) -> usize {
        self.1 as usize
    }

    #[inline]
    pub fn id(self) -> u64 {
        self.2
    }

    #[inline]
    pub fn with_id(self, id: u64) -> Self {
        Self(self.0, self.1, id)
    }
}

/// An instance is open from when it first waits, for an event or for a condition, until it is closed. While
/// it waits for a condition it is not here but in that condition's candidate, and is only counted and indexed.
#[derive(Default, Serialize, Deserialize)]
pub struct OpenInstances {
    /// The instances that wait for events. An event visits only the stages that await its type.
    by_key: KeyedTable<Tree<Place, StoredInstance>>,
    /// How many instances `by_key` has.
    waiting: usize,
    /// The sum of their [`Instance::format1_bulk`].
    pub format1_bulk: usize,
    keys_by_id: Tree<u64, Key>,
    /// How many instances are open in each stage.
    counts: Vec<usize>,
    /// How many are open under each retired version.
    retired_counts: BTreeMap<Version, usize>,
    #[serde(default)]
    search_index: SearchIndex,
}

impl OpenInstances {
    pub fn len(&self) -> usize {
        self.keys_by_id.len()
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    pub fn count_of(&self, version: Version, current: Version) -> usize {
        match self.retired_counts.get(&version) {
            _ if version == current => self.len() - self.retired_counts.values().sum::<usize>(),
            count => count.copied().unwrap_or(0),
        }
    }

    pub fn retire_version(&mut self, current: Version) {
        self.retired_counts.retain(|_, count| *count > 0);
        self.retired_counts.insert(current, self.count_of(current, current));
    }

    /// Counts an instance for a retired version, which it has opened under or has left.
    #[inline]
    pub fn count_retired(&mut self, version: Version, change: isize) {
        let count = self.retired_counts.entry(version).or_default();
        *count = count.wrapping_add_signed(change);
    }

    /// How many instances a row has.
    #[inline]
    pub fn len_of(&mut self, row: Slot) -> usize {
        self.by_key.read(row).len()
    }

    pub fn key_of(&mut self, id: u64, pages: Pages<'_>) -> Option<Key> {
        self.keys_by_id.get(&id, pages).cloned()
    }

    /// The id and the key of the oldest instance after this one.
    pub fn next_after(&mut self, id: u64, pages: Pages<'_>) -> Option<(u64, Key)> {
        self.keys_by_id.first_from(&id.checked_add(1)?, pages).cloned()
    }

    /// The same, among the instances that a search may find.
    pub fn next_candidate(
        &mut self,
        search: &Search,
        id: u64,
        pages: Pages<'_>,
    ) -> Option<(u64, Key)> {
        if search.finds_all() {
            return self.next_after(id, pages);
        }
        let first = id.checked_add(1)?;
        let id = self.search_index.next_candidate(search, first, &mut self.keys_by_id, pages)?;
        Some((id, self.key_of(id, pages)?))
    }

    /// Indexes the oldest instances that are not, if there are more than `unindexed` of them. It takes two at most, and
    /// so catches up if it is called for each new one.
    #[inline]
    pub fn index_oldest(&mut self, unindexed: usize, pages: Pages<'_>) {
        for _ in 0..(self.len() - self.search_index.len()).saturating_sub(unindexed).min(2) {
            self.index_next(pages);
        }
    }

    #[inline(never)]
    fn index_next(&mut self, pages: Pages<'_>) {
        let Some((id, key)) = self.next_after(self.search_index.last_id(), pages) else { return };
        let place =
            self.find(&key, pages).and_then(|row| Some((row, self.place_of(row, id, pages)?)));
        let stored = place.and_then(|(row, place)| self.by_key.read(row).get(&place, pages));
        let waiting = stored.map(|stored| (stored.start(), stored.waiting().fields));
        self.search_index.extend(id, waiting, pages);
    }

    /// The row of a key's waiting instances, if it has any.
    #[inline(always)]
    pub fn find(&mut self, key: &Key, pages: Pages<'_>) -> Option<Slot> {
        self.by_key.find(key, pages)
    }

    /// The instance of a row that has only one.
    #[inline(always)]
    pub fn only(&mut self, row: Slot) -> Option<&(Place, StoredInstance)> {
        self.by_key.read(row).only()
    }

    /// The first instance of a row, by version, stage and id, from this place on.
    #[inline]
    pub fn first_from(
        &mut self,
        row: Slot,
        place: Place,
        pages: Pages<'_>,
    ) -> Option<&(Place, StoredInstance)> {
        self.by_key.read(row).first_from(&place, pages)
    }

    #[inline]
    pub fn get(&mut self, row: Slot, place: Place, pages: Pages<'_>) -> Option<&StoredInstance> {
        self.by_key.read(row).get(&place, pages)
    }

    /// Where an instance of a row waits.
    pub fn place_of(&mut self, row: Slot, id: u64, pages: Pages<'_>) -> Option<Place> {
        let mut from = Place::new(0, 0, 0);
        loop {
            let place = self.first_from(row, from, pages)?.0.with_id(id);
            if self.get(row, place, pages).is_some() {
                return Some(place);
            }
            from = Place::new(place.version(), place.stage() + 1, 0);
        }
    }

    /// Makes an instance wait for a condition, once it has completed a stage.
    pub fn hold(&mut self, key: &Key, stage: usize, instance: &mut Instance, pages: Pages<'_>) {
        self.enter(key, stage, instance, pages);
        if self.search_index.covers(instance.id) {
            self.search_index.set_checking(instance.id, pages);
        }
    }

    /// Counts an instance in a stage, and opens it if it is not open yet.
    #[inline]
    fn enter(&mut self, key: &Key, stage: usize, instance: &mut Instance, pages: Pages<'_>) {
        match instance.counted_in.replace(stage) {
            Some(earlier) => self.counts[earlier] -= 1,
            None => {
                self.keys_by_id.insert(instance.id, key.clone(), pages);
                if self.search_index.covers(instance.id) {
                    self.search_index.open();
                }
            }
        }
        if stage >= self.counts.len() {
            self.counts.resize(stage + 1, 0);
        }
        self.counts[stage] += 1;
    }

    /// Ends an instance that is not waiting for events.
    #[inline]
    pub fn close(&mut self, instance: &Instance, pages: Pages<'_>) {
        if let Some(stage) = instance.counted_in {
            self.counts[stage] -= 1;
            self.keys_by_id.remove(&instance.id, pages);
            if self.search_index.covers(instance.id) {
                self.search_index.close(instance.id, pages);
            }
        }
    }

    /// Makes an instance wait for events, and gives its row.
    #[inline(always)]
    pub fn park(
        &mut self,
        key: &Key,
        stage: usize,
        mut instance: Instance,
        pages: Pages<'_>,
    ) -> Slot {
        self.enter(key, stage, &mut instance, pages);
        if self.search_index.covers(instance.id) {
            self.search_index.add(instance.id, start_of(&instance.causes), &instance.fields, pages);
        }
        self.format1_bulk += instance.format1_bulk;
        let row = self
            .find(key, pages)
            .unwrap_or_else(|| self.by_key.insert(key, Tree::default(), pages));
        let place = Place::new(instance.version, stage, instance.id);
        self.by_key.edit(row, pages).insert(place, instance.into(), pages);
        self.waiting += 1;
        row
    }

    /// The instance stays open, and its row stays until [`Self::remove_if_empty`].
    #[inline(always)]
    pub fn unpark(&mut self, row: Slot, place: Place, pages: Pages<'_>) -> Option<Instance> {
        let instance = self.by_key.edit(row, pages).remove(&place, pages)?.into_instance(place);
        if self.search_index.covers(instance.id) {
            self.search_index.remove(instance.id, &instance.fields, pages);
        }
        self.waiting -= 1;
        self.format1_bulk -= instance.format1_bulk;
        Some(instance)
    }

    #[inline]
    pub fn remove_if_empty(&mut self, row: Slot, pages: Pages<'_>) {
        if self.by_key.read(row).is_empty() {
            self.by_key.remove(row, pages);
        }
    }
}

impl Stored for OpenInstances {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.keys_by_id.upkeep(upkeep, pages)
            & self.search_index.upkeep(upkeep, pages)
            & self.by_key.upkeep(upkeep, pages)
    }
}

/// An instance while it waits for events. The names of the variants are stored.
#[derive(Clone, Serialize, Deserialize)]
pub enum StoredInstance {
    /// Most have taken one event and nothing since, and so have that event's fields and time. They need only
    /// the deadline of their stage, that of their rule, and the event.
    New(Time, Time, Cause),
    Whole(Box<Instance>),
}

plain!(StoredInstance);

impl From<Instance> for StoredInstance {
    #[inline]
    fn from(mut instance: Instance) -> Self {
        if !instance.is_new() {
            return Self::Whole(instance.into());
        }
        let stage_deadline = instance.stage_deadline.unwrap_or(NEVER);
        let rule_deadline = instance.rule_deadline.unwrap_or(NEVER);
        Self::New(stage_deadline, rule_deadline, instance.causes.remove(0))
    }
}

impl StoredInstance {
    #[inline]
    pub fn into_instance(self, place: Place) -> Instance {
        match self {
            Self::Whole(instance) => *instance,
            Self::New(stage_deadline, rule_deadline, cause) => Instance {
                id: place.id(),
                version: place.version(),
                since: cause.time,
                stage_deadline: unless_never(stage_deadline),
                rule_deadline: unless_never(rule_deadline),
                fields: cause.fields.clone(),
                causes: SmallVec::from_buf([cause]),
                repeats: 1,
                counted_in: Some(place.stage()),
                ..Instance::default()
            },
        }
    }

    #[inline]
    pub fn waiting(&self) -> Waiting<'_> {
        match self {
            Self::New(_, _, cause) => {
                Waiting { since: cause.time, fields: &cause.fields, has_begun: false }
            }
            Self::Whole(instance) => Waiting {
                since: instance.since,
                fields: &instance.fields,
                has_begun: instance.occurrences > 0
                    || instance.counts.iter().any(|count| *count > 0),
            },
        }
    }

    fn start(&self) -> Time {
        match self {
            Self::New(_, _, cause) => cause.time,
            Self::Whole(instance) => start_of(&instance.causes),
        }
    }

    #[inline]
    pub fn deadline(&self) -> Option<Time> {
        match self {
            Self::New(stage_deadline, rule_deadline, _) => {
                unless_never(*stage_deadline.min(rule_deadline))
            }
            Self::Whole(instance) => instance.deadline(),
        }
    }
}

/// When an instance with these causes has started.
pub fn start_of(causes: &[Cause]) -> Time {
    causes.first().map_or(Time::default(), |cause| cause.time)
}

fn unless_never(time: Time) -> Option<Time> {
    (time != NEVER).then_some(time)
}
