//! The order of `ORDER BY`, made total.

use std::borrow::Cow;
use std::cmp::Ordering;

use dashu_ratio::RBig;
use oxrdf::{Literal, NamedNodeRef, Term};
use oxsdatatypes::{DateTime, Decimal, Duration, Time, TimezoneOffset};
use serde::{Deserialize, Serialize};
use spareval::ExpressionTerm as E;

use crate::term::numeric::Numeric;
use crate::term::{Number, Value, Width, lexical, nested};

/// A term that compares by what it stands for, so that `1` equals `1.0`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Ranked {
    pub value: Value,
    /// The rank is not kept for integers and doubles, which seldom need it.
    rank: Option<Box<Rank>>,
}

/// What a term is sorted by. Literals that SPARQL cannot compare are sorted by their kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    BlankNode,
    Iri,
    /// The nearest double as [`sortable`] gives it, the digits that a double may lack, and what a
    /// large number has beyond both, as a double again.
    Number(i64, Option<Decimal>, i64),
    Boolean(bool),
    /// The seconds since the epoch. A time without a zone is in UTC.
    Instant(Decimal),
    TimeOfDay(Decimal),
    Duration(Decimal),
    Text,
    Triple,
}

/// Turns the bits of a double into an integer that sorts as the double does. The function is its
/// own inverse.
#[inline]
pub fn sortable(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn sortable_double(double: f64) -> i64 {
    sortable((double + 0.0).to_bits() as i64)
}

impl Rank {
    fn of_number(number: Number) -> Self {
        let (double, digits) = match number {
            Number::Integer(n) => (n as f64, Some(n.into())),
            Number::Decimal(n) => (n.to_string().parse().unwrap_or_default(), Some(n)),
            _ => (number.double(), number.double().to_string().parse().ok()),
        };
        Self::Number(sortable_double(double), digits, 0)
    }

    fn of_large_number(exact: RBig) -> Option<Self> {
        let double = exact.to_f64().value();
        let decimal = Number::rounded(&exact, Width::Decimal);
        let rest = exact - decimal.unwrap_or(Number::Double(double)).exact()?;
        let digits = if let Some(Number::Decimal(digits)) = decimal { Some(digits) } else { None };
        Some(Self::Number(sortable_double(double), digits, sortable_double(rest.to_f64().value())))
    }

    fn of(literal: &Literal) -> Option<Self> {
        if let Some(number) = Numeric::of(literal.into()) {
            return Self::of_large_number(number.exact()?);
        }
        let utc = Some(TimezoneOffset::UTC);
        let instant = |time: DateTime| {
            let since =
                time.adjust(utc)?.checked_sub("1970-01-01T00:00:00Z".parse::<DateTime>().ok()?)?;
            Some(Self::Instant(since.as_seconds()))
        };
        let duration = |length: Duration| {
            let epoch = "1970-01-01T00:00:00".parse::<DateTime>().ok()?;
            Some(Self::Duration(
                epoch.checked_add_duration(length)?.checked_sub(epoch)?.as_seconds(),
            ))
        };
        match Term::from(literal.clone()).into() {
            E::BooleanLiteral(flag) => Some(Self::Boolean(flag.into())),
            E::DateTimeLiteral(time) => instant(time),
            E::DateLiteral(date) => instant(date.try_into().ok()?),
            E::GYearLiteral(year) => instant(first_instant(year.year(), 1)?),
            E::GYearMonthLiteral(month) => instant(first_instant(month.year(), month.month())?),
            E::TimeLiteral(time) => {
                let time = if time.timezone().is_none() { time.adjust(utc)? } else { time };
                Some(Self::TimeOfDay(
                    time.checked_sub("00:00:00Z".parse::<Time>().ok()?)?.as_seconds(),
                ))
            }
            E::DurationLiteral(length) => duration(length),
            E::YearMonthDurationLiteral(length) => duration(length.into()),
            E::DayTimeDurationLiteral(length) => duration(length.into()),
            _ => None,
        }
    }
}

impl From<&Value> for Rank {
    fn from(value: &Value) -> Self {
        match (value.number(), value.shared()) {
            (Some(number), _) => Self::of_number(number),
            (_, Some(Term::BlankNode(_))) => Self::BlankNode,
            (_, Some(Term::NamedNode(_))) => Self::Iri,
            (_, Some(Term::Literal(literal))) => Self::of(literal).unwrap_or(Self::Text),
            (_, Some(Term::Triple(_))) => Self::Triple,
            (_, None) => Self::Text,
        }
    }
}

impl From<Value> for Ranked {
    #[inline]
    fn from(value: Value) -> Self {
        let is_plain = value.integer().is_some() || value.double().is_some();
        Self { rank: (!is_plain).then(|| Rank::from(&value).into()), value }
    }
}

impl From<Ranked> for Value {
    #[inline]
    fn from(ranked: Ranked) -> Self {
        ranked.value
    }
}

impl Ord for Ranked {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.value.integer().zip(other.value.integer()) {
            Some((a, b)) => a.cmp(&b),
            None => self.compare_ranks(other),
        }
    }
}

impl Ranked {
    /// A string that sorts as the term does.
    pub fn sort_key(&self) -> String {
        let integer = |signed: i64| signed.cast_unsigned() ^ (1 << 63);
        let decimal = |value: Decimal| u128::from_be_bytes(value.to_be_bytes()) ^ (1 << 127);
        let spelled = |kind: char| {
            let term = self.value.term();
            let (text, datatype, language) = spelling(&term);
            let datatype = datatype.map_or("", NamedNodeRef::as_str);
            format!("{kind}{text}\0{datatype}\0{}", language.unwrap_or_default())
        };
        match self.rank() {
            Rank::BlankNode => spelled('0'),
            Rank::Iri => spelled('1'),
            Rank::Number(double, digits, rest) => {
                let digits = digits.map_or(0, decimal);
                format!("2{:016x}{digits:032x}{:016x}", integer(double), integer(rest))
            }
            Rank::Boolean(flag) => format!("3{flag}"),
            Rank::Instant(seconds) => format!("4{:032x}", decimal(seconds)),
            Rank::TimeOfDay(seconds) => format!("5{:032x}", decimal(seconds)),
            Rank::Duration(seconds) => format!("6{:032x}", decimal(seconds)),
            Rank::Text => spelled('7'),
            Rank::Triple => {
                let term = self.value.term();
                let parts = nested::triples(&term).take(1).flat_map(nested::parts);
                let keys = parts.map(|part| Self::from(Value::new(part)).sort_key());
                format!("8{}", Vec::from_iter(keys).join("\0"))
            }
        }
    }

    fn rank(&self) -> Rank {
        self.rank.as_deref().copied().unwrap_or_else(|| (&self.value).into())
    }

    #[inline]
    fn compare_ranks(&self, other: &Self) -> Ordering {
        if let Some((a, b)) = self.value.double().zip(other.value.double()) {
            return (a + 0.0).total_cmp(&(b + 0.0));
        }
        self.rank().cmp(&other.rank()).then_with(|| match self.rank() {
            Rank::BlankNode | Rank::Iri | Rank::Text => {
                spelling(&self.value.term()).cmp(&spelling(&other.value.term()))
            }
            Rank::Triple => self.sort_key().cmp(&other.sort_key()),
            _ => Ordering::Equal,
        })
    }
}

fn first_instant(year: i64, month: u8) -> Option<DateTime> {
    let sign = if year < 0 { "-" } else { "" };
    format!("{sign}{:04}-{month:02}-01T00:00:00", year.unsigned_abs()).parse().ok()
}

/// The text, datatype and language of a term.
fn spelling(term: &Term) -> (&str, Option<NamedNodeRef<'_>>, Option<Cow<'_, str>>) {
    match term {
        Term::Literal(literal) => {
            (literal.value(), Some(literal.datatype()), lexical::full_tag(literal.as_ref()))
        }
        Term::NamedNode(iri) => (iri.as_str(), None, None),
        Term::BlankNode(node) => (node.as_str(), None, None),
        Term::Triple(_) => ("", None, None),
    }
}

impl PartialOrd for Ranked {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
