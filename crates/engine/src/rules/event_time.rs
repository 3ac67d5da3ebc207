//! Reads `ev:timeFrom` and its bounds.

use triplewire_sparql::term::Millis;

use super::EventTime;
use super::node::{Result, RuleNode};
use crate::limits::DEFAULT_IDLE_TIME;

const ONE_DAY: Millis = 24 * 3_600_000;

/// Gives the rule's event time, and the literal that names its field.
pub fn read(rule: RuleNode<'_>) -> Result<Option<(EventTime, RuleNode<'_>)>> {
    rule.get("timeFrom", |literal| {
        let event_time = EventTime {
            field: literal.variable(literal.text()?.trim())?,
            lateness: rule.get("lateness", RuleNode::duration)?.unwrap_or(0),
            max_ahead: rule.get("maxAhead", RuleNode::duration)?.unwrap_or(ONE_DAY),
            idle_after: rule.get("idleAfter", idle_time)?.unwrap_or(Some(DEFAULT_IDLE_TIME)),
        };
        Ok((event_time, literal))
    })
}

fn idle_time(value: RuleNode<'_>) -> Result<Option<Millis>> {
    if value.text()? == "false" { Ok(None) } else { value.positive_duration().map(Some) }
}
