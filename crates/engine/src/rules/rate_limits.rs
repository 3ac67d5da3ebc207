//! Reads when and how often a rule may fire.

use triplewire_sparql::term::Time;

use super::node::{Node, Result};
use super::{Kind, RateLimits};

pub fn read(rule: Node<'_>, kind: &Kind) -> Result<RateLimits> {
    let rate_limits = RateLimits {
        start: rule.get("initializeAt", instant)?,
        recurrences: rule.get("recurrences", Node::count)?,
        period: rule.get("period", Node::positive_duration)?,
        throttle: rule.get("throttle", Node::duration)?.filter(|duration| *duration > 0),
        gather: rule.get("gather", Node::duration)?,
    };
    if let (Kind::Timer, None, None) = (kind, rate_limits.start, rate_limits.period) {
        return Err(
            rule.problem("the timer never ticks", "add ev:period, or ev:initializeAt to fire once")
        );
    }
    Ok(rate_limits)
}

fn instant(value: Node<'_>) -> Result<Time> {
    let help = "write it as \"2026-01-01T06:00:00Z\"";
    Time::of_date(value.text()?).ok_or_else(|| value.wrong("a time", help))
}
