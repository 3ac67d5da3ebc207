//! Numbers of any size that data has, beyond the 64 bits and 18 decimal places of [`Number`].

use std::cmp::Ordering;
use std::sync::LazyLock;

use dashu_ratio::RBig;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term, TermRef};

use super::json::{XSD, integer_range};
use super::{Number, Operator, Width};
use crate::limits::NUMBER_DIGITS;

/// Ten to the power of [`NUMBER_DIGITS`].
static SCALE: LazyLock<RBig> = LazyLock::new(|| power_of_ten(NUMBER_DIGITS));
static SMALL_SCALE: LazyLock<RBig> = LazyLock::new(|| power_of_ten(18));

#[derive(Clone)]
pub enum Numeric {
    Small(Number),
    /// An integer or a decimal that no [`Number`] holds.
    Large(RBig, Width),
}

#[derive(Clone, Copy)]
pub enum Rounding {
    Down,
    Up,
    /// Halves go up, as XPath says.
    Nearest,
}

impl From<Number> for Numeric {
    fn from(number: Number) -> Self {
        Self::Small(number)
    }
}

impl Numeric {
    pub fn of(term: TermRef<'_>) -> Option<Self> {
        if let Some(number) = Number::of(term) {
            return Some(number.into());
        }
        let TermRef::Literal(literal) = term else { return None };
        if literal.datatype() == xsd::DECIMAL {
            return Self::from_exact(parse_decimal(literal.value())?, Width::Decimal);
        }
        let (least, most) = integer_range(literal.datatype().as_str().strip_prefix(XSD)?)?;
        let exact = parse_decimal(literal.value()).filter(|_| !literal.value().contains('.'))?;
        // The ends of 128 bits stand for no bound.
        let fits = (least == i128::MIN || exact >= least.into())
            && (most == i128::MAX || exact <= most.into());
        Self::from_exact(exact, Width::Integer).filter(|_| fits)
    }

    /// Cuts off the places that the width or the limit does not allow. Too large a number is an error.
    pub fn from_exact(exact: RBig, width: Width) -> Option<Self> {
        let exact = match width {
            Width::Integer => exact.trunc().into(),
            _ => truncate(exact, &SCALE),
        };
        match Number::rounded(&exact, width) {
            Some(small) if small.exact().as_ref() == Some(&exact) => Some(small.into()),
            _ => (exact < *SCALE && -&exact < *SCALE).then_some(Self::Large(exact, width)),
        }
    }

    pub fn width(&self) -> Width {
        match self {
            Self::Small(number) => number.width(),
            Self::Large(_, width) => *width,
        }
    }

    /// The number as a fraction, or nothing for NaN and the infinities.
    pub fn exact(&self) -> Option<RBig> {
        match self {
            Self::Small(number) => number.exact(),
            Self::Large(exact, _) => Some(exact.clone()),
        }
    }

    pub fn double(&self) -> f64 {
        match self {
            Self::Small(number) => number.double(),
            Self::Large(exact, _) => exact.to_f64().value(),
        }
    }

    /// The number as it takes part in an operation of this width, unless that needs a large one.
    fn small(&self, width: Width) -> Option<Number> {
        match self {
            Self::Small(number) => Some(*number),
            Self::Large(exact, _) => {
                Number::rounded(exact, width).filter(|_| width >= Width::Float)
            }
        }
    }

    /// Compares two numbers. It gives nothing if either is NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let width = self.width().max(other.width());
        match self.small(width).zip(other.small(width)) {
            Some((a, b)) => a.compare(b),
            None => Some(self.exact()?.cmp(&other.exact()?)),
        }
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Option<Self> {
        let width = self.width().max(other.width());
        let small = self.small(width).zip(other.small(width));
        if let Some(result) = small.and_then(|(a, b)| a.apply(operator, b)) {
            return Some(result.into());
        }
        let a = self.exact()?;
        let b = other.exact()?;
        match operator {
            Operator::Add => Self::from_exact(a + b, width),
            Operator::Subtract => Self::from_exact(a - b, width),
            Operator::Multiply => Self::from_exact(a * b, width),
            Operator::Divide if b.is_zero() => None,
            Operator::Divide => {
                let has_few_places = |operand: &RBig| (operand * &*SMALL_SCALE).is_int();
                let scale =
                    if has_few_places(&a) && has_few_places(&b) { &SMALL_SCALE } else { &SCALE };
                Self::from_exact(truncate(a / b, scale), Width::Decimal)
            }
        }
    }

    pub fn negate(&self) -> Option<Self> {
        self.map(|double| -double, |exact| -exact)
    }

    pub fn absolute(&self) -> Option<Self> {
        self.map(f64::abs, |exact| if exact < RBig::ZERO { -exact } else { exact })
    }

    pub fn round(&self, rounding: Rounding) -> Option<Self> {
        match rounding {
            Rounding::Down => self.map(f64::floor, |exact| exact.floor().into()),
            Rounding::Up => self.map(f64::ceil, |exact| exact.ceil().into()),
            Rounding::Nearest => self.map(
                |double| {
                    let is_nearer_above = double - double.floor() >= 0.5;
                    if is_nearer_above { double.ceil() } else { double.floor() }
                },
                |exact| (exact + RBig::ONE / RBig::from(2)).floor().into(),
            ),
        }
    }

    fn map(&self, floating: fn(f64) -> f64, exact: fn(RBig) -> RBig) -> Option<Self> {
        match self.width() {
            width @ (Width::Float | Width::Double) => {
                Some(Number::floating(floating(self.double()), width).into())
            }
            width => Self::from_exact(exact(self.exact()?), width),
        }
    }
}

impl From<Numeric> for Term {
    fn from(number: Numeric) -> Self {
        match number {
            Numeric::Small(number) => number.into(),
            Numeric::Large(exact, Width::Integer) => {
                Literal::new_typed_literal(exact.trunc().to_string(), xsd::INTEGER).into()
            }
            Numeric::Large(exact, _) => {
                let sign = if exact < RBig::ZERO { "-" } else { "" };
                let scaled = (exact * &*SCALE).trunc().to_string();
                let digits = format!("{:0>1$}", scaled.trim_start_matches('-'), NUMBER_DIGITS + 1);
                let (whole, fraction) = digits.split_at(digits.len() - NUMBER_DIGITS);
                let text = format!("{sign}{whole}.{}", fraction.trim_end_matches('0'));
                Literal::new_typed_literal(text.trim_end_matches('.'), xsd::DECIMAL).into()
            }
        }
    }
}

/// The value of the lexical form of a decimal, within the limit on digits.
pub fn parse_decimal(text: &str) -> Option<RBig> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_valid = !(whole.is_empty() && fraction.is_empty())
        && whole.bytes().chain(fraction.bytes()).all(|digit| digit.is_ascii_digit());
    let whole = whole.trim_start_matches('0');
    if !is_valid || whole.len() > NUMBER_DIGITS {
        return None;
    }
    let fraction = &fraction[..fraction.len().min(NUMBER_DIGITS)];
    let magnitude =
        format!("0{whole}{fraction}").parse::<RBig>().ok()? / power_of_ten(fraction.len());
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn power_of_ten(exponent: usize) -> RBig {
    (0..exponent).fold(RBig::ONE, |power, _| power * RBig::from(10))
}

/// Rounds toward zero, to a whole number of parts of which `scale` make one.
fn truncate(exact: RBig, scale: &RBig) -> RBig {
    if exact.is_int() { exact } else { RBig::from((exact * scale).trunc()) / scale }
}
