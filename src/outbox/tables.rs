//! The layout on disk.

use std::collections::BTreeMap;
use std::ops::Range;

use redb::{ReadableTable, TableDefinition as Table};
use serde::{Deserialize, Serialize};
use triplewire_engine::engine::PartitionAssignment;
use triplewire_sparql::term::{Name, Time, digest};

use super::OrderingKey;
use crate::disk::{Layout, Result, decode};
use crate::store::Change;

/// The latest firings by number, each with its rule's name and its encoded [`super::Notice`].
pub const FIRINGS: Table<u64, (&str, &[u8])> = Table::new("firings");
pub const FIRINGS_BY_RULE: Table<(&str, u64), ()> = Table::new("firings_by_rule");
/// The number of each rule's last firing that is no longer kept.
pub const FORGOTTEN: Table<&str, u64> = Table::new("forgotten");

/// Encoded [`super::Delivery`]s by id.
pub const PENDING: Table<u64, &[u8]> = Table::new("pending");
pub const DEAD: Table<u64, &[u8]> = Table::new("dead");
/// The pending deliveries in the order of their lanes: lane, firing and id. Each has when it is due.
pub const LANES: Table<(OrderingKey, u64, u64), i64> = Table::new("lanes");
/// The lanes in the order in which they are due, by the [`ReadyKey`]s of their first deliveries.
pub const TURNS: Table<ReadyKey<'static>, OrderingKey> = Table::new("turns");
/// Action, due time, firing and id.
pub type ReadyKey<'a> = (&'a str, i64, u64, u64);
/// The latest definition of every action, so that its deliveries outlive its rule.
pub const ACTIONS: Table<&str, &[u8]> = Table::new("actions");
/// Encoded [`super::Entry`]s by firing, delivery and age.
pub const TRAILS: Table<(u64, u64, u64), &[u8]> = Table::new("trails");

/// The latest encoded [`Patch`]es by commit.
pub const CHANGES: Table<u64, &[u8]> = Table::new("changes");

/// The digests of the ids of posted events, and the same by the time when they came.
pub const EVENT_IDS: Table<u128, ()> = Table::new("event_ids");
pub const EVENT_IDS_BY_TIME: Table<(i64, u128), ()> = Table::new("event_ids_by_time");
/// The last number of each sender that numbers its events. It is never forgotten.
pub const CURSORS: Table<u128, u64> = Table::new("cursors");

pub const EXPORTS: Table<u64, ExportRow<'static>> = Table::new("exports");
/// Era, partition, how many events it has, and the encoded record.
type ExportRow<'a> = (u64, Option<u32>, u64, &'a [u8]);

pub const PROGRESS: Table<(), &[u8]> = Table::new("progress");

pub fn layouts() -> Vec<Box<dyn Layout>> {
    vec![
        Box::new(FIRINGS),
        Box::new(FIRINGS_BY_RULE),
        Box::new(FORGOTTEN),
        Box::new(PENDING),
        Box::new(DEAD),
        Box::new(LANES),
        Box::new(TURNS),
        Box::new(ACTIONS),
        Box::new(TRAILS),
        Box::new(CHANGES),
        Box::new(EVENT_IDS),
        Box::new(EVENT_IDS_BY_TIME),
        Box::new(CURSORS),
        Box::new(EXPORTS),
        Box::new(PROGRESS),
    ]
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The last frame of the journal that these tables have seen.
    pub frame: u64,
    /// How long the journal was with that frame.
    pub journal_bytes: u64,
    pub last_firing: u64,
    /// The last firing that is no longer kept.
    pub forgotten_firing: u64,
    pub last_delivery: u64,
    pub last_entry: u64,
    /// The last firing whose deliveries have lost an entry.
    pub forgotten_trail: u64,
    pub last_commit: u64,
    /// The last commit whose change is not kept.
    pub forgotten_commit: u64,
    /// The commits that a restore has undone, or that never were.
    pub undone: Vec<Range<u64>>,
    pub change_bytes: u64,
    /// Whether anybody has asked for the changes.
    pub is_followed: bool,
    /// Whether firings get no deliveries, as under `--no-actions`.
    pub is_mute: bool,
    /// Whether the requests of a firing all get its id, as in the records that the first release wrote.
    /// Replaying those must give each waiting delivery the id that its receiver may have seen.
    #[serde(default = "stored_by_first_release")]
    pub shares_webhook_ids: bool,
    /// When a delivery last ended. Its retry counts from there.
    pub time: Time,
    /// How many deliveries each action has, pending or dead.
    pub backlog: BTreeMap<Name, u64>,
    pub seat: Option<PartitionAssignment>,
    /// See [`super::Export::era`].
    pub era: u64,
    /// The digest of the rule files that this front end last gave its cluster.
    pub supplied: Option<u128>,
    pub last_export: u64,
    /// How many events the exports hold.
    pub unrelayed: u64,
    /// How many bytes an event may have, in a cluster whose streams have a `max_bytes`.
    pub max_event: Option<u64>,
}

fn stored_by_first_release() -> bool {
    true
}

impl Progress {
    /// How many bytes of events go to bounded streams at once, unless a single event has more.
    /// Many relays may send that much at the same moment.
    pub fn export_bytes(&self) -> Option<usize> {
        self.max_event.map(|bytes| (bytes / 4) as usize)
    }

    /// A front end has no deliveries of its own. It keeps those whose updates it has made among the
    /// ids of events, under this.
    pub(super) fn receipt(&self, delivery: u64) -> Option<u128> {
        let seat = self.seat.as_ref().filter(|seat| seat.front().is_some())?;
        Some(digest([seat.cluster.as_bytes(), &delivery.to_le_bytes()]))
    }

    pub fn read(table: &impl ReadableTable<(), &'static [u8]>) -> Result<Self> {
        table.get(())?.map_or(Ok(Self::default()), |entry| decode(entry.value()))
    }
}

/// The net change of one commit.
#[derive(Serialize, Deserialize)]
pub struct Patch {
    pub commit: u64,
    pub time: Time,
    pub origin: Name,
    pub change: Change,
}
