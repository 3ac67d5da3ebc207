//! The migration from format 1: reads its snapshot, and replays its records as they were first applied.

mod reload;
mod replay;
mod shared_clock;
mod snapshot;

pub use replay::Capacity;
pub(super) use replay::Replay;
pub use snapshot::Snapshot;
