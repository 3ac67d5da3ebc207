//! Tells from a request's text alone whether any trigger could match what it changes.

use spargebra::term::{GraphNamePattern, NamedNodePattern, TermPattern};
use triplewire_engine::rules::On;
use triplewire_sparql::term::{Quad, Value};

use super::Triggers;
use crate::store::{Operation, PartialQuad, Request, Target};

impl Triggers {
    /// Whether a trigger may match something that the request changes. A `true` may be in vain, but
    /// a `false` is certain.
    pub fn may_match(&self, request: &Request) -> bool {
        may_change(request, |quad, is_added| {
            if is_added { self.may_match_added(&quad) } else { self.may_match_removed(quad) }
        })
    }

    fn may_match_added(&self, quad: &PartialQuad) -> bool {
        self.index.may_match(&[On::Insert, On::Update, On::Change], quad)
            || self.index.may_be_read(quad)
    }

    /// An Update rule's object is the new value, so any old one concerns it.
    fn may_match_removed(&self, mut quad: PartialQuad) -> bool {
        if self.index.may_match(&[On::Delete, On::Change], &quad) || self.index.may_be_read(&quad) {
            return true;
        }
        quad[3] = None;
        self.index.may_match(&[On::Update], &quad)
    }
}

/// Whether a request may add or remove a quad that passes a test, which is told whether it is added.
pub(super) fn may_change(request: &Request, test: impl Fn(PartialQuad, bool) -> bool) -> bool {
    request.operations.iter().any(|operation| match operation {
        Operation::Insert(quads) => quads.iter().any(|quad| test(partial_quad(quad), true)),
        Operation::Delete(quads) => quads.iter().any(|quad| test(partial_quad(quad), false)),
        Operation::Modify(modify) => {
            let mut inserts = modify.insert.iter().map(|quad| {
                template(
                    &quad.graph_name,
                    quad.subject.clone(),
                    &quad.predicate,
                    quad.object.clone(),
                )
            });
            let mut deletes = modify.delete.iter().map(|quad| {
                template(
                    &quad.graph_name,
                    quad.subject.clone().into(),
                    &quad.predicate,
                    quad.object.clone().into(),
                )
            });
            inserts.any(|quad| test(quad, true)) || deletes.any(|quad| test(quad, false))
        }
        Operation::Clear { target, .. } | Operation::Drop(target) => {
            let graph = if let Target::Graph(graph) = target { Some(graph.clone()) } else { None };
            test([graph, None, None, None], false)
        }
        Operation::Transfer { .. } => true,
        Operation::Create { .. } | Operation::Require(_) | Operation::KeepLabels(_) => false,
    })
}

fn partial_quad(quad: &Quad) -> PartialQuad {
    quad.terms().map(|term| Some(term.cloned()))
}

/// What is known of the quads that a template gives.
fn template(
    graph: &GraphNamePattern,
    subject: TermPattern,
    predicate: &NamedNodePattern,
    object: TermPattern,
) -> PartialQuad {
    let term =
        |term: TermPattern| oxrdf::Term::try_from(term).ok().map(|term| Some(Value::new(term)));
    let graph = match graph {
        GraphNamePattern::NamedNode(iri) => term(iri.clone().into()),
        GraphNamePattern::DefaultGraph => Some(None),
        GraphNamePattern::Variable(_) => None,
    };
    [graph, term(subject), term(predicate.clone().into()), term(object)]
}
