//! Why something in the cluster could not be done.

use std::error::Error;
use std::time::Duration;

use serde::de::DeserializeOwned;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::Name;

use crate::disk::DiskError;
use crate::pipeline::CommitError;

pub type Result<T, E = ClusterError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("NATS cannot be reached; --log debug tells why")]
    Disconnected,
    /// NATS has refused a request, or has not answered it. The request may have taken effect.
    #[error("{0}")]
    Nats(Box<dyn Error + Send + Sync>),
    #[error("another message has come first under that subject")]
    Conflict,
    #[error("{0}; the change may yet take effect")]
    InDoubt(Box<Self>),
    #[error("a message cannot be read: {0}; have all members the same version and limits?")]
    Unreadable(rmp_serde::decode::Error),

    #[error("the stream {0} is not Triplewire's; give another --cluster")]
    ForeignStream(String),
    #[error(
        "it has format {found}, and this version reads up to format {supported}; use a newer version"
    )]
    NewerFormat { found: u32, supported: u32 },
    #[error(
        "it was founded with --partitions {partitions} --replicas {replicas} --lease {}, which cannot change",
        lease.as_secs_f64()
    )]
    FoundedOtherwise { partitions: u32, replicas: u32, lease: Duration },
    #[error("NATS needs a max_payload of {0} or more")]
    SmallPayload(usize),
    #[error(
        "the cluster {0} is no longer the one that was joined; restart the workers, and start each front end once with --leave-cluster"
    )]
    Replaced(Name),

    #[error("the messages after its snapshot are gone")]
    Trimmed,
    #[error("message {number} came after {last}")]
    Gap { number: u64, last: u64 },
    #[error("its consumer is silent")]
    SilentConsumer,
    #[error("its stream holds {bytes} bytes ({limit})")]
    PartitionFull { bytes: u64, limit: &'static str },
    #[error("it has {bytes} bytes, and the stream's max_bytes leaves room for {room}")]
    SnapshotTooLarge { bytes: u64, room: u64 },

    #[error("its turn at the store has passed to another")]
    TurnLost,

    #[error("front end {0} does not answer")]
    SilentFront(FrontId),
    #[error("no worker answers for partition {0}")]
    SilentPartition(u32),
    #[error("its version knows no request {0}")]
    UnknownCall(String),
    #[error("the request panicked; the log has the cause")]
    CallPanicked,
    /// The error with which another member has answered a call.
    #[error("{0}")]
    Remote(String),

    #[error("a task panicked; the log has the cause")]
    TaskPanicked,
    #[error(transparent)]
    Disk(#[from] DiskError),
    #[error(transparent)]
    Commit(#[from] CommitError),
}

impl ClusterError {
    pub fn nats(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Nats(cause.into())
    }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(ClusterError::Unreadable)
}
