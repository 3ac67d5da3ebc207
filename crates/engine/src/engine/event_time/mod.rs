//! Rules with `ev:timeFrom`. Each key has a clock of its own, a watermark that follows a field of its events.
//!
//! A key's events and deadlines wait in one queue until its watermark reaches them. The watermarks move only
//! after the last event of a request, so the order within a request does not matter. A key that has gone quiet is
//! moved on by [`idle`].

mod clocks;
mod idle;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use indexmap::IndexMap;
use triplewire_sparql::term::{Key, Miss, Time};

use super::conditions::{BacklogKey, Task};
use super::key_context::KeyContext;
use super::{Engine, Sink};
use crate::event::Event;
use crate::rules::{EventTime, Kind};
pub use clocks::{EventClocks, KeyTask};

/// The keys whose clocks the request at hand has yet to move, each with the position of its rule.
#[derive(Default)]
pub struct RequestKeys {
    /// The latest time among each key's events.
    latest: IndexMap<(usize, Key), Time>,
    /// The keys whose clocks have been set back for late events.
    rewound: HashSet<(usize, Key)>,
    /// The events whose senders wait for their firings.
    observed: Vec<(usize, Key, BacklogKey)>,
}

impl Engine {
    /// Runs `work`, whose events count as one request. Rules with `ev:timeFrom` take those in the order of their times.
    pub fn in_request<S: Sink>(&mut self, sink: &mut S, work: impl FnOnce(&mut Self, &mut S)) {
        if self.shared.header.format1.is_some() {
            return work(self, sink);
        }
        self.shared.request = Some(RequestKeys::default());
        work(self, sink);
        // What one rule fires may be the events of another such rule.
        while let Some(keys) = self.shared.request.take().filter(|keys| !keys.latest.is_empty()) {
            self.shared.request = Some(RequestKeys::default());
            self.move_clocks(keys.latest, sink);
            for (position, key, place) in keys.observed {
                self.step_for_key(position, key, sink, |context| context.stop_observing(place));
            }
        }
    }

    /// Moves the clocks, and does what that makes due in the order of time over all keys.
    fn move_clocks(&mut self, mut latest: IndexMap<(usize, Key), Time>, sink: &mut dyn Sink) {
        latest.sort_by_key(|_, time| *time);
        let mut due = BinaryHeap::new();
        for (index, ((position, key), time)) in latest.iter().enumerate() {
            self.step_for_key(*position, key.clone(), sink, |context| {
                context.follow_event(*time);
                due.extend(context.next_due_task().map(|place| Reverse((place, index))));
            });
        }
        while let Some(Reverse((_, index))) = due.pop()
            && let Some(((position, key), _)) = latest.get_index(index)
        {
            self.step_for_key(*position, key.clone(), sink, |context| {
                context.run_due_task();
                due.extend(context.next_due_task().map(|place| Reverse((place, index))));
            });
        }
    }

    /// Moves all watermarks to a time, as if no earlier event could come any more.
    pub fn advance_watermarks(&mut self, to: Time, sink: &mut dyn Sink) {
        for position in 0..self.states.len() {
            let (clocks, pages) = self.states[position].clocks.open(&self.pager);
            for key in clocks.keys(pages) {
                self.step_for_key(position, key, sink, |context| context.advance_watermark(to));
            }
        }
    }

    /// Gives a rule an event that it has set aside. If its key's clock has nothing to wait for, it goes back to the
    /// event's time. Otherwise the event takes the clock's time.
    pub fn readmit(&mut self, rule: &str, event: Event, sink: &mut dyn Sink) {
        let Some(position) = self.active_position(rule) else { return };
        if matches!(self.rules.rules[position].kind, Kind::External(_)) {
            return self.fire(&mut Event { time: self.wall_time(), ..event }, sink);
        }
        let key = event.fields.key(&self.rules.rules[position].key);
        self.step_for_key(position, key, sink, |context| {
            match &context.current_rule().event_time {
                Some(event_time) if context.key.iter().all(Option::is_some) => {
                    context.readmit(event_time, event)
                }
                _ => context.handle_event(&event),
            }
        });
    }
}

impl KeyContext<'_, '_> {
    /// The key's clock, if it has one.
    pub fn watermark(&mut self) -> Option<Time> {
        let key = self.clock_key();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        clocks.find(&key, pages).and_then(|slot| clocks.watermark(slot))
    }

    /// Puts an event in line for its key's clock, or sets it aside.
    pub fn reorder(&mut self, event_time: &EventTime, event: Event) {
        match event_time.of(&event) {
            None => self.set_aside(Miss::NoTime, event),
            Some(time) if self.is_too_early(event_time, time) => {
                self.set_aside(Miss::TooEarly, event)
            }
            time if time < self.watermark() => self.set_aside(Miss::Late, event),
            Some(time) => self.admit(Event { time, ..event }),
        }
    }

    fn is_too_early(&self, event_time: &EventTime, time: Time) -> bool {
        time > self.engine.shared.header.wall_time(self.engine.now()) + event_time.max_ahead
    }

    fn set_aside(&mut self, why: Miss, mut event: Event) {
        self.missed(why, &event.fields);
        let rules = self.engine.rules;
        if self.engine.shared.header.format1.is_none()
            && let Some(source) = rules.get(&event.rule)
        {
            event.trace.observer = None;
            self.engine.sink.set_aside(&self.rule.name, why, source, event);
        }
    }

    fn readmit(&mut self, event_time: &EventTime, event: Event) {
        let time = event_time.of(&event).unwrap_or(event.time);
        if self.is_too_early(event_time, time) {
            return self.set_aside(Miss::TooEarly, event);
        }
        let is_held = self.is_held();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let slot = clocks.find_or_insert(self.key, pages);
        let own = (self.position, self.key.clone());
        let request = self.engine.shared.request.as_mut();
        let was_rewound = request.as_ref().is_some_and(|request| request.rewound.contains(&own));
        if was_rewound || (!is_held && clocks.first(slot, pages).is_none()) {
            clocks.rewind(slot, pages);
            if let Some(request) = request {
                request.rewound.insert(own);
            }
        }
        let time = clocks.watermark(slot).map_or(time, |watermark| watermark.max(time));
        self.admit(Event { time, ..event });
    }

    fn admit(&mut self, event: Event) {
        let time = event.time;
        if self.engine.shared.skips_waiting {
            return self.for_key(self.key, time).run(Task::Deliver(event));
        }
        let uptime = self.engine.shared.header.uptime();
        if let Some(sender) = event.trace.sender {
            self.state.clocks.senders.entry(sender).or_insert(uptime);
        }
        let id = self.next_id();
        let clock_key = self.clock_key();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let slot = clocks.find_or_insert(&clock_key, pages);
        let is_observed = event.trace.observer.is_some();
        let place =
            clocks.push(slot, time, id, KeyTask(self.key.clone(), Task::Deliver(event)), pages);
        if let Some(request) = &mut self.engine.shared.request {
            let latest = request.latest.entry((self.position, clock_key)).or_insert(time);
            *latest = time.max(*latest);
            if is_observed {
                request.observed.push((self.position, self.key.clone(), place));
            }
            return;
        }
        self.follow_event(time);
        while self.run_due_task() {}
        self.stop_observing(place);
        if self.format1_room().is_some_and(|room| room < 0) {
            self.cancel_task(place);
        }
    }

    /// Whoever posted an event must not wait for the watermark.
    fn stop_observing(&mut self, place: BacklogKey) {
        let key = self.clock_key();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        if let Some(slot) = clocks.find(&key, pages)
            && let Some(KeyTask(_, Task::Deliver(event))) = clocks.get_mut(slot, &place, pages)
        {
            event.trace.observer = None;
        }
    }

    /// Puts a deadline or an event in line for the key's clock. A key without a clock gets one at `watermark`.
    pub fn wait_for_clock(&mut self, time: Time, id: u64, task: Task, watermark: Option<Time>) {
        let key = self.clock_key();
        let uptime = self.engine.shared.header.uptime();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let slot = clocks.find(&key, pages).unwrap_or_else(|| {
            let slot = clocks.find_or_insert(&key, pages);
            clocks.hear(slot, watermark.unwrap_or(time - 1), uptime, pages);
            slot
        });
        clocks.push(slot, time, id, KeyTask(self.key.clone(), task), pages);
        self.watch_for_idleness();
    }

    pub fn cancel_task(&mut self, place: BacklogKey) {
        let key = self.clock_key();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        if let Some(slot) = clocks.find(&key, pages) {
            clocks.cancel(slot, &place, pages);
        }
    }

    /// Moves the key's clock for an event of this time.
    fn follow_event(&mut self, time: Time) {
        let lateness = self.current_rule().event_time.as_ref().map_or(0, |own| own.lateness);
        let key = self.clock_key();
        let header = &self.engine.shared.header;
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let slot = clocks.find_or_insert(&key, pages);
        clocks.hear(slot, time - lateness, header.uptime(), pages);
        self.watch_for_idleness();
        self.reschedule();
    }

    /// Does the key's deadlines and events up to a time.
    fn advance_watermark(&mut self, to: Time) {
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        if let Some(slot) = clocks.find(self.key, pages) {
            clocks.raise(slot, to, pages);
            while self.run_due_task() {}
        }
    }

    fn next_due_task(&mut self) -> Option<BacklogKey> {
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let slot = clocks.find(self.key, pages)?;
        clocks.first(slot, pages).filter(|(time, ..)| Some(*time) <= clocks.watermark(slot))
    }

    /// Does the first task that the watermark has reached, and tells whether there was one. Of two with one time,
    /// the deadline goes first.
    fn run_due_task(&mut self) -> bool {
        let clock_key = self.clock_key();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let due = clocks.find(&clock_key, pages).and_then(|slot| {
            let watermark = clocks.watermark(slot)?;
            clocks.pop(slot, watermark, pages)
        });
        let Some(((time, _, id), KeyTask(key, task))) = due else { return false };
        let version =
            if let Task::Deliver(_) = task { self.version_at_id(id) } else { self.state.version };
        self.for_key(&key, time).under(version, |context| context.run(task));
        self.state.make_room(self.engine.pager);
        true
    }
}

impl EventTime {
    fn of(&self, event: &Event) -> Option<Time> {
        Time::read(&event.fields.get(&self.field)?.text()).ok()
    }
}
