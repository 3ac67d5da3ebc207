//! A part of the state that can be dropped at once, however large it is.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

use super::{Pager, Pages, Stored, Upkeep};

/// A value whose rows and pages share a prefix in the store. It may have one `KeyedTable`, and any trees.
#[derive(Serialize, Deserialize)]
pub struct Space<T> {
    number: u64,
    value: T,
}

impl<T: Stored + Default> Space<T> {
    pub fn new(pager: &Pager) -> Self {
        Self { number: pager.next_number(), value: T::default() }
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    #[inline]
    pub fn pages<'p>(&self, pager: &'p Pager) -> Pages<'p> {
        pager.pages(self.number)
    }

    #[inline]
    pub fn open<'p>(&mut self, pager: &'p Pager) -> (&mut T, Pages<'p>) {
        let pages = self.pages(pager);
        (&mut self.value, pages)
    }

    pub fn upkeep(&mut self, upkeep: Upkeep, pager: &Pager) -> bool {
        let (value, pages) = self.open(pager);
        value.upkeep(upkeep, pages)
    }

    pub fn clear(&mut self, pager: &Pager) {
        self.upkeep(Upkeep::Forget, pager);
        self.pages(pager).delete_space();
        *self = Self::new(pager);
    }
}

impl<T> Deref for Space<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Space<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
