//! An expression over fields alone: an `ev:where`, or a `FILTER` of an `ev:match`.

mod compiled;
mod ranges;

use oxiri::Iri;
use oxrdf::{Dataset, Literal, Term, Variable};
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};

use crate::algebra::{Part, Usage};
use crate::bind::{Binding, bind, term_behind};
use crate::compat::EVALUATOR;
use crate::term::{Fields, Miss, Name, Time, Value};
use compiled::CompiledExpr;
pub use compiled::Demands;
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

impl<F: Fn(&str) -> Binding> Bindings for F {
    #[inline]
    fn with<T>(&self, name: &str, look: impl FnOnce(Option<&Value>) -> T) -> T {
        look(self(name).value().as_ref())
    }

    fn binding(&self, name: &str) -> Binding {
        self(name)
    }
}

/// An expression, with its compiled form, its text, and the base for `IRI()`. Two that differ only in their text are
/// equal.
#[derive(Clone, Debug)]
pub struct Expr(pub Expression, CompiledExpr, Name, Option<Box<Iri<String>>>);

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl From<Expression> for Expr {
    fn from(expression: Expression) -> Self {
        let compiled = (&expression).into();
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
        self.1
            .value(lookup)
            .unwrap_or_else(|_| evaluate(&self.0, self.3.as_deref(), now, lookup).map(Value::new))
    }

    /// Passes if the expression is true at the time `now`.
    #[inline(always)]
    pub fn test(&self, now: Time, lookup: &impl Bindings) -> Result<(), Miss> {
        match self
            .1
            .truth(lookup)
            .unwrap_or_else(|_| truth(&self.0, self.3.as_deref(), now, lookup))
        {
            Some(true) => Ok(()),
            Some(false) => Err(Miss::FilterFalse),
            None => Err(Miss::ExpressionError),
        }
    }

    /// The equalities that the fields must meet for the expression to be true.
    pub fn demands(&self) -> Demands<'_> {
        self.1.demands()
    }

    /// The term, if the expression is nothing else.
    pub fn constant(&self) -> Option<&Value> {
        if let CompiledExpr::Constant(term) = &self.1 { Some(term) } else { None }
    }

    /// The name of the variable, if the expression is nothing else.
    #[inline]
    pub fn field(&self) -> Option<&Name> {
        if let CompiledExpr::Field(name) = &self.1 { Some(name) } else { None }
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

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::algebra::pattern_of;
    use crate::parse_query;
    use crate::parser;

    const TERMS: &str = "0 1 -7 9223372036854775807 '01'^^xsd:int 2.5 0.0 1e0 -2.5e0 1e308 \
        'NaN'^^xsd:double '0.1'^^xsd:float 0.1 'x'^^xsd:integer 'a' 'b' '' 'a'@en <urn:a> <urn:b> true \
        '2026-01-01T00:00:00Z'^^xsd:dateTime 'PT1S'^^xsd:dayTimeDuration";

    fn parse(text: &str) -> Expression {
        let text =
            format!("PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> SELECT ({text} AS ?x) {{}}");
        let mut query = parse_query(&parser(), &text).unwrap();
        let GraphPattern::Project { inner, .. } = pattern_of(&mut query) else { panic!("{text}") };
        let GraphPattern::Extend { expression, .. } = &**inner else { panic!("{text}") };
        expression.clone()
    }

    fn random_text(random: &mut Rng, depth: u8) -> String {
        let operators = ["+", "-", "*", "/", "=", "!=", "<", "<=", ">", ">=", "&&", "||"];
        match random.u8(..if depth == 0 { 4 } else { 12 }) {
            0 | 1 => random.choice(Vec::from_iter(TERMS.split(' '))).unwrap().into(),
            2 | 3 => random.choice(["?a", "?a", "?b", "?b", "?none", "BOUND(?a)"]).unwrap().into(),
            4 => format!("(!{})", random_text(random, depth - 1)),
            5 => {
                let list = Vec::from_iter((0..random.u8(..5)).map(|_| random_text(random, 0)));
                format!("({} IN ({}))", random_text(random, 0), list.join(", "))
            }
            _ => {
                let [a, b] = [(); 2].map(|()| random_text(random, depth - 1));
                format!("({a} {} {b})", random.choice(operators).unwrap())
            }
        }
    }

    #[test]
    fn the_compiled_form_agrees_with_the_evaluator() {
        let mut random = Rng::with_seed(1);
        let mut decided = 0;
        let constant = |text| match parse(text) {
            Expression::NamedNode(iri) => Some(Value::new(iri)),
            Expression::Literal(literal) => Some(Value::new(literal)),
            _ => None,
        };
        let mut values: Vec<_> = TERMS.split(' ').filter_map(constant).collect();
        values.push(Value::new(oxrdf::BlankNode::default()));
        for _ in 0..20_000 {
            let text = random_text(&mut random, 2);
            let [a, b] = [(); 2].map(|()| random.choice(&values));
            let lookup = &|name: &str| {
                Binding::from(if name == "a" { a } else { b.filter(|_| name == "b") })
            };
            let expression = parse(&text);
            let now = Time(0);
            if let Ok(compiled) = CompiledExpr::from(&expression).truth(lookup) {
                assert_eq!(
                    compiled,
                    truth(&expression, None, now, lookup),
                    "{text} of {a:?} and {b:?}"
                );
            }
            decided +=
                usize::from(matches!(CompiledExpr::from(&expression).value(lookup), Ok(Some(_))));
            let plain = evaluate(&expression, None, now, lookup).map(Value::new);
            assert_eq!(
                Expr::from(expression).value(now, lookup),
                plain,
                "{text} of {a:?} and {b:?}"
            );
        }
        assert!(decided > 2_000, "{decided}");
    }

    #[test]
    fn products_and_quotients_are_those_of_the_library_wherever_it_has_one() {
        for (a, b) in TERMS.split(' ').flat_map(|a| TERMS.split(' ').map(move |b| (a, b))) {
            for expression in ["*", "/"].map(|operator| parse(&format!("{a} {operator} {b}"))) {
                let expected = evaluate_closed(expression.clone(), None);
                let got = evaluate(&expression, None, Time(0), &Fields::default());
                // The library gives up on `0 / 2.5`, and beyond 64 bits.
                let is_beyond_it = a.starts_with('0') || [a, b].contains(&"9223372036854775807");
                assert!(got == expected || (expected.is_none() && is_beyond_it), "{expression}");
            }
        }
    }

    #[test]
    fn decimals_with_many_places_multiply_and_zero_divides() {
        for (text, value) in [
            ("1.1 * (100 / 3)", Some("36.666666666666666666")),
            ("ABS(1.1 * (100 / 3))", Some("36.666666666666666666")),
            ("0 / 2.5", Some("0")),
            ("2.5 / 0", None),
            ("-7 * 9223372036854775807", Some("-64563604257983430649")),
        ] {
            let got = Expr::from(parse(text)).value(Time(0), &Fields::default());
            assert_eq!(got.map(|value| value.text()).as_deref(), value, "{text}");
        }
    }
}
