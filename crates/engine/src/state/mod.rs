//! Keyed state: rows and pages in a [`StateStore`], with memory as their cache.
//!
//! A `KeyedTable` has one row for each key. A collection that can grow without bound, in a row or beside the
//! tables, is a `Tree`, which moves its entries to pages of their own once it is large. Rows and pages are
//! read when they are needed, and written when they are evicted or saved. What is cached never changes what
//! the engine does.

mod overlay;
mod pager;
mod queue;
mod space;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use overlay::Overlay;
pub(crate) use pager::{Pager, Pages, Stored, Upkeep, plain};
pub use pager::{StateError, catch_state_error};
pub(crate) use queue::{Queue, Queued};
pub(crate) use space::Space;
pub use store::{MemoryStore, StateStore};
pub(crate) use table::{KeyedTable, Slot};
pub(crate) use tree::{Tree, TreeKey};
