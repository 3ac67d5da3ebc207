//! The counters and flags that are stored with the tables, and that readers can watch.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Millis, Name, Time};

use super::{ClusterState, Delivery};
use crate::history::Retention;

/// It is stored as one flat map.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    #[serde(flatten)]
    pub offsets: Offsets,
    #[serde(flatten)]
    pub retention: Retention,
    #[serde(flatten)]
    pub cluster: ClusterState,
    /// Whether firings get no deliveries, as under `--no-actions`.
    #[serde(rename = "is_mute")]
    pub actions_disabled: bool,
    /// Whether the requests of a firing all get its id, as in the records that the first release wrote.
    /// Replaying those must give each waiting delivery the id that its receiver may have seen.
    #[serde(rename = "shares_webhook_ids", default = "stored_by_first_release")]
    pub(super) shares_webhook_ids: bool,
    /// When a delivery last ended. Its retry counts from there, so the clock must not go back before it.
    #[serde(rename = "time")]
    pub last_settled: Time,
    /// How far the wall clock is ahead of the times of the deliveries.
    #[serde(rename = "clock_offset")]
    pub clock_offset: Millis,
    /// How many deliveries each action has, pending or dead.
    #[serde(rename = "backlog")]
    pub backlog: BTreeMap<Name, u64>,
    /// By [`Delivery::rule`], for the rules that have any. Format 1 did not count them.
    #[serde(rename = "failures")]
    pub failures: Option<BTreeMap<Name, Failures>>,
}

/// How many deliveries wait for another attempt, and how many are dead letters. The names of its fields are stored.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub retrying: u64,
    pub dead: u64,
}

impl Progress {
    pub fn failures_of(&self, rule: &str) -> Failures {
        self.failures.as_ref().and_then(|all| all.get(rule)).copied().unwrap_or_default()
    }

    /// Counts a delivery that has come or gone, if it has failed.
    pub(super) fn count_failure(&mut self, delivery: &Delivery, change: i64) {
        if delivery.failure.is_none() {
            return;
        }
        let all = self.failures.get_or_insert_default();
        let own = all.entry(delivery.rule().clone()).or_default();
        let count = if delivery.is_dead() { &mut own.dead } else { &mut own.retrying };
        *count = count.saturating_add_signed(change);
        if *own == Failures::default() {
            all.remove(delivery.rule());
        }
    }
}

/// How far the tables have got.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Offsets {
    /// The last frame of the log that the tables have seen.
    #[serde(rename = "frame")]
    pub frame: u64,
    /// How long the log was with that frame.
    #[serde(rename = "journal_bytes")]
    pub log_bytes: u64,
    #[serde(rename = "last_delivery")]
    pub last_delivery: u64,
    /// See [`super::Delivery::arrival`].
    #[serde(rename = "last_arrival")]
    pub last_arrival: u64,
    /// The latest time at which an update of the server's own dataset was queued.
    #[serde(rename = "latest_update")]
    pub latest_update: Time,
}

impl Offsets {
    pub(super) fn next_arrival(&mut self) -> u64 {
        self.last_arrival += 1;
        self.last_arrival
    }
}

fn stored_by_first_release() -> bool {
    true
}

#[cfg(test)]
mod tests {
    use triplewire_engine::engine::{PartitionAssignment, Role};

    use super::*;
    use crate::disk::{decode, encode};

    /// Some of the fields of format 1, with the types that they were written from.
    #[derive(Serialize, Deserialize, PartialEq)]
    struct Stored {
        journal_bytes: u64,
        forgotten_trail: u64,
        undone: Vec<std::ops::Range<u64>>,
        is_mute: bool,
        seat: Option<PartitionAssignment>,
        era: u64,
        supplied: Option<u128>,
    }

    #[test]
    fn the_groups_are_stored_as_one_map_under_the_released_names() {
        let role = Role::Front(7.try_into().unwrap());
        let stored = Stored {
            journal_bytes: 1,
            forgotten_trail: 2,
            undone: vec![3..4, 5..6],
            is_mute: true,
            seat: Some(PartitionAssignment { cluster: "c".into(), partitions: 4, role }),
            era: u64::MAX,
            supplied: Some(u128::MAX - 1),
        };
        let bytes = encode(&stored).unwrap();
        let progress: Progress = decode(&bytes).unwrap();
        assert!(progress.shares_webhook_ids && progress.cluster.published_files == stored.supplied);
        assert!(decode::<Stored>(&encode(&progress).unwrap()).unwrap() == stored);
        assert_eq!(decode::<Retention>(&bytes).unwrap().forgotten_attempts, 2);
    }
}
