//! Refuses the writes and events that would add to a full backlog, and no others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::event::{Event, Name};
use crate::limits::{Excess, memory};
use crate::outbox::Progress;
use crate::rules::{Rule, RuleSet};

/// Each rule that leads to an action whose backlog is full, with the name of that action.
#[derive(Clone, Default)]
pub struct Stalled(Arc<HashMap<Name, Name>>);

impl Stalled {
    pub fn new(rules: &RuleSet, progress: &Progress, most: u64) -> Self {
        let mut stalled = HashMap::new();
        for (id, _) in progress.backlog.iter().filter(|(_, count)| **count >= most) {
            let Some(action) = rules.actions.get(id) else { continue };
            let mut feeders =
                Vec::from_iter(rules.rules.iter().filter(|rule| runs(rules, rule, id)));
            while let Some(rule) = feeders.pop() {
                if rule.active && stalled.insert(rule.name.clone(), action.name.clone()).is_none() {
                    feeders.extend(rule.operands().into_iter().filter_map(|name| rules.get(name)));
                }
            }
        }
        Self(stalled.into())
    }

    pub fn admit<'e>(&self, events: impl IntoIterator<Item = &'e Event>) -> Result<(), Excess> {
        let mut events = events.into_iter().peekable();
        events.peek().map_or(Ok(()), |_| memory::has_room())?;
        match events.find_map(|event| self.0.get_key_value(&event.rule)) {
            Some((rule, action)) => Err(Excess::new(
                "max-backlog",
                format!(
                    "this would fire {rule}, which leads to the action {action}, whose backlog is full"
                ),
            )),
            None => Ok(()),
        }
    }
}

/// Whether a rule has this action, or one that it follows.
fn runs(rules: &RuleSet, rule: &Rule, action: &Name) -> bool {
    let own = rule.finishes().flat_map(|it| it.actions.iter().chain(&it.on_timeout));
    let (mut left, mut seen) = (Vec::from_iter(own), HashSet::new());
    while let Some(id) = left.pop() {
        let found = rules.actions.get(id).filter(|_| seen.insert(id));
        left.extend(found.into_iter().flat_map(|it| it.then.iter().chain(&it.on_failure)));
    }
    seen.contains(action)
}
