//! Refuses the writes and events that would add to a full backlog or to full memory, and no others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Kind, Rule, RuleSet};
use triplewire_sparql::limits::{LimitExceeded, memory};
use triplewire_sparql::term::Name;

use crate::outbox::Progress;

/// Each rule whose events are refused, with the reason.
#[derive(Clone, Default)]
pub struct Backpressure(Arc<HashMap<Name, LimitExceeded>>);

impl Backpressure {
    pub fn new<'r>(rules: &'r RuleSet, progress: &Progress, most: u64) -> Self {
        let mut stalled = HashMap::new();
        let mut stall = |mut feeders: Vec<&'r Name>, setting, cause: String| {
            while let Some(name) = feeders.pop() {
                if let Some(rule) =
                    rules.get(name).filter(|it| it.active && !stalled.contains_key(name))
                {
                    let what = format!("this would fire {name}, which leads to {cause}");
                    stalled.insert(name.clone(), LimitExceeded::new(setting, what));
                    feeders.extend(rule.operands());
                }
            }
        };
        for (id, _) in progress.backlog.iter().filter(|(_, count)| **count >= most) {
            let Some(action) = rules.actions.get(id) else { continue };
            let feeders = rules.rules.iter().filter(|rule| runs(rules, rule, id));
            let cause = format!("the action {}, whose backlog is full", action.name);
            stall(feeders.map(|rule| &rule.name).collect(), "max-backlog", cause);
        }
        if progress.unrelayed >= most {
            let all = Vec::from_iter(rules.rules.iter().map(|rule| &rule.name));
            stall(all, "max-backlog", "the cluster, for which too many events wait here".into());
        }
        if memory::has_room().is_err() {
            for rule in rules.rules.iter().filter(|rule| rule.active) {
                let cause = format!("more state in {}, while memory is full", rule.name);
                stall(fillers(rule), "max-memory", cause);
            }
        }
        Self(stalled.into())
    }

    pub fn admit<'e>(
        &self,
        events: impl IntoIterator<Item = &'e Event>,
    ) -> Result<(), LimitExceeded> {
        events.into_iter().find_map(|event| self.0.get(&event.rule)).cloned().map_or(Ok(()), Err)
    }

    pub fn example(&self) -> Option<&LimitExceeded> {
        self.0.values().next()
    }
}

/// The rules whose events can make this one hold more. Those of later stages only move instances on.
fn fillers(rule: &Rule) -> Vec<&Name> {
    let is_paced = rule.rate_limits.gather.is_some() || rule.rate_limits.throttle.is_some();
    match &rule.kind {
        _ if is_paced || rule.asks() || rule.event_time.is_some() => vec![&rule.name],
        Kind::Complex(complex) => {
            let stages = &complex.pattern.stages[complex.pattern.takers(0)];
            stages.iter().flat_map(|stage| &stage.operands).map(|it| &it.event).collect()
        }
        _ => rule.operands(),
    }
}

/// Whether a rule has this action, or one that it follows.
fn runs(rules: &RuleSet, rule: &Rule, action: &Name) -> bool {
    let own = rule.completions().flat_map(|it| it.actions.iter().chain(&it.on_timeout));
    let (mut left, mut seen) = (Vec::from_iter(own), HashSet::new());
    while let Some(id) = left.pop() {
        let found = rules.actions.get(id).filter(|_| seen.insert(id));
        left.extend(found.into_iter().flat_map(|it| it.then.iter().chain(&it.on_failure)));
    }
    seen.contains(action)
}
