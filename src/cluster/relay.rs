//! Moves the exports of a front end or a partition into the partitions' streams, in order.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use tokio::sync::watch;
use triplewire_engine::engine::Role;

use super::inbox::{Sender, pack};
use super::runtime::blocking;
use super::streams::StreamId;
use super::view::ClusterView;
use super::{Cluster, ClusterError, Result, entries};
use crate::config::count_limit_hit;
use crate::inspect::Node;
use crate::log::AdminCommand;
use crate::outbox::Export;
use crate::pipeline::Proposal;

/// How long a round lasts. In each round the relay has the relayed exports forgotten, and checks the size
/// of every partition that it sends to.
const ROUND: Duration = Duration::from_secs(1);
/// After how many bytes, at most, it checks that size again, so that it leaves a bounded stream room for a
/// snapshot.
const UNCHECKED_BYTES: u64 = 1 << 20;

pub struct Relay {
    cluster: Arc<Cluster>,
    role: Role,
    node: Node,
    /// The number of the last export that JetStream has.
    relayed: watch::Sender<u64>,
    /// How many bytes have gone to each partition since room was seen there in this round.
    unchecked_bytes: BTreeMap<u32, u64>,
    round_end: Instant,
}

impl Relay {
    pub fn new(cluster: Arc<Cluster>, role: Role, node: Node, relayed: watch::Sender<u64>) -> Self {
        let round_end = cluster.runtime.now();
        Self { cluster, role, node, relayed, unchecked_bytes: BTreeMap::new(), round_end }
    }

    /// Ends with its node.
    ///
    /// A partition's events would move another partition's clock past what the front ends still have for
    /// that one. So a partition's relay has a `view`, and waits until its low watermark has reached them.
    pub async fn run(mut self, mut view: Option<watch::Receiver<ClusterView>>) -> Result<()> {
        let mut progress = self.node.history.progress.clone();
        loop {
            let (end, has_events) = {
                let progress = progress.borrow();
                (progress.cluster.last_export, progress.cluster.unrelayed > 0)
            };
            if has_events && let Some(view) = &mut view {
                let time = self.node.commits.inspect(|machine| machine.engine.now()).await?;
                let is_reached =
                    |view: &ClusterView| view.low_watermark.unwrap_or_default() >= time;
                if view.wait_for(is_reached).await.is_err() {
                    return Ok(());
                }
            }
            self.end_round_if_due();
            while *self.relayed.borrow() < end {
                let first = *self.relayed.borrow() + 1;
                let exports = blocking(|| self.node.history.exports(first..=end))?;
                self.send(&exports).await?;
                self.relayed.send_replace(exports.last().map_or(end, |export| export.number));
                self.end_round_if_due();
            }
            let more =
                async { progress.wait_for(|later| later.cluster.last_export > end).await.is_ok() };
            let is_running = if has_events {
                self.cluster.runtime.timeout(ROUND, more).await.unwrap_or(true)
            } else {
                more.await
            };
            if !is_running {
                return Ok(());
            }
        }
    }

    /// Sends the exports to all their partitions at once.
    async fn send(&mut self, exports: &[Export]) -> Result<()> {
        let cluster = &*self.cluster;
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for Export { number, producer_epoch, partition, record } in exports {
            for to in partition.map_or(0..cluster.partitions, |only| only..only + 1) {
                batches.entry((to, *producer_epoch)).or_default().push((*number, &record[..]));
            }
        }
        let export_bytes = self.node.history.progress.borrow().cluster.max_export_bytes();
        let max_unchecked =
            export_bytes.map_or(UNCHECKED_BYTES, |bytes| UNCHECKED_BYTES.min(bytes as u64));
        let mut sending = Vec::new();
        for ((to, epoch), records) in batches {
            let bytes: u64 = records.iter().map(|(_, record)| record.len() as u64).sum();
            let entries = pack(Sender::Relay(self.role, epoch), records);
            let unchecked = self.unchecked_bytes.get(&to).map(|earlier| earlier + bytes);
            let unchecked = unchecked.filter(|total| *total < max_unchecked);
            self.unchecked_bytes.insert(to, unchecked.unwrap_or(bytes));
            sending.push(async move {
                if unchecked.is_none() {
                    let what = format!("relay to partition {to}");
                    cluster.runtime.retry_forever(&what, || check_room(cluster, to)).await;
                }
                entries::publish(cluster, to, &entries).await
            });
        }
        try_join_all(sending).await.map(drop)
    }

    fn end_round_if_due(&mut self) {
        let runtime = &self.cluster.runtime;
        if runtime.now() < self.round_end {
            return;
        }
        self.unchecked_bytes.clear();
        self.round_end = runtime.now() + ROUND;
        if self.node.history.progress.borrow().cluster.unrelayed > 0 {
            let commits = self.node.commits.clone();
            let forget = Proposal::Admin(AdminCommand::ExportsRelayed(*self.relayed.borrow()));
            // A partition that is behind takes a while to commit this, and the relay need not wait.
            runtime.spawn(async move { drop(commits.submit(forget, None).await) }.boxed());
        }
    }
}

async fn check_room(cluster: &Cluster, partition: u32) -> Result<()> {
    let info = cluster.info(StreamId::Partition(partition)).await?;
    if info.bytes <= cluster.partition_limit(&info) {
        return Ok(());
    }
    count_limit_hit("max-partition");
    let limit =
        if info.bytes > cluster.max_partition { "max-partition" } else { "the stream's max_bytes" };
    Err(ClusterError::PartitionFull { bytes: info.bytes, limit })
}
