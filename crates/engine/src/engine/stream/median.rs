//! The median of numbers that come and go, as two halves that stay level.

use serde::{Deserialize, Serialize};
use triplewire_sparql::sortable;

use super::accumulator::{step, step_count};
use crate::state::{Pages, Stored, Tree, Upkeep};

/// The lower half has the middle number of an odd count.
#[derive(Default, Serialize, Deserialize)]
pub struct Median {
    pub(super) lower: Half,
    pub(super) upper: Half,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Half {
    /// How often it has each number, as [`sortable`] gives it.
    pub(super) counts: Tree<i64, u64>,
    pub(super) size: u64,
}

impl Median {
    pub fn update(&mut self, number: f64, is_added: bool, pages: Pages<'_>) {
        let Self { lower, upper } = self;
        let number = sortable(number.to_bits() as i64);
        let is_low = lower.greatest(pages).is_none_or(|greatest| number <= greatest);
        if is_low { &mut *lower } else { &mut *upper }.update(number, is_added, pages);
        let (from, to, moved) = match (lower.greatest(pages), upper.least(pages)) {
            (Some(greatest), _) if lower.size > upper.size + 1 => (lower, upper, greatest),
            (_, Some(least)) if upper.size > lower.size => (upper, lower, least),
            _ => return,
        };
        from.update(moved, false, pages);
        to.update(moved, true, pages);
    }

    /// How many different numbers it keeps.
    pub fn len(&self) -> usize {
        self.lower.counts.len() + self.upper.counts.len()
    }

    pub fn value(&mut self, pages: Pages<'_>) -> Option<f64> {
        let number = |stored| f64::from_bits(sortable(stored) as u64);
        let low = self.lower.greatest(pages).map(number)?;
        let high =
            self.upper.least(pages).filter(|_| self.upper.size == self.lower.size).map(number);
        Some(high.map_or(low, |high| low.midpoint(high)))
    }
}

impl Half {
    fn update(&mut self, number: i64, is_added: bool, pages: Pages<'_>) {
        step_count(&mut self.counts, &number, is_added, pages);
        step(&mut self.size, is_added);
    }

    fn least(&mut self, pages: Pages<'_>) -> Option<i64> {
        self.counts.first(pages).map(|(number, _)| *number)
    }

    fn greatest(&mut self, pages: Pages<'_>) -> Option<i64> {
        self.counts.last(pages).map(|(number, _)| *number)
    }
}

impl Stored for Median {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.lower.counts.upkeep(upkeep, pages) & self.upper.counts.upkeep(upkeep, pages)
    }
}
