//! A worker keeps its lease, and runs the partitions that fall to it among the members.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tracing::warn;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time};

use super::members::{Members, assign};
use super::{Alarm, Cluster, Result, partition};
use crate::action::Clients;
use crate::clock::Clock;
use crate::config::{HEARTBEAT, Limits};

pub struct Worker {
    pub name: Name,
    pub(super) cluster: Arc<Cluster>,
    pub(super) clock: Clock,
    pub(super) links: Arc<Clients>,
    /// Those of one partition.
    pub(super) limits: Limits,
    /// Whether actions run.
    pub(super) acts: bool,
    lease: Duration,
}

/// What its partitions need to know of the cluster.
#[derive(Clone, Copy)]
pub struct ClusterView {
    /// JetStream has every event from before this, of all front ends that are there.
    pub horizon: Time,
    /// From then on, others may take this worker for gone.
    pub lease_end: Instant,
    pub is_stopping: bool,
}

/// What a worker tells its monitor.
#[derive(Clone, Copy, Default)]
pub struct Health {
    /// Nothing before the first lease, and once the worker is stopping.
    lease_end: Option<Instant>,
    /// How many partitions it runs, or is catching up with.
    pub partitions: usize,
}

impl Health {
    pub fn has_lease(&self) -> bool {
        self.lease_end.is_some_and(|end| Instant::now() < end)
    }
}

/// What it remembers from one beat to the next.
struct Watch {
    /// Since when every beat has worked.
    steady_since: Instant,
    horizons: BTreeMap<FrontId, Time>,
    workers: Vec<Name>,
    /// The partitions that fall to it among those.
    share: Vec<u32>,
    running: HashMap<u32, AbortHandle>,
    tasks: JoinSet<()>,
}

impl Worker {
    pub fn new(
        (cluster, lease): (Cluster, Duration),
        links: Clients,
        mut limits: Limits,
        acts: bool,
    ) -> Self {
        let host = sysinfo::System::host_name().unwrap_or_default();
        let host = host.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let name = format!("{host}-{:08x}", uuid::Uuid::new_v4().as_fields().0).into();
        for kept in [&mut limits.keep_firings, &mut limits.keep_attempts] {
            *kept = kept.div_ceil(cluster.partitions.into());
        }
        let clock = Clock::new(Arc::new(Instant::now()), Time::default());
        Self { name, cluster: cluster.into(), clock, links: links.into(), limits, acts, lease }
    }

    /// Works until `stop`, lets the deliveries under way end, and gives its partitions up.
    pub async fn run(
        self,
        stop: impl Future<Output = ()>,
        health: watch::Sender<Health>,
    ) -> Result<()> {
        let (worker, now) = (Arc::new(self), Instant::now());
        let outlook = watch::Sender::new(ClusterView {
            horizon: Time::default(),
            lease_end: now,
            is_stopping: false,
        });
        let (horizons, workers, share, running, tasks) = Default::default();
        let mut watch = Watch { steady_since: now, horizons, workers, share, running, tasks };
        let beats = async {
            let mut alarm = Alarm::default();
            loop {
                let beat = worker.beat(&mut watch, &outlook).await;
                let lease_end = Some(outlook.borrow().lease_end);
                let partitions = watch.running.values().filter(|task| !task.is_finished()).count();
                health.send_replace(Health { lease_end, partitions });
                if beat.is_err() && worker.cluster.is_replaced().await {
                    return worker.cluster.replaced();
                } else if alarm.watch("renew the lease", beat).is_none() {
                    (watch.steady_since, watch.workers) = (Instant::now(), Vec::new());
                }
                sleep(HEARTBEAT).await;
            }
        };
        tokio::select! {
            trouble = beats => return Err(trouble),
            () = stop => outlook.send_modify(|it| it.is_stopping = true),
        }
        health.send_modify(|health| health.lease_end = None);
        _ = timeout(worker.limits.shutdown_timeout, async {
            while watch.tasks.join_next().await.is_some() {}
        })
        .await;
        watch.tasks.shutdown().await;
        _ = worker.cluster.resign(&worker.member()).await;
        Ok(())
    }

    fn member(&self) -> String {
        format!("worker.{}", self.name)
    }

    async fn beat(
        self: &Arc<Self>,
        watch: &mut Watch,
        outlook: &watch::Sender<ClusterView>,
    ) -> Result<()> {
        let (start, now) = (Instant::now(), self.clock.now());
        let renewed = self.cluster.renew(&self.member(), &()).await;
        if outlook.borrow().lease_end <= Instant::now() && !watch.running.is_empty() {
            warn!("the lease has run out, so this worker drops its partitions");
            watch.tasks.shutdown().await;
            watch.running.clear();
            (watch.steady_since, watch.workers) = (start, Vec::new());
        }
        renewed?;
        outlook.send_modify(|it| it.lease_end = start + self.lease);
        let Members { workers, fronts } = self.cluster.members().await?;
        // After a start, or trouble with NATS, a front end gets a whole lease to show up.
        let is_steady = watch.steady_since.elapsed() > self.lease;
        if is_steady {
            watch.horizons.clear();
        }
        watch.horizons.extend(fronts.iter().map(|(id, front)| (*id, front.horizon)));
        let horizon = watch.horizons.values().min().copied().or(is_steady.then_some(now));
        outlook.send_modify(|it| it.horizon = horizon.unwrap_or_default().min(now));
        // The others may be a beat behind, so it acts on what it has seen twice.
        if workers != watch.workers {
            let owners = (0..).zip(assign(self.cluster.partitions, &workers));
            watch.share =
                owners.filter(|(_, it)| **it == self.name).map(|(number, _)| number).collect();
            watch.workers = workers;
            return Ok(());
        }
        while watch.tasks.try_join_next().is_some() {}
        watch.running.retain(|_, task| !task.is_finished());
        for &number in &watch.share {
            let (worker, outlook) = (self.clone(), outlook.subscribe());
            watch.running.entry(number).or_insert_with(|| {
                watch.tasks.spawn(async move {
                    if let Err(trouble) = partition::run(number, worker, outlook).await {
                        warn!("cannot run partition {number}, and will try again: {trouble}");
                        sleep(4 * HEARTBEAT).await;
                    }
                })
            });
        }
        Ok(())
    }
}
