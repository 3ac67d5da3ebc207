//! The stored clocks of one rule's keys, and what waits for them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Key, Time};

use crate::engine::conditions::{BacklogKey, Task};
use crate::event::SenderId;
use crate::state::{KeyedTable, Pages, Slot, Stored, Tree, Upkeep};

#[derive(Default, Serialize, Deserialize)]
pub struct EventClocks {
    by_key: KeyedTable<KeyClock>,
    /// The uptime at which to look at each key again. Every key has one alarm.
    alarms: Tree<(Time, Key), ()>,
    pub(super) next_alarm: Option<Time>,
    /// How many events wait, and how many events and deadlines.
    events: usize,
    tasks: usize,
    /// The clock of the key that is furthest ahead.
    pub highest: Option<Time>,
    /// The satellites and databases that the rule's events come from, each with the uptime at which it last had
    /// nothing more to send.
    pub senders: BTreeMap<SenderId, Time>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct KeyClock {
    /// No event before this time is taken any more.
    watermark: Option<Time>,
    tasks: Tree<BacklogKey, KeyTask>,
    /// The uptime at which the key's latest event came, and where the watermark then stood.
    pub heard_at: Time,
    pub heard_watermark: Time,
    pub alarm: Option<Time>,
    /// Whether the key is forgotten at its alarm, since it had nothing to wait for.
    pub is_expiring: bool,
}

#[derive(Serialize, Deserialize)]
pub struct KeyTask(pub Key, pub Task);

impl EventClocks {
    #[inline]
    pub fn events(&self) -> usize {
        self.events
    }

    #[inline]
    pub fn has_tasks(&self) -> bool {
        self.tasks > 0
    }

    pub fn find(&mut self, key: &Key, pages: Pages<'_>) -> Option<Slot> {
        self.by_key.find(key, pages)
    }

    pub fn find_or_insert(&mut self, key: &Key, pages: Pages<'_>) -> Slot {
        self.find(key, pages).unwrap_or_else(|| self.by_key.insert(key, KeyClock::default(), pages))
    }

    /// The key must have no alarm. Gives its watermark and its tasks.
    pub fn remove(
        &mut self,
        slot: Slot,
        pages: Pages<'_>,
    ) -> (Option<Time>, Tree<BacklogKey, KeyTask>) {
        let clock = self.by_key.remove(slot, pages);
        self.tasks -= clock.tasks.len();
        clock.tasks.for_each(pages, |_, task| self.events -= task.1.held());
        (clock.watermark, clock.tasks)
    }

    pub fn keys(&self, pages: Pages<'_>) -> Vec<Key> {
        let mut keys = Vec::new();
        self.alarms.for_each(pages, |(_, key), ()| keys.push(key.clone()));
        keys
    }

    pub(super) fn clock(&mut self, slot: Slot) -> &KeyClock {
        self.by_key.read(slot)
    }

    pub fn watermark(&mut self, slot: Slot) -> Option<Time> {
        self.clock(slot).watermark
    }

    pub fn raise(&mut self, slot: Slot, to: Time, pages: Pages<'_>) -> Time {
        let watermark = self.by_key.edit(slot, pages).watermark.get_or_insert(to);
        *watermark = to.max(*watermark);
        self.highest = self.highest.max(Some(to));
        *watermark
    }

    pub(super) fn rewind(&mut self, slot: Slot, pages: Pages<'_>) {
        self.by_key.edit(slot, pages).watermark = None;
    }

    /// Raises a watermark for an event, from which the key's idle time counts.
    pub(super) fn hear(&mut self, slot: Slot, to: Time, uptime: Time, pages: Pages<'_>) {
        let watermark = self.raise(slot, to, pages);
        let clock = self.by_key.edit(slot, pages);
        clock.heard_at = uptime;
        clock.heard_watermark = watermark;
    }

    /// The key of the first alarm, if that is due.
    pub(super) fn due_key(&mut self, uptime: Time, pages: Pages<'_>) -> Option<Key> {
        let first = self.alarms.first(pages).filter(|((alarm, _), ())| *alarm <= uptime);
        first.map(|((_, key), ())| key.clone())
    }

    pub(super) fn set_alarm(
        &mut self,
        slot: Slot,
        key: &Key,
        alarm: Option<Time>,
        is_expiring: bool,
        pages: Pages<'_>,
    ) {
        let clock = self.by_key.edit(slot, pages);
        clock.is_expiring = is_expiring;
        if let Some(old) = std::mem::replace(&mut clock.alarm, alarm) {
            self.alarms.remove(&(old, key.clone()), pages);
        }
        if let Some(new) = alarm {
            self.alarms.insert((new, key.clone()), (), pages);
        }
        self.next_alarm = self.alarms.first(pages).map(|((alarm, _), ())| *alarm);
    }

    pub fn push(
        &mut self,
        slot: Slot,
        time: Time,
        id: u64,
        task: KeyTask,
        pages: Pages<'_>,
    ) -> BacklogKey {
        let place = (time, task.1.rank(), id);
        let held = task.1.held();
        if self.by_key.edit(slot, pages).tasks.insert(place, task, pages).is_none() {
            self.tasks += 1;
            self.events += held;
        }
        place
    }

    pub(super) fn first(&mut self, slot: Slot, pages: Pages<'_>) -> Option<BacklogKey> {
        self.by_key.read(slot).tasks.first(pages).map(|(place, _)| *place)
    }

    pub(super) fn get_mut(
        &mut self,
        slot: Slot,
        place: &BacklogKey,
        pages: Pages<'_>,
    ) -> Option<&mut KeyTask> {
        self.by_key.edit(slot, pages).tasks.get_mut(place, pages)
    }

    /// Takes a key's first task, unless that is later than `until`.
    pub fn pop(
        &mut self,
        slot: Slot,
        until: Time,
        pages: Pages<'_>,
    ) -> Option<(BacklogKey, KeyTask)> {
        let place = self.first(slot, pages).filter(|(time, ..)| *time <= until)?;
        Some((place, self.cancel(slot, &place, pages)?))
    }

    pub(super) fn cancel(
        &mut self,
        slot: Slot,
        place: &BacklogKey,
        pages: Pages<'_>,
    ) -> Option<KeyTask> {
        let task = self.by_key.edit(slot, pages).tasks.remove(place, pages)?;
        self.tasks -= 1;
        self.events -= task.1.held();
        Some(task)
    }
}

impl Stored for EventClocks {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.alarms.upkeep(upkeep, pages) & self.by_key.upkeep(upkeep, pages)
    }
}

impl Stored for KeyClock {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.tasks.upkeep(upkeep, pages)
    }
}

impl Stored for KeyTask {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.1.upkeep(upkeep, pages)
    }
}
