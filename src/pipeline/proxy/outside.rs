//! Fires the changes that went past us. It happens between two of our own writes, so that none of those is taken for one.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use triplewire_sparql::limits::LimitKind;
use triplewire_sparql::term::{Quad, Value};

use super::Proxy;
use crate::config::{OPEN_GRAPHS, VISIBILITY_SAMPLE};
use crate::disk::Result;
use crate::log::Intent;
use crate::pipeline::reconcile::{Found, Outside, ReconcileError};
use crate::pipeline::{CommitError, Proposal};
use crate::store::upstream::{Credentials, Observed, Property, Session};
use crate::store::{Change, StoredForms, UpdateError};
use crate::trigger::Reads;

/// What our own writes have changed since a scan began. Whatever else the scan has read still holds.
pub struct Touched {
    reads: Arc<Reads>,
    properties: IndexSet<Property>,
}

impl Proxy {
    /// Starts to note which of these quads our own writes change.
    pub fn start_scan(&mut self, reads: Arc<Reads>) -> Result<(), ReconcileError> {
        self.resolve(&Credentials::NONE)?;
        self.touched = Some(Touched { reads, properties: IndexSet::new() });
        Ok(())
    }

    pub fn end_scan(&mut self) {
        self.touched = None;
    }

    /// The properties that have changed through us since the scan began. No write is in doubt afterwards.
    pub fn touched(&mut self) -> Result<IndexSet<Property>, ReconcileError> {
        self.resolve(&Credentials::NONE)?;
        Ok(self.touched.as_ref().map(|touched| touched.properties.clone()).unwrap_or_default())
    }

    pub(super) fn note_intent(&mut self, intent: &Intent) {
        for commit in &intent.commits {
            self.note_change(&commit.change);
        }
    }

    fn note_change(&mut self, change: &Change) {
        let Some(Touched { reads, properties }) = &mut self.touched else { return };
        let quads = change.removed.iter().chain(&change.added);
        properties.extend(quads.filter(|quad| reads.kept(quad).is_some()).map(Property::of));
    }

    /// The graphs in which a client has just added quads that only its credentials show. A scan would take those quads
    /// for deleted.
    pub(super) fn hidden_graphs(&mut self, change: &Change) -> Vec<Option<Value>> {
        let mut samples = IndexMap::<_, IndexSet<_>>::new();
        if !self.upstream.has_own_credentials() {
            let unproven =
                change.added.iter().filter(|quad| !self.open_graphs.contains(&quad.graph));
            for quad in unproven.filter(|quad| self.recorded.kept(quad).is_some()) {
                let sample = samples.entry(&quad.graph).or_default();
                sample.extend((sample.len() < VISIBILITY_SAMPLE).then(|| Property::of(quad)));
            }
        }
        let mut hidden = Vec::new();
        for (graph, sample) in samples {
            match self
                .upstream
                .session(Credentials::Own)
                .and_then(|session| session.quads_of(&sample))
            {
                Ok(shown) if shown.is_empty() => hidden.push(graph.clone()),
                Ok(_) if self.open_graphs.len() < OPEN_GRAPHS => {
                    _ = self.open_graphs.insert(graph.clone())
                }
                _ => {}
            }
        }
        hidden
    }

    /// Changes the known quads without firing, and from now on keeps those of `reads`.
    pub fn record(&mut self, change: Change, reads: Arc<Reads>) -> Result<(), ReconcileError> {
        (self.submit)(Proposal::Known(change, Some(reads.clone())))?;
        self.recorded = reads;
        Ok(())
    }

    /// Fires how the `stored` quads of some properties differ from the known ones.
    pub fn fire_difference(
        &mut self,
        session: &Session<'_>,
        properties: &IndexSet<Property>,
        stored: &[Quad],
    ) -> Result<Found, ReconcileError> {
        let is_compared =
            |quad: &Quad| session.can_compare(quad) && properties.contains(&Property::of(quad));
        let stored = stored.iter().filter(|quad| is_compared(quad));
        let stored = IndexSet::<_>::from_iter(stored.filter_map(|quad| self.recorded.kept(quad)));
        let snapshot = self.store.known()?;
        let mut known = IndexSet::<Quad>::new();
        for property in properties {
            let quads = snapshot.matching(&property.pattern())?.into_iter();
            known.extend(
                quads.filter(|quad| session.can_compare(quad) && self.recorded.keeps(quad)),
            );
        }
        let only = |own: &IndexSet<Quad>, other| own.difference(other).cloned().collect();
        self.fire(session, Change::of(only(&known, &stored), only(&stored, &known)))
    }

    /// Fires a change of the known quads, as one commit unless it is too large for that.
    pub fn fire(&mut self, session: &Session<'_>, change: Change) -> Result<Found, ReconcileError> {
        if change.is_empty() {
            return Ok(Found::default());
        }
        let literals: Vec<Value> = self.triggers.borrow().literals();
        let forms = session.forms_of(&literals)?;
        self.fire_in_parts(
            change,
            &Arc::new(StoredForms::from_iter(literals.into_iter().zip(forms))),
        )
    }

    fn fire_in_parts(
        &mut self,
        change: Change,
        forms: &Arc<StoredForms>,
    ) -> Result<Found, ReconcileError> {
        let outside = Outside { change: change.clone(), forms: forms.clone() };
        match (self.submit)(Proposal::Outside(outside)) {
            Ok(applied) => {
                self.last_commit = applied.commit.unwrap_or(self.last_commit);
                self.note_change(&change);
                Ok(Found { inserted: change.added.len(), deleted: change.removed.len() })
            }
            Err(CommitError::Refused(refusal))
                if may_pass_in_parts(&refusal)
                    && let Some([first, second]) = halves(change) =>
            {
                Ok(self.fire_in_parts(first, forms)? + self.fire_in_parts(second, forms)?)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Fires the outside changes that a write has come across, which must come before it.
    pub(super) fn catch_up(&mut self, observed: &Observed) -> Result<(), ReconcileError> {
        if self.recorded.is_empty() {
            return Ok(());
        }
        let suspects = self.suspects(observed)?;
        if suspects.is_empty() {
            return Ok(());
        }
        // The store may have hidden some quads from the client.
        let upstream = self.upstream.clone();
        let session = upstream.session(Credentials::Own)?;
        let stored = session.quads_of(&suspects)?;
        self.fire_difference(&session, &suspects, &stored).map(drop)
    }

    /// The properties of which a write has seen other quads than the known ones.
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

/// Splits a change between its subjects, so that an update stays one.
fn halves(change: Change) -> Option<[Change; 2]> {
    let quads = change.removed.iter().chain(&change.added);
    let mut first = IndexSet::<_>::from_iter(quads.map(|quad| quad.subject.clone()));
    first.truncate(first.len() / 2);
    let split =
        |quads: Vec<Quad>| quads.into_iter().partition(|quad| first.contains(&quad.subject));
    let (removed, added) = (split(change.removed), split(change.added));
    (!first.is_empty()).then(|| [Change::of(removed.0, added.0), Change::of(removed.1, added.1)])
}
