//! The events of a window by their numbers. They come at the back, and mostly leave at the front.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize, Serializer};
use triplewire_sparql::term::{Fields, Key, Time};

use crate::limits::BYTES_PER_EVENT;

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

#[derive(Default, Deserialize)]
#[serde(from = "BTreeMap<u64, Entry>")]
pub struct Entries {
    /// One that leaves from the middle leaves a gap. Neither end is one.
    line: VecDeque<(u64, Option<Entry>)>,
    gaps: usize,
    /// For how many more events the large ones count.
    pub bulk: usize,
}

impl Entries {
    #[inline]
    pub fn len(&self) -> usize {
        self.line.len() - self.gaps
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &Entry)> {
        self.line.iter().filter_map(|(number, entry)| Some((*number, entry.as_ref()?)))
    }

    #[inline]
    pub fn oldest(&self) -> Option<(u64, Time)> {
        self.line.front().and_then(|(number, entry)| Some((*number, entry.as_ref()?.entered)))
    }

    #[inline]
    pub fn newest(&self) -> Option<Time> {
        Some(self.line.back()?.1.as_ref()?.entered)
    }

    /// Its number is above all others.
    #[inline]
    pub fn push(&mut self, number: u64, entry: Entry) {
        self.bulk += entry.fields.bytes() / BYTES_PER_EVENT;
        self.line.push_back((number, Some(entry)));
    }

    pub fn clear(&mut self) {
        self.line.clear();
        (self.gaps, self.bulk) = (0, 0);
    }

    pub fn get_mut(&mut self, number: u64) -> Option<&mut Entry> {
        let at = self.line.binary_search_by_key(&number, |(number, _)| *number).ok()?;
        self.line[at].1.as_mut()
    }

    #[inline(always)]
    pub fn remove(&mut self, number: u64) -> Option<Entry> {
        let entry = match self.line.pop_front_if(|(own, _)| *own == number) {
            Some((_, entry)) => entry?,
            None => {
                let at = self.line.binary_search_by_key(&number, |(number, _)| *number).ok()?;
                self.line[at].1.take().inspect(|_| self.gaps += 1)?
            }
        };
        if self.bulk > 0 {
            self.bulk -= entry.fields.bytes() / BYTES_PER_EVENT;
        }
        if self.gaps > 0 {
            self.close_gaps();
        }
        Some(entry)
    }

    fn close_gaps(&mut self) {
        let (count, is_gap) = (self.len(), |(_, entry): &mut (u64, Option<Entry>)| entry.is_none());
        while self.line.pop_front_if(is_gap).or_else(|| self.line.pop_back_if(is_gap)).is_some() {}
        if self.line.len() > 2 * count {
            self.line.retain_mut(|it| !is_gap(it));
        }
        self.gaps = self.line.len() - count;
    }
}

impl From<BTreeMap<u64, Entry>> for Entries {
    fn from(stored: BTreeMap<u64, Entry>) -> Self {
        let mut entries = Self { line: VecDeque::with_capacity(stored.len()), ..Self::default() };
        stored.into_iter().for_each(|(number, entry)| entries.push(number, entry));
        entries
    }
}

impl Serialize for Entries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The format wants the length first.
        serializer.collect_map(Vec::from_iter(self.iter()))
    }
}
