//! The sizes of streams, in a NATS account that requires each to have a `max_bytes`.

use std::collections::HashMap;

use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::{ErrorCode, stream};
use futures_util::future::try_join_all;
use serde::Deserialize;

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

/// The client's own type has members that NATS 2.9 does not send.
#[derive(Deserialize)]
struct Account {
    limits: AccountLimits,
    /// The limits for streams with each number of replicas, under `R1`, `R3` and so on.
    #[serde(default)]
    tiers: HashMap<String, Account>,
}

/// A limit of 0 or less is none.
#[derive(Deserialize)]
struct AccountLimits {
    max_storage: i64,
    storage_max_stream_bytes: i64,
}

pub fn is_max_bytes_required(error: &CreateStreamError) -> bool {
    matches!(error.kind(), CreateStreamErrorKind::JetStream(error)
        if error.error_code() == ErrorCode::STREAM_MAX_BYTES_REQUIRED)
}

impl Cluster {
    /// The `max_bytes` of each stream of a new cluster. Together they reserve at most half of the account.
    pub(super) async fn stream_bytes(&self, replicas: u32) -> Result<i64> {
        let account: Account = self.jetstream.request("INFO", &()).await?;
        let limits = &account.tiers.get(&format!("R{replicas}")).unwrap_or(&account).limits;
        let total = match positive(limits.max_storage) {
            Some(storage) => storage / 2 / u64::from(replicas),
            None => BYTES_WITHOUT_LIMIT,
        };
        // The rules and the members have a stream too.
        let share = total / u64::from(self.partitions + 2);
        let wanted =
            self.max_partition_setting.max(2 * RELAY_BYTES as u64).saturating_mul(HEADROOM);
        let allowed = positive(limits.storage_max_stream_bytes).unwrap_or(u64::MAX);
        Ok(wanted.min(share).min(allowed) as i64)
    }

    /// The bytes in a partition's stream past which events for it wait.
    pub(super) fn partition_limit(&self, stream: &stream::Info) -> u64 {
        let room = positive(stream.config.max_bytes).map_or(u64::MAX, |bytes| bytes / HEADROOM);
        self.max_partition_setting.min(room)
    }

    /// How many bytes an event may have. It must fit every partition's stream.
    pub(super) async fn event_limit(&self) -> Result<Option<u64>> {
        let streams = try_join_all((0..self.partitions).map(|number| self.info(number))).await?;
        let sizes = streams.iter().filter_map(|stream| positive(stream.config.max_bytes));
        Ok(sizes.min().map(|bytes| bytes / EVENT_SHARE))
    }
}

/// How large a snapshot the stream can take now.
pub fn snapshot_room(stream: &stream::Info) -> u64 {
    positive(stream.config.max_bytes)
        .map_or(u64::MAX, |bytes| (bytes - bytes / RESERVE).saturating_sub(stream.state.bytes))
}

fn positive(limit: i64) -> Option<u64> {
    u64::try_from(limit).ok().filter(|limit| *limit > 0)
}
