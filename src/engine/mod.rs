//! The staged engine, as a pure state machine.
//!
//! Events and time go in, and firings come out. It has no clock, socket, thread or random number,
//! so the same input gives the same firings with the same numbers.

mod instance;
mod matcher;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::event::{Event, Fields, Misses, Name, Time};
use crate::rules::{Kind, Rule, RuleSet};
use matcher::{Agenda, Matcher, Step, Waiting};

/// A rule that fired, or a stage with actions that completed.
pub struct Firing<'a> {
    /// Counts up from 1, over all rules.
    pub number: u64,
    pub rule: &'a Rule,
    pub event: &'a Event,
    /// The stage, from 1, if this is not the rule's own firing.
    pub stage: Option<usize>,
    /// Ids of the actions to run.
    pub actions: &'a [Name],
}

/// Takes what the engine puts out.
pub trait Sink: Misses {
    fn fired(&mut self, firing: Firing<'_>);
}

/// All that a snapshot must hold.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    rules: Arc<RuleSet>,
    now: Time,
    firings: u64,
    instances: u64,
    /// The open instances of each complex event that has had any.
    waiting: HashMap<Name, Waiting>,
}

/// An open instance, for people to look at.
pub struct Open {
    pub stage: usize,
    pub deadline: Option<Time>,
    pub fields: Fields,
}

#[derive(Default)]
pub struct Engine {
    state: State,
    /// For each rule's name, the positions of the rules that await it, with the stages that do.
    listeners: HashMap<Name, BTreeMap<usize, Vec<usize>>>,
    agenda: Agenda,
}

impl From<State> for Engine {
    fn from(state: State) -> Self {
        let mut engine = Self { state, ..Self::default() };
        for (position, rule) in engine.state.rules.rules.iter().enumerate() {
            let (Kind::Complex(complex), true) = (&rule.kind, rule.active) else { continue };
            for (index, stage) in complex.pattern.stages.iter().enumerate() {
                for operand in &stage.operands {
                    let listeners = engine.listeners.entry(operand.event.clone()).or_default();
                    let stages = listeners.entry(position).or_default();
                    stages.extend(Some(index).filter(|index| stages.last() != Some(index)));
                }
            }
            if let Some(waiting) = engine.state.waiting.get(&rule.name) {
                waiting.schedule(position, &mut engine.agenda);
            }
        }
        engine
    }
}

impl Engine {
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
        self.state.firings += 1;
        self.state.firings
    }

    /// Changes to other rules. Gives how many instances each changed or removed rule lost.
    pub fn replace_rules(&mut self, rules: Arc<RuleSet>) -> BTreeMap<Name, usize> {
        let mut state = std::mem::take(&mut self.state);
        let changed =
            state.waiting.extract_if(|name, _| match (state.rules.get(name), rules.get(name)) {
                (
                    Some(Rule { kind: Kind::Complex(old), key: old_key, .. }),
                    Some(Rule { kind: Kind::Complex(new), key, active: true, .. }),
                ) => old.pattern != new.pattern || old_key != key,
                _ => true,
            });
        let dropped = changed
            .map(|(name, waiting)| (name, waiting.len()))
            .filter(|(_, count)| *count > 0)
            .collect();
        *self = Self::from(State { rules, ..state });
        dropped
    }

    /// Moves the clock forward. Each deadline on the way passes at its own time.
    pub fn advance(&mut self, to: Time, sink: &mut dyn Sink) {
        while let Some(due) = self.next_deadline().filter(|due| *due <= to) {
            self.state.now = self.state.now.max(due);
            self.cascade(VecDeque::new(), sink);
        }
        self.state.now = self.state.now.max(to);
    }

    /// Fires an atomic event at its time, and then everything that follows from it.
    pub fn fire(&mut self, event: Event, sink: &mut dyn Sink) {
        self.advance(event.time, sink);
        let rules = self.state.rules.clone();
        if let Some(rule) = rules.get(&event.rule).filter(|rule| rule.active) {
            let number = self.next_number();
            sink.fired(Firing { number, rule, event: &event, stage: None, actions: &rule.actions });
            self.cascade(VecDeque::from([event]), sink);
        }
    }

    /// Delivers fired events first in, first out. Whatever is due passes before each of them.
    fn cascade(&mut self, mut fired: VecDeque<Event>, sink: &mut dyn Sink) {
        let State { rules, now, firings, instances, waiting } = &mut self.state;
        let mut step = Step {
            now: *now,
            firings,
            instances,
            agenda: &mut self.agenda,
            fired: &mut fired,
            sink,
        };
        loop {
            if let Some(entry) = step.agenda.first_entry().filter(|entry| entry.key().0 <= *now) {
                let ((_, position, id), (stage, key)) = entry.remove_entry();
                Matcher::new(rules, position, waiting, &mut step).expire(stage, &key, id);
            } else if let Some(event) = step.fired.pop_front() {
                for (position, stages) in self.listeners.get(&event.rule).into_iter().flatten() {
                    Matcher::new(rules, *position, waiting, &mut step).deliver(&event, stages);
                }
            } else {
                return;
            }
        }
    }

    pub fn open_count(&self, rule: &str) -> usize {
        self.state.waiting.get(rule).map_or(0, Waiting::len)
    }

    /// The open instances of a rule, oldest first.
    pub fn open(&self, rule: &str) -> Vec<Open> {
        self.state.waiting.get(rule).map(Waiting::describe).unwrap_or_default()
    }
}
