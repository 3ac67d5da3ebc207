//! Which lanes run, and when each action has more to do. The lanes that wait are on disk.

use std::collections::{BTreeMap, HashSet};

use redb::ReadableTable;
use triplewire_sparql::term::{Name, Time};

use super::OrderingKey;
use super::tables::ReadyKey;
use crate::config::{ACTION_CONCURRENCY, FAILURES_BEFORE_REST, REST_TIME};
use crate::disk::Result;

#[derive(Default)]
pub struct Schedule(BTreeMap<Name, Queue>);

#[derive(Default)]
struct Queue {
    running: HashSet<OrderingKey>,
    /// No lane that waits is due before this.
    due: Option<Time>,
    /// How many runs in a row have failed.
    failures: usize,
    /// Until when it makes no retries.
    rest: Time,
}

impl Queue {
    fn next_due(&self) -> Option<Time> {
        self.due.filter(|_| self.running.len() < ACTION_CONCURRENCY)
    }
}

impl Schedule {
    /// Notes that an action may have a lane that is due at this time.
    pub fn offer(&mut self, action: &Name, due: Time) {
        let queue = self.0.entry(action.clone()).or_default();
        queue.due = Some(queue.due.map_or(due, |own| own.min(due)));
    }

    /// A receiver that is down fails for every key, and retrying them all would crowd out writes.
    pub fn finish(&mut self, action: &Name, lane: OrderingKey, has_failed: bool, now: Time) {
        self.offer(action, Time::default());
        let Some(queue) = self.0.get_mut(action) else { return };
        queue.running.remove(&lane);
        queue.failures = if has_failed { queue.failures + 1 } else { 0 };
        queue.rest =
            if queue.failures < FAILURES_BEFORE_REST { Time::default() } else { now + REST_TIME };
    }

    pub fn next_due(&self) -> Option<Time> {
        self.0.values().filter_map(Queue::next_due).min()
    }

    /// Marks as running the lanes that are due, as far as their actions have room. Oldest first.
    pub fn start(
        &mut self,
        turns: &impl ReadableTable<ReadyKey<'static>, OrderingKey>,
        now: Time,
    ) -> Result<Vec<(Name, OrderingKey)>> {
        let mut started = Vec::new();
        let is_due = |queue: &Queue| queue.next_due().is_some_and(|due| due <= now);
        for (action, queue) in self.0.iter_mut().filter(|(_, queue)| is_due(queue)) {
            queue.due = None;
            for entry in turns.range(turns_of(action))? {
                let (turn, lane) = entry?;
                let ((_, due, firing, id), lane) = (turn.value(), lane.value());
                if queue.running.contains(&lane) {
                    continue;
                }
                queue.due = Some(if due == 0 { Time(due) } else { Time(due).max(queue.rest) });
                if !is_due(queue) {
                    break;
                }
                queue.due = None;
                queue.running.insert(lane);
                started.push((firing, id, action.clone(), lane));
            }
        }
        self.0.retain(|_, queue| queue.due.is_some() || !queue.running.is_empty());
        started.sort();
        Ok(started.into_iter().map(|(.., action, lane)| (action, lane)).collect())
    }

    pub fn is_idle(&self) -> bool {
        self.0.values().all(|queue| queue.running.is_empty())
    }
}

pub fn turns_of(action: &str) -> std::ops::RangeInclusive<ReadyKey<'_>> {
    (action, i64::MIN, 0, 0)..=(action, i64::MAX, u64::MAX, u64::MAX)
}
