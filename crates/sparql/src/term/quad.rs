//! A triple and its graph.

use oxrdf::{GraphName, NamedNode, NamedOrBlankNode};
use serde::{Deserialize, Serialize};

use super::{Fields, POSITIONS, Value};

/// A triple and its graph, which is `None` for the default graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quad {
    #[serde(rename = "g")]
    pub graph: Option<Value>,
    #[serde(rename = "s")]
    pub subject: Value,
    #[serde(rename = "p")]
    pub predicate: Value,
    #[serde(rename = "o")]
    pub object: Value,
}

impl Quad {
    pub fn has_blank_node(&self) -> bool {
        self.terms().iter().flatten().any(|term| term.has_blank_node())
    }

    /// The terms in the order of [`POSITIONS`].
    #[inline]
    pub fn terms(&self) -> [Option<&Value>; 4] {
        [self.graph.as_ref(), Some(&self.subject), Some(&self.predicate), Some(&self.object)]
    }

    /// The terms as fields with the names of [`POSITIONS`].
    pub fn to_fields(&self) -> Fields {
        let terms = POSITIONS.iter().zip(self.terms());
        terms.filter_map(|(name, term)| Some(((*name).into(), term?.clone()))).collect()
    }

    /// Gives nothing only for a term where RDF forbids it, which no parser or store lets by.
    pub fn into_rdf(self) -> Option<oxrdf::Quad> {
        let node = |value: Value| NamedOrBlankNode::try_from(value.into_term()).ok();
        let graph =
            self.graph.map_or(Some(GraphName::DefaultGraph), |name| Some(node(name)?.into()));
        let predicate = NamedNode::try_from(self.predicate.into_term()).ok()?;
        Some(oxrdf::Quad::new(node(self.subject)?, predicate, self.object.into_term(), graph?))
    }
}

impl From<oxrdf::Quad> for Quad {
    fn from(quad: oxrdf::Quad) -> Self {
        Self {
            graph: Value::of_graph(quad.graph_name),
            subject: Value::new(quad.subject),
            predicate: Value::new(quad.predicate),
            object: Value::new(quad.object),
        }
    }
}
