//! Lets a store count the solutions under a query's aggregates.
//!
//! The triple patterns of a group are replaced by a table. It has the values that the rest of the group reads, each
//! with the number of solutions that have them. The aggregates are rewritten to take those numbers into account. So all
//! expressions are still evaluated here, and the store only matches and counts.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use oxrdf::{Literal, Variable};
use spargebra::algebra::{
    AggregateExpression as Aggregate, AggregateFunction as Function, Expression, GraphPattern as P,
};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use crate::algebra::{Part, Usage, fresh_variable, in_scope, is_random};
use crate::bind::{Binding, substitute, table};
use crate::term::Value;

/// Triple patterns that are joined, each with its `GRAPH`. They have no blank nodes, and so no solution comes twice.
pub struct Conjunction {
    pub triples: Vec<(Option<NamedNodePattern>, TriplePattern)>,
    pub variables: Vec<Variable>,
    /// The variables by which the solutions are to be counted.
    pub columns: Vec<Variable>,
}

/// The values of [`Conjunction::columns`], each with a number of solutions above 0.
pub type Counts = Vec<(Vec<Option<Value>>, i64)>;

impl Conjunction {
    /// Whether some variable is the object of two patterns, and the subject of none.
    pub fn may_join_on_literals(&self) -> bool {
        let triples = || self.triples.iter().map(|(_, triple)| triple);
        self.variables.iter().cloned().map(TermPattern::from).any(|variable| {
            triples().filter(|triple| triple.object == variable).count() > 1
                && triples().all(|triple| triple.subject != variable)
        })
    }

    pub fn pattern(&self) -> P {
        let parts = self.triples.iter().cloned().map(|(graph, triple)| {
            let inner = P::Bgp { patterns: vec![triple] };
            match graph {
                Some(name) => P::Graph { name, inner: inner.into() },
                None => inner,
            }
        });
        let join = |left, right| match (left, right) {
            (P::Bgp { patterns: left }, P::Bgp { patterns: right }) => {
                P::Bgp { patterns: [left, right].concat() }
            }
            (left, right) => P::Join { left: left.into(), right: right.into() },
        };
        parts.reduce(join).unwrap_or_default()
    }
}

type Count<'a> = &'a dyn Fn(&Conjunction) -> Option<Counts>;

/// Rewrites each group for which `count` has an answer, and tells whether there was one. The pattern is yet to be
/// [bound](crate::bind()) with `lookup`.
pub fn count_groups(pattern: &mut P, lookup: &dyn Fn(&str) -> Binding, count: Count<'_>) -> bool {
    match pattern {
        // What is inside these depends on what is around them.
        P::Graph { .. } | P::Lateral { .. } | P::Service { .. } => return false,
        P::Group { .. } if let Some(counted) = counted(pattern.clone(), lookup, count) => {
            *pattern = counted;
            return true;
        }
        _ => {}
    }
    let mut has_counted = false;
    for child in Part::Pattern(pattern).children() {
        if let Part::Pattern(child) = child {
            has_counted |= count_groups(child, lookup, count);
        }
    }
    has_counted
}

fn counted(group: P, lookup: &dyn Fn(&str) -> Binding, count: Count<'_>) -> Option<P> {
    let P::Group { mut inner, variables: keys, aggregates } = group else { return None };
    let mut matched = take(core(&mut inner));
    let has_blank_node =
        |name: &Variable| lookup(name.as_str()).value().is_some_and(|value| value.has_blank_node());
    let is_default_graph = |name: &Variable| matches!(lookup(name.as_str()), Binding::DefaultGraph);
    if in_scope(&matched).iter().any(|name| has_blank_node(name) || is_default_graph(name)) {
        return None;
    }
    substitute(Part::Pattern(&mut matched), lookup);
    let mut triples = Vec::new();
    flatten(matched, &None, &mut triples)?;
    name_blank_nodes(&mut triples);
    let mut conjunction = Conjunction { triples, variables: Vec::new(), columns: Vec::new() };
    conjunction.variables.extend(in_scope(&conjunction.pattern()));

    let mut weighted = Weighted {
        weight: fresh_variable(),
        matched: &conjunction.variables,
        keys: &keys,
        aggregates: Vec::new(),
        averages: Vec::new(),
    };
    aggregates.into_iter().try_for_each(|(name, aggregate)| weighted.add(name, aggregate))?;
    let Weighted { weight, aggregates, averages, .. } = weighted;
    let mut group = P::Group { inner, variables: keys, aggregates };
    let Usage { read, matched, functions, .. } = Usage::of(Part::Pattern(&mut group));
    // Each solution would get a value of its own.
    if functions.iter().any(is_random) {
        return None;
    }
    let used: BTreeSet<_> = read.into_iter().chain(matched).collect();
    let columns = conjunction.variables.iter().filter(|name| used.contains(name.as_str()));
    conjunction.columns = columns.cloned().collect();

    let rows = count(&conjunction)?.into_iter().map(|(mut row, solutions)| {
        row.push(Some(Value::new(Literal::from(solutions))));
        row
    });
    conjunction.columns.push(weight);
    if let P::Group { inner, .. } = &mut group {
        *core(inner) = table(conjunction.columns, &Vec::from_iter(rows));
    }
    let extend =
        |inner: P, (variable, expression)| P::Extend { inner: inner.into(), variable, expression };
    Some(averages.into_iter().fold(group, extend))
}

/// The pattern under all that treats each solution on its own.
fn core(pattern: &mut P) -> &mut P {
    lift_out_of_graph(pattern);
    match pattern {
        P::Filter { inner, .. } | P::Extend { inner, .. } => core(inner),
        _ => pattern,
    }
}

/// Moves the `FILTER` or `BIND` that ends a `GRAPH` out of it, unless its expression depends on the graph.
fn lift_out_of_graph(pattern: &mut P) {
    let P::Graph { name, inner } = pattern else { return };
    let mut outer = (**inner).clone();
    let (P::Filter { inner, expr: expression } | P::Extend { inner, expression, .. }) = &mut outer
    else {
        return;
    };
    let Usage { read, exists, .. } = Usage::of(Part::Expression(expression));
    **inner = P::Graph { name: name.clone(), inner: take(inner) };
    let is_graph =
        |used: &str| matches!(&*name, NamedNodePattern::Variable(own) if own.as_str() == used);
    let assigns_graph = matches!(&outer, P::Extend { variable, .. } if is_graph(variable.as_str()));
    if !exists && !assigns_graph && !read.iter().any(|used| is_graph(used)) {
        *pattern = outer;
    }
}

/// Collects the triple patterns, or gives nothing if the pattern is more than their join.
fn flatten(
    pattern: P,
    graph: &Option<NamedNodePattern>,
    triples: &mut Vec<(Option<NamedNodePattern>, TriplePattern)>,
) -> Option<()> {
    match pattern {
        P::Bgp { patterns } if !patterns.is_empty() => {
            triples.extend(patterns.into_iter().map(|triple| (graph.clone(), triple)));
            Some(())
        }
        P::Join { left, right } => {
            flatten(*left, graph, triples)?;
            flatten(*right, graph, triples)
        }
        P::Graph { name, inner } if graph.is_none() => flatten(*inner, &Some(name), triples),
        _ => None,
    }
}

fn name_blank_nodes(triples: &mut [(Option<NamedNodePattern>, TriplePattern)]) {
    let mut names = HashMap::new();
    for term in triples.iter_mut().flat_map(|(_, triple)| [&mut triple.subject, &mut triple.object])
    {
        if let TermPattern::BlankNode(node) = term {
            *term = names.entry(node.clone()).or_insert_with(fresh_variable).clone().into();
        }
    }
}

/// The aggregates of a group in which each row stands for `weight` solutions.
struct Weighted<'a> {
    weight: Variable,
    /// The variables that every solution binds.
    matched: &'a [Variable],
    keys: &'a [Variable],
    aggregates: Vec<(Variable, Aggregate)>,
    /// How each `AVG` follows from the aggregates.
    averages: Vec<(Variable, Expression)>,
}

impl Weighted<'_> {
    /// Gives nothing for an aggregate that needs each solution.
    fn add(&mut self, name: Variable, aggregate: Aggregate) -> Option<()> {
        let weight = Expression::from(self.weight.clone());
        let zero = || Box::new(Expression::from(Literal::from(0)));
        let Aggregate::FunctionCall { name: function, expr, distinct } = &aggregate else {
            let is_distinct = matches!(aggregate, Aggregate::CountSolutions { distinct: true });
            return (!is_distinct).then(|| self.sum(name, weight));
        };
        let times_weight = || Expression::Multiply(expr.clone().into(), weight.clone().into());
        match (function, expr, distinct) {
            (Function::Count, Expression::Variable(counted), true) if self.tells_apart(counted) => {
                self.sum(name, weight)
            }
            (Function::Min | Function::Max | Function::Sample, ..) | (.., true) => {
                self.aggregates.push((name, aggregate))
            }
            (Function::Count, Expression::Variable(counted), _)
                if self.matched.contains(counted) =>
            {
                self.sum(name, weight)
            }
            (Function::Count, Expression::Variable(counted), _) => {
                let is_bound = Expression::Bound(counted.clone());
                self.sum(name, Expression::If(is_bound.into(), weight.into(), zero()))
            }
            (Function::Sum, ..) => self.sum(name, times_weight()),
            (Function::Avg, ..) => {
                let [sum, count] = [fresh_variable(), fresh_variable()];
                self.sum(sum.clone(), times_weight());
                self.sum(count.clone(), weight);
                let [sum, count] = [sum, count].map(|name| Box::new(Expression::from(name)));
                let is_empty = Expression::Equal(count.clone(), zero());
                let average = Expression::Divide(sum, count);
                self.averages.push((name, Expression::If(is_empty.into(), zero(), average.into())));
            }
            _ => return None,
        }
        Some(())
    }

    /// Whether each solution of a group has its own value of a variable.
    fn tells_apart(&self, variable: &Variable) -> bool {
        self.matched.contains(variable)
            && self.matched.iter().all(|other| other == variable || self.keys.contains(other))
    }

    fn sum(&mut self, name: Variable, expr: Expression) {
        self.aggregates
            .push((name, Aggregate::FunctionCall { name: Function::Sum, expr, distinct: false }));
    }
}
