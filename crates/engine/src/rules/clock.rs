//! Reads `ev:timeFrom` and its bounds.

use triplewire_sparql::term::Millis;

use super::EventTime;
use super::node::{Node, Result};

const ONE_DAY: Millis = 24 * 3_600_000;

/// Gives the clock, and where its field is named.
pub fn read(rule: Node<'_>) -> Result<Option<(EventTime, Node<'_>)>> {
    rule.get("timeFrom", |place| {
        let clock = EventTime {
            field: place.variable(place.text()?.trim())?,
            lateness: rule.get("lateness", Node::duration)?.unwrap_or(0),
            max_ahead: rule.get("maxAhead", Node::duration)?.unwrap_or(ONE_DAY),
        };
        Ok((clock, place))
    })
}
