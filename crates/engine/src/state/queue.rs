//! A queue for the work of one step, which may be more than fits in memory.

use std::collections::VecDeque;

use triplewire_sparql::term::Fields;

use super::{Pages, Stored, Tree, Upkeep};

/// How many items a queue takes without looking at their size.
const UNWEIGHED_ITEMS: usize = if cfg!(test) { 1 } else { 8 };
/// How many bytes of further items it holds before the rest go to pages.
const FRONT_BYTES: usize = if cfg!(test) { 256 } else { 1 << 20 };

pub trait Queued: Stored {
    /// About how much memory it takes, beside its fixed size.
    fn bytes(&self) -> usize;
}

impl Queued for Fields {
    fn bytes(&self) -> usize {
        Fields::bytes(self)
    }
}

/// It is empty between the steps of the engine, and so is no part of a checkpoint.
pub struct Queue<T> {
    front: VecDeque<T>,
    overflow: Tree<u64, T>,
    last_number: u64,
    /// The bytes that were added to the front, or else to the overflow since that was last written.
    added_bytes: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { front: VecDeque::new(), overflow: Tree::default(), last_number: 0, added_bytes: 0 }
    }
}

impl<T: Queued> Queue<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.front.is_empty() && self.overflow.is_empty()
    }

    #[inline]
    pub fn push(&mut self, item: T, pages: Pages<'_>) {
        if self.front.len() < UNWEIGHED_ITEMS && self.overflow.is_empty() {
            self.front.push_back(item);
        } else {
            self.push_weighed(item, pages);
        }
    }

    #[inline(never)]
    fn push_weighed(&mut self, item: T, pages: Pages<'_>) {
        if self.front.len() == UNWEIGHED_ITEMS && self.overflow.is_empty() {
            self.added_bytes = 0;
        }
        self.added_bytes += size_of::<T>() + item.bytes();
        let is_full = self.added_bytes > FRONT_BYTES;
        if !is_full && self.overflow.is_empty() {
            return self.front.push_back(item);
        }
        self.last_number += 1;
        self.overflow.insert(self.last_number, item, pages);
        if is_full {
            // Writing the pages measures them, so that the cache knows what to evict.
            self.overflow.upkeep(Upkeep::Save, pages);
            self.added_bytes = 0;
        }
    }

    #[inline]
    pub fn pop(&mut self, pages: Pages<'_>) -> Option<T> {
        if self.front.is_empty() && !self.overflow.is_empty() {
            self.refill(pages);
        }
        self.front.pop_front()
    }

    pub fn evict(&mut self, upkeep: Upkeep, pages: Pages<'_>) {
        self.overflow.upkeep(upkeep, pages);
    }

    #[cold]
    fn refill(&mut self, pages: Pages<'_>) {
        self.front.extend(self.overflow.pop_first(pages).map(|(_, item)| item));
    }
}
