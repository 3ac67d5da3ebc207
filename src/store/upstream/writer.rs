//! Sends a [`Delta`] to the store, and finds out what became of it.

use std::collections::HashSet;

use triplewire_sparql::term::{Quad, Value};

use super::delta::{Delta, is_probe};
use super::dialect::{Verb, text};
use super::error::UpstreamError;
use super::session::{SendError, Session};
use super::speculative::SpeculativeTxn;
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
        let updates = match self.updates(delta) {
            Ok(updates) => updates,
            Err(error) => return WriteOutcome::NotApplied(error),
        };
        let sent = match self.send(&updates) {
            Err(SendError { cause, is_untouched: true }) => return WriteOutcome::NotApplied(cause),
            sent => sent.map_err(|error| error.cause),
        };
        self.check(delta, sent).unwrap_or_else(WriteOutcome::InDoubt)
    }

    /// Sends a delta of which the store may have some or all. Only [`Self::check`] tells the outcome.
    pub fn send_again(&self, delta: &Delta) -> Result<(), UpstreamError> {
        self.send(&self.updates(delta)?).map_err(|error| error.cause)
    }

    /// Whether the store shows all of a delta. The answer is no for a delta that changes no quad of
    /// a client.
    pub fn shows(&self, delta: &Delta) -> Result<bool, UpstreamError> {
        let can_show = delta.quads().next().is_some_and(|(quad, _)| !is_probe(&quad.subject));
        Ok(can_show && self.remainder(delta, false)?.quads().next().is_none())
    }

    /// Reads a delta back, unless the answer to sending it settles the matter. If only part of it
    /// happened, that part is undone.
    pub fn check(
        &self,
        delta: &Delta,
        sent: Result<(), UpstreamError>,
    ) -> Result<WriteOutcome, UpstreamError> {
        let refusal = match sent {
            Ok(()) if self.dialect().profile().is_atomic => return Ok(WriteOutcome::Applied),
            Err(error) if error.is_outage() => return Err(error),
            sent => sent.err(),
        };
        let was_taken = refusal.is_none();
        let remainder = self.remainder(delta, was_taken)?;
        let error = match (remainder.quads().next(), refusal) {
            (None, Some(error)) if delta.quads().next().is_none() => error,
            (None, _) => return Ok(WriteOutcome::Applied),
            (Some(_), Some(error)) => error,
            (Some((quad, is_added)), None) => {
                let verb = if is_added { "keep" } else { "delete" };
                let Quad { subject, predicate, object, .. } = quad;
                let cause = format!(
                    "the store did not {verb} {subject} {predicate} {object} as it was sent"
                );
                tracing::error!("{cause}");
                UpstreamError::Inexact(cause + ", so the rest of the request was undone")
            }
        };
        let undo = self.remainder(&delta.inverse(), !was_taken)?;
        if undo.quads().next().is_some() {
            self.send_again(&undo)?;
        }
        Ok(WriteOutcome::NotApplied(error))
    }

    /// The quads of a delta that the store does not show. The store refuses to be asked about some
    /// terms, as it refuses to write them. `counts_as_shown` decides for such a quad.
    fn remainder(&self, delta: &Delta, counts_as_shown: bool) -> Result<Delta, UpstreamError> {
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
        txn.assume_stored(delta.quads().flat_map(|(quad, _)| quad.terms()).flatten());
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
        txn.run(run).map(|((), remainder)| remainder)
    }

    /// A delta as the texts of the updates to send, in order.
    fn updates(&self, Delta { change, emptied }: &Delta) -> Result<Vec<String>, UpstreamError> {
        let dialect = self.dialect();
        let cleared = HashSet::<_>::from_iter(emptied);
        let removed: Vec<_> =
            change.removed.iter().filter(|quad| !cleared.contains(&quad.graph)).collect();
        let added: Vec<_> = change.added.iter().collect();
        let mut terms = removed.iter().chain(&added).flat_map(|quad| quad.terms()).flatten();
        if let Some(term) = terms.find(|term| !dialect.can_name(&term.term())) {
            return Err(UpstreamError::Inexact(format!(
                "the store would read {term} as another term"
            )));
        }
        let on_graphs = |verb: &str, graphs: &[Value]| {
            let graphs = graphs
                .iter()
                .filter(|graph| dialect.profile().keeps_empty_graphs && graph.is_named_node());
            graphs
                .map(|graph| {
                    Ok(format!("{verb} SILENT GRAPH {}", text::term(dialect, &graph.term())?))
                })
                .collect::<Result<Vec<_>, UpstreamError>>()
        };
        let clear = |graph| Ok(format!("CLEAR SILENT {}", text::graph(dialect, graph)?));
        let steps = [
            emptied.iter().map(clear).collect::<Result<_, UpstreamError>>()?,
            dialect.data(Verb::Delete, &removed)?,
            on_graphs("DROP", &change.dropped_graphs)?,
            on_graphs("CREATE", &change.created_graphs)?,
            dialect.data(Verb::Insert, &added)?,
        ];
        // In one transaction, Virtuoso would bring a deleted object back in place of an
        // inserted one of the same value.
        let statement_by_value = |quad: &Quad| {
            Some((
                quad.subject.clone(),
                quad.predicate.clone(),
                dialect.value_key(&quad.object.term())?,
            ))
        };
        let removed_values: HashSet<_> =
            change.removed.iter().filter_map(statement_by_value).collect();
        if change
            .added
            .iter()
            .filter_map(statement_by_value)
            .any(|added| removed_values.contains(&added))
        {
            return Ok([&steps[..2], &steps[2..]]
                .iter()
                .flat_map(|part| self.join("", &part.concat()))
                .collect());
        }
        Ok(self.join("", &steps.concat()))
    }
}
