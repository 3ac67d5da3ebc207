//! Reads `ev:timeFrom` and its bounds.

use triplewire_sparql::term::Millis;

use super::EventTime;
use super::node::{Result, RuleNode};

const ONE_DAY: Millis = 24 * 3_600_000;

/// Gives the clock, and where its field is named.
pub fn read(rule: RuleNode<'_>) -> Result<Option<(EventTime, RuleNode<'_>)>> {
    rule.get("timeFrom", |place| {
        let clock = EventTime {
            field: place.variable(place.text()?.trim())?,
            lateness: rule.get("lateness", RuleNode::duration)?.unwrap_or(0),
            max_ahead: rule.get("maxAhead", RuleNode::duration)?.unwrap_or(ONE_DAY),
        };
        Ok((clock, place))
    })
}
