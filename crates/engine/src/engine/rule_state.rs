//! What the engine remembers of one rule.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Time;

use super::conditions::Conditions;
use super::context::Header;
use super::event_time::EventClocks;
use super::instance_index::InstanceIndex;
use super::open_instances::OpenInstances;
use super::rate_limits::Gathering;
use super::slow_inputs::InputQueue;
use super::stream::Windows;
use super::timers::TimerQueue;
use super::versions::Version;
use crate::state::{KeyedTable, Pager, Pages, Space, Stored, Upkeep};

/// It is stored as one row, which has its counts and the roots of its trees. Each part has a space of its
/// own, since a change of the rule keeps some parts and drops others.
#[derive(Serialize, Deserialize)]
pub struct RuleState {
    /// The number of the rule's current version.
    pub version: Version,
    pub instances: Space<OpenInstances>,
    pub instance_indexes: Space<KeyedTable<InstanceIndex>>,
    pub windows: Space<Windows>,
    pub conditions: Space<Conditions>,
    pub input_queue: Space<InputQueue>,
    pub clocks: Space<EventClocks>,
    pub gathered: Space<KeyedTable<Gathering>>,
    /// Until when each key's firings are throttled, and the id of that deadline.
    pub throttled: Space<KeyedTable<(Time, u64)>>,
    /// The deadlines that go by the server's clock.
    pub timers: Space<TimerQueue>,
    /// The number of a period, and how often the rule has fired in it.
    pub recurrences: (i64, u64),
    /// A timer rule's next tick.
    pub tick: Option<Time>,
    /// Whether any earlier version is still kept.
    #[serde(skip)]
    pub has_retired: bool,
    /// Whether its events and deadlines may have to wait in `input_queue`.
    #[serde(skip)]
    pub has_slow_inputs: bool,
    /// Whether it may have changed since it was saved.
    #[serde(skip)]
    pub is_changed: bool,
}

impl RuleState {
    pub fn new(pager: &Pager) -> Self {
        Self {
            version: 0,
            has_retired: false,
            has_slow_inputs: false,
            instances: Space::new(pager),
            instance_indexes: Space::new(pager),
            windows: Space::new(pager),
            conditions: Space::new(pager),
            input_queue: Space::new(pager),
            clocks: Space::new(pager),
            gathered: Space::new(pager),
            throttled: Space::new(pager),
            timers: Space::new(pager),
            recurrences: (0, 0),
            tick: None,
            is_changed: false,
        }
    }

    pub fn clear(&mut self, pager: &Pager) {
        self.clear_matching(pager);
        self.input_queue.clear(pager);
        self.clocks.clear(pager);
        self.gathered.clear(pager);
        self.throttled.clear(pager);
        self.timers.clear(pager);
        self.recurrences = (0, 0);
        self.tick = None;
    }

    /// Drops what depends on the rule's pattern and conditions.
    pub fn clear_matching(&mut self, pager: &Pager) {
        self.instances.clear(pager);
        self.instance_indexes.clear(pager);
        self.windows.clear(pager);
        self.conditions.clear(pager);
        self.is_changed = true;
    }

    /// Evicts this rule's rows and pages if the cache is full, for work that goes through many of its keys.
    pub fn make_room(&mut self, pager: &Pager) {
        pager.make_room(|eviction| _ = self.upkeep(eviction, pager.pages(0)));
    }

    /// How many instances, events and firings it holds.
    pub fn len(&self) -> usize {
        let matching = self.instances.waiting() + self.windows.events() + self.held_events();
        matching + self.clocks.events() + self.gathered.len()
    }

    /// How many events and instances wait for a condition, of this rule or of one that it awaits.
    #[inline]
    pub fn held_events(&self) -> usize {
        self.conditions.held() + self.input_queue.events()
    }

    /// Whether the rule would fire otherwise if its state were gone.
    pub fn remembers_anything(&self) -> bool {
        self.len() > 0 || !self.throttled.is_empty() || self.recurrences.1 > 0
    }

    /// When the rule next has something to do, by the server's clock.
    #[inline]
    pub fn next_deadline(&self, header: &Header) -> Option<Time> {
        self.timers.next_time().into_iter().chain(self.clocks.next_wake(header)).min()
    }

    /// How many open instances a version has.
    pub fn instances_of(&self, version: Version) -> usize {
        self.instances.count_of(version, self.version)
    }

    /// What it holds now stays with the current version, and a new one begins.
    pub fn retire_version(&mut self) {
        self.instances.retire_version(self.version);
        self.windows.retire_version();
        self.version += 1;
        self.is_changed = true;
    }

    /// What counts towards `max-window`.
    #[inline]
    pub fn kept_events(&self) -> usize {
        self.windows.kept() + self.held_events() + self.clocks.events()
    }
}

impl Stored for RuleState {
    fn upkeep(&mut self, upkeep: Upkeep, Pages { pager, .. }: Pages<'_>) -> bool {
        self.timers.upkeep(upkeep, pager)
            & self.instances.upkeep(upkeep, pager)
            & self.instance_indexes.upkeep(upkeep, pager)
            & self.windows.upkeep(upkeep, pager)
            & self.conditions.upkeep(upkeep, pager)
            & self.input_queue.upkeep(upkeep, pager)
            & self.clocks.upkeep(upkeep, pager)
            & self.gathered.upkeep(upkeep, pager)
            & self.throttled.upkeep(upkeep, pager)
    }
}
