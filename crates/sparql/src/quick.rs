//! Compiles the commonest expressions, where the evaluator would plan a query for each use.

use std::cmp::Ordering;

use oxrdf::Literal;
use spargebra::algebra::Expression as E;

use super::Bindings;
use crate::term::{Name, Operator, Value};

/// The expression needs the evaluator.
pub struct Unknown;

/// `None` is an error in the sense of SPARQL.
type Outcome<T> = Result<Option<T>, Unknown>;

/// Alternatives, each with the fields that must equal a constant.
pub type Demands<'e> = Vec<Vec<(&'e Name, &'e Value)>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CompiledExpr {
    Constant(Value),
    Field(Name),
    Bound(Name),
    Not(Box<Self>),
    /// `&&` or `||`. One operand with this value decides, even if the other is an error.
    Either(bool, Box<[Self; 2]>),
    Compare(Comparison, Box<[Self; 2]>),
    /// The same, of a field with a constant.
    Test(Name, Comparison, Value),
    Apply(Operator, Box<[Self; 2]>),
    Other,
}

/// Whether it holds for less, for equal and for greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison([bool; 3]);

const EQUAL: Comparison = Comparison([false, true, false]);

impl From<&E> for CompiledExpr {
    fn from(expression: &E) -> Self {
        let pair = |a: &E, b: &E| Box::new([a.into(), b.into()]);
        let compare = |a, [less, equal, greater]: [bool; 3], b| match *pair(a, b) {
            [Self::Field(name), Self::Constant(it)] => {
                Self::Test(name, Comparison([less, equal, greater]), it)
            }
            [Self::Constant(it), Self::Field(name)] => {
                Self::Test(name, Comparison([greater, equal, less]), it)
            }
            operands => Self::Compare(Comparison([less, equal, greater]), operands.into()),
        };
        match expression {
            E::NamedNode(iri) => Self::Constant(Value::new(iri.clone())),
            E::Literal(literal) => Self::Constant(Value::new(literal.clone())),
            E::Variable(it) => Self::Field(it.as_str().into()),
            E::Bound(it) => Self::Bound(it.as_str().into()),
            E::Not(inner) => Self::Not(Box::new((&**inner).into())),
            E::And(a, b) => Self::Either(false, pair(a, b)),
            E::Or(a, b) => Self::Either(true, pair(a, b)),
            E::In(field, list) if matches!(**field, E::Variable(_)) && !list.is_empty() => {
                // In halves, so that a long list makes no deep tree.
                match list.split_at(list.len() / 2) {
                    ([], only) => compare(field, EQUAL.0, &only[0]),
                    (a, b) => {
                        let [a, b] = [a, b].map(|half| E::In(field.clone(), half.to_vec()));
                        Self::Either(true, pair(&a, &b))
                    }
                }
            }
            E::Less(a, b) => compare(a, [true, false, false], b),
            E::LessOrEqual(a, b) => compare(a, [true, true, false], b),
            E::Equal(a, b) => compare(a, EQUAL.0, b),
            E::GreaterOrEqual(a, b) => compare(a, [false, true, true], b),
            E::Greater(a, b) => compare(a, [false, false, true], b),
            E::Add(a, b) => Self::Apply(Operator::Add, pair(a, b)),
            E::Subtract(a, b) => Self::Apply(Operator::Subtract, pair(a, b)),
            E::Multiply(a, b) => Self::Apply(Operator::Multiply, pair(a, b)),
            E::Divide(a, b) => Self::Apply(Operator::Divide, pair(a, b)),
            _ => Self::Other,
        }
    }
}

impl CompiledExpr {
    #[inline(always)]
    pub fn value(&self, lookup: &impl Bindings) -> Outcome<Value> {
        match self {
            Self::Field(name) => Ok(lookup.with(name, |value| value.cloned())),
            _ => self.compute(lookup),
        }
    }

    fn compute(&self, lookup: &impl Bindings) -> Outcome<Value> {
        match self {
            Self::Constant(value) => Ok(Some(value.clone())),
            Self::Apply(operator, operands) => both(operands, lookup, |a, b| {
                let (a, b) = a.number().zip(b.number()).ok_or(Unknown)?;
                // What overflows here may still be computed with more digits.
                Ok(Some(a.apply(*operator, b).ok_or(Unknown)?.into()))
            }),
            _ => Ok(self.truth(lookup)?.map(|flag| Value::new(Literal::from(flag)))),
        }
    }

    #[inline]
    pub fn truth(&self, lookup: &impl Bindings) -> Outcome<bool> {
        let Self::Test(name, comparison, constant) = self else { return self.reason(lookup) };
        lookup.with(name, |value| value.map(|it| comparison.holds(it, constant)).transpose())
    }

    fn reason(&self, lookup: &impl Bindings) -> Outcome<bool> {
        match self {
            Self::Either(decisive, operands) => match operands[0].truth(lookup)? {
                first if first == Some(*decisive) => Ok(first),
                first => {
                    let second = operands[1].truth(lookup)?;
                    Ok(second.filter(|second| second == decisive || first.is_some()))
                }
            },
            Self::Not(inner) => Ok(inner.truth(lookup)?.map(|flag| !flag)),
            Self::Bound(name) => Ok(Some(lookup.with(name, |value| value.is_some()))),
            Self::Compare(comparison, operands) => {
                both(operands, lookup, |a, b| comparison.holds(&a, &b).map(Some))
            }
            _ => Err(Unknown),
        }
    }

    /// It is true only if one of these alternatives is met.
    pub fn demands(&self) -> Demands<'_> {
        match self {
            Self::Test(name, EQUAL, constant) => vec![vec![(name, constant)]],
            Self::Either(true, operands) => operands.iter().flat_map(Self::demands).collect(),
            Self::Either(false, operands) => {
                let mut sides = operands.each_ref().map(Self::demands);
                sides.sort_by_key(Vec::len);
                let [few, mut many] = sides;
                // All pairs of ways could be too many.
                if let [only] = &few[..] {
                    many.iter_mut().for_each(|way| way.extend(only));
                }
                many
            }
            _ => vec![Vec::new()],
        }
    }
}

fn both<T>(
    [a, b]: &[CompiledExpr; 2],
    lookup: &impl Bindings,
    work: impl FnOnce(Value, Value) -> Outcome<T>,
) -> Outcome<T> {
    a.value(lookup)?.zip(b.value(lookup)?).map_or(Ok(None), |(a, b)| work(a, b))
}

impl Comparison {
    #[inline]
    fn holds(self, a: &Value, b: &Value) -> Result<bool, Unknown> {
        let order = match a.integer().zip(b.integer()) {
            Some((a, b)) => a.cmp(&b),
            None => self.order(a, b).ok_or(Unknown)?,
        };
        Ok(self.0[(order as isize + 1) as usize])
    }

    /// For `=`, any order stands for terms that differ.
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
