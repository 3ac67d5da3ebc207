//! Fires the changes that went past us. It happens between two of our own writes.
//!
//! The queries of rules read the known quads. So a change must not fire without the other changes that those queries
//! would come across, or they would see a state that the store never had.

use std::sync::atomic::Ordering;

use indexmap::IndexSet;
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::limits::LimitKind;
use triplewire_sparql::term::Quad;

use super::in_doubt::InDoubtWrite;
use super::peers::Cause;
use super::{Proxy, UpstreamWriteError};
use crate::config::{OUTSIDE_FAILURES, RECORDED_QUADS};
use crate::disk::Result;
use crate::pipeline::reconcile::{Found, ReconcileError};
use crate::pipeline::{CommitError, Proposal, WriteRequest};
use crate::store::upstream::{
    Credentials, Observed, Property, Session, SpeculativeTxn, UpstreamError, WriteOutcome,
};
use crate::store::{Batch, Change, UpdateError};

/// Some properties that may have changed, with the quads that the store has for them.
pub struct Reading {
    pub properties: IndexSet<Property>,
    pub stored: Vec<Quad>,
}

impl Reading {
    /// Splits it between its subjects.
    fn halves(self) -> Option<[Self; 2]> {
        let mut first = IndexSet::<_>::from_iter(
            self.properties.iter().map(|property| property.subject.clone()),
        );
        first.truncate(first.len() / 2);
        let properties =
            self.properties.into_iter().partition(|property| first.contains(&property.subject));
        let stored = self.stored.into_iter().partition(|quad| first.contains(&quad.subject));
        let halves = [
            Self { properties: properties.0, stored: stored.0 },
            Self { properties: properties.1, stored: stored.1 },
        ];
        (!first.is_empty()).then_some(halves)
    }
}

impl Proxy {
    /// Fires how a reading differs from the known quads, as one commit if the limits allow. A part that cannot fire
    /// does not hold up the others. With `is_whole`, the reading has all that a scan has found.
    pub fn fire_difference(
        &mut self,
        session: &Session<'_>,
        reading: Reading,
        is_whole: bool,
    ) -> Result<Found, ReconcileError> {
        let mut found = Found::default();
        let mut refusals = Vec::new();
        // Each part comes with the size of the one that it was split from.
        let mut parts = vec![(reading, usize::MAX)];
        while refusals.len() < OUTSIDE_FAILURES
            && let Some((mut part, former_size)) = parts.pop()
        {
            // Other writers may have gone on since the scan, but checking a large change would hold up ours too long.
            if !is_whole || former_size < usize::MAX || part.properties.len() <= RECORDED_QUADS {
                self.widen(session, &mut part)?;
            }
            let size = part.properties.len();
            match self.fire(session, self.difference(session, &part.properties, &part.stored)?) {
                Err(ReconcileError::Commit(CommitError::Refused(refusal)))
                    if may_pass_in_parts(&refusal) =>
                {
                    match part.halves().filter(|_| size < former_size) {
                        Some([first, second]) => parts.extend([(second, size), (first, size)]),
                        None => refusals.push(refusal),
                    }
                }
                fired => found = found + fired?,
            }
        }
        refusals.pop().map_or(Ok(found), |refusal| Err(CommitError::from(refusal).into()))
    }

    /// How the `stored` quads of some properties differ from the known ones.
    pub(super) fn difference(
        &self,
        session: &Session<'_>,
        properties: &IndexSet<Property>,
        stored: &[Quad],
    ) -> Result<Change> {
        let stored =
            IndexSet::<_>::from_iter(stored.iter().filter_map(|quad| self.recorded.kept(quad)));
        let snapshot = self.store.known()?;
        let mut known = IndexSet::<Quad>::new();
        for property in properties {
            let quads = snapshot.matching(&property.pattern())?.into_iter();
            known.extend(
                quads.filter(|quad| session.can_compare(quad) && self.recorded.keeps(quad)),
            );
        }
        Ok(Change::of(Vec::from_iter(&known - &stored), Vec::from_iter(&stored - &known)))
    }

    /// Adds to a reading the other changed properties that the queries of rules come across when it fires.
    fn widen(&self, session: &Session<'_>, reading: &mut Reading) -> Result<(), ReconcileError> {
        while self.triggers.borrow().have_queries() {
            let change = self.difference(session, &reading.properties, &reading.stored)?;
            let more = match self.read_by_rules(session, change) {
                Ok(observed) => &self.suspects(&observed)? - &reading.properties,
                Err(error) if error.is_outage() => return Err(error.into()),
                // The known quads can answer what the store cannot.
                Err(_) => break,
            };
            if more.is_empty() {
                break;
            }
            reading.stored.extend(session.quads_of(&more)?);
            reading.properties.extend(more);
        }
        Ok(())
    }

    /// Undoes a change speculatively, and makes it again with its triggers, to see what they read.
    fn read_by_rules(
        &self,
        session: &Session<'_>,
        change: Change,
    ) -> Result<Observed, UpstreamError> {
        let mut txn = SpeculativeTxn::new(session);
        txn.assume_stored(
            change.removed.iter().chain(&change.added).flat_map(Quad::terms).flatten(),
        );
        let undo = WriteRequest::outside(Change::of(change.added.clone(), change.removed.clone()));
        let redo = WriteRequest::outside(change);
        let mut writer = self.writer.clone();
        writer.triggers = self.triggers.borrow().clone();
        let now = self.commits.clock.now();
        let run = |txn: &mut SpeculativeTxn<'_>| {
            let mut store = Batch::new(txn, 0);
            let operations = undo.request.operations.clone();
            if store
                .execute(operations, &writer.evaluator, now, &writer.limits, &writer.cancel, &[])
                .is_ok()
            {
                drop(writer.write(&mut store, redo.clone(), now, &mut Statistics::default()));
            }
        };
        Ok(txn.run(run)?.observed)
    }

    /// Fires a change of the known quads as one commit. It waits for a later scan if the rules have begun to read more.
    pub fn fire(&mut self, session: &Session<'_>, change: Change) -> Result<Found, ReconcileError> {
        if change.is_empty() {
            return Ok(Found::default());
        }
        self.learn_forms(session)?;
        let found = Found { inserted: change.added.len(), deleted: change.removed.len() };
        self.note_change(&change);
        let affects_views = self.triggers.borrow().affects_views(&change);
        let Some(commit) = (self.submit)(Proposal::Outside(change.clone()))?.commit else {
            return Ok(Found::default());
        };
        self.has_intent = true;
        let has_known_labels =
            change.removed.iter().chain(&change.added).all(|quad| session.can_compare(quad));
        let cause = if has_known_labels { Cause::Outside } else { Cause::OutsideByContent };
        let write = InDoubtWrite::outside(change, cause, commit, session);
        let recorded = self.record_outcome(write, WriteOutcome::Applied);
        // A view is mended by the summaries of the known quads, which have the change only now.
        self.commits.has_stale_views.fetch_or(affects_views, Ordering::Relaxed);
        recorded?;
        Ok(found)
    }

    /// Fires the outside changes that a write has come across, which must come before it.
    pub(super) fn catch_up(&mut self, observed: &Observed) -> Result<(), ReconcileError> {
        if self.recorded.is_empty() {
            return Ok(());
        }
        let properties = self.suspects(observed)?;
        if properties.is_empty() {
            return Ok(());
        }
        self.check_peers_known().map_err(UpstreamWriteError::from)?;
        // The store may have hidden some quads from the client.
        let upstream = self.upstream.clone();
        let session = upstream.session(Credentials::Own)?;
        let stored = session.quads_of(&properties)?;
        self.fire_difference(&session, Reading { properties, stored }, false).map(drop)
    }

    /// The properties of which a transaction has seen other quads than the known ones.
    fn suspects(&self, observed: &Observed) -> Result<IndexSet<Property>> {
        let known = self.store.known()?;
        let seen =
            IndexSet::<_>::from_iter(observed.quads().filter_map(|quad| self.recorded.kept(&quad)));
        let mut suspects = IndexSet::new();
        for quad in &seen {
            if known.find(quad)?.is_none() {
                suspects.insert(Property::of(quad));
            }
        }
        for pattern in observed.patterns() {
            let missing = known.matching(&pattern)?.into_iter().filter(|quad| !seen.contains(quad));
            suspects.extend(missing.map(|quad| Property::of(&quad)));
        }
        Ok(suspects)
    }
}

fn may_pass_in_parts(refusal: &UpdateError) -> bool {
    match refusal {
        UpdateError::Limit(exceeded) => exceeded.kind != LimitKind::Busy,
        refusal => matches!(refusal, UpdateError::RuleQuery { .. }),
    }
}
