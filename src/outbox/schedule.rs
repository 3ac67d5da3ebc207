//! Which ordering keys have a batch under way, and when each action has more to do. The keys that wait
//! are on disk.

use std::collections::{BTreeMap, HashSet};

use triplewire_engine::limits::ACTION_CONCURRENCY;
use triplewire_sparql::term::{Name, Time};

use super::OrderingKey;
use super::tables::ReadyKey;
use crate::config::{FAILURES_BEFORE_REST, REST_TIME};
use crate::disk::Result;
use crate::disk::buffered::ReadableTable;

#[derive(Default)]
pub struct Schedule(BTreeMap<Name, ActionQueue>);

#[derive(Default)]
struct ActionQueue {
    running: HashSet<OrderingKey>,
    /// No key that waits is due before this time.
    due: Option<Time>,
    /// How many batches in a row have failed.
    failures: usize,
    /// Until when the action makes no retries.
    paused_until: Time,
    /// Until when its rate allows no call at all.
    limited_until: Time,
}

impl ActionQueue {
    fn next_due(&self) -> Option<Time> {
        self.due
            .filter(|_| self.running.len() < ACTION_CONCURRENCY)
            .map(|due| due.max(self.limited_until))
    }
}

impl Schedule {
    /// Notes that an action may have a key that is due at this time.
    pub fn offer(&mut self, action: &Name, due: Time) {
        let queue = self.0.entry(action.clone()).or_default();
        queue.due = Some(queue.due.map_or(due, |own| own.min(due)));
    }

    /// Ends a batch. A receiver that is down fails for every key, and retrying them all would crowd out writes.
    pub fn finish(&mut self, action: &Name, key: OrderingKey, has_failed: bool, now: Time) {
        self.offer(action, Time::default());
        let Some(queue) = self.0.get_mut(action) else { return };
        queue.running.remove(&key);
        queue.failures = if has_failed { queue.failures + 1 } else { 0 };
        queue.paused_until =
            if queue.failures < FAILURES_BEFORE_REST { Time::default() } else { now + REST_TIME };
    }

    pub fn limit_until(&mut self, action: &Name, time: Time) {
        if let Some(queue) = self.0.get_mut(action) {
            queue.limited_until = time;
        }
    }

    pub fn next_due(&self) -> Option<Time> {
        self.0.values().filter_map(ActionQueue::next_due).min()
    }

    /// Marks as running the keys that are due, as far as their actions have room, and returns them oldest first.
    pub fn start(
        &mut self,
        ready: &impl ReadableTable<ReadyKey<'static>, OrderingKey>,
        now: Time,
    ) -> Result<Vec<(Name, OrderingKey)>> {
        let mut started = Vec::new();
        let is_due = |queue: &ActionQueue| queue.next_due().is_some_and(|due| due <= now);
        for (action, queue) in self.0.iter_mut().filter(|(_, queue)| is_due(queue)) {
            queue.due = None;
            for entry in ready.range(ready_keys_of(action))? {
                let (ready_key, key) = entry?;
                let (_, due, firing, id) = ready_key.value();
                let key = key.value();
                if queue.running.contains(&key) {
                    continue;
                }
                queue.due =
                    Some(if due == 0 { Time(due) } else { Time(due).max(queue.paused_until) });
                if !is_due(queue) {
                    break;
                }
                queue.due = None;
                queue.running.insert(key);
                started.push((firing, id, action.clone(), key));
            }
        }
        self.0.retain(|_, queue| queue.due.is_some() || !queue.running.is_empty());
        started.sort();
        Ok(started.into_iter().map(|(.., action, key)| (action, key)).collect())
    }

    pub fn is_idle(&self) -> bool {
        self.0.values().all(|queue| queue.running.is_empty())
    }
}

pub fn ready_keys_of(action: &str) -> std::ops::RangeInclusive<ReadyKey<'_>> {
    (action, i64::MIN, 0, 0)..=(action, i64::MAX, u64::MAX, u64::MAX)
}
