//! Reads when and how often a rule may fire.

use triplewire_sparql::term::Time;

use super::node::{Result, RuleNode};
use super::{Kind, RateLimits};

pub fn read(rule: RuleNode<'_>, kind: &Kind) -> Result<RateLimits> {
    let rate_limits = RateLimits {
        start: rule.get("initializeAt", instant)?,
        recurrences: rule.get("recurrences", RuleNode::count)?,
        period: rule.get("period", RuleNode::positive_duration)?,
        throttle: rule.get("throttle", RuleNode::duration)?.filter(|duration| *duration > 0),
        gather: rule.get("gather", RuleNode::duration)?,
    };
    match (kind, rate_limits.start, rate_limits.period) {
        (Kind::Timer(None), None, None) => Err(rule.problem(
            "the timer never ticks",
            "add ev:period or ev:cron, or ev:initializeAt to fire once",
        )),
        (Kind::Timer(Some(_)), _, Some(_)) => {
            Err(rule.problem("the timer has two schedules", "keep ev:period or ev:cron"))
        }
        _ => Ok(rate_limits),
    }
}

fn instant(value: RuleNode<'_>) -> Result<Time> {
    let help = "write it as \"2026-01-01T06:00:00Z\"";
    Time::of_date(value.text()?).ok_or_else(|| value.wrong("a time", help))
}
