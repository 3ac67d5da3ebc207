//! Walks the SPARQL algebra.

mod footprint;
mod usage;

use std::collections::BTreeSet;

use oxrdf::{BlankNode, Variable};
use spargebra::Query;
use spargebra::algebra::{
    AggregateExpression, Expression, Function, GraphPattern, OrderExpression,
};
use spargebra::term::TermPattern;

pub use footprint::{Constants, footprint};
pub use usage::Usage;

/// A node of the algebra.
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

    /// The patterns and expressions directly inside this one.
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

/// The variables that a solution of the pattern may bind.
pub fn in_scope(pattern: &GraphPattern) -> BTreeSet<Variable> {
    let mut variables = BTreeSet::new();
    pattern.on_in_scope_variable(|variable| {
        variables.insert(variable.clone());
    });
    variables
}

/// The positions inside a triple term, at any depth, or else the position itself.
pub fn leaves(position: &TermPattern) -> Vec<TermPattern> {
    let TermPattern::Triple(triple) = position else { return vec![position.clone()] };
    [leaves(&triple.subject), vec![triple.predicate.clone().into()], leaves(&triple.object)]
        .concat()
}

/// The pattern of a query of any form, with its solution modifiers.
pub fn pattern_of(query: &mut Query) -> &mut GraphPattern {
    let (Query::Select { pattern, .. }
    | Query::Ask { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }) = query;
    pattern
}

/// A new variable that no query text can name.
pub fn fresh_variable() -> Variable {
    // The label has no leading zeros, and `is_fresh` goes by the length.
    Variable::new_unchecked(format!("{:f>32}", BlankNode::default().as_str()))
}

/// Whether a name looks like that of a variable from [`fresh_variable`].
pub fn is_fresh(name: &str) -> bool {
    name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether each call of a function gives another value.
pub fn is_random(function: &Function) -> bool {
    matches!(function, Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode)
}
