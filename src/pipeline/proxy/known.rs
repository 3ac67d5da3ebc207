//! Keeps the known quads in step with our own writes, so that none of those is taken for an outside one.

use std::sync::{Arc, Weak};

use indexmap::{IndexMap, IndexSet};
use tracing::warn;
use triplewire_sparql::term::Value;

use super::peers::{Cause, NO_COMMIT, SharedChange};
use super::{Proxy, UpstreamWriteError};
use crate::config::{OPEN_GRAPHS, VISIBILITY_SAMPLE};
use crate::pipeline::Proposal;
use crate::pipeline::reconcile::ReconcileError;
use crate::store::upstream::{Credentials, Property, Session, UpstreamError};
use crate::store::{Change, Snapshot};
use crate::trigger::Reads;

/// What our own writes have changed since a scan began. Whatever else the scan has read still holds.
pub struct Touched {
    reads: Arc<Reads>,
    properties: IndexSet<Property>,
}

impl Proxy {
    /// Starts to note which of these quads our own writes change.
    pub fn start_scan(&mut self, reads: Arc<Reads>) {
        self.touched = Some(Touched { reads, properties: IndexSet::new() });
    }

    pub fn end_scan(&mut self) {
        self.touched = None;
    }

    /// The properties that have changed through us or a peer since the scan began.
    pub fn touched(&self) -> IndexSet<Property> {
        self.touched.as_ref().map(|touched| touched.properties.clone()).unwrap_or_default()
    }

    pub(super) fn note_change(&mut self, change: &Change) {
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
        self.has_hidden_graphs |= !hidden.is_empty();
        hidden
    }

    /// Asks the store what the literals of the rules stand for, once for each set of rules.
    pub(super) fn learn_forms(&self, session: &Session<'_>) -> Result<(), UpstreamError> {
        let triggers = self.triggers.borrow().clone();
        if !Weak::ptr_eq(&self.forms_learnt_for.borrow(), &Arc::downgrade(&triggers)) {
            let literals = triggers.literals();
            let forms = session.forms_of(&literals)?;
            // An empty store tells nothing.
            if forms.len() == literals.len() {
                self.forms_learnt_for.replace(Arc::downgrade(&triggers));
            }
            self.store
                .learn_forms(forms)
                .map_err(|error| UpstreamError::Unusable(error.to_string()))?;
        }
        Ok(())
    }

    /// The known quads, if their summaries can stand for the store in the queries of the rules.
    pub(super) fn summarised_quads(
        &self,
        session: &Session<'_>,
    ) -> Result<Option<Snapshot>, UpstreamError> {
        let queries = self.store.live.of_rules();
        let are_known = queries.iter().all(|query| self.recorded.covers(&query.standing.patterns));
        if queries.is_empty()
            || !are_known
            || self.has_hidden_graphs
            || !session.has_stable_labels()
        {
            return Ok(None);
        }
        self.learn_forms(session)?;
        Ok(self.store.live_snapshot().ok())
    }

    /// Changes the known quads without firing, and from now on keeps those of `reads`.
    pub fn record(&mut self, change: Change, reads: Arc<Reads>) -> Result<(), ReconcileError> {
        (self.submit)(Proposal::Known(change, Some(reads.clone())))?;
        self.recorded = reads;
        Ok(())
    }

    /// Drops the known quads, which a peer's changes have outdated. The next reconcile records them anew.
    pub(super) fn forget(&mut self) -> Result<(), UpstreamWriteError> {
        if !self.recorded.is_empty() {
            warn!(
                "some changes of another front end are unknown here, so the next scan only records"
            );
            self.log(Proposal::Known(Change::default(), Some(Arc::default())))?;
            self.recorded = Arc::default();
        }
        self.has_forgotten = true;
        Ok(())
    }

    /// Takes over the forms in which a store of an unknown kind has kept the literals of a write.
    pub(super) fn learn_stored_forms(
        &mut self,
        session: &Session<'_>,
        change: &Change,
    ) -> Result<(), ReconcileError> {
        let doubtful = change
            .added
            .iter()
            .filter(|quad| session.may_respell(&quad.object) && self.recorded.kept(quad).is_some());
        let properties = IndexSet::from_iter(doubtful.map(Property::of));
        if properties.is_empty() {
            return Ok(());
        }
        let session = session.with_own_credentials();
        let mut difference =
            self.difference(&session, &properties, &session.quads_of(&properties)?)?;
        let written = IndexSet::<_>::from_iter(
            change.added.iter().filter_map(|quad| self.recorded.kept(quad)),
        );
        difference.removed.retain(|quad| written.contains(quad));
        let respelt = IndexSet::<_>::from_iter(difference.removed.iter().map(Property::of));
        difference.added.retain(|quad| respelt.contains(&Property::of(quad)));
        if difference.is_empty() {
            return Ok(());
        }
        self.record(difference.clone(), self.recorded.clone())?;
        // The next turn reads this entry and skips it, since it is of no commit.
        let respelling = || SharedChange {
            change: difference,
            cause: Cause::Write,
            emptied: Vec::new(),
            hidden: Vec::new(),
        };
        self.share(NO_COMMIT, respelling).map_err(UpstreamWriteError::from)?;
        Ok(())
    }
}
