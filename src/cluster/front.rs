//! A server as a front end: it relays its events, lends its dataset to the workers, and surveys the cluster.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::{Value as Json, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use triplewire_engine::engine::Role;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time, digest};

use super::ground::Host;
use super::members::{FrontState, Members};
use super::partition::OWNER;
use super::relay::Relay;
use super::{Alarm, Cluster, Result, SharedRules, retry_forever};
use crate::action::DatasetClient;
use crate::config::{HEARTBEAT, LOOK_TIME, NATS_TIME};
use crate::inspect::Node;
use crate::pipeline::{AdminCommand, Proposal};

pub struct Front {
    pub id: FrontId,
    pub cluster: Arc<Cluster>,
    /// The number of the last export that JetStream has.
    relayed: watch::Sender<u64>,
}

impl Front {
    pub fn new(cluster: Cluster, directory: &str) -> Self {
        let id = FrontId::new(digest([directory]) as u32).unwrap_or(FrontId::MIN);
        Self { id, cluster: cluster.into(), relayed: Default::default() }
    }

    pub fn shelf(&self) -> SharedRules {
        SharedRules { cluster: self.cluster.clone(), front: self.id }
    }

    fn member(&self) -> String {
        format!("front.{}", self.id)
    }

    /// It works until the tasks are dropped.
    pub fn start(
        self: &Arc<Self>,
        node: Node,
        ground: Arc<dyn DatasetClient>,
        url: String,
    ) -> JoinSet<Result<()>> {
        let (mut tasks, role) = (JoinSet::new(), Role::Front(self.id));
        let host = Host::new(ground, node.history.clone());
        tasks.spawn(
            self.cluster
                .clone()
                .answer(role, node.clone(), move |name, it| host.clone().answer(name, it)),
        );
        let (front, own) = (self.clone(), node.clone());
        tasks.spawn(async move {
            retry_forever("reach the cluster", || front.cluster.verify()).await;
            retry_forever("read the sizes of the streams", || front.update_event_limit(&own)).await;
            let relay = || {
                Relay::new(front.cluster.clone(), role, own.clone(), front.relayed.clone())
                    .run(None)
            };
            retry_forever("relay events", relay).await;
            Ok(())
        });
        tasks.spawn(self.clone().beat(node, url));
        tasks
    }

    /// The streams' `max_bytes` may have been raised since it joined.
    async fn update_event_limit(&self, node: &Node) -> Result<()> {
        if !self.cluster.is_bounded().await? {
            return Ok(());
        }
        let limit = self.cluster.event_limit().await?;
        if node.history.progress.borrow().max_event != limit {
            // On a full disk, the last limit goes on.
            _ = node.commits.submit(Proposal::Order(AdminCommand::LimitEvents(limit)), None).await;
        }
        Ok(())
    }

    /// A time counts as its horizon once the exports that it had by then are relayed.
    async fn beat(self: Arc<Self>, node: Node, url: String) -> Result<()> {
        let (mut horizon, mut next, mut alarm) = (Time::default(), None, Alarm::default());
        loop {
            // With a full disk, it takes no events that a deadline could wait for.
            if next.is_none() {
                let time = node.commits.horizon().await.unwrap_or(node.commits.clock.now());
                next = Some((time, node.history.progress.borrow().last_export));
            }
            if let Some((time, export)) = next
                && timeout(HEARTBEAT, self.has_relayed(export)).await.is_ok()
            {
                (horizon, next) = (time, None);
            }
            let unrelayed = node.history.progress.borrow().unrelayed;
            let state = FrontState { url: url.clone(), horizon, unrelayed };
            let renewed = match self.cluster.renew(&self.member(), &state).await {
                Err(_) if self.cluster.is_replaced().await => Err(self.cluster.replaced()),
                renewed => renewed,
            };
            alarm.watch("renew the lease", renewed);
            sleep(HEARTBEAT).await;
        }
    }

    pub async fn has_relayed(&self, export: u64) {
        _ = self.relayed.subscribe().wait_for(|last| *last >= export).await;
    }

    /// Deadlines no longer wait for it.
    pub async fn resign(&self) {
        _ = timeout(NATS_TIME, self.cluster.resign(&self.member())).await;
    }

    /// The other front ends that are there.
    pub async fn others(&self) -> Result<Vec<FrontId>> {
        Ok(self.cluster.members().await?.fronts.into_keys().filter(|id| *id != self.id).collect())
    }

    /// What `/-/api/cluster` shows.
    pub async fn survey(&self, main: Option<FrontId>) -> Result<Json> {
        let cluster = &self.cluster;
        let Members { workers, fronts } = cluster.members().await?;
        let partitions = (0..cluster.partitions).map(|number| async move {
            let owner =
                cluster.call::<(Name, u64)>(Role::Partition(number), OWNER, &(), LOOK_TIME).await;
            let (owner, state) = (owner.ok(), cluster.info(number).await.ok().map(|it| it.state));
            let behind = owner
                .as_ref()
                .zip(state.as_ref())
                .map(|(it, state)| state.last_sequence.saturating_sub(it.1));
            let (worker, bytes) = (owner.map(|it| it.0), state.map(|it| it.bytes));
            json!({"number": number, "worker": worker, "behind": behind, "bytes": bytes})
        });
        let fronts = fronts.into_iter().map(|(id, FrontState { url, horizon, unrelayed })| {
            let horizon = (horizon > Time::default()).then(|| horizon.to_string());
            json!({"id": id, "url": url, "isMain": Some(id) == main, "relayedUntil": horizon, "unrelayed": unrelayed})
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
}
