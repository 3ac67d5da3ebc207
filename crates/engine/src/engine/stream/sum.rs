//! Sums, averages and deviations. They are exact fractions until they are read, so they cannot drift.

use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Number, Value, Width};

use super::accumulator::step;
use crate::rules::Function;

const WIDTHS: [Width; 4] = [Width::Integer, Width::Decimal, Width::Float, Width::Double];
const NON_FINITE: [f64; 3] = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

#[derive(Clone, Serialize, Deserialize)]
pub struct Sum {
    /// How many numbers it has of each of [`WIDTHS`], and of each of [`NON_FINITE`].
    widths: [u64; 4],
    #[serde(rename = "uncountable")]
    non_finite: [u64; 3],
    total: Fraction,
    squares: Option<Fraction>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct Fraction {
    /// A sum of 64-bit integers, which needs no more than this.
    whole: i128,
    rest: RBig,
}

impl Sum {
    pub fn new(has_squares: bool) -> Self {
        Self {
            widths: [0; 4],
            non_finite: [0; 3],
            total: Fraction::default(),
            squares: has_squares.then(Fraction::default),
        }
    }

    #[inline]
    pub fn update(&mut self, number: Number, is_added: bool) {
        step(&mut self.widths[number.width() as usize], is_added);
        match (number, &self.squares) {
            (Number::Integer(n), None) => {
                self.total.whole += i128::from(n) * if is_added { 1 } else { -1 }
            }
            _ => self.update_exactly(number, is_added),
        }
    }

    fn update_exactly(&mut self, number: Number, is_added: bool) {
        let Some(exact) = number.exact() else {
            let kind = NON_FINITE.iter().position(|special| *special == number.double());
            return step(&mut self.non_finite[kind.unwrap_or(2)], is_added);
        };
        if let Some(squares) = &mut self.squares {
            squares.update(exact.sqr(), is_added);
        }
        self.total.update(exact, is_added);
    }

    /// The value of an aggregate that is made of sums.
    pub fn value(&self, function: &Function) -> Option<Value> {
        let number = match function {
            Function::Deviation { of_sample } => self.deviation(*of_sample),
            Function::Average => self.average(),
            _ => self.total(),
        };
        number.map(Value::from)
    }

    pub fn total(&self) -> Option<Number> {
        match self.of_integers() {
            Some(total) => total.try_into().ok().map(Number::Integer),
            None => self.rounded(&self.total.exact(), Width::Integer),
        }
    }

    pub fn average(&self) -> Option<Number> {
        let count = self.count();
        match self.of_integers().and_then(|total| Number::quotient(total, count)) {
            None if count == 0 => self.total(),
            None => self.rounded(&(self.total.exact() / RBig::from(count)), Width::Decimal),
            average => average,
        }
    }

    /// The total, if it has only integers.
    fn of_integers(&self) -> Option<i128> {
        (self.widths[0] == self.count() && self.total.rest.is_zero()).then_some(self.total.whole)
    }

    pub fn deviation(&self, of_sample: bool) -> Option<Number> {
        let count = self.count();
        let freedom = count.checked_sub(of_sample.into()).filter(|freedom| *freedom > 0)?;
        let spread = self.squares.as_ref()?.exact() - self.total.exact().sqr() / RBig::from(count);
        let variance = (spread / RBig::from(freedom)).to_f64().value();
        Some(Number::Double(if self.non_finite == [0; 3] { variance.sqrt() } else { f64::NAN }))
    }

    fn count(&self) -> u64 {
        self.widths.iter().sum()
    }

    /// A result has the widest kind of its numbers.
    fn rounded(&self, exact: &RBig, least: Width) -> Option<Number> {
        let widths = WIDTHS.into_iter().zip(self.widths).filter(|(_, count)| *count > 0);
        let width = widths.map(|(width, _)| width).fold(least, Width::max);
        let others = NON_FINITE.into_iter().zip(self.non_finite).filter(|(_, count)| *count > 0);
        match others.map(|(number, _)| number).reduce(|sum, number| sum + number) {
            Some(non_finite) => Some(Number::floating(non_finite, width)),
            None => Number::rounded(exact, width),
        }
    }
}

impl Fraction {
    fn update(&mut self, amount: RBig, is_added: bool) {
        self.rest += if is_added { amount } else { -amount };
    }

    fn exact(&self) -> RBig {
        &self.rest + RBig::from(self.whole)
    }
}

impl From<Fraction> for String {
    fn from(fraction: Fraction) -> Self {
        fraction.exact().to_string()
    }
}

impl TryFrom<String> for Fraction {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let exact: RBig = text.parse().map_err(|_| "not a stored fraction")?;
        // Half of the range is left for what is yet to come.
        Ok(match text.parse::<i128>() {
            Ok(whole) if whole.checked_mul(2).is_some() => Self { whole, rest: RBig::ZERO },
            _ => Self { whole: 0, rest: exact },
        })
    }
}
