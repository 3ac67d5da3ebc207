//! Compiles expressions, where the evaluator would plan a query for each use.

use std::cmp::Ordering;

use oxiri::Iri;
use oxrdf::Literal;
use smallvec::SmallVec;
use spargebra::algebra::{Expression as E, Function};

use super::{Bindings, functions};
use crate::bind::USER;
use crate::compat::function::{compare, is_known_function};
use crate::term::{Name, Operator, Time, Value};

/// What an expression is evaluated with.
pub struct Context<'a, B> {
    pub bindings: &'a B,
    pub now: Time,
    /// The base for `IRI()`.
    pub base: Option<&'a Iri<String>>,
}

/// Alternatives, of which one must be met. Each lists the fields that must equal a constant.
pub type Demands<'e> = Vec<Vec<(&'e Name, &'e Value)>>;

/// Its value is nothing for an error in the sense of SPARQL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CompiledExpr {
    Constant(Value),
    Field(Name),
    Bound(Name),
    Not(Box<Self>),
    /// `&&` with `false`, or `||` with `true`. One operand of that value decides the result, even
    /// if the other is an error.
    Logical(bool, Box<[Self; 2]>),
    Compare(Comparison, Box<[Self; 2]>),
    /// A comparison of a field with a constant, which is the commonest filter.
    CompareField(Name, Comparison, Value),
    Arithmetic(Operator, Box<[Self; 2]>),
    /// A unary `+` or `-`.
    Sign(&'static str, Box<Self>),
    SameTerm(Box<[Self; 2]>),
    In(Box<Self>, Vec<Self>),
    If(Box<[Self; 3]>),
    Coalesce(Vec<Self>),
    Now,
    /// A call of a function that gives a truth value, and of any other.
    Test(Function, Vec<Self>),
    Call(Function, Vec<Self>),
}

/// Whether the comparison holds if its left operand is less, equal, and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison([bool; 3]);

const EQUAL: Comparison = Comparison([false, true, false]);

impl CompiledExpr {
    /// Gives nothing for an expression with `EXISTS` or an unknown function.
    pub fn new(expression: &E) -> Option<Self> {
        let boxed = |inner: &E| Self::new(inner).map(Box::new);
        let pair = |a: &E, b: &E| Some(Box::new([Self::new(a)?, Self::new(b)?]));
        let list = |all: &[E]| all.iter().map(Self::new).collect::<Option<Vec<_>>>();
        let compare = |a, [less, equal, greater]: [bool; 3], b| {
            Some(match *pair(a, b)? {
                [Self::Field(name), Self::Constant(constant)] => {
                    Self::CompareField(name, Comparison([less, equal, greater]), constant)
                }
                [Self::Constant(constant), Self::Field(name)] => {
                    Self::CompareField(name, Comparison([greater, equal, less]), constant)
                }
                operands => Self::Compare(Comparison([less, equal, greater]), operands.into()),
            })
        };
        Some(match expression {
            E::NamedNode(iri) => Self::Constant(Value::new(iri.clone())),
            E::Literal(literal) => Self::Constant(Value::new(literal.clone())),
            E::Variable(variable) => Self::Field(variable.as_str().into()),
            E::Bound(variable) => Self::Bound(variable.as_str().into()),
            E::Not(inner) => Self::Not(boxed(inner)?),
            E::And(a, b) => Self::Logical(false, pair(a, b)?),
            E::Or(a, b) => Self::Logical(true, pair(a, b)?),
            E::In(_, list) if list.is_empty() => Self::Constant(flag(false)),
            // Comparisons tell their demands. They are joined in halves, so that a long list makes no deep tree.
            E::In(field, list) if matches!(**field, E::Variable(_)) => {
                match list.split_at(list.len() / 2) {
                    ([], only) => compare(field, EQUAL.0, &only[0])?,
                    (a, b) => {
                        let [a, b] = [a, b].map(|half| E::In(field.clone(), half.to_vec()));
                        Self::Logical(true, pair(&a, &b)?)
                    }
                }
            }
            E::In(wanted, members) => Self::In(boxed(wanted)?, list(members)?),
            E::Less(a, b) => compare(a, [true, false, false], b)?,
            E::LessOrEqual(a, b) => compare(a, [true, true, false], b)?,
            E::Equal(a, b) => compare(a, EQUAL.0, b)?,
            E::GreaterOrEqual(a, b) => compare(a, [false, true, true], b)?,
            E::Greater(a, b) => compare(a, [false, false, true], b)?,
            E::SameTerm(a, b) => Self::SameTerm(pair(a, b)?),
            E::Add(a, b) => Self::Arithmetic(Operator::Add, pair(a, b)?),
            E::Subtract(a, b) => Self::Arithmetic(Operator::Subtract, pair(a, b)?),
            E::Multiply(a, b) => Self::Arithmetic(Operator::Multiply, pair(a, b)?),
            E::Divide(a, b) => Self::Arithmetic(Operator::Divide, pair(a, b)?),
            E::UnaryPlus(inner) => Self::Sign("+", boxed(inner)?),
            E::UnaryMinus(inner) => Self::Sign("-", boxed(inner)?),
            E::If(a, b, c) => Self::If(Box::new([Self::new(a)?, Self::new(b)?, Self::new(c)?])),
            E::Coalesce(choices) => Self::Coalesce(list(choices)?),
            E::FunctionCall(Function::Now, _) => Self::Now,
            E::FunctionCall(Function::Custom(iri), _) if iri.as_str() == USER => {
                Self::Field(USER.into())
            }
            E::FunctionCall(Function::Custom(iri), _) if !is_known_function(iri.as_ref()) => {
                return None;
            }
            E::FunctionCall(function, operands) if functions::is_test(function) => {
                Self::Test(function.clone(), list(operands)?)
            }
            E::FunctionCall(function, operands) => Self::Call(function.clone(), list(operands)?),
            E::Exists(_) => return None,
        })
    }

    #[inline(always)]
    pub fn value(&self, context: &Context<'_, impl Bindings>) -> Option<Value> {
        match self {
            Self::Field(name) => context.bindings.with(name, |value| value.cloned()),
            Self::Constant(value) => Some(value.clone()),
            _ => self.compute(context),
        }
    }

    fn compute(&self, context: &Context<'_, impl Bindings>) -> Option<Value> {
        match self {
            Self::Arithmetic(operator, operands) => {
                arithmetic(operands[0].value(context)?, *operator, operands[1].value(context)?)
            }
            Self::Sign(sign, operand) => {
                functions::operation(sign, &[operand.value(context)?.lend().get()])
            }
            Self::If(parts) => parts[if parts[0].truth(context)? { 1 } else { 2 }].value(context),
            Self::Coalesce(choices) => choices.iter().find_map(|choice| choice.value(context)),
            Self::Now => Some(Value::new(context.now.literal())),
            Self::Call(function, operands) => with_values(operands, context, |values| {
                functions::apply(function, values, context.base)
            }),
            _ => self.truth(context).map(flag),
        }
    }

    /// The effective boolean value.
    #[inline]
    pub fn truth(&self, context: &Context<'_, impl Bindings>) -> Option<bool> {
        let Self::CompareField(name, comparison, constant) = self else {
            return self.compound_truth(context);
        };
        context.bindings.with(name, |value| comparison.holds(value?, constant))
    }

    fn compound_truth(&self, context: &Context<'_, impl Bindings>) -> Option<bool> {
        match self {
            Self::Logical(decisive, operands) => match operands[0].truth(context) {
                first if first == Some(*decisive) => first,
                first => operands[1]
                    .truth(context)
                    .filter(|second| second == decisive || first.is_some()),
            },
            Self::Not(inner) => inner.truth(context).map(|flag| !flag),
            Self::Bound(name) => Some(context.bindings.with(name, |value| value.is_some())),
            Self::Compare(comparison, operands) => {
                comparison.holds(&operands[0].value(context)?, &operands[1].value(context)?)
            }
            Self::SameTerm(operands) => {
                Some(operands[0].value(context)? == operands[1].value(context)?)
            }
            Self::In(wanted, members) => {
                let wanted = wanted.value(context)?;
                let mut result = Some(false);
                for member in members {
                    match member.value(context).and_then(|member| EQUAL.holds(&wanted, &member)) {
                        Some(true) => return Some(true),
                        Some(false) => {}
                        None => result = None,
                    }
                }
                result
            }
            Self::Test(function, operands) => {
                with_values(operands, context, |values| functions::test(function, values))
            }
            _ => compare::effective_boolean_value(self.value(context)?.lend().get()),
        }
    }

    /// The equalities that the fields must meet for the expression to be true.
    pub fn demands(&self) -> Demands<'_> {
        match self {
            Self::CompareField(name, EQUAL, constant) => vec![vec![(name, constant)]],
            Self::Logical(true, operands) => operands.iter().flat_map(Self::demands).collect(),
            Self::Logical(false, operands) => {
                let mut sides = operands.each_ref().map(Self::demands);
                sides.sort_by_key(Vec::len);
                let [few, mut many] = sides;
                // The product of both lists could be too long, so the shorter one counts only if it
                // has a single alternative.
                if let [only] = &few[..] {
                    for alternative in &mut many {
                        alternative.extend(only);
                    }
                }
                many
            }
            _ => vec![Vec::new()],
        }
    }
}

fn flag(holds: bool) -> Value {
    Value::new(Literal::from(holds))
}

#[inline]
fn with_values<T>(
    operands: &[CompiledExpr],
    context: &Context<'_, impl Bindings>,
    work: impl FnOnce(&[Value]) -> Option<T>,
) -> Option<T> {
    match operands {
        [only] => work(&[only.value(context)?]),
        [first, second] => work(&[first.value(context)?, second.value(context)?]),
        _ => {
            let values = operands.iter().map(|operand| operand.value(context));
            work(&values.collect::<Option<SmallVec<[_; 4]>>>()?)
        }
    }
}

/// What overflows a word is computed with more digits, and dates and durations are computed from their text.
fn arithmetic(a: Value, operator: Operator, b: Value) -> Option<Value> {
    if let Some(result) = a.number().zip(b.number()).and_then(|(a, b)| a.apply(operator, b)) {
        return Some(result.into());
    }
    functions::with_terms(&[a, b], |terms| functions::operation(operator.sign(), terms))
}

impl Comparison {
    #[inline]
    fn holds(self, a: &Value, b: &Value) -> Option<bool> {
        let order = match a.integer().zip(b.integer()) {
            Some((a, b)) => Some(a.cmp(&b)),
            None => self.order(a, b),
        };
        order.map_or_else(|| self.holds_for_terms(a, b), |order| Some(self.allows(order)))
    }

    #[inline]
    fn allows(self, order: Ordering) -> bool {
        self.0[(order as isize + 1) as usize]
    }

    #[inline(never)]
    fn holds_for_terms(self, a: &Value, b: &Value) -> Option<bool> {
        let [a, b] = [a.lend(), b.lend()];
        match self {
            EQUAL => compare::equals(a.get(), b.get()),
            _ => Some(compare::order(a.get(), b.get())?.is_some_and(|order| self.allows(order))),
        }
    }

    /// The order of the commonest values. For `=`, any order stands for terms that differ.
    #[inline]
    fn order(self, a: &Value, b: &Value) -> Option<Ordering> {
        let is_plain = |value: &Value| value.is_named_node() || value.is_blank_node();
        if self == EQUAL && ((a.is_string() && b.is_string()) || is_plain(a) || is_plain(b)) {
            return Some(if a == b { Ordering::Equal } else { Ordering::Less });
        }
        a.number()?.compare(b.number()?)
    }
}
