//! Makes a request mean what it would mean if it were sent to the store itself.

use oxrdf::{NamedNode, Term};
use spargebra::algebra::QueryDataset;
use spargebra::term::GraphNamePattern;
use triplewire_sparql::term::Value;
use triplewire_sparql::{Part, regex};

use super::Endpoints;
use crate::store::{Operation, Request, Target, UpdateError};

impl Endpoints {
    /// `default` is Virtuoso's `default-graph-uri`. An update writes to the first of them.
    pub fn adapt(&self, request: &mut Request, default: &[NamedNode]) -> Result<(), UpdateError> {
        let (profile, given) = (self.dialect.profile(), default.first().cloned().map(Value::new));
        let rename = |graph: &mut Option<Value>| {
            let name = graph.take().or_else(|| given.clone());
            self.dialect.graph(name).map(|name| *graph = name).map_err(UpdateError::Unsupported)
        };
        for operation in &mut request.operations {
            match operation {
                Operation::Insert(quads) | Operation::Delete(quads) => {
                    quads.iter_mut().try_for_each(|quad| rename(&mut quad.graph))?
                }
                Operation::Modify(modify) => {
                    if !profile.refuses_wrong_regexes {
                        regex::check_patterns(Part::Pattern(&mut modify.pattern))?;
                    }
                    let deletes = modify.delete.iter_mut().map(|quad| &mut quad.graph_name);
                    for name in deletes.chain(modify.insert.iter_mut().map(|it| &mut it.graph_name))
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
                    *silent |= profile.clears_anything;
                    if let Target::Graph(graph) = target {
                        rename(graph)?;
                    }
                }
                Operation::Drop(Target::Graph(graph)) => rename(graph)?,
                Operation::Transfer { from, to, .. } => {
                    [from, to].into_iter().try_for_each(rename)?
                }
                Operation::Drop(_) | Operation::Require(_) => {}
            }
        }
        // Two names may have turned out to be one graph.
        request
            .operations
            .retain(|it| !matches!(it, Operation::Transfer { from, to, .. } if from == to));
        Ok(())
    }
}
