//! The net change of a batch, as it is logged and sent to the store.

use oxrdf::NamedNodeRef;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Quad, Value};

use crate::store::Change;

/// Each term of the probe quad. Logs hold this IRI, so it cannot change.
const PROBE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:triplewire:anchor");

/// A change in the store's own terms. Sending it twice is the same as sending it once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Delta {
    pub change: Change,
    /// The graphs that lose all that they held, and so can be cleared without naming their quads.
    pub emptied: Vec<Option<Value>>,
}

impl Delta {
    /// Adds the probe quad, for an empty store that must hold something. See
    /// [`UpstreamError::Empty`](super::UpstreamError::Empty).
    pub fn probe_quad() -> Self {
        let term = Value::new(PROBE);
        let quad =
            Quad { graph: None, subject: term.clone(), predicate: term.clone(), object: term };
        Change { added: vec![quad], ..Change::default() }.into()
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
            let quads = if is_added { &mut change.added } else { &mut change.removed };
            quads.push(quad.clone());
        }
        change.into()
    }
}

pub(super) fn is_probe(term: &Value) -> bool {
    *term.term() == PROBE.into()
}
