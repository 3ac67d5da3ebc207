//! Which lane goes next. A lane is waiting or running, and each action has its own queue.

use std::collections::{BTreeSet, HashMap};

use super::{Delivery, Lane};
use crate::event::{Name, Time};
use crate::limits::ACTION_CONCURRENCY;

/// What the first delivery of a lane says about when the lane may run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    due: Time,
    place: (u64, u64),
    not_before: Time,
}

impl Turn {
    pub fn of(delivery: &Delivery) -> Self {
        let (_, firing, id) = delivery.place();
        Self { due: delivery.due(), place: (firing, id), not_before: delivery.not_before }
    }
}

#[derive(Default)]
pub struct Schedule {
    /// The lanes that have deliveries, with their actions. A running one has no turn.
    lanes: HashMap<Lane, (Name, Option<Turn>)>,
    queues: HashMap<Name, Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeSet<(Turn, Lane)>,
    running: usize,
}

impl Queue {
    fn next_due(&self) -> Option<Time> {
        self.waiting.first().filter(|_| self.running < ACTION_CONCURRENCY).map(|(turn, _)| turn.due)
    }
}

impl Schedule {
    /// Gives a lane this turn, unless it is running or has an earlier delivery.
    pub fn offer(&mut self, action: &Name, lane: Lane, turn: Turn) {
        if self
            .lanes
            .get(&lane)
            .is_none_or(|(_, own)| own.is_some_and(|own| turn.place <= own.place))
        {
            self.remove(lane);
            self.queues.entry(action.clone()).or_default().waiting.insert((turn, lane));
            self.lanes.insert(lane, (action.clone(), Some(turn)));
        }
    }

    pub fn remove(&mut self, lane: Lane) {
        let Some((action, turn)) = self.lanes.remove(&lane) else { return };
        let Some(queue) = self.queues.get_mut(&action) else { return };
        match turn {
            Some(turn) => drop(queue.waiting.remove(&(turn, lane))),
            None => queue.running -= 1,
        }
        if queue.waiting.is_empty() && queue.running == 0 {
            self.queues.remove(&action);
        }
    }

    pub fn is_running(&self, lane: Lane) -> bool {
        matches!(self.lanes.get(&lane), Some((_, None)))
    }

    /// Ends the waits between an action's retries.
    pub fn hurry(&mut self, action: &Name) {
        let waiting = self.queues.get(action).map(|queue| queue.waiting.clone());
        for (turn, lane) in waiting.into_iter().flatten() {
            self.offer(action, lane, Turn { due: turn.not_before, ..turn });
        }
    }

    pub fn next_due(&self) -> Option<Time> {
        self.queues.values().filter_map(Queue::next_due).min()
    }

    /// Marks as running the lanes that are due, as far as their actions have room. Oldest first.
    pub fn start(&mut self, now: Time) -> Vec<(Name, Lane)> {
        let mut started = Vec::new();
        for (action, queue) in &mut self.queues {
            while queue.next_due().is_some_and(|due| due <= now)
                && let Some((turn, lane)) = queue.waiting.pop_first()
            {
                queue.running += 1;
                self.lanes.insert(lane, (action.clone(), None));
                started.push((turn.place, action.clone(), lane));
            }
        }
        started.sort();
        started.into_iter().map(|(_, action, lane)| (action, lane)).collect()
    }

    pub fn is_idle(&self) -> bool {
        self.queues.values().all(|queue| queue.running == 0)
    }
}
