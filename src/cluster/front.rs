//! A server as a front end: it relays its events, lends its dataset to the workers, and surveys the cluster.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde_json::{Value as Json, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tracing::warn;
use triplewire_engine::engine::Role;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time, digest};

use super::call::Call;
use super::dataset::DatasetHost;
use super::members::{FrontState, Member, Members};
use super::relay::Relay;
use super::retry::FailureLog;
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, SharedRules};
use crate::action::DatasetClient;
use crate::config::{ADMIN_QUERY_TIMEOUT, HEARTBEAT, NATS_TIME};
use crate::inspect::Node;
use crate::log::AdminCommand;
use crate::pipeline::{CommitError, Proposal};

pub struct Front {
    pub id: FrontId,
    pub cluster: Arc<Cluster>,
    /// The number of the last export that JetStream has.
    relayed: watch::Sender<u64>,
}

impl Front {
    /// `directory` is the id of the data directory.
    pub fn new(cluster: Cluster, directory: &str) -> Self {
        Self { id: Self::id_of(directory), cluster: cluster.into(), relayed: Default::default() }
    }

    pub fn id_of(directory: &str) -> FrontId {
        FrontId::new(digest([directory]) as u32).unwrap_or(FrontId::MIN)
    }

    pub fn shared_rules(&self) -> SharedRules {
        SharedRules { cluster: self.cluster.clone(), front: self.id }
    }

    /// Makes the node's engine that of this front end, or with `None` that of a single server.
    pub async fn assign(front: Option<&Self>, node: &Node) -> Result<(), CommitError> {
        let assignment = front.map(|front| front.cluster.assignment(Role::Front(front.id)));
        let progress = node.history.progress.borrow().clone();
        if progress.cluster.assignment != assignment {
            submit(node, AdminCommand::SetPartition(assignment)).await?;
            let unrelayed = progress.cluster.unrelayed;
            if unrelayed > 0 {
                warn!("left the cluster, which may not have got the last {unrelayed} events");
            }
        }
        let Some(Self { cluster, .. }) = front else { return Ok(()) };
        if cluster.max_event_bytes.is_some() {
            submit(node, AdminCommand::SetMaxEventBytes(cluster.max_event_bytes)).await?;
        }
        // On a full disk, the last epoch goes on.
        _ = submit(node, AdminCommand::SetProducerEpoch(cluster.runtime.random())).await;
        Ok(())
    }

    /// Starts the front end's [`Self::tasks`], which work until they are dropped.
    pub fn start(
        self: &Arc<Self>,
        node: Node,
        dataset: Arc<dyn DatasetClient>,
        url: String,
    ) -> JoinSet<Result<()>> {
        self.tasks(node, dataset, url).into_iter().collect()
    }

    /// Answering calls, relaying events, following what the rules hold, and keeping the lease.
    pub fn tasks(
        self: &Arc<Self>,
        node: Node,
        dataset: Arc<dyn DatasetClient>,
        url: String,
    ) -> [BoxFuture<'static, Result<()>>; 4] {
        let host = DatasetHost::new(dataset, node.history.clone());
        let answer = move |call, request| host.clone().answer(call, request);
        [
            self.cluster.clone().serve(Role::Front(self.id), node.clone(), answer).boxed(),
            self.clone().relay(node.clone()).boxed(),
            self.clone().follow_usage(node.clone()).boxed(),
            self.clone().send_heartbeats(node, url).boxed(),
        ]
    }

    async fn follow_usage(self: Arc<Self>, node: Node) -> Result<()> {
        super::usage::follow(&self.cluster, &node.commits).await
    }

    async fn relay(self: Arc<Self>, node: Node) -> Result<()> {
        let runtime = &self.cluster.runtime;
        runtime.retry_forever("reach the cluster", || self.cluster.verify()).await;
        let update_limit = || self.update_event_limit(&node);
        runtime.retry_forever("read the sizes of the streams", update_limit).await;
        let role = Role::Front(self.id);
        let relay =
            || Relay::new(self.cluster.clone(), role, node.clone(), self.relayed.clone()).run(None);
        runtime.retry_forever("relay events", relay).await;
        Ok(())
    }

    /// The streams' `max_bytes` may have been raised since this front end joined.
    async fn update_event_limit(&self, node: &Node) -> Result<()> {
        if self.cluster.config().await?.stream_bytes.is_none() {
            return Ok(());
        }
        let limit = self.cluster.event_limit().await?;
        if node.history.progress.borrow().cluster.max_event_bytes != limit {
            // On a full disk, the last limit goes on.
            _ = submit(node, AdminCommand::SetMaxEventBytes(limit)).await;
        }
        Ok(())
    }

    /// A time becomes the front end's low watermark once the exports that it had by then are relayed.
    async fn send_heartbeats(self: Arc<Self>, node: Node, url: String) -> Result<()> {
        let cluster = &self.cluster;
        let mut low_watermark = Time::default();
        let mut candidate = None;
        let mut failures = FailureLog::default();
        loop {
            if candidate.is_none() {
                let now = node.commits.clock.now();
                let time = node.commits.arrivals.earliest().unwrap_or(now).min(now);
                // A driver that has stopped takes no more events that a deadline could wait for.
                _ = node.commits.barrier().await;
                candidate = Some((time, node.history.progress.borrow().cluster.last_export));
            }
            if let Some((time, export)) = candidate
                && cluster.runtime.timeout(HEARTBEAT, self.has_relayed(export)).await.is_some()
            {
                low_watermark = time;
                candidate = None;
            }
            let unrelayed = node.history.progress.borrow().cluster.unrelayed;
            let state = FrontState { url: url.clone(), low_watermark, unrelayed };
            let mut renewed = cluster.renew(Member::Front(self.id), &state).await;
            if renewed.is_err() && cluster.is_replaced().await {
                renewed = Err(ClusterError::Replaced(cluster.name.clone()));
            }
            failures.report("renew the lease", &renewed);
            cluster.runtime.sleep(HEARTBEAT).await;
        }
    }

    /// Waits until JetStream has the exports up to this one.
    pub async fn has_relayed(&self, export: u64) {
        _ = self.relayed.subscribe().wait_for(|last| *last >= export).await;
    }

    /// Forgets the exports up to this one, which are relayed, and gives up the lease, so that deadlines
    /// no longer wait for this front end.
    pub async fn resign(&self, node: &Node, last_export: u64) {
        _ = submit(node, AdminCommand::ExportsRelayed(last_export)).await;
        let resign = self.cluster.resign(Member::Front(self.id));
        _ = self.cluster.runtime.timeout(NATS_TIME, resign).await;
    }

    /// The other front ends that have a lease.
    pub async fn others(&self) -> Result<Vec<FrontId>> {
        Ok(self.cluster.members().await?.fronts.into_keys().filter(|id| *id != self.id).collect())
    }

    /// What `/-/api/cluster` shows.
    pub async fn survey(&self, main: Option<FrontId>) -> Result<Json> {
        let cluster = &self.cluster;
        let Members { workers, fronts } = cluster.members().await?;
        let partitions = (0..cluster.partitions).map(|number| self.survey_partition(number));
        let fronts = fronts.into_iter().map(|(id, FrontState { url, low_watermark, unrelayed })| {
            let until = (low_watermark > Time::default()).then(|| low_watermark.to_string());
            json!({"id": id, "url": url, "isMain": Some(id) == main, "relayedUntil": until, "unrelayed": unrelayed})
        });
        Ok(json!({
            "name": cluster.name,
            "id": cluster.id,
            "frontEnd": self.id,
            "frontEnds": Json::from_iter(fronts),
            "workers": workers,
            "partitions": join_all(partitions).await,
        }))
    }

    async fn survey_partition(&self, number: u32) -> Json {
        let owner = self.cluster.call(
            Role::Partition(number),
            Call::Owner.name(),
            &(),
            ADMIN_QUERY_TIMEOUT,
        );
        let owner: Option<(Name, u64)> = owner.await.ok();
        let (worker, position) = owner.unzip();
        let info = self.cluster.info(StreamId::Partition(number)).await.ok();
        let behind = info.as_ref().zip(position).map(|(info, read)| info.last.saturating_sub(read));
        let bytes = info.map(|info| info.bytes);
        json!({"number": number, "worker": worker, "behind": behind, "bytes": bytes})
    }
}

async fn submit(node: &Node, command: AdminCommand) -> Result<(), CommitError> {
    node.commits.submit(Proposal::Admin(command), None).await.map(drop)
}
