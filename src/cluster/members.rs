//! Who is in the cluster. A member renews a message that JetStream removes when the lease is over.

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time, digest};

use super::{Cluster, Result, decode};
use crate::disk::encode;

/// What a front end says of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct FrontState {
    pub url: String,
    /// JetStream has all its events from before this.
    pub horizon: Time,
    /// How many events it holds that JetStream may not have.
    pub unrelayed: u64,
}

pub struct Members {
    /// In the order of their names.
    pub workers: Vec<Name>,
    pub fronts: BTreeMap<FrontId, FrontState>,
}

impl Cluster {
    /// `member` is `worker.` and a name, or `front.` and an id.
    pub(super) async fn renew(&self, member: &str, state: &impl Serialize) -> Result<()> {
        self.publish(&format!("members.{member}"), encode(state)?).await.map(drop)
    }

    pub(super) async fn resign(&self, member: &str) -> Result<()> {
        let subject = self.subject(format_args!("members.{member}"));
        let last = self.stream("members").await?.get_last_raw_message_by_subject(&subject).await?;
        self.delete("members", last.sequence).await
    }

    pub(super) async fn members(&self) -> Result<Members> {
        let (names, stream) = (self.list("members", "").await?, &self.stream("members").await?);
        let of_kind = |kind| names.iter().filter_map(move |name| name.strip_prefix(kind));
        let mut workers = Vec::from_iter(of_kind("worker.").map(Name::from));
        workers.sort();
        let ids = Vec::from_iter(of_kind("front.").flat_map(str::parse::<FrontId>));
        let fronts = ids.into_iter().map(|id| async move {
            let subject = self.subject(format_args!("members.front.{id}"));
            let message = stream.get_last_raw_message_by_subject(&subject).await?;
            Result::Ok((id, decode(&message.payload)?))
        });
        Ok(Members { workers, fronts: try_join_all(fronts).await?.into_iter().collect() })
    }
}

/// The worker of each partition. Their loads differ by one at most, and each partition goes to the
/// worker with room that it likes best, so most stay where they are when a worker comes or goes.
pub fn assign(partitions: u32, workers: &[Name]) -> Vec<&Name> {
    let mut wishes = Vec::from_iter((0..partitions as usize).flat_map(|partition| {
        let liking =
            move |name: &Name| digest([name.as_bytes(), &(partition as u32).to_le_bytes()]);
        workers.iter().enumerate().map(move |(worker, name)| (liking(name), partition, worker))
    }));
    wishes.sort_unstable();
    let (mut owners, mut loads) = (BTreeMap::new(), vec![0; workers.len()]);
    let even = (partitions as usize).checked_div(workers.len()).unwrap_or(0);
    for most in [even, even + 1] {
        for &(_, partition, worker) in &wishes {
            if loads[worker] < most && !owners.contains_key(&partition) {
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
        let names = Vec::from_iter((0..9).map(|it| Name::from(format!("w{it}"))));
        assert!(assign(64, &[]).is_empty());
        for count in 4..names.len() {
            let (before, after) = (assign(64, &names[..count]), assign(64, &names[..=count]));
            for name in &names[..count] {
                let load = before.iter().filter(|it| **it == name).count();
                assert!(before.len() == 64 && [0, 1].contains(&(load - 64 / count)));
            }
            let moved = before.iter().zip(&after).filter(|(old, new)| old != new).count();
            assert!(moved <= 2 * 64 / count, "{moved} of 64 move from {count} workers");
        }
    }
}
