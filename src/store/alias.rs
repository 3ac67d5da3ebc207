//! Jena's names for the default graph, and for the union of the named graphs.

use oxrdf::Term;
use triplewire_sparql::term::Value;

use super::{Operation, Target, UpdateError};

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

/// The operation with the aliases of its graphs resolved, or nothing if it then does nothing. The
/// source of a transfer may still be the union, and the quads of a `WHERE` are not known yet.
pub fn resolve(mut operation: Operation) -> Result<Option<Operation>, UpdateError> {
    let rename = |graph: &mut Option<Value>| written_graph(graph.take()).map(|name| *graph = name);
    match &mut operation {
        Operation::Insert(quads) | Operation::Delete(quads) => {
            quads.iter_mut().try_for_each(|quad| rename(&mut quad.graph))?;
        }
        Operation::Create { graph, .. } | Operation::Require(graph) => {
            if written_graph(Some(graph.clone()))?.is_none() {
                return Ok(None);
            }
        }
        Operation::Clear { target: Target::Graph(graph), .. }
        | Operation::Drop(Target::Graph(graph)) => {
            rename(graph)?;
        }
        Operation::Transfer { from, to, drops_source, .. } => {
            if *drops_source || from.as_ref().and_then(Alias::of) != Some(Alias::Union) {
                rename(from)?;
            }
            rename(to)?;
            if from == to {
                return Ok(None);
            }
        }
        Operation::Modify(_) | Operation::Clear { .. } | Operation::Drop(_) => {}
    }
    Ok(Some(operation))
}
