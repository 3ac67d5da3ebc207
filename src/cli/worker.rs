//! `triplewire worker`: runs partitions of a cluster until it is told to stop.

use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing::{info, warn};
use triplewire_sparql::limits::memory;

use super::settings::Common;
use super::{Outcome, process};
use crate::action::Secrets;
use crate::cluster::{Cluster, Health, Worker};
use crate::http;

const USUAL_ADDRESS: &str = "127.0.0.1:3132";

pub fn worker(common: &Common, secrets: Secrets) -> Outcome {
    process::run(common, async {
        let (mut limits, links) = (common.limits.clone(), common.links(secrets.into())?);
        process::prepare(&mut limits)?;
        memory::set_limit(limits.max_memory);
        let servers = common.nats()?.ok_or("give --nats")?;
        let listener = bind(common.cluster.worker_listen.as_deref()).await?;
        info!("health checks and metrics are at http://{}/-/", listener.local_addr()?);
        let health = watch::Sender::new(Health::default());
        tokio::spawn(http::monitor(listener, health.subscribe()));
        let joined = Cluster::join(&servers, &common.cluster, &limits).await;
        let joined = joined.map_err(|trouble| format!("cannot join the cluster: {trouble}"))?;
        let (cluster, stop) = (joined.0.name.clone(), process::stop_signal()?);
        let worker = Worker::new(joined, links, limits, !common.no_actions);
        info!("this is worker {} of the cluster {cluster}", worker.name);
        if common.no_actions {
            warn!("firings are recorded, and no action runs (no-actions)");
        }
        worker.run(stop, health).await.map_err(|trouble| trouble.to_string())?;
        info!("stopped");
        Ok(true)
    })
}

/// Only an address that was given must be free, so that several workers start on one machine.
async fn bind(given: Option<&str>) -> Result<TcpListener, String> {
    let address = given.unwrap_or(USUAL_ADDRESS);
    let bound = match TcpListener::bind(address).await {
        Err(_) if given.is_none() => TcpListener::bind("127.0.0.1:0").await,
        bound => bound,
    };
    bound.map_err(|error| format!("cannot listen on {address}: {error}"))
}
