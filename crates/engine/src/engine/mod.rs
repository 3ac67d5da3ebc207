//! The staged engine, as a pure state machine.
//!
//! Events, time and answers go in. Firings and questions come out. It has no clock, socket, thread or
//! random number, so the same input gives the same firings with the same numbers.

mod agenda;
mod ids;
mod instance;
mod listeners;
mod matcher;
mod memory;
mod parked;
mod question;
mod rate_limits;
mod seat;
mod step;
mod stream;
#[cfg(test)]
mod tests;
mod timeline;
mod turn;
mod waiting;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Key, Misses, Name, Time, is_same};

use crate::event::Event;
use crate::rules::{Kind, Rule, RuleSet};
use agenda::Agenda;
use listeners::Listeners;
pub use memory::Open;
use memory::{Memory, Task};
pub use question::{Answer, ConditionRequest, Subject};
pub use seat::{PartitionAssignment, RemoteEvent, Role};
use step::{Queue, Step};
use turn::Turn;

/// A rule that fired, or a stage that has actions to run.
pub struct Firing<'a> {
    pub rule: &'a Rule,
    pub event: &'a Event,
    pub occasion: Occasion,
    /// Ids of the actions to run.
    pub actions: &'a [Name],
    /// The fields that the event could have had.
    pub declared: &'a Arc<[Name]>,
}

/// Stages count from 1.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    Fired,
    Completed(usize),
    TimedOut(usize),
}

/// Takes what the engine puts out.
pub trait Sink: Misses {
    fn fired(&mut self, firing: Firing<'_>);
    /// The key waits until [`Engine::answer`] is called.
    fn asked(&mut self, question: ConditionRequest);
}

/// What each rule may hold. It decides what fires, so it is part of the state.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Capacity {
    pub instances: usize,
    /// In windows, behind conditions, and ahead of its own clock.
    pub events: usize,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { instances: usize::MAX, events: usize::MAX }
    }
}

/// All that a snapshot must hold.
#[derive(Default, Serialize, Deserialize)]
pub struct State<Rules = Arc<RuleSet>> {
    rules: Rules,
    now: Time,
    numbers: u64,
    ids: u64,
    capacity: Capacity,
    /// One for each rule, in their order.
    memories: Vec<Memory>,
    /// Nothing unless it is a part of a cluster.
    #[serde(default)]
    seat: Option<PartitionAssignment>,
    /// See [`Engine::set_ids_aligned`]. A snapshot that does not say so may have such ids.
    #[serde(default = "yes")]
    has_unaligned_ids: bool,
}

fn yes() -> bool {
    true
}

impl State {
    /// What a rule has become, unless that has its keys in other partitions.
    fn successor<'r>(&self, old: &Rule, rules: &'r RuleSet) -> Option<&'r Rule> {
        let stays = |new: &&Rule| seat::spans_keys(old) == seat::spans_keys(new);
        rules.get(&old.name).filter(|new| self.seat.is_none() || stays(new))
    }
}

#[derive(Default)]
pub struct Engine {
    state: State,
    /// One for each rule.
    listeners: Vec<Listeners>,
    agenda: Agenda,
    /// The position of the last event's rule, which is likely that of the next.
    latest: usize,
    /// Room to work in, kept so that an event needs no memory of its own.
    spare: (Queue, Vec<usize>),
    handed: Vec<(u32, RemoteEvent)>,
}

impl<Rules: Into<Arc<RuleSet>>> From<State<Rules>> for Engine {
    fn from(state: State<Rules>) -> Self {
        let State { rules, now, numbers, ids, capacity, memories, seat, has_unaligned_ids } = state;
        let rules = rules.into();
        let mut state =
            State { rules, now, numbers, ids, capacity, memories, seat, has_unaligned_ids };
        let mut agenda = Agenda::default();
        for ((position, rule), memory) in (0..).zip(&state.rules.rules).zip(&mut state.memories) {
            memory.restore(rule);
            let mut own = Agenda::default();
            let its = if rule.event_time.is_some() { &mut own } else { &mut agenda };
            memory.deadlines().for_each(|(time, id, due)| its.insert((time, position, id), due));
            memory.timeline.agenda = own;
        }
        Self { listeners: Listeners::of_all(&state.rules), state, agenda, ..Self::default() }
    }
}

impl Engine {
    pub fn starting_at(now: Time) -> Self {
        State { now, ..<State>::default() }.into()
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn rules(&self) -> &Arc<RuleSet> {
        &self.state.rules
    }

    pub fn now(&self) -> Time {
        self.state.now
    }

    pub fn next_deadline(&self) -> Option<Time> {
        self.agenda.next_time()
    }

    /// Takes the next number of the firings' sequence, for something that is recorded beside them.
    pub fn next_number(&mut self) -> u64 {
        self.state.numbers += PartitionAssignment::stride(self.seat());
        self.state.numbers
    }

    pub fn skip_numbers(&mut self, last: u64) {
        self.state.numbers = self.state.numbers.max(last);
    }

    /// What a rule holds beyond the new capacity stays.
    pub fn bound(&mut self, capacity: Capacity) {
        self.state.capacity = capacity;
    }

    /// The most instances, and the most events, that any rule holds.
    pub fn fullest(&self) -> Capacity {
        let most =
            |count: fn(&Memory) -> usize| self.state.memories.iter().map(count).max().unwrap_or(0);
        Capacity { instances: most(|it| it.waiting.weight()), events: most(Memory::events) }
    }

    /// How much of what waits each rule would lose under other rules, if any.
    pub fn losses(&self, rules: &RuleSet) -> BTreeMap<Name, usize> {
        let own = self.state.rules.rules.iter().zip(&self.state.memories);
        let losses =
            own.map(|(old, it)| (old.name.clone(), it.loss(old, self.state.successor(old, rules))));
        losses.filter(|(_, lost)| *lost > 0).collect()
    }

    /// Changes to other rules, and gives the [`Self::losses`].
    pub fn replace_rules(&mut self, rules: Arc<RuleSet>) -> BTreeMap<Name, usize> {
        let (dropped, mut state) = (self.losses(&rules), std::mem::take(&mut self.state));
        let mut memories: Vec<_> = rules.rules.iter().map(|_| Memory::default()).collect();
        for (old, mut memory) in state.rules.rules.iter().zip(std::mem::take(&mut state.memories)) {
            memory.adapt(old, state.successor(old, &rules));
            if let Some(position) = rules.position(&old.name) {
                memories[position] = memory;
            }
        }
        for (rule, memory) in rules.rules.iter().zip(&mut memories) {
            if let (Kind::Timer, true, None) = (&rule.kind, rule.active, memory.tick)
                && state.seat.as_ref().is_none_or(|seat| seat.owns(rule, &Key::Empty))
            {
                let is_new = state
                    .rules
                    .get(&rule.name)
                    .is_none_or(|old| old.rate_limits.start != rule.rate_limits.start);
                memory.tick = rule
                    .rate_limits
                    .start
                    .filter(|it| is_new && *it == state.now)
                    .or(rule.rate_limits.tick_after(state.now));
            }
        }
        *self = Self { handed: self.hand_over(), ..State { rules, memories, ..state }.into() };
        dropped
    }

    /// Moves the clock forward. Each deadline on the way passes at its own time.
    #[inline]
    pub fn advance(&mut self, to: Time, sink: &mut dyn Sink) {
        while let Some(due) = self.next_deadline().filter(|due| *due <= to) {
            self.state.now = self.state.now.max(due);
            self.step(to, sink, |_, _, _| {});
        }
        self.state.now = self.state.now.max(to);
    }

    /// Moves the clocks that rules have of their own, as if no earlier event could come any more.
    pub fn advance_own_clocks(&mut self, to: Time, sink: &mut dyn Sink) {
        for position in 0..self.state.memories.len() {
            if self.state.memories[position].timeline.clock.is_some() {
                self.turn(position, Key::Empty, sink, |turn| turn.move_clock(to));
            }
        }
    }

    /// As [`Self::advance`] after a time in which nobody called, so a timer has only its last tick.
    pub fn advance_skipping_ticks(&mut self, to: Time, sink: &mut dyn Sink) {
        let State { rules, memories, .. } = &mut self.state;
        self.agenda.postpone_ticks(to, |position| {
            let last = rules.rules[position].rate_limits.tick_until(to);
            last.inspect(|_| memories[position].tick = last)
        });
        self.advance(to, sink);
    }

    /// Takes an atomic event at its time, and then everything that follows from it.
    pub fn fire(&mut self, event: &mut Event, sink: &mut dyn Sink) {
        self.advance(event.time, sink);
        match self.active_position(&event.rule) {
            Some(position) if self.state.seat.is_some() => self.route(position, event),
            Some(position) => self.take(position, event, sink),
            None => {}
        }
    }

    #[inline(always)]
    fn active_position(&mut self, name: &str) -> Option<usize> {
        let rules = &self.state.rules;
        if rules.rules.get(self.latest).is_none_or(|rule| !is_same(&rule.name, name)) {
            self.latest = rules.position(name).unwrap_or(usize::MAX);
        }
        rules.rules.get(self.latest)?.active.then_some(self.latest)
    }

    #[inline(always)]
    fn take(&mut self, position: usize, event: &mut Event, sink: &mut dyn Sink) {
        let rule = &self.state.rules.rules[position];
        if rule.is_unconditional() {
            return self.step(self.now(), sink, |step, memories, found| {
                step.fire(position, event);
                step.spread(memories, position, event, found);
            });
        }
        let key = event.fields.key(&rule.key);
        self.turn(position, key, sink, |turn| turn.run(Task::Deliver(event.clone())));
    }

    /// An answer that nobody waits for any more changes nothing.
    pub fn answer(&mut self, Answer { rule, key, question, result }: Answer, sink: &mut dyn Sink) {
        let Some(position) = self.state.rules.position(&rule) else { return };
        self.turn(position, key, sink, |turn| {
            let hold = turn.memory.holds.get(turn.key);
            if let Some(hold) = hold.filter(|hold| hold.question == question) {
                turn.resume(hold.verdict(turn.rule, result));
            }
        });
    }

    /// Tells whether the instance was open.
    pub fn abort(&mut self, id: u64, sink: &mut dyn Sink) -> bool {
        let mut open = self
            .state
            .memories
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.open().map(move |open| (at, open)));
        let found =
            open.find(|(_, open)| open.id == id).map(|(at, open)| (at, open.key, open.stage));
        drop(open);
        let Some((position, key, stage)) = found else { return false };
        self.turn(position, key, sink, |turn| turn.abort(stage - 1, id));
        true
    }

    /// Does `work` for a rule and key, and then everything that follows from it.
    fn turn(
        &mut self,
        position: usize,
        key: Key,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Turn<'_, '_>),
    ) {
        self.step(self.now(), sink, |step, memories, _| {
            work(&mut step.turn(memories, position, &key))
        });
    }

    #[inline]
    fn step(
        &mut self,
        horizon: Time,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Step<'_>, &mut [Memory], &mut Vec<usize>),
    ) {
        let Self { state, listeners, agenda, spare: (queue, found), handed, .. } = self;
        let State { rules, now, numbers, ids, capacity, memories, seat, has_unaligned_ids } = state;
        let (now, capacity, seat) = (*now, *capacity, seat.as_ref());
        let mut step = Step {
            rules,
            listeners,
            now,
            horizon,
            capacity,
            numbers,
            ids,
            has_unaligned_ids: *has_unaligned_ids,
            agenda,
            queue,
            sink,
            seat,
            handed,
        };
        work(&mut step, memories, found);
        step.finish(memories, found);
    }

    /// The questions that have no answer yet, oldest first.
    pub fn questions(&self) -> Vec<ConditionRequest> {
        let State { rules, memories, .. } = &self.state;
        let holds = rules
            .rules
            .iter()
            .zip(memories)
            .flat_map(|(rule, it)| it.holds.iter().map(move |hold| (rule, hold)));
        let mut questions: Vec<_> =
            holds.filter_map(|(rule, (key, hold))| hold.question(rules, rule, key)).collect();
        questions.sort_by_key(|question| question.event.number);
        questions
    }

    /// The open instances of a rule, in no order.
    pub fn open(&self, rule: &str) -> impl Iterator<Item = Open<'_>> + use<'_> {
        let (open, last) =
            (self.memory(rule).into_iter().flat_map(Memory::open), self.stages(rule));
        open.map(move |open| Open { stage: open.stage.min(last), ..open })
    }

    /// How many open instances a rule has in each of its stages. It does not visit those that wait.
    pub fn count_open(&self, rule: &str) -> Vec<usize> {
        let mut counts = vec![0; self.stages(rule)];
        for (stage, count) in self.memory(rule).into_iter().flat_map(Memory::counts) {
            counts.iter_mut().take(stage + 1).last().into_iter().for_each(|it| *it += count);
        }
        counts
    }

    fn stages(&self, rule: &str) -> usize {
        match self.rules().get(rule).map(|rule| &rule.kind) {
            Some(Kind::Complex(complex)) => complex.completions.len(),
            _ => 0,
        }
    }

    /// Whether a rule would lose anything if it were removed.
    pub fn is_waiting(&self, rule: &str) -> bool {
        self.memory(rule).is_some_and(|memory| memory.len() > 0)
    }

    /// How many events a stream's windows stand for.
    pub fn windowed_events(&self, rule: &str) -> usize {
        self.memory(rule).map_or(0, Memory::windowed)
    }

    /// A rule's own clock, and how many events wait for it.
    pub fn event_time(&self, rule: &str) -> Option<(Time, usize)> {
        let timeline = &self.memory(rule)?.timeline;
        Some((timeline.clock?, timeline.ahead.len()))
    }

    /// How many of a rule's events wait for a condition.
    pub fn held_events(&self, rule: &str) -> usize {
        self.memory(rule).map_or(0, Memory::held)
    }

    fn memory(&self, rule: &str) -> Option<&Memory> {
        self.state.memories.get(self.state.rules.position(rule)?)
    }
}
