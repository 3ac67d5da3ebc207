//! The order of `ORDER BY`, made total.

use std::cmp::Ordering;

use oxrdf::{Literal, Term};
use oxsdatatypes::{DateTime, Decimal, Duration, Time, TimezoneOffset};
use serde::{Deserialize, Serialize};
use spareval::ExpressionTerm as E;

use super::Number;
use crate::event::Value;

/// A term that compares by what it stands for, so that `1` equals `1.0`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Ranked {
    pub value: Value,
    worth: Worth,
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
        if let Some(number) = Number::of(literal) {
            let (double, digits) = match number {
                Number::Integer(n) => (n as f64, Some(n.into())),
                Number::Decimal(n) => (literal.value().parse().ok()?, Some(n)),
                _ => (number.double(), number.double().to_string().parse().ok()),
            };
            return Some(Self::Number(sortable((double + 0.0).to_bits() as i64), digits));
        }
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

impl From<Value> for Ranked {
    fn from(value: Value) -> Self {
        let worth = match &*value {
            Term::BlankNode(_) => Worth::BlankNode,
            Term::NamedNode(_) => Worth::Iri,
            Term::Literal(literal) => Worth::of(literal).unwrap_or(Worth::Text),
        };
        Self { value, worth }
    }
}

impl From<Ranked> for Value {
    fn from(ranked: Ranked) -> Self {
        ranked.value
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.worth.cmp(&other.worth).then_with(|| match (&*self.value, &*other.value) {
            (Term::BlankNode(a), Term::BlankNode(b)) => a.as_str().cmp(b.as_str()),
            (Term::NamedNode(a), Term::NamedNode(b)) => a.cmp(b),
            (Term::Literal(a), Term::Literal(b)) if self.worth == Worth::Text => (
                a.value(),
                a.datatype(),
                a.language(),
            )
                .cmp(&(b.value(), b.datatype(), b.language())),
            _ => Ordering::Equal,
        })
    }
}

impl PartialOrd for Ranked {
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
