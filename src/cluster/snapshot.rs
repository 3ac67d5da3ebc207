//! A partition's snapshots, which are in its own stream.
//!
//! Each follows from the stream up to its position, whoever made it. So the one with the highest position
//! counts, and a worker that has lost the partition does no harm if it finishes one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use redb::Database;

use super::blob::Blob;
use super::inbox::Inbox;
use super::retry::FailureLog;
use super::runtime::Task;
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, quota, replica};
use crate::config::{HEARTBEAT, SNAPSHOT_PAUSE};
use crate::disk;
use crate::pipeline::State;

/// The pause before a snapshot that takes the place of one that has failed, or has left the stream full.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Decides when a partition takes a snapshot, and saves it in the background.
pub struct Snapshots {
    cluster: Arc<Cluster>,
    partition: u32,
    /// The database of the partition's outbox.
    database: Arc<Database>,
    /// The bytes in the stream past which events for the partition wait.
    stream_limit: u64,
    /// The setting `max-journal`.
    max_unsaved_bytes: u64,
    /// The size of the last snapshot, and that of the entries since.
    saved_bytes: u64,
    pub unsaved_bytes: u64,
    saved_at: Instant,
    /// Whether the last snapshot has failed, or has left the stream full.
    must_save_again: bool,
    failures: FailureLog,
    saving: Option<Task<Result<Saved>>>,
}

impl Snapshots {
    pub fn new(
        cluster: Arc<Cluster>,
        partition: u32,
        database: Arc<Database>,
        saved_bytes: u64,
        stream_limit: u64,
        max_unsaved_bytes: u64,
    ) -> Self {
        Self {
            saved_at: cluster.runtime.now(),
            cluster,
            partition,
            database,
            stream_limit,
            max_unsaved_bytes,
            saved_bytes,
            unsaved_bytes: 0,
            must_save_again: false,
            failures: FailureLog::default(),
            saving: None,
        }
    }

    /// Takes a snapshot when the stream is long enough to pay for it, or would soon be full.
    /// `state` and `inbox` follow from the stream up to `position`.
    pub fn save_if_due(
        &mut self,
        state: &mut State,
        inbox: &Inbox,
        position: u64,
    ) -> disk::Result<()> {
        let runtime = &self.cluster.runtime;
        if let Some(saved) = self.saving.as_mut().and_then(Task::try_join) {
            let saved = saved.flatten();
            let what = format_args!("save a snapshot of partition {}", self.partition);
            self.failures.report(what, &saved);
            self.must_save_again = !matches!(saved, Ok(Saved::Trimmed));
            self.saved_at = runtime.now();
            self.saving = None;
        }
        let age = runtime.since(self.saved_at);
        let is_tight = self.unsaved_bytes > self.stream_limit.saturating_sub(self.saved_bytes) / 2;
        let pause = if is_tight { HEARTBEAT } else { SNAPSHOT_PAUSE };
        let is_due = self.unsaved_bytes > self.max_unsaved_bytes.max(self.saved_bytes)
            || self.unsaved_bytes > 0 && age > pause
            || self.must_save_again && age > RETRY_PAUSE;
        if is_due && self.saving.is_none() {
            let bytes =
                replica::snapshot(state, inbox, position, &self.database, self.stream_limit)?;
            self.saved_bytes = bytes.len() as u64;
            self.unsaved_bytes = 0;
            let save = save(self.cluster.clone(), self.partition, position, bytes);
            self.saving = Some(runtime.start(save));
        }
        Ok(())
    }
}

pub async fn latest(cluster: &Cluster, partition: u32) -> Result<Option<Vec<u8>>> {
    let stream = StreamId::Partition(partition);
    let positions = cluster.list(stream, "snapshot.").await?;
    let Some(position) = positions.iter().flat_map(|text| text.parse::<u64>()).max() else {
        return Ok(None);
    };
    match Blob::find(cluster, stream, &format!("snapshot.{position}")).await? {
        Some(blob) => blob.read(cluster).await.map(Some),
        None => Ok(None),
    }
}

/// What a stream is like once a snapshot is saved.
enum Saved {
    Trimmed,
    /// It is past its limit with more than the snapshot, as when an older one came after this one's position.
    StillFull,
}

/// Saves a snapshot, and removes the messages that it stands for. It does not begin one that has no room,
/// since the pieces would fill the stream for good.
async fn save(
    cluster: Arc<Cluster>,
    partition: u32,
    position: u64,
    bytes: Vec<u8>,
) -> Result<Saved> {
    let stream = StreamId::Partition(partition);
    let size = bytes.len() as u64;
    let room = quota::snapshot_room(&cluster.info(stream).await?);
    if size > room {
        return Err(ClusterError::SnapshotTooLarge { bytes: size, room });
    }
    let (_, list) = Blob::put_pieces(&cluster, stream, &bytes).await?;
    cluster.publish(stream, &format!("snapshot.{position}"), list).await?;
    drop(bytes);
    let what = format!("trim partition {partition}");
    cluster.runtime.retry_forever(&what, || cluster.trim(stream, position + 1)).await;
    let info = cluster.info(stream).await?;
    let limit = cluster.partition_limit(&info);
    // JetStream's own share of a snapshot is far less than a hundredth.
    let is_full = info.bytes > limit && size + size / 100 < limit;
    Ok(if is_full { Saved::StillFull } else { Saved::Trimmed })
}
