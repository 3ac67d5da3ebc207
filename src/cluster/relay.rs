//! Moves the exports of a front end or a partition into the partitions' streams, in order.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

use super::inbox::{Sender, pack};
use super::{Cluster, Result, Trouble, insist, log};
use crate::commit::{Input, Order};
use crate::engine::Role;
use crate::inspect::Node;
use crate::limits::Excess;
use crate::outbox::Export;

/// How often it has relayed exports forgotten, and looks at the size of a partition that it sends to.
const PAUSE: Duration = Duration::from_secs(1);

/// `relayed` gets the number of the last export that JetStream has. It ends with its node.
pub async fn run(
    cluster: &Cluster,
    role: Role,
    mut node: Node,
    relayed: watch::Sender<u64>,
) -> Result<()> {
    let (mut last, mut with_room, mut next_round) = (0, Vec::new(), Instant::now());
    loop {
        let (history, end) =
            (node.history.clone(), node.history.progress.borrow_and_update().last_export);
        let exports = spawn_blocking(move || history.exports(last)).await??;
        let mut parcels = BTreeMap::<u32, Vec<_>>::new();
        for Export { number, partition, record } in &exports {
            for to in partition.map_or(0..cluster.partitions, |it| it..it + 1) {
                parcels.entry(to).or_default().push((*number, &record[..]));
            }
        }
        let unchecked =
            Vec::from_iter(parcels.keys().copied().filter(|it| !with_room.contains(it)));
        let send = async |(to, records)| {
            if unchecked.contains(&to) {
                insist(&format!("relay to partition {to}"), || has_room(cluster, to)).await;
            }
            log::append(cluster, to, &pack(Sender::Relay(role), records)).await
        };
        let mut sending = Vec::new();
        for parcel in parcels {
            sending.push(send(parcel));
        }
        try_join_all(sending).await?;
        with_room.extend(unchecked);
        last = exports.last().map_or(last, |it| it.number);
        relayed.send_replace(if exports.is_empty() { last.max(end) } else { last });
        let has_kept = node.history.progress.borrow().unrelayed > 0;
        if Instant::now() >= next_round {
            // A partition that is behind takes a while over it.
            let (commits, order) = (node.commits.clone(), Input::Order(Order::Relayed(last)));
            if has_kept {
                tokio::spawn(async move { commits.submit(order, None).await });
            }
            (with_room, next_round) = (Vec::new(), Instant::now() + PAUSE);
        }
        if exports.is_empty() {
            let more = node.history.progress.wait_for(|it| it.last_export > end);
            if let Ok(Err(_)) = timeout(if has_kept { PAUSE } else { Duration::MAX }, more).await {
                return Ok(());
            }
        }
    }
}

async fn has_room(cluster: &Cluster, partition: u32) -> Result<()> {
    let bytes = cluster.stream(partition).await?.get_info().await?.state.bytes;
    if bytes > cluster.max_partition {
        Excess::count("max-partition");
        return Err(Trouble(format!("its stream holds {bytes} bytes (max-partition)")));
    }
    Ok(())
}
