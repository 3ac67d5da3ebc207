//! A set of quads in memory that can be read by pattern while it grows.

use std::collections::BTreeSet;
use std::ops::Bound;

use crate::store::quads::{Id, Ids, Pattern};

/// Only the first order starts with the graph. It serves patterns that fix nothing else.
const ORDERS: [[usize; 4]; 4] = [[0, 1, 2, 3], [1, 2, 3, 0], [2, 3, 1, 0], [3, 1, 2, 0]];

#[derive(Default)]
pub struct QuadIndex([BTreeSet<Ids>; 4]);

impl QuadIndex {
    pub fn insert(&mut self, ids: Ids) {
        for (keys, order) in self.0.iter_mut().zip(ORDERS) {
            if !keys.insert(order.map(|at| ids[at])) {
                return;
            }
        }
    }

    /// The next quad that fits `pattern`. With an open graph, the copies of a triple are adjacent.
    pub fn next(&self, pattern: Pattern, after: Option<Ids>) -> Option<Ids> {
        let fixed =
            |order: &[usize; 4]| order.iter().take_while(|at| pattern[**at].is_some()).count();
        let (keys, order) = self.0.iter().zip(ORDERS).max_by_key(|(_, order)| fixed(order))?;
        let [first, last] = [Id::MIN, Id::MAX].map(|open| {
            let mut key = order.map(|at| pattern[at].unwrap_or(open));
            key[fixed(&order)..].fill(open);
            key
        });
        let first =
            after.map_or(Bound::Included(first), |ids| Bound::Excluded(order.map(|at| ids[at])));
        let quads = keys.range((first, Bound::Included(last))).map(|key| {
            let mut ids = Ids::default();
            for (at, id) in order.iter().zip(key) {
                ids[*at] = *id;
            }
            ids
        });
        quads.into_iter().find(|ids| {
            pattern.iter().zip(ids).all(|(wanted, id)| wanted.is_none_or(|wanted| wanted == *id))
        })
    }
}
