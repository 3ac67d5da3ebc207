//! Makes a request mean what it would mean if it were sent to the store itself.

use oxrdf::{NamedNode, Term};
use spargebra::algebra::{GraphPattern, QueryDataset};
use spargebra::term::{GraphNamePattern, GroundTermPattern, TermPattern};
use triplewire_sparql::term::Value;
use triplewire_sparql::{Part, regex};

use super::endpoints::Endpoints;
use crate::store::{Operation, Request, Target, UpdateError};

impl Endpoints {
    /// Gives a request the graphs and the `SILENT`s that the store would apply. `default` holds
    /// Virtuoso's `default-graph-uri`s, of which an update writes to the first.
    pub fn adapt(&self, request: &mut Request, default: &[NamedNode]) -> Result<(), UpdateError> {
        let profile = self.dialect.profile();
        let given = default.first().cloned().map(Value::new);
        let rename = |graph: &mut Option<Value>| {
            let name = graph.take().or_else(|| given.clone());
            *graph = self.dialect.graph(name)?;
            Ok::<_, UpdateError>(())
        };
        for operation in &mut request.operations {
            if !self.dialect.features().has_triple_terms && has_triple_term(operation) {
                let cause = "the store has no triple terms of RDF 1.2, and would refuse << >> or read it otherwise";
                return Err(UpdateError::Unsupported(cause.into()));
            }
            match operation {
                Operation::Insert(quads) | Operation::Delete(quads) => {
                    quads.iter_mut().try_for_each(|quad| rename(&mut quad.graph))?
                }
                Operation::Modify(modify) => {
                    if !profile.refuses_wrong_regexes {
                        regex::check_patterns(Part::Pattern(&mut modify.pattern))?;
                    }
                    let deletes = modify.delete.iter_mut().map(|quad| &mut quad.graph_name);
                    for name in
                        deletes.chain(modify.insert.iter_mut().map(|quad| &mut quad.graph_name))
                    {
                        let mut graph = match name {
                            GraphNamePattern::Variable(_) => continue,
                            GraphNamePattern::NamedNode(iri) => Some(Value::new(iri.clone())),
                            GraphNamePattern::DefaultGraph => None,
                        };
                        rename(&mut graph)?;
                        *name = match graph.map(Value::into_term) {
                            Some(Term::NamedNode(iri)) => iri.into(),
                            _ => GraphNamePattern::DefaultGraph,
                        };
                    }
                    if modify.using.is_none() && !default.is_empty() {
                        modify.using =
                            Some(QueryDataset { default: default.to_vec(), named: None });
                    }
                }
                Operation::Create { silent, .. } => *silent |= !profile.keeps_empty_graphs,
                Operation::Clear { target, silent } => {
                    *silent |= profile.clears_missing_graphs;
                    if let Target::Graph(graph) = target {
                        rename(graph)?;
                    }
                }
                Operation::Drop(Target::Graph(graph)) => rename(graph)?,
                Operation::Transfer { from, to, .. } => {
                    rename(from)?;
                    rename(to)?;
                }
                Operation::Drop(_) | Operation::Require(_) | Operation::KeepLabels(_) => {}
            }
        }
        // Two names may have turned out to be one graph.
        request.operations.retain(
            |operation| !matches!(operation, Operation::Transfer { from, to, .. } if from == to),
        );
        Ok(())
    }
}

fn has_triple_term(operation: &mut Operation) -> bool {
    let modify = match operation {
        Operation::Insert(quads) | Operation::Delete(quads) => {
            return quads.iter().any(|quad| quad.object.is_triple());
        }
        Operation::Modify(modify) => modify,
        _ => return false,
    };
    let is_triple = |term: &TermPattern| matches!(term, TermPattern::Triple(_));
    let mut parts = vec![Part::Pattern(&mut modify.pattern)];
    while let Some(part) = parts.pop() {
        if let Part::Pattern(GraphPattern::Bgp { patterns }) = &part
            && patterns.iter().any(|triple| is_triple(&triple.object))
        {
            return true;
        }
        parts.extend(part.children());
    }
    modify.insert.iter().any(|quad| is_triple(&quad.object))
        || modify.delete.iter().any(|quad| matches!(quad.object, GroundTermPattern::Triple(_)))
}
