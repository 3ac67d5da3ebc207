//! The history's tables.

use redb::TableDefinition as Table;

use super::block::Row;
use crate::disk::{Derived, Layout};

/// The latest firings in blocks, each by the number of its last one.
pub const FIRINGS: Table<u64, Row<'static>> = Table::new("firings");
/// Each rule's last firing in each block.
pub const FIRINGS_BY_RULE: Table<(&str, u64), ()> = Table::new("firings_by_rule");
/// The search index of the firings: its segments, each by the number of its last firing.
pub const FIRING_SEGMENTS: Table<u64, &[u8]> = Table::new(SEGMENTS);
const SEGMENTS: &str = "firing_segments";
/// The number of each rule's last firing that is no longer kept.
pub const FORGOTTEN_FIRINGS: Table<&str, u64> = Table::new("forgotten");
/// The encoded entries of the deliveries' logs, by firing, delivery and age.
pub const ATTEMPTS: Table<(u64, u64, u64), &[u8]> = Table::new("trails");
/// The latest encoded `Patch`es by commit.
pub const CHANGES: Table<u64, &[u8]> = Table::new("changes");
/// The commits among those, by each resource that they have touched and by their origins.
pub const COMMITS_BY_RESOURCE: Table<(&[u8], u64), ()> = Table::new(BY_RESOURCE);
const BY_RESOURCE: &str = "resource_commits";
/// One row, in which the fields of `Retention` stand beside those of the outbox.
pub const PROGRESS: Table<(), &[u8]> = Table::new("progress");

pub fn layouts() -> Vec<Box<dyn Layout>> {
    vec![
        Box::new(FIRINGS),
        Box::new(FIRINGS_BY_RULE),
        Box::new(Derived(SEGMENTS)),
        Box::new(FORGOTTEN_FIRINGS),
        Box::new(ATTEMPTS),
        Box::new(CHANGES),
        Box::new(Derived(BY_RESOURCE)),
        Box::new(PROGRESS),
    ]
}
