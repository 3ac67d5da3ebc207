//! The order of `ORDER BY`, made total.

use std::cmp::Ordering;

use oxrdf::{Literal, NamedNodeRef, Term};
use oxsdatatypes::{DateTime, Decimal, Duration, Time, TimezoneOffset};
use serde::{Deserialize, Serialize};
use spareval::ExpressionTerm as E;

use crate::event::{Number, Value};

/// A term that compares by what it stands for, so that `1` equals `1.0`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Ranked {
    pub value: Value,
    /// Nothing where it is quickly worked out, and seldom needed.
    worth: Option<Box<Worth>>,
}

/// Literals that SPARQL cannot compare go by their kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    BlankNode,
    Iri,
    /// The nearest double as [`sortable`] gives it, and the digits that a double may lack.
    Number(i64, Option<Decimal>),
    Boolean(bool),
    /// In seconds. A time without a zone is in UTC.
    Instant(Decimal),
    TimeOfDay(Decimal),
    Duration(Decimal),
    Text,
}

/// An integer that sorts as the double does. The same steps lead back.
pub fn sortable(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

impl Worth {
    fn of_number(number: Number) -> Self {
        let (double, digits) = match number {
            Number::Integer(n) => (n as f64, Some(n.into())),
            Number::Decimal(n) => (n.to_string().parse().unwrap_or_default(), Some(n)),
            _ => (number.double(), number.double().to_string().parse().ok()),
        };
        Self::Number(sortable((double + 0.0).to_bits() as i64), digits)
    }

    fn of(literal: &Literal) -> Option<Self> {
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

impl From<&Value> for Worth {
    fn from(value: &Value) -> Self {
        match (value.number(), value.shared()) {
            (Some(number), _) => Self::of_number(number),
            (_, Some(Term::BlankNode(_))) => Self::BlankNode,
            (_, Some(Term::NamedNode(_))) => Self::Iri,
            (_, Some(Term::Literal(literal))) => Self::of(literal).unwrap_or(Self::Text),
            (_, None) => Self::Text,
        }
    }
}

impl From<Value> for Ranked {
    #[inline]
    fn from(value: Value) -> Self {
        let is_plain = value.integer().is_some() || value.double().is_some();
        Self { worth: (!is_plain).then(|| Worth::from(&value).into()), value }
    }
}

impl From<Ranked> for Value {
    fn from(ranked: Ranked) -> Self {
        ranked.value
    }
}

impl Ord for Ranked {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.value.integer().zip(other.value.integer()) {
            Some((a, b)) => a.cmp(&b),
            None => self.weigh(other),
        }
    }
}

impl Ranked {
    fn weigh(&self, other: &Self) -> Ordering {
        if let Some((a, b)) = self.value.double().zip(other.value.double()) {
            return (a + 0.0).total_cmp(&(b + 0.0));
        }
        let worth = |it: &Self| it.worth.as_deref().copied().unwrap_or_else(|| (&it.value).into());
        worth(self).cmp(&worth(other)).then_with(|| match worth(self) {
            Worth::BlankNode | Worth::Iri | Worth::Text => {
                spelling(&self.value.term()).cmp(&spelling(&other.value.term()))
            }
            _ => Ordering::Equal,
        })
    }
}

/// Its text, datatype and language.
fn spelling(term: &Term) -> (&str, Option<NamedNodeRef<'_>>, Option<&str>) {
    match term {
        Term::Literal(it) => (it.value(), Some(it.datatype()), it.language()),
        Term::NamedNode(iri) => (iri.as_str(), None, None),
        Term::BlankNode(node) => (node.as_str(), None, None),
    }
}

impl PartialOrd for Ranked {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
