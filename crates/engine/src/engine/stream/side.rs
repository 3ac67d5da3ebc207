//! The events that one `ev:from` holds for one key.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Time};

use crate::state::{Pages, Stored, Tree, Upkeep, plain};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub entered: Time,
    /// The event's own time, which `NOW()` gives.
    pub time: Time,
    /// The event's fields, under the names that the query knows.
    pub fields: Fields,
    /// The event's values of `ev:distinctBy`.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub identity: Key,
    /// Whether an event with the same identity stands for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
}

plain!(Entry);

#[derive(Default, Serialize, Deserialize)]
pub struct Side {
    /// The events that are kept, by their numbers. They come at the end, and mostly leave at the start.
    pub entries: Tree<u64, Entry>,
    /// The identity and the number of each event, with `ev:distinctBy`.
    pub by_identity: Tree<(Key, u64), ()>,
    /// How many different identities those have.
    pub identities: usize,
    /// How many events make rows, whether they are kept or not.
    pub size: usize,
    /// For how many more events the large ones counted in format 1. It is right only during a replay of that format.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub format1_bulk: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Side {
    #[inline]
    pub fn kept(&self) -> usize {
        self.entries.len().max(self.identities)
    }

    /// The number of its oldest event, and when that entered.
    #[inline]
    pub fn oldest(&mut self, pages: Pages<'_>) -> Option<(u64, Time)> {
        self.entries.first(pages).map(|(number, entry)| (*number, entry.entered))
    }

    /// The number of the latest event with this identity.
    pub fn latest_with(&mut self, identity: &Key, pages: Pages<'_>) -> Option<u64> {
        let ((own, number), ()) =
            self.by_identity.last_until(&(identity.clone(), u64::MAX), pages)?;
        (own == identity).then_some(*number)
    }

    fn oldest_with(&mut self, identity: &Key, pages: Pages<'_>) -> Option<u64> {
        let ((own, number), ()) = self.by_identity.first_from(&(identity.clone(), 0), pages)?;
        (own == identity).then_some(*number)
    }

    /// Notes a new event's identity, and gives the latest event before it that has the same.
    pub fn add_identity(&mut self, identity: Key, number: u64, pages: Pages<'_>) -> Option<u64> {
        let duplicate = self.latest_with(&identity, pages);
        self.identities += usize::from(duplicate.is_none());
        self.by_identity.insert((identity, number), (), pages);
        duplicate
    }

    /// Forgets the oldest event with this identity, and gives the next.
    pub fn remove_identity(&mut self, identity: &Key, pages: Pages<'_>) -> Option<u64> {
        let oldest = self.oldest_with(identity, pages)?;
        self.by_identity.remove(&(identity.clone(), oldest), pages);
        let next = self.oldest_with(identity, pages);
        self.identities -= usize::from(next.is_none());
        next
    }
}

impl Stored for Side {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.entries.upkeep(upkeep, pages) & self.by_identity.upkeep(upkeep, pages)
    }
}
