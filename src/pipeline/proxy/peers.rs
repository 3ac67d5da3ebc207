//! What the writer needs of the other front ends of its store, which are its peers.
//!
//! Peers take turns at the store. Whoever has the turn appends to their shared log each change that it is about to
//! fire, and that entry decides that nobody else fires it. A front end without peers keeps the turn and appends nothing.

use serde::{Deserialize, Serialize};
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::term::Value;

use crate::store::Change;

/// Stands for the commit of a shared change that has none.
pub const NO_COMMIT: u64 = 0;

/// The methods that can fail block.
pub trait Peers: Send + Sync {
    /// Tells this log from those of other stores and clusters. It is never 0.
    fn log_id(&self) -> u64;

    fn is_connected(&self) -> bool;

    /// Reads the log's latest state. The first call makes the log if it is missing.
    fn status(&self) -> Result<LogStatus, PeersError>;

    /// Queues for the turn, and waits until those before have ended theirs or lost their leases.
    fn take_turn(&self, cancel: &Cancel) -> Result<LogStatus, PeersError>;

    /// The changes after the one with the number `after`, up to the one with the number `last`.
    fn changes(&self, after: u64, last: u64) -> Result<Entries<'_>, PeersError>;

    /// Appends the change of one of our commits, and returns its number. After an error it may be there or not, which
    /// the next turn shows.
    fn append(&self, commit: u64, change: &SharedChange) -> Result<u64, PeersError>;

    /// Appends an entry in place of changes that are made without turns, and returns its number.
    fn append_gap(&self, keeps_turn: bool) -> Result<u64, PeersError>;

    /// Without its lease, a front end loses its turn as soon as another waits for it.
    fn hold_lease(&self, holds: bool);

    fn end_turn(&self) -> Result<(), PeersError>;
}

pub struct LogStatus {
    /// The number of the last change, or 0.
    pub last_change: u64,
    /// Whether this front end has the turn or waits for it.
    pub is_queued: bool,
    /// Whether this front end has kept the turn, and nobody waits for it.
    pub has_kept_turn: bool,
    /// Whether this front end has no peers, and so may keep the turn.
    pub may_keep_turn: bool,
}

pub type Entries<'p> = Box<dyn Iterator<Item = Result<Entry, PeersError>> + 'p>;

pub struct Entry {
    pub number: u64,
    /// The last commit of the change, if it is this front end's own.
    pub own_commit: Option<u64>,
    /// It is `None` in place of changes that the log does not have.
    pub change: Option<SharedChange>,
}

/// The names of its fields are stored.
#[derive(Serialize, Deserialize)]
pub struct SharedChange {
    pub change: Change,
    pub cause: Cause,
    /// The graphs that have lost all that they held.
    pub emptied: Vec<Option<Value>>,
    /// The graphs that a scan cannot see.
    pub hidden: Vec<Option<Value>>,
}

/// How a change came to be known. The names of its variants are stored.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    Write,
    Outside,
    /// An outside change of whole groups of blank nodes, whose labels mean nothing to a peer.
    OutsideByContent,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("the stream in which the front ends of the store take turns cannot be used: {0}")]
pub struct PeersError(pub String);
