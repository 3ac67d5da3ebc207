//! An expression over fields alone: an `ev:where`, or a `FILTER` of an `ev:match`.

use oxrdf::{Dataset, Literal, Term, Variable};
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};

use super::{Binding, EVALUATOR, Part, bind};
use crate::event::{Miss, Time};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr(pub Expression);

impl Expr {
    /// Gives nothing if the expression raises an error.
    pub fn value(&self, now: Time, lookup: &dyn Fn(&str) -> Binding) -> Option<Term> {
        if let Expression::Variable(variable) = &self.0
            && let Binding::Bound(as_written) = lookup(variable.as_str())
        {
            return Some(as_written.into_term());
        }
        let mut expression = self.0.clone();
        bind(Part::Expression(&mut expression), now, lookup);
        evaluate(expression)
    }

    /// Passes if the expression is true at the time `now`.
    pub fn test(&self, now: Time, lookup: &dyn Fn(&str) -> Binding) -> Result<(), Miss> {
        let mut condition = self.0.clone();
        bind(Part::Expression(&mut condition), now, lookup);
        let [yes, no] = [true, false].map(|flag| Box::new(Literal::from(flag).into()));
        match evaluate(Expression::If(Box::new(condition), yes, no)) {
            Some(truth) if truth == Literal::from(true).into() => Ok(()),
            Some(_) => Err(Miss::FilterFalse),
            None => Err(Miss::ExpressionError),
        }
    }
}

fn evaluate(expression: Expression) -> Option<Term> {
    let variable = Variable::new_unchecked("the value");
    let pattern =
        GraphPattern::Extend { inner: Box::default(), variable: variable.clone(), expression };
    let (query, nothing) =
        (Query::Select { dataset: None, pattern, base_iri: None }, Dataset::new());
    match EVALUATOR.prepare(&query).execute(&nothing).ok()? {
        QueryResults::Solutions(mut rows) => rows.next()?.ok()?.get(&variable).cloned(),
        _ => None,
    }
}
