//! Jena's names for the default graph, and for the union of the named graphs.

use oxrdf::Term;
use triplewire_sparql::term::Value;

use super::error::UpdateError;

#[derive(Clone, Copy, PartialEq)]
pub enum Alias {
    Default,
    Union,
}

impl Alias {
    pub const NAMES: [(&'static str, Self); 3] = [
        ("urn:x-arq:DefaultGraph", Self::Default),
        ("urn:x-arq:DefaultGraphNode", Self::Default),
        ("urn:x-arq:UnionGraph", Self::Union),
    ];

    pub fn of(name: &Value) -> Option<Self> {
        let Some(Term::NamedNode(iri)) = name.shared() else { return None };
        Self::NAMES.iter().find(|(known, _)| *known == iri.as_str()).map(|(_, alias)| *alias)
    }
}

/// The graph that a write means by a name.
pub fn written_graph(name: Option<Value>) -> Result<Option<Value>, UpdateError> {
    match name.as_ref().and_then(Alias::of) {
        Some(Alias::Default) => Ok(None),
        Some(Alias::Union) => Err(UpdateError::UnionGraph),
        None => Ok(name),
    }
}
