//! How far each live follower has read, so that the history keeps what it has yet to get.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// The followers of the firings, or those of the changes, by their ids.
#[derive(Clone, Default)]
pub struct Followers(Arc<Mutex<HashMap<u64, Position>>>);

struct Position {
    /// The number of the last item that the follower has.
    after: u64,
    /// Since when it has kept items from being forgotten, without reading on.
    in_the_way_since: Option<Instant>,
}

impl Followers {
    pub fn new_id() -> u64 {
        uuid::Uuid::new_v4().as_u64_pair().1
    }

    pub fn set(&self, follower: u64, after: u64) {
        self.positions().insert(follower, Position { after, in_the_way_since: None });
    }

    pub fn remove(&self, follower: u64) {
        self.positions().remove(&follower);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.positions().is_empty()
    }

    /// The last item that may be forgotten, of those up to `last`. A follower that has not read on for `patience`
    /// no longer counts.
    pub(super) fn release(&self, last: u64, patience: Duration) -> u64 {
        let mut positions = self.positions();
        positions.retain(|_, position| {
            position.after >= last
                || position.in_the_way_since.get_or_insert_with(Instant::now).elapsed() < patience
        });
        positions.values().map(|position| position.after).fold(last, u64::min)
    }

    fn positions(&self) -> MutexGuard<'_, HashMap<u64, Position>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
