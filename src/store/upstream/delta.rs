//! The net change of a batch, as it is logged and sent to the store.

use std::time::Duration;

use oxrdf::{BlankNode, NamedNodeRef};
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Quad, Value};

use super::precondition::Precondition;
use crate::config::{
    UPSTREAM_BYTES_PER_SECOND, UPSTREAM_QUADS_PER_SECOND, WRITE_LIFE, WRITE_LIFE_DOUBLINGS,
};
use crate::store::Change;

/// The subject and the predicate of the probe quads. Logs hold this IRI, so it cannot change.
pub const PROBE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:triplewire:anchor");
/// The label of the blank node among them.
pub const PROBE_LABEL: &str = "triplewireAnchor";

/// A change in the store's own terms. Sending it twice is the same as sending it once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Delta {
    pub change: Change,
    /// The graphs that lose all that they held, and so can be cleared without naming their quads.
    pub emptied: Vec<Option<Value>>,
    #[serde(default)]
    pub precondition: Precondition,
}

impl Delta {
    /// Adds the probe quads, and removes them again. An unknown store gets one in a named graph too. See
    /// [`UpstreamError::Empty`](super::UpstreamError::Empty).
    pub fn probe_quads(is_unknown_store: bool) -> (Self, Self) {
        let term = Value::new(PROBE);
        let quad = Quad {
            graph: None,
            subject: term.clone(),
            predicate: term.clone(),
            object: term.clone(),
        };
        let mut addition = Self::from_iter([(&quad, true)]);
        let mut removal = addition.inverse();
        if is_unknown_store {
            let object = Value::new(BlankNode::new_unchecked(PROBE_LABEL));
            addition.change.added.push(Quad { graph: Some(term.clone()), object, ..quad });
            removal.emptied.push(Some(term));
        }
        (addition, removal)
    }

    /// How long after it is sent the store may still start on it. That covers the time for sending and parsing it.
    pub fn life(&self) -> Duration {
        let sizes = self.quads().flat_map(|(quad, _)| quad.terms()).flatten().map(Value::size);
        let time_for_text =
            Duration::from_secs((sizes.sum::<usize>() / UPSTREAM_BYTES_PER_SECOND) as u64);
        (WRITE_LIFE + time_for_text) * (1 << self.precondition.conflicts.min(WRITE_LIFE_DOUBLINGS))
    }

    /// How long the store may take beyond `upstream-timeout`. Dropping a graph takes little text, and much time.
    pub(super) fn time_for_quads(&self) -> Duration {
        Duration::from_secs((self.quads().count() / UPSTREAM_QUADS_PER_SECOND) as u64)
    }

    /// The delta that undoes this one.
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

    /// Each quad, and whether it is added.
    pub(super) fn quads(&self) -> impl Iterator<Item = (&Quad, bool)> {
        self.change.quads()
    }
}

impl From<Change> for Delta {
    fn from(change: Change) -> Self {
        Self { change, ..Self::default() }
    }
}

impl<'q> FromIterator<(&'q Quad, bool)> for Delta {
    fn from_iter<I: IntoIterator<Item = (&'q Quad, bool)>>(quads: I) -> Self {
        let mut change = Change::default();
        for (quad, is_added) in quads {
            let quads = if is_added { &mut change.added } else { &mut change.removed };
            quads.push(quad.clone());
        }
        change.into()
    }
}

pub(super) fn is_probe(term: &Value) -> bool {
    *term.term() == PROBE.into()
}
