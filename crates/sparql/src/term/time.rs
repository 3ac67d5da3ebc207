//! Instants and durations, in milliseconds.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use oxsdatatypes::{Date, DateTime, DayTimeDuration, Decimal, Double, Integer, TimezoneOffset};
use serde::{Deserialize, Serialize};

use super::dates;

/// A duration in milliseconds.
pub type Millis = i64;

/// The longest duration. It keeps every deadline a date that RFC 3339 can write.
const THOUSAND_YEARS: Millis = 1_000 * 366 * 24 * 3_600_000;

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    /// Reads an `xsd:dateTime` or an `xsd:date`. Without a zone it is in UTC, so that it means the same
    /// on every machine.
    pub fn of_date(text: &str) -> Option<Self> {
        let time =
            text.parse::<DateTime>().ok().or_else(|| text.parse::<Date>().ok()?.try_into().ok());
        let stamp: Timestamp = time?.adjust(Some(TimezoneOffset::UTC))?.to_string().parse().ok()?;
        Some(Self(stamp.as_millisecond()))
    }

    /// Reads a date in any usual spelling, or milliseconds since the epoch.
    pub fn read(text: &str) -> Result<Self, String> {
        let time = match text.parse::<f64>() {
            Ok(millis) => Some(Self(millis.floor() as i64))
                .filter(|time| millis.is_finite() && Timestamp::from_millisecond(time.0).is_ok()),
            Err(_) if let Some(time) = Self::of_date(text) => Some(time),
            Err(_) if text.contains(':') => Self::of_date(&dates::date_time(text)?),
            Err(_) => Self::of_date(&dates::date(text)?),
        };
        time.ok_or_else(|| {
            format!("{text:?} is no time; write 2026-01-31T10:00:00Z, or milliseconds since 1970")
        })
    }

    /// The first multiple of `period` since the epoch that is later than this.
    #[inline]
    pub fn next_multiple(self, period: Millis) -> Self {
        Self((self.0.div_euclid(period) + 1) * period)
    }

    /// How long it is from here to `later`, or zero if that has passed.
    #[inline]
    pub fn until(self, later: Self) -> Duration {
        Duration::from_millis(later.0.saturating_sub(self.0).try_into().unwrap_or(0))
    }

    pub fn literal(self) -> Literal {
        Literal::new_typed_literal(self.to_string(), xsd::DATE_TIME)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(0) + time.duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}

impl Add<Millis> for Time {
    type Output = Self;

    #[inline]
    fn add(self, duration: Millis) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

impl Sub<Millis> for Time {
    type Output = Self;

    #[inline]
    fn sub(self, duration: Millis) -> Self {
        Self(self.0.saturating_sub(duration))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        self + Millis::try_from(duration.as_millis()).unwrap_or(Millis::MAX)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = Timestamp::from_millisecond(self.0).unwrap_or(Timestamp::MAX);
        write!(f, "{time:.3}")
    }
}

/// Reads an `xsd:dayTimeDuration` or a number of seconds. Part of a millisecond counts as one.
pub fn parse_duration(text: &str) -> Result<Millis, String> {
    let number = || text.parse().ok().or_else(|| text.parse::<Double>().ok()?.try_into().ok());
    let seconds: Option<Decimal> = match text.parse::<DayTimeDuration>() {
        Ok(duration) => Some(duration.as_seconds()),
        Err(_) if text.parse::<oxsdatatypes::Duration>().is_ok() => {
            return Err(format!(
                "\"{text}\" counts months or years, which vary in length; use days, as in \"P30D\""
            ));
        }
        Err(_) => number(),
    };
    let seconds = seconds.ok_or_else(|| {
        format!(
            "\"{text}\" is not a duration; write seconds, or a form such as \"PT10S\" or \"P30D\""
        )
    })?;
    if seconds.is_negative() {
        return Err(format!("the duration \"{text}\" is negative"));
    }
    seconds
        .checked_mul(1_000)
        .and_then(|millis| Integer::try_from(millis.checked_ceil()?).ok())
        .map(Millis::from)
        .filter(|millis| *millis <= THOUSAND_YEARS)
        .ok_or_else(|| format!("the duration \"{text}\" is longer than 1,000 years"))
}

pub fn parse_std_duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).map(|millis| Duration::from_millis(millis.unsigned_abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_iso_or_seconds() {
        for (text, millis) in [
            ("P30D", 2_592_000_000),
            ("PT9.999S", 9_999),
            ("0.1", 100),
            ("1e1", 10_000),
            ("0.0001", 1),
        ] {
            assert_eq!(parse_duration(text), Ok(millis), "{text}");
        }
        for (text, cause) in [
            ("P1M", "months"),
            ("-1", "negative"),
            ("10s", "not a duration"),
            ("1e15", "1,000 years"),
        ] {
            assert!(parse_duration(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
