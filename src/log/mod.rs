//! The log, whose record is the commit point of every write.
//!
//! A single server's log is its journal. A partition of a cluster has a stream in JetStream.

pub mod journal;
mod record;

use std::fmt::Display;

use triplewire_sparql::term::Time;

use crate::disk::{DiskError, Result};
pub use record::{
    AdminCommand, Commit, EventBatch, Intent, PeerChange, Readmitted, Record, Resolution,
    SharedPosition, sender_id,
};

/// An ordered sequence of records. Whoever applies them in that order gets the same state.
///
/// A record takes effect only when [`Log::take_committed`] returns it, also for the one who appended
/// it. The journal returns it at once. A shared log returns it later, among the records of other
/// writers, or never if this writer has been fenced off.
///
/// A log displays as the name that messages call it by.
pub trait Log: Display {
    /// Whether an append could succeed now. Writes are not even executed while it could not.
    fn has_room(&self) -> Result<bool> {
        Ok(true)
    }

    /// Moves the records into the log, or leaves them all in place if it fails.
    ///
    /// The log numbers this writer's records consecutively. Returns the number of the first one.
    fn append(
        &mut self,
        records: &mut Vec<Record>,
        durability: Durability,
    ) -> Result<u64, AppendError>;

    /// The records that have been committed since the last call, in the order of the log.
    fn take_committed(&mut self) -> Vec<Committed>;

    /// Where the log ends with the last committed record.
    fn position(&self) -> Position;

    /// The time before which no other writer still has events for this log, if that is known.
    /// The engine's clock must not be moved past it.
    fn low_watermark(&self, now: Time) -> Option<Time> {
        Some(now)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// The records must survive a crash once they are committed.
    Synced,
    /// A crash may lose the records, as long as no synced record follows them.
    Lazy,
}

pub struct Committed {
    pub record: Record,
    /// The number that [`Log::append`] gave the record, unless another writer appended it.
    pub own_number: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Position {
    /// The number of the last frame or message.
    pub frame: u64,
    /// How many bytes the log has grown by since the last checkpoint.
    pub bytes: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum AppendError {
    /// The log is unchanged, and a later append may succeed.
    #[error("the disk is full")]
    Full,
    /// The log is unchanged, and a later append may succeed.
    #[error(transparent)]
    Undone(std::io::Error),
    /// Only recovery can tell what the log holds.
    #[error(transparent)]
    Fatal(#[from] DiskError),
}
