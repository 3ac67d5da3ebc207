//! Moves the clock of a key that has gone quiet.
//!
//! Once a key has had no event for the rule's idle time, its clock runs on from where it stood, at the pace of the
//! server's. The watermark is raised only when that makes something due. Idle time is counted in uptime, which leaves
//! out the server's downtime, and only as far as the rule's senders are known to have sent everything.

use triplewire_sparql::term::{Key, Millis, Time};

use super::clocks::EventClocks;
use crate::engine::context::{EngineContext, Header};
use crate::engine::key_context::KeyContext;
use crate::engine::rule_state::RuleState;
use crate::engine::{Engine, Sink};
use crate::event::SenderId;
use crate::limits::{DEFAULT_IDLE_TIME, KEY_CLOCK_LIFE, SENDER_SILENCE};

/// Alarms fall on multiples of this, so that the alarms of many keys need few ticks.
const ALARM_STEP: Millis = 100;

impl EventClocks {
    /// The time of the server's clock at which to look at the next key.
    pub fn next_wake(&self, header: &Header) -> Option<Time> {
        let alarm = self.next_alarm.filter(|alarm| alarm.0 < i64::MAX)?;
        let uptime = match self.senders.values().min() {
            Some(&caught_up) if caught_up < alarm => alarm.max(caught_up + SENDER_SILENCE),
            _ => alarm,
        };
        Some(uptime + header.downtime)
    }

    /// The uptime until which the rule's silence is known to be real.
    fn quiet_until(&mut self, uptime: Time) -> Time {
        self.senders.retain(|_, caught_up| *caught_up + SENDER_SILENCE > uptime);
        self.senders.values().copied().fold(uptime, Time::min)
    }
}

impl Engine {
    /// The process has started at this time. The time since the last record does not count as idle time.
    pub fn note_start(&mut self, time: Time) {
        let header = &mut self.shared.header;
        let last_up = header.now.max(header.started_at);
        header.started_at = time.max(last_up);
        header.downtime += header.started_at.0 - last_up.0;
        self.index_rules();
    }

    /// Whether the idle time of any key counts, which takes records to show that the server is up.
    pub fn counts_idle_time(&self) -> bool {
        self.states.iter().any(|state| state.clocks.has_tasks())
    }

    /// Whether [`Self::note_caught_up`] may change anything, here or in a partition.
    pub fn awaits_sender(&self, sender: SenderId) -> bool {
        if self.partition().is_some() {
            return self.rules.rules.iter().any(|rule| rule.event_time.is_some());
        }
        let mut clocks = self.states.iter().map(|state| &state.clocks);
        clocks.any(|clocks| clocks.has_tasks() && clocks.senders.contains_key(&sender))
    }

    /// A sender has nothing more to send. What that makes due passes with the next advance of the clock.
    pub fn note_caught_up(&mut self, sender: SenderId) {
        let header = &self.shared.header;
        for (position, state) in self.states.iter_mut().enumerate() {
            if let Some(caught_up) = state.clocks.senders.get_mut(&sender) {
                *caught_up = header.uptime();
                state.is_changed = true;
                self.shared.schedule.set(position, state.next_deadline(header));
            }
        }
    }

    /// Makes every key of a rule look at its idle time again, since that has changed.
    pub(in crate::engine) fn reset_alarms(&mut self, position: usize, sink: &mut dyn Sink) {
        let (clocks, pages) = self.states[position].clocks.open(&self.pager);
        for key in clocks.keys(pages) {
            self.step_for_key(position, key, sink, |context| context.watch_for_idleness());
        }
    }
}

impl KeyContext<'_, '_> {
    /// Gives nothing if the rule has turned that off.
    fn idle_time(&self) -> Option<Millis> {
        self.current_rule()
            .event_time
            .as_ref()
            .map_or(Some(DEFAULT_IDLE_TIME), |own| own.idle_after)
    }

    /// Makes sure that the key is looked at once it may be idle. An earlier alarm stays, and then sets a new one.
    pub(super) fn watch_for_idleness(&mut self) {
        if self.engine.shared.header.format1.is_some() {
            return;
        }
        let idle = self.idle_time().unwrap_or(KEY_CLOCK_LIFE);
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let Some(slot) = clocks.find(self.key, pages) else { return };
        let clock = clocks.clock(slot);
        let alarm = rounded(clock.heard_at + idle);
        if clock.is_expiring || clock.alarm.is_none_or(|set| set > alarm) {
            clocks.set_alarm(slot, self.key, Some(alarm), false, pages);
            self.reschedule();
        }
    }

    /// A key whose inputs wait for a condition is not idle.
    fn wake(&mut self, uptime: Time, awaits_inputs: bool) {
        let idle = self.idle_time();
        let is_held = self.is_held();
        let (clocks, pages) = self.state.clocks.open(self.engine.pager);
        let Some(slot) = clocks.find(self.key, pages) else { return };
        let next_task = clocks.first(slot, pages);
        let clock = clocks.clock(slot);
        let alarm = match (next_task, idle) {
            (None, _) if clock.is_expiring && !is_held => {
                clocks.set_alarm(slot, self.key, None, false, pages);
                return drop(clocks.remove(slot, pages));
            }
            (None, _) => rounded(uptime + KEY_CLOCK_LIFE),
            (Some(_), None) => Time(i64::MAX),
            (Some(_), Some(idle)) if awaits_inputs => rounded(uptime + idle),
            (Some((time, ..)), Some(idle)) => {
                let idle_since = clock.heard_at + idle;
                let due = idle_since + (time.0 - clock.heard_watermark.0).max(0);
                if due <= uptime {
                    // The alarm stays due, so the key is looked at again after this.
                    let time = clock.heard_watermark + (uptime.0 - idle_since.0);
                    return self.advance_watermark(time);
                }
                rounded(due)
            }
        };
        clocks.set_alarm(slot, self.key, Some(alarm), next_task.is_none(), pages);
    }
}

impl EngineContext<'_> {
    /// Looks at the key of a rule whose alarm is due.
    pub fn wake_next_key(&mut self, states: &mut [Box<RuleState>], position: usize) {
        let (clocks, pages) = states[position].clocks.open(self.pager);
        let uptime = clocks.quiet_until(self.shared.header.uptime());
        if let Some(key) = clocks.due_key(uptime, pages) {
            let awaits_inputs = self.awaits_inputs(states, position, &key, self.now());
            self.for_key(states, position, &key).wake(uptime, awaits_inputs);
        }
        self.for_key(states, position, &Key::Empty).reschedule();
    }
}

fn rounded(time: Time) -> Time {
    (time - 1).next_multiple(ALARM_STEP)
}
