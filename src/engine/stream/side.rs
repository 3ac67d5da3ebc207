//! The events that one `ev:from` holds for one key.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::event::{Fields, Key, Time};
use crate::limits::BYTES_PER_EVENT;

#[derive(Default, Serialize, Deserialize)]
pub struct Side {
    /// By their numbers, so the oldest is first.
    pub entries: BTreeMap<u64, Entry>,
    /// The numbers of the events with each value of `ev:distinctBy`, oldest first.
    pub seen: HashMap<Key, VecDeque<u64>>,
    /// How many events make rows, whether they are kept or not.
    pub size: u64,
    /// For how many more events the large ones count.
    #[serde(default)]
    bulk: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub entered: Time,
    /// The event's own time, which `NOW()` gives.
    pub time: Time,
    /// Under the names that the query knows.
    pub fields: Fields,
    /// Its values of `ev:distinctBy`.
    pub identity: Key,
    /// Whether an event with the same identity stands for it.
    pub is_hidden: bool,
}

impl Side {
    pub fn insert(&mut self, number: u64, entry: Entry) {
        self.bulk += entry.fields.bytes() / BYTES_PER_EVENT;
        self.entries.insert(number, entry);
    }

    pub fn remove(&mut self, number: u64) -> Option<Entry> {
        self.entries.remove(&number).inspect(|it| self.bulk -= it.fields.bytes() / BYTES_PER_EVENT)
    }

    pub fn weight(&self) -> usize {
        self.entries.len().max(self.seen.len()) + self.bulk
    }

    pub fn shown(&self) -> impl Iterator<Item = (u64, &Entry)> {
        self.entries.iter().filter(|(_, it)| !it.is_hidden).map(|(number, it)| (*number, it))
    }

    pub fn oldest(&self) -> Option<(u64, Time)> {
        self.entries.first_key_value().map(|(number, entry)| (*number, entry.entered))
    }

    pub fn newest(&self) -> Option<Time> {
        self.entries.last_key_value().map(|(_, entry)| entry.entered)
    }

    /// The latest event with this identity.
    pub fn twin(&self, identity: &Key) -> Option<u64> {
        self.seen.get(identity)?.back().copied()
    }

    /// Forgets the oldest event with this identity, and gives the next.
    pub fn forget(&mut self, identity: &Key) -> Option<u64> {
        let twins = self.seen.get_mut(identity)?;
        twins.pop_front();
        let next = twins.front().copied();
        if next.is_none() {
            self.seen.remove(identity);
        }
        next
    }
}
