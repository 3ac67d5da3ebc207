//! The variables and functions that a piece of SPARQL uses.

use std::collections::BTreeSet;

use spargebra::algebra::{Expression, Function, GraphPattern};

use super::Part;

/// What a piece of SPARQL mentions, at any depth.
#[derive(Default)]
pub struct Usage {
    /// Variables that an expression, a projection or a grouping reads.
    pub read: BTreeSet<String>,
    /// Variables that a pattern or `VALUES` binds.
    pub matched: BTreeSet<String>,
    /// Variables that `AS` binds.
    pub assigned: BTreeSet<String>,
    /// The function of each call.
    pub functions: Vec<Function>,
    /// Whether it has an `EXISTS`.
    pub exists: bool,
    /// Whether it has a `SERVICE`.
    pub service: bool,
}

impl Usage {
    pub fn of(part: Part<'_>) -> Self {
        let mut usage = Self::default();
        let mut parts = vec![part];
        while let Some(part) = parts.pop() {
            usage.record(&part);
            parts.extend(part.children());
        }
        usage
    }

    pub fn mentions(&self, variable: &str) -> bool {
        [&self.read, &self.matched, &self.assigned].iter().any(|names| names.contains(variable))
    }

    /// Whether it calls the function with this IRI.
    pub fn calls(&self, iri: &str) -> bool {
        self.functions
            .iter()
            .any(|function| matches!(function, Function::Custom(own) if own.as_str() == iri))
    }

    /// The variables that are read, and that only pre-binding could bind.
    pub fn free(&self) -> impl Iterator<Item = &str> {
        let free = |name: &&String| !self.matched.contains(*name) && !self.assigned.contains(*name);
        self.read.iter().filter(free).map(String::as_str)
    }

    fn record(&mut self, part: &Part<'_>) {
        use GraphPattern as P;
        let name = |variable: &oxrdf::Variable| variable.as_str().to_owned();
        match part {
            Part::Expression(Expression::Variable(variable) | Expression::Bound(variable)) => {
                self.read.insert(name(variable));
            }
            Part::Expression(Expression::FunctionCall(function, _)) => {
                self.functions.push(function.clone())
            }
            Part::Expression(Expression::Exists(_)) => self.exists = true,
            Part::Pattern(
                leaf @ (P::Bgp { .. } | P::Path { .. } | P::Values { .. } | P::Graph { .. }),
            ) => {
                leaf.on_in_scope_variable(|variable| {
                    self.matched.insert(name(variable));
                });
            }
            Part::Pattern(P::Extend { variable, .. }) => {
                self.assigned.insert(name(variable));
            }
            Part::Pattern(P::Project { variables, .. }) => {
                self.read.extend(variables.iter().map(name))
            }
            Part::Pattern(P::Group { variables, aggregates, .. }) => {
                self.read.extend(variables.iter().map(name));
                self.assigned.extend(aggregates.iter().map(|(variable, _)| name(variable)));
            }
            Part::Pattern(P::Service { .. }) => self.service = true,
            _ => {}
        }
    }
}
