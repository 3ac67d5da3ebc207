//! A partition's stream as a [`Log`].
//!
//! Front ends and other partitions write to the stream too. The owner's records carry its fencing token,
//! and are committed when it reads them back before any later claim. So the stream's order is the fence,
//! and leases and clocks only decide who tries.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver, UnboundedSender, unbounded_channel};
use triplewire_engine::engine::Role;
use triplewire_sparql::term::Time;

use super::broker::StoredMessage;
use super::inbox::{Entry, Inbox, Sender, pack};
use super::replica::Replica;
use super::runtime::{Task, blocking};
use super::snapshot::{self, Snapshots};
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, decode, entries};
use crate::config::Limits;
use crate::disk::{self, encode};
use crate::log::{AppendError, Committed, Durability, Log, Position, Record};
use crate::pipeline::{Checkpoint, State};

/// How many messages are read ahead, and applied together.
const READ_AHEAD: usize = 64;
/// How many of the owner's records are packed together.
const WRITE_BATCH: usize = 1 << 12;
/// What JetStream stores with a message's bytes, at most.
const MESSAGE_OVERHEAD: u64 = 160;

/// The encoded records of an owner, with their numbers.
type Outgoing = (u64, Vec<u8>);

pub struct PartitionLog {
    cluster: Arc<Cluster>,
    partition: u32,
    incoming: Receiver<StoredMessage>,
    _follower: Task<()>,
    inbox: Inbox,
    /// The number of the last message that the inbox has taken.
    position: u64,
    /// The version of the last rules in the log.
    rules_version: u64,
    committed: Vec<Committed>,
    owner: Option<Owner>,
    /// JetStream has every event from before this time, of all front ends that have a lease.
    pub low_watermark: Option<Time>,
    snapshots: Snapshots,
}

/// The writing end of a log that has been claimed.
struct Owner {
    fencing_token: u64,
    /// How many records have been appended under the token.
    appended: u64,
    outgoing: UnboundedSender<Outgoing>,
    publisher: Task<Result<()>>,
}

impl PartitionLog {
    /// Loads the latest snapshot, and applies the stream up to its present end.
    pub async fn replay(
        cluster: Arc<Cluster>,
        partition: u32,
        limits: &Limits,
    ) -> Result<(Self, State)> {
        let snapshot = snapshot::latest(&cluster, partition).await?;
        let saved_bytes =
            snapshot.as_ref().map_or(Ok(0), |file| file.len()).map_err(disk::DiskError::from)?;
        let assignment = cluster.assignment(Role::Partition(partition));
        let Replica { mut state, inbox, position, databases } =
            blocking(|| Replica::load(assignment, snapshot, &cluster.runtime, limits))?;
        let info = cluster.info(StreamId::Partition(partition)).await?;
        let (sender, incoming) = mpsc::channel(READ_AHEAD);
        let follower = cluster.runtime.start({
            let cluster = cluster.clone();
            async move { entries::follow(&cluster, partition, position, sender).await }
        });
        let snapshots = Snapshots::new(
            cluster.clone(),
            partition,
            databases,
            saved_bytes,
            cluster.partition_limit(&info),
            limits.max_journal,
        );
        let mut log = Self {
            cluster,
            partition,
            incoming,
            _follower: follower,
            inbox,
            position,
            rules_version: state.machine.engine.rules().version.number,
            committed: Vec::new(),
            owner: None,
            low_watermark: None,
            snapshots,
        };
        log.catch_up(&mut state, info.last).await?;
        Ok((log, state))
    }

    /// Fences off the last owner, and applies all that it wrote. Returns the new fencing token.
    pub async fn claim(&mut self, state: &mut State) -> Result<u64> {
        let fencing_token =
            entries::publish(&self.cluster, self.partition, &[Entry::Claim]).await?;
        self.catch_up(state, fencing_token).await?;
        let (outgoing, records) = unbounded_channel();
        let publish = publish_records(self.cluster.clone(), self.partition, fencing_token, records);
        let publisher = self.cluster.runtime.start(publish);
        self.owner = Some(Owner { fencing_token, appended: 0, outgoing, publisher });
        Ok(fencing_token)
    }

    /// Whether the last claim that has been read is this log's own.
    pub fn is_owned(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.fencing_token == self.inbox.fencing_token)
    }

    /// Waits for more messages, and commits the records that they complete. It is safe to cancel.
    pub async fn receive(&mut self) -> Result<()> {
        if let Some(ended) = self.owner.as_mut().and_then(|owner| owner.publisher.try_join()) {
            ended??;
        }
        let mut messages = Vec::new();
        if self.incoming.recv_many(&mut messages, READ_AHEAD).await == 0 {
            return Err(ClusterError::Trimmed);
        }
        blocking(|| messages.into_iter().try_for_each(|message| self.commit(message)))
    }

    async fn catch_up(&mut self, state: &mut State, end: u64) -> Result<()> {
        while self.position < end {
            self.receive().await?;
            blocking(|| state.apply_committed(self))?;
            self.snapshots.databases.check_room()?;
        }
        Ok(())
    }

    fn commit(&mut self, message: StoredMessage) -> Result<()> {
        self.position = message.number;
        if !entries::is_entry(&message) {
            return Ok(());
        }
        self.snapshots.unsaved_bytes += message.payload.len() as u64 + MESSAGE_OVERHEAD;
        let own_sender = self.owner.as_ref().map(|owner| Sender::Owner(owner.fencing_token));
        for (sender, number, bytes) in self.inbox.receive(message.number, decode(&message.payload)?)
        {
            let record = decode(&bytes)?;
            // Every front end relays each version of the rules, ahead of its own next events.
            if let Record::Rules(_, rules) = &record {
                if rules.version.number <= self.rules_version {
                    continue;
                }
                self.rules_version = rules.version.number;
            }
            let own_number = (Some(sender) == own_sender).then_some(number);
            self.committed.push(Committed { record, own_number });
        }
        Ok(())
    }
}

/// Publishes an owner's records, all that wait at once.
async fn publish_records(
    cluster: Arc<Cluster>,
    partition: u32,
    fencing_token: u64,
    mut records: UnboundedReceiver<Outgoing>,
) -> Result<()> {
    let mut batch = Vec::new();
    while records.recv_many(&mut batch, WRITE_BATCH).await > 0 {
        let numbered = batch.iter().map(|(number, bytes)| (*number, &bytes[..]));
        let entries = pack(Sender::Owner(fencing_token), numbered);
        entries::publish(&cluster, partition, &entries).await?;
        batch.clear();
    }
    Ok(())
}

impl Log for PartitionLog {
    /// JetStream decides how durable a message is, so there is no lazy append.
    fn append(&mut self, records: &mut Vec<Record>, _: Durability) -> Result<u64, AppendError> {
        let Some(owner) = &mut self.owner else {
            return Err(AppendError::Undone(std::io::Error::other("it has not been claimed")));
        };
        let encoded = records.iter().map(encode).collect::<disk::Result<Vec<_>>>()?;
        records.clear();
        let first_number = owner.appended + 1;
        for bytes in encoded {
            owner.appended += 1;
            // If the publisher has failed, the next call of `receive` says so.
            drop(owner.outgoing.send((owner.appended, bytes)));
        }
        Ok(first_number)
    }

    fn take_committed(&mut self) -> Vec<Committed> {
        std::mem::take(&mut self.committed)
    }

    fn position(&self) -> Position {
        Position { frame: self.position, bytes: self.snapshots.unsaved_bytes }
    }

    fn low_watermark(&self, _now: Time) -> Option<Time> {
        self.low_watermark
    }
}

impl Checkpoint for PartitionLog {
    fn checkpoint_if_due(
        &mut self,
        state: &mut State,
        _now: Duration,
    ) -> disk::Result<Option<Duration>> {
        self.snapshots.save_if_due(state, &self.inbox, self.position).map(Some)
    }
}

impl fmt::Display for PartitionLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "partition {}", self.partition)
    }
}
