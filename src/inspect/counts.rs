//! Counts of firings, instances and deliveries, which add up over the members of a cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Usage;
use triplewire_engine::rules::{Rule, RuleSet};
use triplewire_sparql::term::{Name, Time};

use super::{AdminQuery, Node, Result};
use crate::pipeline::{RuleStats, StateMachine};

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
            actions_disabled: self.actions_disabled || other.actions_disabled,
        }
    }
}

impl AdminQuery for GetTotals {
    const NAME: &str = "get-totals";
    type Output = Totals;

    async fn at(self, node: &Node) -> Result<Totals> {
        let of_rules = node.commits.inspect(|StateMachine { engine, statistics, .. }| {
            let sum = |count: fn(&RuleStats) -> u64| statistics.0.values().map(count).sum::<u64>();
            let highest = engine.highest_usage();
            Totals {
                firings: sum(|stats| stats.firings),
                delivered: sum(|stats| stats.delivered),
                failed: sum(|stats| stats.failed),
                most_instances: highest.instances as u64,
                most_events: highest.events as u64,
                ..Totals::default()
            }
        });
        let of_rules = of_rules.await?;
        node.read(move |history| {
            let (pending, dead) = history.count_deliveries()?;
            let kept_firings = history.count_firings()?;
            let progress = history.progress.borrow();
            Ok(Totals {
                pending,
                dead,
                kept_firings,
                longest_backlog: progress.backlog.values().copied().max().unwrap_or(0),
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

#[derive(Default, Serialize, Deserialize)]
pub struct RuleCounts {
    pub stats: RuleStats,
    /// The number of open instances in each stage.
    pub stages: Vec<usize>,
    /// The number of events that wait for the answer to a condition.
    pub held: usize,
    /// The number of events in the rule's windows.
    pub windowed: usize,
    /// The rule's event time, and the number of events that wait for that time to reach them.
    pub clock: Option<(Time, usize)>,
}

impl RuleCounts {
    pub fn open_instances(&self) -> usize {
        self.stages.iter().sum()
    }

    pub fn add(&mut self, other: Self) {
        self.stats.add(other.stats);
        self.stages.resize(self.stages.len().max(other.stages.len()), 0);
        for (sum, count) in self.stages.iter_mut().zip(other.stages) {
            *sum += count;
        }
        self.held += other.held;
        self.windowed += other.windowed;
        self.clock = self.clock.or(other.clock);
    }
}

impl AdminQuery for GetRuleCounts {
    const NAME: &str = "get-rule-counts";
    type Output = Vec<(Name, RuleCounts)>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        let counts = node.commits.inspect(move |StateMachine { engine, statistics, .. }| {
            let count = |Rule { name, .. }: &Rule| {
                let stats = statistics.0.get(name).cloned().unwrap_or_default();
                let counts = RuleCounts {
                    stats: if self.0.is_some() { stats } else { stats.without_samples() },
                    stages: engine.count_open(name),
                    held: engine.held_events(name),
                    windowed: engine.windowed_events(name),
                    clock: engine.watermark(name),
                };
                (name.clone(), counts)
            };
            match &self.0 {
                Some(name) => Vec::from_iter(engine.rules().get(name).map(count)),
                None => engine.rules().rules.iter().map(count).collect(),
            }
        });
        counts.await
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
