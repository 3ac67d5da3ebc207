//! A partition's snapshots, which are in its own stream.
//!
//! Each follows from the stream up to its position, whoever made it. So the one with the highest position
//! counts, and a worker that has lost the partition does no harm if it finishes one.

use std::sync::Arc;

use super::blob::Blob;
use super::{Cluster, Result, insist};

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

/// Saves one, and removes the messages that it stands for.
pub async fn save(cluster: Arc<Cluster>, partition: u32, position: u64, bytes: Vec<u8>) {
    let (part, what) =
        (&partition.to_string(), format!("save a snapshot of partition {partition}"));
    let put = || async {
        let (_, list) = Blob::put_pieces(&cluster, part, &bytes).await?;
        cluster.publish(&format!("{part}.snapshot.{position}"), list).await
    };
    insist(&what, put).await;
    drop(bytes);
    insist(&format!("trim partition {partition}"), || cluster.trim(part, position + 1)).await;
}
