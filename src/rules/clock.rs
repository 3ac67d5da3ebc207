//! Reads `ev:timeFrom` and its bounds.

use super::OwnClock;
use super::node::{Node, Result};
use crate::event::Millis;

const ONE_DAY: Millis = 24 * 3_600_000;

/// Gives the clock, and where its field is named.
pub fn read(rule: Node<'_>) -> Result<Option<(OwnClock, Node<'_>)>> {
    rule.get("timeFrom", |place| {
        let clock = OwnClock {
            field: place.variable(place.text()?.trim())?,
            lateness: rule.get("lateness", Node::duration)?.unwrap_or(0),
            max_ahead: rule.get("maxAhead", Node::duration)?.unwrap_or(ONE_DAY),
        };
        Ok((clock, place))
    })
}
