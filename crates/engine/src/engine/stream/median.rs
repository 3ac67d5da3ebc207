//! The median of numbers that come and go, as two halves that stay level.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_sparql::sortable;

use super::tally::step;

/// The lower half has the middle one of an odd count.
#[derive(Default, Serialize, Deserialize)]
pub struct Median {
    lower: Half,
    upper: Half,
}

#[derive(Default, Serialize, Deserialize)]
struct Half {
    /// How often it has each number, as [`sortable`] gives it.
    counts: BTreeMap<i64, u64>,
    size: u64,
}

impl Median {
    pub fn take(&mut self, number: f64, is_added: bool) {
        let (Self { lower, upper }, number) = (self, sortable(number.to_bits() as i64));
        let is_low = lower.greatest().is_none_or(|greatest| number <= greatest);
        if is_low { &mut *lower } else { &mut *upper }.take(number, is_added);
        let (from, to, moved) = match (lower.greatest(), upper.least()) {
            (Some(greatest), _) if lower.size > upper.size + 1 => (lower, upper, greatest),
            (_, Some(least)) if upper.size > lower.size => (upper, lower, least),
            _ => return,
        };
        from.take(moved, false);
        to.take(moved, true);
    }

    /// How many different numbers it keeps.
    pub fn len(&self) -> usize {
        self.lower.counts.len() + self.upper.counts.len()
    }

    pub fn value(&self) -> Option<f64> {
        let number = |stored| f64::from_bits(sortable(stored) as u64);
        let low = self.lower.greatest().map(number)?;
        let high = self.upper.least().filter(|_| self.upper.size == self.lower.size).map(number);
        Some(high.map_or(low, |high| low.midpoint(high)))
    }
}

impl Half {
    fn take(&mut self, number: i64, is_added: bool) {
        let count = self.counts.entry(number).or_default();
        step(count, is_added);
        step(&mut self.size, is_added);
        if *count == 0 {
            self.counts.remove(&number);
        }
    }

    fn least(&self) -> Option<i64> {
        self.counts.keys().next().copied()
    }

    fn greatest(&self) -> Option<i64> {
        self.counts.keys().next_back().copied()
    }
}
