//! Reads the `ev:select` of a stream.

use std::collections::HashMap;

use oxiri::Iri;
use oxrdf::Variable;
use spargebra::Query;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, Function as Call, GraphPattern,
    OrderExpression,
};
use triplewire_sparql::term::Name;
use triplewire_sparql::{Expr, Part, Usage};

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Aggregate, EV, Function, Grouping, Select, Step, query};

/// Gives the query, and the fields of its results. `rows` are the fields of the window's rows.
pub fn read(node: RuleNode<'_>, rows: Shape, key: &[Name]) -> Result<(Select, Shape)> {
    let mut query = query::query(node)?;
    let usage = query::usage(&query);
    query::check_repeatable(node, &usage)?;
    let Query::Select { pattern, dataset: None, base_iri } = &mut query else {
        return Err(node.problem("a stream reads no graphs", "remove FROM"));
    };
    let mut reader = SelectReader {
        node,
        base: base_iri.take().filter(|base| base.as_str() != &*node.source().base),
        key: Shape::of(key),
        select: Select::default(),
        known: rows,
        unnamed: HashMap::new(),
    };
    reader.pattern(std::mem::take(pattern))?;
    let SelectReader { mut select, known, .. } = reader;
    if let Some(Grouping { steps, reads_clock, .. }) = &mut select.grouping {
        let later = steps.iter().map(|(Step::Filter(expr) | Step::Bind(_, expr))| expr);
        *reads_clock = later
            .chain(select.order.iter().map(|(expr, _)| expr))
            .any(|expr| query::expression_usage(expr).functions.contains(&Call::Now));
    }
    select.name_aggregates();
    select.columns =
        select.columns.filter(|_| !triplewire_sparql::selects_all(node.text().unwrap_or_default()));
    let fields = select.columns.as_ref().map_or(known, Shape::of);
    select.drop_needless_projection();
    Ok((select, fields.with(&Shape::of(key))))
}

impl Select {
    /// Where each aggregate is only assigned to a variable, it takes that name and spares the step.
    fn name_aggregates(&mut self) {
        let Some(Grouping { aggregates, steps, .. }) = &mut self.grouping else { return };
        let name = |(step, aggregate): (&Step, &Aggregate)| match step {
            Step::Bind(name, value) if value.field() == Some(&aggregate.name) => Some(name.clone()),
            _ => None,
        };
        let names: Option<Vec<_>> = steps.iter().zip(&*aggregates).map(name).collect();
        let are_unread =
            self.order.iter().all(|(by, _)| by.field().is_some_and(|name| !name.contains(' ')));
        if let Some(names) = names.filter(|_| steps.len() == aggregates.len() && are_unread) {
            for (aggregate, name) in aggregates.iter_mut().zip(names) {
                aggregate.name = name;
            }
            steps.clear();
        }
    }

    /// Where the columns are just what a group's row has, that row is the result.
    fn drop_needless_projection(&mut self) {
        if let Some(Grouping { by, aggregates, steps, .. }) = &self.grouping {
            let names = by.iter().chain(aggregates.iter().map(|aggregate| &aggregate.name));
            self.columns.take_if(|columns| steps.is_empty() && columns.iter().eq(names));
        }
    }

    /// Turns `DISTINCT` into groups where that means the same, so that a repeat costs nothing.
    pub(super) fn group_repeats(&mut self) {
        let Some(by) = self.columns.clone().filter(|_| self.distinct && self.grouping.is_none())
        else {
            return;
        };
        let is_column = |expr: &Expr| expr.field().is_some_and(|name| by.contains(name));
        if self.order.iter().all(|(expr, _)| is_column(expr)) {
            self.grouping = Some(Grouping {
                by,
                aggregates: Vec::new(),
                steps: Vec::new(),
                reads_clock: false,
            });
        }
    }
}

struct SelectReader<'g> {
    node: RuleNode<'g>,
    /// The query's own `BASE`. Where its file lies says nothing about the values of events.
    base: Option<Iri<String>>,
    key: Shape,
    select: Select,
    /// The variables that are in scope so far.
    known: Shape,
    /// The parser names aggregates at random, and two loads of one rule must be equal.
    unnamed: HashMap<Variable, Variable>,
}

impl SelectReader<'_> {
    /// Reads from the inside out, which is the order of the work.
    fn pattern(&mut self, pattern: GraphPattern) -> Result<()> {
        match pattern {
            GraphPattern::Bgp { patterns } if patterns.is_empty() => {}
            GraphPattern::Filter { inner, expr } => {
                self.inner(*inner)?;
                let step = Step::Filter(self.expression(expr)?);
                self.steps().push(step);
            }
            GraphPattern::Extend { inner, variable, expression } => {
                self.inner(*inner)?;
                let expression = self.expression(expression)?;
                let step = Step::Bind(self.assign(variable)?, expression);
                self.steps().push(step);
            }
            GraphPattern::Group { inner, variables, aggregates } => {
                self.inner(*inner)?;
                let by: Vec<_> = variables
                    .iter()
                    .map(|variable| self.column(variable))
                    .collect::<Result<_>>()?;
                let aggregates =
                    aggregates.into_iter().map(|(name, aggregate)| self.aggregate(name, aggregate));
                let aggregates = aggregates.collect::<Result<_>>()?;
                self.known =
                    Shape::of(by.iter().filter(|name| !name.contains(' '))).with(&self.key);
                let steps = Vec::new();
                self.select.grouping = Some(Grouping { by, aggregates, steps, reads_clock: false });
            }
            GraphPattern::OrderBy { inner, expression } => {
                self.inner(*inner)?;
                for order in expression {
                    let is_descending = matches!(order, OrderExpression::Desc(_));
                    let (OrderExpression::Asc(by) | OrderExpression::Desc(by)) = order;
                    let by = self.expression(by)?;
                    self.select.order.push((by, is_descending));
                }
            }
            GraphPattern::Project { inner, variables } => {
                self.inner(*inner)?;
                let columns = variables
                    .iter()
                    .map(|variable| self.column(variable))
                    .collect::<Result<_>>()?;
                self.select.columns = Some(columns);
            }
            GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
                self.select.distinct = true;
                self.pattern(*inner)?;
            }
            GraphPattern::Slice { inner, start, length } => {
                (self.select.offset, self.select.limit) = (start, length);
                self.pattern(*inner)?;
            }
            _ => return Err(self.reads_store()),
        }
        Ok(())
    }

    /// Reads a pattern that is not a whole query.
    fn inner(&mut self, pattern: GraphPattern) -> Result<()> {
        self.pattern(pattern)?;
        if self.select.columns.is_some() { Err(self.reads_store()) } else { Ok(()) }
    }

    fn reads_store(&self) -> super::Problem {
        self.node.problem(
            "a stream's ev:select reads its window and no triples, so its { } holds only FILTER and BIND",
            "to read the store, add an ev:hasCondition; to keep a SELECT of the store up to date, use ev:Appear",
        )
    }

    fn steps(&mut self) -> &mut Vec<Step> {
        let Select { steps, grouping, .. } = &mut self.select;
        grouping.as_mut().map_or(steps, |grouping| &mut grouping.steps)
    }

    fn column(&self, variable: &Variable) -> Result<Name> {
        match self.unnamed.get(variable) {
            Some(renamed) => Ok(renamed.as_str().into()),
            None => self.require(variable.as_str()).map(|()| variable.as_str().into()),
        }
    }

    fn require(&self, name: &str) -> Result<()> {
        let known = self.known.require(name, "the window", self.node);
        known.map_err(|problem| match self.select.grouping {
            None => problem,
            Some(_) => self.node.problem(
                format!("nothing can bind ?{name} after the rows are grouped"),
                "list it in GROUP BY, or aggregate it; HAVING cannot see the names that SELECT gives",
            ),
        })
    }

    fn assign(&mut self, variable: Variable) -> Result<Name> {
        let name = variable.as_str();
        if !self.node.text()?.contains(name) {
            // No query can name a variable with a space in it.
            let renamed = Variable::new_unchecked(format!("unnamed {}", self.unnamed.len()));
            return Ok(self.unnamed.entry(variable).or_insert(renamed).as_str().into());
        }
        if self.known.declares(name) {
            let message = format!("?{name} is a field already, so AS cannot assign it");
            return Err(self.node.problem(message, "choose another name"));
        }
        self.known = std::mem::take(&mut self.known).with(&Shape::of([name]));
        Ok(name.into())
    }

    fn expression(&self, mut expression: Expression) -> Result<Expr> {
        let mut parts = vec![Part::Expression(&mut expression)];
        while let Some(mut part) = parts.pop() {
            match &mut part {
                Part::Expression(Expression::Variable(variable) | Expression::Bound(variable)) => {
                    *variable = Variable::new_unchecked(&*self.column(variable)?)
                }
                Part::Expression(_) => {}
                Part::Pattern(_) => return Err(self.reads_store()),
            }
            parts.extend(part.children());
        }
        query::check_functions(self.node, &Usage::of(Part::Expression(&mut expression)))?;
        Ok(Expr::from(expression).with_base(self.base.as_ref()))
    }

    fn aggregate(&mut self, name: Variable, aggregate: AggregateExpression) -> Result<Aggregate> {
        let (function, argument, distinct) = match aggregate {
            AggregateExpression::CountSolutions { distinct } => (Function::Count, None, distinct),
            AggregateExpression::FunctionCall { name, expr, distinct } => {
                (function(name), Some(self.expression(expr)?), distinct)
            }
        };
        let picks = matches!(function, Function::Least | Function::Greatest | Function::Sample);
        Ok(Aggregate { name: self.assign(name)?, function, argument, distinct: distinct && !picks })
    }
}

fn function(name: AggregateFunction) -> Function {
    match name {
        AggregateFunction::Count => Function::Count,
        AggregateFunction::Sum => Function::Sum,
        AggregateFunction::Avg => Function::Average,
        AggregateFunction::Min => Function::Least,
        AggregateFunction::Max => Function::Greatest,
        AggregateFunction::Sample => Function::Sample,
        AggregateFunction::GroupConcat { separator } => {
            Function::Concat { separator: separator.unwrap_or_else(|| " ".into()) }
        }
        AggregateFunction::Custom(iri) => match iri.as_str().strip_prefix(EV) {
            Some("median") => Function::Median,
            name => Function::Deviation { of_sample: name == Some("stddev") },
        },
    }
}
