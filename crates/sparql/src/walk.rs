//! Walks the SPARQL algebra.

use std::collections::BTreeSet;

use spargebra::algebra::{
    AggregateExpression, Expression, Function, GraphPattern, OrderExpression,
};

pub enum Part<'a> {
    Pattern(&'a mut GraphPattern),
    Expression(&'a mut Expression),
}

impl<'a> Part<'a> {
    pub fn reborrow(&mut self) -> Part<'_> {
        match self {
            Self::Pattern(pattern) => Part::Pattern(pattern),
            Self::Expression(expression) => Part::Expression(expression),
        }
    }

    pub fn children(self) -> Vec<Part<'a>> {
        match self {
            Self::Pattern(pattern) => of_pattern(pattern),
            Self::Expression(expression) => of_expression(expression),
        }
    }
}

fn of_pattern(pattern: &mut GraphPattern) -> Vec<Part<'_>> {
    use GraphPattern as P;
    use Part::{Expression, Pattern};
    match pattern {
        P::Bgp { .. } | P::Path { .. } | P::Values { .. } => Vec::new(),
        P::Join { left, right }
        | P::Lateral { left, right }
        | P::Union { left, right }
        | P::Minus { left, right } => vec![Pattern(left), Pattern(right)],
        P::LeftJoin { left, right, expression } => [Pattern(left), Pattern(right)]
            .into_iter()
            .chain(expression.as_mut().map(Expression))
            .collect(),
        P::Filter { inner, expr: expression } | P::Extend { inner, expression, .. } => {
            vec![Pattern(inner), Expression(expression)]
        }
        P::Graph { inner, .. }
        | P::Project { inner, .. }
        | P::Distinct { inner }
        | P::Reduced { inner }
        | P::Slice { inner, .. }
        | P::Service { inner, .. } => vec![Pattern(inner)],
        P::OrderBy { inner, expression } => expression
            .iter_mut()
            .map(|(OrderExpression::Asc(key) | OrderExpression::Desc(key))| Expression(key))
            .chain([Pattern(inner)])
            .collect(),
        P::Group { inner, aggregates, .. } => aggregates
            .iter_mut()
            .filter_map(|(_, aggregate)| match aggregate {
                AggregateExpression::FunctionCall { expr, .. } => Some(Expression(expr)),
                AggregateExpression::CountSolutions { .. } => None,
            })
            .chain([Pattern(inner)])
            .collect(),
    }
}

fn of_expression(expression: &mut Expression) -> Vec<Part<'_>> {
    use Expression as E;
    let operands: Vec<&mut Expression> = match expression {
        E::Exists(pattern) => return vec![Part::Pattern(pattern)],
        E::NamedNode(_) | E::Literal(_) | E::Variable(_) | E::Bound(_) => Vec::new(),
        E::UnaryPlus(a) | E::UnaryMinus(a) | E::Not(a) => vec![a],
        E::Or(a, b)
        | E::And(a, b)
        | E::Equal(a, b)
        | E::SameTerm(a, b)
        | E::Greater(a, b)
        | E::GreaterOrEqual(a, b)
        | E::Less(a, b)
        | E::LessOrEqual(a, b)
        | E::Add(a, b)
        | E::Subtract(a, b)
        | E::Multiply(a, b)
        | E::Divide(a, b) => vec![a, b],
        E::If(a, b, c) => vec![a, b, c],
        E::In(a, list) => std::iter::once(&mut **a).chain(list).collect(),
        E::Coalesce(list) | E::FunctionCall(_, list) => list.iter_mut().collect(),
    };
    operands.into_iter().map(Part::Expression).collect()
}

pub fn in_scope(pattern: &GraphPattern) -> BTreeSet<oxrdf::Variable> {
    let mut variables = BTreeSet::new();
    pattern.on_in_scope_variable(|variable| variables.extend([variable.clone()]));
    variables
}

/// What a piece of SPARQL mentions, at any depth.
#[derive(Default)]
pub struct Usage {
    /// Variables that an expression, a projection or a grouping reads.
    pub read: BTreeSet<String>,
    /// Variables that a pattern or `VALUES` binds.
    pub matched: BTreeSet<String>,
    /// Variables that `AS` binds.
    pub assigned: BTreeSet<String>,
    pub functions: Vec<Function>,
    pub exists: bool,
    pub service: bool,
}

impl Usage {
    pub fn of(part: Part<'_>) -> Self {
        let mut usage = Self::default();
        let mut parts = vec![part];
        while let Some(part) = parts.pop() {
            usage.note(&part);
            parts.extend(part.children());
        }
        usage
    }

    /// The variables that are read, and that only pre-binding could bind.
    pub fn free(&self) -> impl Iterator<Item = &str> {
        let free = |name: &&String| !self.matched.contains(*name) && !self.assigned.contains(*name);
        self.read.iter().filter(free).map(String::as_str)
    }

    fn note(&mut self, part: &Part<'_>) {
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
                leaf.on_in_scope_variable(|variable| self.matched.extend([name(variable)]));
            }
            Part::Pattern(P::Extend { variable, .. }) => self.assigned.extend([name(variable)]),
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
