//! A pattern that only joins triple patterns and filters them, as a flat list that can be reordered.

use std::collections::BTreeSet;

use oxrdf::Variable;
use spargebra::algebra::{Expression, GraphPattern as P};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use crate::algebra::{Part, Usage, in_scope};
use crate::compat::plan::{most_bound_first, nest};

pub type Variables = BTreeSet<Variable>;
/// The construct that keeps a query from being followed incrementally, as a warning names it.
pub type NotIncremental = &'static str;

/// A triple pattern, and the `GRAPH` that it is in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Atom {
    pub graph: Option<NamedNodePattern>,
    pub triple: TriplePattern,
}

impl Atom {
    /// The graph, subject, predicate and object.
    pub fn positions(&self) -> [Option<TermPattern>; 4] {
        let TriplePattern { subject, predicate, object } = self.triple.clone();
        [self.graph.clone().map(Into::into), Some(subject), Some(predicate.into()), Some(object)]
    }

    pub fn variables(&self) -> Variables {
        in_scope(&self.pattern())
    }

    pub fn pattern(&self) -> P {
        let inner = P::Bgp { patterns: vec![self.triple.clone()] };
        match &self.graph {
            Some(name) => P::Graph { name: name.clone(), inner: Box::new(inner) },
            None => inner,
        }
    }
}

fn name_blank_nodes(triple: &mut TriplePattern) {
    for end in [&mut triple.subject, &mut triple.object] {
        match end {
            TermPattern::BlankNode(node) => {
                *end = Variable::new_unchecked(format!("blank {}", node.as_str())).into()
            }
            TermPattern::Triple(inner) => name_blank_nodes(inner),
            _ => {}
        }
    }
}

pub fn variables_of(atoms: &[Atom]) -> Variables {
    atoms.iter().flat_map(Atom::variables).collect()
}

/// The order in which to look atoms up once some variables have values.
pub fn ordered(atoms: &[Atom], bound: &Variables) -> Vec<Atom> {
    let bound = bound.iter().cloned().map(TermPattern::from).collect();
    most_bound_first(atoms.to_vec(), bound, |atom| &atom.triple)
}

/// The atoms as nested loops, in their order.
pub fn nested(atoms: &[Atom]) -> P {
    nest(atoms.iter().map(Atom::pattern))
}

#[derive(Clone, Default)]
pub struct Conjunction {
    pub atoms: Vec<Atom>,
    /// The filters and assignments, in their order.
    clauses: Vec<Clause>,
}

/// A `FILTER` or a `BIND`.
#[derive(Clone)]
struct Clause {
    /// The variable that a `BIND` assigns.
    variable: Option<Variable>,
    expression: Expression,
    /// The `GRAPH` that the clause is in.
    graph: Option<NamedNodePattern>,
}

impl Conjunction {
    pub fn of(pattern: P, graph: &Option<NamedNodePattern>) -> Result<Self, NotIncremental> {
        let mut all = Self::default();
        let mut rest = pattern;
        let mut outer_clauses = Vec::new();
        let scope = in_scope(&rest);
        loop {
            rest = match rest {
                P::Extend { inner, variable, expression } => {
                    outer_clauses.push(Clause {
                        variable: Some(variable),
                        expression,
                        graph: graph.clone(),
                    });
                    *inner
                }
                P::Filter { inner, expr } => {
                    outer_clauses.push(Clause {
                        variable: None,
                        expression: expr,
                        graph: graph.clone(),
                    });
                    *inner
                }
                rest => break all.add(rest, graph, &scope)?,
            }
        }
        all.clauses.extend(outer_clauses.into_iter().rev());
        Ok(all)
    }

    pub fn assigns(&self) -> bool {
        self.clauses.iter().any(|step| step.variable.is_some())
    }

    /// Adds the atoms and filters of a pattern. `scope` holds the variables of the whole
    /// conjunction.
    fn add(
        &mut self,
        pattern: P,
        graph: &Option<NamedNodePattern>,
        scope: &Variables,
    ) -> Result<(), NotIncremental> {
        match pattern {
            P::Bgp { patterns } => self.atoms.extend(patterns.into_iter().map(|mut triple| {
                name_blank_nodes(&mut triple);
                Atom { graph: graph.clone(), triple }
            })),
            P::Join { left, right } => {
                self.add(*left, graph, scope)?;
                self.add(*right, graph, scope)?;
            }
            P::Graph { name, inner } => {
                let graph = Some(name);
                let start = self.atoms.len();
                self.add(*inner, &graph, scope)?;
                if self.atoms[start..].iter().all(|atom| atom.graph != graph) {
                    return Err("a GRAPH without a triple pattern");
                }
            }
            P::Filter { inner, mut expr } => {
                let usage = Usage::of(Part::Expression(&mut expr));
                let own = in_scope(&inner);
                let is_used = |variable: &Variable| {
                    usage.read.contains(variable.as_str())
                        || usage.matched.contains(variable.as_str())
                };
                if scope.difference(&own).any(is_used) {
                    return Err("a FILTER that names a variable from outside its group");
                }
                self.add(*inner, graph, scope)?;
                self.clauses.push(Clause {
                    variable: None,
                    expression: expr,
                    graph: graph.clone(),
                });
            }
            P::Path { .. } => return Err("a property path"),
            P::LeftJoin { .. } => return Err("OPTIONAL"),
            P::Union { .. } => return Err("UNION"),
            P::Minus { .. } => return Err("MINUS"),
            P::Values { .. } => return Err("VALUES"),
            P::Group { .. } => return Err("an aggregate"),
            P::Extend { .. } => return Err("a BIND before a triple pattern"),
            _ => return Err("a subquery"),
        }
        Ok(())
    }

    /// Gives each `EXISTS` its order of lookups. For each, at any depth, `found` gets its atoms, and
    /// those of the `EXISTS` around it.
    pub fn plan_exists(
        &mut self,
        bound: &Variables,
        around: &[Atom],
        found: &mut dyn FnMut(&[Atom], &[Atom]),
    ) -> Result<(), NotIncremental> {
        let bound = bound | &variables_of(&self.atoms);
        for Clause { expression, graph, .. } in &mut self.clauses {
            let mut parts = vec![Part::Expression(expression)];
            while let Some(part) = parts.pop() {
                let Part::Pattern(pattern) = part else {
                    parts.extend(part.children());
                    continue;
                };
                let mut inner = Self::of(std::mem::take(pattern), graph)?;
                if inner.assigns() {
                    return Err("a BIND inside EXISTS");
                }
                found(&inner.atoms, around);
                inner.plan_exists(&bound, &[around, &inner.atoms].concat(), found)?;
                *pattern = inner.finish(nested(&ordered(&inner.atoms, &bound)));
            }
        }
        Ok(())
    }

    /// Puts the conjunction's filters and assignments around the lookups of its atoms.
    pub fn finish(&self, lookups: P) -> P {
        self.clauses.iter().cloned().fold(lookups, |inner, Clause { variable, expression, .. }| {
            let inner = Box::new(inner);
            match variable {
                Some(variable) => P::Extend { inner, variable, expression },
                None => P::Filter { inner, expr: expression },
            }
        })
    }
}
