//! The staged engine, as a pure state machine.
//!
//! Events, time and answers go in. Firings and the requests of conditions come out. It has no clock, socket,
//! thread or random number, so the same input gives the same firings with the same numbers. Its state is
//! in a [`StateStore`], and memory is a cache of that.

mod addition;
mod checkpoint;
mod collected;
mod conditions;
mod context;
mod event_time;
pub mod format1;
mod inspect;
mod instance;
mod instance_index;
mod key_context;
mod listeners;
mod matcher;
mod open_instances;
mod partition;
mod rate_limits;
mod reload;
mod request;
mod rule_state;
mod search_index;
mod slow_inputs;
mod stages;
mod stream;
#[cfg(test)]
mod tests;
mod timers;
mod versions;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Millis, Miss, Misses, Name, Time, is_same};

use crate::event::Event;
use crate::rules::{Rule, RuleSet};
use crate::state::{MemoryStore, Pager};
use conditions::Task;
use context::{EngineContext, Shared};
pub use inspect::{EarlierVersion, FoundInstances, OpenInstance, Usage};
use key_context::KeyContext;
use listeners::Listeners;
pub use partition::{PartitionAssignment, RemoteEvent, Role};
pub use request::{Answer, ConditionRequest, Subject};
use rule_state::RuleState;
use slow_inputs::SlowInputs;
use versions::AllRetired;

/// A rule that fired, or a stage that has actions to run.
pub struct Firing<'a> {
    pub rule: &'a Rule,
    pub event: &'a Event,
    pub occasion: Occasion,
    /// The ids of the actions to run.
    pub actions: &'a [Name],
    /// The fields that the event could have had.
    pub declared: &'a Arc<[Name]>,
    /// The engine's clock. The event's own time is that of the wall clock, or of its rule's clock.
    pub now: Time,
}

/// Why actions run. Stages count from 1. The names of the variants are stored.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    Fired,
    Completed(usize),
    TimedOut(usize),
}

/// Takes what the engine puts out.
pub trait Sink: Misses {
    fn fired(&mut self, firing: Firing<'_>);

    /// The rule named `rule` could not take an event of `source` at that event's time. See [`Engine::readmit`].
    fn set_aside(&mut self, _rule: &Name, _why: Miss, _source: &Rule, _event: Event) {}
}

/// A sink for work whose output does not matter, or that has none.
pub struct Discard;

impl Sink for Discard {
    fn fired(&mut self, _: Firing<'_>) {}
}

impl Misses for Discard {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {}
}

/// If its store can fail, use it within [`crate::state::catch_state_error`].
pub struct Engine {
    rules: Arc<RuleSet>,
    /// The rules that await each rule, in the order of `rules`.
    listeners: Arc<Vec<Listeners>>,
    /// How each rule depends on conditions, in the same order.
    slow_inputs: Arc<Vec<SlowInputs>>,
    retired: AllRetired,
    /// Whether `retired` has changed since it was saved.
    has_unsaved_versions: bool,
    /// The state of each rule, in the same order.
    #[expect(clippy::vec_box, reason = "adding a rule moves the states of all later rules")]
    states: Vec<Box<RuleState>>,
    shared: Shared,
    pager: Pager,
    /// The position of the last event's rule, which is likely that of the next.
    latest_position: usize,
    /// A buffer for the listeners of one event, so that an event allocates nothing.
    found: Vec<usize>,
}

impl Default for Engine {
    /// An engine without rules that keeps all its state in memory.
    fn default() -> Self {
        Self::open(Arc::default(), Arc::new(MemoryStore::default()), usize::MAX)
    }
}

impl Engine {
    pub fn rules(&self) -> &Arc<RuleSet> {
        &self.rules
    }

    /// The engine's clock, by which deadlines pass. It never jumps, and so may differ from the wall clock.
    pub fn now(&self) -> Time {
        self.shared.header.now
    }

    /// What the wall clock shows now, which is the time of new events.
    pub fn wall_time(&self) -> Time {
        self.shared.header.wall_time(self.now())
    }

    pub fn clock_offset(&self) -> Millis {
        self.shared.header.clock_offset
    }

    /// The wall clock has been set, and is now this far ahead of the engine's clock. Deadlines keep the time that
    /// they have left, and timers go by the new time of day.
    pub fn set_clock_offset(&mut self, offset: Millis) {
        if std::mem::replace(&mut self.shared.header.clock_offset, offset) != offset {
            for position in 0..self.states.len() {
                self.realign_tick(position);
            }
        }
    }

    #[inline]
    pub fn next_deadline(&self) -> Option<Time> {
        self.shared.schedule.next_time()
    }

    /// Takes the next number of the firings' sequence, for something that is recorded beside them.
    pub fn next_number(&mut self) -> u64 {
        self.shared.header.next_number()
    }

    pub fn skip_numbers(&mut self, last: u64) {
        self.shared.header.last_number = self.shared.header.last_number.max(last);
    }

    /// Moves the clock forward. Each deadline on the way passes at its own time.
    #[inline]
    pub fn advance(&mut self, to: Time, sink: &mut dyn Sink) {
        while let Some(due) = self.next_deadline().filter(|due| *due <= to) {
            self.shared.header.now = self.now().max(due);
            self.step(to, sink, |_, _, _| {});
        }
        self.shared.header.now = self.now().max(to);
    }

    /// As [`Self::advance`] after a time in which nobody called, so a timer has only its last tick.
    pub fn advance_skipping_ticks(&mut self, to: Time, sink: &mut dyn Sink) {
        for position in self.shared.schedule.due_before(to) {
            self.postpone_tick(position, to);
        }
        self.advance(to, sink);
    }

    /// Takes an atomic event at its time, and then everything that follows from it.
    pub fn fire(&mut self, event: &mut Event, sink: &mut dyn Sink) {
        self.advance(event.time - self.clock_offset(), sink);
        match self.active_position(&event.rule) {
            Some(position) if self.shared.header.partition.is_some() => self.route(position, event),
            Some(position) => self.evaluate(position, event, sink),
            None => {}
        }
    }

    #[inline(always)]
    fn active_position(&mut self, name: &str) -> Option<usize> {
        let rules = &self.rules;
        if rules.rules.get(self.latest_position).is_none_or(|rule| !is_same(&rule.name, name)) {
            self.latest_position = rules.position(name).unwrap_or(usize::MAX);
        }
        rules.rules.get(self.latest_position)?.active.then_some(self.latest_position)
    }

    /// Puts an atomic event through its own rule's conditions and rate limits.
    #[inline(always)]
    fn evaluate(&mut self, position: usize, event: &mut Event, sink: &mut dyn Sink) {
        let rule = &self.rules.rules[position];
        if rule.is_unconditional() && !self.states[position].has_retired {
            return self.step(self.now(), sink, |context, states, found| {
                context.fire(&context.rules.rules[position], event);
                context.deliver(states, position, event, found);
            });
        }
        let key = event.fields.key(&rule.key);
        self.step_for_key(position, key, sink, |context| context.run(Task::Deliver(event.clone())));
    }

    /// An answer that nobody waits for any more changes nothing.
    pub fn answer(&mut self, answer: Answer, sink: &mut dyn Sink) {
        if let Some(position) = self.rules.position(&answer.rule) {
            self.step_for_key(position, answer.key.clone(), sink, |context| {
                context.handle_answer(answer)
            });
        }
    }

    /// Discards an instance, and tells whether it was open.
    pub fn abort(&mut self, id: u64, sink: &mut dyn Sink) -> bool {
        let found = self.states.iter_mut().enumerate().find_map(|(position, state)| {
            let (instances, pages) = state.instances.open(&self.pager);
            Some((position, instances.key_of(id, pages)?))
        });
        let Some((position, key)) = found else { return false };
        self.step_for_key(position, key, sink, |context| context.abort(id));
        true
    }

    /// Discards all open instances of a rule, and gives their number.
    pub fn abort_all(&mut self, rule: &str, sink: &mut dyn Sink) -> usize {
        let Some(position) = self.rules.position(rule) else { return 0 };
        self.abort_instances(position, |_| true, sink)
    }

    /// Does `work` for a rule and key, and then everything that follows from it.
    fn step_for_key(
        &mut self,
        position: usize,
        key: Key,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut KeyContext<'_, '_>),
    ) {
        self.step(self.now(), sink, |context, states, _| {
            work(&mut context.for_key(states, position, &key))
        });
    }

    #[inline]
    fn step(
        &mut self,
        target_time: Time,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut EngineContext<'_>, &mut [Box<RuleState>], &mut Vec<usize>),
    ) {
        let Self { rules, listeners, slow_inputs, retired, states, shared, pager, found, .. } =
            self;
        let fired_at = shared.header.now;
        let mut context = EngineContext {
            rules,
            listeners,
            slow_inputs,
            retired,
            pager,
            shared,
            target_time,
            fired_at,
            sink,
        };
        work(&mut context, states, found);
        context.finish(states, found);
    }
}
