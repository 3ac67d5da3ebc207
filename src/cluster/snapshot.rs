//! A partition's snapshots, which are in its own stream.
//!
//! Each follows from the stream up to its position, whoever made it. So the one with the highest position
//! counts, and a worker that has lost the partition does no harm if it finishes one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::blob::Blob;
use super::inbox::Inbox;
use super::replica::{self, Databases, Frozen};
use super::retry::FailureLog;
use super::runtime::{Task, blocking};
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, quota};
use crate::config::{HEARTBEAT, SNAPSHOT_PAUSE};
use crate::disk::{self, Backend, Cursor, DiskError};
use crate::pipeline::{SAVE_STEP_BYTES, State};

/// The pause before a snapshot that takes the place of one that has failed, or has left the stream full.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// How often to look whether the snapshot that is under way has been saved.
const POLL_TIME: Duration = Duration::from_millis(50);

/// Decides when a partition takes a snapshot, and saves it in the background.
pub struct Snapshots {
    cluster: Arc<Cluster>,
    partition: u32,
    pub databases: Databases,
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
    /// How many bytes the next step saves, while the state that has changed is saved for a snapshot.
    save_quota: Option<usize>,
    /// Whether the history has been trimmed for the snapshot that is under way.
    is_history_trimmed: bool,
    failures: FailureLog,
    saving: Option<Task<Result<Saved>>>,
}

impl Snapshots {
    pub fn new(
        cluster: Arc<Cluster>,
        partition: u32,
        databases: Databases,
        saved_bytes: u64,
        stream_limit: u64,
        max_unsaved_bytes: u64,
    ) -> Self {
        Self {
            saved_at: cluster.runtime.now(),
            cluster,
            partition,
            databases,
            stream_limit,
            max_unsaved_bytes,
            saved_bytes,
            unsaved_bytes: 0,
            must_save_again: false,
            save_quota: None,
            is_history_trimmed: false,
            failures: FailureLog::default(),
            saving: None,
        }
    }

    /// Takes a snapshot when the stream is long enough to pay for it, or would soon be full.
    /// `state` and `inbox` follow from the stream up to `position`. Returns how soon to call it again.
    pub fn save_if_due(
        &mut self,
        state: &mut State,
        inbox: &Inbox,
        position: u64,
    ) -> disk::Result<Duration> {
        self.databases.check_room()?;
        if let Some(saved) = self.saving.as_mut().and_then(Task::try_join) {
            self.saving = None;
            self.note_outcome(saved.flatten(), state)?;
        }
        if self.saving.is_some() {
            return Ok(POLL_TIME);
        }
        let Some(quota) = self.save_quota.or(self.is_due().then_some(SAVE_STEP_BYTES)) else {
            return Ok(HEARTBEAT);
        };
        let Some(frozen) = self.databases.freeze(&mut state.machine, inbox, position, quota)?
        else {
            // Events go on changing the state, so the steps grow until they outrun those.
            self.save_quota = Some(quota.saturating_mul(2));
            return Ok(Duration::ZERO);
        };
        self.save_quota = None;
        self.unsaved_bytes = 0;
        let trim_past = if self.is_history_trimmed { u64::MAX } else { self.stream_limit / 2 };
        let save = save(self.cluster.clone(), self.partition, position, frozen, trim_past);
        self.saving = Some(self.cluster.runtime.start(save));
        Ok(POLL_TIME)
    }

    fn is_due(&self) -> bool {
        let age = self.cluster.runtime.since(self.saved_at);
        let is_tight = self.unsaved_bytes > self.stream_limit.saturating_sub(self.saved_bytes) / 2;
        let pause = if is_tight { HEARTBEAT } else { SNAPSHOT_PAUSE };
        self.unsaved_bytes > self.max_unsaved_bytes.max(self.saved_bytes)
            || self.unsaved_bytes > 0 && age > pause
            || self.must_save_again && age > RETRY_PAUSE
    }

    fn note_outcome(&mut self, saved: Result<Saved>, state: &mut State) -> disk::Result<()> {
        self.is_history_trimmed = false;
        match saved {
            Ok(Saved::TooLarge { bytes }) => {
                self.is_history_trimmed = true;
                self.save_quota = Some(SAVE_STEP_BYTES);
                return replica::trim_history(&mut state.outbox, bytes, self.stream_limit);
            }
            Ok(Saved::Stored { bytes, .. }) | Err(ClusterError::SnapshotTooLarge { bytes, .. }) => {
                self.saved_bytes = bytes
            }
            Err(_) => {}
        }
        self.failures
            .report(format_args!("save a snapshot of partition {}", self.partition), &saved);
        self.must_save_again = !matches!(saved, Ok(Saved::Stored { is_stream_full: false, .. }));
        self.saved_at = self.cluster.runtime.now();
        Ok(())
    }
}

/// The number of the last message that a snapshot stands for.
pub async fn latest_position(cluster: &Cluster, stream: StreamId) -> Result<Option<u64>> {
    let positions = cluster.list(stream, "snapshot.").await?;
    Ok(positions.iter().flat_map(|text| text.parse()).max())
}

/// Downloads the latest snapshot into a temporary file.
pub async fn latest(cluster: &Cluster, partition: u32) -> Result<Option<Backend>> {
    let stream = StreamId::Partition(partition);
    let Some(position) = latest_position(cluster, stream).await? else { return Ok(None) };
    let Some(blob) = Blob::find(cluster, stream, &format!("snapshot.{position}")).await? else {
        return Ok(None);
    };
    let file = cluster.runtime.temporary_file()?;
    blob.read_into(cluster, Cursor::new(file.clone())).await?;
    Ok(Some(file))
}

enum Saved {
    /// It is in the stream, and the messages that it stands for are gone. The stream can still be past its limit
    /// with more than the snapshot, as when an older one came after this one's position.
    Stored { bytes: u64, is_stream_full: bool },
    /// It was not stored, and is to be taken again with less history.
    TooLarge { bytes: u64 },
}

/// Saves a snapshot of up to `trim_past` bytes, and removes the messages that it stands for. It does not begin
/// one that has no room, since the pieces would fill the stream for good.
async fn save(
    cluster: Arc<Cluster>,
    partition: u32,
    position: u64,
    frozen: Frozen,
    trim_past: u64,
) -> Result<Saved> {
    let stream = StreamId::Partition(partition);
    let file = cluster.runtime.temporary_file()?;
    blocking(|| frozen.write(file.clone()))?;
    let size = file.len().map_err(DiskError::from)?;
    if size > trim_past {
        return Ok(Saved::TooLarge { bytes: size });
    }
    let room = quota::snapshot_room(&cluster.info(stream).await?);
    if size > room {
        return Err(ClusterError::SnapshotTooLarge { bytes: size, room });
    }
    let (_, list) = Blob::put_pieces(&cluster, stream, Cursor::new(file)).await?;
    cluster.publish(stream, &format!("snapshot.{position}"), list).await?;
    let what = format!("trim partition {partition}");
    cluster.runtime.retry_forever(&what, || cluster.trim(stream, position + 1)).await;
    let info = cluster.info(stream).await?;
    let limit = cluster.partition_limit(&info);
    // JetStream's own share of a snapshot is far less than a hundredth.
    Ok(Saved::Stored {
        bytes: size,
        is_stream_full: info.bytes > limit && size + size / 100 < limit,
    })
}
