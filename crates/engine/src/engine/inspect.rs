//! What the engine holds, for people to look at. Each answer costs what it returns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Name, Time};

use super::Engine;
use super::conditions::Candidate;
use super::context::make_room;
use super::rule_state::RuleState;
use super::versions::Retired;
use crate::event::Cause;
use crate::rules::{Kind, Rule};

#[derive(Serialize, Deserialize)]
pub struct OpenInstance {
    pub id: u64,
    pub rule: Name,
    /// It counts from 1.
    pub stage: usize,
    pub deadline: Option<Time>,
    pub fields: Fields,
    pub causes: Vec<Cause>,
    /// Whether its stage is complete, and waits for a condition.
    pub is_checking: bool,
}

/// What counts towards `max-instances` and `max-window`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub instances: usize,
    /// The events that are kept in windows, behind conditions, and ahead of a watermark.
    pub events: usize,
}

impl Engine {
    /// The oldest open instances whose ids come after `after`, of the rules that are `chosen`.
    pub fn open_instances(
        &mut self,
        chosen: impl Fn(&Name) -> bool,
        after: u64,
        limit: usize,
    ) -> Vec<OpenInstance> {
        let positions =
            (0..self.states.len()).filter(|position| chosen(&self.rules.rules[*position].name));
        let positions = Vec::from_iter(positions);
        let mut next = BinaryHeap::from_iter(
            positions.into_iter().filter_map(|position| self.next_open(position, after)),
        );
        let mut found = Vec::new();
        while found.len() < limit
            && let Some(Reverse((id, position, key))) = next.pop()
        {
            found.extend(self.describe(position, &key, id));
            next.extend(self.next_open(position, id));
            make_room(&self.pager, &mut self.states, &mut self.shared);
        }
        found
    }

    fn next_open(&mut self, position: usize, after: u64) -> Option<Reverse<(u64, usize, Key)>> {
        let (instances, pages) = self.states[position].instances.open(&self.pager);
        instances.next_after(after, pages).map(|(id, key)| Reverse((id, position, key)))
    }

    fn describe(&mut self, position: usize, key: &Key, id: u64) -> Option<OpenInstance> {
        let rule = &self.rules.rules[position];
        let state = &mut self.states[position];
        let (instances, pages) = state.instances.open(&self.pager);
        if let Some(row) = instances.find(key, pages)
            && let Some(place) = instances.place_of(row, id, pages)
        {
            let instance = instances.get(row, place, pages)?.clone().into_instance(place);
            let version =
                self.retired[position].iter().find(|old| old.span.version == place.version());
            let offset =
                if rule.event_time.is_none() { self.shared.header.clock_offset } else { 0 };
            return Some(OpenInstance {
                id,
                rule: rule.name.clone(),
                stage: (place.stage() + 1).min(stage_count(version.map_or(rule, Retired::rule))),
                deadline: instance.deadline().map(|deadline| deadline + offset),
                fields: instance.fields,
                causes: instance.causes.into_vec(),
                is_checking: false,
            });
        }
        let describe = |Candidate { event, stage, .. }: &Candidate| OpenInstance {
            id,
            rule: rule.name.clone(),
            stage: stage.as_ref().map_or(0, |(stage, _)| stage + 1),
            deadline: None,
            fields: event.fields.clone(),
            causes: event.causes.to_vec(),
            is_checking: true,
        };
        let (conditions, pages) = state.conditions.open(&self.pager);
        conditions.get(key, pages)?.find_instance(id, pages, describe)
    }

    /// How many open instances a rule has in each of its stages.
    pub fn count_open(&self, rule: &str) -> Vec<usize> {
        let mut counts = vec![0; self.rules.get(rule).map_or(0, stage_count)];
        let stored = self.state(rule).map_or(&[][..], |state| state.instances.counts());
        for (stage, count) in stored.iter().enumerate().filter(|(_, count)| **count > 0) {
            // An instance is past the last stage while that repeats, or if an earlier version had more stages.
            counts.resize(counts.len().max(1), 0);
            let stage = stage.min(counts.len() - 1);
            counts[stage] += count;
        }
        counts
    }

    /// What each rule holds, in the order of the rules.
    pub fn usage(&self) -> impl Iterator<Item = (&Name, Usage)> {
        self.rules.rules.iter().zip(&self.states).map(|(rule, state)| {
            (&rule.name, Usage { instances: state.instances.len(), events: state.kept_events() })
        })
    }

    /// How many of each rule's [`Usage::events`] wait for a condition or for a watermark.
    pub fn waiting_events(&self) -> impl Iterator<Item = usize> {
        self.states.iter().map(|state| state.held_events() + state.clocks.events())
    }

    /// Whether any rule makes events wait: for a condition, for its watermark, or to be gathered.
    pub fn can_wait(&self) -> bool {
        let waits = |rule: &Rule| {
            rule.asks() || rule.event_time.is_some() || rule.rate_limits.gather.is_some()
        };
        self.rules.rules.iter().any(|rule| waits(rule))
    }

    /// The most instances, and the most events, that any rule holds.
    pub fn highest_usage(&self) -> Usage {
        self.usage().fold(Usage::default(), |most, (_, own)| Usage {
            instances: most.instances.max(own.instances),
            events: most.events.max(own.events),
        })
    }

    /// Whether a rule would lose anything if it were removed.
    pub fn has_state(&self, rule: &str) -> bool {
        self.state(rule).is_some_and(|state| state.len() > 0)
    }

    /// How many events a stream's windows stand for.
    pub fn windowed_events(&self, rule: &str) -> usize {
        self.state(rule).map_or(0, |state| state.windows.events())
    }

    /// The highest watermark of a rule with `ev:timeFrom`, and how many events wait for their keys' watermarks.
    pub fn watermark(&self, rule: &str) -> Option<(Time, usize)> {
        let clocks = &self.state(rule)?.clocks;
        Some((clocks.highest?, clocks.events()))
    }

    /// How many keys of a rule have a firing that `ev:gather` holds back.
    pub fn gathered_firings(&self, rule: &str) -> usize {
        self.state(rule).map_or(0, |state| state.gathered.len())
    }

    /// How many of a rule's open instances were started by an earlier version of it.
    pub fn outdated_instances(&self, rule: &str) -> usize {
        self.state(rule)
            .map_or(0, |state| state.instances.len() - state.instances_of(state.version))
    }

    /// How many of a rule's events wait for a condition.
    pub fn held_events(&self, rule: &str) -> usize {
        self.state(rule).map_or(0, RuleState::held_events)
    }

    fn state(&self, rule: &str) -> Option<&RuleState> {
        Some(&self.states[self.rules.position(rule)?])
    }
}

fn stage_count(rule: &Rule) -> usize {
    match &rule.kind {
        Kind::Complex(complex) => complex.completions.len(),
        _ => 0,
    }
}
