//! The order and arithmetic of dates, times and durations.
//!
//! XPath gives a value without a time zone an implicit one. Here that is UTC.

use std::cmp::Ordering;

use oxrdf::{Literal, Term, TermRef};
use oxsdatatypes::{
    Date, DateTime, DayTimeDuration, Duration, GDay, GMonth, GMonthDay, GYear, GYearMonth, Time,
    TimezoneOffset, YearMonthDuration,
};
use spareval::ExpressionTerm;

use crate::term::Operator;

#[derive(Clone, Copy)]
pub enum Temporal {
    DateTime(DateTime),
    Date(Date),
    Time(Time),
    YearMonth(GYearMonth),
    Year(GYear),
    MonthDay(GMonthDay),
    Month(GMonth),
    Day(GDay),
    Duration(Duration, DurationType),
}

#[derive(Clone, Copy, PartialEq)]
pub enum DurationType {
    YearMonth,
    DayTime,
    General,
}

/// The value in its own time zone, or else in UTC.
macro_rules! zoned {
    ($value:expr) => {
        $value.adjust($value.timezone_offset().or(Some(TimezoneOffset::UTC)))?
    };
}

impl Temporal {
    pub fn of(term: ExpressionTerm) -> Option<Self> {
        use ExpressionTerm as E;
        Some(match term {
            E::DateTimeLiteral(value) => Self::DateTime(value),
            E::DateLiteral(value) => Self::Date(value),
            E::TimeLiteral(value) => Self::Time(value),
            E::GYearMonthLiteral(value) => Self::YearMonth(value),
            E::GYearLiteral(value) => Self::Year(value),
            E::GMonthDayLiteral(value) => Self::MonthDay(value),
            E::GMonthLiteral(value) => Self::Month(value),
            E::GDayLiteral(value) => Self::Day(value),
            E::DurationLiteral(value) => Self::Duration(value, DurationType::General),
            E::DayTimeDurationLiteral(value) => Self::Duration(value.into(), DurationType::DayTime),
            E::YearMonthDurationLiteral(value) => {
                Self::Duration(value.into(), DurationType::YearMonth)
            }
            _ => return None,
        })
    }

    fn of_term(term: TermRef<'_>) -> Option<Self> {
        Self::of(term.into_owned().into())
    }
}

/// Gives nothing for values of different kinds, and for durations such as a month and 30 days.
pub fn order(a: Temporal, b: Temporal) -> Option<Ordering> {
    use Temporal as T;
    match (a, b) {
        (T::DateTime(a), T::DateTime(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Date(a), T::Date(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Time(a), T::Time(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::YearMonth(a), T::YearMonth(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Year(a), T::Year(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::MonthDay(a), T::MonthDay(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Month(a), T::Month(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Day(a), T::Day(b)) => zoned!(a).partial_cmp(&zoned!(b)),
        (T::Duration(a, _), T::Duration(b, _)) => a.partial_cmp(&b),
        _ => None,
    }
}

pub fn apply(a: TermRef<'_>, operator: Operator, b: TermRef<'_>) -> Option<Term> {
    use Temporal as T;
    let literal = match (T::of_term(a)?, operator, T::of_term(b)?) {
        (T::DateTime(a), Operator::Subtract, T::DateTime(b)) => {
            zoned!(a).checked_sub(zoned!(b))?.into()
        }
        (T::Date(a), Operator::Subtract, T::Date(b)) => zoned!(a).checked_sub(zoned!(b))?.into(),
        (T::Time(a), Operator::Subtract, T::Time(b)) => zoned!(a).checked_sub(zoned!(b))?.into(),
        (start, Operator::Subtract, T::Duration(length, kind)) => {
            add(start, length.checked_neg()?, kind)?
        }
        (start, Operator::Add, T::Duration(length, kind))
        | (T::Duration(length, kind), Operator::Add, start) => add(start, length, kind)?,
        _ => return None,
    };
    Some(Term::Literal(literal))
}

/// A duration with a sign before it.
pub fn signed(term: TermRef<'_>, is_negated: bool) -> Option<Term> {
    let Temporal::Duration(length, kind) = Temporal::of_term(term)? else { return None };
    duration(if is_negated { length.checked_neg()? } else { length }, kind).map(Term::from)
}

fn add(start: Temporal, length: Duration, kind: DurationType) -> Option<Literal> {
    match start {
        Temporal::DateTime(start) => start.checked_add_duration(length).map(Literal::from),
        Temporal::Date(start) => start.checked_add_duration(length).map(Literal::from),
        Temporal::Time(start) if kind != DurationType::YearMonth => {
            start.checked_add_duration(length).map(Literal::from)
        }
        Temporal::Duration(start, own_kind) => {
            let kind = if kind == own_kind { kind } else { DurationType::General };
            duration(start.checked_add(length)?, kind)
        }
        _ => None,
    }
}

fn duration(length: Duration, kind: DurationType) -> Option<Literal> {
    Some(match kind {
        DurationType::YearMonth => YearMonthDuration::try_from(length).ok()?.into(),
        DurationType::DayTime => DayTimeDuration::try_from(length).ok()?.into(),
        DurationType::General => length.into(),
    })
}
