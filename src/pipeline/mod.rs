//! The one write path: execute, append, apply, reply.
//!
//! A [`Driver`] alone changes a log, and the store, the engine and the outbox that follow from it.
//! Everything else sends it messages through a [`Handle`].

mod admission;
mod arrivals;
mod batch;
mod capacity;
mod checkpoint;
mod counts;
mod deadlines;
mod driver;
mod exports;
mod handle;
mod journal_log;
mod known;
mod live;
mod proxy;
mod reconcile;
mod recovery;
mod refusal;
mod revert;
mod saved_state;
mod state_machine;
mod store_handle;
mod unanswered;
mod views;
mod writer;

pub use admission::RuleLimit;
pub use capacity::{Gauge, MAX_INSTANCES};
pub use counts::RuleCounts;
pub use driver::{Checkpoint, Driver};
pub use handle::{CommitError, Handle, HoldsState, Permit, Proposal};
pub use journal_log::JournalLog;
pub use live::Subscribed;
#[cfg(test)]
pub use proxy::Queue;
pub use proxy::{Feed, Proxy, UpstreamWriteError, Writes, peers};
pub use reconcile::{Found, ReconcileError};
pub use recovery::Storage;
pub use saved_state::SAVE_STEP_BYTES;
pub use state_machine::{Applied, Effect, State, StateMachine};
pub use store_handle::StoreHandle;
pub use views::{ViewError, compare_view};
pub use writer::{Origin, WriteRequest, Writer};

/// The driver of a single server or a front end.
pub type JournalDriver = Driver<JournalLog>;
