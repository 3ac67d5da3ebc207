//! A worker has no store, so its rules' queries and updates go to a front end.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};
use triplewire_engine::engine::Role;
use triplewire_engine::rules::{RuleSet, Sparql};
use triplewire_sparql::term::{Fields, Name};

use super::call::{Answering, answering};
use super::{Cluster, retry_forever};
use crate::action::{DatasetClient, DeliveryError, Select, Update};
use crate::config::{LOOK_TIME, ORDER_TIME};
use crate::outbox::{FiringRecord, OutboxReader};

const SELECT: &str = "select";
const UPDATE: &str = "update";

/// A worker's hold on a partition. A later claim has a higher number.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Claim {
    pub partition: u32,
    pub number: u64,
}

/// The fields of an [`Update`], and the claim under which it is sent.
#[derive(Serialize, Deserialize)]
struct UpdateCall {
    text: Sparql,
    notice: FiringRecord,
    delivery: u64,
    chain: Vec<Name>,
    #[serde(default)]
    claim: Option<Claim>,
}

pub struct RemoteDataset {
    pub claim: Claim,
    pub cluster: Arc<Cluster>,
    pub rules: watch::Receiver<Arc<RuleSet>>,
    /// How long a query waits for its front end.
    pub patience: Duration,
}

impl RemoteDataset {
    fn front(&self, notice: &FiringRecord) -> Result<Role, DeliveryError> {
        let front = notice.event.front().or(self.rules.borrow().edition.main);
        front.map(Role::Front).ok_or(DeliveryError::passing("the cluster has no main front end"))
    }
}

impl DatasetClient for RemoteDataset {
    /// A condition waits while its store's front end is away, as it does while a single server is.
    fn rows(&self, select: Select) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
        async move {
            let (Select { notice, timeout, .. }, start) = (&select, Instant::now());
            let ask = || async {
                let front = match self.front(notice) {
                    Ok(front) => front,
                    Err(rejection) => return Ok(Err(rejection)),
                };
                let answer = self.cluster.call(front, SELECT, &select, *timeout + LOOK_TIME).await;
                let is_wanted =
                    self.rules.borrow().get(&notice.event.rule).is_some_and(|it| it.active);
                match answer {
                    Err(trouble) if !is_wanted || start.elapsed() > self.patience => {
                        Ok(Err(DeliveryError::passing(trouble)))
                    }
                    answer => answer,
                }
            };
            retry_forever(&format!("put a query of {} to the dataset", notice.event.rule), ask)
                .await
        }
        .boxed()
    }

    fn update(&self, update: Update) -> BoxFuture<'_, Result<(), DeliveryError>> {
        async move {
            let Update { text, notice, delivery, chain } = update;
            let front = self.front(&notice)?;
            let call = UpdateCall { text, notice, delivery, chain, claim: Some(self.claim) };
            self.cluster
                .call(front, UPDATE, &call, ORDER_TIME)
                .await
                .map_err(DeliveryError::passing)?
        }
        .boxed()
    }
}

/// A front end's side of it.
pub struct Host {
    ground: Arc<dyn DatasetClient>,
    history: OutboxReader,
    /// Two attempts at one delivery take turns, so that the later sees what the earlier did.
    turns: [Mutex<()>; 251],
    /// The number of each partition's latest claim that has sent an update.
    claims: Mutex<HashMap<u32, u64>>,
}

impl Host {
    pub fn new(ground: Arc<dyn DatasetClient>, history: OutboxReader) -> Arc<Self> {
        let turns = std::array::from_fn(|_| Mutex::new(()));
        Arc::new(Self { ground, history, turns, claims: Mutex::default() })
    }

    pub fn answer(self: Arc<Self>, name: &str, request: Vec<u8>) -> Option<Answering> {
        match name {
            SELECT => Some(answering(request, |it| async move { Ok(self.ground.rows(it).await) })),
            UPDATE => Some(answering(request, |call| async move { self.update(call).await })),
            _ => None,
        }
    }

    async fn update(&self, call: UpdateCall) -> super::Result<Result<(), DeliveryError>> {
        let UpdateCall { text, notice, delivery, chain, claim } = call;
        let _turn = self.turns[delivery as usize % self.turns.len()].lock().await;
        // A worker that was paused may send an update that its successor has made a dead letter. That
        // leaves no receipt here, and so would run after the later ones.
        if let Some(Claim { partition, number }) = claim {
            let mut claims = self.claims.lock().await;
            let latest = claims.entry(partition).or_default();
            if number < *latest {
                return Ok(Err(DeliveryError::passing("another worker has claimed the partition")));
            }
            *latest = number;
        }
        if !self.history.is_pending(delivery)? {
            return Ok(Ok(()));
        }
        Ok(self.ground.update(Update { text, notice, delivery, chain }).await)
    }
}

#[cfg(test)]
mod tests {
    use triplewire_engine::engine::{Occasion, PartitionAssignment};
    use triplewire_engine::event::{Event, FrontId};
    use triplewire_sparql::term::Time;

    use super::*;
    use crate::config::Limits;
    use crate::disk;
    use crate::outbox::Outbox;
    use crate::pipeline::{AdminCommand, Record, StateMachine};

    /// Notes the deliveries whose updates reach the dataset.
    #[derive(Default)]
    struct Updates(Mutex<Vec<u64>>);

    impl DatasetClient for Updates {
        fn rows(&self, _: Select) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
            unreachable!()
        }

        fn update(&self, update: Update) -> BoxFuture<'_, Result<(), DeliveryError>> {
            self.0
                .lock()
                .map(move |mut deliveries| deliveries.push(update.delivery))
                .map(Ok)
                .boxed()
        }
    }

    #[tokio::test]
    async fn a_worker_that_has_lost_its_partition_updates_nothing() {
        let database = disk::database_in_memory().unwrap().into();
        let mut outbox = Outbox::open(database, "test".into(), &[], Limits::default()).unwrap();
        let seat = PartitionAssignment {
            cluster: "test".into(),
            partitions: 2,
            role: Role::Front(FrontId::MIN),
        };
        let sit = Record::Order(Time::default(), AdminCommand::Sit(Some(seat)));
        outbox.write(|ledger| StateMachine::default().apply(sit, Some(ledger))).unwrap();
        let updates = Arc::new(Updates::default());
        let host = Host::new(updates.clone(), outbox.history());
        for (delivery, partition, number) in [(2, 0, 5), (6, 0, 9), (4, 0, 5), (3, 1, 5), (8, 0, 9)]
        {
            let notice = FiringRecord {
                event: Event::new("R".into(), Time::default(), Fields::default()),
                iri: "urn:R".into(),
                declared: [].into(),
                occasion: Occasion::Fired,
                part: None,
            };
            let text = Sparql { text: String::new(), is_trusted: true };
            let claim = Some(Claim { partition, number });
            let call = UpdateCall { text, notice, delivery, chain: Vec::new(), claim };
            _ = host.update(call).await.unwrap();
        }
        assert_eq!(*updates.0.lock().await, [2, 6, 3, 8]);
    }
}
