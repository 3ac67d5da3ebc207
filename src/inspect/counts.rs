//! Figures, which add up over the parts of a cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::rules::{Rule, RuleSet};
use triplewire_sparql::term::{Name, Time};

use super::{AdminQuery, Node, Result};
use crate::pipeline::{RuleStats, StateMachine};

#[derive(Clone, Serialize, Deserialize)]
pub struct Totals;

#[derive(Default, Serialize, Deserialize)]
pub struct Total {
    pub firings: u64,
    pub delivered: u64,
    pub failed: u64,
    pub pending: u64,
    pub dead: u64,
    pub kept_firings: u64,
    /// The most instances and events of any rule, and the most deliveries of any action.
    pub fullest: [u64; 3],
    pub is_mute: bool,
}

impl Total {
    pub fn add(self, more: Self) -> Self {
        Self {
            firings: self.firings + more.firings,
            delivered: self.delivered + more.delivered,
            failed: self.failed + more.failed,
            pending: self.pending + more.pending,
            dead: self.dead + more.dead,
            kept_firings: self.kept_firings + more.kept_firings,
            fullest: std::array::from_fn(|at| self.fullest[at].max(more.fullest[at])),
            is_mute: self.is_mute || more.is_mute,
        }
    }
}

impl AdminQuery for Totals {
    const NAME: &str = "totals";
    type Found = Total;

    async fn at(self, node: &Node) -> Result<Total> {
        let of_rules = node.commits.inspect(|StateMachine { engine, tally, .. }| {
            let sum = |count: fn(&RuleStats) -> u64| tally.0.values().map(count).sum::<u64>();
            ([sum(|it| it.firings), sum(|it| it.delivered), sum(|it| it.failed)], engine.fullest())
        });
        let ([firings, delivered, failed], held) = of_rules.await?;
        node.read(move |history| {
            let ((pending, dead), kept_firings) =
                (history.count_deliveries()?, history.count_firings()?);
            let progress = history.progress.borrow();
            let backlog = progress.backlog.values().copied().max().unwrap_or(0);
            let (fullest, is_mute) =
                ([held.instances as u64, held.events as u64, backlog], progress.is_mute);
            Ok(Total { firings, delivered, failed, pending, dead, kept_firings, fullest, is_mute })
        })
        .await
    }
}

/// The state of all rules, or that of one with the samples of its misses.
#[derive(Clone, Serialize, Deserialize)]
pub struct States(pub Option<Name>);

#[derive(Default, Serialize, Deserialize)]
pub struct RuleState {
    pub tally: RuleStats,
    /// The open instances in each stage.
    pub stages: Vec<usize>,
    pub held: usize,
    pub windowed: usize,
    /// Its own clock, and how many events wait for it.
    pub clock: Option<(Time, usize)>,
}

impl RuleState {
    pub fn add(&mut self, more: Self) {
        self.tally.add(more.tally);
        self.stages.resize(self.stages.len().max(more.stages.len()), 0);
        self.stages.iter_mut().zip(more.stages).for_each(|(own, more)| *own += more);
        self.held += more.held;
        self.windowed += more.windowed;
        self.clock = self.clock.or(more.clock);
    }
}

impl AdminQuery for States {
    const NAME: &str = "states";
    type Found = Vec<(Name, RuleState)>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        let states = node.commits.inspect(move |StateMachine { engine, tally, .. }| {
            let state = |Rule { name, .. }: &Rule| {
                let tally = tally.0.get(name).cloned().unwrap_or_default();
                let state = RuleState {
                    tally: if self.0.is_some() { tally } else { tally.without_samples() },
                    stages: engine.count_open(name),
                    held: engine.held_events(name),
                    windowed: engine.windowed_events(name),
                    clock: engine.event_time(name),
                };
                (name.clone(), state)
            };
            match &self.0 {
                Some(name) => Vec::from_iter(engine.rules().get(name).map(state)),
                None => engine.rules().rules.iter().map(state).collect(),
            }
        });
        states.await
    }
}

/// How much of what waits each rule would lose under these.
#[derive(Clone, Serialize, Deserialize)]
pub struct Losses(#[serde(deserialize_with = "crate::action::deserialize_rules")] pub Arc<RuleSet>);

impl AdminQuery for Losses {
    const NAME: &str = "losses";
    type Found = BTreeMap<Name, usize>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        node.commits.inspect(move |core| core.engine.losses(&self.0)).await
    }
}
