//! The staged engine, as a pure state machine.
//!
//! Events, time and answers go in. Firings and questions come out. It has no clock, socket, thread or
//! random number, so the same input gives the same firings with the same numbers.

mod instance;
mod matcher;
mod memory;
mod pace;
mod question;
mod stream;
#[cfg(test)]
mod tests;
mod timeline;
mod turn;
mod waiting;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use memory::Open;
use memory::{Deadline, Memory, Task};
pub use question::{Answer, Question, Subject};
use turn::{Agenda, Step, Turn};

use crate::event::{Event, Key, Miss, Misses, Name, Time};
use crate::rules::{Kind, Rule, RuleSet};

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
    fn asked(&mut self, question: Question);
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
pub struct State {
    rules: Arc<RuleSet>,
    now: Time,
    numbers: u64,
    ids: u64,
    capacity: Capacity,
    /// One for each rule, in their order.
    memories: Vec<Memory>,
}

#[derive(Default)]
pub struct Engine {
    state: State,
    /// For each rule's name, the positions of the rules that await it.
    listeners: HashMap<Name, BTreeSet<usize>>,
    agenda: Agenda,
}

impl From<State> for Engine {
    fn from(mut state: State) -> Self {
        let (mut listeners, mut agenda) = (HashMap::<_, BTreeSet<_>>::new(), Agenda::new());
        for (position, (rule, memory)) in
            state.rules.rules.iter().zip(&mut state.memories).enumerate()
        {
            memory.recount();
            let deadlines =
                memory.deadlines().map(|(due, id, what, key)| ((due, position, id), (what, key)));
            match (&rule.own_clock, Agenda::from_iter(deadlines)) {
                (Some(_), own) => memory.timeline.agenda = own,
                (None, own) => agenda.extend(own),
            }
            for operand in rule.operands().into_iter().filter(|_| rule.active) {
                listeners.entry(operand.clone()).or_default().insert(position);
            }
        }
        Self { state, listeners, agenda }
    }
}

impl Engine {
    pub fn starting_at(now: Time) -> Self {
        State { now, ..State::default() }.into()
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
        self.agenda.first_key_value().map(|((time, ..), _)| *time)
    }

    /// Takes the next number of the firings' sequence, for something that is recorded beside them.
    pub fn next_number(&mut self) -> u64 {
        self.state.numbers += 1;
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

    /// Changes to other rules. Gives how much of what waited each changed or removed rule lost.
    pub fn replace_rules(&mut self, rules: Arc<RuleSet>) -> BTreeMap<Name, usize> {
        let (state, mut dropped) = (std::mem::take(&mut self.state), BTreeMap::new());
        let mut memories: Vec<_> = rules.rules.iter().map(|_| Memory::default()).collect();
        for (old, mut memory) in state.rules.rules.iter().zip(state.memories) {
            let before = memory.len();
            memory.adapt(old, rules.get(&old.name));
            dropped.extend(
                Some((old.name.clone(), before - memory.len())).filter(|(_, lost)| *lost > 0),
            );
            if let Some(position) = rules.position(&old.name) {
                memories[position] = memory;
            }
        }
        for (rule, memory) in rules.rules.iter().zip(&mut memories) {
            if let (Kind::Timer, true, None) = (&rule.kind, rule.active, memory.tick) {
                let is_new =
                    state.rules.get(&rule.name).is_none_or(|old| old.pace.start != rule.pace.start);
                memory.tick = rule
                    .pace
                    .start
                    .filter(|it| is_new && *it == state.now)
                    .or(rule.pace.tick_after(state.now));
            }
        }
        *self = Self::from(State { rules, memories, ..state });
        dropped
    }

    /// Moves the clock forward. Each deadline on the way passes at its own time.
    pub fn advance(&mut self, to: Time, sink: &mut dyn Sink) {
        while let Some(due) = self.next_deadline().filter(|due| *due <= to) {
            self.state.now = self.state.now.max(due);
            self.cascade(None, to, sink, |_| {});
        }
        self.state.now = self.state.now.max(to);
    }

    /// Moves the clocks that rules have of their own, as if no earlier event could come any more.
    pub fn advance_own_clocks(&mut self, to: Time, sink: &mut dyn Sink) {
        for position in 0..self.state.memories.len() {
            if self.state.memories[position].timeline.clock.is_some() {
                self.cascade(Some((position, Key::default())), self.now(), sink, |turn| {
                    turn.move_clock(to)
                });
            }
        }
    }

    /// As [`Self::advance`] after a time in which nobody called, so a timer has only its last tick.
    pub fn leap(&mut self, to: Time, sink: &mut dyn Sink) {
        let due =
            self.agenda.range(..(to, 0, 0)).filter(|(_, (what, _))| matches!(what, Deadline::Tick));
        for entry @ (_, position, id) in due.map(|(entry, _)| *entry).collect::<Vec<_>>() {
            if let Some(last) = self.state.rules.rules[position].pace.tick_until(to)
                && let Some(tick) = self.agenda.remove(&entry)
            {
                self.state.memories[position].tick = Some(last);
                self.agenda.insert((last, position, id), tick);
            }
        }
        self.advance(to, sink);
    }

    /// Takes an atomic event at its time, and then everything that follows from it.
    pub fn fire(&mut self, event: Event, sink: &mut dyn Sink) {
        self.advance(event.time, sink);
        let rules = &self.state.rules;
        let position = rules.position(&event.rule).filter(|position| rules.rules[*position].active);
        let own = position.map(|position| (position, event.fields.key(&rules.rules[position].key)));
        self.cascade(own, self.now(), sink, |turn| turn.run(Task::Deliver(event)));
    }

    /// An answer that nobody waits for any more changes nothing.
    pub fn answer(&mut self, Answer { rule, key, question, result }: Answer, sink: &mut dyn Sink) {
        self.cascade(
            self.state.rules.position(&rule).map(|position| (position, key)),
            self.now(),
            sink,
            |turn| {
                if let Some(hold) =
                    turn.memory.holds.get(&turn.key).filter(|hold| hold.question == question)
                {
                    turn.resume(hold.verdict(turn.rule, result));
                }
            },
        );
    }

    /// Tells whether the instance was open.
    pub fn abort(&mut self, id: u64, sink: &mut dyn Sink) -> bool {
        let mut open = self
            .state
            .memories
            .iter()
            .enumerate()
            .flat_map(|(at, it)| it.open().map(move |open| (at, open)));
        let found = open
            .find(|(_, open)| open.id == id)
            .map(|(at, open)| (at, open.key.clone(), open.stage));
        drop(open);
        let Some((position, key, stage)) = found else { return false };
        self.cascade(Some((position, key)), self.now(), sink, |turn| turn.abort(stage - 1, id));
        true
    }

    /// Does `work` for a rule and key. Then it delivers the fired events first in, first out, and
    /// passes whatever is due before each of them.
    fn cascade(
        &mut self,
        own: Option<(usize, Key)>,
        horizon: Time,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Turn<'_, '_>),
    ) {
        let State { rules, now, numbers, ids, capacity, memories } = &mut self.state;
        let mut step = Step {
            rules,
            now: *now,
            horizon,
            capacity: *capacity,
            numbers,
            ids,
            agenda: &mut self.agenda,
            fired: VecDeque::new(),
            sink,
        };
        if let Some((position, key)) = own {
            work(&mut turn(&mut step, memories, position, key, *now));
        }
        loop {
            if let Some(entry) = step.agenda.first_entry().filter(|entry| entry.key().0 <= *now) {
                let ((due, position, id), (deadline, key)) = entry.remove_entry();
                turn(&mut step, memories, position, key, due).run(Task::Pass(id, deadline));
            } else if let Some(event) = step.fired.pop_front() {
                for position in self.listeners.get(&event.rule).into_iter().flatten() {
                    let key = event.fields.key(&rules.rules[*position].key);
                    let mut turn = turn(&mut step, memories, *position, key, *now);
                    match &turn.rule.own_clock {
                        _ if turn.key.contains(&None) => turn.missed(Miss::NoKey, &event.fields),
                        Some(own) => turn.receive(own, event.clone()),
                        None => turn.run(Task::Deliver(event.clone())),
                    }
                }
            } else {
                return;
            }
        }
    }

    /// The questions that have no answer yet, oldest first.
    pub fn questions(&self) -> Vec<Question> {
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
        let last = match self.rules().get(rule).map(|rule| &rule.kind) {
            Some(Kind::Complex(complex)) => complex.finishes.len(),
            _ => 0,
        };
        let open = self.memory(rule).into_iter().flat_map(Memory::open);
        open.map(move |open| Open { stage: open.stage.min(last), ..open })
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
    pub fn own_clock(&self, rule: &str) -> Option<(Time, usize)> {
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

fn turn<'t, 'a>(
    step: &'t mut Step<'a>,
    memories: &'t mut [Memory],
    position: usize,
    key: Key,
    now: Time,
) -> Turn<'t, 'a> {
    Turn {
        position,
        rule: &step.rules.rules[position],
        key,
        memory: &mut memories[position],
        step,
        now,
        backlog: None,
    }
}
