//! Which lane goes next. A lane is waiting or running, and each action has its own queue.

use std::collections::{BTreeSet, HashMap};

use super::Lane;
use crate::event::{Name, Time};
use crate::limits::ACTION_CONCURRENCY;

/// When a lane is due, and the number of its first firing.
pub type Turn = (Time, u64);

#[derive(Default)]
pub struct Schedule {
    /// The lanes that have deliveries. A running one has no turn.
    lanes: HashMap<Lane, Option<Turn>>,
    queues: HashMap<Name, Queue>,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeSet<(Turn, Lane)>,
    running: usize,
}

impl Queue {
    fn next_due(&self) -> Option<Time> {
        self.waiting.first().filter(|_| self.running < ACTION_CONCURRENCY).map(|((due, _), _)| *due)
    }
}

impl Schedule {
    /// Queues a lane, unless it is waiting or running already.
    pub fn add(&mut self, action: &Name, lane: Lane, turn: Turn) {
        self.lanes.entry(lane).or_insert_with(|| {
            self.queues.entry(action.clone()).or_default().waiting.insert((turn, lane));
            Some(turn)
        });
    }

    pub fn remove(&mut self, action: &str, lane: Lane) {
        let (Some(turn), Some(queue)) = (self.lanes.remove(&lane), self.queues.get_mut(action))
        else {
            return;
        };
        match turn {
            Some(turn) => drop(queue.waiting.remove(&(turn, lane))),
            None => queue.running -= 1,
        }
        if queue.waiting.is_empty() && queue.running == 0 {
            self.queues.remove(action);
        }
    }

    /// Makes an action's waiting lanes due at once.
    pub fn hurry(&mut self, action: &Name) {
        let waiting = self.queues.get(action).map(|queue| queue.waiting.clone());
        for ((_, number), lane) in waiting.into_iter().flatten() {
            self.remove(action, lane);
            self.add(action, lane, (Time::default(), number));
        }
    }

    pub fn next_due(&self) -> Option<Time> {
        self.queues.values().filter_map(Queue::next_due).min()
    }

    /// Marks as running the lanes that are due, as far as their actions have room.
    pub fn start(&mut self, now: Time) -> Vec<(Name, Lane)> {
        let mut started = Vec::new();
        for (action, queue) in &mut self.queues {
            while queue.next_due().is_some_and(|due| due <= now)
                && let Some((_, lane)) = queue.waiting.pop_first()
            {
                queue.running += 1;
                self.lanes.insert(lane, None);
                started.push((action.clone(), lane));
            }
        }
        started
    }

    pub fn is_idle(&self) -> bool {
        self.queues.values().all(|queue| queue.running == 0)
    }
}
