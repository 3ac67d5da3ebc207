//! Durations, in milliseconds.

use std::fmt;
use std::time::Duration;

use oxsdatatypes::{DayTimeDuration, Decimal, Double, Integer};

/// A duration in milliseconds.
pub type Millis = i64;

/// The longest duration. It keeps every deadline a date that RFC 3339 can write.
const THOUSAND_YEARS: Millis = 1_000 * 366 * 24 * 3_600_000;

/// Why a text is not a duration.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum DurationProblem {
    #[error("\"{0}\" counts months or years, which vary in length")]
    Calendar(String),
    #[error("\"{0}\" is not a duration")]
    Syntax(String),
    #[error("the duration \"{0}\" is negative")]
    Negative(String),
    #[error("the duration \"{0}\" is longer than 1,000 years")]
    TooLong(String),
}

/// A [`DurationProblem`], which is shown with its help.
#[derive(Debug, PartialEq)]
pub struct DurationError(pub DurationProblem);

impl DurationError {
    /// What to write instead, where the problem does not say it.
    pub fn help(&self) -> Option<&'static str> {
        match self.0 {
            DurationProblem::Calendar(_) => Some("use days, as in \"P30D\""),
            DurationProblem::Syntax(_) => {
                Some("write seconds, or a form such as \"PT10S\" or \"P30D\"")
            }
            DurationProblem::Negative(_) | DurationProblem::TooLong(_) => None,
        }
    }
}

impl fmt::Display for DurationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.help() {
            Some(help) => write!(f, "{}; {help}", self.0),
            None => self.0.fmt(f),
        }
    }
}

impl std::error::Error for DurationError {}

/// Reads an `xsd:dayTimeDuration` or a number of seconds. Part of a millisecond counts as one.
pub fn parse_duration(text: &str) -> Result<Millis, DurationError> {
    let error = |problem: fn(String) -> DurationProblem| DurationError(problem(text.into()));
    let number = || text.parse().ok().or_else(|| text.parse::<Double>().ok()?.try_into().ok());
    let seconds: Option<Decimal> = match text.parse::<DayTimeDuration>() {
        Ok(duration) => Some(duration.as_seconds()),
        Err(_) if text.parse::<oxsdatatypes::Duration>().is_ok() => {
            return Err(error(DurationProblem::Calendar));
        }
        Err(_) => number(),
    };
    let seconds = seconds.ok_or_else(|| error(DurationProblem::Syntax))?;
    if seconds.is_negative() {
        return Err(error(DurationProblem::Negative));
    }
    seconds
        .checked_mul(1_000)
        .and_then(|millis| Integer::try_from(millis.checked_ceil()?).ok())
        .map(Millis::from)
        .filter(|millis| *millis <= THOUSAND_YEARS)
        .ok_or_else(|| error(DurationProblem::TooLong))
}

pub fn parse_std_duration(text: &str) -> Result<Duration, DurationError> {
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
            assert!(parse_duration(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
