//! One step of the engine: events go to the rules that await them, and deadlines pass between them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Key, Millis, Time};

use super::conditions::Task;
use super::event_time::{KeyTask, RequestKeys};
use super::format1::Replay;
use super::key_context::KeyContext;
use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::slow_inputs::SlowInputs;
use super::timers::Schedule;
use super::versions::Retired;
use super::{Firing, Occasion, PartitionAssignment, RemoteEvent, Sink};
use crate::event::Event;
use crate::rules::{Rule, RuleSet};
use crate::state::{Pager, Pages, Queue, Queued, Stored, Upkeep};

/// The stored state that belongs to no rule.
#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub now: Time,
    /// How far the wall clock is ahead of `now`.
    pub clock_offset: Millis,
    /// When the server last started, and how long it has been down in all.
    pub started_at: Time,
    pub downtime: Millis,
    /// The last number of a firing, or of a condition's request.
    pub last_number: u64,
    /// The last id of an instance, or of anything else that waits.
    pub last_id: u64,
    /// The last number of a space or a page, as of the last save.
    pub last_page: u64,
    /// Nothing unless the engine is a part of a cluster.
    pub partition: Option<PartitionAssignment>,
    /// Nothing unless the records that it is given were written in format 1.
    pub format1: Option<Replay>,
}

impl Header {
    #[inline]
    pub fn wall_time(&self, time: Time) -> Time {
        time + self.clock_offset
    }

    /// A time that stands still while the server is down.
    pub fn uptime(&self) -> Time {
        self.now.max(self.started_at) - self.downtime
    }

    /// See [`PartitionAssignment::first_number`].
    #[inline]
    pub fn stride(&self) -> u64 {
        self.partition.as_ref().map_or(1, PartitionAssignment::stride)
    }

    #[inline]
    pub fn next_number(&mut self) -> u64 {
        self.last_number += self.stride();
        self.last_number
    }

    #[inline]
    pub fn next_id(&mut self) -> u64 {
        self.next_format1_id(self.stride()).unwrap_or_else(|| {
            self.last_id += self.stride();
            self.last_id
        })
    }
}

/// What the work of any rule may change, beside that rule's own state.
#[derive(Default)]
pub struct Shared {
    pub header: Header,
    pub schedule: Schedule,
    /// The fired events that are yet to be delivered.
    pub fired: Queue<FiredEvent>,
    /// The positions of the rules that may have requests to hand out.
    pub requesting: BTreeSet<usize>,
    /// The keys whose queues may no longer have to wait for slow inputs, each with the position of its rule.
    pub releasable: BTreeSet<(usize, Key)>,
    /// The events for other partitions, each with the number of its partition.
    pub remote: Vec<(u32, RemoteEvent)>,
    /// See [`super::Engine::in_request`].
    pub request: Option<RequestKeys>,
    /// See [`super::Engine::fork_without_waiting`].
    pub skips_waiting: bool,
}

#[derive(Serialize, Deserialize)]
pub struct FiredEvent {
    /// The position of its rule.
    position: usize,
    /// By the engine's clock. It has passed if the event has waited for a condition.
    time: Time,
    event: Event,
}

impl Stored for FiredEvent {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.event.upkeep(upkeep, pages)
    }
}

impl Queued for FiredEvent {
    fn bytes(&self) -> usize {
        self.event.bytes()
    }
}

/// What all rules share while the clock stands at one time.
pub struct EngineContext<'a> {
    pub rules: &'a RuleSet,
    pub listeners: &'a [Listeners],
    pub slow_inputs: &'a [SlowInputs],
    pub retired: &'a [Vec<Retired>],
    pub pager: &'a Pager,
    pub shared: &'a mut Shared,
    /// The time that the clock is on its way to.
    pub target_time: Time,
    /// The [`FiredEvent::time`] of the event that is being delivered.
    pub fired_at: Time,
    pub sink: &'a mut dyn Sink,
}

impl<'a> EngineContext<'a> {
    #[inline]
    pub fn now(&self) -> Time {
        self.shared.header.now
    }

    #[inline]
    pub fn for_key<'k>(
        &'k mut self,
        states: &'k mut [Box<RuleState>],
        position: usize,
        key: &'k Key,
    ) -> KeyContext<'k, 'a> {
        let state = &mut states[position];
        state.is_changed = true;
        let rule = &self.rules.rules[position];
        KeyContext {
            position,
            rule,
            version: state.version,
            key,
            state,
            now: self.now(),
            engine: self,
            backlog: None,
        }
    }

    /// Numbers a rule's event, and puts it out.
    #[inline]
    pub fn fire(&mut self, rule: &Rule, event: &mut Event) {
        event.number = self.shared.header.next_number();
        self.sink.fired(Firing {
            rule,
            event,
            occasion: Occasion::Fired,
            actions: &rule.completion.actions,
            declared: &rule.completion.declared,
            now: self.shared.header.now,
        });
    }

    /// Puts a fired event in line for the rules that await it.
    #[inline]
    pub fn enqueue(&mut self, position: usize, time: Time, event: &Event) {
        if !self.listeners[position].is_empty() {
            self.shared
                .fired
                .push(FiredEvent { position, time, event: event.clone() }, self.pager.pages(0));
        }
    }

    /// Offers an event of the rule at `from` to the rules that await it. `found` is a buffer.
    #[inline]
    pub fn deliver(
        &mut self,
        states: &mut [Box<RuleState>],
        from: usize,
        event: &Event,
        found: &mut Vec<usize>,
    ) {
        if self.shared.header.partition.is_some() {
            return self.deliver_across_partitions(states, from, event, found);
        }
        for position in self.listeners[from].of(&event.fields, found) {
            let key = event.fields.key(&self.rules.rules[*position].key);
            self.deliver_to_key(states, *position, &key, event);
        }
    }

    #[inline(always)]
    pub fn deliver_to_key(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        key: &Key,
        event: &Event,
    ) {
        self.hand_to_key(states, position, key, event);
        if states[position].has_retired {
            self.deliver_to_old_keys(states, position, event);
        }
    }

    #[inline(always)]
    pub fn hand_to_key(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        key: &Key,
        event: &Event,
    ) {
        if states[position].has_slow_inputs {
            let task = KeyTask(key.clone(), Task::Deliver(event.clone()));
            return self.run_after_inputs(states, position, self.fired_at, task);
        }
        self.for_key(states, position, key).handle_event(event);
    }

    /// Delivers the fired events first in, first out, and passes whatever is due before each of them. What has
    /// waited for slow inputs comes last.
    #[inline]
    pub fn finish(&mut self, states: &mut [Box<RuleState>], found: &mut Vec<usize>) {
        loop {
            make_room(self.pager, states, self.shared);
            if self.shared.fired.is_empty()
                && self.shared.releasable.is_empty()
                && self.shared.schedule.due_at(self.now()).is_none()
            {
                return;
            }
            self.do_next(states, found);
        }
    }

    fn do_next(&mut self, states: &mut [Box<RuleState>], found: &mut Vec<usize>) {
        if let Some(position) = self.shared.schedule.due_at(self.now()) {
            self.pass_next_deadline(states, position);
        } else if let Some(FiredEvent { position, time, event }) =
            self.shared.fired.pop(self.pager.pages(0))
        {
            self.fired_at = time;
            self.deliver(states, position, &event, found);
        } else if let Some((position, key)) = self.shared.releasable.pop_first() {
            self.release_next(states, position, key);
        }
    }
}

/// Evicts what was used longest ago, if the cache is full.
#[inline]
pub fn make_room(pager: &Pager, states: &mut [Box<RuleState>], shared: &mut Shared) {
    pager.make_room(|eviction| {
        shared.fired.evict(eviction, pager.pages(0));
        for state in &mut *states {
            state.upkeep(eviction, pager.pages(0));
        }
    });
}
