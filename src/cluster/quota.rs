//! The sizes of streams, in a NATS account that requires each to have a `max_bytes`.

use futures_util::future::try_join_all;

use super::broker::StreamInfo;
use super::streams::StreamId;
use super::{Cluster, Result};
use crate::config::RELAY_BYTES;

/// Events may fill one part in this many of a stream. The rest is for its worker's records and next
/// snapshot, without which the stream could never shrink.
const HEADROOM: u64 = 4;
/// One event may fill one part in this many of a stream. It may come on top of the others, and the next
/// snapshot may hold them all once more.
const EVENT_SHARE: u64 = 2 * HEADROOM;
/// A snapshot leaves one part in this many of a stream free, for the records that let the state shrink.
const RESERVE: u64 = 16;
/// What all streams together reserve in an account without a limit, since its servers have one.
const BYTES_WITHOUT_LIMIT: u64 = 4 << 30;

impl Cluster {
    /// The `max_bytes` of each stream of a new cluster. Together the streams reserve at most half of
    /// the account's `storage`.
    pub(super) fn stream_bytes(&self, storage: Option<u64>, max_per_stream: Option<u64>) -> u64 {
        let total = storage.map_or(BYTES_WITHOUT_LIMIT, |bytes| bytes / 2);
        // The rules and the members have a stream too.
        let share = total / u64::from(self.partitions + 2);
        let wanted = self.max_partition.max(2 * RELAY_BYTES as u64).saturating_mul(HEADROOM);
        wanted.min(share).min(max_per_stream.unwrap_or(u64::MAX))
    }

    /// The bytes in a partition's stream past which events for that partition wait.
    pub(super) fn partition_limit(&self, stream: &StreamInfo) -> u64 {
        self.max_partition.min(stream.max_bytes.map_or(u64::MAX, |bytes| bytes / HEADROOM))
    }

    /// How many bytes an event may have, so that it fits every partition's stream.
    pub(super) async fn event_limit(&self) -> Result<Option<u64>> {
        let infos = (0..self.partitions).map(|number| self.info(StreamId::Partition(number)));
        let streams = try_join_all(infos).await?;
        let smallest = streams.iter().filter_map(|stream| stream.max_bytes).min();
        Ok(smallest.map(|bytes| bytes / EVENT_SHARE))
    }
}

/// How large a snapshot the stream can take now.
pub fn snapshot_room(stream: &StreamInfo) -> u64 {
    stream.max_bytes.map_or(u64::MAX, |max| (max - max / RESERVE).saturating_sub(stream.bytes))
}
