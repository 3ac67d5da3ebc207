//! Turns the events of rules with `ev:refuse` into the answer to their request.

use indexmap::IndexSet;
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_engine::statistics::Statistics;
use triplewire_engine::template::EscapeContext;
use triplewire_sparql::term::Time;

use crate::action::TemplateContext;
use crate::config::REFUSAL_LINES;
use crate::history::FiringRecord;
use crate::store::{Refusal, UpdateError};
use crate::trigger::Refused;

/// Its message has a line for each of the first events, without repeats.
pub fn refusal(rules: &RuleSet, Refused { events, violations }: Refused) -> Refusal {
    let mut events = events.into_iter();
    let first = events.by_ref().take(REFUSAL_LINES);
    let mut lines = IndexSet::<_>::from_iter(first.filter_map(|event| message(rules, event)));
    if events.len() > 0 {
        lines.insert(format!("and {} more", events.len()));
    }
    Refusal { message: Vec::from_iter(lines).join("\n"), violations }
}

/// Makes a refusal the last error of the rule whose query has caused it, if one has.
pub fn note_refusal(statistics: &mut Statistics, refusal: &UpdateError, time: Time) {
    if let UpdateError::RuleQuery { rule, .. } = refusal {
        statistics.of(rule).error = Some((time, refusal.to_string()));
    }
}

/// A template that fails still refuses.
fn message(rules: &RuleSet, event: Event) -> Option<String> {
    let rule = rules.get(&event.rule)?;
    let firing = FiringRecord::of_event(rule, event);
    let text = TemplateContext::new("", &firing).render(
        "refuse",
        rule.refusal.as_ref()?,
        EscapeContext::Text,
    );
    Some(text.unwrap_or_else(|cause| {
        format!("the rule {} refuses this write ({})", rule.name, cause.error)
    }))
}
