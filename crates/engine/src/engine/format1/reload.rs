//! In format 1, an edit dropped what a rule held.

use triplewire_sparql::term::Key;

use crate::engine::conditions::Task;
use crate::engine::reload::is_same_version;
use crate::engine::rule_state::RuleState;
use crate::engine::timers::Deadline;
use crate::engine::{Engine, partition};
use crate::rules::Rule;
use crate::state::Pager;

impl Engine {
    pub(in crate::engine) fn adapt_as_in_format1(&mut self, position: usize, new: &Rule) {
        let old = &self.rules.rules[position];
        let keys_move =
            self.partition().is_some() && partition::spans_keys(old) != partition::spans_keys(new);
        let time_field = |rule: &Rule| rule.event_time.as_ref().map(|own| own.field.clone());
        let state = &mut self.states[position];
        let pager = &self.pager;
        if new.key != old.key || time_field(new) != time_field(old) || keys_move {
            return state.clear(pager);
        }
        if old.active && !new.active {
            state.gathered.clear(pager);
            let (clocks, pages) = state.clocks.open(pager);
            clocks.retain_shared(|task| matches!(task, Task::Pass(..)), pages);
        }
        if old.rate_limits.throttle != new.rate_limits.throttle {
            state.throttled.clear(pager);
            state.is_changed = true;
        }
        state.adapt_rate_limits(old, new, pager);
        if old.active && !(new.active && is_same_version(old, new)) {
            if state.gathered.is_empty() && state.throttled.is_empty() {
                state.timers.clear(pager);
                let (clocks, pages) = state.clocks.open(pager);
                clocks.retain_shared(|task| matches!(task, Task::Deliver(_)), pages);
            } else {
                restore_held_timers(state, old, pager);
            }
            state.clear_matching(pager);
            state.set_tick_timer(pager);
        }
    }
}

/// Sets the timers of gathering and throttling again for the keys that wait for a condition. Those that
/// have passed are in the keys' backlogs, which are about to be dropped.
fn restore_held_timers(state: &mut RuleState, rule: &Rule, pager: &Pager) {
    let mut after = 0;
    while let Some((request, key)) = next_held_key(state, after, pager) {
        after = request;
        let (gathered, pages) = state.gathered.open(pager);
        let gather = gathered.find(&key, pages).map(|slot| gathered.read(slot).deadline());
        let (throttled, pages) = state.throttled.open(pager);
        let throttle = throttled.find(&key, pages).map(|slot| *throttled.read(slot));
        for (timer, deadline) in [(gather, Deadline::Gather), (throttle, Deadline::Throttle)] {
            if let Some(timer) = timer {
                state.set_format1_timer(rule, timer, deadline, &key, pager);
            }
        }
        state.make_room(pager);
    }
}

fn next_held_key(state: &mut RuleState, after: u64, pager: &Pager) -> Option<(u64, Key)> {
    let (conditions, pages) = state.conditions.open(pager);
    conditions.request_after(after, pages)
}
