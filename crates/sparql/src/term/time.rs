//! Instants, in milliseconds.

use std::fmt;
use std::ops::{Add, Range, Sub};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use oxsdatatypes::{Date, DateTime, TimezoneOffset};
use serde::{Deserialize, Serialize};

use super::Millis;
use super::dates::{self, AmbiguousDate};

/// How a spreadsheet numbers the days from 1970 to 2100.
const SPREADSHEET_DAYS: Range<f64> = 25_569.0..73_051.0;

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

/// Why a text is not a time.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error("{0:?} is no time; write 2026-01-31T10:00:00Z, or milliseconds since 1970")]
    Unknown(String),
    #[error("{0:?} may be a spreadsheet's count of days; write it as 2026-01-31T10:00:00Z")]
    SpreadsheetDays(String),
    #[error(transparent)]
    Ambiguous(#[from] AmbiguousDate),
}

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
    pub fn read(text: &str) -> Result<Self, TimeError> {
        let time = match text.parse::<f64>() {
            Ok(days) if days.fract() != 0.0 && SPREADSHEET_DAYS.contains(&days) => {
                return Err(TimeError::SpreadsheetDays(text.into()));
            }
            Ok(millis) => Some(Self(millis.floor() as i64))
                .filter(|time| millis.is_finite() && Timestamp::from_millisecond(time.0).is_ok()),
            Err(_) if let Some(time) = Self::of_date(text) => Some(time),
            Err(_) if text.contains(':') => Self::of_date(&dates::date_time(text)?),
            Err(_) => Self::of_date(&dates::date(text)?),
        };
        time.ok_or_else(|| TimeError::Unknown(text.into()))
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
