//! The layout on disk.

use redb::TableDefinition as Table;

use super::Lane;

/// The latest firings by number, each with its rule's name and its CloudEvent.
pub const FIRINGS: Table<u64, (&str, &str)> = Table::new("firings");
pub const FIRINGS_BY_RULE: Table<(&str, u64), ()> = Table::new("firings_by_rule");

/// Encoded [`super::Delivery`]s, by the firing's number and the action's id.
pub type Deliveries = Table<'static, (u64, &'static str), &'static [u8]>;
pub const PENDING: Deliveries = Table::new("pending");
/// The action of a trigger whose query failed is the empty string.
pub const DEAD: Deliveries = Table::new("dead");
/// The pending deliveries in the order of their lanes, each with its action's id.
pub const LANES: Table<(Lane, u64), &str> = Table::new("lanes");

/// The latest definition of every action, so that its deliveries outlive its rule.
pub const ACTIONS: Table<&str, &[u8]> = Table::new("actions");
/// The number of the last firing that these tables have seen.
pub const RECORDED: Table<(), u64> = Table::new("recorded");
