//! SPARQL's four kinds of number, and their arithmetic.

use std::cmp::Ordering;

use dashu_ratio::RBig;
use oxrdf::{Literal, LiteralRef, Term, TermRef};
use oxsdatatypes::{Decimal, Double, Float};

use super::json::{XSD, integer_range};

/// A decimal is stored as a whole number, of which this many make one.
const PARTS: u64 = 10_u64.pow(18);

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Decimal(Decimal),
    Float(f32),
    Double(f64),
}

/// The kind of a number. An operation on two numbers promotes both to the later of their kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    Integer,
    Decimal,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}

impl Number {
    pub fn of<'a>(term: impl Into<TermRef<'a>>) -> Option<Self> {
        let TermRef::Literal(literal) = term.into() else { return None };
        Self::of_literal(literal)
    }

    fn of_literal(literal: LiteralRef<'_>) -> Option<Self> {
        let text = literal.value();
        match literal.datatype().as_str().strip_prefix(XSD)? {
            "double" | "float" if !is_floating_point(text) => None,
            "double" => text.parse().ok().map(Self::Double),
            "float" => text.parse().ok().map(Self::Float),
            "decimal" => text.parse().ok().map(Self::Decimal),
            name => {
                let (least, most) = integer_range(name)?;
                let integer = text.parse::<i64>().ok()?;
                (least..=most).contains(&integer.into()).then_some(Self::Integer(integer))
            }
        }
    }

    #[inline]
    pub fn width(self) -> Width {
        match self {
            Self::Integer(_) => Width::Integer,
            Self::Decimal(_) => Width::Decimal,
            Self::Float(_) => Width::Float,
            Self::Double(_) => Width::Double,
        }
    }

    #[inline]
    pub fn double(self) -> f64 {
        match self {
            Self::Integer(n) => n as f64,
            Self::Decimal(n) => Double::from(n).into(),
            Self::Float(n) => n.into(),
            Self::Double(n) => n,
        }
    }

    #[inline]
    fn widen(self, width: Width) -> Self {
        match (self, width) {
            (Self::Integer(n), Width::Decimal) => Self::Decimal(n.into()),
            (Self::Integer(n), Width::Float) => Self::Float(n as f32),
            (Self::Decimal(n), Width::Float) => Self::Float(Float::from(n).into()),
            (_, Width::Double) => Self::Double(self.double()),
            _ => self,
        }
    }

    /// A decimal, rounded toward zero. Gives nothing if the dividend is too large for one.
    #[inline]
    pub fn quotient(dividend: i128, divisor: u64) -> Option<Self> {
        let parts = dividend.checked_mul(PARTS.into())?.checked_div(divisor.into())?;
        Some(Self::Decimal(Decimal::from_be_bytes(parts.to_be_bytes())))
    }

    /// The number as a fraction, or nothing for NaN and the infinities.
    pub fn exact(self) -> Option<RBig> {
        match self {
            Self::Integer(n) => Some(n.into()),
            Self::Decimal(n) => {
                Some(RBig::from_parts(i128::from_be_bytes(n.to_be_bytes()).into(), PARTS.into()))
            }
            _ => self.double().try_into().ok(),
        }
    }

    /// Rounds once, a decimal toward zero. Gives nothing for an integer or decimal that is too large.
    pub fn rounded(exact: &RBig, width: Width) -> Option<Self> {
        Some(match width {
            Width::Integer => Self::Integer(exact.trunc().try_into().ok()?),
            Width::Decimal => {
                let parts = i128::try_from(exact.numerator() * PARTS / exact.denominator()).ok()?;
                Self::Decimal(Decimal::from_be_bytes(parts.to_be_bytes()))
            }
            Width::Float => Self::Float(exact.to_f32().value()),
            Width::Double => Self::Double(exact.to_f64().value()),
        })
    }

    #[inline]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self.widen(other.width()), other.widen(self.width())) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            (Self::Decimal(a), Self::Decimal(b)) => Some(a.cmp(&b)),
            (a, b) => a.double().partial_cmp(&b.double()),
        }
    }

    /// Computes `self operator other`. It gives nothing for an overflow or a division of decimals
    /// by zero.
    #[inline]
    pub fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        use Operator::{Add, Divide, Multiply, Subtract};
        let least = if operator == Divide { Width::Decimal } else { Width::Integer };
        let width = least.max(self.width()).max(other.width());
        match (self.widen(width), operator, other.widen(width)) {
            (Self::Integer(a), Add, Self::Integer(b)) => a.checked_add(b).map(Self::Integer),
            (Self::Integer(a), Subtract, Self::Integer(b)) => a.checked_sub(b).map(Self::Integer),
            (Self::Integer(a), _, Self::Integer(b)) => a.checked_mul(b).map(Self::Integer),
            (Self::Decimal(a), Add, Self::Decimal(b)) => a.checked_add(b).map(Self::Decimal),
            (Self::Decimal(a), Subtract, Self::Decimal(b)) => a.checked_sub(b).map(Self::Decimal),
            (a @ Self::Decimal(_), Multiply, b) => Self::rounded(&(a.exact()? * b.exact()?), width),
            (a @ Self::Decimal(_), _, b) => Self::rounded(
                &(a.exact()? / b.exact().filter(|divisor| !divisor.is_zero())?),
                width,
            ),
            (a, _, b) => {
                let a = a.double();
                let b = b.double();
                let result = match operator {
                    Add => a + b,
                    Subtract => a - b,
                    Multiply => a * b,
                    Divide => a / b,
                };
                Some(Self::floating(result, width))
            }
        }
    }

    /// A float if `width` says so, and else a double.
    #[inline]
    pub fn floating(value: f64, width: Width) -> Self {
        if width == Width::Float { Self::Float(value as f32) } else { Self::Double(value) }
    }
}

/// Rust also reads `inf`, `Infinity` and `nan`, which XML Schema does not have.
fn is_floating_point(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit() || c == '.')
        || ["INF", "+INF", "-INF", "NaN"].contains(&text)
}

impl From<Number> for Term {
    fn from(number: Number) -> Self {
        Self::from(match number {
            Number::Integer(n) => Literal::from(n),
            Number::Decimal(n) => n.into(),
            Number::Float(n) => Float::from(n).into(),
            Number::Double(n) => Double::from(n).into(),
        })
    }
}
