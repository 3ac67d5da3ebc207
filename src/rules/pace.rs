//! Reads when and how often a rule may fire.

use jiff::Timestamp;
use oxsdatatypes::{Date, DateTime, TimezoneOffset};

use super::node::{Node, Result};
use super::{Kind, Pace};
use crate::event::Time;

pub fn read(rule: Node<'_>, kind: &Kind) -> Result<Pace> {
    let pace = Pace {
        start: rule.get("initializeAt", instant)?,
        recurrences: rule.get("recurrences", Node::count)?,
        period: rule.get("period", Node::positive_duration)?,
        throttle: rule.get("throttle", Node::duration)?.filter(|duration| *duration > 0),
        gather: rule.get("gather", Node::duration)?,
    };
    if let (Kind::Timer, None, None) = (kind, pace.start, pace.period) {
        return Err(
            rule.problem("the timer never ticks", "add ev:period, or ev:initializeAt to fire once")
        );
    }
    Ok(pace)
}

/// Terms that are sound, but probably not what was meant.
pub fn doubt(pace: &Pace, kind: &Kind) -> Option<(&'static str, &'static str)> {
    match pace {
        Pace { recurrences: Some(0), .. } => {
            Some(("with ev:recurrences 0 it never fires", "raise it, or remove it for no limit"))
        }
        Pace { recurrences: None, period: Some(_), .. } if !matches!(kind, Kind::Timer) => Some((
            "ev:period changes nothing without ev:recurrences",
            "add that, or use ev:throttle",
        )),
        _ => None,
    }
}

/// A time without a zone is in UTC, so that a rule means the same on every machine.
fn instant(value: Node<'_>) -> Result<Time> {
    let text = value.text()?;
    let time = text.parse::<DateTime>().ok().or_else(|| text.parse::<Date>().ok()?.try_into().ok());
    let utc = time.and_then(|time| time.adjust(Some(TimezoneOffset::UTC)));
    let stamp = utc.and_then(|time| time.to_string().parse::<Timestamp>().ok());
    let help = "write it as \"2026-01-01T06:00:00Z\"";
    stamp.map(|stamp| Time(stamp.as_millisecond())).ok_or_else(|| value.wrong("a time", help))
}
