//! The events that one `ev:from` holds for one key.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Key;

use super::entries::{Entries, Entry};

#[derive(Default, Serialize, Deserialize)]
pub struct Side {
    pub entries: Entries,
    /// The numbers of the events with each value of `ev:distinctBy`, oldest first.
    pub seen: HashMap<Key, VecDeque<u64>>,
    /// How many events make rows, whether they are kept or not.
    pub size: u64,
}

impl Side {
    #[inline]
    pub fn weight(&self) -> usize {
        self.entries.len().max(self.seen.len()) + self.entries.bulk
    }

    pub fn shown(&self) -> impl Iterator<Item = (u64, &Entry)> {
        self.entries.iter().filter(|(_, it)| !it.is_hidden)
    }

    /// The latest event with this identity.
    pub fn twin(&self, identity: &Key) -> Option<u64> {
        self.seen.get(identity)?.back().copied()
    }

    /// Forgets the oldest event with this identity, and gives the next.
    #[inline]
    pub fn forget(&mut self, identity: &Key) -> Option<u64> {
        let twins =
            Some(identity).filter(|it| !it.is_empty()).and_then(|it| self.seen.get_mut(it))?;
        twins.pop_front();
        let next = twins.front().copied();
        if next.is_none() {
            self.seen.remove(identity);
        }
        next
    }
}
