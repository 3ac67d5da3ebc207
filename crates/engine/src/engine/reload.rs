//! Changes the rules, and keeps the state that still fits them.

use std::collections::BTreeMap;
use std::sync::Arc;

use triplewire_sparql::term::{Key, Name};

use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::timers::Deadline;
use super::{Engine, partition};
use crate::rules::{Kind, Rule, RuleSet};
use crate::state::Pager;

impl Engine {
    /// How many instances and events each rule would lose under other rules, if any.
    pub fn losses(&self, rules: &RuleSet) -> BTreeMap<Name, usize> {
        let losses = self.rules.rules.iter().zip(&self.states).map(|(old, state)| {
            let lost = match self.successor(old, rules).filter(|new| new.active) {
                Some(new) if matches_alike(old, new) => 0,
                Some(_) => state.matching_len(),
                None => state.len(),
            };
            (old.name.clone(), lost)
        });
        losses.filter(|(_, lost)| *lost > 0).collect()
    }

    /// Changes to other rules, and gives the [`Self::losses`].
    pub fn replace_rules(&mut self, rules: Arc<RuleSet>) -> BTreeMap<Name, usize> {
        let losses = self.losses(&rules);
        let pages = self.pager.pages(0);
        let mut states = Vec::from_iter(rules.rules.iter().map(|_| RuleState::new(&self.pager)));
        for (old, mut state) in self.rules.rules.iter().zip(std::mem::take(&mut self.states)) {
            match self.successor(old, &rules) {
                Some(new) => state.adapt(old, new, &self.pager),
                None => state.clear(&self.pager),
            }
            match rules.position(&old.name) {
                Some(position) => states[position] = state,
                None => pages.delete(pages.named_key(&old.name)),
            }
        }
        for (rule, state) in rules.rules.iter().zip(&mut states) {
            self.start_ticking(rule, state);
        }
        self.listeners = Listeners::of_all(&rules).into();
        self.rules = rules;
        self.states = states;
        self.index_rules();
        losses
    }

    /// What a rule has become, unless its keys are now different ones, or are in other partitions.
    fn successor<'r>(&self, old: &Rule, rules: &'r RuleSet) -> Option<&'r Rule> {
        let new = rules.get(&old.name)?;
        let time_field =
            |rule: &Rule| rule.event_time.as_ref().map(|event_time| event_time.field.clone());
        let keys_move =
            self.partition().is_some() && partition::spans_keys(old) != partition::spans_keys(new);
        (new.key == old.key && time_field(new) == time_field(old) && !keys_move).then_some(new)
    }

    fn start_ticking(&self, rule: &Rule, state: &mut RuleState) {
        let is_idle_timer = matches!(rule.kind, Kind::Timer) && rule.active && state.tick.is_none();
        if !is_idle_timer || self.partition().is_some_and(|own| !own.owns(rule, &Key::Empty)) {
            return;
        }
        let start = rule.rate_limits.start;
        let has_new_start =
            self.rules.get(&rule.name).is_none_or(|old| old.rate_limits.start != start);
        let starts_now = start.filter(|start| has_new_start && *start == self.now());
        state.tick = starts_now.or(rule.rate_limits.tick_after(self.now()));
        state.set_tick_timer(&self.pager);
    }
}

impl RuleState {
    /// Drops what no longer fits once the rule `old` has become `new`.
    fn adapt(&mut self, old: &Rule, new: &Rule, pager: &Pager) {
        let (old_limits, new_limits) = (old.rate_limits, new.rate_limits);
        if old.active && !new.active {
            let watermark = self.reorder.watermark;
            self.gathered.clear(pager);
            self.reorder.clear(pager);
            self.reorder.watermark = watermark;
        }
        if old_limits.throttle != new_limits.throttle {
            self.throttled.clear(pager);
            self.is_changed = true;
        }
        let has_new_periods =
            (old_limits.start, old_limits.period) != (new_limits.start, new_limits.period);
        if has_new_periods {
            self.recurrences = (0, 0);
            self.is_changed = true;
        }
        if (has_new_periods || !new.active || !matches!(new.kind, Kind::Timer))
            && let Some(tick) = self.tick.take()
        {
            let (timers, pages) = self.timers.open(pager);
            timers.cancel(tick, 0, pages);
            self.is_changed = true;
        }
        if old.active && !(new.active && matches_alike(old, new)) {
            if self.gathered.is_empty() && self.throttled.is_empty() {
                self.timers.clear(pager);
            } else {
                self.restore_held_timers(pager);
            }
            self.clear_matching(pager);
            self.set_tick_timer(pager);
        }
    }

    fn set_tick_timer(&mut self, pager: &Pager) {
        if let Some(tick) = self.tick {
            let (timers, pages) = self.timers.open(pager);
            timers.insert(tick, 0, Deadline::Tick, Key::Empty, pages);
            self.is_changed = true;
        }
    }

    /// Sets the timers of gathering and throttling again for the keys that wait for a condition. Those that
    /// have passed are in the keys' backlogs, which are about to be dropped.
    fn restore_held_timers(&mut self, pager: &Pager) {
        let mut after = 0;
        while let Some((request, key)) = self.next_held_key(after, pager) {
            after = request;
            let (gathered, pages) = self.gathered.open(pager);
            let gather = gathered.find(&key, pages).map(|slot| gathered.read(slot).deadline());
            let (throttled, pages) = self.throttled.open(pager);
            let throttle = throttled.find(&key, pages).map(|slot| *throttled.read(slot));
            let (timers, pages) = self.timers.open(pager);
            for (timer, deadline) in [(gather, Deadline::Gather), (throttle, Deadline::Throttle)] {
                if let Some((time, id)) = timer {
                    timers.insert(time, id, deadline, key.clone(), pages);
                }
            }
            self.make_room(pager);
        }
    }

    fn next_held_key(&mut self, after: u64, pager: &Pager) -> Option<(u64, Key)> {
        let (conditions, pages) = self.conditions.open(pager);
        conditions.request_after(after, pages)
    }
}

fn matches_alike(old: &Rule, new: &Rule) -> bool {
    let has_pattern = match (&old.kind, &new.kind) {
        (Kind::Complex(old), Kind::Complex(new)) => old.pattern == new.pattern,
        (Kind::Stream(old), Kind::Stream(new)) => old == new,
        (old, new) => std::mem::discriminant(old) == std::mem::discriminant(new),
    };
    has_pattern
        && old
            .completions()
            .zip(new.completions())
            .all(|(old, new)| old.conditions == new.conditions)
}
