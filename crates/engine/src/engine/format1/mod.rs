//! The migration from format 1: reads its snapshot, and replays its records as they were first applied.

mod replay;
mod snapshot;

pub use replay::Capacity;
pub(super) use replay::Replay;
pub use snapshot::Snapshot;
