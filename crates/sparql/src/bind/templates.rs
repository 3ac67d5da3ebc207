//! Pre-bound variables in the templates of an update.

use indexmap::IndexMap;
use oxrdf::{Term, Variable};
use spargebra::algebra::GraphPattern;
use spargebra::term::{
    GraphNamePattern, GroundQuadPattern, GroundTerm, GroundTermPattern, NamedNodePattern,
    QuadPattern, TermPattern,
};

use super::{Binding, table};
use crate::algebra::leaves;
use crate::term::{Scope, Value};

/// Puts the fields into the templates, and drops each quad that cannot have them.
pub fn fill_templates(
    delete: &mut Vec<GroundQuadPattern>,
    insert: &mut Vec<QuadPattern>,
    pattern: &mut GraphPattern,
    scope: &Scope,
) {
    let mut binder = TemplateBinder { scope, table: IndexMap::new() };
    macro_rules! fill {
        ($quads:ident, $end:ident) => {
            $quads.retain_mut(|quad| {
                let mut can_be_written = true;
                for (end, is_object) in [(&mut quad.subject, false), (&mut quad.object, true)] {
                    if let $end::Triple(_) = &*end {
                        binder.add_to_table(&end.clone().into());
                    } else if let $end::Variable(variable) = &*end {
                        match binder.fill(variable, is_object) {
                            Fill::Term(term) => *end = GroundTermPattern::from(term).into(),
                            Fill::KeepVariable => {}
                            Fill::DropQuad => can_be_written = false,
                        }
                    }
                }
                if let NamedNodePattern::Variable(variable) = &quad.predicate {
                    match binder.fill(variable, false) {
                        Fill::Term(GroundTerm::NamedNode(iri)) => quad.predicate = iri.into(),
                        Fill::KeepVariable => {}
                        _ => can_be_written = false,
                    }
                }
                if let GraphNamePattern::Variable(variable) = &quad.graph_name {
                    match binder.fill(variable, false) {
                        Fill::Term(GroundTerm::NamedNode(iri)) => quad.graph_name = iri.into(),
                        Fill::KeepVariable => {}
                        _ => can_be_written = false,
                    }
                }
                can_be_written
            })
        };
    }
    fill!(delete, GroundTermPattern);
    fill!(insert, TermPattern);
    if !binder.table.is_empty() {
        let (variables, values) = binder.table.into_iter().unzip();
        let left = table(variables, &[values]).into();
        let right = std::mem::take(pattern).into();
        *pattern = GraphPattern::Join { left, right };
    }
}

struct TemplateBinder<'a> {
    scope: &'a Scope,
    /// In a template a blank node would be a new one, so those come from a table in the pattern. So do
    /// triple terms, and the fields inside them.
    table: IndexMap<Variable, Option<Value>>,
}

/// What becomes of a variable in a template.
enum Fill {
    Term(GroundTerm),
    KeepVariable,
    /// The variable's field is missing, or its value cannot stand in this position.
    DropQuad,
}

impl TemplateBinder<'_> {
    fn add_to_table(&mut self, triple_term: &TermPattern) {
        for leaf in leaves(triple_term) {
            if let TermPattern::Variable(variable) = leaf
                && let Some(value) = self.scope.lookup(variable.as_str()).value()
            {
                self.table.insert(variable, Some(value));
            }
        }
    }

    fn fill(&mut self, variable: &Variable, may_be_literal: bool) -> Fill {
        let value = match self.scope.lookup(variable.as_str()) {
            Binding::Bound(value) => value,
            Binding::Free => return Fill::KeepVariable,
            Binding::Missing | Binding::DefaultGraph => return Fill::DropQuad,
        };
        match &*value.term() {
            Term::NamedNode(iri) => Fill::Term(iri.clone().into()),
            Term::Literal(literal) if may_be_literal => Fill::Term(literal.clone().into()),
            Term::Literal(_) => Fill::DropQuad,
            Term::BlankNode(_) | Term::Triple(_) => {
                self.table.insert(variable.clone(), Some(value.clone()));
                Fill::KeepVariable
            }
        }
    }
}
