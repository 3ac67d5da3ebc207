//! Decides whether events may enter the log, before their request is acknowledged.
//!
//! It refuses the events that would add to a full backlog, or to a rule that is reported full, and no others.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use triplewire_engine::event::Event;
use triplewire_engine::rules::{Rule, RuleSet};
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use triplewire_sparql::term::Name;

use super::Handle;
use crate::disk::encode;
use crate::outbox::Progress;
use crate::store::UpdateError;

/// What is refused during one batch.
#[derive(Clone, Default)]
pub struct Admission {
    /// Each rule whose events meet backpressure, with the reason.
    refusals: Arc<HashMap<Name, LimitExceeded>>,
    /// How many bytes an event may have, in a cluster whose streams are bounded.
    max_event_bytes: Option<u64>,
}

/// A limit that a rule has reached, where this driver's engine does not hold that rule's state.
pub struct RuleLimit {
    /// The rules whose events could add to what the limit counts.
    pub sources: Vec<Name>,
    pub setting: &'static str,
    pub cause: String,
}

/// Whether events are subject to backpressure.
#[derive(Clone, Copy, PartialEq)]
pub enum Pressure {
    Adds,
    /// The events come from an action's update, which takes a delivery out of the backlog.
    Exempt,
}

impl Admission {
    pub fn new(rules: &RuleSet, progress: &Progress, handle: &Handle, max_backlog: u64) -> Self {
        let reached_limits = handle.reached_limits.borrow();
        let mut refusals = Refusals { rules, by_rule: HashMap::new() };
        for (id, _) in progress.backlog.iter().filter(|(_, count)| **count >= max_backlog) {
            let Some(action) = rules.actions.get(id) else { continue };
            let users = rules.rules.iter().filter(|rule| leads_to_action(rules, rule, id));
            let cause = format!("the action {}, whose backlog is full", action.name);
            refusals.add(users.map(|rule| &rule.name).collect(), "max-backlog", &cause);
        }
        if progress.cluster.unrelayed >= max_backlog {
            let all = Vec::from_iter(rules.rules.iter().map(|rule| &rule.name));
            refusals.add(all, "max-backlog", "the cluster, for which too many events wait here");
        }
        for RuleLimit { sources, setting, cause } in reached_limits.iter() {
            refusals.add(sources.iter().collect(), setting, cause);
        }
        Self {
            refusals: refusals.by_rule.into(),
            max_event_bytes: progress.cluster.max_event_bytes,
        }
    }

    /// The one check that the events of every write, post and numbered batch go through.
    pub fn admit<'e>(
        &self,
        events: impl IntoIterator<Item = &'e Event>,
        pressure: Pressure,
    ) -> Result<(), UpdateError> {
        let mut refusal = None;
        for event in events {
            self.check_size(event)?;
            if pressure == Pressure::Adds {
                refusal = refusal.or_else(|| self.refusals.get(&event.rule));
            }
        }
        refusal.map_or(Ok(()), |refusal| Err(refusal.clone().into()))
    }

    /// One of the reasons for backpressure, if there is any.
    pub fn any_refusal(&self) -> Option<&LimitExceeded> {
        self.refusals.values().next()
    }

    /// An event that is too large for the streams of the cluster would hold up all later events.
    fn check_size(&self, event: &Event) -> Result<(), UpdateError> {
        let Some(limit) = self.max_event_bytes else { return Ok(()) };
        let bytes = encode(event)?.len() as u64;
        if bytes > limit {
            let what = format!(
                "an event of {} has {bytes} bytes, and the cluster's streams take events of up to {limit}",
                event.rule
            );
            return Err(LimitExceeded::new(LimitKind::TooLarge, "max_bytes", what).into());
        }
        Ok(())
    }
}

struct Refusals<'r> {
    rules: &'r RuleSet,
    by_rule: HashMap<Name, LimitExceeded>,
}

impl<'r> Refusals<'r> {
    /// Refuses the events of the named rules, and of all rules that feed them.
    fn add(&mut self, mut names: Vec<&'r Name>, setting: &'static str, cause: &str) {
        while let Some(name) = names.pop() {
            if let Some(rule) = self.rules.get(name)
                && rule.active
                && !self.by_rule.contains_key(name)
            {
                let what = format!("this would fire {name}, which leads to {cause}");
                self.by_rule
                    .insert(name.clone(), LimitExceeded::new(LimitKind::Busy, setting, what));
                names.extend(rule.operands());
            }
        }
    }
}

/// Whether the rule has this action, or an action that this one follows.
fn leads_to_action(rules: &RuleSet, rule: &Rule, action: &Name) -> bool {
    let mut unvisited = Vec::new();
    for completion in rule.completions() {
        unvisited.extend(completion.actions.iter().chain(&completion.on_timeout));
    }
    let mut visited = HashSet::new();
    while let Some(id) = unvisited.pop() {
        if let Some(found) = rules.actions.get(id)
            && visited.insert(id)
        {
            unvisited.extend(found.then.iter().chain(&found.on_failure));
        }
    }
    visited.contains(action)
}
