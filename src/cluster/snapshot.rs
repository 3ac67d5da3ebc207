//! A partition's snapshots, which are in its own stream.
//!
//! Each follows from the stream up to its position, whoever made it. So the one with the highest position
//! counts, and a worker that has lost the partition does no harm if it finishes one.

use std::sync::Arc;

use super::blob::Blob;
use super::{Cluster, ClusterError, Result, quota, retry_forever};

pub async fn latest(cluster: &Cluster, partition: u32) -> Result<Option<Vec<u8>>> {
    let positions = cluster.list(&partition.to_string(), "snapshot.").await?;
    let Some(position) = positions.iter().flat_map(|it| it.parse::<u64>()).max() else {
        return Ok(None);
    };
    let subject = cluster.subject(format_args!("{partition}.snapshot.{position}"));
    let stream = cluster.stream(partition).await?;
    match Blob::find(&stream, &subject).await? {
        Some(blob) => blob.read(&stream).await.map(Some),
        None => Ok(None),
    }
}

/// What a stream is like once a snapshot is saved.
pub enum Saved {
    Trimmed,
    /// It is past its limit with more than the snapshot, as when an older one came after this one's position.
    StillFull,
}

/// Saves one, and removes the messages that it stands for. It does not begin one that has no room, since
/// the pieces would fill the stream for good.
pub async fn save(
    cluster: Arc<Cluster>,
    partition: u32,
    position: u64,
    bytes: Vec<u8>,
) -> Result<Saved> {
    let part = &partition.to_string();
    let size = bytes.len() as u64;
    let room = quota::snapshot_room(&cluster.info(part).await?);
    if size > room {
        return Err(ClusterError(format!(
            "it has {size} bytes, and the stream's max_bytes leaves room for {room}"
        )));
    }
    let (_, list) = Blob::put_pieces(&cluster, part, &bytes).await?;
    cluster.publish(&format!("{part}.snapshot.{position}"), list).await?;
    drop(bytes);
    retry_forever(&format!("trim partition {partition}"), || cluster.trim(part, position + 1))
        .await;
    let stream = cluster.info(part).await?;
    let limit = cluster.partition_limit(&stream);
    // JetStream's own share of a snapshot is far less than a hundredth.
    let is_full = stream.state.bytes > limit && size + size / 100 < limit;
    Ok(if is_full { Saved::StillFull } else { Saved::Trimmed })
}
