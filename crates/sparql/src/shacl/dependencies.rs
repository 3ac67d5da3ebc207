//! Finds, for each triple pattern of a constraint's query, a path from its matches to the focus nodes that they concern.
//!
//! A match of a pattern matters only if it joins with the patterns around it. So if those lead from one of its
//! variables to `$this`, the same way through the data finds every focus node whose solutions it can change.

use std::collections::{BTreeMap, BTreeSet};

use oxrdf::Term;
use spargebra::algebra::{Expression, GraphPattern as P};
use spargebra::term::{NamedNodePattern, TermPattern};

use super::model::SparqlTest;
use super::path::{Path, Step};
use super::validator::TYPE;
use crate::term::Value;
use crate::{Binding, Part, pattern_of, substitute};

/// A step along `rdf:type` counts as this many others, since a class leads to all its instances.
const TYPE_COST: usize = 10;
/// A longer way to the focus node is not looked for.
const MOST_COST: usize = 100;

/// Triples that can change the solutions of a query.
pub struct Dependency {
    /// The IRIs that their subject, predicate and object must be.
    pub constants: [Option<Value>; 3],
    /// Its `after` leads to the focus nodes. Without it, such a triple concerns all of them.
    pub link: Option<Step>,
}

/// The way from the value of a variable to the focus node.
#[derive(Clone)]
struct Route {
    path: Path,
    cost: usize,
}

/// What holds of every solution that matters, at one place in the query.
#[derive(Clone, Default)]
struct Context {
    routes: BTreeMap<String, Route>,
    /// The variables whose values are in some triple.
    nodes: BTreeSet<String>,
}

/// A triple pattern or a path pattern.
struct Atom<'q> {
    subject: &'q TermPattern,
    path: Path,
    object: &'q TermPattern,
}

/// `value_path` leads from the focus node to `$value`, if that is pre-bound.
pub fn of(test: &SparqlTest, value_path: Option<&Path>) -> Vec<Dependency> {
    let mut query = test.query.clone();
    let parameter =
        |name: &str| test.parameters.get(name).cloned().map_or(Binding::Free, Binding::Bound);
    substitute(Part::Pattern(pattern_of(&mut query)), &parameter);
    let mut pre_bound = Context::default();
    for (name, path) in [("?this", Some(&Path::EMPTY)), ("?value", value_path)] {
        if let Some(path) = path {
            pre_bound.routes.insert(name.into(), Route { path: path.clone().inverse(), cost: 0 });
            pre_bound.nodes.insert(name.into());
        }
    }
    let mut collector = Collector { pre_bound: pre_bound.clone(), found: Vec::new() };
    collector.enter(pattern_of(&mut query), pre_bound);
    collector.found
}

struct Collector {
    pre_bound: Context,
    found: Vec<Dependency>,
}

impl Collector {
    /// Visits a pattern whose own atoms are not in the context yet.
    fn enter(&mut self, pattern: &mut P, mut context: Context) {
        context.add(pattern);
        self.visit(pattern, &context);
    }

    fn visit(&mut self, pattern: &mut P, context: &Context) {
        match pattern {
            P::Bgp { .. } | P::Path { .. } => {
                atoms(pattern).iter().for_each(|atom| self.add_atom(atom, context))
            }
            P::Join { left, right } => {
                self.visit(left, context);
                self.visit(right, context);
            }
            P::Union { left, right } => {
                self.enter(left, context.clone());
                self.enter(right, context.clone());
            }
            P::LeftJoin { left, right, expression } => {
                self.visit(left, context);
                let mut inside = self.narrowed(context, &certain(left));
                inside.add(right);
                self.visit(right, &inside);
                if let Some(expression) = expression {
                    let bound = &certain(left) | &certain(right);
                    self.visit_expression(expression, &self.narrowed(&inside, &bound));
                }
            }
            P::Filter { inner, expr: expression } | P::Extend { inner, expression, .. } => {
                self.visit(inner, context);
                self.visit_expression(expression, &self.narrowed(context, &certain(inner)));
            }
            // A subquery, a group or a slice may depend on solutions that join with nothing outside it.
            other => {
                for part in Part::Pattern(other).children() {
                    let context = self.pre_bound.clone();
                    match part {
                        Part::Pattern(inner) => self.enter(inner, context),
                        Part::Expression(expression) => self.visit_expression(expression, &context),
                    }
                }
            }
        }
    }

    fn visit_expression(&mut self, expression: &mut Expression, context: &Context) {
        for part in Part::Expression(expression).children() {
            match part {
                Part::Pattern(exists) => self.enter(exists, context.clone()),
                Part::Expression(operand) => self.visit_expression(operand, context),
            }
        }
    }

    /// The context for a part that sees only the variables `bound`.
    fn narrowed(&self, context: &Context, bound: &BTreeSet<String>) -> Context {
        let is_seen = |name: &String| bound.contains(name) || self.pre_bound.nodes.contains(name);
        let mut narrowed = context.clone();
        narrowed.routes.retain(|name, _| is_seen(name));
        narrowed.nodes.retain(is_seen);
        narrowed
    }

    fn add_atom(&mut self, Atom { subject, path, object }: &Atom<'_>, context: &Context) {
        let is_given = |end| variable(end).is_none_or(|name| context.nodes.contains(&name));
        // Between two open ends, a path of no steps matches every node of the graph.
        if path.may_be_empty() && !is_given(subject) && !is_given(object) {
            self.found.push(Dependency { constants: Default::default(), link: None });
        }
        let route = |end| context.routes.get(&variable(end)?);
        let nearest = [(route(object), false), (route(subject), true)]
            .into_iter()
            .filter_map(|(route, is_subject)| Some((route?, is_subject)))
            .min_by_key(|(route, _)| route.cost);
        for step in path.steps() {
            let iri = |end: &TermPattern, between: &Path| {
                let constant = Term::try_from(end.clone()).ok().filter(Term::is_named_node);
                constant.filter(|_| between.is_empty()).map(Value::new)
            };
            let [first, last] =
                step.direction.ends(iri(subject, &step.before), iri(object, &step.after));
            let constants = [first, step.predicate.clone(), last];
            let link = nearest.map(|(route, is_subject)| {
                let step = if is_subject { step.inverse() } else { step };
                Step { after: step.after.then(route.path.clone()), ..step }
            });
            self.found.push(Dependency { constants, link });
        }
    }
}

impl Context {
    /// Adds what holds of every solution of a pattern.
    fn add(&mut self, pattern: &P) {
        let parts = required_parts(pattern);
        let atoms = Vec::from_iter(parts.iter().flat_map(|part| atoms(part)));
        for atom in atoms.iter().filter(|atom| !atom.path.may_be_empty()) {
            self.nodes.extend([atom.subject, atom.object].into_iter().filter_map(variable));
        }
        self.follow(&atoms);
        for part in parts {
            if let P::Union { left, right } = part {
                self.add_alternatives(left, right);
                self.follow(&atoms);
            }
        }
    }

    /// Finds the shortest routes along some atoms.
    fn follow(&mut self, atoms: &[Atom<'_>]) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for Atom { subject, path, object } in atoms {
                has_changed |= self.offer(subject, path.clone(), object);
                has_changed |= self.offer(object, path.clone().inverse(), subject);
            }
        }
    }

    /// Takes a route from one variable through another, if it is the shortest so far.
    fn offer(&mut self, from: &TermPattern, path: Path, through: &TermPattern) -> bool {
        let rest = variable(through).and_then(|name| self.routes.get(&name));
        let Some((name, rest)) = variable(from).zip(rest) else { return false };
        let is_type = path.single_step().is_some_and(|(predicate, _)| *predicate == *TYPE);
        let cost = rest.cost + if is_type { TYPE_COST } else { 1 };
        let is_shorter = cost < self.routes.get(&name).map_or(MOST_COST, |known| known.cost);
        if is_shorter {
            self.routes.insert(name, Route { path: path.then(rest.path.clone()), cost });
        }
        is_shorter
    }

    fn add_alternatives(&mut self, left: &P, right: &P) {
        let [left, mut right] = [left, right].map(|branch| {
            let mut context = self.clone();
            context.add(branch);
            context
        });
        self.nodes = &left.nodes & &right.nodes;
        for (name, first) in left.routes {
            if let Some(second) = right.routes.remove(&name)
                && first.cost + second.cost < MOST_COST
            {
                let cost = first.cost + second.cost;
                let path = Path::Alternative(vec![first.path, second.path]);
                self.routes.entry(name).or_insert(Route { path, cost });
            }
        }
    }
}

/// The parts of a pattern that each of its solutions matches.
fn required_parts(pattern: &P) -> Vec<&P> {
    match pattern {
        P::Join { left, right } => [required_parts(left), required_parts(right)].concat(),
        P::LeftJoin { left: inner, .. } | P::Filter { inner, .. } | P::Extend { inner, .. } => {
            required_parts(inner)
        }
        _ => vec![pattern],
    }
}

/// The variables that every solution of a pattern takes from the data.
fn certain(pattern: &P) -> BTreeSet<String> {
    let of_part = |part: &P| match part {
        P::Union { left, right } => &certain(left) & &certain(right),
        _ => atoms(part)
            .iter()
            .flat_map(|atom| [atom.subject, atom.object])
            .filter_map(variable)
            .collect(),
    };
    required_parts(pattern).into_iter().flat_map(of_part).collect()
}

fn atoms(pattern: &P) -> Vec<Atom<'_>> {
    match pattern {
        P::Bgp { patterns } => Vec::from_iter(patterns.iter().map(|triple| {
            let path = match &triple.predicate {
                NamedNodePattern::NamedNode(iri) => Path::Predicate(Value::new(iri.clone())),
                NamedNodePattern::Variable(_) => Path::AnyPredicate,
            };
            Atom { subject: &triple.subject, path, object: &triple.object }
        })),
        P::Path { subject, path, object } => vec![Atom { subject, path: path.into(), object }],
        _ => Vec::new(),
    }
}

/// A blank node in a pattern is a variable too.
fn variable(position: &TermPattern) -> Option<String> {
    matches!(position, TermPattern::Variable(_) | TermPattern::BlankNode(_))
        .then(|| position.to_string())
}
