//! Sends a [`Delta`] to the store, and finds out what became of it.

use std::collections::HashSet;

use triplewire_sparql::term::Quad;

use super::delta::{Delta, is_probe};
use super::error::UpstreamError;
use super::precondition::Precondition;
use super::script::SendError;
use super::session::Session;
use super::speculative::{Property, SpeculativeTxn};
use crate::store::edit::{Edit, Item};

/// What became of a write.
pub enum WriteOutcome {
    Applied,
    /// The store is as it was.
    NotApplied(UpstreamError),
    /// The store may have all of the write, a part or nothing, and may still get more of it.
    InDoubt(UpstreamError),
}

impl Session<'_> {
    /// Sends a delta for the first time.
    pub fn apply(&self, delta: &Delta) -> WriteOutcome {
        let script = match self.script(delta) {
            Ok(script) => script,
            Err(error) => return WriteOutcome::NotApplied(error),
        };
        let sent = match self.send(&script) {
            Err(SendError { cause, is_untouched: true }) => return WriteOutcome::NotApplied(cause),
            sent => sent.map_err(|error| error.cause),
        };
        self.check(delta, sent).unwrap_or_else(WriteOutcome::InDoubt)
    }

    /// Sends a delta of which the store may have some or all. Only [`Self::check`] tells the outcome.
    pub fn send_again(&self, delta: &Delta) -> Result<(), UpstreamError> {
        // Its own first part would make it fail its precondition.
        let is_begun = !self.dialect.profile().is_atomic
            && self.remainder(&delta.inverse(), true)?.quads().next().is_some();
        let rest =
            is_begun.then(|| Delta { precondition: Precondition::default(), ..delta.clone() });
        self.send(&self.script(rest.as_ref().unwrap_or(delta))?).map_err(|error| error.cause)
    }

    /// Whether the store shows all of a delta. The answer is no for a delta that changes no quad of
    /// a client.
    pub fn shows(&self, delta: &Delta) -> Result<bool, UpstreamError> {
        let can_show = delta.quads().next().is_some_and(|(quad, _)| !is_probe(&quad.subject));
        Ok(can_show && self.remainder(delta, false)?.quads().next().is_none())
    }

    /// Reads a delta back, unless the answer to sending it settles the matter. If a store that is not atomic
    /// has only part of it, that part is undone.
    pub fn check(
        &self,
        delta: &Delta,
        sent: Result<(), UpstreamError>,
    ) -> Result<WriteOutcome, UpstreamError> {
        let was_taken = sent.is_ok();
        let error = match sent {
            Ok(()) => match self.first_unkept(delta)? {
                Some(error) => error,
                None => return Ok(WriteOutcome::Applied),
            },
            Err(error) if error.is_outage() => return Err(error),
            Err(_) if self.shows(delta)? => return Ok(WriteOutcome::Applied),
            Err(error) => error,
        };
        if !self.dialect.profile().is_atomic {
            let undo = self.remainder(&delta.inverse(), !was_taken)?;
            if undo.quads().next().is_some() {
                self.send(&self.script(&undo)?).map_err(|error| error.cause)?;
            }
        }
        Ok(WriteOutcome::NotApplied(error))
    }

    /// Looks for a quad that the store has taken and not kept. Quads whose terms every store keeps are not
    /// read back, since another writer may have changed them already.
    fn first_unkept(&self, delta: &Delta) -> Result<Option<UpstreamError>, UpstreamError> {
        if !self.dialect.profile().needs_read_back {
            return Ok(None);
        }
        // The store may take a value for the same as another of the same property, so each is read back whole.
        let quads = delta.quads().map(|(quad, _)| quad);
        let properties = HashSet::<_>::from_iter(
            quads.filter(|quad| self.may_respell(&quad.object)).map(Property::of),
        );
        let doubtful =
            delta.quads().filter(|(quad, _)| properties.contains(&Property::of(quad))).collect();
        let remainder =
            self.remainder(&Delta { emptied: delta.emptied.clone(), ..doubtful }, true)?;
        Ok(remainder.quads().next().map(|(quad, is_added)| {
            let verb = if is_added { "keep" } else { "delete" };
            let Quad { subject, predicate, object, .. } = quad;
            let cause =
                format!("the store did not {verb} {subject} {predicate} {object} as it was sent");
            tracing::error!("{cause}");
            UpstreamError::Inexact(cause + ", so the rest of the request was undone")
        }))
    }

    /// The quads of a delta that the store does not show. The store refuses to be asked about some
    /// terms, as it refuses to write them. `counts_as_shown` decides for such a quad.
    fn remainder(&self, delta: &Delta, counts_as_shown: bool) -> Result<Delta, UpstreamError> {
        // A store that cannot name a blank node again is judged by the other quads.
        let can_name = |quad: &Quad| self.dialect.can_name_blank_nodes() || !quad.has_blank_node();
        if !delta.quads().all(|(quad, _)| can_name(quad))
            && delta.quads().any(|(quad, _)| can_name(quad))
        {
            return self.remainder(
                &delta.quads().filter(|(quad, _)| can_name(quad)).collect(),
                counts_as_shown,
            );
        }
        match self.read_back(delta) {
            Err(error) if error.may_be_caused_by_request() => self.ping()?,
            result => return result,
        }
        let quads: Vec<_> = delta.quads().collect();
        if quads.len() <= 1 {
            return Ok(Delta::from_iter(quads.into_iter().filter(|_| !counts_as_shown)));
        }
        let halves = quads.chunks(quads.len().div_ceil(2)).map(|half| {
            let half = Delta { emptied: delta.emptied.clone(), ..half.iter().copied().collect() };
            self.remainder(&half, counts_as_shown)
        });
        Ok(halves.collect::<Result<Vec<_>, _>>()?.iter().flat_map(Delta::quads).collect())
    }

    /// The part of a delta that would still change the store.
    fn read_back(&self, delta: &Delta) -> Result<Delta, UpstreamError> {
        let mut txn = SpeculativeTxn::new(self);
        let terms = delta.quads().flat_map(|(quad, _)| quad.terms()).flatten();
        txn.assume_stored(terms.filter(|term| !self.dialect.keeps_spelling(&term.term())));
        let run = |txn: &mut SpeculativeTxn<'_>| {
            // Every graph is asked for, so that all are fetched in the same round.
            let mut knows_all = true;
            for graph in &delta.emptied {
                knows_all &= txn.fetch_graph(graph);
            }
            if !knows_all {
                return;
            }
            for (quad, present) in delta.quads() {
                if let Ok(Some(ids)) = txn.ids(quad, present) {
                    _ = txn.set(Item::Quad(ids), present);
                }
            }
        };
        txn.run(run).map(|speculated| speculated.delta)
    }
}
