//! Puts pre-bound variables and the time into the algebra, as terms.
//!
//! The planner then sees constants and uses the indexes, and no value is ever spliced into text.

mod templates;

use oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, Term, Variable};
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern, TriplePattern};

use crate::algebra::{Part, in_scope};
use crate::compat::function::{self, seal};
use crate::compat::rewrite::rewrite;
use crate::term::nested::{self, map_leaves};
use crate::term::{Scope, Time, Value};
pub use templates::fill_templates;

/// Stands for the default graph after `GRAPH`. No parser gives an empty IRI.
pub const DEFAULT_GRAPH: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("");

/// The function `ev:user()`. It is pre-bound like a variable that has its IRI as the name.
pub const USER: &str = "http://EventFramework/Schema/user";

/// What a variable stands for.
#[derive(Clone)]
pub enum Binding {
    /// An ordinary variable.
    Free,
    Bound(Value),
    /// A field that this event lacks. It matches nothing.
    Missing,
    /// The graph of a quad in the default graph: missing, except after `GRAPH`.
    DefaultGraph,
}

impl Binding {
    #[inline]
    pub fn value(self) -> Option<Value> {
        if let Self::Bound(value) = self { Some(value) } else { None }
    }
}

impl From<Option<&Value>> for Binding {
    #[inline]
    fn from(value: Option<&Value>) -> Self {
        value.cloned().map_or(Self::Missing, Self::Bound)
    }
}

/// Rewrites `part` for evaluation at the time `now`, with the variables that `lookup` binds.
pub fn bind(mut part: Part<'_>, now: Time, lookup: &dyn Fn(&str) -> Binding) {
    Binder { now: Some(now), lookup }.part(part.reborrow());
    function::lower(part);
}

/// Replaces bound variables and nothing else, for another endpoint. A variable that is bound to a
/// blank node matches nothing, since that endpoint has none of ours.
pub fn substitute(part: Part<'_>, lookup: &dyn Fn(&str) -> Binding) {
    let lookup = &|name: &str| match lookup(name) {
        Binding::Bound(value) if value.has_blank_node() => Binding::Missing,
        binding => binding,
    };
    Binder { now: None, lookup }.part(part);
}

impl Scope {
    /// What a variable stands for in this scope.
    pub fn lookup(&self, name: &str) -> Binding {
        match self.fields.get(name) {
            None if self.declared.iter().all(|own| **own != *name) => Binding::Free,
            value => value.into(),
        }
    }
}

/// A blank node in a pattern would be a variable, so it travels as an IRI that no parser gives.
fn ground(value: &Value) -> GroundTerm {
    let term = map_leaves(value.clone().into_term(), &mut |leaf| match leaf {
        Term::BlankNode(node) => NamedNode::new_unchecked(node.to_string()).into(),
        leaf => leaf,
    });
    term.try_into().expect("no blank node is left")
}

/// `VALUES` with rows that may hold blank nodes.
pub fn table(variables: Vec<Variable>, rows: &[Vec<Option<Value>>]) -> GraphPattern {
    let row =
        |row: &Vec<Option<Value>>| row.iter().map(|value| value.as_ref().map(ground)).collect();
    GraphPattern::Values { variables, bindings: rows.iter().map(row).collect() }
}

/// The term that a constant of a bound pattern, or a sealed result, stands for.
pub fn term_behind(term: Term) -> Term {
    map_leaves(term, &mut |leaf| match &leaf {
        Term::NamedNode(iri) if iri.as_str().starts_with("_:") => {
            BlankNode::new_unchecked(&iri.as_str()[2..]).into()
        }
        _ => seal::unseal(leaf),
    })
}

fn constant(term: &Term) -> Expression {
    match term {
        Term::NamedNode(iri) => iri.clone().into(),
        Term::Literal(literal) => literal.clone().into(),
        Term::BlankNode(node) => function::blank_node(node),
        Term::Triple(triple) => {
            let parts = nested::parts(triple).map(|part| constant(&part.into()));
            Expression::FunctionCall(Function::Triple, parts.into())
        }
    }
}

struct Binder<'a> {
    /// The time of `NOW()`, or `None` if another endpoint evaluates the result.
    now: Option<Time>,
    lookup: &'a dyn Fn(&str) -> Binding,
}

impl Binder<'_> {
    fn part(&self, part: Part<'_>) {
        match part {
            Part::Pattern(pattern) => self.pattern(pattern),
            Part::Expression(expression) => self.expression(expression),
        }
    }

    fn children(&self, part: Part<'_>) {
        for child in part.children() {
            self.part(child);
        }
    }

    fn expression(&self, expression: &mut Expression) {
        self.children(Part::Expression(expression));
        match expression {
            Expression::Variable(variable) => {
                if let Binding::Bound(value) = (self.lookup)(variable.as_str()) {
                    *expression = constant(&value.term());
                }
            }
            Expression::Bound(variable) => {
                if let Binding::Bound(_) = (self.lookup)(variable.as_str()) {
                    *expression = Literal::from(true).into();
                }
            }
            Expression::FunctionCall(Function::Custom(iri), _) if iri.as_str() == USER => {
                if let Binding::Bound(value) = (self.lookup)(USER) {
                    *expression = constant(&value.term());
                }
            }
            Expression::FunctionCall(Function::Now, _) => {
                if let Some(now) = self.now {
                    *expression = now.literal().into();
                }
            }
            _ => {}
        }
    }

    fn pattern(&self, pattern: &mut GraphPattern) {
        // Another endpoint evaluates the inside of a SERVICE, and knows none of our functions.
        if let GraphPattern::Service { inner, .. } = pattern {
            return substitute(Part::Pattern(inner), self.lookup);
        }
        let subtracted = match pattern {
            GraphPattern::Minus { right, .. } => Vec::from_iter(in_scope(right)),
            _ => Vec::new(),
        };
        self.children(Part::Pattern(pattern));
        // Among patterns that look alike, a store takes the first, and an event's own values likely match few quads.
        if let GraphPattern::Bgp { patterns } = pattern {
            patterns.sort_by_cached_key(|triple| {
                !self.binds(&triple.subject) && !self.binds(&triple.object)
            });
        }
        let can_match = match pattern {
            GraphPattern::Bgp { patterns } => patterns.iter_mut().all(|triple| self.triple(triple)),
            GraphPattern::Path { subject, object, .. } => self.term(subject) && self.term(object),
            GraphPattern::Graph { name, .. } => self.graph(name),
            GraphPattern::Values { variables, bindings } => {
                bindings.retain(|row| {
                    variables
                        .iter()
                        .zip(row)
                        .all(|(variable, cell)| self.allows(variable, cell.as_ref()))
                });
                true
            }
            // These three need the variable itself, not only its value.
            GraphPattern::Minus { left, right } => {
                self.restore(left, &subtracted);
                self.restore(right, &subtracted);
                true
            }
            GraphPattern::Project { inner, variables }
            | GraphPattern::Group { inner, variables, .. } => {
                self.restore(inner, variables);
                true
            }
            _ => true,
        };
        if !can_match {
            *pattern = GraphPattern::Values { variables: Vec::new(), bindings: Vec::new() };
        }
        // Only our own evaluator needs the workarounds.
        if self.now.is_some() {
            rewrite(pattern);
        }
    }

    fn binds(&self, term: &TermPattern) -> bool {
        matches!(term, TermPattern::Variable(variable) if (self.lookup)(variable.as_str()).value().is_some())
    }

    /// Binds again those of `variables` that were replaced by their values inside `pattern`.
    fn restore(&self, pattern: &mut GraphPattern, variables: &[Variable]) {
        if let GraphPattern::OrderBy { inner, .. } = pattern {
            return self.restore(inner, variables);
        }
        for variable in variables {
            if let Binding::Bound(value) = (self.lookup)(variable.as_str())
                && !in_scope(pattern).contains(variable)
            {
                let inner = Box::new(std::mem::take(pattern));
                let variable = variable.clone();
                let expression = constant(&value.term());
                *pattern = GraphPattern::Extend { inner, variable, expression };
            }
        }
    }

    /// Whether a cell of `VALUES` agrees with the binding of its variable.
    fn allows(&self, variable: &Variable, cell: Option<&GroundTerm>) -> bool {
        match ((self.lookup)(variable.as_str()), cell) {
            (Binding::Free, _) | (_, None) => true,
            (Binding::Bound(value), Some(cell)) => *value.term() == Term::from(cell.clone()),
            _ => false,
        }
    }

    fn triple(&self, triple: &mut TriplePattern) -> bool {
        self.term(&mut triple.subject)
            && self.name(&mut triple.predicate)
            && self.term(&mut triple.object)
    }

    /// Replaces a bound variable, and tells whether the position can still match.
    fn term(&self, position: &mut TermPattern) -> bool {
        let variable = match position {
            TermPattern::Variable(variable) => variable,
            TermPattern::Triple(triple) => return self.triple(triple),
            _ => return true,
        };
        match (self.lookup)(variable.as_str()) {
            Binding::Free => {}
            Binding::Bound(value) => *position = Term::from(ground(&value)).into(),
            Binding::Missing | Binding::DefaultGraph => return false,
        }
        true
    }

    fn name(&self, position: &mut NamedNodePattern) -> bool {
        let mut term = TermPattern::from(position.clone());
        let can_match = self.term(&mut term);
        match term {
            TermPattern::NamedNode(iri) => *position = iri.into(),
            TermPattern::Literal(_) | TermPattern::Triple(_) => return false,
            _ => {}
        }
        can_match
    }

    fn graph(&self, position: &mut NamedNodePattern) -> bool {
        if let NamedNodePattern::Variable(variable) = position
            && let Binding::DefaultGraph = (self.lookup)(variable.as_str())
        {
            *position = DEFAULT_GRAPH.into_owned().into();
        }
        self.name(position)
    }
}
