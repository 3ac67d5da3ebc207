//! The four forms of query, translated as in sections 18.2.4 and 18.2.5 of the standard.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use oxrdf::Variable;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern, OrderExpression, QueryDataset};
use spargebra::term::{NamedNodePattern, TriplePattern};

use super::pattern::{and, join};
use super::triples::Block;
use super::{Reader, Result, SyntaxError, UPDATE_KEYWORDS};
use crate::algebra::{Part, fresh_variable, in_scope};

/// What stands between `SELECT` and the dataset.
#[derive(Default)]
struct Selection {
    distinct: bool,
    reduced: bool,
    /// The list is empty for `*`, and in a query that is not a `SELECT`.
    columns: Vec<Column>,
    /// Where the `*` is.
    star: Option<usize>,
}

struct Column {
    variable: Variable,
    expression: Option<Expression>,
    offset: usize,
}

impl Reader<'_> {
    pub(super) fn query(&mut self) -> Result<Query> {
        self.prologue()?;
        self.cursor.start_operation();
        self.aggregates = Some(Vec::new());
        let base_iri = Some(self.declared.base.clone());
        let query = if self.keyword("SELECT")? {
            let selection = self.selection()?;
            let dataset = self.dataset("FROM")?;
            let pattern = self.where_clause()?;
            Query::Select { dataset, pattern: self.modifiers(pattern, selection)?, base_iri }
        } else if self.keyword("ASK")? {
            let dataset = self.dataset("FROM")?;
            let pattern = self.where_clause()?;
            Query::Ask {
                dataset,
                pattern: self.modifiers(pattern, Selection::default())?,
                base_iri,
            }
        } else if self.keyword("CONSTRUCT")? {
            let (template, dataset, pattern) = self.construct()?;
            let pattern = self.modifiers(pattern, Selection::default())?;
            Query::Construct { template, dataset, pattern, base_iri }
        } else if self.keyword("DESCRIBE")? {
            let selection = self.described()?;
            let dataset = self.dataset("FROM")?;
            let has_where = self.cursor.sees("{") || self.sees_keyword("WHERE");
            let pattern = if has_where { self.where_clause()? } else { GraphPattern::default() };
            Query::Describe { dataset, pattern: self.modifiers(pattern, selection)?, base_iri }
        } else if let Some(verb) = UPDATE_KEYWORDS.into_iter().find(|verb| self.sees_keyword(verb))
        {
            return Err(SyntaxError::Update(verb));
        } else {
            return Err(self.cursor.expected("SELECT, ASK, CONSTRUCT or DESCRIBE"));
        };
        if !self.cursor.rest().is_empty() {
            return Err(self.cursor.expected("the end of the query"));
        }
        Ok(query)
    }

    /// Reads what follows the `SELECT` of a subquery.
    pub(super) fn subquery(&mut self) -> Result<GraphPattern> {
        self.aggregates = Some(Vec::new());
        let selection = self.selection()?;
        let pattern = self.where_clause()?;
        self.modifiers(pattern, selection)
    }

    fn selection(&mut self) -> Result<Selection> {
        let distinct = self.keyword("DISTINCT")?;
        let reduced = !distinct && self.keyword("REDUCED")?;
        let mut selection = Selection { distinct, reduced, ..Selection::default() };
        let offset = self.cursor.offset();
        if self.cursor.eat("*")? {
            return Ok(Selection { star: Some(offset), ..selection });
        }
        while self.sees_variable() || self.cursor.sees("(") {
            let offset = self.cursor.offset();
            selection.columns.push(match self.try_variable()? {
                Some(variable) => Column { variable, expression: None, offset },
                None => {
                    self.cursor.open("(")?;
                    let expression = Some(self.expression()?);
                    self.expect_keyword("AS")?;
                    let variable = self.variable()?;
                    self.cursor.close(")", "")?;
                    Column { variable, expression, offset }
                }
            });
        }
        if selection.columns.is_empty() {
            return Err(self.cursor.expected("`*`, a variable or `(expression AS ?name)`"));
        }
        Ok(selection)
    }

    fn described(&mut self) -> Result<Selection> {
        let mut selection = Selection::default();
        let mut has_more = !self.cursor.eat("*")?;
        while has_more {
            let offset = self.cursor.offset();
            selection.columns.push(match self.variable_or_iri()? {
                NamedNodePattern::Variable(variable) => {
                    Column { variable, expression: None, offset }
                }
                NamedNodePattern::NamedNode(iri) => {
                    Column { variable: fresh_variable(), expression: Some(iri.into()), offset }
                }
            });
            has_more = self.sees_variable() || self.cursor.sees("<") || self.sees_declared_name();
        }
        Ok(selection)
    }

    fn construct(&mut self) -> Result<(Vec<TriplePattern>, Option<QueryDataset>, GraphPattern)> {
        if self.cursor.sees("{") {
            let template = self.construct_template()?;
            // The template's blank nodes are new ones, and have nothing to do with the pattern's.
            self.labels.clear();
            return Ok((template, self.dataset("FROM")?, self.where_clause()?));
        }
        let dataset = self.dataset("FROM")?;
        if !self.keyword("WHERE")? {
            return Err(self.cursor.expected("`{` or WHERE"));
        }
        let template = self.construct_template()?;
        Ok((template.clone(), dataset, GraphPattern::Bgp { patterns: template }))
    }

    fn construct_template(&mut self) -> Result<Vec<TriplePattern>> {
        self.cursor.open("{")?;
        self.cursor.is_in_data = true;
        let template = self.triples_template(Block::Template)?;
        self.cursor.is_in_data = false;
        self.cursor.close("}", "a triple or ")?;
        Ok(template)
    }

    /// Reads the clauses that start with `FROM`, or with `USING`.
    pub(super) fn dataset(&mut self, keyword: &str) -> Result<Option<QueryDataset>> {
        let mut default = Vec::new();
        let mut named = Vec::new();
        while self.keyword(keyword)? {
            let graphs = if self.keyword("NAMED")? { &mut named } else { &mut default };
            graphs.push(self.iri()?);
        }
        let is_given = !default.is_empty() || !named.is_empty();
        Ok(is_given.then_some(QueryDataset { default, named: Some(named) }))
    }

    fn where_clause(&mut self) -> Result<GraphPattern> {
        if !self.keyword("WHERE")? && !self.cursor.sees("{") {
            return Err(self.cursor.expected("WHERE or `{`"));
        }
        self.group()
    }

    /// Reads all that follows the `WHERE` clause, and applies it and the selection to the pattern.
    fn modifiers(
        &mut self,
        mut pattern: GraphPattern,
        selection: Selection,
    ) -> Result<GraphPattern> {
        let keys = self.group_by(&mut pattern)?;
        let having = self.having()?;
        let order = self.order_by()?;
        let slice = self.slice()?;
        let aggregates = self.aggregates.take().unwrap_or_default();
        let is_grouped = !keys.is_empty() || !aggregates.is_empty();
        if is_grouped {
            pattern = GraphPattern::Group { inner: pattern.into(), variables: keys, aggregates };
        }
        if let Some(expr) = having {
            pattern = GraphPattern::Filter { expr, inner: pattern.into() };
        }
        if self.keyword("VALUES")? {
            pattern = join(pattern, self.values()?);
        }
        if let Some(star) = selection.star.filter(|_| is_grouped) {
            return Err(self
                .cursor
                .error(star, "SELECT * cannot go with GROUP BY or an aggregate"));
        }
        let variables = self.project(&mut pattern, selection.columns, is_grouped)?;
        if !order.is_empty() {
            pattern = GraphPattern::OrderBy { inner: pattern.into(), expression: order };
        }
        pattern = GraphPattern::Project { inner: pattern.into(), variables };
        if selection.distinct {
            pattern = GraphPattern::Distinct { inner: pattern.into() };
        } else if selection.reduced {
            pattern = GraphPattern::Reduced { inner: pattern.into() };
        }
        Ok(match slice {
            (None, None) => pattern,
            (start, length) => {
                GraphPattern::Slice { inner: pattern.into(), start: start.unwrap_or(0), length }
            }
        })
    }

    /// Extends the pattern by the computed columns, and gives the variables to project.
    fn project(
        &self,
        pattern: &mut GraphPattern,
        columns: Vec<Column>,
        is_grouped: bool,
    ) -> Result<Vec<Variable>> {
        let mut visible = in_scope(pattern);
        if columns.is_empty() {
            let mut all = Vec::from_iter(visible);
            all.sort_by_key(|variable| self.variables.get_index_of(variable.as_str()));
            return Ok(all);
        }
        let mut projected = IndexSet::new();
        for Column { variable, expression, offset } in columns {
            let mut read = expression.clone().unwrap_or_else(|| variable.clone().into());
            if is_grouped && let Some(ungrouped) = first_outside(&mut read, &visible) {
                let cause = format!(
                    "{ungrouped} is selected beside an aggregate, so it must be listed in GROUP BY"
                );
                return Err(self.cursor.error(offset, cause));
            }
            if let Some(expression) = expression {
                if projected.contains(&variable) || !visible.insert(variable.clone()) {
                    let cause = format!("{variable} is in scope already, so AS cannot assign it");
                    return Err(self.cursor.error(offset, cause));
                }
                extend(pattern, variable.clone(), expression);
            }
            projected.insert(variable);
        }
        Ok(projected.into_iter().collect())
    }

    /// Extends the pattern by the computed keys, and gives the variables of all keys.
    fn group_by(&mut self, pattern: &mut GraphPattern) -> Result<Vec<Variable>> {
        let mut keys = Vec::new();
        if !self.keyword("GROUP")? {
            return Ok(keys);
        }
        self.expect_keyword("BY")?;
        let aggregates = self.aggregates.take();
        while let Some((expression, name)) = self.group_key()? {
            keys.push(match (expression, name) {
                (Expression::Variable(variable), None) => variable,
                (Expression::Variable(variable), Some(name)) if variable == name => variable,
                (expression, name) => {
                    let variable = name.unwrap_or_else(fresh_variable);
                    extend(pattern, variable.clone(), expression);
                    variable
                }
            });
        }
        self.aggregates = aggregates;
        if keys.is_empty() {
            return Err(self.cursor.expected("a variable or an expression to group by"));
        }
        Ok(keys)
    }

    fn group_key(&mut self) -> Result<Option<(Expression, Option<Variable>)>> {
        if !self.cursor.sees("(") {
            return Ok(self.variable_or_constraint()?.map(|expression| (expression, None)));
        }
        self.cursor.open("(")?;
        let expression = self.expression()?;
        let name = if self.keyword("AS")? { Some(self.variable()?) } else { None };
        self.cursor.close(")", "an operator, AS or ")?;
        Ok(Some((expression, name)))
    }

    fn variable_or_constraint(&mut self) -> Result<Option<Expression>> {
        match self.try_variable()? {
            Some(variable) => Ok(Some(variable.into())),
            None => self.try_constraint(),
        }
    }

    fn having(&mut self) -> Result<Option<Expression>> {
        if !self.keyword("HAVING")? {
            return Ok(None);
        }
        let mut condition = self.constraint()?;
        while let Some(next) = self.try_constraint()? {
            condition = and(Some(condition), next);
        }
        Ok(Some(condition))
    }

    fn order_by(&mut self) -> Result<Vec<OrderExpression>> {
        let mut keys = Vec::new();
        if !self.keyword("ORDER")? {
            return Ok(keys);
        }
        self.expect_keyword("BY")?;
        loop {
            if self.keyword("ASC")? {
                keys.push(OrderExpression::Asc(self.bracketed()?));
            } else if self.keyword("DESC")? {
                keys.push(OrderExpression::Desc(self.bracketed()?));
            } else if let Some(key) = self.variable_or_constraint()? {
                keys.push(OrderExpression::Asc(key));
            } else if keys.is_empty() {
                return Err(self.cursor.expected("a variable or an expression to order by"));
            } else {
                return Ok(keys);
            }
        }
    }

    /// The offset and the limit, which may come in either order.
    fn slice(&mut self) -> Result<(Option<usize>, Option<usize>)> {
        let first_limit = self.count_after("LIMIT")?;
        let offset = self.count_after("OFFSET")?;
        let limit = if first_limit.is_some() { first_limit } else { self.count_after("LIMIT")? };
        Ok((offset, limit))
    }

    fn count_after(&mut self, keyword: &str) -> Result<Option<usize>> {
        if !self.keyword(keyword)? {
            return Ok(None);
        }
        let rest = self.cursor.rest();
        let digits = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        if digits.is_empty() {
            return Err(self.cursor.expected("a whole number"));
        }
        self.cursor.advance(digits.len())?;
        // No result has this many rows, and an offset and a limit must still add up.
        let most = usize::MAX / 2;
        Ok(Some(digits.parse().unwrap_or(most).min(most)))
    }
}

fn extend(pattern: &mut GraphPattern, variable: Variable, expression: Expression) {
    let inner = Box::new(std::mem::take(pattern));
    *pattern = GraphPattern::Extend { inner, variable, expression };
}

/// A variable that the expression needs a value of, and that is not among `visible`.
fn first_outside(expression: &mut Expression, visible: &BTreeSet<Variable>) -> Option<Variable> {
    match expression {
        Expression::Variable(variable) => (!visible.contains(variable)).then(|| variable.clone()),
        Expression::Coalesce(_) => None,
        _ => Part::Expression(expression).children().into_iter().find_map(|child| match child {
            Part::Expression(operand) => first_outside(operand, visible),
            Part::Pattern(_) => None,
        }),
    }
}
