//! Tells a front end how much each rule holds in all partitions, for `max-instances` and `max-window`.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use triplewire_engine::engine::{Role, Usage};

use super::Cluster;
use crate::config::HEARTBEAT;
use crate::inspect::GetUsage;
use crate::pipeline::Handle;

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
        commits.cluster_usage.send_replace(totals);
        cluster.runtime.sleep(HEARTBEAT).await;
    }
}
