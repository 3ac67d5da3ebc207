//! Compares a scan with the known quads.
//!
//! The scan only names the properties that seem to differ. Each is then read by itself, so neither a write during the
//! scan nor a row that the scan has missed can fire anything.

use std::hash::BuildHasher;
use std::mem::take;
use std::sync::Arc;

use indexmap::IndexSet;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Quad;

use super::{Found, ReconcileError, Reconciler};
use crate::config::{OUTSIDE_PROPERTIES, RECORDED_QUADS};
use crate::store::Change;
use crate::store::upstream::{Property, Session, Wanted};
use crate::trigger::Reads;

/// What one scan has found.
#[derive(Default)]
struct Suspects {
    /// There may be more, if these are [`OUTSIDE_PROPERTIES`].
    properties: IndexSet<Property>,
    /// The known quads that can only be compared by content, and whether the store has any such quad.
    known_by_content: Vec<Quad>,
    is_any_stored_by_content: bool,
}

impl Suspects {
    fn is_full(&self) -> bool {
        self.properties.len() >= OUTSIDE_PROPERTIES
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
            self.hold_writes().start_scan(reads.clone())?;
            let suspects = self.suspects(session, reads)?;
            let found = self.confirm(session, &suspects.properties)?;
            total = total + found;
            if suspects.is_full() && found != Found::default() {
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
        let mut suspects = Suspects::default();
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
        let mut unread = Vec::new();
        for quad in known.quads_where(|ids| seen.binary_search(&hasher.hash_one(ids)).is_err()) {
            match quad? {
                quad if !reads.keeps(&quad) => unread.push(quad),
                quad if !session.can_compare(&quad) => suspects.known_by_content.push(quad),
                quad => suspects.add(&quad),
            }
            if unread.len() == RECORDED_QUADS {
                self.remember(Change::of(take(&mut unread), Vec::new()))?;
            }
        }
        self.remember(Change::of(unread, Vec::new()))?;
        Ok(suspects)
    }

    /// Reads some properties, and fires how they differ. Writes wait only while those that they touched are read again.
    fn confirm(
        &self,
        session: &Session<'_>,
        properties: &IndexSet<Property>,
    ) -> Result<Found, ReconcileError> {
        if properties.is_empty() {
            return Ok(Found::default());
        }
        let mut stored = session.quads_of(properties)?;
        let mut proxy = self.hold_writes();
        let touched = &proxy.touched()? & properties;
        stored.retain(|quad| !touched.contains(&Property::of(quad)));
        stored.extend(session.quads_of(&touched)?);
        proxy.fire_difference(session, properties, &stored)
    }
}
