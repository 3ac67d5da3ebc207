//! Reads `ev:refuse`, and tells which events it refuses.

use triplewire_sparql::shacl;
use triplewire_sparql::term::Time;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Kind, Rule, uses};
use crate::event::Event;
use crate::template::Template;

/// The terms that are judged after the commit, when it is too late to refuse.
const AFTER_COMMIT: [&str; 6] =
    ["table", "initializeAt", "recurrences", "period", "throttle", "gather"];

/// `fields` are those of the rule's events.
pub fn read(node: RuleNode<'_>, rule: &Rule, fields: &Shape) -> Result<Option<Template>> {
    let Some(literal) = node.one(&["refuse"])? else { return Ok(None) };
    let too_late = |what: &str, help| {
        let message = format!("ev:refuse cannot go with {what}, which is judged after the commit");
        Err(literal.problem_with_property(message, help))
    };
    if let Some(term) = AFTER_COMMIT.iter().find(|term| node.has(term)) {
        return too_late(&format!("ev:{term}"), "remove one of them");
    }
    if rule.kind.on().is_none() {
        let message = "only a rule that watches the store can refuse a write";
        return Err(literal.problem_with_property(message, "move ev:refuse to such a rule"));
    }
    if rule.asks() {
        return too_late("a condition that queries or calls", "put the query on the rule itself");
    }
    literal.text()?;
    uses::check_templates(node, &["refuse"], fields)?;
    literal.template().map(Some)
}

impl Rule {
    /// Whether the rule's `ev:refuse` applies to one of its events. `now` is the time of its conditions.
    pub fn refuses(&self, event: &Event, now: Time) -> bool {
        let mut filters = self.completion.conditions.iter().flat_map(|condition| &condition.filter);
        (!matches!(self.kind, Kind::Validation(_)) || shacl::is_violation(&event.fields))
            && filters.all(|filter| filter.test(now, &event.fields).is_ok())
    }
}
