//! Changes the rules. What an edited rule holds is kept, and finished under the version that started it.

use std::collections::BTreeMap;
use std::sync::Arc;

use triplewire_sparql::term::{Key, Name};

use super::listeners::Listeners;
use super::rule_state::RuleState;
use super::slow_inputs::SlowInputs;
use super::timers::Deadline;
use super::versions::{Retired, Span, Version};
use super::{Engine, Sink, partition};
use crate::rules::{Kind, Rule, RuleSet};
use crate::state::Pager;

/// What a rule would lose under other rules.
#[derive(Default)]
struct Loss {
    /// Whether it would be gone, switched off or on another kind of clock, and so lose all.
    is_total: bool,
    /// The versions whose instances would no longer get the events that they await.
    orphans: Vec<Version>,
    /// Whether its windows would not fit any more.
    drops_windows: bool,
}

impl Engine {
    /// How many instances and events each rule would lose under other rules, if any.
    pub fn losses(&self, rules: &RuleSet) -> BTreeMap<Name, usize> {
        let losses = self.states.iter().enumerate().map(|(position, state)| {
            let loss = self.loss(position, rules);
            let windowed = if loss.drops_windows { state.windows.events() } else { 0 };
            let orphaned: usize =
                loss.orphans.iter().map(|version| state.instances_of(*version)).sum();
            let lost = if loss.is_total { state.len() } else { windowed + orphaned };
            (self.rules.rules[position].name.clone(), lost)
        });
        losses.filter(|(_, lost)| *lost > 0).collect()
    }

    /// The rules that would lose their state because other rules lack them, lack what their instances await, or
    /// give them another kind of clock.
    pub fn taken_away(&self, rules: &RuleSet) -> Vec<Name> {
        let is_taken = |(position, old): &(usize, &Arc<Rule>)| match rules.get(&old.name) {
            None => old.active && self.states[*position].remembers_anything(),
            Some(new) if new.active && !old.has_same_kind_of_clock_as(new) => {
                self.states[*position].len() > 0
            }
            Some(_) => !self.loss(*position, rules).orphans.is_empty(),
        };
        self.rules
            .rules
            .iter()
            .enumerate()
            .filter(is_taken)
            .map(|(_, old)| old.name.clone())
            .collect()
    }

    fn loss(&self, position: usize, rules: &RuleSet) -> Loss {
        let old = &*self.rules.rules[position];
        let state = &self.states[position];
        let Some(new) =
            rules.get(&old.name).filter(|new| new.active && old.has_same_kind_of_clock_as(new))
        else {
            return Loss { is_total: true, ..Loss::default() };
        };
        let is_served = |version: &Rule| {
            version.operands().iter().all(|name| rules.get(name).is_some())
                && (self.partition().is_none() || partition::routes_alike(version, new, rules))
        };
        let retired = self.retired[position].iter().map(|old| (old.span.version, old.rule()));
        let orphans = (retired.chain([(state.version, old)]))
            .filter(|(version, rule)| state.instances_of(*version) > 0 && !is_served(rule));
        let keeps_windows = match (&old.kind, &new.kind) {
            (Kind::Stream(from), Kind::Stream(to)) => {
                old.key == new.key && from.windows_fit(to) && is_served(old)
            }
            _ => false,
        };
        Loss {
            is_total: false,
            orphans: orphans.map(|(version, _)| version).collect(),
            drops_windows: !keeps_windows,
        }
    }

    /// Changes to other rules, and gives the [`Self::losses`].
    pub fn replace_rules(
        &mut self,
        rules: Arc<RuleSet>,
        sink: &mut dyn Sink,
    ) -> BTreeMap<Name, usize> {
        let losses = self.losses(&rules);
        let mut states =
            Vec::from_iter(rules.rules.iter().map(|_| Box::new(RuleState::new(&self.pager))));
        let mut retired = vec![Vec::new(); rules.rules.len()];
        let is_format1 = self.shared.header.format1.is_some();
        for position in (0..self.states.len()).filter(|_| !is_format1) {
            let orphans = self.loss(position, &rules).orphans;
            if !orphans.is_empty() {
                self.abort_instances(position, |version| orphans.contains(&version), sink);
            }
        }
        let mut kept = Vec::new();
        // A firing that has waited goes to the versions that were in force at its time.
        let is_anything_held = self.states.iter().any(|state| state.held_events() > 0);
        let old_rules = self.rules.clone();
        for (from, old) in old_rules.rules.iter().enumerate() {
            let Some(to) = rules.position(&old.name) else {
                self.states[from].clear(&self.pager);
                let pages = self.pager.pages(0);
                pages.delete(pages.named_key(&old.name));
                continue;
            };
            let new = &rules.rules[to];
            if is_format1 {
                self.adapt_as_in_format1(from, new);
            } else {
                retired[to] = self.adapt(from, new, &rules, is_anything_held);
                kept.push((to, old, self.slow_inputs[from].describe(&old_rules)));
            }
            std::mem::swap(&mut states[to], &mut self.states[from]);
        }
        for (rule, state) in rules.rules.iter().zip(&mut states) {
            self.start_ticking(rule, state);
        }
        self.retired = retired.into();
        self.listeners = Listeners::of_all(&rules, &self.retired).into();
        self.slow_inputs = SlowInputs::of_all(&rules, &self.retired).into();
        self.rules = rules;
        self.states = states;
        self.has_unsaved_versions = true;
        self.index_rules();
        for (position, _, old_inputs) in &kept {
            let inputs = self.slow_inputs[*position].describe(&self.rules);
            self.adapt_input_queue(*position, inputs != *old_inputs);
        }
        if !self.shared.releasable.is_empty() {
            self.step(self.now(), sink, |_, _, _| {});
        }
        for (position, old, _) in kept {
            self.reschedule_windows(position, old, sink);
            let idle_time = |rule: &Rule| rule.event_time.as_ref().map(|own| own.idle_after);
            if idle_time(old) != idle_time(&self.rules.rules[position]) {
                self.reset_alarms(position, sink);
            }
        }
        for position in 0..self.states.len() {
            self.start_empty_window(position, sink);
        }
        losses
    }

    /// Discards the open instances of some versions, and gives their number.
    pub(super) fn abort_instances(
        &mut self,
        position: usize,
        is_chosen: impl Fn(Version) -> bool,
        sink: &mut dyn Sink,
    ) -> usize {
        let mut after = 0;
        let mut count = 0;
        loop {
            let (instances, pages) = self.states[position].instances.open(&self.pager);
            let Some((id, key)) = instances.next_after(after, pages) else { return count };
            after = id;
            self.step_for_key(position, key, sink, |context| {
                if context.version_of_instance(id).is_some_and(&is_chosen) {
                    context.abort(id);
                    count += 1;
                }
            });
        }
    }

    /// Fits a rule's state to its new definition, and gives the versions that are retired from now on.
    fn adapt(
        &mut self,
        position: usize,
        new: &Rule,
        rules: &RuleSet,
        is_anything_held: bool,
    ) -> Vec<Retired> {
        let loss = self.loss(position, rules);
        let old = &self.rules.rules[position];
        let state = &mut self.states[position];
        let pager = &self.pager;
        state.adapt_rate_limits(old, new, pager);
        if old.key != new.key || new.rate_limits.throttle < old.rate_limits.throttle {
            state.throttled.clear(pager);
            state.is_changed = true;
        }
        if old.key != new.key {
            state.recurrences = (0, 0);
        }
        if loss.is_total {
            if old.active {
                let recurrences = state.recurrences;
                state.clear(pager);
                state.recurrences = recurrences;
            }
            return Vec::new();
        }
        let mut retired = self.retired[position].clone();
        let is_edited = !is_same_version(old, new);
        let has_no_events = is_edited && state.windows.is_blank(pager);
        if (loss.drops_windows && matches!(old.kind, Kind::Stream(_))) || has_no_events {
            state.windows.clear(pager);
            state.is_changed = true;
        }
        if is_edited {
            let header = &self.shared.header;
            let span = Span { version: state.version, last_id: header.last_id, until: header.now };
            retired.push(Retired { span, rules: self.rules.clone(), position });
            state.retire_version();
        }
        let newest = retired.last().map(|retired| retired.span.version);
        retired.retain(|Retired { span, .. }| {
            state.instances_of(span.version) > 0
                || state.held_events() > 0
                || (is_anything_held && state.has_slow_inputs)
                || state.windows.outdated() > 0
                || (state.clocks.events() > 0 && Some(span.version) == newest)
        });
        retired
    }

    pub(super) fn start_ticking(&self, rule: &Rule, state: &mut RuleState) {
        let is_idle_timer =
            matches!(rule.kind, Kind::Timer(_)) && rule.active && state.tick.is_none();
        if !is_idle_timer || self.partition().is_some_and(|own| !own.owns(rule, &Key::Empty)) {
            return;
        }
        let header = &self.shared.header;
        let now = header.wall_time(header.now);
        let start = rule.rate_limits.start;
        let has_new_start =
            self.rules.get(&rule.name).is_none_or(|old| old.rate_limits.start != start);
        let starts_now = start.filter(|start| {
            has_new_start && *start == now && rule.tick_after(now - 1) == Some(now)
        });
        let tick = starts_now.or(rule.tick_after(now));
        state.tick = tick.map(|tick| tick - header.clock_offset);
        state.set_tick_timer(&self.pager);
    }
}

impl RuleState {
    /// Drops the count of recurrences and a timer's next tick, where their periods have changed.
    pub(super) fn adapt_rate_limits(&mut self, old: &Rule, new: &Rule, pager: &Pager) {
        let (old_limits, new_limits) = (old.rate_limits, new.rate_limits);
        let has_new_periods = (old_limits.start, old_limits.period, old.calendar())
            != (new_limits.start, new_limits.period, new.calendar());
        if has_new_periods {
            self.recurrences = (0, 0);
            self.is_changed = true;
        }
        if (has_new_periods || !new.active || !matches!(new.kind, Kind::Timer(_)))
            && let Some(tick) = self.tick.take()
        {
            let (timers, pages) = self.timers.open(pager);
            timers.cancel(tick, 0, pages);
            self.is_changed = true;
        }
    }

    pub(super) fn set_tick_timer(&mut self, pager: &Pager) {
        if let Some(tick) = self.tick {
            let (timers, pages) = self.timers.open(pager);
            timers.insert(tick, 0, Deadline::Tick, Key::Empty, pages);
            self.is_changed = true;
        }
    }
}

/// Whether two definitions of a rule match the same events under the same conditions.
pub(super) fn is_same_version(old: &Rule, new: &Rule) -> bool {
    old.key == new.key
        && has_same_pattern(old, new)
        && (old.completions().zip(new.completions()))
            .all(|(old, new)| old.conditions == new.conditions)
}

pub(super) fn has_same_pattern(old: &Rule, new: &Rule) -> bool {
    match (&old.kind, &new.kind) {
        (Kind::Complex(old), Kind::Complex(new)) => old.pattern == new.pattern,
        (Kind::Stream(old), Kind::Stream(new)) => old == new,
        (old, new) => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}
