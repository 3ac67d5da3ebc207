//! The writes that have arrived and have not reached the driver yet, since they are on their way to an upstream store.
//!
//! A write counts from its arrival, so no deadline may pass ahead of these.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use triplewire_sparql::term::Time;

use crate::clock::Clock;

/// How many writes have arrived at each time.
#[derive(Clone, Default)]
pub struct Arrivals(Arc<Mutex<BTreeMap<Time, usize>>>);

/// One write, until it is dropped.
pub struct Arrival {
    pub time: Time,
    all: Arrivals,
}

impl Arrivals {
    pub fn add(&self, clock: &Clock) -> Arrival {
        let mut counts = self.counts();
        let time = clock.now();
        *counts.entry(time).or_default() += 1;
        Arrival { time, all: self.clone() }
    }

    pub fn earliest(&self) -> Option<Time> {
        self.counts().keys().next().copied()
    }

    fn counts(&self) -> MutexGuard<'_, BTreeMap<Time, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Arrival {
    fn drop(&mut self) {
        let mut counts = self.all.counts();
        if let Some(count @ 2..) = counts.remove(&self.time) {
            counts.insert(self.time, count - 1);
        }
    }
}
