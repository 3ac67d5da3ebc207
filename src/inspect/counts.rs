//! Counts of firings, instances and deliveries, which add up over the members of a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Usage;
use triplewire_engine::rules::RuleSet;
use triplewire_engine::statistics::{RefusedWrite, RuleStats};
use triplewire_sparql::term::Name;

use super::{AdminQuery, Node, Result};
use crate::pipeline::{RuleCounts, StateMachine};

/// Asks for the sums over all rules and actions.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetTotals;

#[derive(Default, Serialize, Deserialize)]
pub struct Totals {
    pub firings: u64,
    pub delivered: u64,
    pub failed: u64,
    pub pending: u64,
    pub dead: u64,
    pub kept_firings: u64,
    /// The most open instances that one rule has.
    pub most_instances: u64,
    /// The most events that one rule holds.
    pub most_events: u64,
    /// The most pending deliveries that one action has.
    pub longest_backlog: u64,
    /// The ids of the actions that have deliveries.
    pub busy_actions: BTreeSet<Name>,
    pub actions_disabled: bool,
}

impl Totals {
    pub fn merge(self, other: Self) -> Self {
        Self {
            firings: self.firings + other.firings,
            delivered: self.delivered + other.delivered,
            failed: self.failed + other.failed,
            pending: self.pending + other.pending,
            dead: self.dead + other.dead,
            kept_firings: self.kept_firings + other.kept_firings,
            most_instances: self.most_instances.max(other.most_instances),
            most_events: self.most_events.max(other.most_events),
            longest_backlog: self.longest_backlog.max(other.longest_backlog),
            busy_actions: &self.busy_actions | &other.busy_actions,
            actions_disabled: self.actions_disabled || other.actions_disabled,
        }
    }
}

impl AdminQuery for GetTotals {
    const NAME: &str = "get-totals";
    type Output = Totals;

    async fn at(self, node: &Node) -> Result<Totals> {
        let counts = node.commits.counts(None).await?;
        let sum = |count: fn(&RuleStats) -> u64| {
            counts.rules.iter().map(|(_, own)| count(&own.stats)).sum()
        };
        let of_rules = Totals {
            firings: sum(|stats| stats.firings),
            delivered: sum(|stats| stats.delivered),
            failed: sum(|stats| stats.failed),
            most_instances: counts.highest.instances as u64,
            most_events: counts.highest.events as u64,
            ..Totals::default()
        };
        node.read(move |history| {
            let (pending, dead) = history.count_deliveries()?;
            let kept_firings = history.count_firings()?;
            let progress = history.progress.borrow();
            Ok(Totals {
                pending,
                dead,
                kept_firings,
                longest_backlog: progress.backlog.values().copied().max().unwrap_or(0),
                busy_actions: progress.backlog.keys().cloned().collect(),
                actions_disabled: progress.actions_disabled,
                ..of_rules
            })
        })
        .await
    }
}

/// Asks for the counts of all rules, or for those of the named rule with the samples of its misses.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetRuleCounts(pub Option<Name>);

impl AdminQuery for GetRuleCounts {
    const NAME: &str = "get-rule-counts";
    type Output = Vec<(Name, RuleCounts)>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        let counts = node.commits.counts(self.0.clone()).await?;
        let chosen =
            counts.rules.iter().filter(|(name, _)| self.0.as_ref().is_none_or(|own| own == name));
        let mut chosen = Vec::from_iter(chosen.cloned());
        let progress = node.history.progress.borrow();
        for (name, counts) in &mut chosen {
            counts.set_failures(progress.failures_of(name));
            if self.0.is_none() {
                counts.stats.drop_samples();
            }
        }
        Ok(chosen)
    }
}

/// Asks for the latest writes that rules have refused.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListRefusals;

impl AdminQuery for ListRefusals {
    const NAME: &str = "list-refusals";
    type Output = Vec<Arc<RefusedWrite>>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.commits.inspect(|machine| machine.statistics.refusals.iter().cloned().collect()).await
    }
}

/// Asks which rules would lose their state if the files had these rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct ListTakenAway(
    #[serde(deserialize_with = "crate::action::deserialize_rules")] pub Arc<RuleSet>,
);

impl AdminQuery for ListTakenAway {
    const NAME: &str = "list-taken-away";
    type Output = Vec<Name>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.commits.inspect(move |state| state.engine.taken_away(&self.0)).await
    }
}

/// Asks how many open instances and waiting events each rule would lose if these rules were loaded.
#[derive(Clone, Serialize, Deserialize)]
pub struct CountLosses(
    #[serde(deserialize_with = "crate::action::deserialize_rules")] pub Arc<RuleSet>,
);

impl AdminQuery for CountLosses {
    const NAME: &str = "count-losses";
    type Output = BTreeMap<Name, usize>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.commits.inspect(move |state| state.engine.losses(&self.0)).await
    }
}

/// What each rule holds of what `max-instances` and `max-window` count.
#[derive(Clone, Serialize, Deserialize)]
pub struct GetUsage;

impl AdminQuery for GetUsage {
    const NAME: &str = "get-usage";
    type Output = Vec<(Name, Usage)>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        let usage = |machine: &mut StateMachine| {
            machine.engine.usage().map(|(rule, usage)| (rule.clone(), usage)).collect()
        };
        node.commits.inspect(usage).await
    }
}
