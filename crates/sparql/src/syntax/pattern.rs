//! Group graph patterns, translated as in section 18.2.2 of the standard.

use oxrdf::Variable;
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::GroundTerm;

use super::term::LiteralUse;
use super::triples::{Block, Triples};
use super::{Reader, Result};
use crate::algebra::{Part, Usage, in_scope};

/// The keywords that start an element of a group.
const ELEMENTS: [&str; 8] =
    ["OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "FILTER", "BIND", "VALUES"];

/// A group whose filters are still apart, since those of an `OPTIONAL` are its condition.
#[derive(Default)]
struct Group {
    pattern: GraphPattern,
    filter: Option<Expression>,
}

impl Reader<'_> {
    pub(super) fn group(&mut self) -> Result<GraphPattern> {
        let Group { pattern, filter } = self.group_and_filter()?;
        Ok(match filter {
            Some(expr) => GraphPattern::Filter { expr, inner: pattern.into() },
            None => pattern,
        })
    }

    fn group_and_filter(&mut self) -> Result<Group> {
        self.cursor.open("{")?;
        self.start_label_scope();
        let outer_aggregates = self.aggregates.take();
        let group = if self.keyword("SELECT")? {
            Group { pattern: self.subquery()?, filter: None }
        } else {
            self.elements()?
        };
        self.aggregates = outer_aggregates;
        self.start_label_scope();
        self.cursor.close("}", "")?;
        Ok(group)
    }

    fn elements(&mut self) -> Result<Group> {
        let mut group = Group::default();
        while !self.cursor.sees("}") {
            if self.sees_element() {
                group = self.element(group)?;
                self.cursor.eat(".")?;
            } else {
                group.pattern = join(group.pattern, self.triples_block()?);
            }
        }
        Ok(group)
    }

    fn sees_element(&self) -> bool {
        self.cursor.sees("{") || ELEMENTS.iter().any(|keyword| self.sees_keyword(keyword))
    }

    fn triples_block(&mut self) -> Result<GraphPattern> {
        let mut triples = Triples::new(Block::Pattern);
        let sees_end = |reader: &Self| reader.cursor.sees("}") || reader.sees_element();
        while !sees_end(self) {
            if self.cursor.rest().is_empty() {
                return Err(self.cursor.expected("`}`"));
            }
            self.triples_of_subject(&mut triples)?;
            if !self.cursor.eat(".")? && !sees_end(self) {
                return Err(self.cursor.expected("`.`, `;`, `,` or `}` after the triple"));
            }
        }
        Ok(triples.into_pattern())
    }

    /// Reads an element that is not a block of triples, and adds it to the group.
    fn element(&mut self, Group { pattern, mut filter }: Group) -> Result<Group> {
        let start = self.cursor.offset();
        let pattern = if self.keyword("FILTER")? {
            // A filter does not end the basic graph pattern that it stands in.
            let label_scope = self.label_scope;
            filter = Some(and(filter, self.constraint()?));
            self.label_scope = label_scope;
            pattern
        } else if self.keyword("OPTIONAL")? {
            let Group { pattern: right, filter: expression } = self.group_and_filter()?;
            GraphPattern::LeftJoin { left: pattern.into(), right: right.into(), expression }
        } else if self.keyword("MINUS")? {
            GraphPattern::Minus { left: pattern.into(), right: self.group()?.into() }
        } else if self.keyword("LATERAL")? {
            self.lateral(pattern, start)?
        } else if self.keyword("BIND")? {
            self.bind(pattern)?
        } else if self.keyword("GRAPH")? {
            let name = self.variable_or_iri()?;
            join(pattern, GraphPattern::Graph { name, inner: self.group()?.into() })
        } else if self.keyword("SERVICE")? {
            let silent = self.keyword("SILENT")?;
            let name = self.variable_or_iri()?;
            join(pattern, GraphPattern::Service { name, inner: self.group()?.into(), silent })
        } else if self.keyword("VALUES")? {
            join(pattern, self.values()?)
        } else {
            join(pattern, self.union()?)
        };
        Ok(Group { pattern, filter })
    }

    fn union(&mut self) -> Result<GraphPattern> {
        let mut pattern = self.group()?;
        while self.keyword("UNION")? {
            pattern = GraphPattern::Union { left: pattern.into(), right: self.group()?.into() };
        }
        Ok(pattern)
    }

    fn lateral(&mut self, left: GraphPattern, start: usize) -> Result<GraphPattern> {
        let mut right = self.group()?;
        let assigned = Usage::of(Part::Pattern(&mut right)).assigned;
        let shared = &in_scope(&left) & &in_scope(&right);
        if let Some(variable) = shared.iter().find(|shared| assigned.contains(shared.as_str())) {
            let cause = format!("{variable} is in scope already, so LATERAL cannot assign it");
            return Err(self.cursor.error(start, cause));
        }
        Ok(GraphPattern::Lateral { left: left.into(), right: right.into() })
    }

    fn bind(&mut self, inner: GraphPattern) -> Result<GraphPattern> {
        self.cursor.open("(")?;
        let expression = self.expression()?;
        self.expect_keyword("AS")?;
        let start = self.cursor.offset();
        let variable = self.variable()?;
        let mut is_in_scope = false;
        inner.on_in_scope_variable(|known| is_in_scope |= *known == variable);
        if is_in_scope {
            let cause = format!("{variable} is in scope already, so BIND cannot assign it");
            return Err(self.cursor.error(start, cause));
        }
        self.cursor.close(")", "")?;
        Ok(GraphPattern::Extend { inner: inner.into(), variable, expression })
    }

    /// Reads what follows the keyword `VALUES`.
    pub(super) fn values(&mut self) -> Result<GraphPattern> {
        let has_brackets = !self.sees_variable();
        let variables = if has_brackets { self.value_columns()? } else { vec![self.variable()?] };
        self.cursor.open("{")?;
        self.cursor.is_in_data = true;
        let mut bindings = Vec::new();
        while !self.cursor.sees("}") {
            let row =
                if has_brackets { self.value_row(variables.len())? } else { vec![self.value()?] };
            bindings.push(row);
        }
        self.cursor.is_in_data = false;
        self.cursor.close("}", "")?;
        Ok(GraphPattern::Values { variables, bindings })
    }

    fn value_columns(&mut self) -> Result<Vec<Variable>> {
        self.cursor.open("(")?;
        let mut variables = indexmap::IndexSet::new();
        while self.sees_variable() {
            let start = self.cursor.offset();
            if !variables.insert(self.variable()?) {
                return Err(self.cursor.error(start, "VALUES has this variable twice"));
            }
        }
        self.cursor.close(")", "a variable or ")?;
        Ok(variables.into_iter().collect())
    }

    fn value_row(&mut self, width: usize) -> Result<Vec<Option<GroundTerm>>> {
        let start = self.cursor.offset();
        self.cursor.open("(")?;
        let mut row = Vec::new();
        while !self.cursor.sees(")") {
            row.push(self.value()?);
        }
        self.cursor.close(")", "")?;
        if row.len() != width {
            let cause = format!(
                "this row has {} values, and VALUES has {width} variables; write UNDEF for no value",
                row.len()
            );
            return Err(self.cursor.error(start, cause));
        }
        Ok(row)
    }

    fn value(&mut self) -> Result<Option<GroundTerm>> {
        if self.keyword("UNDEF")? {
            Ok(None)
        } else if self.cursor.sees("<<(") {
            self.ground_triple_term().map(Some)
        } else if let Some(iri) = self.try_iri()? {
            Ok(Some(iri.into()))
        } else if let Some(literal) = self.try_literal(LiteralUse::Evaluated)? {
            Ok(Some(literal.into()))
        } else {
            Err(self.cursor.expected("an IRI, a literal or UNDEF"))
        }
    }
}

pub fn and(earlier: Option<Expression>, next: Expression) -> Expression {
    match earlier {
        Some(earlier) => Expression::And(earlier.into(), next.into()),
        None => next,
    }
}

/// Leaves out an empty pattern, and merges two basic graph patterns.
pub fn join(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    use GraphPattern::Bgp;
    match (left, right) {
        (Bgp { mut patterns }, Bgp { patterns: more }) => {
            patterns.extend(more);
            Bgp { patterns }
        }
        (Bgp { patterns }, other) | (other, Bgp { patterns }) if patterns.is_empty() => other,
        (left, right) => GraphPattern::Join { left: left.into(), right: right.into() },
    }
}
