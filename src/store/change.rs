//! The net change of a request.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Quad, Value};

/// The difference between the store before and after one request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Quad>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<Quad>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped_graphs: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created_graphs: Vec<Value>,
}

impl Change {
    pub fn of(removed: Vec<Quad>, added: Vec<Quad>) -> Self {
        Self { removed, added, ..Self::default() }
    }

    /// Each quad, and whether it is added.
    pub fn quads(&self) -> impl Iterator<Item = (&Quad, bool)> {
        let removed = self.removed.iter().map(|quad| (quad, false));
        removed.chain(self.added.iter().map(|quad| (quad, true)))
    }

    /// Forgets all that happened to one graph.
    pub fn leave_out(&mut self, graph: &Value) {
        for quads in [&mut self.removed, &mut self.added] {
            quads.retain(|quad| quad.graph.as_ref() != Some(graph));
        }
        for graphs in [&mut self.dropped_graphs, &mut self.created_graphs] {
            graphs.retain(|name| name != graph);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty()
            && self.added.is_empty()
            && self.dropped_graphs.is_empty()
            && self.created_graphs.is_empty()
    }
}
