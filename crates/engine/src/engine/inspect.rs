//! What the engine holds, for people to look at. Each answer costs what it returns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Name, Time};

use super::Engine;
use super::conditions::Candidate;
use super::context::make_room;
use super::open_instances::start_of;
use super::rule_state::RuleState;
use super::versions::Retired;
use crate::event::Cause;
use crate::limits::SEARCH_STEP_INSTANCES;
use crate::rules::{Kind, Rule, RuleSet};
use crate::search::Search;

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
    /// When the version of the rule that has started it was replaced, if it was.
    pub replaced: Option<Time>,
}

impl OpenInstance {
    /// The time of its first event.
    pub fn start(&self) -> Time {
        start_of(&self.causes)
    }
}

pub struct FoundInstances {
    pub instances: Vec<OpenInstance>,
    /// The id after which the next step goes on, if there may be more to find.
    pub read_until: Option<u64>,
}

pub struct EarlierVersion {
    /// All rules, as they were then.
    pub rules: Arc<RuleSet>,
    pub replaced: Time,
    pub instances: usize,
}

/// What counts towards `max-instances` and `max-window`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Usage {
    pub instances: usize,
    /// The events that are kept in windows, behind conditions, and ahead of a watermark.
    pub events: usize,
}

impl Engine {
    /// Every instance that opens from now on gets a higher id.
    pub fn last_id(&self) -> u64 {
        self.shared.header.last_id
    }

    /// All open instances, oldest first.
    pub fn open_instances(&mut self) -> Vec<OpenInstance> {
        let mut all = Vec::new();
        let mut after = Some(0);
        while let Some(id) = after {
            let found = self.find_instances(|_| true, &Search::default(), id, usize::MAX);
            all.extend(found.instances);
            after = found.read_until;
        }
        all
    }

    /// One step of a search among the instances of the rules that are `chosen`, for the oldest whose ids come after `after`.
    pub fn find_instances(
        &mut self,
        chosen: impl Fn(&Name) -> bool,
        search: &Search,
        after: u64,
        limit: usize,
    ) -> FoundInstances {
        let positions =
            (0..self.states.len()).filter(|position| chosen(&self.rules.rules[*position].name));
        let positions = Vec::from_iter(positions);
        // A step begins with a look at each rule, which must not outweigh the rest.
        let mut budget = SEARCH_STEP_INSTANCES + positions.len();
        let mut candidates = BinaryHeap::from_iter(
            positions
                .into_iter()
                .filter_map(|position| self.next_candidate(position, search, after)),
        );
        let mut instances = Vec::new();
        let mut last = after;
        while let Some(Reverse((id, position, key))) = candidates.pop() {
            if instances.len() >= limit || budget == 0 {
                return FoundInstances { instances, read_until: Some(last) };
            }
            budget -= 1;
            last = id;
            let instance = self.describe(position, &key, id);
            instances.extend(instance.filter(|own| search.finds(own.start(), [&own.fields])));
            candidates.extend(self.next_candidate(position, search, id));
            make_room(&self.pager, &mut self.states, &mut self.shared);
        }
        FoundInstances { instances, read_until: None }
    }

    fn next_candidate(
        &mut self,
        position: usize,
        search: &Search,
        after: u64,
    ) -> Option<Reverse<(u64, usize, Key)>> {
        let (instances, pages) = self.states[position].instances.open(&self.pager);
        instances.next_candidate(search, after, pages).map(|(id, key)| Reverse((id, position, key)))
    }

    /// The earlier versions of a rule that still have open instances, oldest first.
    pub fn earlier_versions(&self, rule: &str) -> Vec<EarlierVersion> {
        let Some(position) = self.rules.position(rule) else { return Vec::new() };
        let versions = self.retired[position].iter().map(|retired| EarlierVersion {
            rules: retired.rules.clone(),
            replaced: self.shared.header.wall_time(retired.span.until),
            instances: self.states[position].instances_of(retired.span.version),
        });
        versions.filter(|version| version.instances > 0).collect()
    }

    fn describe(&mut self, position: usize, key: &Key, id: u64) -> Option<OpenInstance> {
        let rule = &self.rules.rules[position];
        let state = &mut self.states[position];
        let retired =
            |version| self.retired[position].iter().find(|old| old.span.version == version);
        let replaced =
            |version| retired(version).map(|old| self.shared.header.wall_time(old.span.until));
        let (instances, pages) = state.instances.open(&self.pager);
        if let Some(row) = instances.find(key, pages)
            && let Some(place) = instances.place_of(row, id, pages)
        {
            let instance = instances.get(row, place, pages)?.clone().into_instance(place);
            let version = retired(place.version());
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
                replaced: replaced(place.version()),
            });
        }
        let describe = |Candidate { event, stage, version, .. }: &Candidate| OpenInstance {
            id,
            rule: rule.name.clone(),
            stage: stage.as_ref().map_or(0, |(stage, _)| stage + 1),
            deadline: None,
            fields: event.fields.clone(),
            causes: event.causes.to_vec(),
            is_checking: true,
            replaced: replaced(*version),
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
