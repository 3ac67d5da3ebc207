//! A worker keeps its lease, and runs the partitions that are assigned to it among the members.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tracing::warn;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time};

use super::members::{FrontState, Member, Members, assign};
use super::partition::{self, EffectRunner, Host};
use super::retry::FailureLog;
use super::runtime::Task;
use super::view::ClusterView;
use super::{Cluster, ClusterError, Result};
use crate::clock::Clock;
use crate::config::{HEARTBEAT, Limits};

pub struct Worker {
    host: Arc<Host>,
    lease: Duration,
    view: watch::Sender<ClusterView>,
    /// Since when every heartbeat has succeeded.
    healthy_since: Instant,
    /// The low watermark of each front end that deadlines wait for.
    low_watermarks: BTreeMap<FrontId, Time>,
    /// The workers that the last heartbeat saw, and this worker's partitions among them.
    workers: Vec<Name>,
    assigned: Vec<u32>,
    running: BTreeMap<u32, Task<()>>,
}

/// What a worker tells its monitor.
#[derive(Clone, Copy, Default)]
pub struct Health {
    /// It is `None` before the first lease, and once the worker is stopping.
    lease_end: Option<Instant>,
    /// How many partitions the worker runs, or is catching up with.
    pub partitions: usize,
}

impl Health {
    pub fn has_lease(&self) -> bool {
        self.lease_end.is_some_and(|end| Instant::now() < end)
    }
}

impl Worker {
    pub fn new(
        cluster: Cluster,
        lease: Duration,
        machine_name: &str,
        run_effects: EffectRunner,
        mut limits: Limits,
        actions_enabled: bool,
    ) -> Self {
        let machine_name = machine_name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let worker_name = format!("{machine_name}-{:08x}", cluster.runtime.random() as u32).into();
        for kept in [&mut limits.keep_firings, &mut limits.keep_attempts] {
            *kept = kept.div_ceil(cluster.partitions.into());
        }
        let now = cluster.runtime.now();
        let clock = Clock::new(cluster.runtime.clock(), Time::default(), 0);
        let cluster = cluster.into();
        let view = ClusterView { low_watermark: None, lease_end: now, is_stopping: false };
        Self {
            host: Host { worker_name, cluster, clock, run_effects, limits, actions_enabled }.into(),
            lease,
            view: watch::Sender::new(view),
            healthy_since: now,
            low_watermarks: BTreeMap::new(),
            workers: Vec::new(),
            assigned: Vec::new(),
            running: BTreeMap::new(),
        }
    }

    pub fn name(&self) -> &Name {
        &self.host.worker_name
    }

    /// Works until `stop`, lets the deliveries under way end, and gives its partitions up.
    pub async fn run(
        mut self,
        stop: impl Future<Output = ()>,
        health: watch::Sender<Health>,
    ) -> Result<()> {
        tokio::select! {
            biased;
            () = stop => {}
            error = self.send_heartbeats(&health) => return Err(error),
        }
        self.view.send_modify(|view| view.is_stopping = true);
        health.send_modify(|health| health.lease_end = None);
        let Host { cluster, limits, worker_name, .. } = &*self.host;
        let running = std::mem::take(&mut self.running);
        let all_ended = async {
            for task in running.into_values() {
                _ = task.await;
            }
        };
        cluster.runtime.timeout(limits.shutdown_timeout, all_ended).await;
        _ = cluster.resign(Member::Worker(worker_name)).await;
        Ok(())
    }

    /// Ends only if the cluster has been replaced.
    async fn send_heartbeats(&mut self, health: &watch::Sender<Health>) -> ClusterError {
        let cluster = self.host.cluster.clone();
        let mut failures = FailureLog::default();
        loop {
            let result = self.heartbeat().await;
            self.forget_ended_partitions();
            let lease_end = Some(self.view.borrow().lease_end);
            health.send_replace(Health { lease_end, partitions: self.running.len() });
            if result.is_err() {
                if cluster.is_replaced().await {
                    return ClusterError::Replaced(cluster.name.clone());
                }
                self.healthy_since = cluster.runtime.now();
                self.workers.clear();
            }
            failures.report("renew the lease", &result);
            cluster.runtime.sleep(HEARTBEAT).await;
        }
    }

    async fn heartbeat(&mut self) -> Result<()> {
        let cluster = self.host.cluster.clone();
        let start = cluster.runtime.now();
        let now = self.host.clock.now();
        let renewed = cluster.renew(Member::Worker(&self.host.worker_name), &()).await;
        if self.view.borrow().lease_end <= cluster.runtime.now() {
            if !self.running.is_empty() {
                warn!("the lease has run out, so this worker drops its partitions");
            }
            self.running.clear();
            self.healthy_since = start;
            self.workers.clear();
        }
        renewed?;
        self.view.send_modify(|view| view.lease_end = start + self.lease);
        let Members { workers, fronts } = cluster.members().await?;
        self.update_low_watermark(&fronts, now);
        // The other workers may be a heartbeat behind, so this one acts on what it has seen twice.
        if workers == self.workers {
            self.start_assigned_partitions();
        } else {
            let owners = (0..).zip(assign(cluster.partitions, &workers));
            let own = owners.filter(|(_, owner)| *owner == self.name());
            self.assigned = own.map(|(number, _)| number).collect();
            self.workers = workers;
        }
        Ok(())
    }

    /// `now` is a time before the front ends were listed.
    fn update_low_watermark(&mut self, fronts: &BTreeMap<FrontId, FrontState>, now: Time) {
        // After a start, or trouble with NATS, a front end gets a whole lease to show up.
        let has_waited = self.host.cluster.runtime.since(self.healthy_since) > self.lease;
        if has_waited {
            self.low_watermarks.clear();
        }
        self.low_watermarks.extend(fronts.iter().map(|(id, front)| (*id, front.low_watermark)));
        let earliest = self.low_watermarks.values().min().copied().or(has_waited.then_some(now));
        // A front end that has relayed nothing yet reports the time 0.
        let low_watermark = earliest.filter(|time| *time > Time::default());
        self.view.send_modify(|view| view.low_watermark = low_watermark.map(|time| time.min(now)));
    }

    fn forget_ended_partitions(&mut self) {
        self.running.retain(|_, task| task.try_join().is_none());
    }

    fn start_assigned_partitions(&mut self) {
        self.forget_ended_partitions();
        for &number in &self.assigned {
            if self.running.contains_key(&number) {
                continue;
            }
            let host = self.host.clone();
            let view = self.view.subscribe();
            let task = self.host.cluster.runtime.start(async move {
                if let Err(error) = partition::run(number, host.clone(), view).await {
                    warn!("cannot run partition {number}, and will try again: {error}");
                    host.cluster.runtime.sleep(4 * HEARTBEAT).await;
                }
            });
            self.running.insert(number, task);
        }
    }
}
