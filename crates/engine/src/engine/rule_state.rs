//! What the engine remembers of one rule.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Time;

use super::conditions::Conditions;
use super::event_time::ReorderBuffer;
use super::open_instances::OpenInstances;
use super::rate_limits::Gathering;
use super::stream::Windows;
use super::timers::TimerQueue;
use crate::state::{KeyedTable, Pager, Pages, Space, Stored, Upkeep};

/// It is stored as one row, which has its counts and the roots of its trees. Each part has a space of its
/// own, since a change of the rule keeps some parts and drops others.
#[derive(Serialize, Deserialize)]
pub struct RuleState {
    pub instances: Space<OpenInstances>,
    pub windows: Space<Windows>,
    pub conditions: Space<Conditions>,
    pub reorder: Space<ReorderBuffer>,
    pub gathered: Space<KeyedTable<Gathering>>,
    /// Until when each key's firings are throttled, and the id of that deadline.
    pub throttled: Space<KeyedTable<(Time, u64)>>,
    pub timers: Space<TimerQueue>,
    /// The number of a period, and how often the rule has fired in it.
    pub recurrences: (i64, u64),
    /// A timer rule's next tick.
    pub tick: Option<Time>,
    /// Whether it may have changed since it was saved.
    #[serde(skip)]
    pub is_changed: bool,
}

impl RuleState {
    pub fn new(pager: &Pager) -> Self {
        Self {
            instances: Space::new(pager),
            windows: Space::new(pager),
            conditions: Space::new(pager),
            reorder: Space::new(pager),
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
        self.reorder.clear(pager);
        self.gathered.clear(pager);
        self.throttled.clear(pager);
        self.timers.clear(pager);
        self.recurrences = (0, 0);
        self.tick = None;
    }

    /// Drops what depends on the rule's pattern and conditions.
    pub fn clear_matching(&mut self, pager: &Pager) {
        self.instances.clear(pager);
        self.windows.clear(pager);
        self.conditions.clear(pager);
        self.is_changed = true;
    }

    /// Evicts this rule's rows and pages if the cache is full, for work that goes through many of its keys.
    pub fn make_room(&mut self, pager: &Pager) {
        pager.make_room(|eviction| _ = self.upkeep(eviction, pager.pages(0)));
    }

    /// How many instances and events [`Self::clear_matching`] would drop.
    pub fn matching_len(&self) -> usize {
        self.instances.waiting() + self.windows.events() + self.conditions.held()
    }

    /// How many instances, events and firings it holds.
    pub fn len(&self) -> usize {
        self.matching_len() + self.reorder.len() + self.gathered.len()
    }

    /// What counts towards `max-window`.
    #[inline]
    pub fn kept_events(&self) -> usize {
        self.windows.kept() + self.conditions.held() + self.reorder.len()
    }
}

impl Stored for RuleState {
    fn upkeep(&mut self, upkeep: Upkeep, Pages { pager, .. }: Pages<'_>) -> bool {
        self.timers.upkeep(upkeep, pager)
            & self.instances.upkeep(upkeep, pager)
            & self.windows.upkeep(upkeep, pager)
            & self.conditions.upkeep(upkeep, pager)
            & self.reorder.upkeep(upkeep, pager)
            & self.gathered.upkeep(upkeep, pager)
            & self.throttled.upkeep(upkeep, pager)
    }
}
