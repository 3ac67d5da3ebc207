//! An expression over fields alone: an `ev:where`, or a `FILTER` of an `ev:match`.

mod compiled;
mod error;
mod functions;
mod ranges;
#[cfg(test)]
mod tests;

use oxiri::Iri;
use oxrdf::{Dataset, Literal, Term, Variable};
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};

use crate::algebra::{Part, Usage};
use crate::bind::{Binding, bind, term_behind};
use crate::compat::EVALUATOR;
use crate::term::{Fields, Miss, Name, Time, Value};
pub use compiled::Demands;
use compiled::{CompiledExpr, Context};
pub use ranges::{Range, RangeFilter};

/// What the variables of an expression stand for.
pub trait Bindings {
    /// Calls `look` with the value of a variable, which is not copied where that can be avoided.
    fn with<T>(&self, name: &str, look: impl FnOnce(Option<&Value>) -> T) -> T;

    fn binding(&self, name: &str) -> Binding {
        self.with(name, |value| value.into())
    }
}

impl Bindings for Fields {
    #[inline]
    fn with<T>(&self, name: &str, look: impl FnOnce(Option<&Value>) -> T) -> T {
        look(self.get(name))
    }
}

/// A field of the first hides that of the second.
impl Bindings for [&Fields; 2] {
    #[inline]
    fn with<T>(&self, name: &str, look: impl FnOnce(Option<&Value>) -> T) -> T {
        look(self[0].get(name).or_else(|| self[1].get(name)))
    }
}

impl<F: Fn(&str) -> Binding> Bindings for F {
    #[inline]
    fn with<T>(&self, name: &str, look: impl FnOnce(Option<&Value>) -> T) -> T {
        look(self(name).value().as_ref())
    }

    fn binding(&self, name: &str) -> Binding {
        self(name)
    }
}

/// An expression, with its compiled form if it has one, its text, and the base for `IRI()`. Two that differ only in their text are
/// equal.
#[derive(Clone, Debug)]
pub struct Expr(pub Expression, Option<CompiledExpr>, Name, Option<Box<Iri<String>>>);

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && self.3 == other.3
    }
}

impl From<Expression> for Expr {
    fn from(expression: Expression) -> Self {
        let compiled = CompiledExpr::new(&expression);
        Self(expression, compiled, Name::new(), None)
    }
}

impl Expr {
    /// Keeps the text that the expression was parsed from.
    pub fn written_as(self, text: &str) -> Self {
        Self(self.0, self.1, text.into(), self.3)
    }

    pub fn with_base(mut self, base: Option<&Iri<String>>) -> Self {
        if Usage::of(Part::Expression(&mut self.0)).functions.contains(&Function::Iri) {
            self.3 = base.cloned().map(Box::new);
        }
        self
    }

    /// The text of the expression. It is empty unless a rule has the expression as a literal of its
    /// own.
    #[inline]
    pub fn text(&self) -> &str {
        &self.2
    }

    /// The value at the time `now`, or nothing if the expression raises an error.
    #[inline(always)]
    pub fn value(&self, now: Time, lookup: &impl Bindings) -> Option<Value> {
        let base = self.3.as_deref();
        match &self.1 {
            Some(compiled) => compiled.value(&Context { bindings: lookup, now, base }),
            None => evaluate(&self.0, base, now, lookup).map(Value::new),
        }
    }

    /// Passes if the expression is true at the time `now`.
    #[inline(always)]
    pub fn test(&self, now: Time, lookup: &impl Bindings) -> Result<(), Miss> {
        let base = self.3.as_deref();
        let truth = match &self.1 {
            Some(compiled) => compiled.truth(&Context { bindings: lookup, now, base }),
            None => truth(&self.0, base, now, lookup),
        };
        match truth {
            Some(true) => Ok(()),
            Some(false) => Err(Miss::FilterFalse),
            None => Err(Miss::ExpressionError),
        }
    }

    /// The equalities that the fields must meet for the expression to be true.
    pub fn demands(&self) -> Demands<'_> {
        self.1.as_ref().map_or(vec![Vec::new()], CompiledExpr::demands)
    }

    /// The term, if the expression is nothing else.
    pub fn constant(&self) -> Option<&Value> {
        if let Some(CompiledExpr::Constant(term)) = &self.1 { Some(term) } else { None }
    }

    /// The name of the variable, if the expression is nothing else.
    #[inline]
    pub fn field(&self) -> Option<&Name> {
        if let Some(CompiledExpr::Field(name)) = &self.1 { Some(name) } else { None }
    }
}

#[cold]
fn truth(
    condition: &Expression,
    base: Option<&Iri<String>>,
    now: Time,
    lookup: &impl Bindings,
) -> Option<bool> {
    let [yes, no] = [true, false].map(|flag| Box::new(Literal::from(flag).into()));
    let truth = evaluate(&Expression::If(Box::new(condition.clone()), yes, no), base, now, lookup)?;
    Some(truth == Literal::from(true).into())
}

#[cold]
fn evaluate(
    expression: &Expression,
    base: Option<&Iri<String>>,
    now: Time,
    lookup: &impl Bindings,
) -> Option<Term> {
    let mut expression = expression.clone();
    bind(Part::Expression(&mut expression), now, &|name| lookup.binding(name));
    evaluate_closed(expression, base).map(term_behind)
}

/// Evaluates an expression that has no variables left.
fn evaluate_closed(expression: Expression, base: Option<&Iri<String>>) -> Option<Term> {
    let variable = Variable::new_unchecked("the value");
    let pattern =
        GraphPattern::Extend { inner: Box::default(), variable: variable.clone(), expression };
    let query = Query::Select { dataset: None, pattern, base_iri: base.cloned() };
    let nothing = Dataset::new();
    match EVALUATOR.prepare(&query).execute(&nothing).ok()? {
        QueryResults::Solutions(mut rows) => rows.next()?.ok()?.get(&variable).cloned(),
        _ => None,
    }
}
