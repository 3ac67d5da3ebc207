//! How long a deadline or a delay waits: a fixed time, or one that follows from fields.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use triplewire_sparql::term::{
    DurationError, DurationProblem, Fields, Millis, Time, Value, parse_duration,
};

use super::node::{Result, RuleNode};
use super::{Formula, query};

#[derive(Debug, PartialEq)]
pub enum Wait {
    Fixed(Millis),
    Computed(Box<Formula>),
}

/// Only an expression has a variable or a call.
pub fn is_expression(literal: RuleNode<'_>) -> bool {
    literal.text().is_ok_and(|text| text.contains(['?', '$', '(']))
}

impl Wait {
    pub(super) fn read(literal: RuleNode<'_>) -> Result<Self> {
        if is_expression(literal) {
            Ok(Self::Computed(query::formula(literal)?.into()))
        } else {
            literal.duration().map(Self::Fixed)
        }
    }

    pub fn fixed(&self) -> Option<Millis> {
        if let Self::Fixed(millis) = self { Some(*millis) } else { None }
    }

    /// How long it lasts if it starts at this time of the wall clock, or nothing if its expression gives no time.
    #[inline]
    pub fn length(&self, start: Time, fields: &Fields) -> Option<Millis> {
        match self {
            Self::Fixed(millis) => Some(*millis),
            Self::Computed(formula) => formula.wait(start, fields),
        }
    }
}

impl Formula {
    /// Takes its value as a duration, as seconds, or as the time when the wait ends. A wait that is over lasts 0.
    pub fn wait(&self, start: Time, fields: &Fields) -> Option<Millis> {
        let value = self.expr.value(start, fields).filter(Value::is_literal)?;
        let text = value.text();
        match parse_duration(text.trim()) {
            Ok(millis) => Some(millis),
            Err(DurationError(DurationProblem::Negative(_))) => Some(0),
            Err(_) => {
                let end = end_of_span(start, text.trim()).or(Time::read(text.trim()).ok())?;
                Some((end.0 - start.0).max(0))
            }
        }
    }
}

/// The end of a duration in weeks, months or years, by the calendar of UTC.
fn end_of_span(start: Time, text: &str) -> Option<Time> {
    let span: Span = text.parse().ok().filter(|_| text.trim_start_matches('-').starts_with('P'))?;
    let start = Timestamp::from_millisecond(start.0).ok()?.to_zoned_datetime(TimeZone::UTC);
    Some(Time(start.checked_add(span).ok()?.timestamp().as_millisecond()))
}
