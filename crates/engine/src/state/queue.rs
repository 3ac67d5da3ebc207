//! A queue for the work of one step, which may be more than fits in memory.

use std::collections::VecDeque;

use super::{Pages, Stored, Tree, Upkeep};

/// How many items a queue holds before the rest go to pages.
const FRONT_ITEMS: usize = if cfg!(test) { 2 } else { 1_024 };

/// It is empty between the steps of the engine, and so is never saved.
pub struct Queue<T> {
    front: VecDeque<T>,
    overflow: Tree<u64, T>,
    last_number: u64,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { front: VecDeque::new(), overflow: Tree::default(), last_number: 0 }
    }
}

impl<T: Stored> Queue<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.front.is_empty() && self.overflow.is_empty()
    }

    #[inline]
    pub fn push(&mut self, item: T, pages: Pages<'_>) {
        if self.front.len() < FRONT_ITEMS && self.overflow.is_empty() {
            self.front.push_back(item);
        } else {
            self.push_overflow(item, pages);
        }
    }

    #[cold]
    fn push_overflow(&mut self, item: T, pages: Pages<'_>) {
        self.last_number += 1;
        self.overflow.insert(self.last_number, item, pages);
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
