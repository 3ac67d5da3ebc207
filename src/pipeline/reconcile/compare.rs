//! Compares a scan with the known quads.
//!
//! The scan only names the properties that seem to differ. Each is then read by itself, so neither a write during the
//! scan nor a row that the scan has missed can fire anything.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexSet;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Quad;

use super::{Found, ReconcileError, Reconciler};
use crate::config::RECORDED_QUADS;
use crate::pipeline::proxy::Reading;
use crate::store::upstream::{Property, Session, Wanted};
use crate::trigger::Reads;

/// What one scan has found.
#[derive(Default)]
struct Suspects {
    /// How many properties one commit can hold. Any further ones are left to the next scan.
    most: usize,
    properties: IndexSet<Property>,
    /// The known quads that can only be compared by content, and whether the store has any such quad.
    known_by_content: Vec<Quad>,
    is_any_stored_by_content: bool,
}

impl Suspects {
    fn is_full(&self) -> bool {
        self.properties.len() >= self.most
    }

    fn add(&mut self, quad: &Quad) {
        if !self.is_full() {
            self.properties.insert(Property::of(quad));
        }
    }
}

impl Reconciler {
    /// Fires how the store differs from the known quads, which are those of `reads`.
    pub(super) fn compare(
        &self,
        session: &Session<'_>,
        reads: &Arc<Reads>,
    ) -> Result<Found, ReconcileError> {
        let mut total = Found::default();
        loop {
            self.hold_writes()?.start_scan(reads.clone());
            let suspects = self.suspects(session, reads)?;
            let is_whole = !suspects.is_full();
            let found = self.confirm(session, suspects.properties, is_whole)?;
            total = total + found;
            if !is_whole && found != Found::default() {
                continue;
            }
            if suspects.is_any_stored_by_content || !suspects.known_by_content.is_empty() {
                total =
                    total + self.compare_by_content(session, reads, suspects.known_by_content)?;
            }
            return Ok(total);
        }
    }

    /// It also forgets the known quads that `reads` does not keep.
    fn suspects(&self, session: &Session<'_>, reads: &Reads) -> Result<Suspects, ReconcileError> {
        let known = self.store.known()?;
        let hasher = foldhash::quality::RandomState::default();
        let mut suspects = Suspects { most: self.most_properties, ..Suspects::default() };
        let mut seen = Vec::new();
        self.scan(session, reads, Wanted::All, |quad| {
            match reads.kept(&quad) {
                None => {}
                Some(quad) if !session.can_compare(&quad) => {
                    suspects.is_any_stored_by_content = true
                }
                Some(quad) => match known.find(&quad)? {
                    Some(ids) => seen.push(hasher.hash_one(ids)),
                    None => suspects.add(&quad),
                },
            }
            if seen.len() % RECORDED_QUADS == 1 {
                memory::has_room()?;
            }
            Ok(())
        })?;
        seen.sort_unstable();
        let unseen = known.quads_where(|ids| seen.binary_search(&hasher.hash_one(ids)).is_err());
        self.sort_out(unseen, reads, |quad| match session.can_compare(&quad) {
            true => suspects.add(&quad),
            false => suspects.known_by_content.push(quad),
        })?;
        Ok(suspects)
    }

    /// Reads some properties, and fires how they differ. Writes wait only while those that they touched are read again.
    fn confirm(
        &self,
        session: &Session<'_>,
        properties: IndexSet<Property>,
        is_whole: bool,
    ) -> Result<Found, ReconcileError> {
        if properties.is_empty() {
            return Ok(Found::default());
        }
        let mut stored = session.quads_of(&properties)?;
        let mut proxy = self.hold_writes()?;
        let touched = &proxy.touched() & &properties;
        stored.retain(|quad| !touched.contains(&Property::of(quad)));
        stored.extend(session.quads_of(&touched)?);
        proxy.fire_difference(session, Reading { properties, stored }, is_whole)
    }
}
