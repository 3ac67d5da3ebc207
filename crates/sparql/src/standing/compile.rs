//! Turns the algebra of a SELECT into nodes.
//!
//! Inside `GRAPH ?g`, every solution binds `?g`, and each group and slice is one for each graph. So the other operators
//! need to know nothing of graphs.

use std::collections::HashMap;
use std::mem::{replace, take};

use oxrdf::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, GraphPattern as P, OrderExpression,
    PropertyPathExpression,
};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::aggregate::Aggregate;
use super::atom::{Atom, Slot};
use super::group::{Group, Output};
use super::node::{Exists, Formula, Names, Node, Operator, Table};
use super::path::Path;
use super::slice::Slice;
use super::summary::LAYOUT;
use crate::Expr;
use crate::algebra::{Part, Usage, fresh_variable, is_fresh, pattern_of};
use crate::term::{Name, Value, digest};

pub struct Plan {
    pub columns: Vec<Name>,
    pub root: Node,
    pub ordered: Option<Group>,
}

/// `graphs` describes the dataset. Without it, the plan has no summaries.
pub fn plan(query: &Query, graphs: Option<&String>) -> Plan {
    let pattern = pattern_of(&mut query.clone()).clone();
    let mut columns = Vec::new();
    pattern.on_in_scope_variable(|column| columns.push(Name::from(column.as_str())));
    let compiler = || Compiler {
        query,
        context: graphs.map(|graphs| format!("{LAYOUT} {graphs}")),
        columns: &columns,
        names: HashMap::new(),
        subjects: Names::new(),
        graph: None,
        substituted: Names::new(),
    };
    let ordered = Select::of(pattern.clone()).order.first().map(|_| {
        let select = Select { is_distinct: true, ..Select::of(pattern.clone()) };
        Group { summary: None, ..compiler().slice(select, 0, None) }
    });
    let mut compiler = compiler();
    let rows = compiler.node(pattern);
    Plan { root: compiler.distinct(rows), ordered, columns }
}

/// A subquery without its `LIMIT` and `OFFSET`.
struct Select {
    is_distinct: bool,
    columns: Option<Vec<Variable>>,
    order: Vec<OrderExpression>,
    body: P,
}

impl Select {
    fn of(body: P) -> Self {
        let (is_distinct, body) = match body {
            P::Distinct { inner } => (true, *inner),
            P::Reduced { inner } => (false, *inner),
            body => (false, body),
        };
        let (columns, body) = match body {
            P::Project { inner, variables } => (Some(variables), *inner),
            body => (None, body),
        };
        match body {
            P::OrderBy { inner, expression } => {
                Self { is_distinct, columns, order: expression, body: *inner }
            }
            body => Self { is_distinct, columns, order: Vec::new(), body },
        }
    }
}

struct Compiler<'q> {
    query: &'q Query,
    /// What a summary depends on besides its group, unless there are to be no summaries.
    context: Option<String>,
    columns: &'q [Name],
    /// The parser's random names get ones that are the same each time, because they go into the ids of summaries.
    names: HashMap<String, Name>,
    /// The variables that are the subject of some triple pattern.
    subjects: Names,
    /// What the innermost `GRAPH` names.
    graph: Option<Slot>,
    /// The variables that the row around an `EXISTS` always binds.
    substituted: Names,
}

impl Compiler<'_> {
    fn node(&mut self, pattern: P) -> Node {
        let mut parts = Vec::new();
        if !self.add_parts(pattern, &mut parts) {
            parts.extend(self.graph.clone().map(|graph| Operator::NamedGraphs(graph).into()));
        }
        anchor_paths(&mut parts);
        match <[Node; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Operator::Join(parts).into(),
        }
    }

    /// Adds the parts of a join, and tells whether any has solutions only in a graph that exists.
    fn add_parts(&mut self, pattern: P, parts: &mut Vec<Node>) -> bool {
        match pattern {
            P::Bgp { patterns } => {
                let has_patterns = !patterns.is_empty();
                parts.extend(patterns.into_iter().map(|triple| self.atom(triple)));
                has_patterns
            }
            P::Join { left, right } | P::Lateral { left, right } => {
                self.add_parts(*left, parts) | self.add_parts(*right, parts)
            }
            P::Graph { name, inner } => {
                match self.in_graph(name, *inner) {
                    Node { operator: Operator::Join(inner), .. } => parts.extend(inner),
                    inner => parts.push(inner),
                }
                false
            }
            P::Values { variables, bindings } => {
                let names = Vec::from_iter(variables.iter().map(|variable| self.name(variable)));
                let row = |cells: Vec<Option<_>>| {
                    let cells = names.iter().cloned().zip(cells);
                    cells
                        .filter_map(|(name, cell)| Some((name, Value::new(Term::from(cell?)))))
                        .collect()
                };
                parts.push(
                    Operator::Values(Table::new(bindings.into_iter().map(row).collect())).into(),
                );
                false
            }
            other => {
                parts.push(self.operation(other));
                true
            }
        }
    }

    fn operation(&mut self, pattern: P) -> Node {
        match pattern {
            P::Path { subject, path, object } => self.path(subject, path, object),
            P::Union { left, right } => {
                let branches = [*left, *right].map(|branch| match self.node(branch) {
                    Node { operator: Operator::Union(branches), .. } => branches,
                    branch => vec![branch],
                });
                Operator::Union(branches.into_iter().flatten().collect()).into()
            }
            P::LeftJoin { left, right, expression } => {
                let sides = Box::new([self.node(*left), self.node(*right)]);
                let condition =
                    expression.map(|it| self.formula(it, &(&sides[0].certain | &sides[1].certain)));
                Operator::Optional { sides, condition }.into()
            }
            P::Minus { left, right } => {
                let sides = Box::new([self.node(*left), self.node(*right)]);
                let shared = &(&sides[0].possible & &sides[1].possible) - &self.graph_variables();
                Operator::Minus { sides, shared }.into()
            }
            P::Filter { expr, inner } => {
                let inner = Box::new(self.node(*inner));
                Operator::Filter { condition: self.formula(expr, &inner.certain), inner }.into()
            }
            P::Extend { inner, variable, expression } => {
                let inner = self.node(*inner);
                let variable = self.name(&variable);
                self.extend(inner, variable, expression)
            }
            P::Group { inner, variables, aggregates } => self.group(*inner, &variables, aggregates),
            P::Slice { inner, start, length } => {
                Operator::Group(self.slice(Select::of(*inner), start, length).into()).into()
            }
            P::Distinct { .. } | P::Reduced { .. } | P::Project { .. } | P::OrderBy { .. } => {
                let select = Select::of(pattern);
                let (inner, columns) = self.select_body(select.body, select.columns);
                let columns = columns.into_iter().map(|name| [name.clone(), name]).collect();
                let rows = Operator::Project { inner: inner.into(), columns }.into();
                if select.is_distinct { self.distinct(rows) } else { rows }
            }
            // Whoever makes a standing query refuses `SERVICE`.
            _ => Operator::Union(Vec::new()).into(),
        }
    }

    fn atom(&mut self, TriplePattern { subject, predicate, object }: TriplePattern) -> Node {
        let triple = [subject, predicate.into(), object].map(|position| self.slot(position));
        self.subjects.extend(Slot::variables(&triple[..1]));
        Operator::Atom(Atom { graph: self.graph.clone(), triple }).into()
    }

    fn path(
        &mut self,
        subject: TermPattern,
        path: PropertyPathExpression,
        object: TermPattern,
    ) -> Node {
        // On its own, a negated set has a pair of ends once for each predicate between them.
        if let PropertyPathExpression::NegatedPropertySet(excluded) = path {
            let predicate = fresh_variable();
            let excluded = excluded.into_iter().map(Expression::from).collect();
            let expr = Expression::Not(
                Expression::In(Box::new(predicate.clone().into()), excluded).into(),
            );
            let patterns = vec![TriplePattern { subject, predicate: predicate.into(), object }];
            return self.operation(P::Filter { expr, inner: P::Bgp { patterns }.into() });
        }
        let ends = [subject, object].map(|end| self.slot(end));
        let path =
            Path { graph: self.graph.clone(), ends, automaton: (&path).into(), is_anchored: false };
        Operator::Path(path).into()
    }

    fn in_graph(&mut self, name: NamedNodePattern, mut inner: P) -> Node {
        let named = self.slot(name.clone().into());
        // Inside, the graph's variable is not bound yet. If it is used there, the graph goes under another.
        let is_used = matches!(&name, NamedNodePattern::Variable(variable)
            if !matches!(inner, P::Bgp { .. }) && Usage::of(Part::Pattern(&mut inner)).mentions(variable.as_str()));
        let graph =
            if is_used { Slot::Variable(self.name(&fresh_variable())) } else { named.clone() };
        let around = self.graph.replace(graph.clone());
        let inner = self.node(inner);
        self.graph = around;
        match (graph, named) {
            (Slot::Variable(hidden), Slot::Variable(named)) if is_used => {
                let outside =
                    |name: &Name| if *name == hidden { named.clone() } else { name.clone() };
                // An `EXISTS` around it may bind variables that only expressions read.
                let names = &(&inner.possible | &self.substituted) | &[hidden.clone()].into();
                let columns = names.iter().map(|name| [name.clone(), outside(name)]).collect();
                Operator::Project { inner: inner.into(), columns }.into()
            }
            _ => inner,
        }
    }

    /// The body of a subquery, and the variables that it shows.
    fn select_body(&mut self, body: P, columns: Option<Vec<Variable>>) -> (Node, Vec<Name>) {
        let columns = columns.map(|columns| self.with_graph_variable(&columns));
        let mut visible = self.substituted.clone();
        visible.retain(|name| columns.as_ref().is_none_or(|columns| columns.contains(name)));
        let around = replace(&mut self.substituted, visible);
        let inner = self.node(body);
        self.substituted = around;
        let columns = columns.unwrap_or_else(|| inner.possible.iter().cloned().collect());
        (inner, columns)
    }

    fn group(
        &mut self,
        inner: P,
        keys: &[Variable],
        aggregates: Vec<(Variable, AggregateExpression)>,
    ) -> Node {
        let mut inner = self.node(inner);
        let mut compiled = Vec::new();
        for (variable, aggregate) in aggregates {
            let (function, argument, is_distinct) = match aggregate {
                AggregateExpression::CountSolutions { distinct } => {
                    (AggregateFunction::Count, None, distinct)
                }
                AggregateExpression::FunctionCall { name, expr, distinct } => {
                    let argument;
                    (inner, argument) = self.with_value(inner, expr);
                    (name, Some(argument), distinct)
                }
            };
            compiled.push(Aggregate {
                variable: self.name(&variable),
                function,
                argument,
                is_distinct,
            });
        }
        let domain = keys.is_empty().then(|| self.node(P::default()));
        let keys = self.with_graph_variable(keys);
        let group =
            Group { inner, keys, output: Output::Aggregates(compiled), domain, summary: None };
        Operator::Group(self.with_summary(group).into()).into()
    }

    fn slice(&mut self, select: Select, start: usize, length: Option<usize>) -> Group {
        let (mut inner, columns) = self.select_body(select.body, select.columns);
        let mut order = Vec::new();
        for key in select.order {
            let is_descending = matches!(key, OrderExpression::Desc(_));
            let (OrderExpression::Asc(key) | OrderExpression::Desc(key)) = key;
            let name;
            (inner, name) = self.with_value(inner, key);
            order.push((name, is_descending));
        }
        let fixed = &self.graph_variables() | &(&self.substituted & &inner.certain);
        let keys = columns.iter().filter(|name| fixed.contains(*name)).cloned().collect();
        let slice = Slice { order, columns, is_distinct: select.is_distinct, start, length };
        self.with_summary(Group {
            inner,
            keys,
            output: Output::Slice(slice),
            domain: None,
            summary: None,
        })
    }

    fn distinct(&self, inner: Node) -> Node {
        if inner.unique.is_some() {
            return inner;
        }
        // Whether a row has another solution is quick to look up, if its values lead to an index.
        let matched = &inner.certain - &inner.computed;
        let is_quick = inner.possible.is_empty()
            || matches!(inner.operator, Operator::Group(_))
            || !matched.is_disjoint(&self.subjects)
            || (!matched.is_empty() && inner.computed.is_empty());
        let keys = inner.possible.iter().cloned().collect();
        let group = Group {
            inner,
            keys,
            output: Output::Aggregates(Vec::new()),
            domain: None,
            summary: None,
        };
        Operator::Group(if is_quick { group } else { self.with_summary(group) }.into()).into()
    }

    fn with_summary(&self, group: Group) -> Group {
        let summary = self.context.as_ref().map(|context| digest([context, &format!("{group:?}")]));
        Group { summary, ..group }
    }

    /// Gives the rows a variable with the value of an expression, unless that is a variable already.
    fn with_value(&mut self, rows: Node, expression: Expression) -> (Node, Name) {
        if let Expression::Variable(variable) = &expression {
            return (rows, self.name(variable));
        }
        let name = self.name(&fresh_variable());
        (self.extend(rows, name.clone(), expression), name)
    }

    fn extend(&mut self, inner: Node, variable: Name, expression: Expression) -> Node {
        let value = self.formula(expression, &inner.certain);
        Operator::Extend { inner: inner.into(), variable, value }.into()
    }

    /// `certain` are the variables that each of its rows binds.
    fn formula(&mut self, mut expression: Expression, certain: &Names) -> Formula {
        let visible = &self.substituted | certain;
        let around = replace(&mut self.substituted, visible);
        let mut exists = Vec::new();
        let mut parts = vec![Part::Expression(&mut expression)];
        while let Some(part) = parts.pop() {
            match part {
                Part::Expression(Expression::Variable(variable) | Expression::Bound(variable)) => {
                    *variable = Variable::new_unchecked(&*self.name(variable))
                }
                Part::Expression(whole @ Expression::Exists(_)) => {
                    let variable = self.name(&fresh_variable());
                    let stand_in = Expression::Bound(Variable::new_unchecked(&*variable));
                    if let Expression::Exists(mut pattern) = replace(whole, stand_in) {
                        let usage = Usage::of(Part::Pattern(&mut pattern));
                        let pattern = self.node(take(&mut pattern));
                        let names = usage.read.iter().chain(&usage.matched).chain(&usage.assigned);
                        let names =
                            names.map(|name| self.names.get(name).cloned().unwrap_or(name.into()));
                        exists.push(Exists {
                            variable,
                            pattern,
                            mentioned: &names.collect() | &self.graph_variables(),
                        });
                    }
                }
                other => parts.extend(other.children()),
            }
        }
        self.substituted = around;
        Formula { expr: Expr::from(expression).with_base(self.query.base_iri()), exists }
    }

    fn graph_variables(&self) -> Names {
        Slot::variables(&self.graph)
    }

    fn with_graph_variable(&mut self, variables: &[Variable]) -> Vec<Name> {
        let mut names = Vec::from_iter(self.graph_variables());
        for variable in variables {
            let name = self.name(variable);
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    fn slot(&mut self, position: TermPattern) -> Slot {
        match position {
            TermPattern::NamedNode(iri) => Slot::Term(Value::new(iri)),
            TermPattern::Literal(literal) => Slot::Term(Value::new(literal)),
            TermPattern::Variable(variable) => Slot::Variable(self.name(&variable)),
            TermPattern::BlankNode(node) => Slot::Variable(self.hidden_name(node.to_string())),
            TermPattern::Triple(triple) => {
                let TriplePattern { subject, predicate, object } = *triple;
                Slot::Triple([subject, predicate.into(), object].map(|part| self.slot(part)).into())
            }
        }
    }

    fn name(&mut self, variable: &Variable) -> Name {
        let name = Name::from(variable.as_str());
        if is_fresh(&name) && !self.columns.contains(&name) {
            self.hidden_name(name.into())
        } else {
            name
        }
    }

    /// No query can name a variable with a space in it.
    fn hidden_name(&mut self, given: String) -> Name {
        let number = self.names.len();
        self.names.entry(given).or_insert_with(|| format!("v {number}").into()).clone()
    }
}

/// A path of no steps between two variables depends on every quad, unless a triple pattern beside it gives it its nodes.
fn anchor_paths(parts: &mut [Node]) {
    let mut anchors = Vec::new();
    for part in &*parts {
        if let Operator::Atom(Atom { graph, triple: [subject, _, object] }) = &part.operator {
            anchors.extend([subject, object].map(|end| (graph.clone(), end.clone())));
        }
    }
    for part in parts {
        if let Operator::Path(path) = &mut part.operator {
            path.is_anchored = path.may_be_empty()
                && path.constant_end().is_none()
                && path.ends.iter().any(|end| anchors.contains(&(path.graph.clone(), end.clone())));
        }
    }
}
