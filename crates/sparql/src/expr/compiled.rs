//! Compiles the commonest expressions, where the evaluator would plan a query for each use.

use std::cmp::Ordering;

use oxrdf::Literal;
use spargebra::algebra::Expression as E;

use super::Bindings;
use crate::term::{Name, Operator, Value};

/// The expression, or these values of its operands, need the general evaluator.
pub struct NeedsEvaluator;

/// `Ok(None)` is an error in the sense of SPARQL.
type Evaluated<T> = Result<Option<T>, NeedsEvaluator>;

/// Alternatives, of which one must be met. Each lists the fields that must equal a constant.
pub type Demands<'e> = Vec<Vec<(&'e Name, &'e Value)>>;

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
    NotCompiled,
}

/// Whether the comparison holds if its left operand is less, equal, and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison([bool; 3]);

const EQUAL: Comparison = Comparison([false, true, false]);

impl From<&E> for CompiledExpr {
    fn from(expression: &E) -> Self {
        let pair = |a: &E, b: &E| Box::new([a.into(), b.into()]);
        let compare = |a, [less, equal, greater]: [bool; 3], b| match *pair(a, b) {
            [Self::Field(name), Self::Constant(constant)] => {
                Self::CompareField(name, Comparison([less, equal, greater]), constant)
            }
            [Self::Constant(constant), Self::Field(name)] => {
                Self::CompareField(name, Comparison([greater, equal, less]), constant)
            }
            operands => Self::Compare(Comparison([less, equal, greater]), operands.into()),
        };
        match expression {
            E::NamedNode(iri) => Self::Constant(Value::new(iri.clone())),
            E::Literal(literal) => Self::Constant(Value::new(literal.clone())),
            E::Variable(variable) => Self::Field(variable.as_str().into()),
            E::Bound(variable) => Self::Bound(variable.as_str().into()),
            E::Not(inner) => Self::Not(Box::new((&**inner).into())),
            E::And(a, b) => Self::Logical(false, pair(a, b)),
            E::Or(a, b) => Self::Logical(true, pair(a, b)),
            E::In(field, list) if matches!(**field, E::Variable(_)) && !list.is_empty() => {
                // In halves, so that a long list makes no deep tree.
                match list.split_at(list.len() / 2) {
                    ([], only) => compare(field, EQUAL.0, &only[0]),
                    (a, b) => {
                        let [a, b] = [a, b].map(|half| E::In(field.clone(), half.to_vec()));
                        Self::Logical(true, pair(&a, &b))
                    }
                }
            }
            E::Less(a, b) => compare(a, [true, false, false], b),
            E::LessOrEqual(a, b) => compare(a, [true, true, false], b),
            E::Equal(a, b) => compare(a, EQUAL.0, b),
            E::GreaterOrEqual(a, b) => compare(a, [false, true, true], b),
            E::Greater(a, b) => compare(a, [false, false, true], b),
            E::Add(a, b) => Self::Arithmetic(Operator::Add, pair(a, b)),
            E::Subtract(a, b) => Self::Arithmetic(Operator::Subtract, pair(a, b)),
            E::Multiply(a, b) => Self::Arithmetic(Operator::Multiply, pair(a, b)),
            E::Divide(a, b) => Self::Arithmetic(Operator::Divide, pair(a, b)),
            _ => Self::NotCompiled,
        }
    }
}

impl CompiledExpr {
    #[inline(always)]
    pub fn value(&self, lookup: &impl Bindings) -> Evaluated<Value> {
        match self {
            Self::Field(name) => Ok(lookup.with(name, |value| value.cloned())),
            _ => self.compute(lookup),
        }
    }

    fn compute(&self, lookup: &impl Bindings) -> Evaluated<Value> {
        match self {
            Self::Constant(value) => Ok(Some(value.clone())),
            Self::Arithmetic(operator, operands) => with_operands(operands, lookup, |a, b| {
                let (a, b) = a.number().zip(b.number()).ok_or(NeedsEvaluator)?;
                // What overflows here may still be computed with more digits.
                Ok(Some(a.apply(*operator, b).ok_or(NeedsEvaluator)?.into()))
            }),
            _ => Ok(self.truth(lookup)?.map(|flag| Value::new(Literal::from(flag)))),
        }
    }

    #[inline]
    pub fn truth(&self, lookup: &impl Bindings) -> Evaluated<bool> {
        let Self::CompareField(name, comparison, constant) = self else {
            return self.compound_truth(lookup);
        };
        lookup.with(name, |value| value.map(|value| comparison.holds(value, constant)).transpose())
    }

    fn compound_truth(&self, lookup: &impl Bindings) -> Evaluated<bool> {
        match self {
            Self::Logical(decisive, operands) => match operands[0].truth(lookup)? {
                first if first == Some(*decisive) => Ok(first),
                first => {
                    let second = operands[1].truth(lookup)?;
                    Ok(second.filter(|second| second == decisive || first.is_some()))
                }
            },
            Self::Not(inner) => Ok(inner.truth(lookup)?.map(|flag| !flag)),
            Self::Bound(name) => Ok(Some(lookup.with(name, |value| value.is_some()))),
            Self::Compare(comparison, operands) => {
                with_operands(operands, lookup, |a, b| comparison.holds(&a, &b).map(Some))
            }
            _ => Err(NeedsEvaluator),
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

fn with_operands<T>(
    [a, b]: &[CompiledExpr; 2],
    lookup: &impl Bindings,
    work: impl FnOnce(Value, Value) -> Evaluated<T>,
) -> Evaluated<T> {
    a.value(lookup)?.zip(b.value(lookup)?).map_or(Ok(None), |(a, b)| work(a, b))
}

impl Comparison {
    #[inline]
    fn holds(self, a: &Value, b: &Value) -> Result<bool, NeedsEvaluator> {
        let order = match a.integer().zip(b.integer()) {
            Some((a, b)) => a.cmp(&b),
            None => self.order(a, b).ok_or(NeedsEvaluator)?,
        };
        Ok(self.0[(order as isize + 1) as usize])
    }

    /// For `=`, any order stands for terms that differ.
    #[inline]
    fn order(self, a: &Value, b: &Value) -> Option<Ordering> {
        let are_plain = || !a.is_literal() || !b.is_literal() || (a.is_string() && b.is_string());
        if self == EQUAL && are_plain() {
            return Some(if a == b { Ordering::Equal } else { Ordering::Less });
        }
        match a.number().zip(b.number()) {
            Some((a, b)) => a.compare(b),
            None => Some(a.string()?.cmp(&b.string()?)),
        }
    }
}
