//! Takes the net change of a batch to the store, and finds out what became of it.

use std::collections::HashSet;

use oxrdf::NamedNodeRef;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Quad, Value};

use super::{Session, SpeculativeTxn, UpstreamError, text};
use crate::store::quads::Item;
use crate::store::{Change, Edit};

const ANCHOR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:triplewire:anchor");

/// A change in the store's own terms. Sending it twice is the same as sending it once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Delta {
    pub change: Change,
    /// The graphs that lose all that they held, and so can be cleared without naming their quads.
    pub emptied: Vec<Option<Value>>,
}

pub enum Outcome {
    Applied,
    /// The store is as it was.
    NotApplied(UpstreamError),
    InDoubt(UpstreamError),
}

impl Delta {
    /// Adds a quad of our own, for an empty store that must hold something. See [`UpstreamError::Empty`].
    pub fn anchor() -> Self {
        let term = Value::new(ANCHOR);
        let quad =
            Quad { graph: None, subject: term.clone(), predicate: term.clone(), object: term };
        Change { added: vec![quad], ..Change::default() }.into()
    }

    pub fn inverse(&self) -> Self {
        let Change { removed, added, dropped_graphs, created_graphs } = self.change.clone();
        Change {
            removed: added,
            added: removed,
            dropped_graphs: created_graphs,
            created_graphs: dropped_graphs,
        }
        .into()
    }

    fn quads(&self) -> impl Iterator<Item = (&Quad, bool)> {
        let removed = self.change.removed.iter().map(|quad| (quad, false));
        removed.chain(self.change.added.iter().map(|quad| (quad, true)))
    }
}

impl From<Change> for Delta {
    fn from(change: Change) -> Self {
        Self { change, emptied: Vec::new() }
    }
}

impl<'q> FromIterator<(&'q Quad, bool)> for Delta {
    fn from_iter<I: IntoIterator<Item = (&'q Quad, bool)>>(quads: I) -> Self {
        let mut change = Change::default();
        for (quad, is_added) in quads {
            if is_added { &mut change.added } else { &mut change.removed }.push(quad.clone());
        }
        change.into()
    }
}

pub(super) fn is_anchor(term: &Value) -> bool {
    *term.term() == ANCHOR.into()
}

impl Session<'_> {
    pub fn apply(&self, delta: &Delta) -> Outcome {
        match self.updates(delta).map_err(|fault| (fault, true)).and_then(|it| self.send(&it)) {
            Err((fault, true)) => Outcome::NotApplied(fault),
            sent => {
                self.check(delta, sent.map_err(|(fault, _)| fault)).unwrap_or_else(Outcome::InDoubt)
            }
        }
    }

    /// Sends a delta of which the store may have some or all. Only [`Self::check`] tells the outcome.
    pub fn send_again(&self, delta: &Delta) -> Result<(), UpstreamError> {
        self.send(&self.updates(delta)?).map_err(|(fault, _)| fault)
    }

    /// Whether the store shows all of a delta. One that changes no quad of a client cannot show.
    pub fn shows(&self, delta: &Delta) -> Result<bool, UpstreamError> {
        let can_show = delta.quads().next().is_some_and(|(quad, _)| !is_anchor(&quad.subject));
        Ok(can_show && self.remainder(delta, false)?.quads().next().is_none())
    }

    /// Reads a delta back, unless the answer to sending it settles the matter. If only part of it
    /// happened, that part is undone.
    pub fn check(
        &self,
        delta: &Delta,
        sent: Result<(), UpstreamError>,
    ) -> Result<Outcome, UpstreamError> {
        let refusal = match sent {
            Ok(()) if self.dialect().profile().is_atomic => return Ok(Outcome::Applied),
            Err(fault) if fault.is_outage() => return Err(fault),
            sent => sent.err(),
        };
        let was_taken = refusal.is_none();
        let remainder = self.remainder(delta, was_taken)?;
        let fault = match (remainder.quads().next(), refusal) {
            (None, Some(fault)) if delta.quads().next().is_none() => fault,
            (None, _) => return Ok(Outcome::Applied),
            (Some(_), Some(fault)) => fault,
            (Some((quad, is_added)), None) => {
                let (verb, Quad { subject, predicate, object, .. }) =
                    (if is_added { "keep" } else { "delete" }, quad);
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
        Ok(Outcome::NotApplied(fault))
    }

    /// Those quads of a delta that the store does not show. It refuses to be asked about some
    /// terms, as it refuses to write them, and `presumed` says whether such a quad counts as shown.
    fn remainder(&self, delta: &Delta, presumed: bool) -> Result<Delta, UpstreamError> {
        match self.read_back(delta) {
            Err(fault) if fault.is_about_the_text() => self.ping()?,
            result => return result,
        }
        let quads: Vec<_> = delta.quads().collect();
        if quads.len() <= 1 {
            return Ok(Delta::from_iter(quads.into_iter().filter(|_| !presumed)));
        }
        let halves = quads.chunks(quads.len().div_ceil(2)).map(|half| {
            let half = Delta { emptied: delta.emptied.clone(), ..half.iter().copied().collect() };
            self.remainder(&half, presumed)
        });
        Ok(halves.collect::<Result<Vec<_>, _>>()?.iter().flat_map(Delta::quads).collect())
    }

    fn read_back(&self, delta: &Delta) -> Result<Delta, UpstreamError> {
        let mut draft = SpeculativeTxn::new(self);
        draft.assume_stored(delta.quads().flat_map(|(quad, _)| quad.terms()).flatten());
        let run = |draft: &mut SpeculativeTxn<'_>| {
            if delta.emptied.iter().filter(|graph| !draft.knows_graph(graph)).count() > 0 {
                return;
            }
            for (quad, present) in delta.quads() {
                if let Ok(Some(ids)) = draft.ids(quad, present) {
                    _ = draft.set(Item::Quad(ids), present);
                }
            }
        };
        draft.settle(run).map(|((), remainder)| remainder)
    }

    fn updates(&self, Delta { change, emptied }: &Delta) -> Result<Vec<String>, UpstreamError> {
        let (dialect, cleared) = (self.dialect(), HashSet::<_>::from_iter(emptied));
        let removed: Vec<_> =
            change.removed.iter().filter(|it| !cleared.contains(&it.graph)).collect();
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
                .filter(|it| dialect.profile().keeps_empty_graphs && it.is_named_node());
            graphs
                .map(|graph| {
                    Ok(format!("{verb} SILENT GRAPH {}", text::term(dialect, &graph.term())?))
                })
                .collect::<Result<Vec<_>, UpstreamError>>()
        };
        let clear = |graph| Ok(format!("CLEAR SILENT {}", text::graph(dialect, graph)?));
        let steps = [
            emptied.iter().map(clear).collect::<Result<_, UpstreamError>>()?,
            dialect.data("DELETE", &removed)?,
            on_graphs("DROP", &change.dropped_graphs)?,
            on_graphs("CREATE", &change.created_graphs)?,
            dialect.data("INSERT", &added)?,
        ];
        // In one transaction, Virtuoso would bring a deleted object back in place of its twin.
        let twin = |quad: &Quad| {
            Some((
                quad.subject.clone(),
                quad.predicate.clone(),
                dialect.twin_key(&quad.object.term())?,
            ))
        };
        let removed_twins: HashSet<_> = change.removed.iter().filter_map(twin).collect();
        if change.added.iter().filter_map(twin).any(|it| removed_twins.contains(&it)) {
            return Ok([&steps[..2], &steps[2..]]
                .iter()
                .flat_map(|it| self.join("", &it.concat()))
                .collect());
        }
        Ok(self.join("", &steps.concat()))
    }
}
