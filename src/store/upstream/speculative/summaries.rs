//! The summaries of the known quads, under the changes of the requests so far.

use std::collections::HashMap;
use std::sync::Arc;

use triplewire_sparql::standing::{Entries, Summaries, SummaryChanges, SummaryState, with_changes};

use crate::store::live::{Followed, LiveQueries};

/// Summaries that are in step with the store, and the queries that they belong to.
pub type StoredSummaries<'s> = (&'s dyn Summaries, Arc<LiveQueries>);

#[derive(Default)]
pub struct SpeculativeSummaries<'s> {
    pub stored: Option<StoredSummaries<'s>>,
    /// A summary without changes here cannot be used any more.
    pub changes: HashMap<u128, Option<SummaryChanges>>,
}

impl SpeculativeSummaries<'_> {
    pub fn add(&mut self, followed: Followed) {
        for (id, more) in followed.summaries {
            match (self.changes.entry(id).or_insert(Some(SummaryChanges::new())), more) {
                (Some(changes), Some(more)) => more
                    .into_iter()
                    .for_each(|(key, amount)| *changes.entry(key).or_default() += amount),
                (changes, _) => *changes = None,
            }
        }
    }
}

impl Summaries for SpeculativeSummaries<'_> {
    fn state(&self, id: u128) -> Option<SummaryState> {
        let is_usable = |state: &_| {
            *state == SummaryState::Ready && !matches!(self.changes.get(&id), Some(None))
        };
        self.stored.as_ref()?.0.state(id).filter(is_usable)
    }

    fn entries(&self, id: u128, prefix: &[u8], is_descending: bool) -> Entries<'_> {
        let Some((stored, _)) = &self.stored else { return Box::new(std::iter::empty()) };
        let stored = stored.entries(id, prefix, is_descending);
        match self.changes.get(&id) {
            Some(Some(changes)) => with_changes(stored, changes, prefix, is_descending),
            _ => stored,
        }
    }
}
