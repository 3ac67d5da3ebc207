//! Writes to a partition's stream, and reads it in order.

use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, DeliverPolicy, pull};
use async_nats::jetstream::stream::Stream;
use futures_util::StreamExt;
use tokio::sync::mpsc::Sender;
use tokio::time::{sleep, timeout};

use super::inbox::Entry;
use super::{Alarm, Cluster, ClusterError, Result, retry_forever};
use crate::config::{HEARTBEAT, NATS_TIME, RELAY_BYTES};
use crate::disk::encode;

const ENTRY: &str = "entry";
/// How long one pull waits for messages, and how many it takes.
const PULL_TIME: Duration = Duration::from_secs(1);
const PULL_MESSAGES: usize = 1_000;

/// A message's number, and its bytes unless it belongs to a snapshot.
pub type Line = (u64, Option<Vec<u8>>);

/// Goes on until JetStream has them all, in order. Gives the number of the last.
pub async fn append(cluster: &Cluster, partition: u32, entries: &[Entry]) -> Result<u64> {
    let (subject, mut last) = (format!("{partition}.{ENTRY}"), 0);
    let what = format!("write to partition {partition}");
    for entry in entries {
        let bytes = encode(entry)?;
        last = retry_forever(&what, || cluster.publish(&subject, bytes.clone())).await;
    }
    Ok(last)
}

/// Sends on every message after `last`. It ends only if some are gone, as they are behind a snapshot.
pub async fn follow(stream: Stream<()>, partition: u32, mut last: u64, lines: Sender<Line>) {
    let (what, mut alarm) = (format!("read partition {partition}"), Alarm::default());
    loop {
        let ended = read(&stream, &mut last, &lines, || _ = alarm.watch(&what, Ok(()))).await;
        if alarm.watch(&what, ended).is_some() {
            return;
        }
        sleep(HEARTBEAT).await;
    }
}

/// The consumer keeps no state and gets no acknowledgements. At any doubt, a new one takes its place.
async fn read(
    stream: &Stream<()>,
    last: &mut u64,
    lines: &Sender<Line>,
    mut works: impl FnMut(),
) -> Result<()> {
    let consumer = stream.create_consumer(pull::Config {
        deliver_policy: DeliverPolicy::ByStartSequence { start_sequence: *last + 1 },
        ack_policy: AckPolicy::None,
        inactive_threshold: 30 * PULL_TIME,
        num_replicas: 1,
        memory_storage: true,
        ..Default::default()
    });
    let (consumer, mut known_end) = (consumer.await?, 0);
    loop {
        let (pull, before) = (consumer.batch().max_messages(PULL_MESSAGES), *last);
        let mut messages = pull.max_bytes(RELAY_BYTES / 2).expires(PULL_TIME).messages().await?;
        // A pull that is full ends with an error.
        while let Ok(Some(Ok(message))) = timeout(NATS_TIME, messages.next()).await {
            let number = message.info().map_err(|it| ClusterError(it.to_string()))?.stream_sequence;
            if number != *last + 1 {
                let is_gone = stream.get_info().await?.state.first_sequence > *last + 1;
                let lost = ClusterError(format!("message {number} came after {last}"));
                return if is_gone { Ok(()) } else { Err(lost) };
            }
            let bytes = message.subject.ends_with(ENTRY).then(|| message.payload.to_vec());
            lines.send((number, bytes)).await?;
            *last = number;
            works();
        }
        if *last == before && known_end > before {
            return Err(ClusterError("its consumer is silent".into()));
        } else if *last == before {
            known_end = stream.get_info().await?.state.last_sequence;
        }
    }
}
