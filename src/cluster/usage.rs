//! Tells a front end which rules have reached `max-instances` or `max-window`, counted over all partitions.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use triplewire_engine::engine::{Role, Usage};
use triplewire_engine::rules::{Kind, Rule, RuleSet};
use triplewire_sparql::term::Name;

use super::Cluster;
use crate::config::HEARTBEAT;
use crate::inspect::GetUsage;
use crate::pipeline::{Gauge, Handle, MAX_INSTANCES, RuleLimit};

/// It never ends, and asks nothing unless one of the limits is set.
pub async fn follow(cluster: &Cluster, commits: &Handle) -> ! {
    if !commits.capacity.is_limited() {
        std::future::pending::<()>().await;
    }
    // A partition that does not answer counts with what it said last.
    let mut reports = vec![Vec::new(); cluster.partitions as usize];
    loop {
        let calls =
            (0..cluster.partitions).map(|number| cluster.ask(Role::Partition(number), &GetUsage));
        for (report, answer) in reports.iter_mut().zip(join_all(calls).await) {
            if let Ok(answer) = answer {
                *report = answer;
            }
        }
        let mut totals = BTreeMap::<_, Usage>::new();
        for (rule, usage) in reports.iter().flatten() {
            let total = totals.entry(rule.clone()).or_default();
            total.instances += usage.instances;
            total.events += usage.events;
        }
        if let Ok(rules) = commits.inspect(|machine| machine.engine.rules().clone()).await {
            commits.reached_limits.send_replace(reached_limits(&rules, &totals, commits));
        }
        cluster.runtime.sleep(HEARTBEAT).await;
    }
}

fn reached_limits(
    rules: &RuleSet,
    totals: &BTreeMap<Name, Usage>,
    commits: &Handle,
) -> Vec<RuleLimit> {
    let mut reached = Vec::new();
    for (name, usage) in totals {
        let Some(rule) = rules.get(name) else { continue };
        for Gauge { setting, units, limit, used } in commits.capacity.gauges(*usage) {
            if used >= limit {
                let sources = sources_of_state(rule, setting).into_iter().cloned().collect();
                let cause =
                    format!("the rule {name}, which has {used} {units}, and the limit is {limit}");
                reached.push(RuleLimit { sources, setting, cause });
            }
        }
    }
    reached
}

/// The rules whose events can add to what a setting counts of this rule. The events of later stages only move
/// instances on.
fn sources_of_state<'r>(rule: &'r Rule, setting: &str) -> Vec<&'r Name> {
    match &rule.kind {
        Kind::Complex(complex) if setting == MAX_INSTANCES => {
            let stages = &complex.pattern.stages[complex.pattern.takers(0)];
            stages.iter().flat_map(|stage| &stage.operands).map(|operand| &operand.event).collect()
        }
        _ if rule.asks() || rule.event_time.is_some() => vec![&rule.name],
        _ => rule.operands(),
    }
}
