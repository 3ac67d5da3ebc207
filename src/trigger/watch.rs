//! Tells from a request's text alone whether any trigger could match what it changes.

use spargebra::term::{GraphNamePattern, NamedNodePattern, TermPattern};
use triplewire_engine::rules::On;
use triplewire_sparql::term::{Quad, Value};

use super::Triggers;
use super::index::Known;
use crate::store::{Operation, Request, Target};

impl Triggers {
    /// It may say yes in vain, but never no.
    pub fn watch(&self, request: &Request) -> bool {
        request.operations.iter().any(|operation| match operation {
            Operation::Insert(quads) => quads.iter().any(|quad| self.watch_added(&known(quad))),
            Operation::Delete(quads) => quads.iter().any(|quad| self.watch_removed(known(quad))),
            Operation::Modify(modify) => {
                let mut inserts = modify.insert.iter().map(|it| {
                    template(&it.graph_name, it.subject.clone(), &it.predicate, it.object.clone())
                });
                let mut deletes = modify.delete.iter().map(|it| {
                    template(
                        &it.graph_name,
                        it.subject.clone().into(),
                        &it.predicate,
                        it.object.clone().into(),
                    )
                });
                inserts.any(|quad| self.watch_added(&quad))
                    || deletes.any(|quad| self.watch_removed(quad))
            }
            Operation::Clear { target, .. } | Operation::Drop(target) => {
                let graph =
                    if let Target::Graph(graph) = target { Some(graph.clone()) } else { None };
                self.watch_removed([graph, None, None, None])
            }
            Operation::Transfer { .. } => true,
            Operation::Create { .. } | Operation::Require(_) => false,
        })
    }

    fn watch_added(&self, quad: &Known) -> bool {
        [On::Insert, On::Update, On::Appear, On::Change]
            .iter()
            .any(|on| self.index.may_match(*on, quad))
    }

    /// An Update rule's object is the new value, so any old one concerns it.
    fn watch_removed(&self, mut quad: Known) -> bool {
        [On::Delete, On::Appear, On::Change].iter().any(|on| self.index.may_match(*on, &quad)) || {
            quad[3] = None;
            self.index.may_match(On::Update, &quad)
        }
    }
}

fn known(quad: &Quad) -> Known {
    quad.terms().map(|term| Some(term.cloned()))
}

fn template(
    graph: &GraphNamePattern,
    subject: TermPattern,
    predicate: &NamedNodePattern,
    object: TermPattern,
) -> Known {
    let term =
        |term: TermPattern| oxrdf::Term::try_from(term).ok().map(|term| Some(Value::new(term)));
    let graph = match graph {
        GraphNamePattern::NamedNode(iri) => term(iri.clone().into()),
        GraphNamePattern::DefaultGraph => Some(None),
        GraphNamePattern::Variable(_) => None,
    };
    [graph, term(subject), term(predicate.clone().into()), term(object)]
}
