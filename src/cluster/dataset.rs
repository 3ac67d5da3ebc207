//! A worker has no store, so its rules' queries and updates go to a front end.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};
use triplewire_engine::engine::Role;
use triplewire_engine::rules::{RuleSet, Sparql};
use triplewire_sparql::term::{Fields, Name};

use super::call::{Answering, Call, answering};
use super::{Cluster, Result};
use crate::action::{DatasetClient, DatasetQuery, DatasetUpdate, DeliveryError};
use crate::config::{ADMIN_COMMAND_TIMEOUT, ADMIN_QUERY_TIMEOUT};
use crate::history::FiringRecord;
use crate::outbox::OutboxReader;

/// A worker's ownership of a partition. A later claim has a higher fencing token.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Claim {
    pub partition: u32,
    pub fencing_token: u64,
}

/// The fields of an [`DatasetUpdate`], and the claim under which it is sent.
#[derive(Serialize, Deserialize)]
struct UpdateCall {
    text: Sparql,
    firing: FiringRecord,
    delivery: u64,
    chain: Vec<Name>,
    claim: Claim,
}

pub struct RemoteDataset {
    pub claim: Claim,
    pub cluster: Arc<Cluster>,
    pub rules: watch::Receiver<Arc<RuleSet>>,
    /// How long a query waits for its front end.
    pub retry_for: Duration,
}

impl RemoteDataset {
    fn front(&self, firing: &FiringRecord) -> Result<Role, DeliveryError> {
        let front = firing.event.front().or(self.rules.borrow().version.main);
        front.map(Role::Front).ok_or(DeliveryError::transient("the cluster has no main front end"))
    }

    /// The outer error is the cluster's, and the inner one is the front end's answer.
    async fn try_select(
        &self,
        select: &DatasetQuery,
    ) -> Result<Result<Vec<Fields>, DeliveryError>> {
        let timeout = select.timeout + ADMIN_QUERY_TIMEOUT;
        match self.front(&select.firing) {
            Ok(front) => self.cluster.call(front, Call::Select.name(), select, timeout).await,
            Err(error) => Ok(Err(error)),
        }
    }
}

impl DatasetClient for RemoteDataset {
    /// A condition waits while its store's front end is away, as it does while a single server is.
    fn rows(&self, select: DatasetQuery) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
        async move {
            let runtime = &self.cluster.runtime;
            let start = runtime.now();
            let rule = &select.firing.event.rule;
            let is_wanted = || {
                self.rules.borrow().get(rule).is_some_and(|rule| rule.active)
                    && runtime.since(start) <= self.retry_for
            };
            let what = format!("put a query of {rule} to the dataset");
            let answer = runtime.retry_while(&what, || self.try_select(&select), |_| is_wanted());
            answer.await.map_err(DeliveryError::transient)?
        }
        .boxed()
    }

    fn update(&self, update: DatasetUpdate) -> BoxFuture<'_, Result<(), DeliveryError>> {
        async move {
            let DatasetUpdate { text, firing, delivery, chain } = update;
            let front = self.front(&firing)?;
            let call = UpdateCall { text, firing, delivery, chain, claim: self.claim };
            let answer =
                self.cluster.call(front, Call::Update.name(), &call, ADMIN_COMMAND_TIMEOUT);
            answer.await.map_err(DeliveryError::transient)?
        }
        .boxed()
    }
}

/// Answers the workers' queries and updates on a front end.
pub struct DatasetHost {
    dataset: Arc<dyn DatasetClient>,
    outbox: OutboxReader,
    /// Two attempts at one delivery take the same lock, so that the later sees what the earlier did.
    delivery_locks: [Mutex<()>; 251],
    /// The highest fencing token that has come with an update, for each partition.
    fencing_tokens: Mutex<HashMap<u32, u64>>,
}

impl DatasetHost {
    pub fn new(dataset: Arc<dyn DatasetClient>, outbox: OutboxReader) -> Arc<Self> {
        let delivery_locks = std::array::from_fn(|_| Mutex::new(()));
        Arc::new(Self { dataset, outbox, delivery_locks, fencing_tokens: Mutex::default() })
    }

    pub fn answer(self: Arc<Self>, call: Call, request: Vec<u8>) -> Option<Answering> {
        match call {
            Call::Select => {
                Some(answering(
                    request,
                    |select| async move { Ok(self.dataset.rows(select).await) },
                ))
            }
            Call::Update => Some(answering(request, |call| async move { self.update(call).await })),
            Call::Owner => None,
        }
    }

    async fn update(&self, call: UpdateCall) -> Result<Result<(), DeliveryError>> {
        let UpdateCall { text, firing, delivery, chain, claim } = call;
        let _lock = self.delivery_locks[delivery as usize % self.delivery_locks.len()].lock().await;
        // A worker that was paused may send an update that its successor has made a dead letter. That
        // leaves no receipt here, and so would run after the later ones.
        if !self.is_latest(claim).await {
            return Ok(Err(DeliveryError::transient("another worker has claimed the partition")));
        }
        if !self.outbox.is_pending(delivery)? {
            return Ok(Ok(()));
        }
        Ok(self.dataset.update(DatasetUpdate { text, firing, delivery, chain }).await)
    }

    async fn is_latest(&self, claim: Claim) -> bool {
        let mut tokens = self.fencing_tokens.lock().await;
        let highest = tokens.entry(claim.partition).or_default();
        *highest = claim.fencing_token.max(*highest);
        *highest == claim.fencing_token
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
    use crate::log::{AdminCommand, Record};
    use crate::outbox::Outbox;
    use crate::pipeline::StateMachine;

    /// Notes the deliveries whose updates reach the dataset.
    #[derive(Default)]
    struct Updates(Mutex<Vec<u64>>);

    impl DatasetClient for Updates {
        fn rows(&self, _: DatasetQuery) -> BoxFuture<'_, Result<Vec<Fields>, DeliveryError>> {
            unreachable!()
        }

        fn update(&self, update: DatasetUpdate) -> BoxFuture<'_, Result<(), DeliveryError>> {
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
        let assignment = PartitionAssignment {
            cluster: "test".into(),
            partitions: 2,
            role: Role::Front(FrontId::MIN),
        };
        let join = Record::Admin(Time::default(), AdminCommand::SetPartition(Some(assignment)));
        outbox.write(|txn| StateMachine::default().apply(join, Some(txn))).unwrap();
        let updates = Arc::new(Updates::default());
        let host = DatasetHost::new(updates.clone(), outbox.history());
        for (delivery, partition, fencing_token) in
            [(2, 0, 5), (6, 0, 9), (4, 0, 5), (3, 1, 5), (8, 0, 9)]
        {
            let firing = FiringRecord {
                event: Event::new("R".into(), Time::default(), Fields::default()),
                iri: "urn:R".into(),
                declared: [].into(),
                occasion: Occasion::Fired,
                part: None,
            };
            let text = Sparql { text: String::new(), is_trusted: true };
            let claim = Claim { partition, fencing_token };
            let call = UpdateCall { text, firing, delivery, chain: Vec::new(), claim };
            _ = host.update(call).await.unwrap();
        }
        assert_eq!(*updates.0.lock().await, [2, 6, 3, 8]);
    }
}
