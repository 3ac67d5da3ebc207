//! XPath's `math:` functions, and the remainder and the distance of the event ontology.

use dashu_ratio::RBig;
use oxrdf::{NamedNodeRef, Term, TermRef};

use crate::term::Number;
use crate::term::numeric::Numeric;

const MATH: &str = "http://www.w3.org/2005/xpath-functions/math#";
const MATH_FUNCTIONS: &str = "pi exp exp10 log log10 pow sqrt sin cos tan asin acos atan atan2";
const REMAINDER: &str = "http://EventFramework/Schema/mod";
const DISTANCE: &str = "http://EventFramework/Schema/distance";
/// The mean radius of the earth, in metres.
const EARTH_RADIUS: f64 = 6_371_008.8;

pub fn is_math(function: NamedNodeRef<'_>) -> bool {
    let name = function.as_str().strip_prefix(MATH);
    is_own(function) || MATH_FUNCTIONS.split(' ').any(|known| Some(known) == name)
}

/// Whether no other evaluator has the function.
pub fn is_own(function: NamedNodeRef<'_>) -> bool {
    [REMAINDER, DISTANCE].contains(&function.as_str())
}

pub fn call(function: &str, operands: &[TermRef<'_>]) -> Option<Term> {
    let numbers: Vec<_> =
        operands.iter().map(|operand| Numeric::of(*operand)).collect::<Option<_>>()?;
    if let (REMAINDER, [dividend, divisor]) = (function, &numbers[..]) {
        return remainder(dividend, divisor).map(Term::from);
    }
    let doubles = Vec::from_iter(numbers.iter().map(Numeric::double));
    let result = match (function.strip_prefix(MATH).unwrap_or(function), &doubles[..]) {
        ("pi", []) => std::f64::consts::PI,
        ("exp", [x]) => x.exp(),
        ("exp10", [x]) => 10_f64.powf(*x),
        ("log", [x]) => x.ln(),
        ("log10", [x]) => x.log10(),
        ("pow", [x, y]) => x.powf(*y),
        ("sqrt", [x]) => x.sqrt(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan2", [y, x]) => y.atan2(*x),
        (DISTANCE, &[latitude, longitude, other_latitude, other_longitude]) => {
            distance((latitude, longitude), (other_latitude, other_longitude))?
        }
        _ => return None,
    };
    Some(Numeric::Small(Number::Double(result)).into())
}

/// XPath's `op:numeric-mod`, whose result has the sign of the dividend.
fn remainder(dividend: &Numeric, divisor: &Numeric) -> Option<Numeric> {
    use crate::term::Width::{Double, Float};
    let inexact = dividend.double() % divisor.double();
    match dividend.width().max(divisor.width()) {
        Double => Some(Numeric::Small(Number::Double(inexact))),
        Float => Some(Numeric::Small(Number::Float(inexact as f32))),
        width => {
            let dividend = dividend.exact()?;
            let divisor = divisor.exact().filter(|divisor| !divisor.is_zero())?;
            let quotient = RBig::from((&dividend / &divisor).trunc());
            Numeric::from_exact(dividend - quotient * divisor, width)
        }
    }
}

/// The length of the great circle's arc between two points, each a latitude and a longitude in degrees.
fn distance(from: (f64, f64), to: (f64, f64)) -> Option<f64> {
    let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let scale = from.0.to_radians().cos() * to.0.to_radians().cos();
    let of_angle = haversine(to.0 - from.0) + scale * haversine(to.1 - from.1);
    let is_on_earth = from.0.abs() <= 90.0 && to.0.abs() <= 90.0 && of_angle.is_finite();
    is_on_earth.then(|| 2.0 * EARTH_RADIUS * of_angle.min(1.0).sqrt().asin())
}
