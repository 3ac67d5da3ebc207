//! `triplewire worker`: runs partitions of a cluster until it is told to stop.

use tracing::{info, warn};

use super::settings::Common;
use super::{Outcome, process};
use crate::action::Secrets;
use crate::cluster::{Cluster, Worker};
use crate::limits::memory;

pub fn worker(common: &Common, secrets: Secrets) -> Outcome {
    process::run(common, async {
        let (mut limits, links) = (common.limits.clone(), common.links(secrets.into())?);
        process::prepare(&mut limits)?;
        memory::set_limit(limits.max_memory);
        let servers = common.nats()?.ok_or("give --nats")?;
        let joined = Cluster::join(&servers, &common.cluster, &limits).await;
        let joined = joined.map_err(|trouble| format!("cannot join the cluster: {trouble}"))?;
        let (cluster, stop) = (joined.0.name.clone(), process::stop_signal()?);
        let worker = Worker::new(joined, links, limits, !common.no_actions);
        info!("this is worker {} of the cluster {cluster}", worker.name);
        if common.no_actions {
            warn!("firings are recorded, and no action runs (no-actions)");
        }
        worker.run(stop).await.map_err(|trouble| trouble.to_string())?;
        info!("stopped");
        Ok(true)
    })
}
