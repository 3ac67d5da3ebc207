//! Who is in the cluster. A member renews a message that JetStream removes when the lease is over.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time, digest};

use super::streams::StreamId;
use super::{Cluster, Result, decode};
use crate::disk::encode;

const WORKER: &str = "worker.";
const FRONT: &str = "front.";
const STORE: &str = "store.";

pub enum Member<'n> {
    Worker(&'n str),
    Front(FrontId),
    /// A front end, as one of those that share the upstream store with this id.
    StoreFront {
        store: u64,
        front: FrontId,
    },
}

impl Member<'_> {
    /// The subject of the member's lease, within the stream of the members.
    fn subject(&self) -> String {
        match self {
            Self::Worker(name) => format!("{WORKER}{name}"),
            Self::Front(id) => format!("{FRONT}{id}"),
            Self::StoreFront { store, front } => format!("{STORE}{store}.{front}"),
        }
    }
}

/// What a front end says of itself in its lease.
#[derive(Clone, Serialize, Deserialize)]
pub struct FrontState {
    #[serde(rename = "url")]
    pub url: String,
    /// JetStream has all the front end's events from before this time.
    #[serde(rename = "horizon")]
    pub low_watermark: Time,
    /// How many events the front end holds that JetStream may not have.
    #[serde(rename = "unrelayed")]
    pub unrelayed: u64,
}

pub struct Members {
    /// The workers in the order of their names.
    pub workers: Vec<Name>,
    pub fronts: BTreeMap<FrontId, FrontState>,
}

impl Cluster {
    pub(super) async fn renew(&self, member: Member<'_>, state: &impl Serialize) -> Result<()> {
        self.publish(StreamId::Members, &member.subject(), encode(state)?).await.map(drop)
    }

    pub(super) async fn resign(&self, member: Member<'_>) -> Result<()> {
        match self.last_message(StreamId::Members, &member.subject()).await? {
            Some(lease) => self.delete(StreamId::Members, lease.number).await,
            None => Ok(()),
        }
    }

    /// The front ends that have a lease on an upstream store.
    pub(super) async fn store_fronts(&self, store: u64) -> Result<Vec<FrontId>> {
        let ids = self.list(StreamId::Members, &format!("{STORE}{store}.")).await?;
        Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
    }

    pub(super) async fn members(&self) -> Result<Members> {
        let mut workers = Vec::new();
        let mut ids = Vec::new();
        for subject in self.list(StreamId::Members, "").await? {
            workers.extend(subject.strip_prefix(WORKER).map(Name::from));
            ids.extend(subject.strip_prefix(FRONT).and_then(|id| id.parse::<FrontId>().ok()));
        }
        workers.sort();
        let leases = ids.iter().map(|id| async {
            self.last_message(StreamId::Members, &Member::Front(*id).subject()).await
        });
        let leases = try_join_all(Vec::from_iter(leases)).await?;
        let mut fronts = BTreeMap::new();
        for (id, lease) in ids.iter().zip(leases) {
            // The lease may have run out since it was listed.
            if let Some(lease) = lease {
                fronts.insert(*id, decode(&lease.payload)?);
            }
        }
        Ok(Members { workers, fronts })
    }
}

/// The worker of each partition, by rendezvous hashing with bounded loads.
///
/// The loads differ by one at most, and most partitions stay where they are when a worker comes or goes.
pub fn assign(partitions: u32, workers: &[Name]) -> Vec<&Name> {
    let mut ranking = Vec::new();
    for partition in 0..partitions {
        for (worker, name) in workers.iter().enumerate() {
            ranking.push((digest([name.as_bytes(), &partition.to_le_bytes()]), partition, worker));
        }
    }
    ranking.sort_unstable();
    let mut owners = BTreeMap::new();
    let mut loads = vec![0; workers.len()];
    let even_load = (partitions as usize).checked_div(workers.len()).unwrap_or(0);
    for max_load in [even_load, even_load + 1] {
        for &(_, partition, worker) in &ranking {
            if loads[worker] < max_load && !owners.contains_key(&partition) {
                owners.insert(partition, &workers[worker]);
                loads[worker] += 1;
            }
        }
    }
    owners.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_are_even_and_a_new_worker_moves_few_partitions() {
        let names = Vec::from_iter((0..9).map(|index| Name::from(format!("w{index}"))));
        assert!(assign(64, &[]).is_empty());
        for count in 4..names.len() {
            let before = assign(64, &names[..count]);
            let after = assign(64, &names[..=count]);
            for name in &names[..count] {
                let load = before.iter().filter(|owner| **owner == name).count();
                assert!(before.len() == 64 && [0, 1].contains(&(load - 64 / count)));
            }
            let moved = before.iter().zip(&after).filter(|(old, new)| old != new).count();
            assert!(moved <= 2 * 64 / count, "{moved} of 64 move from {count} workers");
        }
    }
}
