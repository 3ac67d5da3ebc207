//! Moves the exports of a front end or a partition into the partitions' streams, in order.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};
use triplewire_engine::engine::Role;

use super::inbox::{Sender, pack};
use super::worker::ClusterView;
use super::{Cluster, ClusterError, Result, log, retry_forever};
use crate::config::count_limit_hit;
use crate::inspect::Node;
use crate::outbox::Export;
use crate::pipeline::{AdminCommand, Proposal};

/// How often it has relayed exports forgotten, and looks at the size of a partition that it sends to.
const PAUSE: Duration = Duration::from_secs(1);
/// After how many bytes, at most, it looks at that size again, so that it leaves a bounded stream room for a snapshot.
const UNCHECKED_BYTES: u64 = 1 << 20;

pub struct Relay {
    cluster: Arc<Cluster>,
    role: Role,
    node: Node,
    /// The number of the last export that JetStream has.
    relayed: watch::Sender<u64>,
    /// How many bytes it has sent to each partition since it saw room there in this round, and when that ends.
    sent: BTreeMap<u32, u64>,
    round_end: Instant,
}

impl Relay {
    pub fn new(cluster: Arc<Cluster>, role: Role, node: Node, relayed: watch::Sender<u64>) -> Self {
        Self { cluster, role, node, relayed, sent: BTreeMap::new(), round_end: Instant::now() }
    }

    /// It ends with its node. A partition's events would move another's clock past what the front ends
    /// still have for that, so they wait until the `outlook` has reached their time.
    pub async fn run(mut self, mut outlook: Option<watch::Receiver<ClusterView>>) -> Result<()> {
        let mut progress = self.node.history.progress.clone();
        loop {
            let (end, has_kept) = {
                let progress = progress.borrow();
                (progress.last_export, progress.unrelayed > 0)
            };
            if let Some(outlook) = outlook.as_mut().filter(|_| has_kept) {
                let time = self.node.commits.inspect(|core| core.engine.now()).await?;
                outlook.wait_for(|it| it.horizon >= time).await?;
            }
            self.end_round();
            while *self.relayed.borrow() < end {
                let (history, first) = (self.node.history.clone(), *self.relayed.borrow() + 1);
                let exports = spawn_blocking(move || history.exports(first..=end)).await??;
                self.send(&exports).await?;
                self.relayed.send_replace(exports.last().map_or(end, |it| it.number));
                self.end_round();
            }
            let more = progress.wait_for(|it| it.last_export > end);
            if let Ok(Err(_)) = timeout(if has_kept { PAUSE } else { Duration::MAX }, more).await {
                return Ok(());
            }
        }
    }

    /// To all their partitions at once.
    async fn send(&mut self, exports: &[Export]) -> Result<()> {
        let (cluster, mut parcels) = (&*self.cluster, BTreeMap::<_, Vec<_>>::new());
        for Export { number, era, partition, record } in exports {
            for to in partition.map_or(0..cluster.partitions, |it| it..it + 1) {
                parcels.entry((to, *era)).or_default().push((*number, &record[..]));
            }
        }
        let export_bytes = self.node.history.progress.borrow().export_bytes();
        let unchecked =
            export_bytes.map_or(UNCHECKED_BYTES, |bytes| UNCHECKED_BYTES.min(bytes as u64));
        let mut sending = Vec::new();
        for ((to, era), records) in parcels {
            let bytes: u64 = records.iter().map(|(_, record)| record.len() as u64).sum();
            let entries = pack(Sender::Relay(self.role, era), records);
            let sent = self.sent.get(&to).map(|sent| sent + bytes).filter(|sent| *sent < unchecked);
            let is_unchecked = sent.is_none();
            self.sent.insert(to, sent.unwrap_or(bytes));
            sending.push(async move {
                if is_unchecked {
                    retry_forever(&format!("relay to partition {to}"), || has_room(cluster, to))
                        .await;
                }
                log::append(cluster, to, &entries).await
            });
        }
        try_join_all(sending).await.map(drop)
    }

    fn end_round(&mut self) {
        if Instant::now() < self.round_end {
            return;
        }
        (self.sent, self.round_end) = (BTreeMap::new(), Instant::now() + PAUSE);
        if self.node.history.progress.borrow().unrelayed > 0 {
            let (commits, order) =
                (self.node.commits.clone(), AdminCommand::Relayed(*self.relayed.borrow()));
            // A partition that is behind takes a while over it.
            tokio::spawn(async move { commits.submit(Proposal::Order(order), None).await });
        }
    }
}

async fn has_room(cluster: &Cluster, partition: u32) -> Result<()> {
    let info = cluster.info(partition).await?;
    let bytes = info.state.bytes;
    if bytes > cluster.partition_limit(&info) {
        count_limit_hit("max-partition");
        let limit = if bytes > cluster.max_partition_setting {
            "max-partition"
        } else {
            "the stream's max_bytes"
        };
        return Err(ClusterError(format!("its stream holds {bytes} bytes ({limit})")));
    }
    Ok(())
}
