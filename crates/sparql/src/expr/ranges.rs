//! Tells whether an expression can be true for any value in a range, so that a search can skip that range.
//!
//! This is interval arithmetic. The ends of ranges go through the ordinary operators, each of which is monotonic
//! in each operand among values of one datatype. What is not known to be monotonic may give any value.

use std::sync::LazyLock;

use oxrdf::vocab::xsd;
use oxrdf::{Term, Variable};
use spargebra::algebra::{Expression as E, Function};

use super::Expr;
use crate::algebra::{Part, Usage};
use crate::bind::Binding;
use crate::order::Ranked;
use crate::term::{Miss, Name, Time, Value};

/// How deep an expression is taken apart. That bounds the size of its parts.
const DEPTH: usize = 12;

/// What is known of a value.
#[derive(Clone)]
pub enum Range {
    /// The value, or nothing for a variable that is unbound and for an error.
    Exactly(Option<Value>),
    /// It lies between these, in the order of [`Ranked`]. All three have one datatype, and none is NaN.
    Between(Value, Value),
    Unknown,
}

/// An expression, taken apart as far as its parts can be bounded.
#[derive(Clone, Debug, PartialEq)]
pub struct RangeFilter {
    whole: Expr,
    variables: Vec<Name>,
    form: Form,
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Variable,
    Not(Box<RangeFilter>),
    And(Box<[RangeFilter; 2]>),
    Or(Box<[RangeFilter; 2]>),
    /// Whether it holds if its left operand is less, equal, and greater.
    Compare([bool; 3], Box<[RangeFilter; 2]>),
    Arithmetic(Operator, Box<[RangeFilter; 2]>),
    Abs(Box<RangeFilter>),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessOrEqual,
}

/// The truth values that an expression may have. An error is neither.
struct Truths {
    may_be_true: bool,
    may_be_false: bool,
}

type Ranges<'a> = &'a dyn Fn(&str) -> Range;

impl RangeFilter {
    pub fn new(filter: &Expr) -> Self {
        Self::of(&filter.0, DEPTH)
    }

    fn of(expression: &E, depth: usize) -> Self {
        let one = |inner: &E| Box::new(Self::of(inner, depth - 1));
        let two = |a: &E, b: &E| Box::new([Self::of(a, depth - 1), Self::of(b, depth - 1)]);
        let form = match expression {
            E::Variable(_) => Form::Variable,
            _ if depth == 0 => Form::Other,
            E::Not(inner) => Form::Not(one(inner)),
            E::And(a, b) => Form::And(two(a, b)),
            E::Or(a, b) => Form::Or(two(a, b)),
            E::Equal(a, b) => Form::Compare([false, true, false], two(a, b)),
            E::Less(a, b) => Form::Compare([true, false, false], two(a, b)),
            E::LessOrEqual(a, b) => Form::Compare([true, true, false], two(a, b)),
            E::Greater(a, b) => Form::Compare([false, false, true], two(a, b)),
            E::GreaterOrEqual(a, b) => Form::Compare([false, true, true], two(a, b)),
            E::Add(a, b) => Form::Arithmetic(Operator::Add, two(a, b)),
            E::Subtract(a, b) => Form::Arithmetic(Operator::Subtract, two(a, b)),
            E::Multiply(a, b) => Form::Arithmetic(Operator::Multiply, two(a, b)),
            E::Divide(a, b) => Form::Arithmetic(Operator::Divide, two(a, b)),
            E::FunctionCall(Function::Abs, arguments) if arguments.len() == 1 => {
                Form::Abs(one(&arguments[0]))
            }
            _ => Form::Other,
        };
        let variables = Usage::of(Part::Expression(&mut expression.clone())).read;
        let variables = variables.iter().map(Name::from).collect();
        Self { whole: expression.clone().into(), variables, form }
    }

    /// The variables that the expression reads, in the order of their names.
    pub fn variables(&self) -> &[Name] {
        &self.variables
    }

    /// Is false only if the expression is true for no values within these ranges.
    pub fn may_hold(&self, now: Time, ranges: Ranges<'_>) -> bool {
        self.truths(now, ranges).may_be_true
    }

    fn is_decided(&self, ranges: Ranges<'_>) -> bool {
        self.variables.iter().all(|name| matches!(ranges(name), Range::Exactly(_)))
    }

    fn truths(&self, now: Time, ranges: Ranges<'_>) -> Truths {
        let of = |part: &Self| part.truths(now, ranges);
        let (may_be_true, may_be_false) = match &self.form {
            _ if self.is_decided(ranges) => {
                let result = self.whole.test(now, &|name: &str| ranges(name).binding());
                (result.is_ok(), result == Err(Miss::FilterFalse))
            }
            Form::Not(inner) => {
                let inner = of(inner);
                (inner.may_be_false, inner.may_be_true)
            }
            Form::And(parts) => {
                let [a, b] = parts.each_ref().map(of);
                (a.may_be_true && b.may_be_true, a.may_be_false || b.may_be_false)
            }
            Form::Or(parts) => {
                let [a, b] = parts.each_ref().map(of);
                (a.may_be_true || b.may_be_true, a.may_be_false && b.may_be_false)
            }
            Form::Compare(holds, parts) => {
                let [a, b] = parts.each_ref().map(|part| part.range(now, ranges));
                let orders = possible_orders(&a, &b);
                let may_be = |truth| (0..3).any(|order| orders[order] && holds[order] == truth);
                (may_be(true), may_be(false))
            }
            _ => (true, true),
        };
        Truths { may_be_true, may_be_false }
    }

    fn range(&self, now: Time, ranges: Ranges<'_>) -> Range {
        match &self.form {
            Form::Variable => match ranges(&self.variables[0]) {
                Range::Between(low, high) if !is_ordered(&low) || !is_ordered(&high) => {
                    Range::Unknown
                }
                range => range,
            },
            _ if self.is_decided(ranges) => {
                Range::Exactly(self.whole.value(now, &|name: &str| ranges(name).binding()))
            }
            Form::Arithmetic(operator, parts) => {
                match parts.each_ref().map(|part| part.range(now, ranges)) {
                    [Range::Exactly(None), _] | [_, Range::Exactly(None)] => Range::Exactly(None),
                    [a, b] => arithmetic(*operator, &a, &b).unwrap_or(Range::Unknown),
                }
            }
            Form::Abs(inner) => absolute(&inner.range(now, ranges)).unwrap_or(Range::Unknown),
            _ => Range::Unknown,
        }
    }
}

impl Range {
    fn binding(self) -> Binding {
        if let Self::Exactly(Some(value)) = self { Binding::Bound(value) } else { Binding::Missing }
    }

    fn ends(&self) -> Option<[&Value; 2]> {
        match self {
            Self::Exactly(value) => value.as_ref().map(|value| [value, value]),
            Self::Between(low, high) => Some([low, high]),
            Self::Unknown => None,
        }
    }

    /// The smallest range that has all these values, unless one of them is missing or has no order.
    fn around(values: impl IntoIterator<Item = Option<Value>>) -> Option<Self> {
        let values = values.into_iter().map(|value| value.filter(is_ordered).map(Ranked::from));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        Some(Self::Between(values.iter().min()?.value.clone(), values.iter().max()?.value.clone()))
    }
}

impl Operator {
    fn apply(self, a: &Value, b: &Value) -> Option<Value> {
        static EXPRESSIONS: LazyLock<[Expr; 6]> = LazyLock::new(|| {
            let operand = |name| Box::new(Variable::new_unchecked(name).into());
            [E::Add, E::Subtract, E::Multiply, E::Divide, E::Less, E::LessOrEqual]
                .map(|operator| operator(operand("a"), operand("b")).into())
        });
        let operands = |name: &str| Binding::Bound(if name == "a" { a.clone() } else { b.clone() });
        EXPRESSIONS[self as usize].value(Time::default(), &operands)
    }

    fn holds(self, a: &Value, b: &Value) -> bool {
        self.apply(a, b).is_some_and(|truth| truth.text() == "true")
    }
}

/// Whether comparisons and arithmetic keep the order that [`Ranked`] gives to values like this one.
fn is_ordered(value: &Value) -> bool {
    match value.number() {
        Some(number) => number.double().is_finite(),
        None if value.is_string() || !value.is_literal() => true,
        None => matches!(&*value.term(), Term::Literal(literal)
            if [xsd::DATE_TIME, xsd::DATE, xsd::DAY_TIME_DURATION].contains(&literal.datatype())),
    }
}

/// Whether a value of `a` may be less than, equal to, and greater than one of `b`.
fn possible_orders(a: &Range, b: &Range) -> [bool; 3] {
    if matches!((a, b), (Range::Exactly(None), _) | (_, Range::Exactly(None))) {
        return [false; 3];
    }
    let (Some([a_low, a_high]), Some([b_low, b_high])) = (a.ends(), b.ends()) else {
        return [true; 3];
    };
    // IRIs and blank nodes have no order in SPARQL, but they equal only themselves.
    let is_less = |low: &Value, high: &Value| match low.is_literal() && high.is_literal() {
        true => Operator::Less.holds(low, high),
        false => Ranked::from(low.clone()) < Ranked::from(high.clone()),
    };
    [
        !Operator::LessOrEqual.holds(b_high, a_low),
        !is_less(a_high, b_low) && !is_less(b_high, a_low),
        !Operator::LessOrEqual.holds(a_high, b_low),
    ]
}

/// The extremes of an operation are at the ends of its operands' ranges.
fn arithmetic(operator: Operator, a: &Range, b: &Range) -> Option<Range> {
    let a = a.ends()?;
    let b @ [b_low, b_high] = b.ends()?;
    let zero = Value::from(0);
    let may_be_zero =
        || !Operator::Less.holds(&zero, b_low) && !Operator::Less.holds(b_high, &zero);
    if !a.into_iter().chain(b).all(is_ordered) || (operator == Operator::Divide && may_be_zero()) {
        return None;
    }
    Range::around(a.into_iter().flat_map(|a| b.map(|b| operator.apply(a, b))))
}

fn absolute(range: &Range) -> Option<Range> {
    let ends @ [low, high] = range.ends()?;
    low.number()?;
    // This zero has the datatype of the range.
    let zero = Operator::Subtract.apply(low, low)?;
    let is_negative = |value: &Value| Operator::Less.holds(value, &zero);
    let magnitudes = ends.map(|end| match is_negative(end) {
        true => Operator::Subtract.apply(&zero, end),
        false => Some(end.clone()),
    });
    let crosses_zero = is_negative(low) && !is_negative(high);
    Range::around(magnitudes.into_iter().chain(crosses_zero.then(|| Some(zero.clone()))))
}
