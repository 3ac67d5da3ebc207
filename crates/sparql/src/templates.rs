//! Pre-bound variables in the templates of an update.

use indexmap::IndexMap;
use oxrdf::{NamedNode, Term, Variable};
use spargebra::algebra::GraphPattern;
use spargebra::term::{
    GraphNamePattern, GroundQuadPattern, GroundTerm, GroundTermPattern, NamedNodePattern,
    QuadPattern, TermPattern,
};

use super::{Binding, table};
use crate::term::{Scope, Value};

/// Puts the fields into the templates, and drops each quad that cannot have them.
pub fn fill_templates(
    delete: &mut Vec<GroundQuadPattern>,
    insert: &mut Vec<QuadPattern>,
    pattern: &mut GraphPattern,
    scope: &Scope,
) {
    let mut filler = Filler { scope, blank_nodes: IndexMap::new() };
    macro_rules! fill {
        ($quads:ident, $end:ident) => {
            $quads.retain_mut(|quad| {
                let mut is_sound = true;
                for (end, is_object) in [(&mut quad.subject, false), (&mut quad.object, true)] {
                    if let $end::Variable(variable) = &*end {
                        is_sound &= filler
                            .term(variable, is_object)
                            .map(|it| it.map(|it| *end = GroundTermPattern::from(it).into()))
                            .is_some();
                    }
                }
                if let NamedNodePattern::Variable(variable) = &quad.predicate {
                    is_sound &= filler
                        .iri(variable)
                        .map(|it| it.map(|it| quad.predicate = it.into()))
                        .is_some();
                }
                if let GraphNamePattern::Variable(variable) = &quad.graph_name {
                    is_sound &= filler
                        .iri(variable)
                        .map(|it| it.map(|it| quad.graph_name = it.into()))
                        .is_some();
                }
                is_sound
            })
        };
    }
    fill!(delete, GroundTermPattern);
    fill!(insert, TermPattern);
    if !filler.blank_nodes.is_empty() {
        let (variables, values) = filler.blank_nodes.into_iter().unzip();
        let (left, right) = (table(variables, &[values]).into(), std::mem::take(pattern).into());
        *pattern = GraphPattern::Join { left, right };
    }
}

struct Filler<'a> {
    scope: &'a Scope,
    /// In a template a blank node would be a new one, so these come from a table in the pattern.
    blank_nodes: IndexMap<Variable, Option<Value>>,
}

impl Filler<'_> {
    /// Gives nothing if the quad must go, and else the term, unless the variable stays.
    fn term(&mut self, variable: &Variable, may_be_literal: bool) -> Option<Option<GroundTerm>> {
        match self.scope.lookup(variable.as_str()) {
            Binding::Free => Some(None),
            Binding::Bound(value) => match &*value.term() {
                Term::NamedNode(iri) => Some(Some(iri.clone().into())),
                Term::Literal(literal) => may_be_literal.then(|| Some(literal.clone().into())),
                Term::BlankNode(_) => {
                    Some(self.blank_nodes.insert(variable.clone(), Some(value)).and(None))
                }
            },
            _ => None,
        }
    }

    fn iri(&mut self, variable: &Variable) -> Option<Option<NamedNode>> {
        Some(
            self.term(variable, false)?.and_then(|term| {
                if let GroundTerm::NamedNode(iri) = term { Some(iri) } else { None }
            }),
        )
    }
}
