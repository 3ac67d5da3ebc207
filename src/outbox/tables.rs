//! The outbox's tables.

use redb::TableDefinition as Table;

use super::OrderingKey;
use crate::disk::{Derived, Layout};
use crate::history;

/// The encoded deliveries by id.
pub const PENDING: Table<u64, &[u8]> = Table::new("pending");
pub const DEAD: Table<u64, &[u8]> = Table::new("dead");
/// The search index of both: its segments, each by the id of its last delivery.
pub const DELIVERY_SEGMENTS: Table<u64, &[u8]> = Table::new(SEGMENTS);
const SEGMENTS: &str = "delivery_segments";
/// The pending deliveries in the order in which those of one key must run, each with its due time.
pub const ORDERED: Table<OrderedKey, i64> = Table::new("lanes");
/// The due time there of a dead letter for which the later deliveries wait.
pub const NEVER_DUE: i64 = i64::MAX;
/// The ordering key, the position and the id of a delivery.
pub type OrderedKey = (OrderingKey, u64, u64);
/// The ordering keys in the order in which their first deliveries are due.
pub const READY: Table<ReadyKey<'static>, OrderingKey> = Table::new("turns");
/// The action, the due time, the position and the id of a delivery.
pub type ReadyKey<'a> = (&'a str, i64, u64, u64);
/// The latest definition of every action, so that its deliveries outlive its rule.
pub const ACTIONS: Table<&str, &[u8]> = Table::new("actions");

/// The digests of the ids of posted events, and the same by the time when they came.
pub const EVENT_IDS: Table<u128, ()> = Table::new("event_ids");
pub const EVENT_IDS_BY_TIME: Table<(i64, u128), ()> = Table::new("event_ids_by_time");
/// The last number of each sender that numbers its events. It is never forgotten.
pub const CURSORS: Table<u128, u64> = Table::new("cursors");

pub const EXPORTS: Table<u64, ExportRow<'static>> = Table::new("exports");
/// The producer epoch, the partition, the number of events, and the encoded record.
type ExportRow<'a> = (u64, Option<u32>, u64, &'a [u8]);

/// All tables of the outbox's database, which has the history's too.
pub fn layouts() -> Vec<Box<dyn Layout>> {
    let own: [Box<dyn Layout>; 10] = [
        Box::new(PENDING),
        Box::new(DEAD),
        Box::new(Derived(SEGMENTS)),
        Box::new(ORDERED),
        Box::new(READY),
        Box::new(ACTIONS),
        Box::new(EVENT_IDS),
        Box::new(EVENT_IDS_BY_TIME),
        Box::new(CURSORS),
        Box::new(EXPORTS),
    ];
    history::layouts().into_iter().chain(own).collect()
}
