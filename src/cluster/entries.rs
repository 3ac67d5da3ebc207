//! Publishes entries to a partition's stream, and reads the stream in order.

use futures_util::StreamExt;
use tokio::sync::mpsc::Sender;

use super::broker::StoredMessage;
use super::inbox::Entry;
use super::retry::FailureLog;
use super::streams::StreamId;
use super::{Cluster, ClusterError, Result, snapshot};
use crate::config::HEARTBEAT;
use crate::disk::encode;

const SUBJECT: &str = "entry";

/// Whether the message holds an [`Entry`]. The others belong to snapshots.
pub fn is_entry(message: &StoredMessage) -> bool {
    message.subject.ends_with(SUBJECT)
}

/// Goes on until JetStream has all the entries, in order. Returns the number of the last one's message.
pub async fn publish(cluster: &Cluster, partition: u32, entries: &[Entry]) -> Result<u64> {
    let what = format!("write to partition {partition}");
    let mut last = 0;
    for entry in entries {
        let bytes = encode(entry)?;
        let attempt = || cluster.publish(StreamId::Partition(partition), SUBJECT, bytes.clone());
        last = cluster.runtime.retry_forever(&what, attempt).await;
    }
    Ok(last)
}

/// Sends on every message after `last`. It ends only if some of them have been trimmed away behind a
/// snapshot, or nobody takes them any more.
pub async fn follow(cluster: &Cluster, partition: u32, last: u64, output: Sender<StoredMessage>) {
    let mut follower = Follower {
        cluster,
        stream: StreamId::Partition(partition),
        last,
        output,
        what: format!("read partition {partition}"),
        failures: FailureLog::default(),
    };
    while let Err(error) = follower.read().await {
        follower.failures.failed(&follower.what, &error);
        cluster.runtime.sleep(HEARTBEAT).await;
    }
}

struct Follower<'c> {
    cluster: &'c Cluster,
    stream: StreamId,
    /// The number of the last message that was sent on.
    last: u64,
    output: Sender<StoredMessage>,
    what: String,
    failures: FailureLog,
}

impl Follower<'_> {
    /// Whether the next message may be gone for good. A trim that was cut short leaves holes after the
    /// stream's first message, so only the snapshots tell for sure.
    async fn is_trimmed(&self) -> Result<bool> {
        Ok(self.cluster.info(self.stream).await?.first > self.last + 1
            || snapshot::latest_position(self.cluster, self.stream).await? > Some(self.last))
    }

    /// Reads with one consumer. At any doubt it fails, so that a new consumer takes that one's place.
    async fn read(&mut self) -> Result<()> {
        let mut consumer = self.cluster.consumer(self.stream, self.last + 1).await?;
        let mut known_end = 0;
        loop {
            let before = self.last;
            let mut messages = consumer.pull().await?;
            while let Some(message) = messages.next().await {
                let number = message.number;
                if number != self.last + 1 {
                    let gap = ClusterError::Gap { number, last: self.last };
                    return if self.is_trimmed().await? { Ok(()) } else { Err(gap) };
                }
                if self.output.send(message).await.is_err() {
                    return Ok(());
                }
                self.last = number;
                self.failures.succeeded(&self.what);
            }
            if self.last == before {
                if known_end > before {
                    return Err(ClusterError::SilentConsumer);
                }
                known_end = self.cluster.info(self.stream).await?.last;
            }
        }
    }
}
