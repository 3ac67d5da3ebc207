//! Turns the events of rules with `ev:refuse` into the answer to their request.

use indexmap::IndexSet;
use triplewire_engine::event::Event;
use triplewire_engine::limits::REFUSAL_BYTES;
use triplewire_engine::rules::RuleSet;
use triplewire_engine::statistics::{ErrorEnd, RefusedWrite, Statistics};
use triplewire_engine::template::EscapeContext;
use triplewire_sparql::shacl::ValidationResult;
use triplewire_sparql::term::Time;

use crate::action::TemplateContext;
use crate::config::REFUSAL_LINES;
use crate::history::FiringRecord;
use crate::store::{Refusal, UpdateError};
use crate::trigger::Refused;

/// Its message has a line for each of the first events, without repeats.
pub fn refusal(rules: &RuleSet, Refused { events, violations }: Refused) -> Refusal {
    let names = IndexSet::<_>::from_iter(events.iter().map(|event| event.rule.clone()));
    let write = events.first().and_then(|event| event.trace.write.clone());
    let (origin, user) = write.map(|write| (write.origin, write.user)).unwrap_or_default();
    let mut events = events.into_iter();
    let first = events.by_ref().take(REFUSAL_LINES);
    let mut lines = IndexSet::<_>::from_iter(first.filter_map(|event| message(rules, event)));
    if events.len() > 0 {
        lines.insert(format!("and {} more", events.len()));
    }
    Refusal {
        message: Vec::from_iter(lines).join("\n"),
        violations,
        rules: names.into_iter().collect(),
        origin,
        user: user.unwrap_or_default(),
    }
}

/// Keeps a write that rules have refused. If a rule's query has failed, that becomes its error.
pub fn note_refusal(statistics: &mut Statistics, error: &UpdateError, time: Time) {
    match error {
        UpdateError::RuleQuery { rule, .. } => {
            statistics.of(rule).set_error(time, error.to_string(), ErrorEnd::Firing);
        }
        UpdateError::Refused(refusal) => statistics.note_refusal(excerpt(refusal, time).into()),
        _ => {}
    }
}

fn excerpt(
    Refusal { message, violations, rules, origin, user }: &Refusal,
    time: Time,
) -> RefusedWrite {
    let mut bytes = 0;
    let first = violations.iter().map(ValidationResult::fields).take_while(|fields| {
        bytes += fields.bytes();
        bytes <= REFUSAL_BYTES
    });
    RefusedWrite {
        time,
        user: user.clone(),
        origin: origin.clone(),
        rules: rules.clone(),
        message: message[..message.floor_char_boundary(REFUSAL_BYTES)].into(),
        violations: first.collect(),
        violation_count: violations.len(),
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
